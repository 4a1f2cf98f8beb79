#include "element_types.h"

#include <mlir/IR/BuiltinTypes.h>

namespace limn::ir {

std::optional<ElementType> element_type_of(mlir::Type type, bool is_unsigned) {
  using enum ElementType;
  if (type.isF16() || type.isBF16()) {
    return type.isF16() ? f16 : bf16;
  }
  if (type.isF32() || type.isF64()) {
    return type.isF32() ? f32 : f64;
  }
  if (!type.isIntOrIndex()) {
    return std::nullopt;
  }
  is_unsigned = is_unsigned || type.isUnsignedInteger();
  switch (type.isIndex() ? 64 : type.getIntOrFloatBitWidth()) {
    case 1:
      return boolean;
    case 8:
      return is_unsigned ? u8 : i8;
    case 16:
      return is_unsigned ? u16 : i16;
    case 32:
      return is_unsigned ? u32 : i32;
    case 64:
      return is_unsigned ? u64 : i64;
    default:
      return std::nullopt;
  }
}

}  // namespace limn::ir
