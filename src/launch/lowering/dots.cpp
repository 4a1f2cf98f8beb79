// Matrix products. All are computed in 32 or 64 bits, so `tf32` is as exact as `ieee`.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "launch/lowering/lanes.h"
#include "launch/lowering/lowering.h"
#include "launch/lowering/shapes.h"

namespace limn::engine {
namespace {

// The left matrix is rows × depth, and the right depth × columns.
struct ProductShape {
  uint64_t rows = 0;
  uint64_t depth = 0;
  uint64_t columns = 0;
};

using Multiply = void (*)(void* sums, const void* left, const void* right, ProductShape shape);

template <typename Number>
void add_product(void* sums, const void* left, const void* right, ProductShape shape) {
  for (uint64_t row = 0; row < shape.rows; ++row) {
    Number* __restrict own = static_cast<Number*>(sums) + (row * shape.columns);
    for (uint64_t k = 0; k < shape.depth; ++k) {
      const Number factor = static_cast<const Number*>(left)[(row * shape.depth) + k];
      const Number* other = static_cast<const Number*>(right) + (k * shape.columns);
      for (uint64_t column = 0; column < shape.columns; ++column) {
        own[column] += factor * other[column];
      }
    }
  }
}

constexpr uint64_t tile_rows = 4;
constexpr uint64_t tile_columns = 16;

// A tile of the sums stays in eight registers for the whole depth.
void add_product_by_tiles(void* sums, const void* left, const void* right, ProductShape shape) {
  using Vector [[gnu::vector_size(32), gnu::aligned(4), gnu::may_alias]] = float;
  const auto [rows, depth, columns] = shape;
  for (uint64_t column = 0; column < columns; column += tile_columns) {
    for (uint64_t row = 0; row < rows; row += tile_rows) {
      float* own = static_cast<float*>(sums) + (row * columns) + column;
      const float* factors = static_cast<const float*>(left) + (row * depth);
      // NOLINTNEXTLINE(modernize-avoid-c-arrays): a template would drop the attributes.
      Vector tile[tile_rows][2];
      for (uint64_t index = 0; index < tile_rows; ++index) {
        tile[index][0] = reinterpret_cast<Vector*>(own + (index * columns))[0];
        tile[index][1] = reinterpret_cast<Vector*>(own + (index * columns))[1];
      }
      for (uint64_t k = 0; k < depth; ++k) {
        const auto* other = reinterpret_cast<const Vector*>(static_cast<const float*>(right) +
                                                            (k * columns) + column);
        for (uint64_t index = 0; index < tile_rows; ++index) {
          tile[index][0] += factors[(index * depth) + k] * other[0];
          tile[index][1] += factors[(index * depth) + k] * other[1];
        }
      }
      for (uint64_t index = 0; index < tile_rows; ++index) {
        reinterpret_cast<Vector*>(own + (index * columns))[0] = tile[index][0];
        reinterpret_cast<Vector*>(own + (index * columns))[1] = tile[index][1];
      }
    }
  }
}

Multiply choose_multiply(Scalar scalar, ProductShape shape) {
  if (scalar != Scalar::f32) {
    return scalar == Scalar::f64 ? vectorised<&add_product<double>>()
                                 : vectorised<&add_product<uint32_t>>();
  }
  return shape.rows % tile_rows == 0 && shape.columns % tile_columns == 0
             ? vectorised<&add_product_by_tiles>()
             : vectorised<&add_product<float>>();
}

struct Product {
  Value left;
  Value right;
  Value start;
  Value result;
  ProductShape shape;
  Multiply multiply = nullptr;

  void operator()(Frame& frame) const {
    std::memcpy(frame.lanes(result), frame.lanes(start), result.size());
    frame.inherit_marks(result, start);
    const auto [rows, depth, columns] = shape;
    for (uint64_t batch = 0; batch < result.lanes / (rows * columns); ++batch) {
      multiply(frame.lanes(result) + (batch * rows * columns * result.lane_size),
               frame.lanes(left) + (batch * rows * depth * result.lane_size),
               frame.lanes(right) + (batch * depth * columns * result.lane_size), shape);
      if (frame.marks(left) != nullptr || frame.marks(right) != nullptr) {
        spread_marks(frame, batch);
      }
    }
    if (frame.worker().traces_nans) {
      trace_nans(frame, result, [&](uint64_t lane) { return had_nan(frame, lane); });
    }
  }

  // A flawed lane flaws its row or its column of the result, unless all that it meets are sound
  // zeros: it is enough to pad one of the two matrices.
  void spread_marks(Frame& frame, uint64_t batch) const {
    const auto [rows, depth, columns] = shape;
    std::vector<Mark> by_row(rows);
    std::vector<Mark> by_column(columns);
    for (uint64_t k = 0; k < depth; ++k) {
      const Line left_column{left, (batch * rows * depth) + k, depth};
      const Line right_row{right, ((batch * depth) + k) * columns, 1};
      spread_line(frame, left_column, by_row, right_row, columns);
      spread_line(frame, right_row, by_column, left_column, rows);
    }
    Mark* marks = frame.add_marks(result) + (batch * rows * columns);
    for (uint64_t lane = 0; lane < rows * columns; ++lane) {
      marks[lane] = std::max({marks[lane], by_row[lane / columns], by_column[lane % columns]});
    }
  }

  struct Line {
    const Value& value;
    uint64_t first = 0;
    uint64_t stride = 0;
  };

  static void spread_line(const Frame& frame, const Line& line, std::span<Mark> worst,
                          const Line& other, uint64_t other_length) {
    const Mark* marks = frame.marks(line.value);
    const Mark* other_marks = frame.marks(other.value);
    bool meets_only_zeros = marks != nullptr;
    for (uint64_t index = 0; meets_only_zeros && index < other_length; ++index) {
      const uint64_t lane = other.first + (index * other.stride);
      meets_only_zeros = is_zero_at(frame, other.value, lane) &&
                         (other_marks == nullptr || other_marks[lane] == 0);
    }
    for (uint64_t index = 0; marks != nullptr && index < worst.size(); ++index) {
      const uint64_t lane = line.first + (index * line.stride);
      if (marks[lane] != 0 && (!meets_only_zeros || is_nan_at(frame, line.value, lane))) {
        worst[index] = std::max(worst[index], marks[lane]);
      }
    }
  }

  bool had_nan(const Frame& frame, uint64_t lane) const {
    const uint64_t row = lane / shape.columns;
    const uint64_t first_of_right =
        (row / shape.rows * shape.depth * shape.columns) + (lane % shape.columns);
    for (uint64_t k = 0; k < shape.depth; ++k) {
      if (is_nan_at(frame, left, (row * shape.depth) + k) ||
          is_nan_at(frame, right, first_of_right + (k * shape.columns))) {
        return true;
      }
    }
    return is_nan_at(frame, start, lane);
  }
};

Value resized(Builder& builder, const Value& value, Scalar to) {
  return is_float(to) ? resize_float(builder, value, to)
                      : resize_integer(builder, value, to, Sign::is_signed);
}

Values lower_dot(Lowering& lowering, const Op& /*op*/, const Values& operands) {
  const Shape& left = operands[0].type.shape;
  const Shape& whole = operands[2].type.shape;
  const Scalar scalar = working_type(operands[2].type.scalar);
  lowering.require(left.size() >= 2 && whole.size() == left.size() && scalar != Scalar::i64);
  const ProductShape shape{
      .rows = whole[whole.size() - 2], .depth = left.back(), .columns = whole.back()};
  const uint64_t batches = operands[2].lanes / (shape.rows * shape.columns);
  lowering.require(operands[0].lanes == batches * shape.rows * shape.depth &&
                   operands[1].lanes == batches * shape.depth * shape.columns);
  const Product product{.left = resized(lowering, operands[0], scalar),
                        .right = resized(lowering, operands[1], scalar),
                        .start = resized(lowering, operands[2], scalar),
                        .result = lowering.make(operands[2].type.with(scalar)),
                        .shape = shape,
                        .multiply = choose_multiply(scalar, shape)};
  lowering.emit({product.left, product.right, product.start}, {product.result}, product);
  return {resized(lowering, product.result, operands[2].type.scalar)};
}

Value swap_last_axes(Builder& builder, const Value& matrix) {
  builder.require(matrix.type.shape.size() == 2 || matrix.type.shape.size() == 3);
  return transpose(
      builder, matrix,
      matrix.type.shape.size() == 2 ? std::vector<size_t>{1, 0} : std::vector<size_t>{0, 2, 1});
}

// A byte has two 4-bit floats, the first in its low half. They spread along the last axis.
Value unpack_fp4(Builder& builder, const Value& bytes) {
  builder.require(bytes.type.scalar == Scalar::i8);
  const Value twice =
      broadcast(builder, reshape(builder, bytes, {bytes.lanes, 1}), {bytes.lanes, 2});
  const Loop unpack = [](void* result, const void* const* operands, size_t lanes) {
    constexpr std::array<float, 8> sizes = {0, 0.5, 1, 1.5, 2, 3, 4, 6};
    for (size_t lane = 0; lane < lanes; ++lane) {
      const unsigned bits = static_cast<const uint8_t*>(operands[0])[lane] >> (lane % 2 * 4);
      static_cast<float*>(result)[lane] = (bits & 8) != 0 ? -sizes[bits & 7] : sizes[bits & 7];
    }
  };
  Shape shape = bytes.type.shape;
  shape.back() *= 2;
  return reshape(builder, map(builder, unpack, Scalar::f32, {twice}), shape);
}

// A scale is a float, or else a byte with the exponent of a power of two. Each is for a group of
// lanes along the last axis.
Value apply_scales(Builder& builder, const Value& numbers, const Value& scales) {
  builder.require(numbers.lanes % scales.lanes == 0 &&
                  (is_float(scales.type.scalar) || scales.lane_size == 1));
  const Loop power = loop_of<float, uint8_t>(
      [](uint8_t bits) { return bits == 0xff ? NAN : std::ldexp(1.0F, bits - 127); });
  const Value factors = is_float(scales.type.scalar) ? resize_float(builder, scales, Scalar::f32)
                                                     : map(builder, power, Scalar::f32, {scales});
  const Value spread = broadcast(builder, reshape(builder, factors, {scales.lanes, 1}),
                                 {scales.lanes, numbers.lanes / scales.lanes});
  return map(builder, loop_of<float, float, float>(std::multiplies()), Scalar::f32,
             {numbers, spread});
}

// Returns one side as f32, with the depth as its last axis, as `matrix` has it.
Value decode_side(Lowering& lowering, const Op& op, const std::string& side, Value matrix,
                  const Value* scales) {
  if (op.attribute(side) != "e2m1") {
    matrix = resize_float(lowering, matrix, Scalar::f32);
  } else if (op.attribute(side + "_k_pack") != "false") {
    matrix = unpack_fp4(lowering, matrix);
  } else {
    matrix = swap_last_axes(lowering, unpack_fp4(lowering, swap_last_axes(lowering, matrix)));
  }
  return scales != nullptr ? apply_scales(lowering, matrix, *scales) : matrix;
}

// Each of the two matrices may be followed by the word `scale` and its scales.
Values lower_scaled_dot(Lowering& lowering, const Op& op, const Values& operands) {
  const auto scales_after = [&](size_t index) -> const Value* {
    const bool has_scales = std::ranges::any_of(op.words, [&](const Op::Word& word) {
      return word.text == "scale" && word.operands_before == index + 1;
    });
    return has_scales && index + 1 < operands.size() ? &operands[index + 1] : nullptr;
  };
  const size_t right_index = scales_after(0) != nullptr ? 2 : 1;
  lowering.require(operands[0].type.shape.size() >= 2);
  const Value left = decode_side(lowering, op, "lhs", operands[0], scales_after(0));
  const Value right =
      decode_side(lowering, op, "rhs", swap_last_axes(lowering, operands[right_index]),
                  scales_after(right_index));
  return lower_dot(lowering, op, {left, swap_last_axes(lowering, right), operands.back()});
}

}  // namespace

std::vector<Rule> dot_rules() {
  return {{"tt.dot", 3, lower_dot}, {"tt.dot_scaled", 3, lower_scaled_dot}};
}

}  // namespace limn::engine
