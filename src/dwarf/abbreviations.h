#pragma once

#include <span>

#include "base/core/arena_map.h"
#include "base/core/failure.h"
#include "dwarf/form.h"

namespace limn::dwarf {

struct AttributeSpec {
  static constexpr uint8_t variable_size = 0xff;

  Attribute name{};
  Form form = Form::none;
  uint8_t size = variable_size;  // For plain numbers of a fixed size, up to 8 bytes.
  int64_t implicit_value = 0;

  bool operator==(const AttributeSpec&) const = default;
};

// Keeps each list of attributes once. A program's units have hundreds each, and mostly the same.
// Any thread may use it.
class AttributeLists {
 public:
  using List = std::span<const AttributeSpec>;

  explicit AttributeLists(Arena& arena) : arena_(&arena), by_hash_(arena) {}

  // Returns an equal list that lives as long as the arena; an empty one if memory runs out.
  List keep(List list);

 private:
  Arena* arena_;
  ArenaMap<const List> by_hash_;
};

// The shape that many entries share: a tag, and attributes with their forms.
struct Abbreviation {
  uint64_t code = 0;
  std::span<const AttributeSpec> attributes;
  Tag tag{};
  bool has_children = false;
  bool has_code = false;  // It has an address or ranges.
  // To step over an entry, skip `leading_size` bytes, then the attributes from `first_variable` on.
  // Most entries have none of the latter.
  uint16_t leading_size = 0;
  uint16_t first_variable = 0;
};

class AbbreviationTable {
 public:
  // The sizes that the table works out hold for units of this `encoding` only.
  static Expected<AbbreviationTable> read(Arena& arena, Cursor cursor, Encoding encoding,
                                          AttributeLists& lists);

  const Abbreviation* find(uint64_t code) const {
    // Compilers number abbreviations from 1, without gaps.
    if (code - 1 < items_.size() && items_[code - 1].code == code) [[likely]] {
      return &items_[code - 1];
    }
    return search(code);
  }

 private:
  const Abbreviation* search(uint64_t code) const;

  std::span<const Abbreviation> items_;
};

}  // namespace limn::dwarf
