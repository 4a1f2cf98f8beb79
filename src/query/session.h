#pragma once

#include "print/decoder.h"
#include "query/code/address_lookup.h"
#include "query/code/kernels.h"
#include "query/steps/run.h"
#include "query/waits/critical_path.h"
#include "rundir/image.h"
#include "rundir/memory_map.h"
#include "rundir/report.h"

namespace limn::query {

// All that can be asked about a run, a binary or a summary. It joins debug info, memory, prints,
// the trace and the summary, and reads each when it is first needed. The questions are the
// functions of this folder, which take a session or one of its parts.
//
// Any number of threads may ask at once, and an `Inquiry` can watch and cancel each. A part that is
// missing or damaged costs only the questions that need it: its getter throws `Error`, and its
// `find_` function returns null.
class Session {
 public:
  // `path` is a run directory. For questions about a summary it may also be a file.
  explicit Session(std::string path);

  // Shows debug info that is not a run's. `path` is its file, or the folder that has it.
  Session(std::string path, DebugInfoFile file);

  // Has only what kernels printed, from dumps that are read as one run.
  explicit Session(std::vector<std::string> dumps);

  // Has only a binary or a process, for questions about its addresses.
  explicit Session(AddressLookup::Source source);

  const std::string& path() const { return path_; }

  const rundir::Directory& directory() { return directory_.get(); }
  const rundir::Directory* find_directory() { return directory_.find(); }

  // The trace.
  Run& run() { return run_.get(); }
  Run* find_run() { return run_.find(); }
  std::optional<Error> why_no_run() { return run_.error(); }

  // Finding it may read the whole trace.
  const CriticalPath& critical_path() { return critical_path_.get(); }

  const rundir::Report& report() { return report_.get(); }
  const rundir::Report* find_report() { return report_.find(); }

  const print::Decoded& prints() { return *prints_.get(); }
  const print::Decoded* find_prints();

  const rundir::MemoryMap& memory_map() { return memory_map_.get(); }
  const rundir::MemoryMap* find_memory_map() { return memory_map_.find(); }
  std::optional<Error> why_no_memory_map() { return memory_map_.error(); }

  const rundir::Image& initial_memory() { return initial_memory_.get(); }
  const rundir::Image& final_memory() { return final_memory_.get(); }

  Kernels& kernels() { return kernels_.get(); }
  const Placement& placement() { return kernels().placement(); }

  // The summary of all kernels together. Each kernel also has its own.
  Summary& summary() { return summary_.get(); }

  AddressLookup& addresses();

  // Returns null if there is no trace, or if it has no step of the tile.
  const trace::TileTrace* find_trace(TileId tile);
  const trace::TileTrace& trace_of(TileId tile);

  // Returns whether its files still hold what it shows.
  bool is_current();

 private:
  std::unique_ptr<rundir::Directory> read_directory() const;
  std::unique_ptr<rundir::Report> read_report();
  std::unique_ptr<std::shared_ptr<const print::Decoded>> read_prints();
  std::unique_ptr<rundir::Image> read_memory(rundir::Image::Moment moment);
  std::unique_ptr<Kernels> read_kernels();

  std::string path_;
  std::optional<DebugInfoFile> file_;
  std::vector<std::string> dumps_;
  std::optional<AddressLookup> addresses_;
  OnDemand<rundir::Directory> directory_{[this] { return read_directory(); }};
  OnDemand<Run> run_{[this] { return std::make_unique<Run>(directory()); }};
  OnDemand<CriticalPath> critical_path_{
      [this] { return std::make_unique<CriticalPath>(find_critical_path(run())); }};
  OnDemand<rundir::Report> report_{[this] { return read_report(); }};
  OnDemand<std::shared_ptr<const print::Decoded>> prints_{[this] { return read_prints(); }};
  OnDemand<rundir::MemoryMap> memory_map_{
      [this] { return std::make_unique<rundir::MemoryMap>(rundir::load_memory_map(directory())); }};
  OnDemand<rundir::Image> initial_memory_{
      [this] { return read_memory(rundir::Image::Moment::initial); }};
  OnDemand<rundir::Image> final_memory_{
      [this] { return read_memory(rundir::Image::Moment::final); }};
  OnDemand<Kernels> kernels_{[this] { return read_kernels(); }};
  OnDemand<Summary> summary_{[this] { return Summary::open(path_); }};
};

}  // namespace limn::query
