#include "launch/compiled/buffers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/host/array_text.h"
#include "base/host/text.h"

namespace limn::launch {
namespace {

using engine::AccessKind;
using engine::LaneRun;
using engine::Mark;
using engine::memory_at;

constexpr uint64_t buffer_alignment = 64;
constexpr uint64_t max_copied_lanes = uint64_t{1} << 28;

bool is_argument(const MemRef& array) {
  return engine::tensor_of(std::bit_cast<engine::Pointer>(array.base())) != 0;
}

}  // namespace

void* Buffers::allocate(uint64_t size) {
  const uint64_t padded =
      align_up(std::min<uint64_t>(size, uint64_t{1} << 48) + 1, buffer_alignment);
  const uint64_t marks_size = padded * sizeof(Mark);
  void* block = std::aligned_alloc(buffer_alignment, marks_size + padded);
  if (block == nullptr) {
    throw frame_.make_finding("", {}, 0, "cannot allocate " + counted(size, "byte"));
  }
  void* base = std::memset(static_cast<std::byte*>(block) + marks_size, 0, size);
  blocks_.try_emplace(base, block, &std::free);
  return base;
}

void Buffers::release(void* base) {
  blocks_.erase(base);
}

void Buffers::set_marks(void* base, uint64_t count, Mark mark) {
  std::fill_n(static_cast<Mark*>(base) - count, count, mark);
}

// A length that is negative counts as 0, as in a loop.
void Buffers::find_runs(const MemRef& array, uint64_t size) {
  lanes_.shape.clear();
  for (const int64_t length : array.sizes()) {
    lanes_.shape.push_back(std::max<int64_t>(length, 0));
  }
  const uint64_t count = element_count(lanes_.shape);
  if (count > max_copied_lanes) {
    throw frame_.make_finding("", {}, 0, "copies a block of " + python_tuple(lanes_.shape));
  }
  const bool has_rows = !array.sizes().empty() && array.strides().back() == 1;
  const uint64_t row = has_rows ? lanes_.shape.back() : 1;
  runs_.clear();
  for (uint64_t lane = 0; lane < count; lane += row) {
    uint64_t index = array.offset();
    uint64_t rest = lane;
    for (size_t axis = lanes_.shape.size(); axis-- > 0; rest /= lanes_.shape[axis]) {
      index += rest % lanes_.shape[axis] * array.strides()[axis];
    }
    const auto base = std::bit_cast<uint64_t>(array.base());
    const engine::Pointer first =
        is_argument(array)
            ? engine::advance_pointer(base, static_cast<int64_t>(index), static_cast<int64_t>(size))
            : base + (index * size);
    runs_.push_back({.lane = lane, .count = row, .pointer = first});
  }
}

// Returns the mark of the run's last lane, which those of the others follow; null for a constant.
Mark* Buffers::marks_of(const MemRef& array, const LaneRun& run, uint64_t size) const {
  const uint64_t first = (run.pointer - std::bit_cast<uint64_t>(array.base())) / size;
  return blocks_.contains(array.base())
             ? reinterpret_cast<Mark*>(array.base()) - (first + run.count)
             : nullptr;
}

void Buffers::read_own(const MemRef& source, uint64_t size) {
  for (const LaneRun& run : runs_) {
    std::memcpy(&lanes_.values[run.lane * size], memory_at(run.pointer), run.count * size);
    if (const Mark* marks = marks_of(source, run, size)) {
      std::reverse_copy(marks, marks + run.count, &lanes_.marks[run.lane]);
    }
  }
}

void Buffers::write_own(const MemRef& target, uint64_t size) {
  for (const LaneRun& run : runs_) {
    std::memcpy(memory_at(run.pointer), &lanes_.values[run.lane * size], run.count * size);
    if (Mark* marks = marks_of(target, run, size)) {
      std::ranges::reverse_copy(std::span(lanes_.marks).subspan(run.lane, run.count), marks);
    }
  }
}

void Buffers::read_unchecked(uint64_t size) {
  const engine::Tensors& tensors = frame_.job().tensors;
  for (const LaneRun& run : runs_) {
    for (uint64_t index = 0; index < run.count; ++index) {
      if (const engine::Pointer each = run.pointer + (index * size);
          tensors.holds(each, size, /*is_strict=*/false)) {
        std::memcpy(&lanes_.values[(run.lane + index) * size], memory_at(tensors.address_of(each)),
                    size);
      }
    }
  }
}

const Buffers::Lanes& Buffers::read(const MemRef& source, uint64_t size, bool is_atomic) {
  find_runs(source, size);
  lanes_.marks.assign(element_count(lanes_.shape), 0);
  lanes_.values.assign(lanes_.marks.size() * size, {});
  if (!is_argument(source)) {
    read_own(source, size);
  } else if (is_atomic) {
    read_unchecked(size);
  } else {
    finish_atomic();
    const engine::CheckedAccess access(frame_, {.runs = runs_, .shape = lanes_.shape, .size = size},
                                       AccessKind::read);
    access.check_races(nullptr);
    for (const LaneRun& run : runs_) {
      std::memcpy(&lanes_.values[run.lane * size], memory_at(run.bytes.begin), run.bytes.size());
    }
  }
  return lanes_;
}

void Buffers::write(const MemRef& target, uint64_t size, bool is_atomic) {
  find_runs(target, size);
  if (!is_argument(target)) {
    write_own(target, size);
    return;
  }
  if (!is_atomic) {
    finish_atomic();
  }
  const engine::CheckedAccess access(frame_, {.runs = runs_, .shape = lanes_.shape, .size = size},
                                     is_atomic ? AccessKind::atomic : AccessKind::write);
  access.check_stored(lanes_.marks.data());
  access.check_races(is_atomic ? nullptr : lanes_.values.data());
  for (const LaneRun& run : runs_) {
    const std::byte* values = &lanes_.values[run.lane * size];
    if (is_atomic) {
      has_atomic_changed_ |= std::memcmp(memory_at(run.bytes.begin), values, run.bytes.size()) != 0;
      atomic_ranges_.push_back(run.bytes);
    }
    std::memcpy(memory_at(run.bytes.begin), values, run.bytes.size());
  }
}

void Buffers::copy(const MemRef& source, const MemRef& target, uint64_t size, bool is_atomic) {
  if (!std::ranges::equal(source.sizes(), target.sizes())) {
    throw frame_.make_finding("bounds", {}, 0,
                              fmt::format("copies a block of {} to one of {}",
                                          bracketed(source.sizes()), bracketed(target.sizes())));
  }
  read(source, size, is_atomic);
  write(target, size, is_atomic);
}

void Buffers::store(const MemRef& element, uint64_t size, bool is_atomic, uint64_t bits,
                    Mark mark) {
  const auto bytes = std::as_bytes(std::span(&bits, 1));
  lanes_.values.assign(bytes.begin(), bytes.end());
  lanes_.marks.assign(1, mark);
  write(element, size, is_atomic);
}

void Buffers::finish_atomic() {
  if (atomic_ranges_.empty()) {
    return;
  }
  frame_.synchronise(atomic_ranges_, /*acquires=*/true, /*releases=*/true,
                     std::exchange(has_atomic_changed_, false));
  atomic_ranges_.clear();
}

}  // namespace limn::launch
