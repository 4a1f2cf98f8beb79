#pragma once

#include <string_view>

#include "arch/meaning.h"

// What the name of an x86-64 instruction tells. Each function takes it in Intel's syntax, and
// without the `v` of an AVX form.
namespace limn::arch {

// The types of a vector instruction's inputs and of its result. One that is not a vector stands for
// the lowest lane alone.
struct X86Formats {
  Format input;
  Format result;
};

X86Formats x86_formats_of(std::string_view name);

struct X86Operation {
  Operation operation = Operation::other;
  // A fused multiplication has digits that count the operands which are its terms, as in `231`.
  std::string_view order;
};

X86Operation x86_operation_of(std::string_view name, bool has_vectors);

// Returns whether its result is all of one operand, or that operand's low end.
bool is_x86_move(std::string_view name);

// Returns whether it only rearranges lanes, or chooses among its inputs.
bool is_x86_shuffle(std::string_view name);

}  // namespace limn::arch
