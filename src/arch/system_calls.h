#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "base/core/bytes.h"

// A log of one process shows a system call as one step, and has none of the system's stores. What
// the call may have written follows from its registers.
namespace limn::arch {

constexpr size_t system_call_arguments = 6;

constexpr Range all_memory = {.begin = 0, .end = UINT64_MAX};

// The values of one call. Each is missing if the trace does not know it.
struct SystemCall {
  std::optional<uint64_t> number;
  std::array<std::optional<uint64_t>, system_call_arguments> arguments;
  std::optional<uint64_t> result;
};

// How Linux is called on one processor.
struct SystemCallConvention {
  // These three name registers.
  std::string_view number;
  std::array<std::string_view, system_call_arguments> arguments;
  std::string_view result;

  // Returns the memory that the call may have written. Some of the ranges may be empty.
  std::vector<Range> (*stores_of)(const SystemCall& call, size_t word_size) = nullptr;
};

// This is `stores_of` for the processors that number their calls as asm-generic/unistd.h does.
std::vector<Range> stores_of_generic_call(const SystemCall& call, size_t word_size);

// These two processors have numbers of their own, and some calls that the others lack.
std::vector<Range> stores_of_arm_call(const SystemCall& call, size_t word_size);
std::vector<Range> stores_of_x86_64_call(const SystemCall& call, size_t word_size);

}  // namespace limn::arch
