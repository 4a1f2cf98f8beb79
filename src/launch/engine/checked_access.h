#pragma once

#include <bit>

#include "launch/engine/frame.h"

namespace limn::engine {

using AccessKind = RaceDetector::Kind;

inline std::byte* memory_at(Address address) {
  return std::bit_cast<std::byte*>(address);
}

// One op's access to memory, whichever IR the kernel came in. Its checks throw a `Finding`.
class CheckedAccess {
 public:
  struct Lanes {
    std::span<LaneRun> runs;
    std::span<const uint64_t> shape;
    const uint8_t* mask = nullptr;
    const Mark* marks = nullptr;  // They are the pointers'.
    uint64_t size = 0;            // Each lane has this many bytes.
  };

  // Checks that all lanes may go where they point, and gives each run its bytes.
  CheckedAccess(Frame& frame, const Lanes& lanes, AccessKind kind);

  std::span<const LaneRun> runs() const { return lanes_.runs; }

  // `values` are the lanes of a plain store.
  void check_races(const std::byte* values) const;

  // Checks the marks of a value on which what is stored depends. They may be null.
  void check_stored(const Mark* marks) const;

  // An atomic does this last.
  void synchronise(bool acquires, bool releases, bool has_changed) const;

 private:
  void check_bounds(const LaneRun& run) const;
  [[noreturn]] void refuse_race(const LaneRun& run, const RaceDetector::Race& race) const;

  Frame& frame_;
  Lanes lanes_;
  AccessKind kind_;
};

}  // namespace limn::engine
