#include "print/findings.h"

#include <cmath>
#include <map>

#include "base/host/element.h"
#include "print/tensor_text.h"

namespace limn::print {
namespace {

std::optional<Difference> compare(const PrintRecord& first, const PrintRecord& second,
                                  Tolerance tolerance) {
  Difference difference{.first = &first, .second = &second};
  const size_t count = first.size();
  if (first.kind() != second.kind() || count != second.size() || first.shape() != second.shape() ||
      first.index() != second.index()) {
    return difference;
  }
  for (size_t index = 0; index < count; ++index) {
    if (!are_alike(first[index], second[index], tolerance)) {
      difference.index = index;
      return difference;
    }
  }
  return std::nullopt;
}

// Sets `lone` to the first record that has no partner, unless it is set.
std::optional<Difference> compare_core(Records first, Records second, Tolerance tolerance,
                                       std::optional<Difference>& lone) {
  struct Queue {
    std::vector<const PrintRecord*> records;
    size_t taken = 0;
  };
  std::map<std::pair<uint32_t, std::string_view>, Queue> partners;
  for (const PrintRecord& record : second) {
    partners[{record.lane(), record.prefix()}].records.push_back(&record);
  }
  for (const PrintRecord& record : first) {
    Queue& queue = partners[{record.lane(), record.prefix()}];
    if (queue.taken == queue.records.size()) {
      lone = lone.value_or(Difference{.first = &record});
    } else if (const auto difference = compare(record, *queue.records[queue.taken++], tolerance)) {
      return difference;
    }
  }
  const PrintRecord* unpaired = nullptr;
  for (const auto& [key, queue] : partners) {
    if (queue.taken < queue.records.size() &&
        (unpaired == nullptr || queue.records[queue.taken] < unpaired)) {
      unpaired = queue.records[queue.taken];
    }
  }
  if (unpaired != nullptr) {
    lone = lone.value_or(Difference{.second = unpaired});
  }
  return std::nullopt;
}

}  // namespace

std::vector<uint64_t> Place::coordinates() const {
  if (record->kind() == PrintRecord::Kind::format) {
    return {index};
  }
  return record->index() ? std::vector{*record->index()} : coordinates_of(*record, index);
}

std::optional<Place> first_non_finite(Records records) {
  for (const PrintRecord& record : records) {
    for (size_t index = 0, count = record.size(); index < count; ++index) {
      if (!is_finite(record[index])) {
        return Place{.record = &record, .index = index};
      }
    }
  }
  return std::nullopt;
}

// Values that differ say more than a print that one run lacks, which may only have been added
// since.
std::optional<Difference> first_difference(Records first, Records second, Tolerance tolerance) {
  std::optional<Difference> lone;
  while (!first.empty() || !second.empty()) {
    const uint32_t core = std::min(first.empty() ? UINT32_MAX : first[0].core(),
                                   second.empty() ? UINT32_MAX : second[0].core());
    if (const auto difference =
            compare_core(take_core(first, core), take_core(second, core), tolerance, lone)) {
      return difference;
    }
  }
  return lone;
}

}  // namespace limn::print
