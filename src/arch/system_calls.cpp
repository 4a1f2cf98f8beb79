#include "arch/system_calls.h"

#include <algorithm>

namespace limn::arch {
namespace {

// A buffer finds its start and its size by an argument's index, or by this for the result.
constexpr uint8_t call_result = system_call_arguments;

// One buffer that a call fills. Where its fixed size differs between 32-bit and 64-bit systems,
// this has the larger one.
struct Buffer {
  std::string_view call;
  uint16_t number = 0;
  uint8_t start = 0;
  uint16_t fixed_size = 0;
  uint8_t size = call_result;  // It counts only if there is no fixed size.
};

constexpr auto buffers = std::to_array<Buffer>({
    {"getcwd", 17, 0},
    {"pipe2", 59, 0, 8},
    {"getdents64", 61, 1},
    {"read", 63, 1},
    {"pread64", 67, 1},
    {"readlinkat", 78, 2},
    {"newfstatat", 79, 2, 128},
    {"fstat", 80, 1, 128},
    {"futex", 98, 0, 4},
    {"nanosleep", 101, 1, 16},
    {"clock_gettime", 113, 1, 16},
    {"clock_nanosleep", 115, 3, 16},
    {"sched_getaffinity", 123, 2},
    {"rt_sigaction", 134, 2, 32},
    {"rt_sigprocmask", 135, 2, 8},
    {"times", 153, 0, 32},
    {"uname", 160, 0, 390},
    {"getrusage", 165, 1, 144},
    {"gettimeofday", 169, 0, 16},
    {"gettimeofday", 169, 1, 8},
    {"sysinfo", 179, 0, 112},
    {"munmap", 215, 0, 0, 1},
    {"clone", 220, 2, 4},
    {"clone", 220, 4, 4},
    {"mmap", 222, call_result, 0, 1},
    {"madvise", 233, 0, 0, 1},
    {"prlimit64", 261, 3, 16},
    {"getrandom", 278, 0},
    {"statx", 291, 4, 256},
    {"clock_gettime64", 403, 1, 16},
});

constexpr auto calls_without_stores = std::to_array<uint16_t>({
    23,  24,                            // dup, dup3
    34,  35,  46,  48,  49,             // mkdirat, unlinkat, ftruncate, faccessat, chdir
    56,  57,  64,  66,  68,  82,        // openat, close, write, writev, pwrite64, fsync
    96,  99,  124, 129, 131,            // set_tid_address, set_robust_list, sched_yield, two kills
    172, 173, 174, 175, 176, 177, 178,  // getpid to gettid
    214, 226,                           // brk, mprotect
});

constexpr uint16_t ioctl_call = 29;
constexpr uint16_t lseek_call = 62;
constexpr uint64_t get_terminal_request = 0x5401;  // TCGETS, which `isatty` asks.
constexpr uint16_t terminal_size = 36;

std::optional<uint64_t> value_at(const SystemCall& call, uint8_t index) {
  return index == call_result ? call.result : call.arguments[index];
}

// A call that fails returns the negated number of its error.
bool has_failed(const SystemCall& call, size_t word_size) {
  constexpr uint64_t last_error = 4095;
  const uint64_t largest = word_size == sizeof(uint32_t) ? UINT32_MAX : UINT64_MAX;
  return call.number && call.result && *call.result > largest - last_error;
}

Range range_of(const Buffer& buffer, const SystemCall& call, bool is_failure) {
  const std::optional<uint64_t> start = value_at(call, buffer.start);
  const std::optional<uint64_t> size =
      buffer.fixed_size != 0 ? buffer.fixed_size : value_at(call, buffer.size);
  if (start == 0 || (is_failure && buffer.fixed_size == 0)) {
    return {};
  }
  return start && size ? Range{*start, *start + std::min(*size, UINT64_MAX - *start)} : all_memory;
}

// A call's number on some processor, and then that of a generic call that writes the same.
using GenericCall = std::pair<uint16_t, uint16_t>;

std::vector<Range> stores_of_own_call(const SystemCall& call, size_t word_size,
                                      std::span<const Buffer> own_buffers,
                                      std::span<const GenericCall> like_generic) {
  if (const auto own = std::ranges::find(own_buffers, call.number, &Buffer::number);
      own != own_buffers.end()) {
    return {range_of(*own, call, has_failed(call, word_size))};
  }
  if (const auto like = std::ranges::find(like_generic, call.number, &GenericCall::first);
      like != like_generic.end()) {
    SystemCall generic = call;
    generic.number = like->second;
    return stores_of_generic_call(generic, word_size);
  }
  return has_failed(call, word_size) ? std::vector<Range>() : std::vector{all_memory};
}

}  // namespace

std::vector<Range> stores_of_generic_call(const SystemCall& call, size_t word_size) {
  const bool is_failure = has_failed(call, word_size);
  std::vector<Range> ranges;
  for (const Buffer& buffer : buffers) {
    if (buffer.number == call.number) {
      ranges.push_back(range_of(buffer, call, is_failure));
    }
  }
  if (call.number == ioctl_call && call.arguments[1] == get_terminal_request) {
    ranges.push_back(range_of({"ioctl", ioctl_call, 2, terminal_size}, call, is_failure));
  }
  // Only a 32-bit system gives the new position through a pointer.
  if (call.number == lseek_call) {
    ranges.push_back(word_size == sizeof(uint32_t)
                         ? range_of({"llseek", lseek_call, 3, 8}, call, is_failure)
                         : Range());
  }
  const bool is_known = !ranges.empty() || (call.number && std::ranges::count(calls_without_stores,
                                                                              *call.number) != 0);
  return is_known || is_failure ? ranges : std::vector{all_memory};
}

std::vector<Range> stores_of_x86_64_call(const SystemCall& call, size_t word_size) {
  constexpr uint16_t stat_size = 144;
  constexpr auto own_buffers = std::to_array<Buffer>({{"stat", 4, 1, stat_size},
                                                      {"fstat", 5, 1, stat_size},
                                                      {"lstat", 6, 1, stat_size},
                                                      {"newfstatat", 262, 2, stat_size},
                                                      {"readlink", 89, 1},
                                                      {"time", 201, 0, 8},
                                                      {"rseq", 334, 0, 32}});
  constexpr uint16_t close = 57;
  constexpr auto like_generic = std::to_array<GenericCall>(
      {{0, 63},   {1, 64},    {2, 56},    {3, close}, {8, 62},    {9, 222},   {10, 226}, {11, 215},
       {12, 214}, {13, 134},  {14, 135},  {16, 29},   {17, 67},   {18, 68},   {20, 66},  {21, 48},
       {24, 124}, {28, 233},  {32, 23},   {35, 101},  {39, 172},  {62, 129},  {63, 160}, {79, 17},
       {96, 169}, {98, 165},  {99, 179},  {100, 153}, {102, 174}, {186, 178}, {202, 98}, {204, 123},
       {217, 61}, {218, 96},  {228, 113}, {230, 115}, {234, 131}, {257, 56},  {267, 78}, {273, 99},
       {293, 59}, {302, 261}, {318, 278}, {332, 291}});
  constexpr uint16_t arch_prctl = 158;
  constexpr uint64_t set_thread_pointer = 0x1002;
  if (call.number == arch_prctl && call.arguments[0] == set_thread_pointer) {
    return {};
  }
  return stores_of_own_call(call, word_size, own_buffers, like_generic);
}

std::vector<Range> stores_of_arm_call(const SystemCall& call, size_t word_size) {
  constexpr uint16_t stat_size = 104;
  constexpr auto own_buffers = std::to_array<Buffer>({{"readlink", 85, 1},
                                                      {"ugetrlimit", 191, 1, 8},
                                                      {"fstat64", 197, 1, stat_size},
                                                      {"fstatat64", 327, 2, stat_size},
                                                      {"rseq", 398, 0, 32}});
  constexpr auto like_generic = std::to_array<GenericCall>(
      {{3, 63},    {4, 64},    {5, 56},    {6, 57},    {20, 172}, {33, 48},   {37, 129},
       {41, 23},   {43, 153},  {45, 214},  {54, 29},   {77, 165}, {78, 169},  {91, 215},
       {116, 179}, {122, 160}, {125, 226}, {140, 62},  {146, 66}, {158, 124}, {162, 101},
       {174, 134}, {175, 135}, {183, 17},  {192, 222}, {217, 61}, {220, 233}, {224, 178},
       {240, 98},  {256, 96},  {263, 113}, {268, 131}, {322, 56}, {332, 78},  {338, 99},
       {369, 261}, {384, 278}, {397, 291}, {403, 403}});
  constexpr uint64_t set_thread_pointer = 0xf0005;
  return call.number == set_thread_pointer
             ? std::vector<Range>()
             : stores_of_own_call(call, word_size, own_buffers, like_generic);
}

}  // namespace limn::arch
