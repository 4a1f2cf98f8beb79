#include "trace/import/formats/tarmac/cpu.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "trace/import/formats/tarmac/memory.h"

namespace limn::trace {

void TarmacCpu::release_down_to(size_t count) {
  for (; held_count_ > count; --held_count_) {
    Record& record = held_at(held_count_ - 1).record;
    record.accesses = has_accesses_ ? Record::Accesses::all : Record::Accesses::none;
    log_.add(record);
  }
}

void TarmacCpu::finish(bool is_cut) {
  if (is_cut) {
    held_at(0).record.writes = Record::Writes::none;
  }
  release_down_to(0);
}

void TarmacCpu::take_instruction(const TarmacInstruction& instruction,
                                 std::optional<uint64_t> time) {
  release_down_to(instruction.tag ? most_held - 1 : 0);
  const arch::Processor& shown = instruction.is_64_bit ? arch::aarch64() : arch::arm();
  const arch::Processor& processor = log_.suggest_processor(shown);
  is_64_bit_ = instruction.is_64_bit;
  newest_ = (newest_ + (instruction.tag ? 1 : 0)) % most_held;
  ++held_count_;
  Held& held = held_at(0);
  held.text = instruction.text;
  held.tag = instruction.tag;
  held.cause.swap(cause_);
  cause_.clear();
  Record& record = held.record;
  record.core.x = number_;
  record.time = time;
  record.address = instruction.address;
  record.bits = hex_value(instruction.bits);
  record.size = record.bits ? instruction.bits.size() / 2 : 0;
  record.text = held.text;
  record.is_of_other_set = processor != shown;
  record.follows_trap = !held.cause.empty();
  record.trap = {.cause = held.cause};
  record.outcome = record.bits ? Record::Outcome::completed : Record::Outcome::faulted;
  // What a Cortex-M stores on its way into a handler goes with the handler's first instruction.
  record.operands.clear();
  std::ranges::copy_if(of_trap_.operands, std::back_inserter(record.operands),
                       [](const Operand& each) { return each.kind == Operand::Kind::store; });
  of_trap_.operands.clear();
  registers_.enter_mode(instruction.mode, is_64_bit_, record, log_);
  for (const TarmacUpdate& update : updates_) {
    registers_.apply(update, Operand::Kind::state, record, log_);
  }
  if (!updates_.empty()) {  // One of them may have chosen another stack.
    updates_.clear();
    registers_.enter_mode(instruction.mode, is_64_bit_, record, log_);
  }
  if (instruction.tag) {
    await_writes(held, instruction);
  }
}

// An update that no instruction claims in time is only the state that a later one finds.
void TarmacCpu::await_writes(Held& held, const TarmacInstruction& instruction) {
  constexpr size_t most_early = 2;
  held.awaited.clear();
  if (!instruction.is_skipped) {
    const arch::Meaning meaning = arch::arm().meaning_of({.text = instruction.text});
    std::ranges::transform(meaning.writes, std::back_inserter(held.awaited),
                           &arch::RegisterOperand::target);
  }
  std::erase_if(early_, [&](const TarmacUpdate& update) { return give_to_writer(update); });
  for (size_t age = most_early; age < held_count_ && !early_.empty(); ++age) {
    if (held_at(age).tag == early_tag_) {
      std::ranges::move(std::exchange(early_, {}), std::back_inserter(updates_));
    }
  }
}

// Returns false if no held instruction is waiting for the update.
bool TarmacCpu::give_to_writer(const TarmacUpdate& update) {
  const arch::Register* target = arch::arm().registers.find(update.name);
  for (size_t age = 0; age < held_count_; ++age) {
    Held& held = held_at(age);
    if (std::erase(held.awaited, target) != 0) {
      registers_.apply(update, Operand::Kind::write, held.record, log_);
      return true;
    }
  }
  return false;
}

void TarmacCpu::take_update(std::string_view text) {
  Held& held = held_at(0);
  const bool has_owner = held_count_ != 0 && held.record.outcome == Record::Outcome::completed;
  if (has_owner && !held.tag && registers_.apply_quickly(text, held.record)) {
    return;
  }
  std::optional<TarmacUpdate> update = parse_tarmac_update(text);
  if (!update) {
    return;
  }
  if (!has_owner) {
    if (has_room(updates_.size())) {
      updates_.push_back(std::move(*update));
    }
    return;
  }
  if (held.tag && give_to_writer(*update)) {
    return;
  }
  // The text does not show all writes to the stack pointer, the link register or a base register.
  const arch::Register* target = held.tag ? arch::arm().registers.find(update->name) : nullptr;
  const bool may_be_early = target != nullptr && target->name.starts_with('r') &&
                            !held.text.contains('!') && !held.text.contains("],");
  if (may_be_early && has_room(early_.size())) {
    early_tag_ = early_.empty() ? held.tag : early_tag_;
    early_.push_back(std::move(*update));
    return;
  }
  registers_.apply(*update, Operand::Kind::write, held.record, log_);
  registers_.remember_shortcut(text);
}

void TarmacCpu::take_exception(std::string_view cause) {
  Held& held = held_at(0);
  if (held_count_ != 0 && held.record.outcome == Record::Outcome::faulted) {
    held.cause = cause;
    held.record.trap.cause = held.cause;
  }
  release_down_to(0);
  cause_ = cause;
}

bool TarmacCpu::take_access(std::string_view type, std::string_view text) {
  const std::optional<TarmacAccess> access = parse_tarmac_access(type, text);
  if (!access || !access->is_of_data) {
    return access.has_value();
  }
  has_accesses_ = true;
  Record& record = record_for_access(access->tag);
  if (!access->is_aborted) {
    append_tarmac_access(*access, record);
  } else if (record.operands.empty()) {
    record.outcome = Record::Outcome::faulted;
    record.trap.address = access->address;
  }
  return true;
}

bool TarmacCpu::take_picture(Operand::Kind kind, std::string_view text) {
  has_accesses_ = true;
  const uint8_t size = is_64_bit_ ? sizeof(uint64_t) : sizeof(uint32_t);
  return append_tarmac_picture({.kind = kind, .size = size}, text, record_for_access(std::nullopt));
}

Record& TarmacCpu::record_for_access(std::optional<uint64_t> tag) {
  size_t age = 0;
  while (tag && age < held_count_ && held_at(age).tag != tag) {
    ++age;
  }
  Record& record = held_count_ == 0 ? of_trap_ : held_at(age < held_count_ ? age : 0).record;
  if (!has_room(record.operands.size())) {
    record.operands.resize(max_log_operands / 2);
  }
  return record;
}

bool TarmacCpu::has_room(size_t operands) {
  constexpr size_t most = max_log_operands / 2;
  if (operands >= most) {
    log_.lines().warn(fmt::format("an instruction's operands were cut to {}", most));
  }
  return operands < most;
}

}  // namespace limn::trace
