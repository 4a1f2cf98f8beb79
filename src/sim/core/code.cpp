#include "sim/core/code.h"

#include "base/core/cursor.h"

namespace limn::sim {

// Data among the instructions may put the first pass out of step. Then a function or a jump leads
// into the middle of what it took for an instruction, and decoding starts again from there.
Code::Code(const rundir::KernelFile& file, std::span<const Address> starts)
    : file_(file), indexes_(align_up(file.code.size(), 2) / 2, no_op) {
  decode_from(file.code.begin);
  decode_from(file.entry);
  for (const Address start : starts) {
    decode_from(start);
  }
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
  for (size_t index = 0; index < ops_.size(); ++index) {
    const Op op = ops_[index];
    if (op.operation == Operation::jump || is_branch(op.operation)) {
      decode_from(op.target_address());
      ops_[index].target = index_at(op.target_address());
    }
    if (op.operation == Operation::status && op.rd != discarded_register &&
        (op.status == Status::flags || op.status == Status::float_control)) {
      reads_float_flags_ = true;
    }
  }
}

uint32_t Code::bits_at(Address address) const {
  if (!file_.code.contains(address)) {
    return 0;
  }
  const size_t offset = address - file_.fixed.start;
  return Cursor(file_.fixed.bytes, ByteOrder::little, offset)
      .sized(riscv::instruction_size(file_.fixed.bytes[offset]));
}

void Code::decode_from(Address start) {
  const auto is_new = [&](Address address) {
    return file_.code.contains(address) && index_at(address) == no_op;
  };
  if (!is_new(start)) {
    return;
  }
  auto address = static_cast<uint32_t>(start);
  for (; is_new(address); address = ops_.back().next_address()) {
    indexes_[(address - file_.code.begin) / 2] = ops_.size();
    ops_.push_back(decode_op(bits_at(address), address));
  }
  const uint32_t next = index_at(address);
  ops_.push_back({.operation = next != no_op ? Operation::go_on : Operation::leave_code,
                  .address = address,
                  .target = next});
}

}  // namespace limn::sim
