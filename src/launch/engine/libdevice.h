#pragma once

#include <array>
#include <cfenv>
#include <span>

#include "launch/ttir/type.h"

namespace limn::engine {

// A function of NVIDIA's or Ascend's libdevice, by the C library. It takes its operands' exact
// values, and its result is rounded once, in the direction that a suffix such as `_rd` names.
class LibraryFunction {
 public:
  static constexpr size_t max_operands = 4;

  using Bits = std::array<uint64_t, max_operands>;
  using Exact = long double;  // It holds any 64-bit integer.

  struct Operands {
    std::array<Exact, max_operands> exact{};  // An integer is taken as signed.
    Bits bits{};
    Scalar scalar = Scalar::f32;  // It is the first one's.

    double operator[](size_t index) const { return static_cast<double>(exact[index]); }
    int whole(size_t index) const { return static_cast<int32_t>(bits[index]); }
    int width() const { return size_of(scalar) == sizeof(uint64_t) ? 64 : 32; }
  };

  using Formula = Exact (*)(const Operands& x);

  // Takes a symbol such as `__nv_tanhf`.
  static std::optional<LibraryFunction> find(std::string_view name);

  uint64_t operator()(std::span<const Scalar> scalars, const Bits& bits, Scalar result) const;

 private:
  Formula formula_ = nullptr;  // Without one, the result has the operand's bits.
  int direction_ = FE_TONEAREST;
};

}  // namespace limn::engine
