#pragma once

#include <list>

#include "cli/command.h"
#include "rundir/values.h"

namespace limn::cli {

// Opens a file with values for `symbol`. Its name may say that it is raw, as `is_raw` does.
rundir::ValueFile open_values(const std::string& path, const std::string& symbol, bool is_raw);

void note_unused_gaps(const std::string& directory, const rundir::SymbolArray& array);

// The options of `limn run` that give the values which the run starts from.
class ValueInput {
 public:
  void add_to(Usage& usage);

  bool resets() const { return resets_; }

  // Opens the files. It comes before the directory is locked, since their writers may need that.
  void open();

  // Puts the values among the update's staged files. `earlier` is from before any new build.
  void stage(const rundir::Update& update, const rundir::Manifest& earlier);

 private:
  struct Input {
    explicit Input(std::string_view text);

    std::string symbol;
    std::string order;
    std::optional<TileRect> tiles;
    std::string path;
    std::optional<rundir::ValueFile> file;
  };

  rundir::Manifest stage_inputs(const rundir::Update& update);

  std::vector<std::string> texts_;
  bool resets_ = false;
  std::list<Input> inputs_;
};

}  // namespace limn::cli
