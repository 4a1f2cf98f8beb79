#include "cli/terminal/value_diff_text.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/host/text.h"
#include "cli/terminal/console.h"
#include "query/steps/step_text.h"

namespace limn::cli {
namespace {

using query::TileValueDiff;

void append_side(std::string& out, const TileValueDiff& diff, const TileValueDiff::Side& side,
                 const Palette& palette) {
  constexpr size_t most_frames = 8;
  if (!side.step && side.value) {
    out += ": starts with " + query::describe_element(side.value) + "\n";
    return;
  }
  if (!side.step) {
    out += diff.kind == TileValueDiff::Kind::message ? ": sends no such word\n"
                                                     : ": has no such write\n";
    return;
  }
  out += fmt::format(": {} at step {}\n", query::describe_element(side.value),
                     side.step->step().number);
  for (size_t number = 0; number < std::min(side.stack.size(), most_frames); ++number) {
    query::append_stack_frame(out, number, side.stack[number], palette);
  }
  if (side.stack.size() > most_frames) {
    out += "     ... " + counted(side.stack.size() - most_frames, "more frame") + "\n";
  }
}

}  // namespace

std::string value_diffs_as_text(std::array<const query::Run*, 2> runs,
                                std::span<const TileValueDiff> diffs, const Palette& palette) {
  constexpr size_t most_shown = 4;
  std::multimap<uint64_t, const TileValueDiff*> by_time;
  for (const TileValueDiff& diff : diffs) {
    if (!diff.what.empty()) {
      by_time.emplace(diff.time, &diff);
    }
  }
  std::string text;
  size_t shown = 0;
  for (auto each = by_time.begin(); each != by_time.end() && shown++ < most_shown; ++each) {
    const TileValueDiff& diff = *each->second;
    palette.append(
        text, Ink::error,
        fmt::format("tile {}: {} differs", diff.tile.rect().describe(), printable(diff.what)));
    text += '\n';
    for (size_t index = 0; index < runs.size(); ++index) {
      palette.append(text, Ink::function, runs[index]->directory().path());
      append_side(text, diff, diff.sides[index], palette);
    }
    text += '\n';
  }
  return text;
}

void conclude_value_diffs(std::span<const TileValueDiff> diffs) {
  constexpr size_t most_names = 8;
  uint64_t values = 0;
  std::set<std::string> all_left_out;
  for (const TileValueDiff& diff : diffs) {
    values += diff.compared_values;
    all_left_out.insert(diff.not_compared.begin(), diff.not_compared.end());
  }
  std::vector<std::string> left_out(all_left_out.begin(), all_left_out.end());
  if (left_out.size() > most_names) {
    left_out.resize(most_names);
    left_out.push_back(fmt::format("and {} more", all_left_out.size() - most_names));
  }
  if (!left_out.empty()) {
    print_warning("not compared: " + printable(joined(left_out, ", ")));
  }
  const auto count_of = [&](TileValueDiff::Kind kind) -> size_t {
    return std::ranges::count(diffs, kind, &TileValueDiff::kind);
  };
  const size_t cut = count_of(TileValueDiff::Kind::cut) + count_of(TileValueDiff::Kind::unknown);
  const size_t equal = count_of(TileValueDiff::Kind::none);
  const std::string of_all = " of " + counted(diffs.size(), "tile");
  const std::string agreement = "the builds agree in " + counted(values, "value");
  if (cut + equal != diffs.size()) {
    print_error(fmt::format("the values differ on {}{}", diffs.size() - cut - equal, of_all));
  } else if (cut != 0) {
    print_error(fmt::format("{}, but the rest is unknown: a trace lacks steps or values on {}{}",
                            agreement, cut, of_all));
  } else if (values == 0) {
    print_error(
        "the traces have no sent word and no write to a global variable that can be compared");
  } else {
    print_status(agreement);
  }
}

}  // namespace limn::cli
