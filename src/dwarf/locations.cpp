#include "dwarf/locations.h"

#include <algorithm>

#include "dwarf/operations.h"

namespace limn::dwarf {
namespace {

using StorageKind = Storage::Kind;

enum class LocationStep : uint8_t {
  end_of_list = 0,
  base_addressx = 1,
  startx_endx = 2,
  startx_length = 3,
  offset_pair = 4,
  default_location = 5,
  base_address = 6,
  start_end = 7,
  start_length = 8,
  gnu_view_pair = 9,
};

bool is_registers(Cursor cursor) {
  bool has_register = false;
  while (!cursor.at_end()) {
    const uint8_t code = cursor.u8();
    const bool is_short_register =
        code >= operation::first_register && code <= operation::last_register;
    if (code == operation::regx || code == operation::piece) {
      cursor.uleb();
    } else if (!is_short_register && code != operation::gnu_uninit) {
      return false;
    }
    has_register = has_register || is_short_register || code == operation::regx;
  }
  return has_register;
}

bool gives_only_a_value(Bytes expression) {
  return expression.empty() || expression.back() == operation::stack_value ||
         expression[0] == operation::implicit_value ||
         expression[0] == operation::implicit_pointer ||
         expression[0] == operation::gnu_implicit_pointer;
}

std::optional<Address> fixed_address(const Unit& unit, Cursor cursor) {
  const uint8_t code = cursor.u8();
  std::optional<Address> address;
  if (code == operation::addr) {
    address = cursor.sized(unit.encoding().address_size);
  } else if (code == operation::addrx || code == operation::gnu_addr_index) {
    address = unit.indexed_address(cursor.uleb());
  }
  // Variables that the compiler merged into one block, and members of a Fortran common block.
  if (address && Cursor(cursor).u8() == operation::plus_uconst) {
    cursor.skip(1);
    *address += cursor.uleb();
  }
  return cursor.at_end() && !cursor.failed() ? address : std::nullopt;
}

Storage classify(const Unit& unit, Bytes expression) {
  const Cursor cursor(expression, unit.file().order());
  if (const std::optional<Address> address = fixed_address(unit, cursor)) {
    return {.kind = StorageKind::fixed, .address = *address};
  }
  if (is_registers(cursor)) {
    return {.kind = StorageKind::registers};
  }
  return {.kind = gives_only_a_value(expression) ? StorageKind::none : StorageKind::other};
}

struct ListItem {
  Range code;
  Bytes expression;  // Empty for an item that only sets the base address.
  bool is_default = false;
};

class LocationList {
 public:
  LocationList(const Unit& unit, const Value& location)
      : unit_(unit),
        encoding_(unit.encoding()),
        section_(encoding_.version >= 5 ? SectionId::loclists : SectionId::loc),
        offset_(unit.list_offset(section_, location)),
        cursor_(offset_ ? read_window(*offset_, usual_list_size) : Cursor()),
        largest_address_(~Address{0} >> (64 - (8 * encoding_.address_size))),
        base_(unit.base_address()) {}

  // Nothing at the list's end.
  std::optional<ListItem> next() {
    const uint64_t start = cursor_.offset();
    const bool had_failed = cursor_.failed();
    std::optional<ListItem> item = read_item();
    if (cursor_.failed() && !had_failed && offset_) {
      cursor_ = read_window(start, unit_.file().section(section_).size());
      item = read_item();
    }
    if (!cursor_.failed()) {
      return item;
    }
    if (offset_) {
      unit_.warn(section_, *offset_, Failure::of("the location list passes the section's end"));
    }
    return std::nullopt;
  }

  bool failed() const { return cursor_.failed(); }

 private:
  // The section is large, so it is decompressed only this far past a list's start, at first.
  static constexpr uint64_t usual_list_size = uint64_t{64} << 10;

  Cursor read_window(uint64_t offset, uint64_t size) const {
    const Section& lists = unit_.file().section(section_);
    const uint64_t end = std::min(offset, lists.size()) + size;
    const Bytes bytes = lists.through(end);
    lists.restore(offset, end);
    return {bytes.first(std::min<uint64_t>(bytes.size(), end)), unit_.file().order(), offset};
  }

  std::optional<ListItem> read_item() {
    const bool has_steps = encoding_.version >= 5 || &unit_.home() != &unit_;
    return has_steps ? next_in_steps() : next_in_pairs();
  }

  Address read_address() { return cursor_.sized(encoding_.address_size); }
  Address read_indexed() {
    return unit_.indexed_address(cursor_.uleb()).value_or(largest_address_);
  }

  // Linkers give discarded code one of the two largest addresses.
  Range from_base(uint64_t begin, uint64_t end) const {
    return base_ >= largest_address_ - 1 ? Range() : Range{base_ + begin, base_ + end};
  }

  std::optional<ListItem> next_in_pairs() {
    const Address begin = read_address();
    const Address end = read_address();
    if (begin == 0 && end == 0) {
      return std::nullopt;
    }
    if (begin == largest_address_) {
      base_ = end;
      return ListItem();
    }
    return ListItem{.code = from_base(begin, end), .expression = cursor_.bytes(cursor_.u16())};
  }

  // Split DWARF 4 has the first four steps of DWARF 5, with lengths of fixed size.
  bool is_gnu() const { return encoding_.version < 5; }

  std::optional<ListItem> next_in_steps() {
    const auto step = static_cast<LocationStep>(cursor_.u8());
    if (step == LocationStep::base_addressx || step == LocationStep::base_address) {
      base_ = step == LocationStep::base_address ? read_address() : read_indexed();
      return ListItem();
    }
    if (step == LocationStep::gnu_view_pair) {
      cursor_.uleb();
      cursor_.uleb();
      return ListItem();
    }
    const std::optional<Range> code = read_range(step);
    if (!code) {
      return std::nullopt;
    }
    return ListItem{.code = *code,
                    .expression = cursor_.bytes(is_gnu() ? cursor_.u16() : cursor_.uleb()),
                    .is_default = step == LocationStep::default_location};
  }

  std::optional<Range> read_range(LocationStep step) {
    Address begin = 0;
    switch (step) {
      case LocationStep::startx_endx:
        begin = read_indexed();
        return Range{begin, read_indexed()};
      case LocationStep::startx_length:
        begin = read_indexed();
        return Range{begin, begin + (is_gnu() ? cursor_.u32() : cursor_.uleb())};
      case LocationStep::offset_pair:
        begin = cursor_.uleb();
        return from_base(begin, cursor_.uleb());
      case LocationStep::start_end:
        begin = read_address();
        return Range{begin, read_address()};
      case LocationStep::start_length:
        begin = read_address();
        return Range{begin, begin + cursor_.uleb()};
      case LocationStep::default_location:
        return Range();
      default:
        return std::nullopt;
    }
  }

  const Unit& unit_;
  Encoding encoding_;
  SectionId section_;
  std::optional<uint64_t> offset_;
  Cursor cursor_;
  Address largest_address_;
  Address base_;
};

Storage classify_list(const Unit& unit, const Value& location) {
  LocationList list(unit, location);
  StorageKind kind = StorageKind::none;
  while (kind != StorageKind::other) {
    const std::optional<ListItem> item = list.next();
    if (!item) {
      break;
    }
    const StorageKind here = classify(unit, item->expression).kind;
    kind = std::max(kind, here == StorageKind::fixed ? StorageKind::other : here);
  }
  return {.kind = list.failed() ? StorageKind::none : kind};
}

}  // namespace

Storage read_storage(const Unit& unit, const Value& location) {
  if (!location.present()) {
    return {};
  }
  return location.is_block() ? classify(unit, location.bytes) : classify_list(unit, location);
}

std::optional<Bytes> expression_at(const Unit& unit, const Value& location, Address pc) {
  if (!location.present() || location.is_block()) {
    return location.bytes;
  }
  LocationList list(unit, location);
  Bytes otherwise;
  while (const std::optional<ListItem> item = list.next()) {
    if (item->code.contains(pc)) {
      return item->expression;
    }
    if (item->is_default) {
      otherwise = item->expression;
    }
  }
  return list.failed() ? std::nullopt : std::optional(otherwise);
}

void for_each_expression(const Unit& unit, const Value& location, FunctionRef<void(Bytes)> visit) {
  if (location.is_block()) {
    visit(location.bytes);
    return;
  }
  LocationList list(unit, location);
  while (const std::optional<ListItem> item = list.next()) {
    if (!item->expression.empty()) {
      visit(item->expression);
    }
  }
}

}  // namespace limn::dwarf
