#pragma once

#include <span>
#include <vector>

#include "rundir/kernel_file.h"
#include "sim/core/op.h"

namespace limn::sim {

// A kernel's instructions, decoded once for all of its tiles. Unless an op jumps, the next one in
// the list runs after it.
class Code {
 public:
  // The file outlives it. `starts` are addresses at which instructions are known to start.
  Code(const rundir::KernelFile& file, std::span<const Address> starts);

  std::span<const Op> ops() const { return ops_; }
  const Op& operator[](uint32_t index) const { return ops_[index]; }

  // Returns `no_op` if no instruction starts at the address.
  uint32_t index_at(Address address) const {
    const Address half = (address - file_.code.begin) / 2;
    return half < indexes_.size() ? indexes_[half] : no_op;
  }

  // Returns the op that runs after one that does not jump.
  uint32_t index_after(uint32_t index) const {
    const Op& next = ops_[index + 1];
    return next.operation == Operation::go_on ? next.target : index + 1;
  }

  // Returns an instruction's 16 or 32 bits, or 0 outside the code.
  uint32_t bits_at(Address address) const;

  // Returns whether any instruction could tell which float exceptions there have been.
  bool reads_float_flags() const { return reads_float_flags_; }

 private:
  void decode_from(Address start);

  const rundir::KernelFile& file_;
  std::vector<Op> ops_;
  std::vector<uint32_t> indexes_;  // It has an entry for each two bytes of code.
  bool reads_float_flags_ = false;
};

}  // namespace limn::sim
