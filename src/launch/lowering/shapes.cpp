#include "launch/lowering/shapes.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <ranges>

#include "base/core/numbers.h"
#include "base/host/array_text.h"
#include "base/host/strides.h"
#include "base/host/text.h"
#include "launch/lowering/lowering.h"

namespace limn::engine {
namespace {

constexpr uint64_t square_side = 4;

// Says where each lane of a result comes from. The two innermost axes are apart from the others.
struct Movement {
  Shape outer_shape;
  std::vector<uint64_t> outer_strides;
  uint64_t rows = 1;
  uint64_t row_stride = 0;
  uint64_t columns = 1;
  uint64_t column_stride = 0;
};

// Axes that follow each other in the source too are joined, so that the inner loop is long.
Movement plan_movement(const Shape& shape, std::span<const uint64_t> strides) {
  Movement movement{.outer_shape = {1, 1}, .outer_strides = {0, 0}};
  Shape& lengths = movement.outer_shape;
  std::vector<uint64_t>& steps = movement.outer_strides;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) {
      continue;
    }
    if (steps.back() != strides[axis] * shape[axis]) {
      lengths.push_back(1);
      steps.push_back(0);
    }
    lengths.back() *= shape[axis];
    steps.back() = strides[axis];
  }
  const size_t outer = lengths.size() - 2;
  movement.rows = lengths[outer];
  movement.row_stride = steps[outer];
  movement.columns = lengths.back();
  movement.column_stride = steps.back();
  lengths.resize(outer);
  steps.resize(outer);
  return movement;
}

template <typename Bits>
void move_matrix(void* result, const void* source, const Movement* movement) {
  Bits* __restrict to = static_cast<Bits*>(result);
  const Bits* from = static_cast<const Bits*>(source);
  const uint64_t columns = movement->columns;
  const uint64_t stride = movement->column_stride;
  for (uint64_t row = 0; row < movement->rows; ++row, to += columns, from += movement->row_stride) {
    if (stride == 0) {
      std::fill_n(to, columns, *from);
    } else {
      for (uint64_t column = 0; column < columns; ++column) {
        to[column] = from[column * stride];
      }
    }
  }
}

// Each round interleaves the first two rows of a square with the last two. Two rounds transpose it.
template <typename Bits>
void transpose_by_squares(void* result, const void* source, const Movement* movement) {
  using Row [[gnu::vector_size(square_side * sizeof(Bits)), gnu::aligned(1), gnu::may_alias]] =
      Bits;
  const uint64_t columns = movement->columns;
  const uint64_t stride = movement->column_stride;
  for (uint64_t column = 0; column < columns; column += square_side) {
    for (uint64_t row = 0; row < movement->rows; row += square_side) {
      const Bits* from = static_cast<const Bits*>(source) + (column * stride) + row;
      Row first = *reinterpret_cast<const Row*>(from);
      Row second = *reinterpret_cast<const Row*>(from + stride);
      Row third = *reinterpret_cast<const Row*>(from + (2 * stride));
      Row fourth = *reinterpret_cast<const Row*>(from + (3 * stride));
      for (int round = 0; round < 2; ++round) {
        const Row odd_low = __builtin_shufflevector(second, fourth, 0, 4, 1, 5);
        fourth = __builtin_shufflevector(second, fourth, 2, 6, 3, 7);
        second = __builtin_shufflevector(first, third, 2, 6, 3, 7);
        first = __builtin_shufflevector(first, third, 0, 4, 1, 5);
        third = odd_low;
      }
      Bits* to = static_cast<Bits*>(result) + (row * columns) + column;
      *reinterpret_cast<Row*>(to) = first;
      *reinterpret_cast<Row*>(to + columns) = second;
      *reinterpret_cast<Row*>(to + (2 * columns)) = third;
      *reinterpret_cast<Row*>(to + (3 * columns)) = fourth;
    }
  }
}

auto choose_move(const Movement& movement, size_t lane_size) {
  const bool has_squares = movement.row_stride == 1 && movement.column_stride > 1 &&
                           movement.rows % square_side == 0 && movement.columns % square_side == 0;
  return for_lane_size(lane_size, [&]<typename Bits>(Bits) {
    return has_squares ? vectorised<&transpose_by_squares<Bits>>()
                       : vectorised<&move_matrix<Bits>>();
  });
}

class Mover {
 public:
  Mover(Movement movement, size_t lane_size)
      : movement_(std::move(movement)),
        lane_size_(lane_size),
        move_(choose_move(movement_, lane_size)) {}

  void operator()(void* result, const void* source) const {
    auto* to = static_cast<std::byte*>(result);
    for_each_offset(movement_.outer_shape, movement_.outer_strides, [&](uint64_t offset) {
      move_(to, static_cast<const std::byte*>(source) + (offset * lane_size_), &movement_);
      to += movement_.rows * movement_.columns * lane_size_;
    });
  }

 private:
  Movement movement_;
  size_t lane_size_;
  void (*move_)(void*, const void*, const Movement*);
};

Value rearrange(Builder& builder, const Value& value, const Shape& shape,
                std::span<const uint64_t> strides) {
  const Movement movement = plan_movement(shape, strides);
  if (movement.columns == element_count(shape) &&
      (movement.column_stride == 1 || movement.columns == 1)) {
    return reshape(builder, value, shape);
  }
  const Value result = builder.make(value.type.with(shape));
  const Mover move_lanes(movement, value.lane_size);
  const Mover move_marks(movement, sizeof(Mark));
  builder.emit({value}, {result}, [=](Frame& frame) {
    move_lanes(frame.lanes(result), frame.lanes(value));
    if (const Mark* marks = frame.marks(value)) {
      move_marks(frame.add_marks(result), marks);
    }
  });
  return result;
}

Values lower_broadcast(Lowering& lowering, const Op& op, const Values& operands) {
  return {broadcast(lowering, operands[0], lowering.result_type(op).shape)};
}

Values lower_reshape(Lowering& lowering, const Op& op, const Values& operands) {
  const Shape shape = op.name == "tt.unsplat" ? Shape() : lowering.result_type(op).shape;
  lowering.require(element_count(shape) == operands[0].lanes);
  return {reshape(lowering, operands[0], shape)};
}

// The order is written as `array<i32: 1, 0>`.
Values lower_transpose(Lowering& lowering, const Op& op, const Values& operands) {
  std::vector<size_t> order;
  std::string_view rest = op.attribute("order");
  for (size_t at = 0; (at = rest.find_first_of(":,")) != std::string_view::npos;) {
    rest.remove_prefix(at + 1);
    order.push_back(
        parse_decimal(trimmed(rest.substr(0, rest.find_first_of(",>")))).value_or(SIZE_MAX));
  }
  return {transpose(lowering, operands[0], order)};
}

Values lower_concatenation(Lowering& lowering, const Op& /*op*/, const Values& operands) {
  return {concatenate(lowering, operands[0], operands[1])};
}

Values lower_join(Lowering& lowering, const Op& /*op*/, const Values& operands) {
  lowering.require(operands[0].lanes == operands[1].lanes);
  const Value rows =
      reshape(lowering, concatenate(lowering, operands[0], operands[1]), {2, operands[0].lanes});
  Shape shape = operands[0].type.shape;
  shape.push_back(2);
  return {reshape(lowering, transpose(lowering, rows, {1, 0}), shape)};
}

Values lower_split(Lowering& lowering, const Op& /*op*/, const Values& operands) {
  Type type = operands[0].type;
  lowering.require(!type.shape.empty() && type.shape.back() == 2);
  type.shape.pop_back();
  const Value rows = transpose(lowering, reshape(lowering, operands[0], {type.lanes(), 2}), {1, 0});
  return {lowering.view(rows, type), lowering.view(rows, type, type.lanes())};
}

Values lower_range(Lowering& lowering, const Op& op, const Values& /*operands*/) {
  const Value result = lowering.make(lowering.result_type(op).with(Scalar::i32));
  const auto start = static_cast<uint32_t>(lowering.number_attribute(op, "start"));
  lowering.emit({}, {result}, [=](Frame& frame) {
    auto* lanes = frame.lanes<uint32_t>(result);
    std::iota(lanes, lanes + result.lanes, start);
  });
  return {result};
}

// The indexes have the source's shape, but for the axis.
struct Gather {
  Value source;
  Value indexes;
  Value result;
  uint64_t length = 0;
  uint64_t index_count = 0;
  uint64_t inner = 0;

  void operator()(Frame& frame) const {
    const Mark* marks = frame.marks(source);
    for (uint64_t lane = 0; lane < result.lanes; ++lane) {
      const uint64_t index = frame.bits_at(indexes, lane);
      const uint64_t row = (lane / inner / index_count * length) + std::min(index, length - 1);
      const uint64_t from = (row * inner) + (lane % inner);
      std::memcpy(frame.lanes(result) + (lane * result.lane_size),
                  frame.lanes(source) + (from * result.lane_size), result.lane_size);
      if (index >= length && frame.job().checks.bounds) {
        frame.add_marks(result)[lane] = make_mark(Flaw::bad_index, frame.site());
      } else if (marks != nullptr) {
        frame.add_marks(result)[lane] = marks[from];
      }
    }
    frame.inherit_marks(result, indexes);
  }
};

Values lower_gather(Lowering& lowering, const Op& op, const Values& operands) {
  const Value& source = operands[0];
  const Value& indexes = operands[1];
  const auto axis = static_cast<size_t>(lowering.number_attribute(op, "axis"));
  Shape shape = indexes.type.shape;
  lowering.require(axis < shape.size() && shape.size() == source.type.shape.size());
  const Gather gather{.source = source,
                      .indexes = indexes,
                      .result = lowering.make(source.type.with(shape)),
                      .length = source.type.shape[axis],
                      .index_count = shape[axis],
                      .inner = element_count(std::span(shape).subspan(axis + 1))};
  shape[axis] = gather.length;
  lowering.require(shape == source.type.shape);
  lowering.emit({source, indexes}, {gather.result}, gather);
  return {gather.result};
}

// A value that has no bin is left out. A flawed one might have gone into any.
Values lower_histogram(Lowering& lowering, const Op& op, const Values& operands) {
  const Value& values = operands[0];
  const Value mask =
      operands.size() > 1 ? operands[1] : lowering.constant(values.type.with(Scalar::i1), 1);
  lowering.require(mask.lanes == values.lanes);
  const Value bins = lowering.make(lowering.result_type(op).with(Scalar::i32));
  lowering.emit({values, mask}, {bins}, [=](Frame& frame) {
    auto* counts = frame.lanes<uint32_t>(bins);
    std::fill_n(counts, bins.lanes, 0);
    const Mark* marks = frame.marks(values);
    Mark worst = 0;
    for (uint64_t lane = 0; lane < values.lanes; ++lane) {
      if (frame.bits_at(mask, lane) == 0) {
        continue;
      }
      worst = std::max(worst, marks != nullptr ? marks[lane] : 0);
      if (const uint64_t bin = frame.bits_at(values, lane); bin < bins.lanes) {
        ++counts[bin];
      }
    }
    if (worst != 0) {
      std::fill_n(frame.add_marks(bins), bins.lanes, worst);
    }
  });
  return {bins};
}

}  // namespace

Value broadcast(Builder& builder, const Value& value, const Shape& shape) {
  const Shape own = value.type.shape.empty() ? Shape(shape.size(), 1) : value.type.shape;
  builder.require(own.size() == shape.size());
  std::vector<uint64_t> strides = row_major_strides(own, 1);
  for (size_t axis = 0; axis < own.size(); ++axis) {
    builder.require(own[axis] == 1 || own[axis] == shape[axis]);
    strides[axis] = own[axis] == 1 ? 0 : strides[axis];
  }
  return rearrange(builder, value, shape, strides);
}

Value transpose(Builder& builder, const Value& value, const std::vector<size_t>& order) {
  const std::vector<uint64_t> own_strides = row_major_strides(value.type.shape, 1);
  builder.require(
      std::ranges::is_permutation(order, std::views::iota(size_t{0}, own_strides.size())));
  Shape shape;
  std::vector<uint64_t> strides;
  for (const size_t axis : order) {
    shape.push_back(value.type.shape[axis]);
    strides.push_back(own_strides[axis]);
  }
  return rearrange(builder, value, shape, strides);
}

Value concatenate(Builder& builder, const Value& first, const Value& second) {
  builder.require(first.type.scalar == second.type.scalar);
  const Value result = builder.make(first.type.with(Shape{first.lanes + second.lanes}));
  const Value front = builder.view(result, first.type);
  const Value back = builder.view(result, second.type, first.lanes);
  builder.emit({first, second}, {result}, [=](Frame& frame) {
    std::memcpy(frame.lanes(front), frame.lanes(first), first.size());
    std::memcpy(frame.lanes(back), frame.lanes(second), second.size());
    frame.inherit_marks(front, first);
    frame.inherit_marks(back, second);
  });
  return result;
}

std::vector<Rule> shape_rules() {
  return {{"tt.make_range", 0, lower_range},    {"tt.splat", 1, lower_broadcast},
          {"tt.broadcast", 1, lower_broadcast}, {"tt.expand_dims", 1, lower_reshape},
          {"tt.reshape", 1, lower_reshape},     {"tt.unsplat", 1, lower_reshape},
          {"tt.trans", 1, lower_transpose},     {"tt.cat", 2, lower_concatenation},
          {"tt.join", 2, lower_join},           {"tt.split", 1, lower_split},
          {"tt.gather", 2, lower_gather},       {"tt.histogram", 1, lower_histogram}};
}

}  // namespace limn::engine
