#pragma once

#include <unordered_map>

#include "launch/compiled/memref.h"
#include "launch/engine/checked_access.h"

namespace limn::launch {

// What one program of a compiled kernel does with memory. Its calls throw an `engine::Finding`.
//
// A buffer that the program allocates has a mark for each element just before its base, in falling
// order. So the compiled code finds a mark from the base and the index alone.
class Buffers {
 public:
  // The lanes of a memref, in row-major order.
  struct Lanes {
    std::vector<uint64_t> shape;
    std::vector<std::byte> values;
    std::vector<engine::Mark> marks;
  };

  explicit Buffers(engine::Frame& frame) : frame_(frame) {}

  // Its elements are zeros, and their marks are not set yet.
  void* allocate(uint64_t size);
  void release(void* base);
  static void set_marks(void* base, uint64_t count, engine::Mark mark);

  // The adapter gets an atomic's result from a load before it, which has no mask. So a read that
  // `is_atomic` is not checked, and gives 0 outside its tensor.
  const Lanes& read(const MemRef& source, uint64_t size, bool is_atomic);
  void copy(const MemRef& source, const MemRef& target, uint64_t size, bool is_atomic);
  void store(const MemRef& element, uint64_t size, bool is_atomic, uint64_t bits,
             engine::Mark mark);

  // An atomic comes one element at a time. It orders programs once, when something else follows.
  void finish_atomic();

 private:
  void find_runs(const MemRef& array, uint64_t size);
  engine::Mark* marks_of(const MemRef& array, const engine::LaneRun& run, uint64_t size) const;
  void read_own(const MemRef& source, uint64_t size);
  void read_unchecked(uint64_t size);
  void write(const MemRef& target, uint64_t size, bool is_atomic);
  void write_own(const MemRef& target, uint64_t size);

  engine::Frame& frame_;
  std::unordered_map<const void*, std::unique_ptr<void, decltype(&std::free)>> blocks_;
  std::vector<engine::LaneRun> runs_;
  Lanes lanes_;
  std::vector<Range> atomic_ranges_;
  bool has_atomic_changed_ = false;
};

}  // namespace limn::launch
