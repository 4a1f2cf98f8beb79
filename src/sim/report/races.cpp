#include "sim/report/races.h"

#include <fmt/format.h>

#include <ranges>

#include "sim/report/tile_end.h"

namespace limn::sim {
namespace {

constexpr size_t most_suspects = 64;
constexpr size_t most_named_variables = 8;

// One tile at the end of both schedules.
struct EndPair {
  bool has_same_ending() const {
    return first.state == second.state && first.reason.text == second.reason.text;
  }
  bool has_same_results() const {
    return has_same_ending() && first.prints == second.prints &&
           first.variable_digests == second.variable_digests;
  }
  bool has_same_starts() const {
    return first.history.starts_digest == second.history.starts_digest;
  }

  // Another order is often harmless. It is surely not where a tile has made something else of the
  // same words. Returns 0 for such a tile, and more for those that are less likely to be the cause.
  int innocence() const {
    if (has_same_results() && first.history.sent_digests == second.history.sent_digests) {
      return 2;
    }
    return first.history.received_digests == second.history.received_digests ? 0 : 1;
  }

  TileEnd first;
  TileEnd second;
};

// Returns the tiles that differ in any way.
std::vector<EndPair> pair_ends(const Outcome& first, const Outcome& second) {
  std::vector<EndPair> pairs;
  TileEnds others(second.ends);
  for (TileEnds own(first.ends); std::optional<TileEnd> end = own.next();) {
    EndPair pair{.first = std::move(*end), .second = others.next().value_or(TileEnd())};
    if (!pair.has_same_results() || !pair.has_same_starts()) {
      pairs.push_back(std::move(pair));
    }
  }
  return pairs;
}

std::vector<std::string> list_differences(const EndPair& pair, const Program& program) {
  std::vector<std::string> differences;
  const std::vector<uint64_t>& digests = pair.first.variable_digests;
  for (size_t index = 0; index < digests.size(); ++index) {
    if (digests[index] != pair.second.variable_digests[index] &&
        differences.size() < most_named_variables) {
      differences.push_back(fmt::format("`{}`", program.map().symbols[index].name));
    }
  }
  if (pair.first.prints != pair.second.prints) {
    differences.emplace_back("its prints");
  }
  if (!pair.has_same_ending()) {
    const std::string& reason = pair.second.reason.text;
    differences.push_back(fmt::format("its ending, which with that seed is: {}",
                                      reason.empty() ? "finished" : reason));
  }
  return differences;
}

std::optional<rundir::Race::Start> start_number(size_t index, const TileEnd& end,
                                                const Program& program, TextPool& texts) {
  if (index >= end.history.starts.size()) {
    return std::nullopt;
  }
  const auto [task, time] = end.history.starts[index];
  const Address entry = program.tasks()[task].entry;
  rundir::Race::Start start{.function = {{.function = texts.keep(program.name_at(entry))}, entry},
                            .time = time};
  ScratchList<symbolize::FrameView> frames(program.module().arena());
  program.module().resolve(entry, frames);
  if (!frames.empty() && frames.back().entry) {
    const symbolize::FrameView definition = symbolize::definition_of(frames.back().entry);
    start.function.file = texts.keep(definition.file.path);
    start.function.line = definition.line;
  }
  return start;
}

}  // namespace

std::vector<uint32_t> find_suspects(const Outcome& first, const Outcome& second) {
  const std::vector<EndPair> pairs = pair_ends(first, second);
  const auto differing = std::ranges::find_if_not(pairs, &EndPair::has_same_results);
  if (differing == pairs.end()) {
    return {};
  }
  std::set<std::pair<int, uint32_t>> by_innocence;
  for (const EndPair& pair : pairs) {
    if (!pair.has_same_starts()) {
      by_innocence.emplace(pair.innocence(), pair.first.index);
    }
  }
  std::set<uint32_t> suspects = {differing->first.index};
  for (const auto& [innocence, tile] : by_innocence | std::views::take(most_suspects)) {
    suspects.insert(tile);
  }
  return {suspects.begin(), suspects.end()};
}

rundir::Race describe_race(const Outcome& first, const Outcome& second, TextPool& texts) {
  rundir::Race race;
  const EndPair* differing = nullptr;
  std::pair<int, uint64_t> best = {INT32_MAX, 0};
  const std::vector<EndPair> pairs = pair_ends(first, second);
  for (const EndPair& pair : pairs) {
    differing = differing == nullptr && !pair.has_same_results() ? &pair : differing;
    const std::vector<History::Start>& own = pair.first.history.starts;
    const std::vector<History::Start>& other = pair.second.history.starts;
    const auto [left, right] =
        std::ranges::mismatch(own, other, {}, &History::Start::task, &History::Start::task);
    const std::pair rank(pair.innocence(), left != own.end() ? left->time : never);
    if ((left == own.end() && right == other.end()) || rank >= best) {
      continue;
    }
    best = rank;
    const Program& program = first.program_on(pair.first.index);
    race.tile = pair.first.index;
    race.starts_before = left - own.begin();
    race.this_run = start_number(race.starts_before, pair.first, program, texts);
    race.other_run = start_number(race.starts_before, pair.second, program, texts);
  }
  const auto at_race =
      std::ranges::find(pairs, race.tile, [](const EndPair& pair) { return pair.first.index; });
  differing = at_race != pairs.end() && !at_race->has_same_results() ? &*at_race : differing;
  if (differing != nullptr) {
    race.differing_tile = differing->first.index;
    race.differences = list_differences(*differing, first.program_on(race.differing_tile));
  }
  return race;
}

}  // namespace limn::sim
