#pragma once

#include "trace/site_meaning.h"

namespace limn::trace {

// Joins the loads and stores that the instruction makes to those that the record has. The slots
// that are added store no value.
void add_access_slots(std::vector<DraftSlot>& slots, const arch::Meaning& meaning,
                      const Record& record, Catalog& catalog);

}  // namespace limn::trace
