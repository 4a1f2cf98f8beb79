#include "dwarf/locations.h"

#include <algorithm>

#include "dwarf/operations.h"

namespace limn::dwarf {
namespace {

using Kind = Storage::Kind;

enum class Step : uint8_t {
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
    return {.kind = Kind::fixed, .address = *address};
  }
  if (is_registers(cursor)) {
    return {.kind = Kind::registers};
  }
  return {.kind = gives_only_a_value(expression) ? Kind::none : Kind::other};
}

// Each of these steps past one item of a list. It returns the item's expression, which is empty for
// an item that only sets the base address, or nothing at the list's end.

std::optional<Bytes> next_in_pairs(Cursor& cursor, uint8_t address_size) {
  const Address largest = ~Address{0} >> (64 - (8 * address_size));
  const Address begin = cursor.sized(address_size);
  const Address end = cursor.sized(address_size);
  if (begin == 0 && end == 0) {
    return std::nullopt;
  }
  return begin == largest ? Bytes() : cursor.bytes(cursor.u16());
}

// Split DWARF 4 has the first four steps of DWARF 5, with lengths of fixed size.
std::optional<Bytes> next_in_steps(Cursor& cursor, Encoding encoding) {
  const bool is_gnu = encoding.version < 5;
  const auto step = static_cast<Step>(cursor.u8());
  switch (step) {
    case Step::base_addressx:
      cursor.uleb();
      return Bytes();
    case Step::base_address:
      cursor.skip(encoding.address_size);
      return Bytes();
    case Step::gnu_view_pair:
      cursor.uleb();
      cursor.uleb();
      return Bytes();
    case Step::startx_endx:
    case Step::startx_length:
    case Step::offset_pair:
      cursor.uleb();
      if (is_gnu && step == Step::startx_length) {
        cursor.skip(4);
      } else {
        cursor.uleb();
      }
      break;
    case Step::start_end:
      cursor.skip(uint64_t{2} * encoding.address_size);
      break;
    case Step::start_length:
      cursor.skip(encoding.address_size);
      cursor.uleb();
      break;
    case Step::default_location:
      break;
    default:
      return std::nullopt;
  }
  return cursor.bytes(is_gnu ? cursor.u16() : cursor.uleb());
}

Storage classify_list(const Unit& unit, const Value& location) {
  const Encoding encoding = unit.encoding();
  const SectionId id = encoding.version >= 5 ? SectionId::loclists : SectionId::loc;
  const std::optional<uint64_t> offset = unit.list_offset(id, location);
  if (!offset) {
    return {};
  }
  const bool has_steps = encoding.version >= 5 || &unit.home() != &unit;
  Cursor cursor = unit.file().read(id, *offset);
  Kind kind = Kind::none;
  while (kind != Kind::other) {
    const std::optional<Bytes> expression =
        has_steps ? next_in_steps(cursor, encoding) : next_in_pairs(cursor, encoding.address_size);
    if (!expression) {
      break;
    }
    const Kind here = classify(unit, *expression).kind;
    kind = std::max(kind, here == Kind::fixed ? Kind::other : here);
  }
  if (cursor.failed()) {
    unit.warn(id, *offset, Failure::of("the location list passes the section's end"));
    return {};
  }
  return {.kind = kind};
}

}  // namespace

Storage read_storage(const Unit& unit, const Value& location) {
  if (!location.present()) {
    return {};
  }
  return location.is_block() ? classify(unit, location.bytes) : classify_list(unit, location);
}

}  // namespace limn::dwarf
