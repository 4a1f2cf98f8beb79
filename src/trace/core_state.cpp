#include "trace/core_state.h"

#include <algorithm>

#include "trace/numbers.h"

namespace limn::trace {
namespace {

using Kind = Operand::Kind;
using Source = Slot::Source;

RegisterValue as_register(const Use& use) {
  return {.bits = use.value, .size = use.has_value ? use.slot->size : uint8_t{0}};
}

// RISC-V fills the rest of a wide float register with ones when it holds a narrow float.
uint64_t as_seen_by(const Slot& slot, RegisterValue value) {
  const bool is_boxed = slot.float_size == 8 && value.size == 4;
  return low_bytes(value.bits, slot.size) | (is_boxed ? uint64_t{UINT32_MAX} << 32 : 0);
}

const Site* read_site(Cursor& cursor, const Catalog& catalog) {
  const uint64_t id = cursor.uleb();
  if (id >= catalog.sites().size()) {
    cursor.fail();
    return nullptr;
  }
  return &catalog.sites()[id];
}

}  // namespace

void CoreState::set(RegisterId name, RegisterValue value) {
  if (name >= registers_.size()) [[unlikely]] {
    registers_.resize(name + 1);
  }
  if (name != zero_register) {
    registers_[name] = value;
  }
}

// This runs for every instruction that is written or read.
Step& CoreState::enter(const Site& site, const uint64_t* values) {
  retire();
  if (last_site_ != nullptr) {
    follow(calls_, *last_site_, next_number_ - 1, site);
  }
  last_site_ = &site;
  if (site.has(Site::starts_task)) {
    task_ = *values++;
  }
  if (uses_.size() < site.slots.size()) {
    uses_.resize(site.slots.size());
  }
  bool has_arrivals = false;
  Use* use = uses_.data();
  for (const Slot& slot : site.slots) {
    *use = {.slot = &slot};
    if (slot.base) {
      const RegisterValue base = value_of(*slot.base);
      use->has_address = base.size != 0;
      use->address = low_bytes(base.bits + slot.offset, site.address_size);
    } else if (!slot.is_register()) {
      use->has_address = true;
      use->address = *values++;
    }
    if (slot.source == Source::stored) {
      use->has_value = true;
      use->value = *values++;
    } else if (slot.source == Source::replayed) {
      const RegisterValue value = value_of(slot.name);
      use->has_value = value.size != 0;
      use->value = as_seen_by(slot, value);
      has_arrivals = has_arrivals || slot.comes_in();
    }
    if (slot.is_register() && slot.kind != Kind::write && slot.source != Source::replayed) {
      set(slot.name, as_register(*use));
    }
    ++use;
  }
  step_ = {.site = &site, .number = next_number_++, .task = task_, .uses = {uses_.data(), use}};
  if (has_arrivals) {
    replay_arrivals();
  }
  return step_;
}

// What a load brings is what it writes to its register.
void CoreState::replay_arrivals() {
  const Use& last = step_.uses.back();
  for (Use& use : std::span(uses_).first(step_.uses.size())) {
    if (use.slot->comes_in() && use.slot->source == Source::replayed) {
      use.has_value =
          last.has_value && last.kind() == Kind::write && last.slot->name == use.slot->name;
      use.value = as_seen_by(*use.slot, as_register(last));
    }
  }
}

void CoreState::retire() {
  if (step_.site != nullptr && std::exchange(step_.site, nullptr)->has(Site::hides_writes)) {
    registers_.resize(zero_register + 1);
  }
  for (; !step_.uses.empty() && step_.uses.back().kind() == Kind::write;
       step_.uses = step_.uses.first(step_.uses.size() - 1)) {
    if (const Use& use = step_.uses.back(); use.slot->source != Source::replayed) {
      set(use.slot->name, as_register(use));
    }
  }
}

CoreState CoreState::copy() const {
  CoreState other = *this;
  other.step_ = {};
  return other;
}

void CoreState::append_changes(std::string& out, const CoreState& earlier) const {
  append_number(out, next_number_ - earlier.next_number_);
  append_number(out, task_ ? *task_ + 1 : 0);
  append_number(out, last_site_ != nullptr ? 1 : 0);
  if (last_site_ != nullptr) {
    append_number(out, last_site_->id);
  }
  const auto first_new = std::ranges::mismatch(calls_, earlier.calls_).in1;
  append_number(out, first_new - calls_.begin());
  append_number(out, calls_.end() - first_new);
  for (const Call& call : std::span(first_new, calls_.end())) {
    append_number(out, call.site->id);
    append_number(out, next_number_ - call.step);
    append_number(out, call.is_trap ? 1 : 0);
  }
  for (size_t name = 1; name < std::max(registers_.size(), earlier.registers_.size()); ++name) {
    const RegisterValue before = earlier.value_of(name);
    const RegisterValue now = value_of(name);
    if (now.size != before.size || (before.size != 0 && now != before)) {
      append_number(out, name);
      append_number(out, now.size);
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
  calls_.resize(read_number(cursor, calls_.size()));
  for (uint64_t left = read_number(cursor, max_call_depth - calls_.size()); left > 0; --left) {
    const Call call{.site = read_site(cursor, catalog),
                    .step = next_number_ - cursor.uleb(),
                    .is_trap = cursor.uleb() != 0};
    if (call.site != nullptr) {
      calls_.push_back(call);
    }
  }
  while (const uint64_t name = read_number(cursor, catalog.registers().size() - 1)) {
    const auto size = static_cast<uint8_t>(read_number(cursor, sizeof(uint64_t)));
    set(name, {.bits = cursor.uleb(), .size = size});
  }
}

}  // namespace limn::trace
