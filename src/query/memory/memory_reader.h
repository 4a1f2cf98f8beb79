#pragma once

#include "query/memory/memory_history.h"
#include "query/session.h"
#include "rundir/symbol_array.h"

namespace limn::query {

// Reads the memory of a run's tiles at one moment, from the place that knows it. It is for one
// thread, and its calls throw `Error`.
class MemoryReader {
 public:
  // The end of a directory that has never been run is its initial memory.
  enum class Source : uint8_t { initial, final, trace };

  // The session outlives it.
  MemoryReader(Session& session, const When& when);

  Source source() const { return source_; }

  // Returns how the run ended whose memory this is; null for the initial memory.
  const RunEnding* ending() const;

  // Returns words such as `before a run`.
  std::string describe_moment() const;

  // Returns the reasons why this memory is not that of a finished run, or not the latest one's.
  std::vector<std::string> doubts() const;

  // Returns whether the values are the initial ones though those were not asked for.
  bool lacks_run() const { return source_ == Source::initial && when_.kind == When::Kind::end; }

  // Returns whether this is what a run left, and values have been set since.
  bool precedes_set_values() const;

  // Returns the tile's moment in the trace. There must be one.
  Moment moment_on(TileId tile) const;

  // Nothing is known at a moment past the trace's cut.
  KnownBytes read(TileId tile, Range range);

  // Returns the array's elements. A moment past the trace's cut is refused.
  KnownBytes read(const rundir::SymbolArray& array);

  // Refuses elements of which some are unknown, for a caller that has no way to show that.
  void check_is_known(const rundir::SymbolArray& array, const KnownBytes& elements) const;

  // Hands on the array's elements in pieces, unless the source is the trace. A piece that is mapped
  // is part of a file that never changes. Damage may be found only after the last piece.
  void stream(const rundir::SymbolArray& array,
              FunctionRef<void(Bytes piece, bool is_mapped)> take) const;

 private:
  const rundir::Image& image() const;

  Session& session_;
  When when_;
  Source source_ = Source::initial;
  uint64_t time_ = UINT64_MAX;  // That of the step, if it is one tile's.
  std::optional<MemoryHistory> history_;
  std::optional<RunEnding> final_ending_;
};

}  // namespace limn::query
