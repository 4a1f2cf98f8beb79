#include "query/code/instruction_addresses.h"

#include <algorithm>
#include <ranges>

namespace limn::query {

void InstructionAddresses::add(Address address) {
  const auto high = static_cast<uint32_t>(address >> 32);
  if (high_halves_.empty() || high_halves_.back().value != high) {
    high_halves_.push_back({.first = static_cast<InstructionId>(size()), .value = high});
  }
  low_halves_.push_back(static_cast<uint32_t>(address));
  is_in_order_ = is_in_order_ && address >= last_;
  last_ = address;
}

void InstructionAddresses::finish() {
  if (!is_in_order_) {
    const auto ids = std::views::iota(InstructionId{0}, static_cast<InstructionId>(size()));
    by_address_.reserve(size());
    std::ranges::copy(ids, std::back_inserter(by_address_));
    std::ranges::sort(by_address_, {},
                      [&](InstructionId id) { return std::pair(address_of(id), id); });
  }
}

Address InstructionAddresses::address_of(InstructionId id) const {
  const auto after = std::ranges::upper_bound(high_halves_, id, {}, &HighHalf::first);
  return (Address{after[-1].value} << 32) | low_halves_[id];
}

std::vector<InstructionId> InstructionAddresses::find(Address address) const {
  const auto id_at = [&](InstructionId rank) { return is_in_order_ ? rank : by_address_[rank]; };
  const auto address_at = [&](InstructionId rank) { return address_of(id_at(rank)); };
  const auto ranks = std::views::iota(InstructionId{0}, static_cast<InstructionId>(size()));
  std::vector<InstructionId> found;
  for (const InstructionId rank : std::ranges::equal_range(ranks, address, {}, address_at)) {
    found.push_back(id_at(rank));
  }
  return found;
}

}  // namespace limn::query
