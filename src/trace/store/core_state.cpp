#include "trace/store/core_state.h"

#include <algorithm>

#include "trace/store/numbers.h"

namespace limn::trace {
namespace {

using Kind = Operand::Kind;
using Source = Slot::Source;

// A checkpoint has a register's size in the low bits of one number, and its format above them.
constexpr unsigned size_bits = 4;

const Site* read_site(Cursor& cursor, const Catalog& catalog) {
  const uint64_t id = cursor.uleb();
  if (id >= catalog.sites().size()) {
    cursor.fail();
    return nullptr;
  }
  return &catalog.sites()[id];
}

}  // namespace

Step& CoreState::enter(const Site& site, const uint64_t* values) {
  retire();
  const std::optional<Address> trap_address = start_step(site, values);
  if (uses_.size() < site.slots.size()) {
    uses_.resize(site.slots.size());
  }
  bool has_arrivals = false;
  Use* use = uses_.data();
  for (const Slot& slot : site.slots) {
    *use = take(site, slot, values);
    has_arrivals = has_arrivals || slot.comes_in();
    if (slot.is_register() && slot.kind != Kind::write) {
      set(*use);
    }
    ++use;
  }
  step_ = {.site = &site,
           .number = next_number_ - 1,
           .task = task_,
           .trap_address = trap_address,
           .uses = {uses_.data(), use}};
  if (has_arrivals) {
    replay_arrivals();
  }
  return step_;
}

void CoreState::add_index(const Slot& slot, Use& use) const {
  const RegisterValue index = value_of(slot.index);
  uint64_t number = index.bits;
  if (slot.index_width == arch::IndexWidth::unsigned_32) {
    number = static_cast<uint32_t>(number);
  } else if (slot.index_width == arch::IndexWidth::signed_32) {
    number = static_cast<int32_t>(number);
  }
  use.has_address = use.has_address && index.size != 0;
  use.address += number << slot.index_shift;
}

// What a load brings is what it writes to its register. The writes are the last of the uses.
void CoreState::replay_arrivals() {
  for (Use& use : std::span(uses_).first(step_.uses.size())) {
    if (!use.slot->comes_in() || use.slot->source != Source::replayed) {
      continue;
    }
    const Use* write = &step_.uses.back();
    while (write->kind() == Kind::write && write->slot->name != use.slot->name) {
      --write;
    }
    use.has_value = write->has_value && write->kind() == Kind::write;
    use.value = as_seen_by(*use.slot, as_register(*write));
  }
}

void CoreState::retire() {
  if (step_.site != nullptr && std::exchange(step_.site, nullptr)->has(Site::hides_writes)) {
    forget_registers();
  }
  for (; !step_.uses.empty() && step_.uses.back().kind() == Kind::write;
       step_.uses = step_.uses.first(step_.uses.size() - 1)) {
    set(step_.uses.back());
  }
}

CoreState CoreState::retired_copy() const {
  CoreState other = *this;
  other.retire();
  return other.copy();
}

CoreState CoreState::copy() const {
  CoreState other = *this;
  other.step_ = {};
  return other;
}

CoreState CoreState::copy_registers() const {
  CoreState other;
  other.registers_ = registers_;
  other.next_number_ = next_number_;
  return other;
}

void CoreState::append_changes(std::string& out, const CoreState& earlier,
                               size_t kept_calls) const {
  append_number(out, next_number_ - earlier.next_number_);
  append_number(out, task_ ? *task_ + 1 : 0);
  append_number(out, last_site_ != nullptr ? 1 : 0);
  if (last_site_ != nullptr) {
    append_number(out, last_site_->id);
  }
  append_number(out, kept_calls);
  append_number(out, calls_.depth() - kept_calls);
  for (const Call& call : calls_.inner().subspan(kept_calls)) {
    append_number(out, call.site->id);
    append_number(out, next_number_ - call.step);
    append_number(out, call.is_trap ? 1 : 0);
  }
  for (size_t name = 1; name < std::max(registers_.size(), earlier.registers_.size()); ++name) {
    const RegisterValue before = earlier.value_of(name);
    const RegisterValue now = value_of(name);
    if (now.size != before.size || (before.size != 0 && now != before)) {
      append_number(out, name);
      append_number(out, number_of_format(now.format) << size_bits | now.size);
      append_number(out, now.bits);
    }
  }
  append_number(out, zero_register);
}

void CoreState::read_changes(Cursor& cursor, const Catalog& catalog) {
  retire();
  next_number_ += cursor.uleb();
  const uint64_t task = cursor.uleb();
  task_ = task != 0 ? std::optional(task - 1) : std::nullopt;
  last_site_ = cursor.uleb() != 0 ? read_site(cursor, catalog) : nullptr;
  calls_.cut_to(read_number(cursor, UINT32_MAX));
  for (uint64_t left = read_number(cursor, cursor.remaining()); left > 0; --left) {
    const Call call{.site = read_site(cursor, catalog),
                    .step = next_number_ - cursor.uleb(),
                    .is_trap = cursor.uleb() != 0};
    if (call.site != nullptr) {
      calls_.push(call);
    }
  }
  while (const uint64_t name = read_number(cursor, catalog.registers().id_count() - 1)) {
    const uint64_t shape = cursor.uleb();
    const auto size = static_cast<uint8_t>(shape % (1 << size_bits));
    if (size > word_size) {
      cursor.fail();
      return;
    }
    const arch::Format format = format_numbered(shape >> size_bits, cursor);
    set(name, {.bits = cursor.uleb(), .size = size, .format = format});
  }
}

}  // namespace limn::trace
