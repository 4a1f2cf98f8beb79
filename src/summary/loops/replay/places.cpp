// The replayer's part for places.

#include <fmt/format.h>

#include "summary/loops/replay/replayer.h"

namespace limn::summary::loops {
namespace {

// A path keeps only a view of a member's name.
std::string_view name_in_descriptor(std::string_view field, int64_t dimension) {
  static const std::set<std::string, std::less<>> names = [] {
    std::set<std::string, std::less<>> all;
    for (int64_t index = 0; index < highest_rank; ++index) {
      for (const std::string_view each : {"lbound", "ubound", "stride"}) {
        all.insert(fmt::format(".{}{}", each, index));
      }
    }
    return all;
  }();
  return *names.find(fmt::format(".{}{}", field, dimension));
}

}  // namespace

const Path* Replayer::add_root(Index variable, Time birth) {
  return memory_.add_root({.kind = variable != none ? Root::Kind::variable : Root::Kind::temporary,
                           .variable = variable,
                           .birth = birth,
                           .is_callees = frames_.size() > 1});
}

const Path* Replayer::root_of_variable(Index index) {
  const Variable& variable = program_.variables[index];
  const auto host = std::ranges::find(frames_, variable.host, &Frame::function);
  const bool is_in_frame = host != frames_.end() && !variable.has(Attribute::saved);
  const Path*& root = (is_in_frame ? host->variables : outer_variables_)[index];
  if (root == nullptr) {
    root = memory_.add_root({.kind = Root::Kind::variable,
                             .variable = index,
                             .birth = is_in_frame ? host->start : 0,
                             .is_callees = is_in_frame && host != frames_.begin()});
  }
  return root;
}

Place Replayer::locate_variable(int64_t slot) {
  const Path*& root = frame().slots[slot];
  if (root == nullptr) {
    const Index variable = tables().variables[slot];
    root = variable != none ? root_of_variable(variable) : add_root(none, frame().start);
  }
  return {.path = root,
          .spelled = frames_.size() == 1 || following_ == Following::all_callees ? root : nullptr,
          .is_by_static_name = root->root.variable != none &&
                               program_.variables[root->root.variable].has(Attribute::saved)};
}

Place Replayer::target_of(const Value& pointer) {
  if (pointer.kind == Value::Kind::pointer) {
    return pointer.place;
  }
  if (pointer.kind == Value::Kind::allocation) {
    return memory_.place_of(pointer);
  }
  return memory_.unknown_value_at(add_root(none, memory_.tick()), loaded::pointer).place;
}

Place Replayer::member_of(const Place& place, std::string_view name, int64_t offset) {
  const auto extended = [&](const Path* path) {
    return path != nullptr ? history_.paths.member(path, name, offset) : nullptr;
  };
  return {.path = extended(place.path),
          .spelled = extended(place.spelled),
          .held_since = place.held_since,
          .is_by_static_name = place.is_by_static_name};
}

Place Replayer::locate(const Node& node) {
  ++work_;
  ++depth_;
  Place place;
  switch (node.op) {
    case Op::variable:
      place = locate_variable(node.number);
      break;
    case Op::result:
      place = {.path = frame().result};
      break;
    case Op::target:
      place = target_of(run(node.parts[0]));
      break;
    case Op::member:
      place = member_of(locate(node.parts[0]), node.word, node.number);
      break;
    case Op::element:
      place = locate_element(node);
      break;
    case Op::shaped:
      place = locate_shaped(node);
      break;
    case Op::described:
    case Op::owned:
      place = locate_described(node);
      break;
    default:
      place = target_of({});
  }
  --depth_;
  return place;
}

Polynomial Replayer::evaluate_index(const Node& node, std::vector<Spelled>& terms) {
  if (node.op == Op::add) {
    Polynomial sum;
    for (const Node& part : node.parts) {
      sum = sum + evaluate_index(part, terms);
    }
    return sum;
  }
  if (node.op == Op::widen) {
    return terms.emplace_back(number_of(run(node)), 1).subscript;
  }
  for (size_t side = 0; node.op == Op::multiply && side < 2; ++side) {
    if (node.parts[side].op == Op::widen) {
      const Polynomial subscript = number_of(run(node.parts[side]));
      return subscript * terms.emplace_back(subscript, number_of(run(node.parts[1 - side]))).factor;
    }
  }
  return number_of(run(node));
}

Place Replayer::locate_element(const Node& node) {
  const Place array = locate(node.parts[0]);
  Indexing indexing;
  indexing.index = evaluate_index(node.parts[1], indexing.terms);
  indexing.size = number_of(run(node.parts[2]));
  if (node.number != 0) {
    const std::optional<Polynomial> index = indexing.index.exactly_divided_by(indexing.size);
    indexing = {.index = index.value_or(0), .size = indexing.size, .is_lost = !index};
  }
  return element_of(array, std::move(indexing));
}

Place Replayer::element_of(const Place& array, Indexing indexing) {
  const Shape* shape = array.shape;
  if (shape != nullptr && shape->is_section && array.path->is(Step::Kind::member)) {
    // It is one component of each element of some array.
    return target_of({});
  }
  if (shape != nullptr && !have_same_size({.size = shape->element_size}, {.size = indexing.size})) {
    // It is seen as an array of something else, which starts in its first element.
    return element_of(element_of(array, {.size = shape->element_size}), std::move(indexing));
  }
  indexing.shape = shape;
  indexing.is_lost = indexing.is_lost || indexing.index.is_lost() ||
                     (array.shape != nullptr && array.shape->is_scattered);
  Place element{.path = index_into(history_, array.path, indexing, memory_.now()),
                .held_since = array.held_since,
                .is_by_static_name = array.is_by_static_name};
  if (array.spelled != nullptr) {
    element.spelled = array.spelled == array.path
                          ? element.path
                          : index_into(history_, array.spelled, indexing, memory_.now());
  }
  return element;
}

Place Replayer::locate_shaped(const Node& node) {
  Place place = locate(node.parts[0]);
  const bool was_muted = std::exchange(is_muted_, true);
  Shape shape{.offset = number_of(run(node.parts[1])),
              .element_size = number_of(run(node.parts[2]))};
  for (const Node& dimension : std::span(node.parts).subspan(3)) {
    const Polynomial lower = number_of(run(dimension.parts[0]));
    const Value upper = run(dimension.parts[1]);
    shape.dimensions.push_back({.lower = lower, .stride = number_of(run(dimension.parts[2]))});
    if (upper.kind == Value::Kind::integer) {
      shape.dimensions.back().extent = upper.number - lower + 1;
    }
  }
  is_muted_ = was_muted;
  if (place.shape != nullptr) {
    // An array of assumed shape takes its strides from a descriptor.
    shape.is_section = place.shape->is_section &&
                       std::ranges::equal(shape.dimensions, place.shape->dimensions, {},
                                          &Shape::Dimension::stride, &Shape::Dimension::stride);
    shape.is_scattered = place.shape->is_scattered;
  }
  place.shape = &shapes_.emplace_back(std::move(shape));
  return place;
}

Place Replayer::locate_described(const Node& node) {
  const Place descriptor = locate(node.parts[0]);
  const Place data = member_of(descriptor, ".data");
  const int64_t kind =
      loaded::pointer | loaded::reference | (node.op == Op::owned ? loaded::restricted : 0);
  Place place = target_of(load(data, kind));
  const bool was_muted = std::exchange(is_muted_, true);
  const auto bound = [&](std::string_view name) {
    return number_of(load(member_of(descriptor, name), 0));
  };
  Shape shape{.offset = bound(".offset"), .is_section = true};
  for (int64_t each = 0; each < node.number; ++each) {
    const Polynomial lower = bound(name_in_descriptor("lbound", each));
    shape.dimensions.push_back({.lower = lower,
                                .extent = bound(name_in_descriptor("ubound", each)) - lower + 1,
                                .stride = bound(name_in_descriptor("stride", each))});
  }
  is_muted_ = was_muted;
  place.shape = &shapes_.emplace_back(std::move(shape));
  return place;
}

// A whole array's elements are as good as adjacent. A section's are if its strides say so.
Place Replayer::packed(Place array) {
  Shape shape;
  Polynomial count = 1;
  for (const Shape::Dimension& each : array.shape->dimensions) {
    shape.is_scattered |= array.path->is(Step::Kind::element) && each.stride != count;
    count = count * each.extent.value_or(0);
  }
  array.shape = &shapes_.emplace_back(std::move(shape));
  return array;
}

}  // namespace limn::summary::loops
