#include "query/memory/place.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/core/numbers.h"
#include "base/host/element.h"
#include "base/host/text.h"
#include "debuginfo/values/types.h"
#include "query/timeline/stepping.h"

namespace limn::query {
namespace {

using debuginfo::ValueType;

constexpr size_t longest_expression = 1000;

bool is_name_character(unsigned char character) {
  return std::isalnum(character) != 0 || character == '_' || character == ':' || character == '$' ||
         character >= 0x80;
}

bool is_integer(const ValueType& type) {
  return type.shape.empty() && !is_float(type.element) &&
         (type.kind == ValueType::Kind::number || type.kind == ValueType::Kind::enumeration);
}

bool has_pointers(const ValueType& type) {
  return (type.kind == ValueType::Kind::number && is_pointer(type.element)) ||
         std::ranges::any_of(type.members, has_pointers, &debuginfo::Member::type);
}

// Reads the expression by recursive descent, and works out each part as it goes.
class PlaceReader {
 public:
  PlaceReader(Session& session, const TileState& state, std::string_view text,
              std::optional<size_t> frame)
      : session_(session),
        run_(session.run()),
        state_(state),
        frame_(frame),
        text_(text),
        rest_(text) {}

  Place read_all() {
    if (text_.size() > longest_expression) {
      throw Error(error_code::wrong_usage, "an expression may have at most 1000 characters");
    }
    take("&");
    Place place = read_place();
    if (!trimmed(rest_).empty()) {
      refuse_syntax("`[`, `.` or `->`");
    }
    return place;
  }

 private:
  [[noreturn]] void refuse_syntax(std::string_view expected) const {
    const std::string_view rest = trimmed(rest_);
    throw Error(error_code::wrong_usage,
                fmt::format("'{}' is not a place: expected {} {}", printable(text_), expected,
                            rest.empty() ? "at its end" : "before '" + printable(rest) + "'"));
  }

  [[noreturn]] void refuse(std::string_view part, const std::string& problem) const {
    throw Error(session_.path(), fmt::format("{} {}", printable(trimmed(part)), problem));
  }

  std::string_view since(std::string_view start) const {
    return start.substr(0, start.size() - rest_.size());
  }

  void skip_blanks() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
  }

  bool take(std::string_view token) {
    skip_blanks();
    const bool is_there = rest_.starts_with(token);
    rest_.remove_prefix(is_there ? token.size() : 0);
    return is_there;
  }

  void expect(std::string_view token) {
    if (!take(token)) {
      refuse_syntax(fmt::format("`{}`", token));
    }
  }

  std::string_view take_name() {
    skip_blanks();
    const size_t size = std::ranges::find_if_not(rest_, is_name_character) - rest_.begin();
    if (size == 0) {
      refuse_syntax("a name");
    }
    const std::string_view name = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return name;
  }

  Place read_place() {
    const std::string_view start = rest_;
    if (take("*")) {
      const Place pointer = read_place();
      return element_of(pointer, 0, since(start).substr(since(start).find('*') + 1));
    }
    Place place;
    if (take("(")) {
      place = read_place();
      expect(")");
    } else {
      place = variable_called(take_name());
    }
    while (true) {
      const std::string_view before = since(start);
      place = is_reference(place.type) ? element_of(place, 0, before) : place;
      if (place.type.is_fortran_array() && take("(")) {
        place = read_fortran_element(place, before);
      } else if (take("[")) {
        if (place.type.is_fortran_array()) {
          refuse(before, "is a Fortran array, so its subscripts go in round brackets");
        }
        place = element_of(place, read_sum(), before);
        expect("]");
      } else if (take("->")) {
        place = member_of(element_of(place, 0, before), take_name(), before);
      } else if (take(".") || take("%")) {
        place = member_of(place, take_name(), before);
      } else {
        return place;
      }
    }
  }

  Place read_fortran_element(Place place, std::string_view text) {
    std::vector<uint64_t> indexes = {read_sum()};
    while (take(",")) {
      indexes.push_back(read_sum());
    }
    expect(")");
    if (indexes.size() != place.type.shape.size()) {
      refuse(text, "needs " + counted(place.type.shape.size(), "subscript"));
    }
    for (const int64_t first : std::exchange(place.type.lower_bounds, {})) {
      const uint64_t length = place.type.shape[0];
      if (length == 0) {
        refuse(text, "has bounds that are not constants");
      }
      if (indexes.back() - first >= length) {
        refuse(text, fmt::format("has no subscript {}, where its bounds are {}:{}",
                                 static_cast<int64_t>(indexes.back()), first,
                                 static_cast<int64_t>(first + length - 1)));
      }
      place = element_of(place, indexes.back() - first, text);
      indexes.pop_back();
    }
    return place;
  }

  static bool is_reference(const ValueType& type) {
    return type.shape.empty() && type.pointer_entry &&
           dwarf::tag_of(type.pointer_entry) != dwarf::Tag::pointer_type;
  }

  // An index is made of whole numbers and integer variables. Its arithmetic wraps around.
  uint64_t read_sum() {
    uint64_t sum = read_product();
    for (bool adds = take("+"); adds || take("-"); adds = take("+")) {
      sum += adds ? read_product() : -read_product();
    }
    return sum;
  }

  uint64_t read_product() {
    uint64_t product = read_factor();
    while (take("*")) {
      product *= read_factor();
    }
    return product;
  }

  uint64_t read_factor() {
    if (take("-")) {
      return -read_factor();
    }
    if (take("(")) {
      const uint64_t sum = read_sum();
      expect(")");
      return sum;
    }
    const std::string_view start = rest_;
    if (rest_.empty() || std::isdigit(static_cast<unsigned char>(rest_[0])) == 0) {
      const Place place = read_place();
      return integer_in(place, since(start));
    }
    const std::string_view digits = take_name();
    const std::optional<uint64_t> number =
        digits.starts_with("0x") ? parse_hex(digits) : parse_decimal(digits);
    if (!number) {
      rest_ = start;
      refuse_syntax("a number");
    }
    return *number;
  }

  uint64_t integer_in(const Place& place, std::string_view text) {
    if (!is_integer(place.type)) {
      refuse(text, "is " + place.type.describe() + ", and not an integer");
    }
    KnownBytes known;
    if (place.local) {
      known = {.bytes = place.local->bytes, .is_known = place.local->is_known};
    } else if (place.address) {
      known = MemoryHistory(run_).read(state_.step.moment(),
                                       {*place.address, *place.address + place.type.size});
    }
    if (known.bytes.size() != place.type.size || !known.is_whole()) {
      refuse(text, "is not known at this step");
    }
    const Element number{.type = place.type.element,
                         .bits = Cursor(known.bytes, ByteOrder::little).sized(place.type.size)};
    const long double exact = exact_value(number);
    return exact < 0 ? static_cast<uint64_t>(static_cast<int64_t>(exact)) : number.bits;
  }

  Place element_of(const Place& whole, uint64_t index, std::string_view text) {
    if (whole.type.shape.empty()) {
      if (!whole.type.pointer_entry) {
        refuse(text, "is " + whole.type.describe() + ", which is neither an array nor a pointer");
      }
      const symbolize::Module& module = *run_.program_of(state_.step.tile()).module;
      Place target{.type = debuginfo::read_value_type(
                       module.names().scopes(), debuginfo::type_of(whole.type.pointer_entry))};
      const Address pointer = integer_in(whole, text);
      if (pointer == 0 || target.type.whole_size() == 0) {
        refuse(text,
               pointer == 0 ? "is null at this step" : "points to something of no known size");
      }
      target.address = pointer + (index * target.type.whole_size());
      return target;
    }
    // An array of no stated length, as at the end of a structure, has the length 0.
    if (const uint64_t length = whole.type.shape[0]; length != 0 && index >= length) {
      refuse(text, fmt::format("is {}, so it has no index {}", whole.type.describe(),
                               static_cast<int64_t>(index)));
    }
    Place element = part_of(whole, text);
    element.type.shape.erase(element.type.shape.begin());
    *element.address += index * element.type.whole_size();
    return element;
  }

  Place member_of(const Place& whole, std::string_view name, std::string_view text) const {
    const std::vector<debuginfo::Member>& members = whole.type.members;
    const auto member = std::ranges::find(members, name, &debuginfo::Member::name);
    if (!whole.type.shape.empty() || member == members.end()) {
      std::vector<std::string_view> names;
      std::ranges::transform(members, std::back_inserter(names), &debuginfo::Member::name);
      refuse(
          text,
          fmt::format(
              "is {}, which has no member '{}'{}", whole.type.describe(), printable(name),
              names.empty() || !whole.type.shape.empty() ? "" : "; it has " + joined(names, ", ")));
    }
    if (member->bit_count != 0) {
      refuse(text, fmt::format("has '{}' as a bit-field, which has no bytes of its own; name the "
                               "structure",
                               printable(name)));
    }
    Place part = part_of(whole, text);
    part.type = member->type;
    *part.address += member->offset;
    return part;
  }

  Place part_of(Place whole, std::string_view text) const {
    if (!whole.address) {
      refuse(text, "is not in memory at this step, so its parts have no address");
    }
    whole.local.reset();
    return whole;
  }

  const rundir::MapSymbol* find_by_short_name(const rundir::MemoryMap& map,
                                              const rundir::KernelMap& own,
                                              std::string_view name) const {
    try {
      return own.find(rundir::resolve_symbol(map, name, session_.path()));
    } catch (const Error& error) {
      if (error.code != error_code::no_such_symbol) {
        throw;
      }
      return nullptr;
    }
  }

  Place variable_called(std::string_view name) {
    const TileId tile = state_.step.tile();
    if (run_.program_of(tile).module == nullptr) {
      throw Error(session_.path(),
                  fmt::format("tile {} has no ELF file, and so no symbol called '{}'",
                              tile.rect().describe(), printable(name)));
    }
    if (std::optional<Place> local = frame_ ? local_of_frame(*frame_, name) : std::nullopt) {
      return *local;
    }
    const rundir::MemoryMap& map = session_.memory_map();
    const rundir::Grid& grid = session_.directory().grid();
    const rundir::KernelMap& own = map[grid.kernel_on(grid.index_of(tile.x, tile.y))];
    const rundir::MapSymbol* symbol = own.find(name);
    // A name without its scopes may be that of another function's static variable.
    if (std::optional<Place> local = symbol == nullptr ? local_called(name) : std::nullopt) {
      return *local;
    }
    symbol = symbol != nullptr ? symbol : find_by_short_name(map, own, name);
    if (symbol == nullptr) {
      throw Error(
          error_code::no_such_variable, session_.path(),
          fmt::format("no symbol is called '{}' on tile {}, and no local variable at step {}",
                      printable(name), tile.rect().describe(), state_.step.step().number));
    }
    Place place{.address = symbol->address, .type = symbol->type};
    // Only the debug info itself tells what a pointer points to.
    if (has_pointers(place.type)) {
      const TileProgram program = run_.program_of(tile);
      const rundir::KernelMap all = rundir::map_program(*program.module);
      const rundir::MapSymbol* same = all.find_at(symbol->address - program.load_offset);
      place.type = same != nullptr ? same->type : place.type;
    }
    return place;
  }

  const std::vector<StackFrame>& frames() {
    if (frames_.empty()) {
      frames_ = stack_with_locals(run_, state_).frames;
    }
    return frames_;
  }

  std::optional<Place> local_of_frame(size_t index, std::string_view name) {
    if (index >= frames().size()) {
      return std::nullopt;
    }
    const StackFrame& frame = frames()[index];
    const auto local = std::ranges::find(frame.locals, name, &debuginfo::Local::name);
    if (local == frame.locals.end()) {
      return std::nullopt;
    }
    Place place{.type = local->type, .frame = frame, .frame_index = index, .local = *local};
    if (local->address) {
      place.address = loaded_address(run_, state_.step.tile(), *local->address);
    }
    return place;
  }

  std::optional<Place> local_called(std::string_view name) {
    for (size_t index = first_own_frame(frames()); index < frames().size(); ++index) {
      if (std::optional<Place> place = local_of_frame(index, name)) {
        return place;
      }
    }
    return std::nullopt;
  }

  Session& session_;
  Run& run_;
  const TileState& state_;
  std::optional<size_t> frame_;
  std::string_view text_;
  std::string_view rest_;
  std::vector<StackFrame> frames_;  // They are read when a name needs them.
};

}  // namespace

Place evaluate_place(Session& session, const TileState& state, std::string_view expression,
                     std::optional<size_t> frame) {
  return PlaceReader(session, state, expression, frame).read_all();
}

Range lifetime_of(Run& run, const TileState& state, const Place& place) {
  if (!place.frame) {
    return {0, UINT64_MAX};
  }
  const Stop now{.step = state.step.step().number, .frame = place.frame_index};
  const auto call = move_by(run, state.step.tile(), now, Stride::out, Direction::backward);
  const auto end = move_by(run, state.step.tile(), now, Stride::out, Direction::forward);
  return {call ? call->step : 0, end ? end->step : UINT64_MAX};
}

}  // namespace limn::query
