#include "launch/engine/memory.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "launch/engine/checked_access.h"
#include "launch/engine/floats.h"

namespace limn::engine {
namespace {

struct RunSearch {
  const Pointer* pointers = nullptr;
  const uint8_t* mask = nullptr;
  uint64_t lanes = 0;
  uint64_t size = 0;
};

// Most accesses are rows of adjacent elements. A group of lanes is tested for that at once, without
// a branch for each.
void search_runs(RunSearch search, std::vector<LaneRun>* runs) {
  constexpr uint64_t group_size = 16;
  const auto [pointers, mask, lanes, size] = search;
  Pointer next_pointer = 0;
  uint64_t next_lane = UINT64_MAX;
  const auto add = [&, pointers = pointers, size = size](uint64_t lane, uint64_t count) {
    if (lane == next_lane && pointers[lane] == next_pointer) {
      runs->back().count += count;
    } else {
      runs->push_back({.lane = lane, .count = count, .pointer = pointers[lane]});
    }
    next_lane = lane + count;
    next_pointer = pointers[lane] + (count * size);
  };
  std::array<uint64_t, group_size> offsets{};
  for (uint64_t index = 0; index < group_size; ++index) {
    offsets[index] = index * size;
  }
  for (uint64_t first = 0; first < lanes; first += group_size) {
    if (first + group_size <= lanes) {
      uint64_t differences = 0;
#pragma GCC unroll 1
      for (uint64_t index = 0; index < group_size; ++index) {
        differences |= pointers[first + index] - pointers[first] - offsets[index];
      }
      constexpr std::array<uint64_t, 2> all_on = {0x0101010101010101, 0x0101010101010101};
      if (differences == 0 &&
          (mask == nullptr || std::memcmp(&mask[first], all_on.data(), group_size) == 0)) {
        add(first, group_size);
        continue;
      }
    }
    for (uint64_t lane = first; lane < std::min(lanes, first + group_size); ++lane) {
      if (mask == nullptr || mask[lane] != 0) {
        add(lane, 1);
      }
    }
  }
}

CheckedAccess check_access(Frame& frame, const AccessOperands& operands, uint64_t size,
                           AccessKind kind) {
  static const auto search = vectorised<&search_runs>();
  const Value& pointers = operands.pointers;
  const uint8_t* mask = operands.mask ? frame.lanes<uint8_t>(*operands.mask) : nullptr;
  if (operands.mask) {
    frame.check_use(frame.marked(*operands.mask), nullptr, "makes a mask of");
  }
  frame.check_use(frame.marked(pointers), mask, "makes an address of");
  std::vector<LaneRun>& runs = frame.worker().runs;
  runs.clear();
  search({frame.lanes<Pointer>(pointers), mask, pointers.lanes, size}, &runs);
  return {frame,
          {.runs = runs,
           .shape = pointers.type.shape,
           .mask = mask,
           .marks = frame.marks(pointers),
           .size = size},
          kind};
}

// A call of `memcpy` would be most of the cost of a scattered lane.
void copy_bytes(std::byte* to, const std::byte* from, uint64_t size) {
  if (size == sizeof(uint32_t)) {
    std::memcpy(to, from, sizeof(uint32_t));
  } else if (size == sizeof(uint16_t)) {
    std::memcpy(to, from, sizeof(uint16_t));
  } else {
    std::memcpy(to, from, size);
  }
}

void mark_poison(Frame& frame, const Value& result, const LaneRun& run) {
  const std::optional<uint64_t> poison = poison_for(result.type.scalar);
  if (!poison || !frame.job().checks.uninitialised ||
      !frame.job().tensors[tensor_of(run.pointer)].may_have_poison) {
    return;
  }
  for_lane_size(result.lane_size, [&]<typename Bits>(Bits) {
    const std::span lanes(frame.lanes<Bits>(result) + run.lane, run.count);
    if (std::ranges::count(lanes, static_cast<Bits>(*poison)) == 0) {
      return;
    }
    Mark* marks = frame.add_marks(result) + run.lane;
    for (size_t index = 0; index < lanes.size(); ++index) {
      marks[index] = lanes[index] == *poison ? make_mark(Flaw::poison, frame.site()) : 0;
    }
  });
}

// Fills the lanes that a mask has left out. Without `other` they are 0, as on GPUs in practice.
void fill_gap(Frame& frame, const Value& result, const std::optional<Value>& other, Range lanes) {
  if (lanes.empty()) {
    return;
  }
  const uint64_t offset = lanes.begin * result.lane_size;
  const uint64_t size = lanes.size() * result.lane_size;
  if (other) {
    copy_bytes(frame.lanes(result) + offset, frame.lanes(*other) + offset, size);
    if (const Mark* marks = frame.marks(*other)) {
      std::copy_n(marks + lanes.begin, lanes.size(), frame.add_marks(result) + lanes.begin);
    }
    return;
  }
  std::memset(frame.lanes(result) + offset, 0, size);
  if (frame.job().checks.uninitialised) {
    std::fill_n(frame.add_marks(result) + lanes.begin, lanes.size(),
                make_mark(Flaw::masked_off, frame.site()));
  }
}

void read_lanes(Frame& frame, const CheckedAccess& access, const Value& pointers,
                const Value& result, const std::optional<Value>& other) {
  uint64_t done = 0;
  for (const LaneRun& run : access.runs()) {
    fill_gap(frame, result, other, {done, run.lane});
    copy_bytes(frame.lanes(result) + (run.lane * result.lane_size), memory_at(run.bytes.begin),
               run.bytes.size());
    mark_poison(frame, result, run);
    if (const Mark* marks = frame.marks(pointers)) {
      Mark* own = frame.add_marks(result);
      for (uint64_t lane = run.lane; lane < run.lane + run.count; ++lane) {
        own[lane] = std::max(own[lane], marks[lane]);
      }
    }
    done = run.lane + run.count;
  }
  fill_gap(frame, result, other, {done, result.lanes});
}

bool has_nan(Loop find_nans, const std::byte* values, uint64_t count, uint64_t size) {
  std::array<char, 1024> is_nan;  // NOLINT(cppcoreguidelines-pro-type-member-init): it is filled.
  for (uint64_t done = 0; done < count; done += is_nan.size()) {
    const size_t piece = std::min(count - done, is_nan.size());
    const void* operand = values + (done * size);
    find_nans(is_nan.data(), &operand, piece);
    if (std::string_view(is_nan.data(), piece).contains('\1')) {
      return true;
    }
  }
  return false;
}

bool makes_nan(Scalar scalar, uint64_t old, uint64_t given, uint64_t result) {
  const auto is_nan = [&](uint64_t bits) { return std::isnan(decode_float(scalar, bits)); };
  return is_float(scalar) && is_nan(result) && !is_nan(old) && !is_nan(given);
}

}  // namespace

void Load::operator()(Frame& frame) const {
  const CheckedAccess access = check_access(frame, *this, result.lane_size, AccessKind::read);
  if (is_volatile) {
    access.synchronise(/*acquires=*/true, /*releases=*/false, /*has_changed=*/false);
  } else {
    access.check_races(nullptr);
  }
  read_lanes(frame, access, pointers, result, other);
}

void Store::operator()(Frame& frame) const {
  const CheckedAccess access = check_access(frame, *this, values.lane_size, AccessKind::write);
  const std::byte* lanes = frame.lanes(values);
  access.check_stored(frame.marks(values));
  access.check_stored(frame.marks(pointers));
  access.check_races(lanes);
  Worker& worker = frame.worker();
  if (worker.log != nullptr) {
    for (const LaneRun& run : access.runs()) {
      worker.log->save(run.bytes);
      if (find_nans != nullptr && frame.job().checks.nan && !worker.has_stored_nan) {
        worker.has_stored_nan =
            has_nan(find_nans, lanes + (run.lane * values.lane_size), run.count, values.lane_size);
      }
    }
    worker.log->seal();
  }
  for (const LaneRun& run : access.runs()) {
    copy_bytes(memory_at(run.bytes.begin), lanes + (run.lane * values.lane_size), run.bytes.size());
  }
}

// A kernel with atomics runs on one thread, so plain accesses do.
void Atomic::operator()(Frame& frame) const {
  const uint64_t size = values.lane_size;
  const CheckedAccess access = check_access(frame, *this, size, AccessKind::atomic);
  access.check_stored(frame.marks(values));
  access.check_races(nullptr);
  read_lanes(frame, access, pointers, result, std::nullopt);
  if (expected || change != nullptr) {
    access.check_stored(frame.marks(expected.value_or(result)));
  }
  bool has_changed = false;
  for (const LaneRun& run : access.runs()) {
    for (uint64_t lane = run.lane; lane < run.lane + run.count; ++lane) {
      std::byte* element = memory_at(run.bytes.begin + ((lane - run.lane) * size));
      std::memcpy(frame.lanes(result) + (lane * size), element, size);
      const uint64_t old = frame.bits_at(result, lane);
      if (!expected || frame.bits_at(*expected, lane) == old) {
        const uint64_t given = frame.bits_at(values, lane);
        const uint64_t bits = change != nullptr ? change(values.type.scalar, old, given) : given;
        has_changed = has_changed || std::memcmp(element, &bits, size) != 0;
        std::memcpy(element, &bits, size);
        if (frame.job().checks.nan && makes_nan(values.type.scalar, old, given, bits)) {
          std::vector<Mark> marks(values.lanes);
          marks[lane] = make_mark(Flaw::nan, frame.site());
          access.check_stored(marks.data());
        }
      }
    }
  }
  // A program that never looks at what its atomics find cannot know that it comes after another.
  access.synchronise(acquires && frame.job().kernel->observes_atomics,
                     releases && (has_changed || !expected), has_changed);
}

}  // namespace limn::engine
