#include "dwarf/package.h"

#include <array>
#include <bit>
#include <optional>

#include "dwarf/unit.h"

namespace limn::dwarf {
namespace {

// By the numbers that head an index's columns. Macro sections are of no use to us.
using Columns = std::array<std::optional<SectionId>, 9>;

constexpr Columns columns_of_version(int version) {
  using enum SectionId;
  return version == 2 ? Columns{{{}, info, types, abbrev, line, loc, str_offsets, {}, {}}}
                      : Columns{{{}, info, {}, abbrev, line, loclists, str_offsets, {}, rnglists}};
}

constexpr Columns columns_v2 = columns_of_version(2);
constexpr Columns columns_v5 = columns_of_version(5);

// A header, a hash table of ids, its row numbers, then tables of offsets and of sizes.
class Index {
 public:
  Index(Bytes bytes, ByteOrder order) : bytes_(bytes), order_(order) {
    Cursor cursor(bytes, order);
    columns_ = cursor.u32() == 2 ? &columns_v2 : &columns_v5;
    column_count_ = cursor.u32();
    row_count_ = cursor.u32();
    slot_count_ = cursor.u32();
    const bool is_sound = std::has_single_bit(slot_count_) && column_count_ <= columns_->size() &&
                          sizes_start() + (row_count_ * row_size()) <= bytes.size();
    if (!is_sound) {
      slot_count_ = 0;
    }
  }

  // Counted from 1; 0 if the id is not there.
  uint64_t find_row(uint64_t id) const {
    const uint64_t mask = slot_count_ - 1;
    const uint64_t stride = ((id >> 32) & mask) | 1;
    uint64_t slot = id & mask;
    for (uint64_t tries = 0; tries < slot_count_; ++tries) {
      const uint64_t row = word_at(header_size + (slot_count_ * 8) + (slot * 4));
      if (row == 0 || Cursor(bytes_, order_, header_size + (slot * 8)).u64() == id) {
        return row <= row_count_ ? row : 0;
      }
      slot = (slot + stride) & mask;
    }
    return 0;
  }

  Sections share(uint64_t row, const Sections& whole) const {
    Sections sections = whole;
    sections[SectionId::info] = whole[SectionId::info].part(0, 0);
    sections[SectionId::types] = whole[SectionId::types].part(0, 0);
    for (uint64_t column = 0; column < column_count_; ++column) {
      const uint64_t number = word_at(offsets_start() + (column * 4));
      const std::optional<SectionId> id =
          number < columns_->size() ? (*columns_)[number] : std::nullopt;
      if (id) {
        const uint64_t offset = word_at(offsets_start() + (row * row_size()) + (column * 4));
        const uint64_t size = word_at(sizes_start() + ((row - 1) * row_size()) + (column * 4));
        sections[*id] = whole[*id].part(offset, size);
      }
    }
    return sections;
  }

 private:
  static constexpr uint64_t header_size = 16;

  uint64_t word_at(uint64_t offset) const { return Cursor(bytes_, order_, offset).u32(); }
  uint64_t row_size() const { return column_count_ * 4; }
  uint64_t offsets_start() const { return header_size + (slot_count_ * 12); }
  uint64_t sizes_start() const { return offsets_start() + ((row_count_ + 1) * row_size()); }

  Bytes bytes_;
  ByteOrder order_;
  const Columns* columns_ = nullptr;
  uint64_t column_count_ = 0;
  uint64_t row_count_ = 0;
  uint64_t slot_count_ = 0;
};

Bytes read_index(const object::Environment& environment, const object::ObjectFile& object,
                 std::string_view name) {
  const auto data = object::SectionData::open(environment, object, name);
  return data ? (*data)->all() : Bytes();
}

}  // namespace

Package::Package(const object::Environment& environment, const object::ObjectFile& object)
    : environment_(&environment), object_(&object), type_units_(environment.arena) {}

Expected<const Package*> Package::open(const object::Environment& environment,
                                       const object::ObjectFile& object) {
  const Expected<Sections> sections = Sections::open(environment, object, /*split=*/true);
  if (!sections) {
    return std::unexpected(sections.error());
  }
  auto* package = environment.arena.make<Package>(environment, object);
  if (package == nullptr) {
    return out_of_memory();
  }
  package->sections_ = *sections;
  package->unit_index_ = read_index(environment, object, ".debug_cu_index");
  package->type_index_ = read_index(environment, object, ".debug_tu_index");
  if (package->unit_index_.empty()) {
    return fail("not a DWARF package: it has no .debug_cu_index");
  }
  return package;
}

const File* Package::find(Bytes index_bytes, uint64_t id, const Unit* skeleton) const {
  const Index index(index_bytes, object_->order);
  const uint64_t row = index.find_row(id);
  if (row == 0) {
    return nullptr;
  }
  return environment_->arena.make<File>(*environment_, *object_, index.share(row, sections_),
                                        File::Split{.skeleton = skeleton, .package = this});
}

const File* Package::find_unit(const Unit& skeleton) const {
  return find(unit_index_, skeleton.split_id(), &skeleton);
}

const Unit* Package::type_unit(uint64_t signature) const {
  return type_units_.get(signature, [&]() -> const Unit* {
    const File* file = find(type_index_, signature, nullptr);
    return file == nullptr ? nullptr : file->own_type_unit(signature);
  });
}

}  // namespace limn::dwarf
