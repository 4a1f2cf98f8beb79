#pragma once

#include <atomic>
#include <optional>
#include <string_view>

#include "dwarf/abbreviations.h"
#include "dwarf/file.h"
#include "dwarf/unit_header.h"

namespace limn::dwarf {

class Unit;

// Where an entry is. It is empty where a reference leads nowhere.
struct EntryRef {
  const Unit* unit = nullptr;
  uint64_t offset = 0;

  explicit operator bool() const { return unit != nullptr; }
  bool operator==(const EntryRef&) const = default;
};

struct SourceFile {
  std::string_view path;
  std::string_view relative_path;  // The end of `path`, without the compiler's working folder.
};

// The attributes that say which code an entry covers.
struct CodeAttributes {
  Value low_pc;
  Value high_pc;
  Value ranges;

  // Returns whether the attribute was one of these.
  bool take(Attribute name, const Value& value);
};

// One unit, with what its first entry says about all of it. It gives meaning to attribute values.
// A value that points nowhere gives an empty answer and a warning.
class Unit {
 public:
  Unit(const File& file, const UnitHeader& header) : file_(&file), header_(header) {}

  static Expected<const Unit*> open(const File& file, const UnitHeader& header);

  const File& file() const { return *file_; }
  const UnitHeader& header() const { return header_; }
  Encoding encoding() const { return header_.encoding; }
  const AbbreviationTable& abbreviations() const { return *abbreviations_; }
  // The section's bytes up to this unit's end. Only the unit's own may be read.
  Bytes bytes() const {
    restore();
    return bytes_;
  }
  EntryRef root() const { return {.unit = this, .offset = header_.first_entry}; }

  // The unit in the program itself: a split unit's skeleton, else this one.
  const Unit& home() const { return file_->skeleton() != nullptr ? *file_->skeleton() : *this; }

  Tag tag() const { return tag_; }
  Language language() const { return language_; }
  std::string_view name() const { return string(name_); }
  std::string_view compile_folder() const { return string(compile_folder_); }
  std::optional<uint64_t> line_table_offset() const { return line_table_offset_; }
  // The files of the unit's line table, by number, for those who do not need its rows.
  std::span<const SourceFile> source_files() const;
  const CodeAttributes& code() const { return code_; }
  // What the offsets in range and location lists count from, until a list says otherwise.
  Address base_address() const { return base_address_; }

  bool is_skeleton() const { return split_name_.present() && file_->skeleton() == nullptr; }
  std::string_view split_name() const { return string(split_name_); }
  uint64_t split_id() const { return split_id_; }
  uint64_t split_ranges_base() const { return split_ranges_base_; }

  std::string_view string(const Value& value) const;
  std::optional<Address> address(const Value& value) const;
  std::optional<Address> indexed_address(uint64_t index) const;
  EntryRef reference(const Value& value) const;
  // Where the list that `value` names starts, in `.debug_rnglists` or `.debug_loclists`.
  std::optional<uint64_t> list_offset(SectionId id, const Value& value) const;

  // Reports damage in this unit. Only the first report is passed on: the rest tend to follow from
  // it.
  void warn(uint64_t offset, const Failure& cause) const { warn(header_.section, offset, cause); }
  void warn(SectionId id, uint64_t offset, const Failure& cause) const;

 private:
  void restore() const { file_->section(header_.section).restore(header_.offset, header_.end); }
  Expected<void> read_root();
  void take_root_attribute(Attribute name, const Value& value);
  std::string_view own_string(Bytes text) const;
  std::string_view string_in(const File* file, SectionId id, uint64_t offset) const;
  std::optional<uint64_t> table_item(const File& file, SectionId id, uint64_t base, uint64_t index,
                                     uint8_t size) const;
  EntryRef entry_in(const File* file, uint64_t offset) const;

  const File* file_;
  UnitHeader header_;
  Bytes bytes_;
  const AbbreviationTable* abbreviations_ = nullptr;
  mutable std::atomic<bool> has_warned_ = false;

  Tag tag_{};
  Language language_ = Language::unknown;
  // Strings are looked up when they are wanted, since that may mean decompressing a section.
  Value name_;
  Value compile_folder_;
  Value split_name_;
  CodeAttributes code_;
  std::optional<uint64_t> line_table_offset_;
  Lazy<std::span<const SourceFile>> source_files_;
  Address base_address_ = 0;
  uint64_t split_id_ = 0;
  uint64_t split_ranges_base_ = 0;
  uint64_t strings_base_ = 0;
  uint64_t addresses_base_ = 0;
  uint64_t range_lists_base_ = 0;
  uint64_t location_lists_base_ = 0;
};

}  // namespace limn::dwarf
