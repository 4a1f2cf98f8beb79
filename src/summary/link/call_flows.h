#pragma once

#include <map>
#include <set>

#include "summary/link/flow.h"
#include "summary/link/pointer_table.h"

namespace limn::summary {

// Returns whether a caller shares the parameter itself, and not only what it points to.
inline bool is_shared_pointer(const Variable& parameter) {
  return parameter.has(Attribute::fortran_pointer) && parameter.has(Attribute::reference);
}

// A function's flows, with each end listed once.
class Flows {
 public:
  struct Group {
    Index holder = none;
    std::vector<Index> targets;
  };

  size_t size() const { return count_; }
  const std::vector<Flow::End>& ends() const { return ends_; }
  const std::vector<Group>& groups() const { return groups_; }  // Their indexes are of the ends.

  bool contains(const Flow& flow) const;
  void add(const Flow& flow);

 private:
  Index find_end(const Flow::End& end) const;
  Index add_end(const Flow::End& end);

  std::vector<Flow::End> ends_;
  std::vector<Group> groups_;
  size_t count_ = 0;
};

// Fills the table with the pointers that functions store, themselves and by their calls. A callee's
// flows are applied to each call's own arguments, so one caller's are never mixed with another's.
class CallFlows {
 public:
  // All three outlive it.
  CallFlows(const Program& program, Locations& locations, PointerTable& table);

  // Goes through the function once.
  void apply(Index function);

  // Works out the flows of the function that was last applied. Returns whether it has new ones.
  bool conclude();

 private:
  Index targets_of(const Value& value, uint8_t depth, Index members);
  Index locate(const Call& call, Flow::End end);
  void store(Index holders, Index targets);
  void apply_assignment(const Assignment& assignment);
  void apply_call(const Call& call);
  void apply_flows(const Call& call, const Flows& flows);
  const Flows& flows_of_library(const Function& callee, const Call& call);
  bool is_automatic(Index variable) const;
  bool is_private(Location location) const;
  Flow::End end_for(Index location) const;
  void add_flow(Index holder, Index target);
  Index add_flows_to(Index holder, Index targets);
  void add_flows_from(Index holder, Index targets, IndexMap& seen);
  void add_flows_of(Index variable, uint8_t depth);

  const Program& program_;
  Locations& locations_;
  PointerTable& table_;
  std::vector<Flows> flows_;                  // By function.
  std::vector<bool> is_called_from_outside_;  // By function.
  std::map<std::pair<const Call*, const Function*>, Flows> library_flows_;
  Flows unknown_flows_;

  // By function: the variables that it stores in, but that outlive it.
  std::vector<std::set<Index>> outer_holders_;

  // These keep work from being done twice.
  IndexMap noted_holders_;  // By function and set.
  IndexMap own_holders_;    // A number for each pair of a function and a holder.
  Index own_count_ = 0;
  IndexMap private_targets_;  // By that number and a set.

  Index function_ = none;
  std::vector<Index> ends_;  // The sets of a call's ends.
};

}  // namespace limn::summary
