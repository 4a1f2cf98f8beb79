#pragma once

#include <string>

#include "trace/call_stack.h"
#include "trace/catalog.h"
#include "trace/step.h"

namespace limn::trace {

struct RegisterValue {
  uint64_t bits = 0;
  uint8_t size = 0;  // 0 if it is unknown.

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

  // Applies the writes of the step that was entered, if that is still to do.
  void retire();

  // How this differs from an `earlier` state; both are retired. From a new one, it is a checkpoint.
  void append_changes(std::string& out, const CoreState& earlier) const;

  // Fails the cursor if they are not sound.
  void read_changes(Cursor& cursor, const Catalog& catalog);

  // Without the step that was entered.
  CoreState copy() const;

 private:
  void set(RegisterId name, RegisterValue value);
  void replay_arrivals();

  std::vector<RegisterValue> registers_;
  CallStack calls_;
  std::optional<uint64_t> task_;
  const Site* last_site_ = nullptr;
  uint64_t next_number_ = 0;

  Step step_;
  std::vector<Use> uses_;
};

}  // namespace limn::trace
