#pragma once

#include "cli/command.h"
#include "query/timeline/timeline.h"

namespace limn::cli {

// The arguments that say which tiles gdb is to see, and where it starts.
class TimelineInput {
 public:
  void add_to(Usage& usage);

  // The timeline lives as long as this object.
  query::Timeline& open();

  const std::string& path() const { return path_; }

  // Returns the options as they were given.
  std::vector<std::string> options() const;

 private:
  std::string path_;
  std::string tile_;
  std::string only_;
  std::string step_;
  std::optional<query::Session> session_;
  std::optional<query::Timeline> timeline_;
};

}  // namespace limn::cli
