#pragma once

#include "query/source_lines.h"
#include "query/timeline/searcher.h"

namespace limn::query {

struct Watch {
  enum class Kind : uint8_t { write, read, access };

  bool operator==(const Watch&) const = default;

  Range range;
  Kind kind = Kind::write;
  std::optional<TileId> tile;     // It counts only if each tile has its own memory.
  Range steps = {0, UINT64_MAX};  // A local variable is there only for some of its tile's steps.
};

// Returns so many bytes, or as many as there are up to the last address.
inline Range range_at(Address start, uint64_t size) {
  return {start, start + std::min(size, UINT64_MAX - start)};
}

// What a run through a trace stops for.
struct Triggers {
  struct Line {
    bool operator==(const Line&) const = default;

    std::string_view file;  // As the trace has it.
    uint32_t number = 0;
  };

  bool operator==(const Triggers&) const = default;

  std::vector<Address> addresses;  // In order.
  std::vector<Line> lines;         // Each execution of one counts.
  std::vector<Watch> watches;
  bool has_faults = true;
  std::optional<Range> code;  // A step outside it counts.
};

// A step that a trigger applies to.
struct Event {
  enum class Kind : uint8_t { breakpoint, watch, fault, outside };

  Kind kind = Kind::breakpoint;
  TileId tile;
  uint64_t step = 0;
  uint64_t time = 0;
  size_t watch = 0;     // The index of the watch.
  Address address = 0;  // The first of its bytes that the step touches.
};

// Some of one tile's steps.
struct Stretch {
  TileId tile;
  Range steps = {0, UINT64_MAX};
  Range times = {0, UINT64_MAX};
};

// Returns the lines that have code, among those that a user has named.
std::vector<Triggers::Line> find_lines(const trace::Catalog& catalog, const SourceLines& named);

// Returns the stretch's first event, or its last. A step is first arrived at and then makes its
// accesses, so of two events at one step, the nearer one is returned. Throws `Error`.
std::optional<Event> find_event(Run& run, const Stretch& stretch, Direction direction,
                                const Triggers& triggers);

}  // namespace limn::query
