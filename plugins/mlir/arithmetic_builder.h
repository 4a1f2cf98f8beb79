#pragma once

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/IR/ImplicitLocOpBuilder.h>
#include <mlir/IR/TypeUtilities.h>

namespace limn::ir {

// Returns a scalar's type, or a tensor's of the same shape as `type`, with the given element.
inline mlir::Type with_element(mlir::Type type, mlir::Type element) {
  auto shaped = mlir::dyn_cast<mlir::ShapedType>(type);
  return shaped ? shaped.clone(element) : element;
}

inline bool has_16_bit_floats(mlir::Type type) {
  const mlir::Type element = mlir::getElementTypeOrSelf(type);
  return element.isF16() || element.isBF16();
}

// With this type, one function serves all shapes and layouts of a rank.
inline mlir::MemRefType any_memref_like(mlir::ShapedType type, mlir::Attribute space = {}) {
  constexpr int64_t dynamic = mlir::ShapedType::kDynamic;
  const llvm::SmallVector<int64_t> unknown(type.getRank(), dynamic);
  return mlir::MemRefType::get(unknown, type.getElementType(),
                               mlir::StridedLayoutAttr::get(type.getContext(), dynamic, unknown),
                               space);
}

// Writes arithmetic before an op, at that op's location. A value is a scalar or a tensor.
class ArithmeticBuilder : public mlir::ImplicitLocOpBuilder {
 public:
  explicit ArithmeticBuilder(mlir::Operation* before)
      : ImplicitLocOpBuilder(before->getLoc(), before) {}

  template <typename Op, typename... Operands>
  mlir::Value add(const Operands&... operands) {
    return create<Op>(operands...).getResult();
  }

  // The constant has the type and the shape of `model`.
  mlir::Value integer_like(mlir::Value model, const llvm::APInt& number) {
    return constant_like(model, getIntegerAttr(mlir::getElementTypeOrSelf(model), number));
  }

  mlir::Value float_like(mlir::Value model, double number) {
    return constant_like(model, getFloatAttr(mlir::getElementTypeOrSelf(model), number));
  }

  mlir::Value is_nan(mlir::Value number) {
    return add<mlir::arith::CmpFOp>(mlir::arith::CmpFPredicate::UNO, number, number);
  }

  // Other values than f16 and bf16 stay as they are.
  mlir::Value widen_to_f32(mlir::Value value) {
    return has_16_bit_floats(value.getType())
               ? add<mlir::arith::ExtFOp>(with_element(value.getType(), getF32Type()), value)
               : value;
  }

  mlir::Value integer(uint64_t number, unsigned width = 64) {
    return add<mlir::arith::ConstantIntOp>(number, width);
  }

  // Returns a scalar's bits as an i64.
  mlir::Value bits_of(mlir::Value scalar) {
    const mlir::Type wide = getI64Type();
    if (scalar.getType().isIndex()) {
      return add<mlir::arith::IndexCastOp>(wide, scalar);
    }
    const mlir::Type own = getIntegerType(scalar.getType().getIntOrFloatBitWidth());
    const mlir::Value bits = reinterpret(scalar, own);
    return own == wide ? bits : add<mlir::arith::ExtUIOp>(wide, bits);
  }

  mlir::Value from_bits(mlir::Value bits, mlir::Type type) {
    if (type.isIndex()) {
      return add<mlir::arith::IndexCastOp>(type, bits);
    }
    const mlir::Type own = getIntegerType(type.getIntOrFloatBitWidth());
    return reinterpret(own == bits.getType() ? bits : add<mlir::arith::TruncIOp>(own, bits), type);
  }

 private:
  // Casts between signless integers and others have no op of their own.
  mlir::Value reinterpret(mlir::Value scalar, mlir::Type type) {
    if (scalar.getType() == type) {
      return scalar;
    }
    return type.isIntOrIndex() && scalar.getType().isIntOrIndex()
               ? create<mlir::UnrealizedConversionCastOp>(type, scalar).getResult(0)
               : add<mlir::arith::BitcastOp>(type, scalar);
  }

  mlir::Value constant_like(mlir::Value model, mlir::TypedAttr number) {
    const mlir::Value scalar = add<mlir::arith::ConstantOp>(number);
    if (!mlir::isa<mlir::RankedTensorType>(model.getType())) {
      return scalar;
    }
    const mlir::Value empty = add<mlir::tensor::EmptyOp>(
        mlir::tensor::getMixedSizes(*this, getLoc(), model), number.getType());
    return create<mlir::linalg::FillOp>(scalar, empty).getResult(0);
  }
};

}  // namespace limn::ir
