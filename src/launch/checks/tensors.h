#pragma once

#include <algorithm>
#include <span>
#include <string>

#include "base/core/bytes.h"

namespace limn::engine {

// Memory that a kernel may reach: an argument, or an allocation that an address may lead to.
struct Tensor {
  std::string name;   // An allocation may have none.
  Address start = 0;  // Where its first element is.
  Range allocation;
  uint64_t element_size = 1;
  bool is_read_only = false;
  bool may_have_poison = false;  // It was filled with the patterns of `poison_for`.
  std::vector<uint64_t> shape;
  std::vector<int64_t> strides;  // In bytes.
};

// A kernel's pointer is no address. It has the number of the tensor that it came from, and an
// offset from that tensor's start, so it cannot stray into another. The number 0 is left to
// the addresses of a compiled kernel's own buffers, and the last is that of no tensor.
using Pointer = uint64_t;

constexpr int pointer_offset_bits = 51;
constexpr size_t max_tensors = (size_t{1} << (64 - pointer_offset_bits)) - 2;
constexpr uint32_t no_tensor = max_tensors + 1;

// A step is cut to this, which leaves the number alone.
constexpr int64_t farthest_offset = int64_t{1} << (pointer_offset_bits - 2);

constexpr Pointer make_pointer(uint64_t tensor, int64_t offset) {
  return (tensor << pointer_offset_bits) + (2 * farthest_offset) + offset;
}

constexpr uint32_t tensor_of(Pointer pointer) {
  return pointer >> pointer_offset_bits;
}

constexpr int64_t offset_of(Pointer pointer) {
  return static_cast<int64_t>(pointer - make_pointer(tensor_of(pointer), 0));
}

// Returns whether it is 2^48 bytes or more from its tensor's start, as after any step that was cut.
constexpr bool is_lost(Pointer pointer) {
  return static_cast<uint64_t>(offset_of(pointer) + (farthest_offset / 2)) >= farthest_offset;
}

// A pointer that is lost stays so.
constexpr Pointer advance_pointer(Pointer pointer, int64_t elements, int64_t element_size) {
  const int64_t farthest = farthest_offset / element_size;
  return pointer +
         (is_lost(pointer) ? 0 : std::clamp(elements, -farthest, farthest) * element_size);
}

// The tensors of one launch, numbered from 1.
class Tensors {
 public:
  // Returns a pointer to its start. Throws `Error` at the limit.
  Pointer add(Tensor tensor);

  // Lets addresses lead to an allocation. It comes after all arguments.
  void add_allocations(std::vector<Tensor> allocations);

  size_t count() const { return entries_.size(); }
  const Tensor& operator[](uint32_t number) const { return entries_[number].tensor; }

  Address address_of(Pointer pointer) const;
  Pointer pointer_to(Address address) const;

  // Returns whether all the bytes are the tensor's own, or if not `is_strict`, its allocation's.
  bool holds(Pointer pointer, uint64_t size, bool is_strict) const;

  // Returns words such as `element [2, 5] of x`. It need not be within the tensor.
  std::string describe_element(Pointer pointer) const;

  // Says where a pointer is that its tensor does not hold.
  std::string describe_stray(Pointer pointer) const;

 private:
  struct Axis {
    uint64_t length = 0;
    uint64_t stride = 0;
  };

  // A view is blocks of adjacent bytes, which its axes repeat.
  struct Entry {
    Tensor tensor;
    int64_t lowest = 0;  // The offset of its lowest byte.
    uint64_t block_size = 0;
    std::vector<Axis> axes;  // The widest stride comes first.
  };

  static void find_blocks(Entry& entry);

  std::vector<Entry> entries_{1};
  size_t first_allocation_ = 1;  // From here on they are ordered by address.
};

}  // namespace limn::engine
