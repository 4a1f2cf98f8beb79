#pragma once

#include "query/source_lines.h"
#include "query/steps/run.h"

namespace limn::query {

// Chooses among each tile's steps. A function or a line includes what is inlined there, and an
// empty list admits all.
struct StepFilter {
  Range steps = {0, UINT64_MAX};
  uint64_t last = UINT64_MAX;   // Only the last so many of those that the rest chooses.
  bool has_only_traps = false;  // Only a step that faults, or that starts a handler.
  std::vector<std::string> functions;
  std::vector<SourceLines> lines;
};

class StepFinder {
 public:
  // The run outlives it.
  StepFinder(Run& run, StepFilter filter) : run_(run), filter_(std::move(filter)) {}

  // Returns whether any instruction of the tiles that were asked about is in such a function and on
  // such a line.
  bool has_any_site() const { return has_any_site_; }

  // Visits the tile's chosen steps in order, for as long as `visit` returns true. Throws `Error`.
  void for_each(TileId tile, FunctionRef<bool(const Step&)> visit);

 private:
  void choose_sites(TileId tile);
  bool is_chosen(const Step& step) const { return is_chosen_[step.site->id]; }
  bool has_chosen(const trace::ChunkSummary& chunk);
  uint64_t find_first(TileId tile);

  Run& run_;
  StepFilter filter_;
  std::optional<const symbolize::Module*> module_;  // The sites were chosen for this program.
  std::vector<bool> is_chosen_;                     // By site.
  bool has_any_site_ = false;
};

}  // namespace limn::query
