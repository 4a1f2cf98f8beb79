#include "dwarf/ranges.h"

#include "dwarf/limits.h"

namespace limn::dwarf {
namespace {

enum class RangeStep : uint8_t {
  end_of_list = 0,
  base_addressx = 1,
  startx_endx = 2,
  startx_length = 3,
  offset_pair = 4,
  base_address = 5,
  start_end = 6,
  start_length = 7,
};

// An address that is in no program, for an index that leads nowhere.
constexpr Address nowhere = ~Address{0};

class RangeList {
 public:
  RangeList(const Unit& unit, ArenaList<Range>& ranges)
      : unit_(unit),
        ranges_(ranges),
        address_size_(unit.encoding().address_size),
        largest_address_(~Address{0} >> (64 - (8 * address_size_))),
        base_(unit.base_address()) {}

  // `.debug_ranges` of DWARF 2 to 4, which holds pairs of addresses.
  void read_pairs(Cursor& cursor) {
    while (ranges_.size() <= max_ranges) {
      const Address begin = cursor.sized(address_size_);
      const Address end = cursor.sized(address_size_);
      if (begin == 0 && end == 0) {
        return;
      }
      if (begin == largest_address_) {
        base_ = end;
      } else {
        add_offsets(begin, end);
      }
    }
  }

  // `.debug_rnglists` of DWARF 5.
  void read_steps(Cursor& cursor) {
    while (ranges_.size() <= max_ranges) {
      const auto step = static_cast<RangeStep>(cursor.u8());
      if (step == RangeStep::end_of_list) {
        return;
      }
      read_step(cursor, step);
    }
  }

  void add(Address begin, Address end) {
    if (begin < end && !is_tombstone(begin)) {
      ranges_.push_back({.begin = begin, .end = end});
    }
  }

 private:
  // Linkers give discarded code one of the two largest addresses, or 0, which is dealt with later.
  bool is_tombstone(Address address) const { return address >= largest_address_ - 1; }

  void add_offsets(Address begin, Address end) {
    if (!is_tombstone(base_)) {
      add(base_ + begin, base_ + end);
    }
  }

  Address indexed(Cursor& cursor) const {
    return unit_.indexed_address(cursor.uleb()).value_or(nowhere);
  }

  void read_step(Cursor& cursor, RangeStep step) {
    Address begin = 0;
    switch (step) {
      case RangeStep::base_addressx:
        base_ = indexed(cursor);
        break;
      case RangeStep::base_address:
        base_ = cursor.sized(address_size_);
        break;
      case RangeStep::offset_pair:
        begin = cursor.uleb();
        add_offsets(begin, cursor.uleb());
        break;
      case RangeStep::startx_endx:
        begin = indexed(cursor);
        add(begin, indexed(cursor));
        break;
      case RangeStep::startx_length:
        begin = indexed(cursor);
        add(begin, begin + cursor.uleb());
        break;
      case RangeStep::start_end:
        begin = cursor.sized(address_size_);
        add(begin, cursor.sized(address_size_));
        break;
      case RangeStep::start_length:
        begin = cursor.sized(address_size_);
        add(begin, begin + cursor.uleb());
        break;
      default:
        cursor.fail();
    }
  }

  const Unit& unit_;
  ArenaList<Range>& ranges_;
  uint8_t address_size_;
  Address largest_address_;
  Address base_;
};

void read_list(const Unit& unit, const Value& value, RangeList& list, ArenaList<Range>& ranges) {
  const bool is_modern = unit.encoding().version >= 5;
  const SectionId id = is_modern ? SectionId::rnglists : SectionId::ranges;
  std::optional<uint64_t> offset = unit.list_offset(id, value);
  if (!offset) {
    return;
  }
  // Before DWARF 5, a split unit's ranges stay in the program.
  const Unit& owner = is_modern ? unit : unit.home();
  if (&owner != &unit) {
    *offset += owner.split_ranges_base();
  }
  Cursor cursor = owner.file().read(id, *offset);
  if (is_modern) {
    list.read_steps(cursor);
  } else {
    list.read_pairs(cursor);
  }
  if (cursor.failed() || ranges.size() > max_ranges) {
    owner.warn(id, *offset, Failure::of("the range list is damaged or passes the section's end"));
    ranges.clear();
  }
}

}  // namespace

void read_ranges(const Unit& unit, const CodeAttributes& code, ArenaList<Range>& ranges) {
  ranges.clear();
  RangeList list(unit, ranges);
  if (code.ranges.present()) {
    read_list(unit, code.ranges, list, ranges);
    return;
  }
  if (const std::optional<Address> begin = unit.address(code.low_pc)) {
    list.add(*begin, code.high_pc.is_constant() ? *begin + code.high_pc.number
                                                : unit.address(code.high_pc).value_or(0));
  }
}

}  // namespace limn::dwarf
