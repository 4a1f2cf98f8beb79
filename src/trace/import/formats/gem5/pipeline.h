#pragma once

#include <map>
#include <string>

#include "trace/import/log_import.h"

namespace limn::trace {

constexpr std::string_view gem5_pipeline_mark = "O3PipeView:";

// Returns the disassembly in a line of `O3PipeView`, or an empty text if it has none.
std::string_view text_in_gem5_pipeline(std::string_view line);

// Reads what `O3PipeView` writes for each instruction that has left the pipeline: a line for its
// fetch, some for later stages, and one for its retirement.
class Gem5Pipeline {
 public:
  struct Retired {
    uint64_t tick = 0;
    Address pc = 0;
    std::string text;
  };

  // Returns false for a line of another kind.
  bool take_line(std::string_view line);

  // Returns the instructions in the program's order. Until the log's end it keeps some back, since
  // a store leaves the pipeline after instructions that follow it.
  std::optional<Retired> take_next(bool is_at_end);

 private:
  std::optional<std::pair<uint64_t, Retired>> fetched_;
  std::map<uint64_t, Retired> retired_;  // The key is gem5's sequence number.
};

}  // namespace limn::trace
