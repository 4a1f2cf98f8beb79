#pragma once

#include "trace/store/catalog.h"

namespace limn::trace {

// A slot of a site that is being made.
struct DraftSlot : Slot {
  uint16_t operand = 0;  // The record's operand that has what it stores.
  int32_t distance = 0;  // An address that it stores is this far from that operand's.
  bool has_meaning = false;
};

// Adds to a site what its instruction means, beyond what the log says: its flow, its marks, and
// slots for the operands that the log leaves out. `slots` has one for each of the record's
// operands, and stays in no order. `logged` says which writes are among them.
void add_meaning(Site& site, std::vector<DraftSlot>& slots, const arch::Meaning& meaning,
                 const Record& record, Record::Writes logged, Catalog& catalog);

}  // namespace limn::trace
