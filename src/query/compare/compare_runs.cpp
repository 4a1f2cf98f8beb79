#include "query/compare/compare_runs.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/host/text.h"
#include "query/inquiry.h"

namespace limn::query {
namespace {

// A tile whose program lacks the function never gets there.
std::vector<Address> find_starts(Run& first, Run& second, std::span<const TileId> tiles,
                                 const NamedAddress& start) {
  constexpr Address nowhere = ~Address{0};
  std::vector<Address> starts;
  if (const Address* address = std::get_if<Address>(&start)) {
    starts.assign(tiles.size(), *address);
    return starts;
  }
  const auto& name = std::get<std::string>(start);
  for (const TileId tile : tiles) {
    const std::optional<Address> found = find_symbol(first, tile, name);
    starts.push_back(found ? *found : find_symbol(second, tile, name).value_or(nowhere));
  }
  if (std::cmp_equal(std::ranges::count(starts, nowhere), starts.size())) {
    throw Error(
        fmt::format("no ELF file of these tiles has a function called '{}'; one that is "
                    "always inlined has no address of its own",
                    name));
  }
  return starts;
}

}  // namespace

std::vector<TileDiff> compare_runs(Run& first, Run& second, const RunComparison& comparison) {
  std::set<TileId> both;
  for (const Run* run : {&first, &second}) {
    std::ranges::copy(run->choose_tiles(comparison.tiles), std::inserter(both, both.end()));
  }
  const std::vector<TileId> tiles(both.begin(), both.end());
  const std::vector<Address> starts = comparison.start
                                          ? find_starts(first, second, tiles, *comparison.start)
                                          : std::vector<Address>();
  std::vector<TileDiff> diffs(tiles.size());
  Inquiry::in_parallel(tiles.size(), [&](size_t index, size_t /*worker*/) {
    const DiffOptions options{
        .ignores_counters = comparison.ignores_counters,
        .start = starts.empty() ? std::nullopt : std::optional(starts[index])};
    diffs[index] = compare_tile(first, second, tiles[index], options);
  });
  if (std::ranges::none_of(diffs, &TileDiff::was_compared)) {
    const Address* address = std::get_if<Address>(&*comparison.start);
    throw Error("neither trace gets to " +
                (address != nullptr ? to_hex(*address) : std::get<std::string>(*comparison.start)));
  }
  return diffs;
}

}  // namespace limn::query
