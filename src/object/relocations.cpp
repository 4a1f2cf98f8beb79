#include "object/relocations.h"

#include "object/elf.h"

namespace limn::object {
namespace {

// The compact form's header holds the count, this flag, and a shift for all offsets.
constexpr uint64_t compact_has_addends = 0x4;
constexpr uint64_t compact_shift_mask = 0x3;
// Each entry starts with its offset's difference, above flags for the fields that follow.
constexpr uint64_t compact_new_symbol = 0x1;
constexpr uint64_t compact_new_type = 0x2;
constexpr uint64_t compact_new_addend = 0x4;

}  // namespace

bool is_relocation_table(const Section& section) {
  return section.type == elf::section_type::rela || section.type == elf::section_type::rel ||
         section.type == elf::section_type::crel;
}

RelocationReader::RelocationReader(const ObjectFile& file, const Section& table)
    : file_(file),
      format_(table.type),
      cursor_(table.stored, file.order),
      has_addends_(table.type == elf::section_type::rela) {
  if (table.link < file.sections.size()) {
    symbols_ = SymbolList(file, file.sections[table.link]);
  }
  if (format_ == elf::section_type::crel && !cursor_.at_end()) {
    compact_header_ = cursor_.uleb();
    has_addends_ = (compact_header_ & compact_has_addends) != 0;
  }
}

void RelocationReader::read_plain() {
  offset_ = cursor_.sized(file_.address_size);
  if (file_.address_size == 4) {
    const uint32_t info = cursor_.u32();
    symbol_index_ = info >> 8;
    type_ = info & 0xff;
    addend_ = has_addends_ ? static_cast<int32_t>(cursor_.u32()) : 0;
    return;
  }
  if (file_.machine == elf::machine::mips) {
    // MIPS64 packs three types into single bytes after the symbol; DWARF uses only the last.
    symbol_index_ = cursor_.u32();
    cursor_.skip(3);
    type_ = cursor_.u8();
  } else {
    const uint64_t info = cursor_.u64();
    symbol_index_ = info >> 32;
    type_ = static_cast<uint32_t>(info);
  }
  addend_ = has_addends_ ? cursor_.u64() : 0;
}

void RelocationReader::read_compact() {
  const uint64_t first = cursor_.uleb();
  const unsigned flag_bits = has_addends_ ? 3 : 2;
  offset_ += (first >> flag_bits) << (compact_header_ & compact_shift_mask);
  if ((first & compact_new_symbol) != 0) {
    symbol_index_ += static_cast<uint32_t>(cursor_.sleb());
  }
  if ((first & compact_new_type) != 0) {
    type_ += static_cast<uint32_t>(cursor_.sleb());
  }
  if (has_addends_ && (first & compact_new_addend) != 0) {
    addend_ += static_cast<uint64_t>(cursor_.sleb());
  }
}

std::optional<Relocation> RelocationReader::next() {
  if (cursor_.at_end()) {
    return std::nullopt;
  }
  if (format_ == elf::section_type::crel) {
    read_compact();
  } else {
    read_plain();
  }
  if (symbol_index_ >= symbols_.size()) {
    cursor_.fail();
  }
  if (cursor_.failed()) {
    return std::nullopt;
  }
  return Relocation{
      .offset = offset_,
      .type = type_,
      .symbol = symbols_.at(symbol_index_),
      .addend = has_addends_ ? std::optional(static_cast<int64_t>(addend_)) : std::nullopt};
}

}  // namespace limn::object
