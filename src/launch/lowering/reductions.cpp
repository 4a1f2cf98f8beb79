// The ops whose region is a function of scalars: reductions, scans and maps.

#include <algorithm>
#include <bit>
#include <cstring>

#include "launch/lowering/lowering.h"
#include "launch/lowering/shapes.h"

namespace limn::engine {
namespace {

// Returns the axes with one moved to the front.
std::vector<size_t> with_axis_first(size_t rank, size_t axis) {
  std::vector<size_t> order = numbers_below(rank);
  std::ranges::rotate(std::span(order).first(axis + 1), std::span(order).first(axis + 1).end() - 1);
  return order;
}

size_t axis_of(const Lowering& lowering, const Op& op, const Values& operands) {
  const auto axis = static_cast<size_t>(lowering.number_attribute(op, "axis"));
  lowering.require(axis < operands[0].type.shape.size() && op.regions.size() == 1);
  for (const Value& each : operands) {
    lowering.require(each.type.shape == operands[0].type.shape);
  }
  return axis;
}

Values transposed(Lowering& lowering, Values values, const std::vector<size_t>& order) {
  for (Value& each : values) {
    each = transpose(lowering, each, order);
  }
  return values;
}

Values joined_values(Values first, const Values& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Returns the region's results, which must be like `earlier`.
Values combine(Lowering& lowering, const Op& op, const Values& earlier, const Values& later) {
  const Values results = lowering.lower_lanes(op, joined_values(earlier, later));
  lowering.require(std::ranges::equal(results, earlier, [](const Value& left, const Value& right) {
    return left.type.scalar == right.type.scalar && left.lanes == right.lanes;
  }));
  return results;
}

// A loop at run time, which takes a piece of some values in each round.
class PieceLoop {
 public:
  // A piece has the shape `piece`, and those of the rounds follow each other.
  PieceLoop(Builder& builder, Shape piece, uint64_t rounds)
      : builder_(builder),
        piece_(std::move(piece)),
        rounds_(rounds),
        round_(builder.constant({.scalar = Scalar::i64}, 0)),
        start_(builder.make_label()) {
    builder.put_label(start_);
  }

  // Returns whether this round's number is at least `least`, within each `period`.
  Value is_from(uint64_t least, uint64_t period) {
    const Value result = builder_.make({.scalar = Scalar::i1});
    builder_.emit({round_}, {result}, [=, round = round_](Frame& frame) {
      *frame.lanes<uint8_t>(result) = frame.bits_at(round) % period >= least ? 1 : 0;
    });
    return result;
  }

  // The piece's number is `order(round)`.
  using Order = std::function<uint64_t(uint64_t round)>;

  Values take(const Values& wholes, const Order& order) {
    Values pieces;
    for (const Value& whole : wholes) {
      const Value piece = pieces.emplace_back(builder_.make(whole.type.with(piece_)));
      builder_.emit({whole, round_}, {piece}, [=, round = round_](Frame& frame) {
        copy(frame, piece, part_of(whole, piece, order(frame.bits_at(round))));
      });
    }
    return pieces;
  }

  void put(const Values& pieces, const Values& wholes, const Order& order) {
    builder_.require(pieces.size() == wholes.size());
    for (size_t index = 0; index < pieces.size(); ++index) {
      const Value& piece = pieces[index];
      const Value& whole = wholes[index];
      builder_.require(piece.type.scalar == whole.type.scalar &&
                       piece.lanes * rounds_ == whole.lanes);
      builder_.note_kin(piece, whole);
      builder_.emit({piece, whole, round_}, {}, [=, round = round_](Frame& frame) {
        copy(frame, part_of(whole, piece, order(frame.bits_at(round))), piece);
      });
    }
  }

  void end() {
    const Value is_done = builder_.make({.scalar = Scalar::i1});
    builder_.emit({round_}, {is_done}, [is_done, round = round_, rounds = rounds_](Frame& frame) {
      *frame.lanes<uint8_t>(is_done) = ++*frame.lanes<uint64_t>(round) == rounds ? 1 : 0;
    });
    builder_.jump_unless(is_done, start_);
  }

 private:
  // It has no shape, which would have to be allocated.
  static Value part_of(const Value& whole, const Value& piece, uint64_t number) {
    return {.storage = whole.storage,
            .first = whole.first + (number * piece.lanes),
            .lanes = piece.lanes,
            .lane_size = piece.lane_size};
  }

  static void copy(Frame& frame, const Value& to, const Value& from) {
    std::memcpy(frame.lanes(to), frame.lanes(from), to.size());
    frame.inherit_marks(to, from);
  }

  Builder& builder_;
  Shape piece_;
  uint64_t rounds_;
  Value round_;
  Builder::Label start_;
};

// Values that a loop fills or keeps must exist before it, or their room would be shared.
Values blank_values(Builder& builder, const Values& like, const Shape& shape) {
  Values values;
  for (const Value& each : like) {
    values.push_back(builder.constant(each.type.with(shape), 0));
  }
  return values;
}

// Scans along the first axis. A region that has branches takes the other lanes one at a time.
Values scan_first_axis(Lowering& lowering, const Op& op, const Values& values, bool is_reversed) {
  const uint64_t length = values[0].type.shape[0];
  const uint64_t rest = values[0].lanes / length;
  const bool is_by_lanes = Lowering::is_by_lanes(op.regions[0]);
  const Shape piece = is_by_lanes ? Shape{rest} : Shape();
  const uint64_t pieces_in_a_row = is_by_lanes ? 1 : rest;
  const PieceLoop::Order order = [=](uint64_t round) {
    const uint64_t row = is_reversed ? length - 1 - (round % length) : round % length;
    return (row * pieces_in_a_row) + (round / length);
  };
  const Values results = blank_values(lowering, values, values[0].type.shape);
  const Values totals = blank_values(lowering, values, piece);
  const Builder::Label first = lowering.make_label();
  const Builder::Label done = lowering.make_label();
  PieceLoop loop(lowering, piece, length * pieces_in_a_row);
  const Values next = loop.take(values, order);
  lowering.jump_unless(loop.is_from(1, length), first);
  lowering.assign(totals, combine(lowering, op, totals, next));
  lowering.jump(done);
  lowering.put_label(first);
  lowering.assign(totals, next);
  lowering.put_label(done);
  loop.put(totals, results, order);
  loop.end();
  return results;
}

Values lower_scan(Lowering& lowering, const Op& op, const Values& operands) {
  const size_t axis = axis_of(lowering, op, operands);
  const std::vector<size_t> order = with_axis_first(operands[0].type.shape.size(), axis);
  std::vector<size_t> back(order.size());
  for (size_t index = 0; index < order.size(); ++index) {
    back[order[index]] = index;
  }
  const bool is_reversed = op.attribute("reverse") == "true";
  return transposed(
      lowering, scan_first_axis(lowering, op, transposed(lowering, operands, order), is_reversed),
      back);
}

Values views_of(const Builder& builder, Values values, const Shape& shape, uint64_t first) {
  for (Value& each : values) {
    each = builder.view(each, each.type.with(shape), first);
  }
  return values;
}

// Each round combines the first half of the lanes with the second, as a GPU does.
Values lower_reduction(Lowering& lowering, const Op& op, const Values& operands) {
  const size_t axis = axis_of(lowering, op, operands);
  Values values =
      transposed(lowering, operands, with_axis_first(operands[0].type.shape.size(), axis));
  const uint64_t length = values[0].type.shape[0];
  const uint64_t rest = values[0].lanes / length;
  const Shape shape(values[0].type.shape.begin() + 1, values[0].type.shape.end());
  if (!Lowering::is_by_lanes(op.regions[0]) || !std::has_single_bit(length)) {
    return views_of(lowering, scan_first_axis(lowering, op, values, /*is_reversed=*/false), shape,
                    (length - 1) * rest);
  }
  for (uint64_t half = values[0].lanes / 2; half >= rest; half /= 2) {
    values = combine(lowering, op, views_of(lowering, values, {half}, 0),
                     views_of(lowering, values, {half}, half));
  }
  return views_of(lowering, values, shape, 0);
}

// With a `pack`, the region takes and gives that many lanes of each value.
Values lower_map(Lowering& lowering, const Op& op, const Values& operands) {
  const auto pack = static_cast<uint64_t>(lowering.number_attribute(op, "pack"));
  const Shape& shape = operands[0].type.shape;
  lowering.require(
      pack != 0 && operands[0].lanes % pack == 0 &&
      std::ranges::all_of(operands, [&](const Value& each) { return each.type.shape == shape; }));
  const Values results = blank_values(lowering, lowering.make_results(op), shape);
  PieceLoop loop(lowering, {pack}, operands[0].lanes / pack);
  Values scalars;
  for (const Value& piece : loop.take(operands, std::identity())) {
    for (uint64_t lane = 0; lane < pack; ++lane) {
      scalars.push_back(lowering.view(piece, piece.type.with(Shape()), lane));
    }
  }
  scalars = lowering.lower_region(op, 0, scalars);
  lowering.require(scalars.size() == results.size() * pack);
  Values pieces;
  for (size_t index = 0; index < scalars.size(); ++index) {
    if (index % pack == 0) {
      pieces.push_back(scalars[index]);
    } else {
      pieces.back() = concatenate(lowering, pieces.back(), scalars[index]);
    }
  }
  loop.put(pieces, results, std::identity());
  loop.end();
  return results;
}

}  // namespace

std::vector<Rule> reduction_rules() {
  return {{"tt.reduce", 1, lower_reduction},
          {"tt.scan", 1, lower_scan},
          {"tt.map_elementwise", 1, lower_map}};
}

}  // namespace limn::engine
