#include "query/session.h"

#include "print/dump.h"

namespace limn::query {

Session::Session(std::string path) : path_(std::move(path)) {}

Session::Session(std::string path, DebugInfoFile file)
    : path_(std::move(path)), file_(std::move(file)) {}

Session::Session(std::vector<std::string> dumps) : path_(dumps.at(0)), dumps_(std::move(dumps)) {}

Session::Session(AddressLookup::Source source)
    : path_(source.path), addresses_(std::in_place, std::move(source)) {}

AddressLookup& Session::addresses() {
  if (!addresses_) {
    throw Error(path_, "was not opened for questions about addresses");
  }
  return *addresses_;
}

std::unique_ptr<rundir::Directory> Session::read_directory() const {
  if (!file_) {
    return std::make_unique<rundir::Directory>(path_);
  }
  if (file_->path != path_) {
    throw Error("Limn did not build this directory, and can read only its debug info");
  }
  throw Error(error_code::not_a_run, file_->modules.empty() ? "this is only debug info, not a run"
                                                            : "this is a binary, not a run");
}

std::unique_ptr<rundir::Report> Session::read_report() {
  if (directory().manifest().is_imported) {
    throw Error("an imported trace does not tell how its tiles ended");
  }
  return std::make_unique<rundir::Report>(directory().load_report());
}

std::unique_ptr<std::shared_ptr<const print::Decoded>> Session::read_prints() {
  print::Snapshot snapshot;
  if (!dumps_.empty()) {
    snapshot = print::load_dumps(dumps_);
  } else if (directory().manifest().is_imported) {
    throw Error(error_code::no_prints, "an imported trace has no prints");
  } else {
    directory().load_prints(snapshot);
  }
  return std::make_unique<std::shared_ptr<const print::Decoded>>(
      print::decode(std::move(snapshot)));
}

std::unique_ptr<rundir::Image> Session::read_memory(rundir::Image::Moment moment) {
  if (moment == rundir::Image::Moment::final) {
    directory().check_has_run();
  }
  return std::make_unique<rundir::Image>(directory(), moment);
}

std::unique_ptr<Kernels> Session::read_kernels() {
  if (file_) {
    return std::make_unique<Kernels>(*file_, /*takes_remaps=*/file_->path == path_);
  }
  return directory().manifest().is_imported ? std::make_unique<Kernels>(run())
                                            : std::make_unique<Kernels>(directory());
}

const print::Decoded* Session::find_prints() {
  const auto* decoded = prints_.find();
  return decoded != nullptr ? decoded->get() : nullptr;
}

const trace::TileTrace* Session::find_trace(TileId tile) {
  const trace::TileTrace* trace = find_run() != nullptr ? run().trace_of(tile) : nullptr;
  return trace != nullptr && trace->step_count() != 0 ? trace : nullptr;
}

const trace::TileTrace& Session::trace_of(TileId tile) {
  const trace::TileTrace* trace = run().trace_of(tile);
  if (trace == nullptr || trace->step_count() == 0) {
    throw Error("the trace has no steps of tile " + tile.rect().describe());
  }
  return *trace;
}

bool Session::is_current() {
  if (file_) {
    return !file_->stamp || system::stamp_of(file_->path.c_str()) == file_->stamp;
  }
  return directory().is_current() && kernels().is_intact();
}

}  // namespace limn::query
