#pragma once

#include <map>

#include "sim/checks/marks.h"

namespace limn::sim {

// A function of libm, or one that the compiler calls for arithmetic on floats.
struct MathsFunction {
  std::string_view name;
  // A letter for the result, and one for each parameter: `h`, `b`, `s`, `d` and `t` for half,
  // bfloat16, single, double and quadruple floats, and `i` for an integer.
  std::string types;
};

// A call of one that has not returned yet.
struct MathsCall {
  static constexpr size_t most_arguments = 3;

  const MathsFunction* function = nullptr;  // It is null between calls.
  uint32_t address = 0;
  uint32_t return_address = 0;
  uint32_t result_address = 0;  // A quadruple float is returned in memory.
  bool has_finite_arguments = false;
  std::array<uint64_t, most_arguments> arguments{};  // Of a quadruple float, the high half.
};

// The maths functions that one kernel has.
class MathsFunctions {
 public:
  // The module outlives it.
  MathsFunctions(const symbolize::Module& module, const Marks& marks);

  // Returns the one that starts at the address, or null.
  const MathsFunction* find(Address address) const {
    const auto found = by_start_.find(address);
    return found != by_start_.end() ? &found->second : nullptr;
  }

 private:
  std::map<Address, MathsFunction> by_start_;
};

}  // namespace limn::sim
