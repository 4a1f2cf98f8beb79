#include "query/prints/print_search.h"

#include <fmt/format.h>

#include "base/host/text.h"

namespace limn::query {

std::optional<Error> doubt_empty_search(std::string_view what,
                                        std::span<const ChosenPrints> searched) {
  for (const ChosenPrints& each : searched) {
    if (each.all->has_lost_records()) {
      return Error(
          error_code::prints_lost, each.name,
          fmt::format("there is {} in the records that were kept, but some were lost", what));
    }
  }
  const ChosenPrints& first = searched.front();
  if (first.records.empty() && !first.all->records.empty()) {
    return Error(first.name, explain_no_records(*first.all));
  }
  return std::nullopt;
}

std::string explain_no_records(const print::Decoded& all) {
  const size_t count = all.records.size();
  return count == 0 ? "nothing was printed"
                    : "the filters leave none of its " + counted(count, "record");
}

}  // namespace limn::query
