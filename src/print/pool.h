#pragma once

#include <mutex>

#include "print/buffer_image.h"

namespace limn::print {

// One block of memory: the pool's head, then the buffers. The host keeps its own record of their
// sizes, since a kernel may write over anything.
class Pool {
 public:
  Pool(size_t cores, size_t bytes_per_core, size_t most_buffers,
       const PrintBuffers::Allocate& allocate);

  size_t cores() const { return cores_; }
  bool has_buffer_for_each_core() const { return count_ == cores_; }
  const std::shared_ptr<void>& memory() const { return memory_; }
  size_t memory_size() const { return overhead_bytes + (count_ * stride_ * word_size); }
  limn_print_buffer* head() const { return static_cast<limn_print_buffer*>(memory_.get()); }
  limn_print_buffer* buffer(size_t index) const;

  void select(limn_detail_selection limn_print_buffer::* which, std::string_view numbers);
  void clear();

  Snapshot snapshot() const;
  void set_ending(std::string ending);

 private:
  template <typename Visit>
  void for_each_buffer(const Visit& visit) const;

  size_t cores_;
  size_t count_;
  uint32_t capacity_ = 0;
  size_t stride_ = 0;
  std::shared_ptr<void> memory_;
  limn_print_buffer selection_{};
  mutable std::mutex ending_mutex_;
  std::string ending_;
};

}  // namespace limn::print
