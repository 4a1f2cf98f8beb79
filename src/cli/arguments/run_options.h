#pragma once

#include "cli/command.h"
#include "sim/options.h"
#include "sim/record/trace_choice.h"

namespace limn::cli {

// The options of `limn run` that say how a build is run. Its calls throw the error `wrong_usage`.
class RunOptions {
 public:
  void add_to(Usage& usage);

  // `processes_here` is how many ranks share this machine's cores.
  sim::Options read(size_t processes_here) const;

  // Returns nothing unless the run is to be recorded.
  std::optional<sim::TraceChoice> read_trace_choice() const;

  // Returns a text that differs between runs of one build whose traces may differ.
  std::string describe_trace() const;

 private:
  std::string time_limit_ = "30";
  std::string instruction_limit_;
  bool skips_checks_ = false;
  bool stops_on_nan_ = false;
  std::string jitter_;
  std::string races_;
  std::string threads_;
  bool traces_ = false;
  std::vector<std::string> traced_tiles_;
  std::vector<std::string> traced_functions_;
};

}  // namespace limn::cli
