#pragma once

#include "dwarf/limits.h"
#include "dwarf/unit.h"

namespace limn::dwarf {

// Walks one entry and all those within it, in the file's order. Damage ends the walk with a
// warning.
//
// Entries have no length, so finding a unit's functions means stepping over every entry in it,
// millions of them in a large C++ library. That is why `next()` is inline and has a fast way past
// the attributes that nobody read.
class EntryReader {
 public:
  explicit EntryReader(EntryRef start)
      : unit_(start.unit), cursor_(unit_->bytes(), unit_->file().order(), start.offset) {}

  // Moves to the next entry; the first call moves to the start. Returns false at the end.
  bool next() {
    if (is_unread_) {
      skip_attributes();
    }
    while (!is_done_) {
      // Compilers may leave out the terminators at a unit's end.
      if (cursor_.at_end()) [[unlikely]] {
        return finish();
      }
      offset_ = cursor_.offset();
      const uint64_t code = cursor_.uleb();
      if (code != 0) {
        return enter(code);
      }
      is_done_ = next_depth_ <= 1;
      --next_depth_;
    }
    return cursor_.failed() && finish();
  }

  // Moves to the next entry that is not within the present one.
  bool next_sibling() {
    const uint32_t depth = depth_;
    while (next()) {
      if (depth_ <= depth) {
        return true;
      }
    }
    return false;
  }

  // Calls `visit(name, value)` for each attribute of the present entry. Once an entry at most.
  template <typename Visit>
  void read(Visit&& visit) {
    is_unread_ = false;
    for (const AttributeSpec& spec : abbreviation_->attributes) {
      const Value value = read_attribute(spec);
      if (cursor_.failed()) [[unlikely]] {
        finish();
        return;
      }
      visit(spec.name, value);
    }
  }

  EntryRef entry() const { return {.unit = unit_, .offset = offset_}; }
  Tag tag() const { return abbreviation_->tag; }
  bool has_code() const { return abbreviation_->has_code; }
  bool has_children() const { return abbreviation_->has_children; }
  // 0 for the entry that the walk started at.
  uint32_t depth() const { return depth_; }
  bool failed() const { return cursor_.failed(); }

 private:
  bool enter(uint64_t code) {
    abbreviation_ = unit_->abbreviations().find(code);
    if (abbreviation_ == nullptr || next_depth_ > max_entry_depth) [[unlikely]] {
      return refuse(code);
    }
    depth_ = next_depth_;
    next_depth_ += abbreviation_->has_children ? 1 : 0;
    is_done_ = next_depth_ == 0;
    is_unread_ = true;
    return true;
  }

  Value read_attribute(const AttributeSpec& spec) {
    if (spec.size == AttributeSpec::variable_size) {
      return read_value(cursor_, spec.form, unit_->encoding());
    }
    const auto implicit = static_cast<uint64_t>(spec.implicit_value);
    return {.form = spec.form, .number = spec.size == 0 ? implicit : cursor_.sized(spec.size)};
  }

  void skip_attributes() {
    is_unread_ = false;
    cursor_.skip(abbreviation_->leading_size);
    for (const auto& spec : abbreviation_->attributes.subspan(abbreviation_->first_variable)) {
      if (spec.size != AttributeSpec::variable_size) {
        cursor_.skip(spec.size);
      } else if (spec.form == Form::exprloc) {
        cursor_.skip(cursor_.uleb());
      } else if (spec.form == Form::string) {
        cursor_.c_string();
      } else {
        skip_rare_form(spec.form);
      }
    }
  }

  void skip_rare_form(Form form);
  bool finish();
  bool refuse(uint64_t code);

  const Unit* unit_;
  Cursor cursor_;
  const Abbreviation* abbreviation_ = nullptr;
  uint64_t offset_ = 0;
  uint32_t depth_ = 0;
  uint32_t next_depth_ = 0;
  bool is_unread_ = false;
  bool is_done_ = false;
};

}  // namespace limn::dwarf
