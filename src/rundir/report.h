#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/core/source_location.h"
#include "base/json/text_pool.h"
#include "base/json/writer.h"
#include "rundir/grid.h"

// `report.json`: how a run ended. docs/run-directory.md describes it.
namespace limn::rundir {

constexpr uint64_t report_version = 2;

enum class Ending : uint8_t {
  finished,
  failed,
  deadlock,
  time_limit,
  instruction_limit,
  interrupted,
  race,  // All tiles finished, but their results depend on the schedule.
};
enum class TileState : uint8_t { finished, faulted, waiting, running };

struct ReportFrame : SourceLocation {
  uint64_t address = 0;        // The instruction's, or in a caller the return address.
  uint64_t omitted_after = 0;  // How many calls of a deep stack are left out after this one.
};

// Those of a group's tiles that have the very same reason and instruction.
struct TileCase {
  std::string reason;
  uint64_t address = 0;  // The innermost frame's address.
  std::vector<uint32_t> tiles;
};

// Tiles that did not finish, for the same reason and with the same stack.
struct TileGroup {
  TileState state = TileState::running;
  std::string reason;  // It is true of them all.
  std::vector<uint32_t> tiles;
  std::vector<ReportFrame> frames;  // The innermost first, with the first tile's addresses.
  // The frames are those of a step before the one that the tiles stopped at.
  bool is_earlier = false;
  std::vector<TileCase> cases;  // By their first tiles. Empty if there would be just one.

  // Returns the case of one of the tiles; null if the group has none.
  const TileCase* case_of(uint32_t tile) const;

  // Returns whether the cases have reasons of their own, which say more than the group's.
  bool has_several_reasons() const { return !cases.empty() && cases[0].reason != reason; }
};

struct Wait {
  uint32_t tile = 0;
  uint32_t other = 0;
  bool is_sending = false;
  TileState other_state = TileState::waiting;
};

// A word that was never received, or a receive that got none.
struct Unmatched {
  Wait wait;          // Its tile is the one that sent, or that receives.
  uint64_t time = 0;  // When the word arrived, or since when the tile has waited.
  std::vector<ReportFrame> frames;
};

// Where a run parts from the same run with other delays.
struct Race {
  // A task or a handler that the tile starts.
  struct Start {
    ReportFrame function;
    uint64_t time = 0;
  };

  uint64_t seed = 0;
  uint32_t tile = 0;
  uint64_t starts_before = 0;      // How many it has started in the same order in both.
  std::optional<Start> this_run;   // It is empty if the tile starts nothing more.
  std::optional<Start> other_run;  // Likewise.
  uint32_t differing_tile = 0;
  std::vector<std::string> differences;  // What differs there at the end.
};

struct Report {
  Ending ending = Ending::finished;
  std::string summary;
  uint32_t grid_width = 0;
  std::vector<TileGroup> groups;  // Those that faulted, then those that run, then those that wait.
  std::vector<Wait> waits;        // By tile.
  std::vector<std::string> warnings;
  std::vector<Unmatched> unmatched;  // In a deadlock: the oldest of each kind, the older first.
  std::optional<uint64_t> jitter;    // The seed of this run's delays.
  std::optional<Race> race;
  std::vector<uint64_t> instructions;  // By tile. Each takes one unit of time.
  std::vector<uint64_t> waiting;       // By tile. It is empty in version 1.
  std::shared_ptr<TextPool> texts = std::make_shared<TextPool>();  // The frames point into it.
};

std::string_view name_of(Ending ending);
std::string_view name_of(TileState state);

// These write parts of the report's JSON.
void write_frames(JsonWriter& json, std::span<const ReportFrame> frames);
void write_wait(JsonWriter& json, const Wait& wait, uint32_t grid_width);
void write_wait_members(JsonWriter& json, const Wait& wait, uint32_t grid_width);
void write_finding_members(JsonWriter& json, const Report& report);  // `unmatched` and `race`.
void write_report_members(JsonWriter& json, const Report& report);

// Returns all of it, on one line.
std::string report_json(const Report& report);

// Throws `Error`. A wait's `other_state` is not stored.
Report read_report(std::string_view contents, const std::string& path, const GridSettings& grid);

}  // namespace limn::rundir
