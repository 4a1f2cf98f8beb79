#pragma once

#include "cli/command.h"
#include "query/session.h"

namespace limn::cli {

// The arguments with which `limn trace` names a trace, its tiles and a step.
class TraceInput {
 public:
  void add_to(Usage& usage);
  void add_step_to(Usage& usage);

  // Opens the trace, and warns of how it ends. The session lives as long as this object.
  query::Session& open();

  const std::string& path() const { return path_; }
  std::vector<query::TileId> tiles();

  // Returns just one tile, at the step or the time that was asked for; its last step if none was.
  query::TileState state();
  std::vector<TileRect> rects() const;
  query::When when() const;
  bool has_tiles() const { return !tiles_.empty(); }
  bool has_step() const { return !step_.empty() || !time_.empty(); }

 private:
  std::string path_;
  std::vector<std::string> tiles_;
  std::string step_;
  std::string time_;
  std::optional<query::Session> session_;
};

// Warns if the trace ends before the program would have, or is not that of the latest run.
void warn_of_ending(const query::Run& run);

}  // namespace limn::cli
