#include "sim/results.h"

#include "print/dump.h"
#include "rundir/hash.h"
#include "rundir/unfinished.h"

namespace limn::sim {
namespace {

using rundir::Writer;

rundir::Manifest without_run(rundir::Manifest manifest) {
  std::erase_if(manifest.files, [](const auto& entry) { return entry.second.is_result(); });
  manifest.was_set_after_run = false;
  return manifest;
}

std::string identify_trace(const rundir::Manifest& manifest, const std::string& variant) {
  const auto initial = manifest.files.find(rundir::initial_image_name);
  return rundir::hash_text(manifest.build_id + variant +
                           (initial != manifest.files.end() ? initial->second.hash : ""));
}

}  // namespace

void check_room_for_results(const rundir::Update& update) {
  for (const auto name : {rundir::final_image_name, rundir::prints_name, rundir::report_name}) {
    update.check_free(name);
  }
}

Recording::Recording(const rundir::Directory& directory, const std::string& variant,
                     rundir::Update& update)
    : id_(identify_trace(directory.manifest(), variant)),
      file_(update.staging() / rundir::trace_name, update.path_of(rundir::trace_name), id_),
      manifest_(without_run(directory.manifest())),
      is_kept_apart_(update.earlier()->has_results()) {
  update.check_free(rundir::trace_name);
  manifest_.files[std::string(rundir::trace_name)] = {.writer = Writer::trace, .hash = id_};
  // A later `limn mem set` must not change what the trace started from.
  if (manifest_.has(rundir::initial_image_name)) {
    update.check_free(rundir::traced_image_name);
    rundir::link_or_copy(directory.path_of(rundir::initial_image_name),
                         update.staging() / rundir::traced_image_name);
    update.add(rundir::traced_image_name, Writer::run, manifest_);
  }
  if (is_kept_apart_) {
    rundir::publish_unfinished(update, manifest_);
  } else {
    rundir::stage_end_of_unfinished(update);
    update.commit(manifest_);
  }
}

rundir::Manifest Recording::stage(const rundir::Update& update) const {
  if (is_kept_apart_) {
    rundir::stage_unfinished_trace(update);
  }
  return manifest_;
}

void save_results(const rundir::Directory& directory, const Simulation& simulation,
                  const Results& results, const Recording* recording, rundir::Update& update) {
  rundir::Manifest manifest =
      recording != nullptr ? recording->stage(update) : without_run(directory.manifest());
  const bool has_finished = results.report.ending == rundir::Ending::finished ||
                            results.report.ending == rundir::Ending::race;
  update.write(rundir::final_image_name, Writer::run, manifest,
               [&](Sink& out) { simulation.save_memory(out); });
  update.write(rundir::prints_name, Writer::run, manifest, [&](Sink& out) {
    print::write_dump(results.prints->snapshot.buffers, has_finished ? "" : results.report.summary,
                      out);
  });
  update.write(rundir::report_name, Writer::run, manifest,
               [&](Sink& out) { out.write(rundir::report_json(results.report)); });
  rundir::stage_end_of_unfinished(update);
  update.commit(manifest);
}

}  // namespace limn::sim
