#pragma once

#include "debuginfo/values/value_type.h"
#include "query/steps/run.h"
#include "rundir/image.h"

namespace limn::query {

struct KnownBytes {
  std::vector<uint8_t> bytes;     // 0 where they are unknown.
  std::vector<uint8_t> is_known;  // 1 or 0 for each; or empty, if all are known.

  bool knows(size_t offset, size_t size) const;
  bool is_whole() const { return knows(0, bytes.size()); }

  // Returns whether one element of the type is known. A structure's padding need not be known.
  bool knows_value(const debuginfo::ValueType& type, size_t offset) const;
};

// Tells what memory held at any step. It goes back to each byte's last access, and passes over the
// chunks that do not touch it. A byte that has had none is as the program started with it, if that
// is known.
class MemoryHistory {
 public:
  // The run outlives it.
  explicit MemoryHistory(Run& run) : run_(run) {}

  // With `since`, what the tile's bytes held before that step does not count.
  KnownBytes read(const Moment& moment, Range range, std::optional<uint64_t> since = std::nullopt);

  // Returns what the program started with, if all of it is known.
  std::optional<std::vector<uint8_t>> read_at_start(TileId tile, Range range);

  // These return the last store to any of the range: the tile's own, or, where memory is shared,
  // another tile's.
  std::optional<KeptStep> last_own_store(const Moment& moment, Range range);
  std::optional<KeptStep> last_store_of_others(const Moment& moment, Range range);

  // Returns whether a step that was left out may have stored to it, from the step `since` on.
  bool may_hide_store_in_gap(const Moment& moment, Range range, uint64_t since);

  // Returns whether the range is in the code or the constants of the tile's program.
  bool is_constant(TileId tile, Range range);

  // Returns whether the program's file has these bits there, in up to 8 bytes.
  bool is_initialiser(TileId tile, Range range, uint64_t bits);

  // Returns the last system call that may have written any of the range, at the time `since_time`
  // or later.
  std::optional<SystemStore> last_system_store(const Moment& moment, Range range,
                                               uint64_t since_time);

  // Returns whether other tiles may have stored to it, at times that are not known.
  bool may_miss_stores(const Moment& moment, Range range) const;

 private:
  struct Search;

  std::vector<Moment> moments_of_others(const Moment& moment, Range range, bool counts_loads);
  void search_tile(const Moment& moment, Search& search, uint64_t since = 0);
  std::vector<SystemStore> system_stores_of(TileId tile, const Moment& moment, uint64_t since_time);
  std::vector<SystemStore> system_stores_before(const Moment& moment, Range range,
                                                uint64_t since_time);
  void forget_system_stores(const Moment& moment, Search& search);
  trace::Use complete_update(Moment moment, const Step& step, trace::Use use);
  bool starts_as_its_file(const TileProgram& program);
  bool read_start(TileId tile, Address address, std::span<uint8_t> out);

  Run& run_;
  std::optional<rundir::Image> image_;
  std::optional<bool> starts_as_its_file_;
  bool is_completing_update_ = false;  // Updates of different sizes would nest without end.
};

}  // namespace limn::query
