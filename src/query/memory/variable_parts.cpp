#include "query/memory/variable_parts.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/host/array_text.h"
#include "base/host/text.h"
#include "debuginfo/values/type_parts.h"
#include "debuginfo/values/types.h"
#include "debuginfo/values/value_text.h"

namespace limn::query {
namespace {

constexpr size_t longest_shown_string = 200;

// A part, with its bytes.
struct HeldPart {
  std::string name;
  std::string expression;
  debuginfo::ValueType type;
  std::optional<Address> address;
  KnownBytes known;
  std::optional<std::string> text;  // A bit-field has only this, and no bytes.
};

KnownBytes slice_of(const KnownBytes& whole, uint64_t offset, uint64_t size) {
  const auto cut = [&](std::span<const uint8_t> bytes) {
    const auto own = bytes.empty() ? bytes : bytes.subspan(offset, size);
    return std::vector(own.begin(), own.end());
  };
  return {.bytes = cut(whole.bytes), .is_known = cut(whole.is_known)};
}

bool is_of_characters(const debuginfo::ValueType& type) {
  return type.kind == debuginfo::ValueType::Kind::number &&
         (type.element == ElementType::i8 || type.element == ElementType::u8);
}

// Debug info may call any byte a character, so only what reads as text counts as a string.
std::optional<std::string> string_in(const KnownBytes& known, bool is_array) {
  const std::string_view all = as_text(known.bytes);
  const std::string_view text = all.substr(0, std::min(all.find('\0'), longest_shown_string));
  const auto is_control = [](unsigned char byte) {
    return byte < ' ' && byte != '\n' && byte != '\t' && byte != '\r';
  };
  const bool has_end = text.size() < all.size();
  if (text.empty() || !known.knows(0, text.size() + (has_end ? 1 : 0)) ||
      std::ranges::any_of(text, is_control)) {
    return std::nullopt;
  }
  const bool goes_on = has_end ? all[text.size()] != '\0' : !is_array;
  return fmt::format("{:?}{}", text, goes_on ? "…" : "");
}

class PartOpener {
 public:
  PartOpener(Run& run, const Moment& moment) : run_(run), moment_(moment) {}

  KnownBytes read(Address address, uint64_t size) {
    if (size > most_raw_bytes) {
      throw Error(fmt::format("a value of {} is too large to open", counted(size, "byte")));
    }
    address = std::min(address, UINT64_MAX - size);
    return MemoryHistory(run_).read(moment_, {address, address + size});
  }

  uint64_t count_parts(const HeldPart& whole) {
    const debuginfo::ValueType& type = whole.type;
    if (whole.known.bytes.empty()) {
      return 0;
    }
    if (!type.shape.empty()) {
      return type.is_fortran_array() ? element_count(type.shape) : type.shape[0];
    }
    return find_target(whole) ? 1 : type.members.size();
  }

  HeldPart part_of(const HeldPart& whole, uint64_t index) {
    if (index >= count_parts(whole)) {
      throw Error(fmt::format("{} has no such part at this step", printable(whole.name)));
    }
    if (!whole.type.shape.empty()) {
      return element_of(whole, index);
    }
    if (std::optional<HeldPart> target = find_target(whole)) {
      target->known = read(target->address.value_or(0), target->type.whole_size());
      return *target;
    }
    return member_of(whole, whole.type.members[index]);
  }

  std::optional<std::string> string_of(const HeldPart& part) {
    if (part.type.shape.size() == 1 && is_of_characters(part.type)) {
      return string_in(part.known, /*is_array=*/true);
    }
    const std::optional<HeldPart> target = find_target(part);
    if (target && target->type.shape.empty() && is_of_characters(target->type) &&
        dwarf::tag_of(part.type.pointer_entry) == dwarf::Tag::pointer_type) {
      return string_in(read_characters(target->address.value_or(0)), /*is_array=*/false);
    }
    return std::nullopt;
  }

  VariablePart describe(const HeldPart& part) {
    VariablePart shown{.name = part.name,
                       .expression = part.address ? part.expression : "",
                       .type = part.type,
                       .text = part.text.value_or(""),
                       .string = string_of(part),
                       .opens = count_parts(part) != 0};
    if (!part.text) {
      debuginfo::append_whole_value(shown.text, part.type, part.known.bytes, part.known.is_known);
    }
    return shown;
  }

 private:
  // Nothing is known of a range that goes past the end of a segment, where a string may well end.
  // So this bisects for the longest that is known.
  KnownBytes read_characters(Address address) {
    KnownBytes known;
    uint64_t too_long = longest_shown_string + 2;
    for (uint64_t size = too_long - 1; size > known.bytes.size();
         size = (known.bytes.size() + too_long) / 2) {
      KnownBytes tried = read(address, size);
      const size_t end = as_text(tried.bytes).find('\0');
      if (end != std::string_view::npos && tried.knows(0, end + 1)) {
        return tried;
      }
      if (tried.is_whole()) {
        known = std::move(tried);
      } else {
        too_long = size;
      }
    }
    return known;
  }

  // Returns what a pointer points to, without its bytes.
  std::optional<HeldPart> find_target(const HeldPart& pointer) {
    const debuginfo::ValueType& type = pointer.type;
    if (!type.pointer_entry || !type.shape.empty() || pointer.known.bytes.empty() ||
        !pointer.known.is_whole()) {
      return std::nullopt;
    }
    const bool is_reference = dwarf::tag_of(type.pointer_entry) != dwarf::Tag::pointer_type;
    HeldPart target{
        .name = (is_reference ? "" : "*") + pointer.name,
        .expression = is_reference ? pointer.expression : "(*" + pointer.expression + ")",
        .type = debuginfo::read_value_type(run_.program_of(moment_.tile).module->names().scopes(),
                                           debuginfo::type_of(type.pointer_entry)),
        .address = Cursor(pointer.known.bytes, ByteOrder::little).sized(type.size)};
    if (target.address == 0 || target.type.whole_size() == 0) {
      return std::nullopt;
    }
    return target;
  }

  static void place_within(const HeldPart& whole, uint64_t offset, HeldPart& part) {
    part.known = slice_of(whole.known, offset, part.type.whole_size());
    if (whole.address) {
      part.address = *whole.address + offset;
    }
  }

  // A Fortran array opens into its single elements, since a subscript has no meaning alone.
  static HeldPart element_of(const HeldPart& whole, uint64_t index) {
    HeldPart element{.type = whole.type};
    if (whole.type.is_fortran_array()) {
      debuginfo::append_subscripts(element.name, whole.type, index);
      element.type.shape.clear();
      element.type.lower_bounds.clear();
    } else {
      element.name = fmt::format("[{}]", index);
      element.type.shape.erase(element.type.shape.begin());
    }
    element.expression = whole.expression + element.name;
    place_within(whole, index * element.type.whole_size(), element);
    return element;
  }

  static HeldPart member_of(const HeldPart& whole, const debuginfo::Member& member) {
    HeldPart part{.name = member.name,
                  .expression = whole.expression + "." + member.name,
                  .type = member.type};
    if (member.bit_count == 0) {
      place_within(whole, member.offset, part);
    } else {
      debuginfo::append_member(part.text.emplace(), member, whole.known.bytes,
                               whole.known.is_known);
    }
    return part;
  }

  Run& run_;
  Moment moment_;
};

HeldPart held_local(const debuginfo::Local& local) {
  HeldPart held{.name = local.name, .expression = local.name, .type = local.type};
  if (local.state == debuginfo::Local::State::known) {
    held.known = {.bytes = local.bytes, .is_known = local.is_known};
  } else {
    held.text = describe_local(local);
  }
  return held;
}

HeldPart held_place(PartOpener& opener, const Place& place, const NamedAddress& named) {
  if (place.local) {
    HeldPart held = held_local(*place.local);
    held.address = place.address;
    return held;
  }
  const Address address = place.address.value_or(0);
  const std::string* text = std::get_if<std::string>(&named);
  HeldPart held{.name = text != nullptr ? std::string(trimmed(*text)) : to_hex(address),
                .type = place.type,
                .address = address};
  held.expression = held.name.starts_with('*') ? "(" + held.name + ")" : held.name;
  if (held.type.whole_size() == 0) {
    held.type = type_of_bare_address();
  }
  held.known = opener.read(address, held.type.whole_size());
  return held;
}

}  // namespace

OpenedPart open_part(Session& session, const TileState& state, const PartsQuestion& question) {
  PartOpener opener(session.run(), state.step.moment());
  HeldPart whole = held_place(opener, find_place(session, state, question.place, question.frame),
                              question.place);
  for (const uint64_t index : question.path) {
    whole = opener.part_of(whole, index);
  }
  OpenedPart opened{.whole = opener.describe(whole), .count = opener.count_parts(whole)};
  for (uint64_t index = question.wanted.begin; index < std::min(question.wanted.end, opened.count);
       ++index) {
    opened.parts.push_back(opener.describe(opener.part_of(whole, index)));
  }
  return opened;
}

VariablePart glance_at_local(Run& run, const Moment& moment, const debuginfo::Local& local) {
  PartOpener opener(run, moment);
  const HeldPart held = held_local(local);
  return {.string = opener.string_of(held), .opens = opener.count_parts(held) != 0};
}

}  // namespace limn::query
