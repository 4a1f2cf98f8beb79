#include "print/findings.h"

#include <cmath>
#include <map>

#include "base/host/element.h"
#include "print/tensor_text.h"

namespace limn::print {
namespace {

std::vector<PrintArgument> compounds_of(const PrintRecord& record) {
  std::vector<PrintArgument> compounds;
  if (may_have_compounds(record)) {
    compounds = record.arguments();
    std::erase_if(compounds, [](const PrintArgument& each) {
      return each.form == PrintArgument::Form::scalar;
    });
  }
  return compounds;
}

bool have_same_place(const PrintArgument& first, const PrintArgument& second) {
  return first.first == second.first && first.size == second.size &&
         first.is_string() == second.is_string();
}

bool have_same_text(const PrintArgument& first, const PrintArgument& second) {
  return first.form == second.form && first.text == second.text && first.is_cut == second.is_cut;
}

std::optional<Difference> compare(const PrintRecord& first, const PrintRecord& second,
                                  Tolerance tolerance) {
  Difference difference{.first = &first, .second = &second};
  const size_t count = first.size();
  const std::vector<PrintArgument> ours = compounds_of(first);
  const std::vector<PrintArgument> theirs = compounds_of(second);
  if (first.kind() != second.kind() || count != second.size() || first.shape() != second.shape() ||
      first.index() != second.index() || !std::ranges::equal(ours, theirs, have_same_place)) {
    return difference;
  }
  const auto other_text = std::ranges::mismatch(ours, theirs, have_same_text).in1;
  const size_t end = other_text != ours.end() ? other_text->first : count;
  size_t index = 0;
  while (index < end && are_alike(first[index], second[index], tolerance)) {
    ++index;
  }
  difference.index = index;
  return index < count ? std::optional(difference) : std::nullopt;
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
    const std::vector<PrintArgument> arguments = record->arguments();
    const auto found = std::ranges::upper_bound(arguments, index, {}, &PrintArgument::first) - 1;
    const auto field = static_cast<uint64_t>(found - arguments.begin());
    return found->form == PrintArgument::Form::vector
               ? std::vector<uint64_t>{field, index - found->first}
               : std::vector{field};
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
