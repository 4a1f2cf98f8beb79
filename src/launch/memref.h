#pragma once

#include <cstdint>
#include <cstring>
#include <span>

namespace limn::launch {

// A memref as lowered code has it: the allocation, the data, an offset, the sizes and the strides.
// Those count elements, and strides may be negative.
class MemRef {
 public:
  MemRef(const void* descriptor, size_t rank)
      : head_(static_cast<const Head*>(descriptor)),
        sizes_(reinterpret_cast<const int64_t*>(head_ + 1), rank) {}

  std::span<const int64_t> sizes() const { return sizes_; }
  std::span<const int64_t> strides() const {
    return {sizes_.data() + sizes_.size(), sizes_.size()};
  }
  uint8_t* start(int64_t element_size) const {
    return head_->data + (head_->offset * element_size);
  }

  // Calls `visit` with each element's address, in row-major order.
  template <typename Visit>
  void for_each(int64_t element_size, const Visit& visit) const {
    for_each_pair(*this, element_size, [&](uint8_t* own, uint8_t* /*same*/) { visit(own); });
  }

  // The same, with the other's element of the same index.
  template <typename Visit>
  void for_each_pair(const MemRef& other, int64_t element_size, const Visit& visit) const {
    const auto walk = [&](const auto& self, size_t axis, uint8_t* own, uint8_t* others) -> void {
      if (axis == sizes_.size()) {
        visit(own, others);
        return;
      }
      for (int64_t index = 0; index < sizes_[axis]; ++index) {
        self(self, axis + 1, own + (index * strides()[axis] * element_size),
             others + (index * other.strides()[axis] * element_size));
      }
    };
    walk(walk, 0, start(element_size), other.start(element_size));
  }

 private:
  struct Head {
    void* allocation;
    uint8_t* data;
    int64_t offset;
  };

  const Head* head_;
  std::span<const int64_t> sizes_;
};

struct UnrankedMemRef {
  int64_t rank;
  const void* descriptor;
};

// MLIR calls it, as `memrefCopy`, for a copy that is not contiguous.
inline void copy_memref(int64_t element_size, const UnrankedMemRef* from,
                        const UnrankedMemRef* to) {
  MemRef(from->descriptor, from->rank)
      .for_each_pair(
          MemRef(to->descriptor, to->rank), element_size,
          [&](uint8_t* source, uint8_t* target) { std::memmove(target, source, element_size); });
}

}  // namespace limn::launch
