#pragma once

#include <optional>
#include <string_view>

#include "arch/shuffle.h"

namespace limn::arch {

struct X86Shuffle {
  Shuffle lanes;
  size_t input_count = 2;
};

// Returns the shuffle that an instruction makes, if it is always the same and moves no less than 4
// bytes. `name` lacks AVX's `v`, and `size` is that of the result.
std::optional<X86Shuffle> x86_shuffle_of(std::string_view name, size_t size,
                                         std::optional<int64_t> immediate);

}  // namespace limn::arch
