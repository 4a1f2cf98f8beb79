#pragma once

#include <string>
#include <utility>

#include "trace/store/call_stack.h"
#include "trace/store/catalog.h"
#include "trace/store/step.h"

namespace limn::trace {

struct RegisterValue {
  uint64_t bits = 0;
  uint8_t size = 0;     // In bytes; 0 if the value is unknown.
  arch::Format format;  // The format in which the word was last written.

  bool operator==(const RegisterValue&) const = default;
};

// One tile's registers and calls, as its steps go by. The writer follows them to make checkpoints,
// and readers to get the values that are not stored.
class CoreState {
 public:
  CoreState() : registers_{{.size = sizeof(uint64_t)}} {}

  RegisterValue value_of(RegisterId name) const {
    return name < registers_.size() ? registers_[name] : RegisterValue();
  }
  const CallStack& calls() const { return calls_; }
  uint64_t next_number() const { return next_number_; }

  // Works out the next step from its site's stored values. The state is then as that instruction
  // finds it, and the step lasts until the next call.
  Step& enter(const Site& site, const uint64_t* values);

  // Does the work of `enter` and `retire` for the writer, which has no use for what a step reads,
  // in half the time. `visit` gets at least each access, message and write, but not the values that
  // arrive.
  template <typename Visit>
  void pass(const Site& site, const uint64_t* values, Visit visit);

  // Follows the calls to the next step's site ahead of that step, which then leaves them alone.
  void arrive_at(const Site& site);

  // Follows the calls and the step's number, and leaves the rest behind.
  void skip(const Site& site);

  // Says that the steps before number `next` have gone by, of which the last was at `last`. The
  // caller has followed their calls, and written their registers in place, all of which are known.
  void skip_to(const Site& last, uint64_t next) {
    last_site_ = &last;
    next_number_ = next;
  }
  RegisterValue* known_registers() { return registers_.data(); }

  // Applies the writes of the step that was entered, if that is still to do.
  void retire();

  // Appends how this differs from an `earlier` state; both are retired. The changes from a new
  // state are a checkpoint. The state has no outer calls, and its first `kept_calls` calls are left
  // out.
  void append_changes(std::string& out, const CoreState& earlier, size_t kept_calls) const;

  // Applies such changes. Fails the cursor if they are not sound.
  void read_changes(Cursor& cursor, const Catalog& catalog);

  void replace_calls(const LinkedCall* innermost) { calls_.assign(innermost); }

  // Returns a copy without the step that was entered.
  CoreState copy() const;

  // Returns a copy in which that step has been retired.
  CoreState retired_copy() const;

  // Copies only the registers and the step's number, which is all that `append_changes` compares.
  CoreState copy_registers() const;

 private:
  // Returns the address of the step's trap, if it has one.
  std::optional<Address> start_step(const Site& site, const uint64_t*& values);
  void add_index(const Slot& slot, Use& use) const;
  Use take(const Site& site, const Slot& slot, const uint64_t*& values) const;
  void set(const Use& use);
  void set(RegisterId name, RegisterValue value);
  void forget_registers() { registers_.resize(zero_register + 1); }
  void replay_arrivals();

  std::vector<RegisterValue> registers_;
  CallStack calls_;
  std::optional<uint64_t> task_;
  const Site* last_site_ = nullptr;
  uint64_t next_number_ = 0;

  Step step_;
  std::vector<Use> uses_;
};

// The rest runs for every instruction that is written or read, so it is to be inlined.

// A boxed single is kept without its box, so a slot that reads all 8 bytes gets the box back.
inline uint64_t as_seen_by(const Slot& slot, RegisterValue value) {
  const bool is_boxed = slot.may_be_boxed && value.size == sizeof(float);
  return low_bytes(value.bits >> (8 * slot.first_byte), slot.size) | (is_boxed ? arch::nan_box : 0);
}

inline RegisterValue as_register(const Use& use) {
  return {.bits = use.value,
          .size = use.has_value ? use.slot->size : uint8_t{0},
          .format = use.slot->format};
}

inline void CoreState::set(RegisterId name, RegisterValue value) {
  if (name >= registers_.size()) [[unlikely]] {
    registers_.resize(name + 1);
  }
  if (name != zero_register) {
    registers_[name] = value;
  }
}

inline void CoreState::set(const Use& use) {
  if (use.slot->source != Slot::Source::replayed) {
    set(use.slot->name, as_register(use));
  } else if (use.kind() == Operand::Kind::write && use.slot->name < registers_.size()) {
    registers_[use.slot->name].format = use.slot->format;
  }
}

inline void CoreState::arrive_at(const Site& site) {
  if (last_site_ != nullptr) {
    follow(calls_, *std::exchange(last_site_, nullptr), next_number_ - 1, site);
  }
}

inline void CoreState::skip(const Site& site) {
  arrive_at(site);
  last_site_ = &site;
  ++next_number_;
}

inline std::optional<Address> CoreState::start_step(const Site& site, const uint64_t*& values) {
  skip(site);
  if (site.has(Site::starts_task)) {
    task_ = *values++;
  }
  return site.has(Site::has_trap_address) ? std::optional(*values++) : std::nullopt;
}

inline Use CoreState::take(const Site& site, const Slot& slot, const uint64_t*& values) const {
  Use use{.slot = &slot};
  if (slot.base) {
    const RegisterValue base = value_of(*slot.base);
    use.has_address = base.size != 0;
    use.address = low_bytes(base.bits + slot.offset, site.address_size);
    if (slot.index != zero_register) {
      add_index(slot, use);
    }
  } else if (!slot.is_register()) {
    use.has_address = true;
    use.address = *values++;
  }
  if (slot.source == Slot::Source::stored) {
    use.has_value = true;
    use.value = *values++;
  } else if (slot.source == Slot::Source::replayed) {
    const RegisterValue value = value_of(slot.name);
    use.has_value = value.size != 0;
    use.value = as_seen_by(slot, value);
  } else if (slot.source == Slot::Source::constant) {
    use.has_value = true;
    use.value = slot.constant;
  }
  return use;
}

template <typename Visit>
void CoreState::pass(const Site& site, const uint64_t* values, Visit visit) {
  start_step(site, values);
  bool is_to_forget = site.has(Site::hides_writes);
  for (const Slot& slot : std::span(site.slots).subspan(site.plain_reads)) {
    const Use use = take(site, slot, values);
    if (slot.kind == Operand::Kind::write && std::exchange(is_to_forget, false)) {
      forget_registers();
    }
    if (slot.is_register()) {
      set(use);
    }
    visit(use);
  }
  if (is_to_forget) {
    forget_registers();
  }
}

}  // namespace limn::trace
