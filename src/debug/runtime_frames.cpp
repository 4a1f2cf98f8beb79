#include "debug/runtime_frames.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/core/path.h"

namespace limn::debug {
namespace {

using Names = std::span<const std::string_view>;

// The folders of the standard libraries' headers, and of the sources of the compilers' runtimes.
constexpr auto runtime_folders = std::to_array<std::string_view>(
    {"/include/c++/", "-linux-gnu/c++/", "/c++/v1/", "/libstdc++-v3/", "/libgcc/", "/libsanitizer/",
     "/compiler-rt/", "-linux-gnu/bits/", "/include/bits/", "../sysdeps/", "mingw-w64-crt/",
     "/winpthreads/", "/libcxx/", "/libcxxabi/", "/libunwind/src/", "/libc/musl/", "/musl-1.",
     "/lib/zig/"});

constexpr auto cxx_runtime_prefixes =
    std::to_array<std::string_view>({"std::",
                                     "__gnu_cxx::",
                                     "__gnu_debug::",
                                     "__cxxabiv1::",
                                     "__cxa_",
                                     "__wrap___cxa_",
                                     "__gxx_",
                                     "_Unwind_",
                                     "__clang_call_terminate",
                                     "execute_native_thread_routine",
                                     "__asan",
                                     "__tsan",
                                     "__msan",
                                     "__ubsan",
                                     "__sanitizer",
                                     "asan_thread_start",
                                     "__interceptor_",
                                     "___interceptor_",
                                     "operator new",
                                     "operator delete"});

// What is below `main` and a thread's start in a static glibc or MinGW, and what their failures
// come through.
constexpr auto c_runtime_prefixes =
    std::to_array<std::string_view>({"__", "_IO_", "_dl_", "_int_", "_start"});
constexpr auto c_runtime_names = std::to_array<std::string_view>({"abort",
                                                                  "raise",
                                                                  "gsignal",
                                                                  "kill",
                                                                  "exit",
                                                                  "call_init",
                                                                  "mainCRTStartup",
                                                                  "WinMainCRTStartup",
                                                                  "_gnu_exception_handler",
                                                                  "call_fini",
                                                                  "libc_start_main_stage2",
                                                                  "start_thread",
                                                                  "thread_start",
                                                                  "clone",
                                                                  "clone3",
                                                                  "malloc",
                                                                  "calloc",
                                                                  "realloc",
                                                                  "free",
                                                                  "cfree",
                                                                  "malloc_printerr",
                                                                  "malloc_consolidate",
                                                                  "munmap_chunk",
                                                                  "unlink_chunk",
                                                                  "sysmalloc",
                                                                  "strlen",
                                                                  "strcmp",
                                                                  "memcpy",
                                                                  "memmove",
                                                                  "memset"});

// What a static glibc's threads wait in.
constexpr auto waiting_prefixes = std::to_array<std::string_view>({"pthread_", "sem_", "epoll_"});
constexpr auto waiting_names = std::to_array<std::string_view>(
    {"read",       "write",       "pause",   "sleep",   "usleep", "nanosleep", "clock_nanosleep",
     "poll",       "ppoll",       "select",  "pselect", "accept", "accept4",   "connect",
     "recv",       "recvfrom",    "recvmsg", "send",    "wait",   "wait4",     "waitpid",
     "sigsuspend", "sched_yield", "syscall"});

bool is_among(std::string_view text, Names names) {
  return std::ranges::find(names, text) != names.end();
}

bool starts_with_any(std::string_view text, Names prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](std::string_view each) { return text.starts_with(each); });
}

bool is_in_c_runtime(std::string_view function) {
  return starts_with_any(function, c_runtime_prefixes) || is_among(function, c_runtime_names) ||
         starts_with_any(function, waiting_prefixes) || is_among(function, waiting_names);
}

}  // namespace

// The file decides where there is one: a user's own `std::hash` is not the library's.
bool is_runtime_frame(const SourceLocation& frame, bool has_c_runtime) {
  if (!frame.file.empty()) {
    return frame.function == "__clang_call_terminate" || frame.function.ends_with("__cxa_throw") ||
           std::ranges::any_of(runtime_folders, [&](std::string_view each) {
             return path_contains(frame.file, each);
           });
  }
  return starts_with_any(frame.function, cxx_runtime_prefixes) ||
         (has_c_runtime && is_in_c_runtime(frame.function));
}

}  // namespace limn::debug
