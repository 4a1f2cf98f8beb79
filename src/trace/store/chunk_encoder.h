#pragma once

#include "trace/store/brief_steps.h"
#include "trace/store/chunk.h"
#include "trace/store/column.h"

namespace limn::trace {

// What the writer keeps of a tile from one chunk to the next.
struct TileProgress {
  CoreState state;
  uint64_t last_stored_step = 0;  // It is set at a chunk's end and at a gap's start.
};

// All of a NaN's or an infinity's exponent is ones. Returns as many of its bits as every format
// has.
constexpr uint64_t top_of_exponent(arch::Format format) {
  return uint64_t{0x7c} << (8 * (format.float_size() - 1));
}

// A chunk that has yet to be compressed.
struct EncodedChunk {
  void append_block_to(std::string& out) const;

  std::string head;
  std::string body;
};

// Makes chunks, one at a time. It keeps its memory from one to the next.
class ChunkEncoder {
 public:
  // `progress` is the tile's before the steps, and follows them.
  void begin(TileId tile, TileProgress& progress);

  // `values` has one for each of the site's columns. A hidden step changes the state, but is left
  // out.
  void add(const Site& site, uint64_t time, bool is_hidden, const uint64_t* values);

  // Adds steps of a tile whose registers are all known. The first is at `time`, and the last of the
  // sites has the highest id.
  void add(std::span<const BriefStep> steps, std::span<const BriefSite> sites, uint64_t time);

  EncodedChunk finish();

 private:
  // What the chunk has of one site.
  struct Seen {
    uint32_t site = 0;
    uint32_t first_column = 0;  // It is set once the site has a count.
    uint32_t count = 0;
    uint32_t least_depth = UINT32_MAX;
    Range loads;
    Range stores;
    Range hidden_stores;
  };

  // Where the numbers of a brief step go.
  struct Placed {
    const BriefSite* site = nullptr;
    Seen* seen = nullptr;
    Column* column = nullptr;
  };

  void clear();
  void start_gap(TileProgress& progress);
  void update_reader(const Site& site, TileProgress& progress);
  Seen& seen(const Site& site);
  size_t place_simple_steps(std::span<const BriefStep> steps, std::span<const BriefSite> sites);
  void add_placed_steps(std::span<const BriefStep> steps);
  void add_values(const Site& site, Seen& seen, const uint64_t* values);
  void summarize(const Use& use, bool is_hidden, Seen& seen);
  void note_float(const Use& use);
  Footprint footprint(Range Seen::* kind) const;
  std::string site_counts() const;
  std::string join_columns() const;

  // The registers that a reader has, while it lacks steps. At a chunk's start it has none.
  std::optional<CoreState> readers_state_;
  // How many outer calls a reader lacks. It is empty until the chunk has its checkpoint.
  std::optional<size_t> readers_outer_count_;

  TileProgress* progress_ = nullptr;
  ChunkSummary summary_;
  std::string gaps_;
  Column sites_;
  Column times_;
  std::vector<Column> columns_;
  size_t column_count_ = 0;
  std::array<Placed, 256> placed_;
  std::vector<Seen> seen_;
  std::vector<uint32_t> seen_by_site_;  // 1 more than the index in `seen_`, or 0.
};

}  // namespace limn::trace
