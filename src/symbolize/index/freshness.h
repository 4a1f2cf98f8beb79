#pragma once

#include "symbolize/index/checked_file.h"
#include "symbolize/module.h"

// A build id does not always cover the debug info, and better debug info may be installed later. So
// an index also records what it was made from.
namespace limn::symbolize::index {

Provenance provenance_of(const Module::Files& files);

// Returns whether the index has the answers that the files would give, or else better ones than
// files without DWARF can. Their build ids are the same.
bool is_fresh(const CheckedFile& index, const Module::Files& files);

}  // namespace limn::symbolize::index
