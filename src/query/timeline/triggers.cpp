#include "query/timeline/triggers.h"

#include <algorithm>
#include <set>

#include "query/inquiry.h"
#include "query/timeline/executions.h"

namespace limn::query {
namespace {

using trace::Site;

class EventSearch {
 public:
  EventSearch(Run& run, const Stretch& stretch, Direction direction, const Triggers& triggers)
      : run_(run),
        stretch_(stretch),
        is_forward_(direction == Direction::forward),
        triggers_(triggers) {
    const bool is_shared = run.catalog().properties().has_shared_memory;
    for (const Watch& watch : triggers.watches) {
      if (is_shared || watch.tile.value_or(stretch.tile) == stretch.tile) {
        watches_.push_back(&watch);
      }
    }
    const auto is_fault = [](const Site& site) { return site.has(Site::has_faulted); };
    // A recording's faults are known from its report, and its chunks need not be asked for them.
    has_faults_ = triggers.has_faults && run.directory().manifest().is_imported &&
                  std::ranges::any_of(run.catalog().sites(), is_fault);
  }

  std::optional<Event> find() {
    const trace::TileTrace& trace = *run_.trace_of(stretch_.tile);
    const size_t first = trace.chunk_of(stretch_.steps.begin);
    const size_t end = std::min(trace.chunk_of(stretch_.steps.end) + 1, trace.chunks.size());
    for (size_t distance = 0; first + distance < end; ++distance) {
      const trace::Chunk& chunk = trace.chunks[is_forward_ ? first + distance : end - 1 - distance];
      Inquiry::advance();
      if (const auto event = may_have_event(chunk) ? find_in(chunk) : std::nullopt) {
        return event;
      }
    }
    return std::nullopt;
  }

 private:
  std::optional<Event::Kind> kind_at(const Site& site) const {
    if (std::ranges::binary_search(triggers_.addresses, site.address)) {
      return Event::Kind::breakpoint;
    }
    if (has_faults_ && site.has(Site::has_faulted)) {
      return Event::Kind::fault;
    }
    return triggers_.code && !triggers_.code->contains(site.address)
               ? std::optional(Event::Kind::outside)
               : std::nullopt;
  }

  // A call that Limn does not know may have written anything, and is no reason to stop.
  std::vector<SystemStore> system_stores_in(const trace::Chunk& chunk) const {
    std::vector<SystemStore> stores;
    for (const SystemStore& store :
         watches_.empty() ? std::span<const SystemStore>() : run_.system_stores_in(chunk)) {
      if (store.range.end != UINT64_MAX && find_watch(store.step, store.range, /*is_store=*/true)) {
        stores.push_back(store);
      }
    }
    return stores;
  }

  bool may_have_event(const trace::Chunk& chunk) const {
    const trace::ChunkSummary& summary = chunk.summary;
    if (summary.count == 0 || summary.last_time < stretch_.times.begin ||
        summary.first_time >= stretch_.times.end) {
      return false;
    }
    const auto is_touched = [&](const Watch* watch) {
      return (watch->kind != Watch::Kind::read && summary.stores.touches(watch->range)) ||
             (watch->kind != Watch::Kind::write && summary.loads.touches(watch->range));
    };
    const auto is_stop = [&](const SiteCount& each) { return kind_at(*each.site).has_value(); };
    const bool has_sites = has_faults_ || !triggers_.addresses.empty() || triggers_.code;
    // Counting a short chunk's sites would take as long as searching it.
    return std::ranges::any_of(watches_, is_touched) || !system_stores_in(chunk).empty() ||
           (has_sites && (summary.site_counts.empty() ||
                          std::ranges::any_of(run_.site_index().of(chunk), is_stop)));
  }

  std::optional<Event> find_watch(uint64_t step, Range touched, bool is_store) const {
    for (const Watch* watch : watches_) {
      const bool is_there = watch->tile != stretch_.tile || watch->steps.contains(step);
      if (is_there && watch->kind != (is_store ? Watch::Kind::read : Watch::Kind::write) &&
          touched.begin < watch->range.end && watch->range.begin < touched.end) {
        return Event{.kind = Event::Kind::watch,
                     .watch = static_cast<size_t>(watch - triggers_.watches.data()),
                     .address = std::max(touched.begin, watch->range.begin)};
      }
    }
    return std::nullopt;
  }

  std::optional<Event> find_access(const Step& step, std::span<const SystemStore> stores) const {
    for (const trace::Use& use : step.uses) {
      const bool is_store = use.kind() == trace::Operand::Kind::store;
      if (const auto event = use.slot->is_memory() && use.has_address
                                 ? find_watch(step.number, use.range(), is_store)
                                 : std::nullopt) {
        return event;
      }
    }
    const auto store = std::ranges::find(stores, step.number, &SystemStore::step);
    return store != stores.end() ? find_watch(step.number, store->range, /*is_store=*/true)
                                 : std::nullopt;
  }

  std::optional<Event> find_in(const trace::Chunk& chunk) const {
    Inquiry::advance(chunk.summary.count);
    const std::vector<SystemStore> stores = system_stores_in(chunk);
    std::optional<Event> found;
    trace::ChunkReader reader(run_.store(), chunk);
    for (const Step* step = reader.next(); step != nullptr && step->number < stretch_.steps.end;
         step = reader.next()) {
      if (step->number < stretch_.steps.begin || !stretch_.times.contains(step->time)) {
        continue;
      }
      std::optional<Event> event = watches_.empty() ? std::nullopt : find_access(*step, stores);
      if (const auto kind = kind_at(*step->site); kind && (is_forward_ || !event)) {
        event = {.kind = *kind};
      }
      if (event) {
        event->tile = stretch_.tile;
        event->step = step->number;
        event->time = step->time;
        found = event;
      }
      if (found && is_forward_) {
        break;
      }
    }
    return found;
  }

  Run& run_;
  const Stretch& stretch_;
  bool is_forward_;
  const Triggers& triggers_;
  std::vector<const Watch*> watches_;  // Those that apply to this tile.
  bool has_faults_ = false;
};

std::optional<Event> find_line(Run& run, const Stretch& stretch, Direction direction,
                               const Triggers::Line& line) {
  const Range steps{
      std::max(stretch.steps.begin, run.step_at_time(stretch.tile, stretch.times.begin)),
      std::min(stretch.steps.end, run.step_at_time(stretch.tile, stretch.times.end))};
  const std::optional<uint64_t> before =
      steps.begin != 0 ? std::optional(steps.begin - 1) : std::nullopt;
  const std::optional<uint64_t> step =
      Executions(run, stretch.tile, line.file, line.number)
          .find(direction == Direction::forward ? before : steps.end, direction);
  if (!step || !steps.contains(*step)) {
    return std::nullopt;
  }
  return Event{.tile = stretch.tile,
               .step = *step,
               .time = run.state_at(stretch.tile, *step).step.step().time};
}

}  // namespace

std::vector<Triggers::Line> find_lines(const trace::Catalog& catalog, const SourceLines& named) {
  std::set<std::pair<std::string_view, uint32_t>> found;
  for (const Site& site : catalog.sites()) {
    for (const SourceLocation& frame : site.place->frames) {
      if (named.holds(frame.file, frame.line)) {
        found.emplace(frame.file, frame.line);
      }
    }
  }
  std::vector<Triggers::Line> lines;
  lines.reserve(found.size());
  for (const auto& [file, number] : found) {
    lines.push_back({.file = file, .number = number});
  }
  return lines;
}

std::optional<Event> find_event(Run& run, const Stretch& stretch, Direction direction,
                                const Triggers& triggers) {
  if (stretch.steps.empty() || stretch.times.empty()) {
    return std::nullopt;
  }
  std::optional<Event> nearest = EventSearch(run, stretch, direction, triggers).find();
  for (const Triggers::Line& line : triggers.lines) {
    const std::optional<Event> event = find_line(run, stretch, direction, line);
    const bool is_forward = direction == Direction::forward;
    if (event &&
        (!nearest || (is_forward ? event->step <= nearest->step : event->step > nearest->step))) {
      nearest = event;
    }
  }
  return nearest;
}

}  // namespace limn::query
