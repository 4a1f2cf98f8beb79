#include "query/waits/critical_path.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/host/stable_sort.h"
#include "query/steps/frames.h"
#include "query/values/rewinder.h"

namespace limn::query {
namespace {

class PathFinder {
 public:
  explicit PathFinder(Run& run)
      : run_(run), rewinder_(run), time_by_site_(run.catalog().sites().size()) {}

  CriticalPath find() {
    const std::vector<TileId> tiles = run_.choose_tiles();
    const TileId last = std::ranges::max(
        tiles, {}, [&](TileId tile) { return run_.store().tiles().at(tile).last_time; });
    for (auto end = rewinder_.step_at(last, run_.last_step_of(last)); end;) {
      end = add_segment(*end);
    }
    std::ranges::reverse(path_.segments);
    path_.length = path_.segments.back().last_time + 1 - path_.segments.front().first_time;
    share_out();
    return std::move(path_);
  }

 private:
  static constexpr auto any_chunk = [](const trace::ChunkSummary& /*chunk*/) { return true; };

  // Goes back from `end` to a step that had to wait. Returns the step of another tile that let it
  // go on.
  std::optional<FoundStep> add_segment(const FoundStep& end) {
    Step later = *end;
    std::optional<trace::Use> next_receive;
    std::optional<FoundStep> cause;
    PathSegment segment{
        .tile = end.tile, .last_time = end->time, .last_place = place_of(end.tile, *end)};
    for (bool goes_on = true; goes_on;) {
      std::optional<trace::Use> message;
      note_message(later, message, next_receive);
      const std::optional<FoundStep> earlier =
          rewinder_.search(end.tile, later.number, any_chunk, [&](const Step& step) {
            if (later.follows_gap ||
                (wait_between(step.number, step.time, later) != 0 && (message || !is_imported_))) {
              return true;
            }
            time_by_site_[step.site->id] += later.time - std::min(later.time, step.time);
            later = step;
            note_message(later, message, next_receive);
            return false;
          });
      if (!earlier) {
        break;
      }
      if (later.follows_gap) {
        path_.doubt = fmt::format("steps before step {} of tile {} were left out", later.number,
                                  end.tile.rect().describe());
        break;
      }
      segment.cause = message ? kind_of_wait(*message) : WaitKind::idle;
      cause = find_cause(end.tile, later, message ? message : next_receive);
      // In an import a message's own instruction may be slow, with the word long since there.
      goes_on = is_imported_ && cause && (*cause)->time <= (*earlier)->time;
      if (goes_on) {
        time_by_site_[(*earlier)->site->id] += later.time - (*earlier)->time;
        later = **earlier;
        held_ = earlier;
        segment.cause.reset();
        cause.reset();
      }
    }
    ++time_by_site_[end->site->id];
    segment.steps = {later.number, end->number + 1};
    segment.first_time = later.time;
    segment.first_place = place_of(end.tile, later);
    path_.segments.push_back(segment);
    return cause;
  }

  static void note_message(const Step& step, std::optional<trace::Use>& message,
                           std::optional<trace::Use>& next_receive) {
    const trace::Use* use = message_of(step);
    message = use != nullptr ? std::optional(*use) : std::nullopt;
    if (use != nullptr && use->slot->comes_in()) {
      next_receive = *use;
    }
  }

  // A receive waits for its word's send, and a send for the receive that makes room.
  std::optional<FoundStep> find_cause(TileId tile, const Step& step,
                                      const std::optional<trace::Use>& message) {
    if (!message) {
      path_.doubt = fmt::format("the trace does not say what tile {} waited for at step {}",
                                tile.rect().describe(), step.number);
      return std::nullopt;
    }
    const TileId peer = trace::peer_of(message->address);
    const bool is_receive = message->slot->comes_in();
    const Address sent = trace::message_address(tile, trace::sequence_of(message->address));
    std::optional<FoundStep> found = rewinder_.search(
        peer, rewinder_.step_at_time(peer, step.time + 1), any_chunk, [&](const Step& other) {
          const trace::Use* use = message_of(other);
          return use != nullptr && use->slot->comes_in() != is_receive &&
                 (is_receive ? use->address == sent
                             : trace::peer_of(use->address) == tile && other.time < step.time);
        });
    if (!found || (is_imported_ && !visited_.emplace(peer, (*found)->number).second)) {
      path_.doubt =
          fmt::format("tile {} waited for tile {} at step {}, and the trace lacks that tile's step",
                      tile.rect().describe(), peer.rect().describe(), step.number);
      return std::nullopt;
    }
    return found;
  }

  // Only a step of a device header's function that is not inlined needs its stack, which is slow to
  // get.
  SourceLocation place_of(TileId tile, const Step& step) {
    constexpr size_t most_stacks = 1000;
    const SourceLocation place = own_place_of(step, {});
    if (!place.file.empty() || step.site->place->frames.empty() || stack_count_++ >= most_stacks) {
      return place;
    }
    return own_place_of(step, run_.state_at(tile, step.number).core.calls());
  }

  void share_out() {
    std::map<TileId, uint64_t> by_tile;
    for (const PathSegment& segment : path_.segments) {
      by_tile[segment.tile] += segment.last_time + 1 - segment.first_time;
      path_.work += segment.last_time + 1 - segment.first_time;
    }
    for (const auto& [tile, time] : by_tile) {
      path_.tiles.push_back({.tile = tile, .time = time});
    }
    std::map<std::tuple<std::string_view, uint32_t, std::string_view>, PathShare> by_line;
    for (const trace::Site& site : run_.catalog().sites()) {
      const std::vector<SourceLocation>& frames = site.place->frames;
      SourceLocation place = own_place_of({.site = &site}, {});
      place = place.function.empty() && !frames.empty() ? frames[0] : place;
      PathShare& share =
          by_line.try_emplace({place.file, place.line, place.function}, PathShare{.place = place})
              .first->second;
      share.time += time_by_site_[site.id];
      share.text =
          !frames.empty() && frames[0].same_line(place) ? site.place->line_text : share.text;
    }
    for (const auto& [key, share] : by_line) {
      if (share.time != 0) {
        path_.lines.push_back(share);
      }
    }
    for (std::vector<PathShare>* shares : {&path_.tiles, &path_.lines}) {
      sort_stably(*shares, [](const PathShare& share) { return UINT64_MAX - share.time; });
    }
  }

  Run& run_;
  Rewinder rewinder_;
  bool is_imported_ = run_.directory().manifest().is_imported;
  std::optional<FoundStep> held_;  // It keeps the operands of the step that a search goes on from.
  std::vector<uint64_t> time_by_site_;
  std::set<std::pair<TileId, uint64_t>> visited_;
  size_t stack_count_ = 0;
  CriticalPath path_;
};

}  // namespace

CriticalPath find_critical_path(Run& run) {
  run.check_has_time("the critical path");
  return PathFinder(run).find();
}

}  // namespace limn::query
