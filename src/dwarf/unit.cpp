#include "dwarf/unit.h"

#include "dwarf/entry_reader.h"
#include "dwarf/line_header.h"

namespace limn::dwarf {

bool CodeAttributes::take(Attribute name, const Value& value) {
  if (name == Attribute::low_pc) {
    low_pc = value;
  } else if (name == Attribute::high_pc) {
    high_pc = value;
  } else if (name == Attribute::ranges) {
    ranges = value;
  } else {
    return false;
  }
  return true;
}

Expected<const Unit*> Unit::open(const File& file, const UnitHeader& header) {
  const Expected<const AbbreviationTable*> abbreviations =
      file.abbreviations(header.abbreviations, header.encoding);
  if (!abbreviations) {
    return std::unexpected(abbreviations.error());
  }
  const Bytes bytes = file.section(header.section).through(header.end);
  if (bytes.size() < header.end) {
    return fail("the unit is cut short");
  }
  auto* unit = file.arena().make<Unit>(file, header);
  if (unit == nullptr) {
    return out_of_memory();
  }
  unit->bytes_ = bytes.first(header.end);
  unit->abbreviations_ = *abbreviations;
  if (const Expected<void> read = unit->read_root(); !read) {
    return std::unexpected(read.error());
  }
  return unit;
}

Expected<void> Unit::read_root() {
  split_id_ = header_.id;
  if (encoding().version >= 5) {
    // A split unit names no bases: its tables start right after their headers.
    const uint64_t length_size = encoding().offset_size == 4 ? 4 : 12;
    strings_base_ = length_size + 4;
    range_lists_base_ = length_size + 8;
    location_lists_base_ = length_size + 8;
  }
  has_warned_ = true;  // The caller reports a damaged root.
  EntryReader reader(root());
  const bool has_root = reader.next();
  if (has_root) {
    tag_ = reader.tag();
    reader.read([&](Attribute name, const Value& value) { take_root_attribute(name, value); });
  }
  if (reader.failed() || (!has_root && header_.first_entry == header_.end)) {
    return fail("the unit's first entry is damaged");
  }
  has_warned_ = false;
  base_address_ = &home() != this ? home().base_address_ : address(code_.low_pc).value_or(0);
  return {};
}

void Unit::take_root_attribute(Attribute name, const Value& value) {
  switch (name) {
    case Attribute::name:
      name_ = value;
      break;
    case Attribute::comp_dir:
      compile_folder_ = value;
      break;
    case Attribute::language:
      language_ = static_cast<Language>(value.number);
      break;
    case Attribute::stmt_list:
      line_table_offset_ = value.number;
      break;
    case Attribute::dwo_name:
    case Attribute::gnu_dwo_name:
      split_name_ = value;
      break;
    case Attribute::gnu_dwo_id:
      split_id_ = value.number;
      break;
    case Attribute::gnu_ranges_base:
      split_ranges_base_ = value.number;
      break;
    case Attribute::str_offsets_base:
      strings_base_ = value.number;
      break;
    case Attribute::addr_base:
    case Attribute::gnu_addr_base:
      addresses_base_ = value.number;
      break;
    case Attribute::rnglists_base:
      range_lists_base_ = value.number;
      break;
    case Attribute::loclists_base:
      location_lists_base_ = value.number;
      break;
    default:
      code_.take(name, value);
  }
}

std::span<const SourceFile> Unit::source_files() const {
  return source_files_.get([&]() -> std::span<const SourceFile> {
    if (!line_table_offset_) {
      return {};
    }
    const Expected<LineHeader> header = read_line_header(*file_, this, *line_table_offset_);
    return header ? header->files : std::span<const SourceFile>();
  });
}

std::optional<uint64_t> Unit::table_item(const File& file, SectionId id, uint64_t base,
                                         uint64_t index, uint8_t size) const {
  const Section& table = file.section(id);
  if (base > table.size() || index >= (table.size() - base) / size) {
    warn(header_.offset, Failure::of("index ", index, " lies outside ", table.name()));
    return std::nullopt;
  }
  const uint64_t offset = base + (index * size);
  return Cursor(table.through(offset + size), file.order(), offset).sized(size);
}

// The text may be in the root, which was read long ago, and the caller may keep it.
std::string_view Unit::own_string(Bytes text) const {
  restore();
  return file_->section(header_.section).keep(as_text(text), file_->arena());
}

std::string_view Unit::string_in(const File* file, SectionId id, uint64_t offset) const {
  if (file == nullptr) {
    return {};
  }
  const Section& strings = file->section(id);
  const std::optional<std::string_view> text = strings.string_at(offset);
  if (!text && !strings.data().is_corrupt()) {
    warn(header_.offset,
         Failure::of("a string at ", Hex{offset}, " lies outside ", strings.name()));
  }
  return text.value_or(std::string_view());
}

std::string_view Unit::string(const Value& value) const {
  switch (value.form) {
    case Form::string:
      return own_string(value.bytes);
    case Form::strp:
      return string_in(file_, SectionId::str, value.number);
    case Form::line_strp:
      return string_in(file_, SectionId::line_str, value.number);
    case Form::strp_sup:
    case Form::gnu_strp_alt:
      return string_in(file_->supplement(), SectionId::str, value.number);
    case Form::strx:
    case Form::strx1:
    case Form::strx2:
    case Form::strx3:
    case Form::strx4:
    case Form::gnu_str_index: {
      const std::optional<uint64_t> offset = table_item(
          *file_, SectionId::str_offsets, strings_base_, value.number, encoding().offset_size);
      return offset ? string_in(file_, SectionId::str, *offset) : std::string_view();
    }
    default:
      return {};
  }
}

std::optional<Address> Unit::indexed_address(uint64_t index) const {
  return table_item(home().file(), SectionId::addr, home().addresses_base_, index,
                    encoding().address_size);
}

std::optional<Address> Unit::address(const Value& value) const {
  switch (value.form) {
    case Form::addr:
      return value.number;
    case Form::addrx:
    case Form::addrx1:
    case Form::addrx2:
    case Form::addrx3:
    case Form::addrx4:
    case Form::gnu_addr_index:
      return indexed_address(value.number);
    case Form::llvm_addrx_offset: {
      restore();
      const std::optional<Address> base = indexed_address(value.number);
      return base ? std::optional(*base + Cursor(value.bytes, file_->order()).u32()) : base;
    }
    default:
      return std::nullopt;
  }
}

std::optional<uint64_t> Unit::list_offset(SectionId id, const Value& value) const {
  if (value.form != Form::rnglistx && value.form != Form::loclistx) {
    return value.number;
  }
  const uint64_t base = id == SectionId::rnglists ? range_lists_base_ : location_lists_base_;
  const auto offset = table_item(*file_, id, base, value.number, encoding().offset_size);
  return offset ? std::optional(base + *offset) : offset;
}

EntryRef Unit::entry_in(const File* file, uint64_t offset) const {
  if (file == nullptr) {
    return {};
  }
  const UnitList::Slot* slot = file->units().containing(offset);
  if (slot == nullptr || offset < slot->header().first_entry) {
    warn(header_.offset, Failure::of("a reference to ", Hex{offset}, " leads to no entry"));
    return {};
  }
  return {.unit = slot->open(), .offset = offset};
}

EntryRef Unit::reference(const Value& value) const {
  switch (value.form) {
    case Form::ref1:
    case Form::ref2:
    case Form::ref4:
    case Form::ref8:
    case Form::ref_udata:
      if (value.number < header_.first_entry - header_.offset ||
          value.number >= header_.end - header_.offset) {
        warn(header_.offset,
             Failure::of("a reference to +", Hex{value.number}, " leaves the unit"));
        return {};
      }
      return {.unit = this, .offset = header_.offset + value.number};
    case Form::ref_addr:
      return entry_in(file_, value.number);
    case Form::ref_sup4:
    case Form::ref_sup8:
    case Form::gnu_ref_alt:
      return entry_in(file_->supplement(), value.number);
    case Form::ref_sig8: {
      const Unit* unit = file_->type_unit(value.number);
      return {.unit = unit, .offset = unit != nullptr ? unit->header_.type_entry : 0};
    }
    default:
      return {};
  }
}

void Unit::warn(SectionId id, uint64_t offset, const Failure& cause) const {
  if (!has_warned_.exchange(true)) {
    file_->warn(id, offset, cause);
  }
}

}  // namespace limn::dwarf
