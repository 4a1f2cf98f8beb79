#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "base/core/failure.h"
#include "object/section_data.h"

namespace limn::dwarf {

enum class SectionId : uint8_t {
  info,
  types,
  abbrev,
  aranges,
  line,
  line_str,
  str,
  str_offsets,
  addr,
  ranges,
  rnglists,
  loc,
  loclists,
};

constexpr size_t section_count = static_cast<size_t>(SectionId::loclists) + 1;

// A debug section, or one unit's share of a package's section. Offsets count from its start.
class Section {
 public:
  Section() = default;
  explicit Section(object::SectionData& data) : data_(&data), size_(data.size()) {}

  // Empty if the part does not lie within this section.
  Section part(uint64_t offset, uint64_t size) const {
    Section part = *this;
    const bool is_inside = fits(offset, size, size_);
    part.begin_ += is_inside ? offset : 0;
    part.size_ = is_inside ? size : 0;
    return part;
  }

  std::string_view name() const { return data_->name(); }
  uint64_t size() const { return size_; }
  object::SectionData& data() const { return *data_; }

  // The bytes from the start to at least `end`, or as many as there are.
  Bytes through(uint64_t end) const {
    const Bytes ready = data_->through(begin_ + std::min(end, size_));
    if (ready.size() < begin_) {
      return {};
    }
    return ready.subspan(begin_, std::min(ready.size() - begin_, size_));
  }

  Bytes all() const { return through(size_); }

  // See `SectionData::restore`.
  void restore(uint64_t begin, uint64_t end) const {
    data_->restore(begin_ + std::min(begin, size_), begin_ + std::min(end, size_));
  }

  // Returns a text of this section as one that lasts as long as `arena`.
  std::string_view keep(std::string_view text, Arena& arena) const {
    return data_->is_releasing() ? arena.copy(text) : text;
  }

  // The text at `offset`; nothing if it is outside the section or never ends.
  std::optional<std::string_view> string_at(uint64_t offset) const;

 private:
  object::SectionData* data_ = nullptr;
  uint64_t begin_ = 0;
  uint64_t size_ = 0;
};

class Sections {
 public:
  // With `split`, the sections whose names end in `.dwo`.
  static Expected<Sections> open(const object::Environment& environment,
                                 const object::ObjectFile& file, bool split);

  const Section& operator[](SectionId id) const { return items_[static_cast<size_t>(id)]; }
  Section& operator[](SectionId id) { return items_[static_cast<size_t>(id)]; }

 private:
  std::array<Section, section_count> items_;
};

}  // namespace limn::dwarf
