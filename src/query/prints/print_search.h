#pragma once

#include "base/host/error.h"
#include "print/decoder.h"

namespace limn::query {

// The records that a filter has left of some prints.
struct ChosenPrints {
  std::string name;
  const print::Decoded* all = nullptr;
  print::Records records;
};

// A search that has found nothing proves nothing if records were lost, or if the filter left none.
// Returns the error for those cases. `what` is the claim, such as `no difference`.
std::optional<Error> doubt_empty_search(std::string_view what,
                                        std::span<const ChosenPrints> searched);

// Says why none of the records was chosen.
std::string explain_no_records(const print::Decoded& all);

}  // namespace limn::query
