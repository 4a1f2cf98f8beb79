#pragma once

#include <optional>

#include "base/host/element.h"
#include "print/decoder.h"

// Searches through a run's records. "First" means in the lowest core, and there the earliest.
namespace limn::print {

// One value of a record.
struct Place {
  const PrintRecord* record = nullptr;
  size_t index = 0;

  // Within a tensor, or as `LIMN_CHECK_FINITE` counted, or among a format's values and then
  // within a vector; none for a scalar.
  std::vector<uint64_t> coordinates() const;
};

std::optional<Place> first_non_finite(Records records);

struct Difference {
  // One is null if only the other run has the record.
  const PrintRecord* first = nullptr;
  const PrintRecord* second = nullptr;
  std::optional<size_t> index;  // Of the value; nothing if the records cannot be compared.
};

// A record is paired with the one that has the same core, lane and prefix, and as many such before
// it. So it does not matter how lanes took turns, or on which lines the prints stand.
// Pointers differ from run to run, and are passed over. Strings are compared by their text.
std::optional<Difference> first_difference(Records first, Records second, Tolerance tolerance);

}  // namespace limn::print
