#pragma once

#if __cplusplus < 201703L
#error "<limn/debug.hpp> needs C++17; <limn/debug.h> serves older versions"
#endif

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "limn/debug.h"

// GCC tells a call's column only through `std::source_location`. Before C++20 the library does not
// declare that, so the part that the compiler looks for is declared here. Define
// LIMN_NO_SOURCE_LOCATION if your program declares its own.
#if !defined(LIMN_DETAIL_HAS_COLUMN) && !defined(LIMN_NO_SOURCE_LOCATION) && __GNUC__ >= 11
#define LIMN_DETAIL_SOURCE_LOCATION
#if __cplusplus > 201703L
#include <source_location>
#else
namespace std {
inline namespace limn_detail {
struct source_location {
  struct __impl {
    const char* _M_file_name;
    const char* _M_function_name;
    unsigned _M_line;
    unsigned _M_column;
  };

  static constexpr source_location current(
      decltype(__builtin_source_location()) place = __builtin_source_location()) noexcept {
    return {static_cast<const __impl*>(place)};
  }
  constexpr unsigned column() const noexcept { return place->_M_column; }

  const __impl* place;
};
}  // namespace limn_detail
}  // namespace std
#endif
#endif

namespace limn {

/// One call in a backtrace. What is unknown is empty, or 0.
struct StackFrame {
  std::string function;      ///< Qualified, without parameters: `Parser::where`.
  std::string linkage_name;  ///< As the linker knows it.
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  /// Within the call instruction, or of the instruction that a signal interrupted.
  std::uint64_t address = 0;
  bool inlined = false;  ///< It was inlined into the next frame's function, and has its address.
  std::string module;    ///< The path of the program or library.
  std::uint64_t module_offset = 0;  ///< The address in that file, as `limn symbolize` takes it.
  std::string build_id;             ///< In hex.

  /// `Parser::where at parse.cpp:13:16 (inlined)`; without a name, module, offset and build id.
  /// Default template arguments and inline namespaces are left out.
  std::string to_string() const;
};

namespace debug {

struct TraceOptions {
  /// Keeps Limn's own frames, the runtime's below `main`, and those that a failure came through.
  /// In text it also keeps names whole, with default template arguments and inline namespaces.
  bool full = false;
  /// In text, adds module, offset and build id to every line, not only to those of stripped files.
  bool addresses = false;
  bool color = false;
  /// In text, shows the source of the first frames.
  bool snippets = false;
};

class AllThreads;

/// The addresses of a call stack, innermost first: a plain value that owns no memory.
class Backtrace {
 public:
  static constexpr std::size_t capacity = LIMN_BACKTRACE_CAPACITY;

  Backtrace() noexcept : raw_() {}
  explicit Backtrace(const limn_backtrace& raw) noexcept : raw_(raw) {}

  /// Functions and lines, with inlined calls put back. What is read for them is kept for later
  /// calls. Any thread may call it, but no signal handler.
  std::vector<StackFrame> frames(const TraceOptions& options = {}) const;

  /// The frames, numbered, one a line.
  std::string to_string(const TraceOptions& options = {}) const;

  /// Writes the same text without the heap, so a signal handler may call it. It keeps nothing.
  void print(int descriptor = 2, const TraceOptions& options = {}) const noexcept;

  /// Whether outer frames are missing: the stack was too deep, or could not be followed.
  bool truncated() const noexcept { return limn_backtrace_truncated(&raw_); }

  std::size_t size() const noexcept { return raw_.detail_count == 0 ? 0 : raw_.detail_count - 1; }
  bool empty() const noexcept { return size() == 0; }
  const std::uint64_t* begin() const noexcept { return raw_.detail_addresses + 1; }
  const std::uint64_t* end() const noexcept { return begin() + size(); }
  std::uint64_t operator[](std::size_t index) const noexcept { return begin()[index]; }

  friend bool operator==(const Backtrace& left, const Backtrace& right) noexcept {
    // NOLINTNEXTLINE(modernize-use-ranges): this header is C++17.
    return std::equal(left.begin(), left.end(), right.begin(), right.end());
  }
  friend bool operator!=(const Backtrace& left, const Backtrace& right) noexcept {
    return !(left == right);
  }

 private:
  struct Unfilled {};
  explicit Backtrace(Unfilled /*unused*/) noexcept {}
  friend Backtrace capture(int line) noexcept;
  friend class AllThreads;

  limn_backtrace raw_;
};

/// Records the caller's stack. It takes no lock and no memory, and is safe in a signal handler.
/// Leave `line` out: it keeps the optimiser from merging two calls.
LIMN_DETAIL_INLINE Backtrace capture(int line = __builtin_LINE()) noexcept {
  Backtrace trace{Backtrace::Unfilled()};
  limn_detail_capture(&trace.raw_);
  LIMN_DETAIL_KEEP_CALL(line);
  return trace;
}

/// Where an exception was first thrown, whatever has rethrown it since, and on whichever thread.
/// It is empty if there is no exception, or its throw was not recorded.
Backtrace current_exception_trace(const std::exception_ptr& exception) noexcept;

/// The same, for the exception that is being handled.
Backtrace current_exception_trace() noexcept;

enum class ThreadState : std::uint8_t {
  answered,
  blocks_signals,
  silent,  ///< No answer came in time: it is stopped, or stuck in the kernel.
};

struct ThreadTrace {
  int id = 0;  ///< The system's.
  std::string name;
  ThreadState state = ThreadState::silent;
  Backtrace trace;  ///< Empty unless it answered.
};

inline constexpr std::chrono::milliseconds default_thread_time_limit = std::chrono::seconds(1);

/// The stacks of a process's threads: the caller's, then the others by rising id.
class AllThreads {
 public:
  /// The threads and their frames. Threads that have the same stack share it.
  std::string to_string(const TraceOptions& options = {}) const;

  /// False if the other threads could not be listed, as without /proc.
  bool complete() const noexcept { return complete_; }

  std::size_t size() const noexcept { return threads_.size(); }
  const ThreadTrace* begin() const noexcept { return threads_.data(); }
  const ThreadTrace* end() const noexcept { return begin() + size(); }
  const ThreadTrace& operator[](std::size_t index) const noexcept { return threads_[index]; }

 private:
  AllThreads(const Backtrace& own, std::chrono::milliseconds time_limit);
  friend AllThreads capture_all_threads(std::chrono::milliseconds time_limit);

  std::vector<ThreadTrace> threads_;
  bool complete_ = false;
};

/// Asks each thread for its stack, by SIGURG, and waits at most `time_limit` for the answers. As
/// any signal does, that ends a `poll` or a `sleep` early.
LIMN_DETAIL_INLINE AllThreads
capture_all_threads(std::chrono::milliseconds time_limit = default_thread_time_limit) {
  return {capture(), time_limit};
}

namespace detail {

void print_all_threads(const limn_backtrace& own, int descriptor,
                       const TraceOptions& options) noexcept;

}  // namespace detail

/// Writes the text of `capture_all_threads()` without the heap, so a signal handler may call it.
LIMN_DETAIL_INLINE void print_all_threads(int descriptor = 2,
                                          const TraceOptions& options = {}) noexcept {
  limn_backtrace own;
  limn_detail_capture(&own);
  detail::print_all_threads(own, descriptor, options);
}

/// Gives back the memory and the files that `frames()` and `to_string()` keep. Any thread may call
/// it at any time, but no signal handler. What another thread is using goes when that is done.
void release_caches() noexcept;

/// A place in the source. A function that panics for its caller can take one, as `panic` does.
struct Location {
  const char* file = "";
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  bool optimized = false;

  /// Call it with no arguments; its parameters differ between compilers.
  static constexpr Location current(const char* file = __builtin_FILE(),
                                    std::uint32_t line = __builtin_LINE(),
#ifdef LIMN_DETAIL_SOURCE_LOCATION
                                    std::source_location place = std::source_location::current(),
#else
                                    std::uint32_t column = LIMN_DETAIL_COLUMN,
#endif
                                    bool optimized = LIMN_DETAIL_OPTIMIZED) noexcept {
#ifdef LIMN_DETAIL_SOURCE_LOCATION
    const std::uint32_t column = place.column();
#endif
    return {file, line, column, optimized};
  }
};

namespace detail {

[[noreturn]] LIMN_DETAIL_INLINE void fail(const char* condition, std::string_view message,
                                          Location where = Location::current()) noexcept {
  limn_detail_panic(where.file, where.line, where.column, where.optimized, condition,
                    message.data(), message.size());
  LIMN_DETAIL_KEEP_CALL(where.line);
  __builtin_unreachable();
}

}  // namespace detail

// In C++ the macros take any string, and have a column under GCC too.
#undef LIMN_DETAIL_PANIC
#define LIMN_DETAIL_PANIC(condition, message) ::limn::debug::detail::fail(condition, message)

/// Prints `file:line:column: panic: message`, then a backtrace if the caller was built without
/// optimisation or LIMN_BACKTRACE asks for one, and aborts.
[[noreturn]] LIMN_DETAIL_INLINE void panic(std::string_view message,
                                           Location where = Location::current()) noexcept {
  detail::fail(nullptr, message, where);
}

struct CrashOptions {
  int descriptor = 2;
  bool json = false;  ///< One line of JSON for a crash, in place of text.
  /// For resolving. With 0, only addresses are written.
  std::chrono::milliseconds time_limit = std::chrono::seconds(5);
  bool all_threads = false;  ///< Adds the other threads' stacks.
};

/// Reports fatal signals and uncaught exceptions, and prepares this thread. A second call changes
/// the options, and takes back signals that were reset. Returns false, with `errno` set and nothing
/// changed, if the descriptor is not open for writing or there is no memory for a stack;
/// and on macOS and WASI, with ENOSYS.
bool install_crash_handler(const CrashOptions& options = {}) noexcept;

/// Gives this thread a stack on which its own stack overflow can be reported. The stack is freed
/// when the thread ends. Returns false if there is no memory for it.
inline bool prepare_thread() noexcept {
  return limn_prepare_thread();
}

/// Writes a line where a debugger shows it, which except on Windows is standard error.
void output(std::string_view text) noexcept;

inline bool is_debugger_attached() noexcept {
  return limn_is_debugger_attached();
}

/// Stops in the debugger. Without one, it ends the program.
__attribute__((artificial)) LIMN_DETAIL_INLINE void breakpoint() noexcept {
  LIMN_DETAIL_TRAP();
}

}  // namespace debug
}  // namespace limn
