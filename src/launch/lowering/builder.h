#pragma once

#include "launch/engine/frame.h"
#include "launch/engine/loops.h"

namespace limn::engine {

using Values = std::vector<Value>;
using Action = std::function<void(Frame&)>;

// Puts a kernel's steps together, and finds room for their values. Its calls throw `Error`.
class Builder {
 public:
  using Label = size_t;

  explicit Builder(Kernel& kernel) : kernel_(kernel) {}

  Kernel& kernel() { return kernel_; }

  // The next steps and errors are at this place.
  void set_place(const Place& place);
  const Place& place() const { return kernel_.places[site_]; }
  [[noreturn]] void refuse(std::string_view problem) const;
  void require(bool holds, std::string_view problem = "its operands do not fit") const;

  Value make(Type type);

  // Returns some of a value's lanes as another type of the same lane size. Nothing is copied.
  Value view(const Value& value, Type type, uint64_t first = 0) const;

  // The action may touch only these values. `results` lose their marks before it runs.
  void emit(const Values& operands, const Values& results, Action action);

  Value constant(const Type& type, uint64_t bits);

  // Sets all targets at once, so a source may be one of them.
  void assign(const Values& targets, Values sources);

  Label make_label();
  void put_label(Label label);
  void jump(Label label);
  void jump_unless(const Value& condition, Label label);

  // Goes round a loop that may wait for another program.
  void repeat(Label label);

  // These tell where pointers come from, and which are stored through. `emit` takes its results for
  // kin of its operands.
  void note_kin(const Value& first, const Value& second);
  void note_made_from_address(const Value& pointers);
  void note_written(const Value& pointers);

  void note_atomic(const Value& result) { atomic_results_.push_back(result.storage); }

  // `parameters` are the values of the kernel's own.
  void finish(const Values& parameters);

 private:
  struct Storage {
    uint64_t lanes = 0;
    uint64_t lane_size = 0;
    Range steps = {UINT64_MAX, 0};  // The steps between which it must keep its lanes.
    uint32_t kin = 0;               // Pointers that may come from one tensor lead to one storage.
  };

  uint32_t root_of(uint32_t storage);
  void emit_jump(const Values& operands, Label label, Action action);
  void extend_over_loops();
  void place_storages();

  Kernel& kernel_;
  Site site_ = 0;
  std::map<Place, Site> sites_;
  std::vector<Storage> storages_{1};  // The first is the kin of all pointers made from addresses.
  std::vector<std::pair<size_t, Label>> jumps_;
  std::vector<uint32_t> written_;
  std::vector<uint32_t> atomic_results_;
};

}  // namespace limn::engine
