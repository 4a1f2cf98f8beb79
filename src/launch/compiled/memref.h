#pragma once

#include <cstdint>
#include <span>

namespace limn::launch {

// A memref as lowered code has it: the allocation, the data, an offset, the sizes and the strides.
// Those count elements, and strides may be negative.
class MemRef {
 public:
  // It is all that a memref without axes has.
  struct Head {
    void* allocation = nullptr;
    uint8_t* data = nullptr;
    int64_t offset = 0;
  };

  MemRef(const void* descriptor, size_t rank)
      : head_(static_cast<const Head*>(descriptor)),
        sizes_(reinterpret_cast<const int64_t*>(head_ + 1), rank) {}

  std::span<const int64_t> sizes() const { return sizes_; }
  std::span<const int64_t> strides() const {
    return {sizes_.data() + sizes_.size(), sizes_.size()};
  }
  uint8_t* base() const { return head_->data; }
  int64_t offset() const { return head_->offset; }

 private:
  const Head* head_;
  std::span<const int64_t> sizes_;
};

}  // namespace limn::launch
