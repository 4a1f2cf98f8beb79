#include "query/waits/waits.h"

#include <algorithm>
#include <ranges>

#include "base/host/stable_sort.h"
#include "query/inquiry.h"
#include "query/steps/frames.h"
#include "query/values/data_flow.h"

namespace limn::query {
namespace {

std::optional<SourceLocation> own_frame_of(const trace::Site& site) {
  for (const SourceLocation& frame : site.place->frames) {
    if (!is_device_header(frame.file)) {
      return SourceLocation{.function = frame.function, .file = frame.file, .line = frame.line};
    }
  }
  return std::nullopt;
}

// A handler's wait is for the word that it then receives.
std::vector<WaitRow> waits_of_tile(const Run& run, TileId tile) {
  using Key = std::tuple<WaitKind, std::optional<TileId>, std::string_view, uint32_t>;
  const bool is_imported = run.directory().manifest().is_imported;
  std::map<Key, WaitRow> rows;
  const auto add = [&](const WaitRow& row) {
    const auto [entry, is_new] =
        rows.try_emplace({row.kind, row.peer, row.place.file, row.place.line}, row);
    entry->second.time += is_new ? 0 : row.time;
    ++entry->second.count;
  };
  std::optional<WaitRow> idle;
  std::optional<std::pair<uint64_t, uint64_t>> last;
  StepStream stream(run, tile);
  while (const Step* step = stream.next()) {
    const uint64_t wait =
        last && !step->follows_gap ? wait_between(last->first, last->second, *step) : 0;
    last = {step->number, step->time};
    const trace::Use* message = wait != 0 || idle ? message_of(*step) : nullptr;
    if (idle && (message != nullptr || wait != 0)) {
      if (message != nullptr && message->slot->comes_in()) {
        idle->peer = trace::peer_of(message->address);
        idle->place = own_place_of(*step, stream.state().calls());
      }
      add(*std::exchange(idle, std::nullopt));
    }
    if (wait == 0 || (message == nullptr && is_imported)) {
      continue;
    }
    WaitRow row{.tile = tile,
                .kind = WaitKind::idle,
                .place = own_place_of(*step, stream.state().calls()),
                .time = wait};
    if (message == nullptr) {
      idle = row;
      continue;
    }
    row.kind = kind_of_wait(*message);
    row.peer = trace::peer_of(message->address);
    add(row);
  }
  if (idle) {
    add(*idle);
  }
  const auto values = std::views::values(rows);
  return {values.begin(), values.end()};
}

}  // namespace

const trace::Use* message_of(const Step& step) {
  return find_use(step, [](const trace::Use& use) { return use.slot->is_message(); });
}

WaitKind kind_of_wait(const trace::Use& message) {
  return message.slot->comes_in() ? WaitKind::receive : WaitKind::send;
}

SourceLocation own_place_of(const Step& step, const trace::CallStack& calls) {
  std::optional<SourceLocation> place = own_frame_of(*step.site);
  for (auto call = calls.inner().rbegin(); !place && call != calls.inner().rend(); ++call) {
    place = own_frame_of(*call->site);
  }
  return place.value_or(SourceLocation());
}

WaitProfile profile_waits(const Run& run, std::span<const TileId> tiles) {
  run.check_has_time("a profile of waits");
  std::vector<std::vector<WaitRow>> by_tile(tiles.size());
  Inquiry::in_parallel(tiles.size(), [&](size_t index, size_t /*worker*/) {
    by_tile[index] = waits_of_tile(run, tiles[index]);
  });
  WaitProfile profile;
  for (const WaitRow& row : std::views::join(by_tile)) {
    profile.total += row.time;
    profile.rows.push_back(row);
  }
  sort_stably(profile.rows, [](const WaitRow& row) { return UINT64_MAX - row.time; });
  return profile;
}

}  // namespace limn::query
