#pragma once

#include "print/decoder.h"
#include "rundir/report.h"
#include "rundir/update.h"
#include "sim/machine.h"
#include "sim/recorder.h"
#include "trace/file_sink.h"

namespace limn::sim {

struct Results {
  std::shared_ptr<const print::Decoded> prints;
  rundir::Report report;
};

// Throws `InputError` if the results could not be saved, so that no run is in vain.
void check_room_for_results(const rundir::Update& update);

// A trace that is being recorded into the directory.
class Recording {
 public:
  // It removes the earlier run's results at once, so that the directory is sound if this program is
  // killed. `variant` is what else decides what the trace holds. Throws `InputError`.
  Recording(const rundir::Directory& directory, const TraceChoice& choice,
            const std::string& variant, rundir::Update& update);

  Recorder& recorder() { return recorder_; }

 private:
  std::string id_;
  trace::FileSink file_;
  Recorder recorder_;
};

Results collect_results(const Machine& machine, Machine::Halt halt, const Limits& limits);

// Puts them, and the final memory, in the place of an earlier run's. Throws `InputError`.
void save_results(const Machine& machine, const Results& results, bool is_traced,
                  rundir::Update& update);

}  // namespace limn::sim
