#pragma once

#include "query/steps/run.h"

// A trace as tables, with a vector for each column. It comes in parts, each of which has some
// consecutive steps, by tile and then by number.
namespace limn::query {

// A column whose values may be missing. Most have all or none, and then fill only one vector.
template <typename T>
struct NullableColumn {
  void add(size_t row, T value) {
    if (row != values.size()) {
      is_missing.resize(values.size(), 0);
      is_missing.resize(row, 1);
      values.resize(row);
    }
    values.push_back(value);
  }

  std::vector<T> values;            // The rows past its end have no value.
  std::vector<uint8_t> is_missing;  // Marks the gaps in `values`. It ends after the last.
};

// The columns that all three tables have.
struct RowPlaces {
  std::vector<int64_t> step;
  NullableColumn<int64_t> time;
  std::vector<int32_t> site;
};

struct StepRows : RowPlaces {
  NullableColumn<int64_t> task;
  NullableColumn<int32_t> handler;
};

struct ValueRows : RowPlaces {
  NullableColumn<uint64_t> value;
  NullableColumn<double> as_float;
};

struct AccessRows : ValueRows {
  std::vector<uint8_t> is_store;
  NullableColumn<uint64_t> addr;
  std::vector<int32_t> size;
};

struct MessageRows : ValueRows {
  std::vector<uint8_t> is_send;
  std::vector<int32_t> peer_x;
  std::vector<int32_t> peer_y;
  std::vector<int64_t> sequence;  // How many messages went that way before.
};

// The rows of one of a tile's chunks.
struct ChunkRows {
  TileId tile;
  StepRows steps;
  AccessRows accesses;
  MessageRows messages;
};

struct TracePart {
  std::vector<ChunkRows> chunks;
  std::optional<Moment> next;  // Where the next part starts, if there is one.
};

// Reads the part that starts at `start`, of the tiles in `rects`, or of all without any. Throws
// `Error`.
TracePart read_trace_part(const Run& run, std::span<const TileRect> rects, const Moment& start);

}  // namespace limn::query
