#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace limn::launch {

// Zeroed memory that a forked process shares. Copies are of the same memory.
class SharedMemory {
 public:
  // Throws `Error`.
  explicit SharedMemory(size_t size);

  std::span<uint8_t> bytes() const { return {static_cast<uint8_t*>(mapping_.get()), size_}; }

 private:
  std::shared_ptr<void> mapping_;
  size_t size_;
};

}  // namespace limn::launch
