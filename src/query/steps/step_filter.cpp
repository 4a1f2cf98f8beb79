#include "query/steps/step_filter.h"

#include <algorithm>

#include "debuginfo/model/selection.h"
#include "query/inquiry.h"
#include "query/steps/signatures.h"
#include "symbolize/name_match.h"

namespace limn::query {

// Only a name with parameters needs the tile's ELF file.
void StepFinder::choose_sites(TileId tile) {
  const bool tells_overloads = std::ranges::any_of(filter_.functions, symbolize::has_parameters);
  const symbolize::Module* module = tells_overloads ? run_.program_of(tile).module : nullptr;
  if (std::exchange(module_, module) == module) {
    return;
  }
  const auto loose = debuginfo::Selection::of_frames(filter_.functions);
  const debuginfo::Selection exact{.functions = filter_.functions};
  const auto is_in_function = [&](const trace::Site& site) {
    const auto has_name = [&](const SourceLocation& frame) { return loose.wants(frame.function); };
    const auto has_signature = [&](std::string_view name) {
      return symbolize::has_parameters(name) ? exact.wants(name) : loose.wants(name);
    };
    return std::ranges::any_of(site.place->frames, has_name) &&
           (module == nullptr ||
            std::ranges::any_of(signatures_of(run_, tile, site), has_signature));
  };
  const auto is_on_line = [&](const SourceLocation& frame) {
    return std::ranges::any_of(
        filter_.lines, [&](const SourceLines& each) { return each.holds(frame.file, frame.line); });
  };
  is_chosen_.clear();
  for (const trace::Site& site : run_.catalog().sites()) {
    const bool is_there =
        (filter_.functions.empty() || is_in_function(site)) &&
        (filter_.lines.empty() || std::ranges::any_of(site.place->frames, is_on_line));
    const bool is_trap = site.has(trace::Site::has_faulted) || site.has(trace::Site::follows_trap);
    has_any_site_ = has_any_site_ || is_there;
    is_chosen_.push_back(is_there && (is_trap || !filter_.has_only_traps));
  }
}

bool StepFinder::has_chosen(const trace::ChunkSummary& chunk) {
  const bool takes_all =
      filter_.functions.empty() && filter_.lines.empty() && !filter_.has_only_traps;
  return chunk.end_step > filter_.steps.begin &&
         (takes_all ||
          run_.has_site(chunk, [&](const trace::Site& site) { return is_chosen_[site.id]; }));
}

uint64_t StepFinder::find_first(TileId tile) {
  if (filter_.last == UINT64_MAX) {
    return filter_.steps.begin;
  }
  uint64_t left = filter_.last;
  const std::optional<KeptStep> before = run_.search_back(
      tile, filter_.steps.end, [&](const trace::ChunkSummary& chunk) { return has_chosen(chunk); },
      [&](const Step& step) { return is_chosen(step) && left-- == 0; });
  return std::max(filter_.steps.begin, before ? before->step().number + 1 : 0);
}

void StepFinder::for_each(TileId tile, FunctionRef<bool(const Step&)> visit) {
  choose_sites(tile);
  const Range steps{find_first(tile), filter_.steps.end};
  const trace::TileTrace& trace = *run_.trace_of(tile);
  for (const trace::Chunk& chunk : std::span(trace.chunks).subspan(trace.chunk_of(steps.begin))) {
    if (chunk.summary.first_step >= steps.end) {
      return;
    }
    Inquiry::advance(chunk.summary.count);
    if (!has_chosen(chunk.summary)) {
      continue;
    }
    trace::ChunkReader reader(run_.store(), chunk);
    for (const Step* step = reader.next(); step != nullptr && step->number < steps.end;
         step = reader.next()) {
      if (step->number >= steps.begin && is_chosen(*step) && !visit(*step)) {
        return;
      }
    }
  }
}

}  // namespace limn::query
