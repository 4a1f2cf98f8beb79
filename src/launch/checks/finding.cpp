#include "launch/checks/finding.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "base/host/error.h"
#include "base/host/text.h"
#include "debuginfo/model/source_files.h"

namespace limn::engine {
namespace {

constexpr size_t longest_quoted_line = 200;

using NamedCheck = std::pair<std::string_view, bool Checks::*>;
constexpr auto named_checks =
    std::to_array<NamedCheck>({{"bounds", &Checks::bounds},
                               {"races", &Checks::races},
                               {"asserts", &Checks::asserts},
                               {"division", &Checks::division},
                               {"nan", &Checks::nan},
                               {"uninitialised", &Checks::uninitialised}});

std::string describe_program(uint32_t program, GridPoint grid) {
  const auto [x, y, z] = program_id_of(program, grid);
  if (grid[2] > 1) {
    return fmt::format("program ({}, {}, {})", x, y, z);
  }
  return grid[1] > 1 ? fmt::format("program ({}, {})", x, y) : fmt::format("program {}", x);
}

std::string quote_line(const Place& place) {
  debuginfo::SourceFiles sources("");
  const auto line = debuginfo::find_line(sources.lines_of(place.file), place.line);
  return line ? "\n    " + printable(trimmed(*line).substr(0, longest_quoted_line)) : "";
}

}  // namespace

Checks Checks::parse(std::string_view text) {
  Checks checks;
  text = trimmed(text);
  for (const auto& [name, check] : named_checks) {
    checks.*check = text.empty() || text.starts_with('-');
  }
  for (const auto part : std::views::split(text, ',')) {
    const std::string word = lower_case(trimmed({part.begin(), part.end()}));
    const std::string_view wanted = std::string_view(word).substr(word.starts_with('-') ? 1 : 0);
    if (wanted != "all" && wanted != "none" &&
        std::ranges::count(named_checks, wanted, &NamedCheck::first) == 0) {
      throw Error(error_code::wrong_usage,
                  fmt::format("LIMN_CHECKS: there is no check '{}'; there are all, none, {}",
                              wanted, joined(std::views::keys(named_checks), ", ")));
    }
    for (const auto& [name, check] : named_checks) {
      if (wanted == name || wanted == "all") {
        checks.*check = !word.starts_with('-');
      }
    }
  }
  return checks;
}

Checks Checks::from_environment() {
  const char* text = std::getenv("LIMN_CHECKS");
  return parse(text != nullptr ? text : "");
}

std::string at_place(const Place& place, std::string_view text) {
  return printable(fmt::format("{}:{}: {}", from_working_folder(place.file), place.line, text)) +
         quote_line(place);
}

GridPoint program_id_of(uint32_t program, GridPoint grid) {
  return {program % grid[0], program / grid[0] % grid[1], program / grid[0] / grid[1]};
}

std::string describe_finding(const Finding& finding, std::string_view kernel,
                             std::span<const Place> places, GridPoint grid) {
  const std::string lane = finding.lane.empty() ? "" : ", lane " + bracketed(finding.lane);
  std::string text =
      at_place(places[finding.site],
               fmt::format("{}, {}{}: {}", kernel, describe_program(finding.program, grid), lane,
                           finding.text));
  if (const auto& cause = finding.cause) {
    const std::string who = cause->program ? describe_program(*cause->program, grid) + " " : "";
    text += "\n" + at_place(places[cause->site], who + cause->text);
  }
  return text;
}

}  // namespace limn::engine
