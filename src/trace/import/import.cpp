#include "trace/import/import.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/host/error.h"
#include "base/host/text.h"
#include "debuginfo/model/read_tile_map.h"
#include "rundir/hash.h"
#include "trace/builder.h"
#include "trace/import/fit_check.h"
#include "trace/import/read_log.h"
#include "trace/store/file_sink.h"

namespace limn::trace {
namespace {

// Returns an id that tells imports apart well enough, without reading the logs twice.
std::string identify(const ImportOptions& options) {
  std::string text;
  for (const LogChoice& log : options.logs) {
    std::error_code error;
    text +=
        fmt::format("{}{}{}", log.path, std::filesystem::file_size(log.path, error),
                    std::filesystem::last_write_time(log.path, error).time_since_epoch().count());
  }
  for (const ProgramChoice& program : options.programs) {
    text += fmt::format("{}{}", rundir::hash_file(program.path), program.load_address.value_or(0));
  }
  return rundir::hash_text(text +
                           bracketed(std::array<int64_t, 3>{options.width.value_or(0),
                                                            options.offset_x, options.offset_y}));
}

class Importer final : RecordSink {
 public:
  Importer(const ImportOptions& options, const rundir::Update& update)
      : options_(options),
        update_(update),
        programs_(options.programs),
        fit_(options.ignores_mismatch),
        file_(update.staging() / rundir::trace_name, update.path_of(rundir::trace_name)),
        builder_(file_, id_,
                 {.check = [this](const Record& record,
                                  auto programs) { fit_.check(log_->path, record, programs); }}),
        width_(options.width.value_or(programs_.grid_width().value_or(debuginfo::max_grid_side))) {
    builder_.set_properties({.processor = &programs_.processor()});
  }

  ImportResult run(const ImportListener& on_progress) {
    for (const LogChoice& log : options_.logs) {
      read(log, on_progress);
    }
    if (result_.instructions == 0) {
      throw Error(options_.logs[0].path, explain_emptiness());
    }
    if (!bare_tiles_.empty()) {
      result_.warnings.emplace_back(
          error_code::misplaced_cores,
          fmt::format("no program is given for {}, such as {}", counted(bare_tiles_.size(), "tile"),
                      bare_tiles_[0].rect().describe()));
    }
    if (off_grid_count_ != 0) {
      result_.warnings.emplace_back(error_code::misplaced_cores,
                                    fmt::format("{} left out, which the offset puts off the grid",
                                                counted(off_grid_count_, "core")));
    }
    for (const std::string& warning : fit_.finish()) {
      result_.warnings.emplace_back(warning);
    }
    builder_.set_properties(
        {.processor = &builder_.processor(),
         .has_time = have_all_cycles_ || options_.logs.size() == 1,
         .has_shared_memory = options_.has_shared_memory.value_or(!has_private_memory_)});
    if (has_cut_log_) {
      builder_.finish_cut();
    } else {
      builder_.finish();
    }
    make_manifest();
    return std::move(result_);
  }

 private:
  struct Track {
    std::optional<Builder::Track> track;  // A core that is left out has none.
    uint64_t count = 0;
    uint64_t time = 0;
  };

  std::string explain_emptiness() const {
    if (record_count_ == 0) {
      return "has no instructions";
    }
    if (tiles_.empty() && off_grid_count_ != 0 && options_.tiles.empty()) {
      return "the offset puts all its cores off the grid";
    }
    return "none of its instructions is on the tiles and in the cycles that were chosen";
  }

  void read(const LogChoice& log, const ImportListener& on_progress) {
    log_ = &log;
    first_core_ = log.first_core;
    has_cycles_.reset();
    tracks_.clear();
    last_track_ = nullptr;
    const LogSummary summary = read_log(log.path, options_.format, *this, [&](uint64_t bytes) {
      Interruption::throw_if_requested();
      on_progress(log.path, bytes, result_.instructions);
    });
    have_all_cycles_ = have_all_cycles_ && has_cycles_.value_or(true);
    has_private_memory_ = has_private_memory_ || summary.has_private_memory;
    has_cut_log_ = has_cut_log_ || summary.is_cut;
    result_.formats.emplace_back(summary.format);
    result_.skipped_lines += summary.skipped_lines;
    if (summary.skipped_lines != 0) {
      result_.warnings.emplace_back(
          log.path,
          fmt::format("skipped {} of another kind, starting at line {}",
                      counted(summary.skipped_lines, "line"), summary.first_skipped_line));
    }
    for (const std::string& warning : summary.warnings) {
      result_.warnings.emplace_back(log.path, warning);
    }
  }

  const arch::Processor& suggest_processor(const arch::Processor& processor) override {
    if (programs_.empty() && !builder_.processor().is_known()) {
      builder_.set_properties({.processor = &processor});
    }
    return builder_.processor();
  }

  RegisterId register_called(std::string_view name, size_t word) override {
    return builder_.register_called(name, word);
  }

  Exits exits_of(const Record& record) override {
    const Track& own = track_of(record.core);
    return own.track ? builder_.exits_of(*own.track, record) : Exits();
  }

  std::optional<Address> address_of(Core core, std::string_view symbol) override {
    const Track& own = track_of(core);
    // The steps of a core that is left out go nowhere, so any address will do.
    if (!own.track) {
      return 0;
    }
    for (const Program* program : own.track->programs) {
      if (const std::optional<Address> address = program->address_of(symbol)) {
        return address;
      }
    }
    return std::nullopt;
  }

  void note_start_of_code(Address address) override { programs_.note_start_of_code(address); }
  void note_microcontroller() override { builder_.note_microcontroller(); }

  // Returns the core's tile, or nothing if the offset puts it off the grid.
  std::optional<TileId> place_of(Core core) const {
    const int64_t x = int64_t{core.is_on_grid ? core.x : core.x % width_} + options_.offset_x;
    const int64_t y = int64_t{core.is_on_grid ? core.y : core.x / width_} + options_.offset_y;
    const bool is_on_grid = std::in_range<uint16_t>(x) && std::in_range<uint16_t>(y);
    return is_on_grid
               ? std::optional(TileId{.y = static_cast<uint16_t>(y), .x = static_cast<uint16_t>(x)})
               : std::nullopt;
  }

  Track start_track(Core core) {
    // Logs that each have one core mostly call it 0.
    if (!first_core_) {
      first_core_ = numbers_.contains(core.x) ? *numbers_.rbegin() + 1 - core.x : 0;
    }
    if (!core.is_on_grid) {
      core.x += *first_core_;
      numbers_.insert(core.x);
    }
    const std::optional<TileId> tile = place_of(core);
    off_grid_count_ += tile ? 0 : 1;
    const auto holds = [&](const TileRect& rect) { return rect.contains(tile->x, tile->y); };
    if (!tile || (!options_.tiles.empty() && std::ranges::none_of(options_.tiles, holds))) {
      return {};
    }
    if (!tiles_.insert(*tile).second) {
      throw Error(
          log_->path,
          fmt::format(
              "tile {} is there twice; give a log its first core's number, as in 3=core.log",
              tile->rect().describe()));
    }
    bounds_ = bounds_.joined(tile->rect()).joined({.width = 1, .height = 1});
    if (bounds_.area() > debuginfo::max_tiles) {
      throw Error(error_code::misplaced_cores, log_->path,
                  fmt::format("with tile {} the grid has more than {}", tile->rect().describe(),
                              counted(debuginfo::max_tiles, "tile")));
    }
    const auto number = core.is_on_grid ? std::nullopt : std::optional(core.x);
    std::vector<Program*> programs = programs_.assign(number, *tile);
    if (programs.empty() && !programs_.empty()) {
      bare_tiles_.push_back(*tile);
    }
    return {.track = builder_.start_track(*tile, std::move(programs))};
  }

  Track& track_of(const Core& core) {
    if (last_track_ == nullptr || core != last_core_) {
      const auto key = std::tuple(core.is_on_grid, core.x, core.y);
      auto found = tracks_.find(key);
      last_track_ =
          &(found != tracks_.end() ? found : tracks_.emplace(key, start_track(core)).first)->second;
      last_core_ = core;
    }
    return *last_track_;
  }

  // Adds the record with its peers put on the grid, and with a 32-bit address cut back if the
  // simulator has widened it by its sign.
  void add_adapted(Builder::Track& track, const Record& record, const Builder::Extras& extras) {
    const bool is_too_wide =
        record.address > UINT32_MAX && builder_.processor().address_size == sizeof(uint32_t);
    if (!is_too_wide && std::ranges::none_of(record.operands, is_message, &Operand::kind)) {
      builder_.add(track, record, extras);
      return;
    }
    copy_ = record;
    copy_.address = is_too_wide ? low_bytes(record.address, 4) : record.address;
    for (Operand& operand : copy_.operands) {
      const TileId peer = place_of(operand.peer).value_or(TileId{.y = UINT16_MAX, .x = UINT16_MAX});
      operand.peer = {.x = peer.x, .y = peer.y, .is_on_grid = true};
    }
    builder_.add(track, copy_, extras);
  }

  void add(const Record& record) override {
    if (!has_cycles_) {
      has_cycles_ = record.time.has_value();
      if (options_.cycles && !*has_cycles_) {
        throw Error(error_code::no_cycles, log_->path, "has no cycles to choose among");
      }
    }
    Track& own = track_of(record.core);
    const uint64_t order = options_.logs.size() == 1 ? record_count_ : own.count;
    own.time = *has_cycles_ ? record.time.value_or(own.time) : order;
    ++record_count_;
    ++own.count;
    if (!own.track) {
      return;
    }
    // What comes before the chosen cycles still gives the registers and the calls, and what comes
    // after them tells which memory is no longer as they left it.
    const bool is_hidden = options_.cycles && !options_.cycles->contains(own.time);
    result_.instructions += is_hidden ? 0 : 1;
    add_adapted(*own.track, record, {.time = own.time, .is_hidden = is_hidden});
  }

  void make_manifest() {
    result_.tiles = tiles_.size();
    rundir::Manifest& manifest = result_.manifest;
    manifest = {.is_imported = true,
                .build_id = id_,
                .grid = rundir::Grid({.width = bounds_.width, .height = bounds_.height})};
    programs_.add_to(manifest, update_);
    manifest.files[std::string(rundir::trace_name)] = {.writer = rundir::Writer::trace,
                                                       .hash = id_};
  }

  const ImportOptions& options_;
  const rundir::Update& update_;
  std::string id_ = identify(options_);
  ProgramSet programs_;
  FitCheck fit_;
  FileSink file_;
  Builder builder_;
  uint32_t width_;

  // These describe the log that is being read.
  const LogChoice* log_ = nullptr;
  std::optional<uint32_t> first_core_;
  std::optional<bool> has_cycles_;
  std::map<std::tuple<bool, uint32_t, uint32_t>, Track> tracks_;
  Track* last_track_ = nullptr;
  Core last_core_;
  Record copy_;

  std::set<uint32_t> numbers_;
  std::set<TileId> tiles_;
  std::vector<TileId> bare_tiles_;  // The tiles that lack a program while others have one.
  TileRect bounds_;
  uint64_t record_count_ = 0;
  uint64_t off_grid_count_ = 0;
  bool have_all_cycles_ = true;
  bool has_private_memory_ = false;
  bool has_cut_log_ = false;
  ImportResult result_;
};

}  // namespace

ImportResult import_logs(const ImportOptions& options, const rundir::Update& update,
                         const ImportListener& on_progress) {
  return Importer(options, update).run(on_progress);
}

}  // namespace limn::trace
