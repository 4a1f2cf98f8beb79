#pragma once

#include "dwarf/call_frames.h"
#include "dwarf/target.h"

namespace limn::debug {

template <typename T>
T* own_pointer(Address address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

inline Bytes own_bytes(Range range) {
  return {own_pointer<const uint8_t>(range.begin), range.size()};
}

inline dwarf::FrameSection own_frame_section(Range range) {
  return {.bytes = own_bytes(range),
          .address = range.begin,
          .order = host_order,
          .address_size = sizeof(Address)};
}

// The C library keeps a thread's record at the top of its stack, so a later thread that has its
// record there has the same stack.
inline uint64_t thread_key() {
  return reinterpret_cast<uint64_t>(__builtin_thread_pointer());
}

// Asks the kernel whether the aligned 8 bytes around `address` can be read.
bool is_readable(Address address);

// The stack that is being unwound. A corrupt frame can point anywhere, so each page is checked
// before it is read. That takes a system call, so a thread's stack is remembered between walks.
class OwnStack final : public dwarf::Target {
 public:
  // For the handler of a crash, which believes nothing that was remembered.
  OwnStack() = default;

  // `own_frame` is in the caller's frame, so its page can be read.
  explicit OwnStack(Address own_frame);

  // The stretch of checked pages that was read last.
  Range window() const { return window_; }

  bool can_read(Range range);

  // Keeps the window for this thread's next walk.
  void remember();

  std::optional<uint64_t> read(Address address, uint8_t size) override;
  std::optional<uint64_t> constant_register(uint64_t number) override;

 private:
  void start_at(Address address);
  bool reach(Address address);
  bool widen_to(Address page);

  Range remembered_;
  Range window_;
};

}  // namespace limn::debug
