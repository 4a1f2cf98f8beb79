#include "query/steps/site_index.h"

#include <algorithm>

#include "query/inquiry.h"
#include "trace/store/chunk_reader.h"
#include "trace/store/numbers.h"

namespace limn::query {
namespace {

std::vector<SiteCount> read_counts(const trace::Store& store, const trace::Chunk& chunk) {
  std::vector<SiteCount> counts;
  Cursor cursor(as_bytes(chunk.summary.site_counts), ByteOrder::little);
  uint64_t id = 0;
  while (!cursor.at_end()) {
    id += trace::unfold_sign(cursor.uleb());
    const auto count = static_cast<uint32_t>(trace::read_number(cursor, chunk.summary.count));
    const auto depth = static_cast<uint32_t>(trace::read_number(cursor, UINT32_MAX));
    if (cursor.failed() || id >= store.catalog().sites().size()) {
      store.refuse(chunk);
    }
    counts.push_back({.site = &store.catalog().sites()[id], .count = count, .least_depth = depth});
  }
  return counts;
}

std::vector<SiteCount> count_by_replaying(const trace::Store& store, const trace::Chunk& chunk) {
  std::vector<SiteCount> counts;
  std::vector<uint32_t> places(store.catalog().sites().size());  // In `counts`, plus 1.
  trace::ChunkReader reader(store, chunk);
  while (const trace::Site* site = reader.next_site()) {
    const auto depth = static_cast<uint32_t>(reader.state().calls().depth());
    if (places[site->id] == 0) {
      counts.push_back({.site = site, .least_depth = depth});
      places[site->id] = counts.size();
    }
    SiteCount& own = counts[places[site->id] - 1];
    ++own.count;
    own.least_depth = std::min(own.least_depth, depth);
  }
  return counts;
}

}  // namespace

std::vector<SiteCount> count_sites(const trace::Store& store, const trace::Chunk& chunk) {
  Inquiry::advance(chunk.summary.count);
  return chunk.summary.site_counts.empty() ? count_by_replaying(store, chunk)
                                           : read_counts(store, chunk);
}

std::span<const SiteCount> SiteIndex::of(const trace::Chunk& chunk) {
  return chunks_.get(&chunk, [&] { return count_sites(store_, chunk); });
}

std::shared_ptr<const std::vector<Position>> SiteIndex::positions_of(const trace::Chunk& chunk) {
  return positions_.get(&chunk, [&] {
    Inquiry::advance(chunk.summary.count);
    auto positions = std::make_shared<std::vector<Position>>();
    trace::ChunkReader reader(store_, chunk);
    while (const trace::Site* site = reader.next_site()) {
      positions->push_back(
          {site, reader.state().calls().depth(), reader.state().next_number() - 1});
    }
    return positions;
  });
}

void SiteIndex::prepare(const trace::TileTrace& tile) {
  std::vector<const trace::Chunk*> missing;
  for (const trace::Chunk& chunk : tile.chunks) {
    if (!chunks_.has(&chunk)) {
      missing.push_back(&chunk);
    }
  }
  Inquiry::in_parallel(missing.size(),
                       [&](size_t index, size_t /*worker*/) { of(*missing[index]); });
}

// A chunk lists its sites in the order in which they come.
std::span<const trace::Site* const> SiteIndex::in_order_of_running(const trace::TileTrace& tile) {
  return orders_.get(&tile, [&] {
    prepare(tile);
    std::vector<bool> is_listed(store_.catalog().sites().size());
    std::vector<const trace::Site*> sites;
    for (const trace::Chunk& chunk : tile.chunks) {
      for (const SiteCount& each : of(chunk)) {
        if (!is_listed[each.site->id]) {
          is_listed[each.site->id] = true;
          sites.push_back(each.site);
        }
      }
    }
    return sites;
  });
}

std::vector<uint64_t> SiteIndex::counts_of(const trace::TileTrace& tile) {
  prepare(tile);
  std::vector<uint64_t> counts(store_.catalog().sites().size());
  for (const trace::Chunk& chunk : tile.chunks) {
    for (const SiteCount& each : of(chunk)) {
      counts[each.site->id] += each.count;
    }
  }
  return counts;
}

}  // namespace limn::query
