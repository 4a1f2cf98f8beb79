#include "query/steps/profile.h"

#include <algorithm>
#include <set>

#include "base/host/parallel.h"
#include "query/inquiry.h"
#include "query/steps/signatures.h"

namespace limn::query {
namespace {

struct SiteSum {
  uint64_t count = 0;
  TileId tile;  // The first that has run it.
};

SiteSum join_sums(SiteSum left, SiteSum right) {
  if (left.count == 0 || right.count == 0) {
    return left.count != 0 ? left : right;
  }
  return {.count = left.count + right.count, .tile = std::min(left.tile, right.tile)};
}

std::vector<SiteSum> sum_counts(const Run& run, std::span<const trace::Chunk* const> chunks) {
  std::vector<std::vector<SiteSum>> sums(worker_count(),
                                         std::vector<SiteSum>(run.catalog().sites().size()));
  Inquiry::in_parallel(chunks.size(), [&](size_t index, size_t worker) {
    for (const SiteCount& each : count_sites(run.store(), *chunks[index])) {
      SiteSum& sum = sums[worker][each.site->id];
      sum = join_sums(sum, {.count = each.count, .tile = chunks[index]->summary.tile});
    }
  });
  for (const std::vector<SiteSum>& more : std::span(sums).subspan(1)) {
    std::ranges::transform(sums[0], more, sums[0].begin(), join_sums);
  }
  return sums[0];
}

// Adds up rows. An instruction counts once for a row, even if recursion was inlined into it.
class Table {
 public:
  void start_site(uint64_t count) {
    count_ = count;
    counted_.clear();
  }

  void add(const ProfileRow& row, bool is_own) {
    const Key key(row.place.file, row.place.line, row.place.function, row.callee);
    ProfileRow& sum = rows_.try_emplace(key, row).first->second;
    sum.tile = is_own && count_ != 0 && sum.own_count == 0 ? row.tile : sum.tile;
    sum.text = sum.text.empty() ? row.text : sum.text;
    sum.count += counted_.insert(key).second ? count_ : 0;
    sum.own_count += is_own ? count_ : 0;
  }

  std::vector<ProfileRow> sorted(uint64_t ProfileRow::* count) const {
    std::multimap<uint64_t, ProfileRow, std::greater<>> by_count;
    for (const auto& [key, row] : rows_) {
      if (row.*count != 0) {
        by_count.emplace(row.*count, row);
      }
    }
    std::vector<ProfileRow> rows;
    rows.reserve(by_count.size());
    for (const auto& [key, row] : by_count) {
      rows.push_back(row);
    }
    return rows;
  }

 private:
  using Key = std::tuple<std::string_view, uint32_t, std::string_view, std::string_view>;

  std::map<Key, ProfileRow> rows_;
  std::set<Key> counted_;
  uint64_t count_ = 0;
};

SourceLocation line_of(const SourceLocation& frame) {
  return {.function = frame.function, .file = frame.file, .line = frame.line};
}

}  // namespace

Profile profile_of(Run& run, std::span<const TileId> tiles) {
  Profile profile;
  std::vector<const trace::Chunk*> chunks;
  for (const TileId tile : tiles) {
    ProfileRow& row = profile.tiles.emplace_back(ProfileRow{.tile = tile});
    for (const trace::Chunk& chunk : run.trace_of(tile)->chunks) {
      chunks.push_back(&chunk);
      row.count += chunk.summary.count;
    }
    row.own_count = row.count;
    profile.total += row.count;
  }
  std::ranges::sort(profile.tiles, {},
                    [](const ProfileRow& row) { return std::pair(~row.count, row.tile); });

  Table functions;
  Table lines;
  Table calls;
  const std::vector<SiteSum> sums = sum_counts(run, chunks);
  std::vector<std::optional<TileId>> runners;
  std::ranges::transform(sums, std::back_inserter(runners), [](const SiteSum& sum) {
    return sum.count != 0 ? std::optional(sum.tile) : std::nullopt;
  });
  const auto all_frames = tell_overloads_apart(run, runners);
  const std::vector<SourceLocation> unknown(1);
  for (const trace::Site& site : run.catalog().sites()) {
    for (Table* table : {&functions, &lines, &calls}) {
      table->start_site(sums[site.id].count);
    }
    const std::vector<SourceLocation>& frames =
        all_frames[site.id].empty() ? unknown : all_frames[site.id];
    for (size_t depth = 0; depth < frames.size(); ++depth) {
      functions.add({.place = {.function = frames[depth].function}}, depth == 0);
      lines.add({.tile = sums[site.id].tile,
                 .place = line_of(frames[depth]),
                 .text = depth == 0 ? site.place->line_text : ""},
                depth == 0);
      if (depth != 0) {
        calls.add({.place = line_of(frames[depth]), .callee = frames[depth - 1].function},
                  depth == 1);
      }
    }
  }
  profile.functions = functions.sorted(&ProfileRow::count);
  profile.lines = lines.sorted(&ProfileRow::own_count);
  profile.inlined_calls = calls.sorted(&ProfileRow::count);
  return profile;
}

}  // namespace limn::query
