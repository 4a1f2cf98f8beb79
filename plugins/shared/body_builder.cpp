#include "shared/body_builder.h"

#include <algorithm>

namespace limn::summary {
namespace {

// Beyond this many, a list is not searched for repeats.
constexpr size_t most_searched = 64;

void extend_to(uint32_t& last_line, uint32_t line) {
  last_line = are_in_one_file(last_line, line) ? std::max(last_line, line) : last_line;
}

Source pointer_to(Place::Target target) {
  return {target.variable, true, target.depth, target.members};
}

template <typename Element, typename Same>
void append_new(std::vector<Element>& elements, const std::vector<Element>& more, Same same) {
  for (const Element& element : more) {
    const auto is_it = [&](const Element& other) { return same(element, other); };
    if (elements.size() > most_searched || std::none_of(elements.begin(), elements.end(), is_it)) {
      elements.push_back(element);
    }
  }
}

}  // namespace

Value constant_value(std::string text) {
  Value value;
  value.kind = Value::Kind::constant;
  value.constant = std::move(text);
  return value;
}

Value function_value(Index function) {
  Value value;
  value.kind = Value::Kind::function;
  value.functions = {function};
  return value;
}

Value combined(Value left, const Value& right) {
  left.kind = Value::Kind::expression;
  left.constant.clear();
  append_new(left.sources, right.sources, [](const Source& one, const Source& other) {
    return one.variable == other.variable && one.is_pointer == other.is_pointer &&
           one.depth == other.depth && one.members == other.members;
  });
  append_new(left.functions, right.functions, std::equal_to<>());
  return left;
}

Value as_number(Value value) {
  for (Source& source : value.sources) {
    source.is_pointer = false;
    source.depth = 0;
    source.members = none;
  }
  return value;
}

bool has_pointers(const Value& value) {
  return std::any_of(value.sources.begin(), value.sources.end(),
                     [](const Source& source) { return source.is_pointer; });
}

Place joined(Place left, const Place& right) {
  append_new(left.targets, right.targets, [](const Place::Target& one, const Place::Target& other) {
    return one.variable == other.variable && one.depth == other.depth &&
           one.members == other.members;
  });
  return left;
}

Place dereference(const Value& pointer) {
  Place place;
  for (const Source& source : pointer.sources) {
    if (source.is_pointer) {
      place.targets.push_back({source.variable, source.depth, source.members});
    }
  }
  return place;
}

BodyBuilder::BodyBuilder(UnitBuilder& unit, Index function) : unit_(unit), function_(function) {
  if (function != none) {
    body_ = std::move(unit.function(function).body);
    line_ = unit.function(function).line;
  }
}

bool BodyBuilder::enter() {
  if (nesting_ < max_nesting) {
    ++nesting_;
    return true;
  }
  if (function_ != none) {
    unit_.function(function_).attributes.add(Attribute::partial);
  }
  return false;
}

uint32_t BodyBuilder::included_line(const std::string& path, uint32_t number) {
  std::vector<Index>& included = body_.included;
  const Index file = unit_.add_path(path);
  const size_t slot = std::find(included.begin(), included.end(), file) - included.begin() + 1;
  if (function_ == none || slot > UINT32_MAX >> line_bits || number >> line_bits != 0) {
    return 0;
  }
  if (slot > included.size()) {
    included.push_back(file);
  }
  return static_cast<uint32_t>(slot << line_bits) + number;
}

std::pair<std::string, uint32_t> BodyBuilder::source_of(uint32_t line) const {
  const uint32_t slot = line >> line_bits;
  if (slot == 0 || slot > body_.included.size()) {
    return {function_ != none ? unit_.path(unit_.function(function_).path) : "", line};
  }
  return {unit_.path(body_.included[slot - 1]), line - (slot << line_bits)};
}

void BodyBuilder::use_module(const std::string& name) {
  append_new(body_.modules_used, {name}, std::equal_to<>());
}

void BodyBuilder::note_line() {
  lines_.insert(line_);
  if (loop_ != none) {
    extend_to(body_.loops[loop_].last_line, line_);
  }
  for (const OpenRegion& open : open_regions_) {
    extend_to(body_.regions[open.index].last_line, line_);
  }
}

Place BodyBuilder::place_of(Index variable) {
  return {{{variable, unit_.variable(variable).own_depth()}}};
}

Place BodyBuilder::member_of(Place place, Index member) {
  if (member == none) {
    return place;
  }
  for (Place::Target& target : place.targets) {
    target.members = unit_.add_step({target.members, member, target.depth});
  }
  place.member = place.targets.empty() ? member : none;
  return place;
}

Value BodyBuilder::narrowed(Value pointer, Index member) {
  for (Source& source : pointer.sources) {
    if (source.is_pointer && member != none) {
      source.members = unit_.add_step({source.members, member, source.depth});
    }
  }
  return pointer;
}

Value BodyBuilder::shifted(Value pointer) {
  for (Source& source : pointer.sources) {
    const bool is_shifted = source.members != none && unit_.step(source.members).member == none &&
                            unit_.step(source.members).depth == source.depth;
    if (source.is_pointer && !is_shifted && (source.depth != 0 || source.members != none)) {
      source.members = unit_.add_step({source.members, none, source.depth});
    }
  }
  return pointer;
}

Place::Target BodyBuilder::deeper(Place::Target target) const {
  while (target.members != none && unit_.step(target.members).depth == deepest) {
    target.members = unit_.step(target.members).before;
  }
  target.depth = std::min<uint8_t>(target.depth + 1, deepest);
  return target;
}

Place BodyBuilder::target_of(Place place) const {
  for (Place::Target& target : place.targets) {
    target = deeper(target);
  }
  return place;
}

void BodyBuilder::add_access(Place::Target target, Access::Kind kind) {
  if (accesses_.emplace(line_, target.variable, kind, target.depth, loop_, target.members).second) {
    body_.accesses.push_back({target.variable, kind, target.depth, line_, loop_, target.members});
    note_line();
  }
}

void BodyBuilder::access(const Place& place, Access::Kind kind) {
  for (const Place::Target& target : place.targets) {
    if (target.depth != 0 || !unit_.variable(target.variable).name.empty()) {
      add_access(target, kind);
    }
  }
  if (place.member != none && function_ != none) {
    nameless_ = nameless_ != none ? nameless_ : unit_.add_hidden_variable(function_);
    add_access({nameless_, 1, unit_.add_step({none, place.member, 1})}, kind);
  }
}

Value BodyBuilder::load(const Place& place, bool holds_pointers) {
  if (place.temporary != nullptr) {
    access(place, Access::Kind::read);
    const Value value = refer_to(place);
    return holds_pointers ? value : as_number(value);
  }
  // A reference is not read, but what it refers to.
  const auto is_reference_itself = [&](const Place::Target& target) {
    return target.depth < unit_.variable(target.variable).own_depth();
  };
  if (std::none_of(place.targets.begin(), place.targets.end(), is_reference_itself)) {
    access(place, Access::Kind::read);
  }
  Value value;
  for (const Place::Target& target : place.targets) {
    value.sources.push_back(holds_pointers ? pointer_to(deeper(target)) : Source{target.variable});
  }
  if (place.targets.size() == 1 &&
      place.targets[0].depth <= unit_.variable(place.targets[0].variable).own_depth()) {
    value.kind = Value::Kind::variable;
  }
  return value;
}

void BodyBuilder::bind(const Place& place, const Value& value) {
  if (place.temporary != nullptr) {
    const auto [found, is_new] = temporaries_.try_emplace(place.temporary, value);
    if (!is_new) {
      found->second = combined(std::move(found->second), value);
    }
    if (const auto object = materialized_.find(place.temporary); object != materialized_.end()) {
      bind(object->second, value);
    }
  } else if (place.targets.empty()) {
    lose(value);
  }
  for (const Place::Target& target : place.targets) {
    Assignment assignment{target.variable, target.depth, line_, value, target.members};
    if (function_ == none) {
      unit_.add_initializer(std::move(assignment));
    } else {
      body_.assignments.push_back(std::move(assignment));
    }
  }
}

void BodyBuilder::store(const Place& place, const Value& value) {
  access(place, Access::Kind::write);
  bind(place, value);
}

void BodyBuilder::initialize(Index variable, const Value& value) {
  const Place itself{{{variable, 0}}};
  Variable& described = unit_.variable(variable);
  if (function_ != none && described.has(Attribute::saved) &&
      !described.has(Attribute::reference)) {
    store(itself, value);
    return;
  }
  if (function_ == none || value.kind == Value::Kind::constant) {
    described.initial = constant_text(value);
  }
  bind(itself, value);
}

std::string BodyBuilder::constant_text(const Value& value) {
  if (value.kind == Value::Kind::function) {
    return unit_.function(value.functions[0]).name;
  }
  if (value.kind == Value::Kind::variable) {
    const Variable& variable = unit_.variable(value.sources[0].variable);
    const bool is_address = value.sources[0].is_pointer && value.sources[0].depth == 0;
    return is_address && variable.has(Attribute::saved) ? "&" + variable.name : "";
  }
  return value.constant;
}

void BodyBuilder::add_element(std::optional<Value>& list, const Value& element) {
  const std::string piece = constant_text(element);
  const bool is_constant = !piece.empty() && (!list || list->kind == Value::Kind::constant);
  std::string text = list ? list->constant : "";
  list = combined(std::move(list).value_or(Value()), element);
  if (!is_constant) {
    return;
  }
  if (text.empty()) {
    text = "{" + piece + "}";
  } else if (text.size() <= longest_constant) {
    text.insert(text.size() - 1, ", " + piece);
  }
  list->kind = Value::Kind::constant;
  list->constant = shortened(std::move(text));
}

Value BodyBuilder::refer_to(const Place& place) {
  if (place.temporary != nullptr) {
    const auto found = temporaries_.find(place.temporary);
    return found != temporaries_.end() ? found->second : Value();
  }
  Value value;
  value.kind = place.targets.size() == 1 ? Value::Kind::variable : Value::Kind::expression;
  for (const Place::Target& target : place.targets) {
    value.sources.push_back(pointer_to(target));
    if (unit_.variable(target.variable).has(Attribute::saved)) {
      access({{target}}, Access::Kind::mention);
    }
  }
  return value;
}

Value BodyBuilder::take_address(const Place& place, bool holds_pointers) {
  if (holds_pointers && place.temporary != nullptr) {
    const Value address = refer_to(materialize(place));
    return combined(as_number(refer_to(place)), address);
  }
  for (const Place::Target& target : place.targets) {
    unit_.variable(target.variable).attributes.add(Attribute::address_taken, target.depth == 0);
  }
  return refer_to(place);
}

Value BodyBuilder::add_call(Call call, bool returns_pointers) {
  call.line = line_;
  call.loop = loop_;
  for (const OpenRegion& open : open_regions_) {
    call.attributes.add(body_.regions[open.index].is_acc ? Attribute::acc : Attribute::omp);
  }
  Value result;
  for (const Argument& argument : call.arguments) {
    result = combined(std::move(result), as_number(argument.value));
  }
  result.functions.clear();
  if (returns_pointers && function_ != none) {
    call.result = unit_.add_hidden_variable(function_);
    result.sources.push_back({call.result, true, 1});
  }
  body_.calls.push_back(std::move(call));
  note_line();
  return result;
}

size_t BodyBuilder::add_allocation(Allocation::Kind kind, Index variable) {
  body_.allocations.push_back({kind, variable, line_, loop_});
  return body_.allocations.size() - 1;
}

Place BodyBuilder::result() {
  if (body_.result == none) {
    body_.result = unit_.add_hidden_variable(function_);
  }
  return {{{body_.result, 0}}};
}

void BodyBuilder::start_argument_list(std::string_view builtin,
                                      const std::vector<Value>& arguments) {
  if (function_ == none || arguments.empty()) {
    return;
  }
  Value further;
  if (builtin == "__builtin_va_start") {
    if (body_.further_arguments == none) {
      body_.further_arguments = unit_.add_hidden_variable(function_);
      unit_.variable(body_.further_arguments).attributes.add(Attribute::dummy);
    }
    further.sources.push_back({body_.further_arguments, true, 1});
  } else if (builtin == "__builtin_va_copy") {
    // Some processors' lists are arrays, and are passed by their addresses.
    further = combined(load(dereference(arguments.back()), true), arguments.back());
  } else {
    return;
  }
  store(dereference(arguments[0]), further);
}

Place BodyBuilder::add_object() {
  return function_ != none ? Place{{{unit_.add_hidden_variable(function_), 0}}} : Place();
}

Place BodyBuilder::materialize(const Place& place) {
  if (function_ == none) {
    return place;
  }
  const auto [found, is_new] = materialized_.try_emplace(place.temporary);
  if (is_new) {
    found->second = add_object();
    Value& value = temporaries_[place.temporary];
    bind(found->second, value);
    value = combined(as_number(value), load(found->second, /*holds_pointers=*/true));
  }
  return found->second;
}

// It is static, as all that any function may reach is.
Index BodyBuilder::elsewhere() {
  if (elsewhere_ == none) {
    elsewhere_ = unit_.add_hidden_variable(function_);
    unit_.variable(elsewhere_).attributes.add(Attribute::saved);
  }
  return elsewhere_;
}

void BodyBuilder::lose(const Value& value) {
  if (function_ == none) {
    for (const Source& source : value.sources) {
      unit_.variable(source.variable).attributes.add(Attribute::escapes, source.is_pointer);
    }
  } else if (has_pointers(value)) {
    bind({{{elsewhere(), 0}}}, value);
  }
}

Value BodyBuilder::unknown_pointer() {
  Value value;
  if (function_ != none) {
    value.sources.push_back({elsewhere(), true, 1});
  }
  return value;
}

void BodyBuilder::lose_contents(const Place& place) {
  Value held;
  Value address;
  for (const Place::Target& target : place.targets) {
    address.sources.push_back(pointer_to(target));
    held.sources.push_back(pointer_to(deeper(target)));
  }
  lose(held);
  if (function_ != none) {
    // By way of a hidden pointer, since the source has no such assignment.
    const Index pointer = unit_.add_hidden_variable(function_);
    bind({{{pointer, 0}}}, address);
    bind({{{pointer, 1}}}, unknown_pointer());
  }
}

Place BodyBuilder::unknown_holder() {
  return function_ != none ? Place{{{elsewhere(), 0}}} : Place();
}

BodyBuilder::Mark BodyBuilder::mark_before(uint32_t line) const {
  const auto start_in = [&](const auto& list, size_t earliest) {
    size_t start = list.size();
    while (start > earliest && list[start - 1].line >= line && list[start - 1].loop == loop_ &&
           are_in_one_file(list[start - 1].line, line)) {
      --start;
    }
    return start;
  };
  return {start_in(body_.accesses, statement_end_.accesses),
          start_in(body_.calls, statement_end_.calls),
          start_in(body_.allocations, statement_end_.allocations)};
}

void BodyBuilder::open_loop(Handle node, Mark header) {
  note_line();
  const Index outer = std::exchange(loop_, static_cast<Index>(body_.loops.size()));
  body_.loops.push_back({line_, line_, outer});
  unit_.name_part(node, loop_);
  const auto adopt = [&](auto& list, size_t start) {
    for (size_t index = start; index < list.size(); ++index) {
      list[index].loop = list[index].loop == outer ? loop_ : list[index].loop;
    }
  };
  adopt(body_.accesses, header.accesses);
  adopt(body_.calls, header.calls);
  adopt(body_.allocations, header.allocations);
}

void BodyBuilder::open_array_statement(Handle node) {
  open_loop(node, mark_before(line_));
  body_.loops[loop_].is_array_statement = true;
}

void BodyBuilder::close_loop(uint32_t last_line) {
  Loop& closed = body_.loops[loop_];
  extend_to(closed.last_line, last_line);
  loop_ = closed.parent;
  if (loop_ != none) {
    extend_to(body_.loops[loop_].last_line, closed.last_line);
  }
}

void BodyBuilder::open_region(Handle node, bool is_acc, const std::string& directive) {
  note_line();
  if (!open_regions_.empty()) {
    Region& outer = body_.regions[open_regions_.back().index];
    if (outer.line == line_ && outer.is_acc == is_acc) {
      outer.directive += " " + directive;
      ++open_regions_.back().parts;
      unit_.name_part(node, static_cast<Index>(open_regions_.back().index));
      return;
    }
  }
  unit_.name_part(node, static_cast<Index>(body_.regions.size()));
  open_regions_.push_back({body_.regions.size()});
  body_.regions.push_back({is_acc, directive, line_, line_});
}

void BodyBuilder::close_region() {
  if (--open_regions_.back().parts == 0) {
    open_regions_.pop_back();
  }
}

void BodyBuilder::finish() && {
  if (function_ != none) {
    body_.size += static_cast<uint32_t>(lines_.size());
    unit_.function(function_).body = std::move(body_);
    unit_.function(function_).attributes.add(Attribute::defined);
  }
}

Nested::~Nested() {
  body_.move_to(outer_line_);
  if (has_entered_) {
    body_.leave();
  }
}

}  // namespace limn::summary
