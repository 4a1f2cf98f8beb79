#include "sim/checks/value_bits.h"

#include <algorithm>

namespace limn::sim {
namespace {

using debuginfo::Member;
using debuginfo::ValueType;

// Returns the bits that a member takes, counted from the start of its structure.
Range bits_taken_by(const Member& member) {
  const uint64_t first = (8 * member.offset) + member.first_bit;
  return {first, first + (member.bit_count != 0 ? member.bit_count : 8 * member.type.whole_size())};
}

bool is_union(const ValueType& type) {
  const auto starts_at_start = [](const Member& member) {
    return bits_taken_by(member).begin == 0;
  };
  return type.kind == ValueType::Kind::overlay &&
         std::ranges::count_if(type.members, starts_at_start) > 1;
}

}  // namespace

uint8_t value_bits_at(const ValueType& type, uint64_t offset, UnionBits unions) {
  if (type.kind == ValueType::Kind::bytes || is_union(type)) {
    return unions == UnionBits::of_any_member ? UINT8_MAX : 0;
  }
  if (type.kind != ValueType::Kind::structure && type.kind != ValueType::Kind::overlay) {
    return UINT8_MAX;
  }
  const uint64_t byte = offset % std::max<uint64_t>(type.size, 1);
  uint8_t bits = 0;
  for (const Member& member : type.members) {
    const Range taken = bits_taken_by(member);
    if (member.bit_count == 0 && taken.contains(8 * byte)) {
      bits |= value_bits_at(member.type, byte - member.offset, unions);
    }
    for (unsigned bit = 0; member.bit_count != 0 && bit < 8; ++bit) {
      bits |= taken.contains((8 * byte) + bit) ? 1U << bit : 0;
    }
  }
  return bits;
}

const rundir::MapSymbol* find_symbol_at(const rundir::KernelMap& map, Address address) {
  const auto next = std::ranges::upper_bound(map.symbols, address, {}, &rundir::MapSymbol::address);
  if (next == map.symbols.begin()) {
    return nullptr;
  }
  const rundir::MapSymbol& symbol = *std::prev(next);
  return address - symbol.address < symbol.type.whole_size() ? &symbol : nullptr;
}

}  // namespace limn::sim
