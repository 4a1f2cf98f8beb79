/* Backtraces, panics and the debugger channel, for C99 and later. C++ has <limn/debug.hpp>. */
#ifndef LIMN_DEBUG_H
#define LIMN_DEBUG_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Names that start with limn_detail_ or LIMN_DETAIL_ are not for users, and may change. */
#define LIMN_DETAIL_INLINE __attribute__((always_inline)) inline

/* Follows a call so that the optimiser can neither make it a jump nor merge it with the call on
 * another line. Either would put the wrong line in the trace. */
#define LIMN_DETAIL_KEEP_CALL(line) __asm__ __volatile__("" : : "g"(line))

#ifdef __OPTIMIZE__
#define LIMN_DETAIL_OPTIMIZED true
#else
#define LIMN_DETAIL_OPTIMIZED false
#endif

/* GCC has no column to give to C. A panic then looks for one in the debug info. */
#define LIMN_DETAIL_COLUMN 0
#ifdef __has_builtin
#if __has_builtin(__builtin_COLUMN)
#undef LIMN_DETAIL_COLUMN
#define LIMN_DETAIL_COLUMN __builtin_COLUMN()
#define LIMN_DETAIL_HAS_COLUMN
#endif
#endif

/* The debugger stops after the trap, and the `nop` keeps that on the same line. On Linux it cannot
 * continue past AArch64's `brk` or RISC-V's `ebreak`, so there the thread sends itself the same
 * signal, by the system calls `gettid` (178) and `tkill` (130). */
#if defined(__x86_64__)
#define LIMN_DETAIL_TRAP() __asm__ __volatile__("int3; nop" ::: "memory")
#elif defined(__wasm__)
#define LIMN_DETAIL_TRAP() __builtin_trap()
#elif defined(__APPLE__)
#define LIMN_DETAIL_TRAP() __builtin_debugtrap()
#elif defined(__aarch64__)
#define LIMN_DETAIL_TRAP()                                                         \
  __asm__ __volatile__("mov x8, 178; svc 0; mov x1, 5; mov x8, 130; svc 0; nop" :: \
                           : "x0", "x1", "x8", "memory")
#elif defined(__riscv)
#define LIMN_DETAIL_TRAP()                                                      \
  __asm__ __volatile__("li a7, 178; ecall; li a1, 5; li a7, 130; ecall; nop" :: \
                           : "a0", "a1", "a7", "memory")
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The most frames that a capture records, not counting inlined calls. */
#define LIMN_BACKTRACE_CAPACITY 128

/* A captured call stack: a plain value, which may be copied and needs no freeing. Its members are
 * private. One that is all zeros is empty. */
typedef struct limn_backtrace {
  uint32_t detail_count;
  uint32_t detail_ending;
  uint64_t detail_images;
  uint64_t detail_addresses[1 + LIMN_BACKTRACE_CAPACITY]; /* The first is Limn's own. */
} limn_backtrace;

/* One call. Unknown text is "", never NULL; an unknown number is 0. */
typedef struct limn_stack_frame {
  const char* function; /* Qualified, without parameters. */
  const char* linkage_name;
  const char* file;
  uint32_t line;
  uint32_t column;
  bool inlined;     /* It was inlined into the next frame's function, and has its address. */
  uint64_t address; /* Within the call instruction, or of the one that a signal interrupted. */
  const char* module;
  uint64_t module_offset; /* The address in that file, as `limn symbolize` takes it. */
  const char* build_id;   /* In hex. */
} limn_stack_frame;

/* Flags for the functions that resolve a trace. */
enum {
  LIMN_TRACE_FULL = 1,      /* Keep Limn's own frames and the runtime's, and whole names. */
  LIMN_TRACE_ADDRESSES = 2, /* Add module, offset and build id to each line. */
  LIMN_TRACE_COLOR = 4,
  LIMN_TRACE_SNIPPETS = 8 /* Show the source of the first frames. */
};

/* Start from all zeros, which gives the defaults. */
typedef struct limn_crash_options {
  int descriptor; /* 0 means standard error. */
  bool json;
  int time_limit_ms; /* For resolving. 0 means 5 seconds; below 0, only addresses are written. */
  bool all_threads;  /* Adds the other threads' stacks. */
} limn_crash_options;

void limn_detail_capture(limn_backtrace* trace);
void limn_detail_print_all_threads(const limn_backtrace* own, int descriptor, unsigned flags);
void limn_detail_panic(const char* file, uint32_t line, uint32_t column, bool is_optimized,
                       const char* condition, const char* message, size_t message_size);

/* Records the caller's stack. It takes no lock and no memory, and is safe in a signal handler. */
#define limn_capture(trace)          \
  do {                               \
    limn_detail_capture(trace);      \
    LIMN_DETAIL_KEEP_CALL(__LINE__); \
  } while (0)

/* The recorded addresses, innermost first. They last as long as `trace`. */
const uint64_t* limn_backtrace_addresses(const limn_backtrace* trace, size_t* count);

/* Whether outer frames are missing: the stack was too deep, or could not be followed. */
bool limn_backtrace_truncated(const limn_backtrace* trace);

/* Calls `visit` for each frame, innermost first, until it returns false. The frame's text lasts
 * only for that call. Returns false if memory ran out. */
bool limn_backtrace_frames(const limn_backtrace* trace, unsigned flags,
                           bool (*visit)(const limn_stack_frame* frame, void* context),
                           void* context);

/* The numbered frames, one a line. The caller frees the text. NULL if memory ran out. */
char* limn_backtrace_to_string(const limn_backtrace* trace, unsigned flags);

/* Writes the same text without the heap, so a signal handler may call it. */
void limn_backtrace_print(const limn_backtrace* trace, int descriptor, unsigned flags);

/* Writes the stacks of all threads, without the heap, so a signal handler may call it. */
#define limn_print_all_threads(descriptor, flags)                       \
  do {                                                                  \
    limn_backtrace limn_detail_own;                                     \
    limn_detail_capture(&limn_detail_own);                              \
    limn_detail_print_all_threads(&limn_detail_own, descriptor, flags); \
  } while (0)

/* Gives back the memory and the files that resolving has kept. */
void limn_release_caches(void);

/* Reports fatal signals and uncaught exceptions, and prepares this thread. `options` may be NULL.
 * Returns false, with `errno` set and nothing changed, if the descriptor is not open for writing or
 * there is no memory for a stack; and on macOS and WASI, with ENOSYS. */
bool limn_install_crash_handler(const limn_crash_options* options);

/* Gives this thread a stack on which its own stack overflow can be reported. */
bool limn_prepare_thread(void);

/* Writes a line where a debugger shows it, which except on Windows is standard error. */
void limn_output(const char* text);

bool limn_is_debugger_attached(void);

/* Stops in the debugger. Without one, it ends the program. */
#define limn_breakpoint() LIMN_DETAIL_TRAP()

#define LIMN_DETAIL_PANIC(condition, message)                                                   \
  do {                                                                                          \
    limn_detail_panic(__FILE__, __LINE__, LIMN_DETAIL_COLUMN, LIMN_DETAIL_OPTIMIZED, condition, \
                      message, SIZE_MAX);                                                       \
    LIMN_DETAIL_KEEP_CALL(__LINE__);                                                            \
    __builtin_unreachable();                                                                    \
  } while (0)

/* Prints `file:line:column: panic: message` and perhaps a backtrace, then aborts. */
#define limn_panic(message) LIMN_DETAIL_PANIC(NULL, message)

/* LIMN_ASSERT(condition) or LIMN_ASSERT(condition, message) panics if the condition is false,
 * whatever NDEBUG says. The message is evaluated only then. */
#define LIMN_ASSERT(...)                                                                    \
  LIMN_DETAIL_THIRD(__VA_ARGS__, LIMN_DETAIL_ASSERT_WITH, LIMN_DETAIL_ASSERT_PLAIN, unused) \
  (#__VA_ARGS__, __VA_ARGS__)
#define LIMN_DETAIL_THIRD(first, second, third, ...) third
#define LIMN_DETAIL_ASSERT_PLAIN(text, condition) LIMN_DETAIL_CHECK(condition, text, "")
#define LIMN_DETAIL_ASSERT_WITH(text, condition, message) \
  LIMN_DETAIL_CHECK(condition, NULL, message)
#define LIMN_DETAIL_CHECK(condition, text, message) \
  do {                                              \
    if (__builtin_expect(!(condition), 0)) {        \
      LIMN_DETAIL_PANIC(text, message);             \
    }                                               \
  } while (0)

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*,readability-identifier-naming) */
#endif
