#include "summary/loops/replay/indexing.h"

#include <algorithm>
#include <ranges>

namespace limn::summary::loops {
namespace {

using Subscripts = std::vector<Subscript>;

void move_by(Subscript& subscript, const Polynomial& distance) {
  subscript.first = subscript.first + distance;
  subscript.last = subscript.first;
}

// A descriptor's offset is a symbol of its own, but it is also a sum of what else is there.
Polynomial without_offset(const Polynomial& index, const Shape& shape) {
  Polynomial offset;
  for (const Shape::Dimension& each : shape.dimensions) {
    offset = offset - (each.lower * each.stride);
  }
  const Symbol symbol = shape.offset.as_symbol();
  const bool is_own = symbol != Symbol::absent && !contains(offset.symbols(), symbol);
  return is_own ? index.with(symbol, offset) : index;
}

// Takes what is a multiple of the stride out of `rest`. A number is split so that what stays is in
// the first row when all counters are 0.
Polynomial take_multiple(Polynomial& rest, const Polynomial& stride) {
  const int64_t size = stride.constant().value_or(0);
  const int64_t number = size > 0 ? rest.constant_term() : 0;
  auto [quotient, remainder] = (rest - number).divided_by(stride);
  const int64_t rows = size > 0 ? floor_quotient(number, size) : 0;
  rest = remainder + (number - (rows * size));
  return quotient + rows;
}

// The subscripts that the source spells are in their bounds, as are those of a symbolic stride.
// With a number as the stride, what stays below it may be another row's if it has unknown terms.
bool is_doubtful(const Polynomial& subscript, const Shape::Dimension& next,
                 const Symbols& symbols) {
  return next.stride.constant() && std::ranges::any_of(subscript.symbols(), [&](Symbol each) {
           return symbols.definition_of(each).kind != Definition::Kind::counter;
         });
}

// The result has the fastest first. There is none if a part of the index fits no dimension.
std::optional<Subscripts> split_index(const Indexing& indexing, const Symbols& symbols) {
  const std::vector<Shape::Dimension>& dimensions = indexing.shape->dimensions;
  Polynomial rest = without_offset(indexing.index, *indexing.shape);
  std::vector<Spelled> terms = indexing.terms;
  Subscripts subscripts(dimensions.size());
  std::vector<bool> is_spelled(dimensions.size());
  for (size_t each = dimensions.size(); each-- > 0;) {
    const auto& [lower, extent, stride] = dimensions[each];
    subscripts[each] = {.extent = extent, .lower_bound = lower, .stride = stride};
    const auto term = std::ranges::find(terms, stride, &Spelled::factor);
    if (term != terms.end()) {
      move_by(subscripts[each], term->subscript - lower);
      rest = rest - (subscripts[each].first * stride);
      is_spelled[each] = true;
      terms.erase(term);
    }
  }
  for (size_t each = dimensions.size(); each-- > 0;) {
    if (!is_spelled[each]) {
      move_by(subscripts[each], take_multiple(rest, dimensions[each].stride));
      subscripts[each].may_overflow =
          each + 1 < dimensions.size() &&
          is_doubtful(subscripts[each].first, dimensions[each + 1], symbols);
    }
  }
  return rest == 0 ? std::optional(std::move(subscripts)) : std::nullopt;
}

// The result has the slowest first.
std::optional<Subscripts> subscripts_of(const Indexing& indexing, const Symbols& symbols) {
  if (indexing.shape == nullptr || indexing.shape->dimensions.empty()) {
    return Subscripts{{.first = indexing.index, .last = indexing.index, .stride = 1}};
  }
  std::optional<Subscripts> subscripts = split_index(indexing, symbols);
  if (!subscripts) {
    Indexing whole = indexing;
    whole.terms.clear();
    subscripts = split_index(whole, symbols);
  }
  if (subscripts) {
    std::ranges::reverse(*subscripts);
  }
  return subscripts;
}

// A section's dimension is the whole's with the same stride, or else with one that divides its own.
bool add_section(Subscripts& whole, const Subscripts& part) {
  for (const Subscript& each : part) {
    const auto factor_for = [&](const Subscript& other) {
      return other.stride ? each.stride->exactly_divided_by(*other.stride) : std::nullopt;
    };
    const auto fits = [&](const Subscript& other) { return factor_for(other).has_value(); };
    const auto found = std::ranges::find_if(whole, fits);
    const std::optional<Polynomial> factor =
        found != whole.end() ? factor_for(*found) : std::nullopt;
    if (!factor) {
      return false;
    }
    move_by(*found, each.first * *factor);
    found->may_overflow = found->may_overflow || each.may_overflow || *factor != 1;
  }
  return true;
}

// An array without gaps lies over the elements that follow its start, whatever their rows are.
bool add_sequence(Subscripts& whole, const Subscripts& part) {
  const size_t start = whole.size() - std::min(part.size(), whole.size());
  bool has_same_rows = part.size() <= whole.size();
  for (size_t each = 1; has_same_rows && each < part.size(); ++each) {
    const Subscript& own = whole[start + each];
    has_same_rows = own.first == 0 && own.extent && own.extent == part[each].extent;
  }
  if (has_same_rows) {
    for (size_t each = 0; each < part.size(); ++each) {
      Subscript& own = whole[start + each];
      move_by(own, part[each].first);
      own.may_overflow =
          own.may_overflow || part[each].may_overflow || (each == 0 && part[0].first != 0);
    }
    return true;
  }
  const std::optional<Subscript> position = flattened(part);
  if (position) {
    move_by(whole.back(), position->first);
    whole.back().may_overflow = true;
  }
  return position.has_value();
}

// Returns whether the subscripts could be added to those of the element at which their array
// starts.
bool add_to_element(Step& element, const Subscripts& part, const Indexing& indexing) {
  const Shape* shape = indexing.shape;
  if (have_same_size(element, {.size = indexing.size})) {
    element.size = element.size == 0 ? indexing.size : element.size;
    return shape != nullptr && shape->is_section ? add_section(element.subscripts, part)
                                                 : add_sequence(element.subscripts, part);
  }
  // The element is itself an array.
  const std::optional<Polynomial> count = element.size.exactly_divided_by(indexing.size);
  if (!count) {
    return false;
  }
  for (Subscript& each : element.subscripts) {
    each.stride = each.stride ? std::optional(*each.stride * *count) : std::nullopt;
  }
  element.size = indexing.size;
  const bool is_row = part.size() == 1 && part[0].extent == count;
  element.subscripts.push_back(is_row ? part[0] : Subscript{.extent = count, .stride = 1});
  return is_row || add_sequence(element.subscripts, part);
}

}  // namespace

std::optional<Subscript> flattened(std::span<const Subscript> subscripts) {
  Subscript flat = subscripts[0];
  for (const Subscript& each : subscripts.subspan(1)) {
    const bool is_whole = each.extent && each.first == 0 && each.last + 1 == *each.extent;
    if (!each.extent || (flat.first != flat.last && !is_whole)) {
      return std::nullopt;
    }
    flat = {.first = (flat.first * *each.extent) + each.first,
            .last = (flat.last * *each.extent) + each.last,
            .extent = flat.extent ? std::optional(*flat.extent * *each.extent) : std::nullopt};
  }
  return flat;
}

bool have_same_size(const Step& left, const Step& right) {
  return left.size == right.size || left.size == 0 || right.size == 0;
}

bool have_same_shape(const Step& left, const Step& right) {
  const auto is_same = [](const Subscript& one, const Subscript& other) {
    return one.extent && one.extent == other.extent;
  };
  return have_same_size(left, right) && left.subscripts.size() == right.subscripts.size() &&
         std::ranges::equal(left.subscripts | std::views::drop(1),
                            right.subscripts | std::views::drop(1), is_same);
}

std::optional<Polynomial> distance_between(const Path* first, const Path* second) {
  const auto array_of = [](const Path* path) {
    return path->is(Step::Kind::element) ? path->parent : path;
  };
  const auto position_of = [](const Path* path) {
    return path->is(Step::Kind::element) ? flattened(path->step->subscripts) : Subscript();
  };
  const std::optional<Subscript> one = position_of(first);
  const std::optional<Subscript> other = position_of(second);
  if (array_of(first) != array_of(second) || !one || !other ||
      !have_same_size(*first->step, *second->step)) {
    return std::nullopt;
  }
  return one->first - other->first;
}

const Path* index_into(History& history, const Path* start, const Indexing& indexing, Time now) {
  std::optional<Subscripts> part =
      indexing.is_lost ? std::nullopt : subscripts_of(indexing, history.symbols);
  const bool is_within_array = start->is(Step::Kind::element);
  Step step =
      is_within_array ? *start->step : Step{.kind = Step::Kind::element, .size = indexing.size};
  bool is_known = part.has_value();
  if (!is_within_array) {
    step.subscripts = std::move(part).value_or(Subscripts(1));
  } else if (part) {
    is_known = add_to_element(step, *part, indexing);
  }
  for (Subscript& each : step.subscripts) {
    if (!is_known || each.first.is_lost()) {
      each.first = each.last = history.symbols.add(now);
    }
  }
  return history.paths.extend(is_within_array ? start->parent : start, std::move(step));
}

}  // namespace limn::summary::loops
