#pragma once

#include "rundir/update.h"
#include "rundir/value_file.h"

// The values that are set in the initial image. These functions throw `Error`.
namespace limn::rundir {

struct GivenValues {
  const SymbolArray& array;
  ValueFile& file;
};

// Stages an initial image with the given values, each over those before it, and returns the
// manifest that goes with it. `directory` is the one that is being updated.
Manifest stage_values(const Directory& directory, std::span<const GivenValues> given,
                      const Update& update);

// Takes all set values out of a manifest.
void forget_values(Manifest& manifest);

struct CarriedValues {
  std::vector<std::string> kept;
  std::vector<std::string> dropped;
};

// Gives a new build, whose files are staged, the values that were set in the earlier one.
// A symbol keeps them if it has the same type on the same tiles.
CarriedValues carry_values(const Update& update, Manifest& manifest);

}  // namespace limn::rundir
