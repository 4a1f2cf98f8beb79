#include "sim/results.h"

#include "print/dump.h"
#include "sim/summary.h"

namespace limn::sim {
namespace {

using rundir::Writer;

// A kernel can write over its buffer's header, which is then replaced. Returns whether it was
// sound.
bool check_header(limn_print_buffer& header, const Tile& tile, const Fabric& fabric) {
  const limn_word capacity = fabric.settings().print_buffer / sizeof(limn_word);
  if (print::has_sound_header(header) && header.owner == tile.index + 1 &&
      header.capacity <= capacity) {
    return true;
  }
  header = {.flags = LIMN_DETAIL_WAS_OVERWRITTEN, .owner = tile.index + 1};
  limn_detail_write_header(&header, capacity);
  return false;
}

print::Snapshot gather_prints(const Fabric& fabric) {
  print::Snapshot snapshot{.names = {.grid_width = fabric.settings().width}};
  std::vector<uint8_t> bytes;
  for (const Tile& tile : fabric.tiles()) {
    if (!tile.prints.exists()) {
      continue;
    }
    limn_print_buffer header;
    tile.prints.read(0, {reinterpret_cast<uint8_t*>(&header), sizeof header});
    const bool is_sound = check_header(header, tile, fabric);
    const size_t used = is_sound ? std::min(header.used, header.capacity) : header.capacity;
    bytes.resize((LIMN_DETAIL_RESERVE_SIZE + used) * print::word_size);
    tile.prints.read(sizeof header, bytes);
    snapshot.buffers.emplace_back(header, bytes, "");
  }
  return snapshot;
}

}  // namespace

void check_room_for_results(const rundir::Update& update) {
  for (const auto name : {rundir::final_image_name, rundir::prints_name, rundir::report_name}) {
    update.check_free(name);
  }
}

Results collect_results(const Machine& machine, Machine::Halt halt, const Limits& limits) {
  Results results{.prints = print::decode(gather_prints(machine.fabric()))};
  results.report = summarize(machine, halt, limits, results.prints->records);
  return results;
}

void save_results(const Machine& machine, const Results& results, rundir::Update& update) {
  rundir::Manifest manifest = *update.earlier();
  manifest.was_set_after_run = false;
  const bool has_finished = results.report.ending == rundir::Ending::finished;
  update.write(rundir::final_image_name, Writer::run, manifest,
               [&](Sink& out) { machine.image().save(out); });
  update.write(rundir::prints_name, Writer::run, manifest, [&](Sink& out) {
    print::write_dump(results.prints->snapshot.buffers, has_finished ? "" : results.report.summary,
                      out);
  });
  update.write(rundir::report_name, Writer::run, manifest,
               [&](Sink& out) { out.write(rundir::report_json(results.report)); });
  update.commit(manifest);
}

}  // namespace limn::sim
