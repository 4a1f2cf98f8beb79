#include "dwarf/abbreviations.h"

#include <algorithm>
#include <bit>

#include "base/core/arena_list.h"
#include "dwarf/limits.h"

namespace limn::dwarf {
namespace {

// Codes too large for 16 bits are reserved, and must not be mistaken for the ones that we read.
template <typename Code>
Code narrow(uint64_t code) {
  return static_cast<Code>(std::min<uint64_t>(code, UINT16_MAX));
}

Expected<void> read_specs(Cursor& cursor, Encoding encoding, ArenaList<AttributeSpec>& specs) {
  for (uint32_t count = 0; count <= max_attributes; ++count) {
    const uint64_t name = cursor.uleb();
    const uint64_t form = cursor.uleb();
    if (name == 0 && form == 0) {
      return {};
    }
    AttributeSpec spec{.name = narrow<Attribute>(name), .form = narrow<Form>(form)};
    const std::optional<uint8_t> size = fixed_size(spec.form, encoding);
    if (!size && !is_known(spec.form)) {
      return fail("unknown attribute form ", Hex{form});
    }
    if (size && *size <= sizeof(uint64_t)) {
      spec.size = *size;
    }
    if (spec.form == Form::implicit_const) {
      spec.implicit_value = cursor.sleb();
    } else if (spec.form == Form::flag_present) {
      spec.implicit_value = 1;
    }
    specs.push_back(spec);
  }
  return fail("an entry with more than ", max_attributes, " attributes");
}

void plan_skip(Abbreviation& abbreviation) {
  for (const AttributeSpec& spec : abbreviation.attributes) {
    if (spec.size == AttributeSpec::variable_size) {
      break;
    }
    abbreviation.leading_size += spec.size;
    ++abbreviation.first_variable;
  }
  abbreviation.has_code = std::ranges::any_of(abbreviation.attributes, [](const auto& spec) {
    return spec.name == Attribute::low_pc || spec.name == Attribute::ranges;
  });
}

}  // namespace

AttributeLists::List AttributeLists::keep(List list) {
  uint64_t hash = 0;
  for (const AttributeSpec& spec : list) {
    const uint64_t kind = (static_cast<uint64_t>(spec.name) << 48) |
                          (static_cast<uint64_t>(spec.form) << 32) | (uint64_t{spec.size} << 24);
    hash = std::rotl((hash ^ kind ^ static_cast<uint64_t>(spec.implicit_value)) * golden_ratio, 29);
  }
  const List* known = by_hash_.get(hash, [&] { return arena_->make<List>(arena_->copy(list)); });
  return known != nullptr && std::ranges::equal(*known, list) ? *known : List(arena_->copy(list));
}

Expected<AbbreviationTable> AbbreviationTable::read(Arena& arena, Cursor cursor, Encoding encoding,
                                                    AttributeLists& lists) {
  ScratchList<Abbreviation> items(arena);
  ScratchList<AttributeSpec> specs(arena);
  while (!cursor.at_end()) {
    Abbreviation item{.code = cursor.uleb()};
    if (item.code == 0) {
      break;
    }
    item.tag = narrow<Tag>(cursor.uleb());
    item.has_children = cursor.u8() != 0;
    specs.clear();
    if (const Expected<void> read = read_specs(cursor, encoding, specs); !read) {
      return std::unexpected(read.error());
    }
    item.attributes = lists.keep(specs.items());
    plan_skip(item);
    items.push_back(item);
  }
  if (cursor.failed()) {
    return fail("they pass the end of their section");
  }
  if (arena.exhausted()) {
    return out_of_memory();
  }
  if (!std::ranges::is_sorted(items, {}, &Abbreviation::code)) {
    std::ranges::sort(items, {}, &Abbreviation::code);
  }
  AbbreviationTable table;
  table.items_ = items.keep();
  return table;
}

const Abbreviation* AbbreviationTable::search(uint64_t code) const {
  const auto found = std::ranges::lower_bound(items_, code, {}, &Abbreviation::code);
  return found != items_.end() && found->code == code ? &*found : nullptr;
}

}  // namespace limn::dwarf
