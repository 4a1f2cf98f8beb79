#pragma once

#include "summary/loops/judgement.h"

// What a directive must say for a parallel loop to run on a device.
namespace limn::summary::loops {

// Data that has to be on the device.
struct Transfer {
  enum class Direction : uint8_t { in, out, both };

  Direction direction = Direction::both;
  const Path* path = nullptr;  // One of the accesses to it.
  std::string text;            // With its section, if it needs one.
  bool has_section = false;
  std::vector<std::string> holders;  // The structures that lead to it, the outermost first.
  bool is_within_holder = false;     // A copy of the last of those has it.
};

struct Clauses {
  std::vector<std::string> privates;
  std::vector<std::string> last_privates;
  bool keeps_last_pointer = false;  // One of those would be given an address on the device.
  std::map<std::string, std::vector<std::string>> reductions;  // By operator.
  size_t collapse = 1;
  std::vector<Transfer> transfers;

  std::vector<Index> routines;      // The callees that are not yet declared for the device.
  std::vector<Index> callees_data;  // The variables that they use by name, likewise.
  std::vector<std::string>
      members;  // Those whose data a copy of their structure does not take along.
  std::vector<std::string> needs;  // What no clause can say.

  std::vector<std::string> texts_of(Transfer::Direction direction) const;
};

// The judgement is the loop's, and says that it is parallel. The region is all that runs on the
// device, which may be more than the loop.
Clauses find_clauses(const JudgingContext& context, const LoopRun& loop, const Judgement& judgement,
                     const LoopRun& region);

// In transfers.cpp. It adds to the transfers, the callees' data, the members and the needs.
void find_transfers(const JudgingContext& context, const LoopRun& loop, const Judgement& judgement,
                    Clauses& clauses);

}  // namespace limn::summary::loops
