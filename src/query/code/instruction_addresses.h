#pragma once

#include <deque>
#include <vector>

#include "query/code/row_table.h"

namespace limn::query {

// Finds instructions by their addresses. A large library has millions, so it keeps four bytes of
// each, and more only if they are not in order.
class InstructionAddresses {
 public:
  // Takes the instructions in their order. `finish` comes after the last.
  void add(Address address);
  void finish();

  size_t size() const { return low_halves_.size(); }

  // Returns the instructions at an address, in order. Only different sections share one.
  std::vector<InstructionId> find(Address address) const;

 private:
  struct HighHalf {
    InstructionId first = 0;  // It holds from this instruction on.
    uint32_t value = 0;
  };

  Address address_of(InstructionId id) const;

  std::deque<uint32_t> low_halves_;
  std::vector<HighHalf> high_halves_;
  Address last_ = 0;
  bool is_in_order_ = true;
  std::vector<InstructionId> by_address_;  // Empty if they are in order.
};

}  // namespace limn::query
