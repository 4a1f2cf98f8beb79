#include "debug/macos/walker.h"

#include <mach/mach.h>
#include <pthread.h>

namespace limn::debug {
namespace {

// The bits above hold a signature on arm64e.
constexpr Address address_bits = (Address{1} << 47) - 1;

struct Record {
  Address callers = 0;
  Address return_address = 0;
};

// A signal handler's or a fiber's stack is elsewhere, so there the kernel checks the read.
std::optional<Record> read_record(Address address, Range stack) {
  if (address % alignof(Record) != 0) {
    return std::nullopt;
  }
  if (stack.contains(address) && stack.end - address >= sizeof(Record)) {
    return *std::bit_cast<const Record*>(address);
  }
  Record record;
  vm_size_t size = 0;
  const kern_return_t result = vm_read_overwrite(mach_task_self(), address, sizeof record,
                                                 std::bit_cast<vm_address_t>(&record), &size);
  return result == KERN_SUCCESS ? std::optional(record) : std::nullopt;
}

}  // namespace

Address cpu::address_of_call() {
  return (std::bit_cast<Address>(__builtin_return_address(0)) & address_bits) - 1;
}

// `_sigtramp` has a frame like any other.
bool is_signal_return(Address /*address*/) {
  return false;
}

Walker::Walker(cpu::Frame& frame, Pace /*pace*/) : frame_(frame) {
  stack_.end = std::bit_cast<Address>(pthread_get_stackaddr_np(pthread_self()));
  stack_.begin = stack_.end - pthread_get_stacksize_np(pthread_self());
}

size_t Walker::walk(std::span<Address> out) {
  size_t count = 0;
  while (count < out.size() && ending_ == Ending::too_deep) {
    out[count++] = frame_.address;
    leave_frame();
  }
  return count;
}

// Within one stack, a caller's record is above its callee's.
void Walker::leave_frame() {
  const std::optional<Record> record =
      frame_.record != 0 ? read_record(frame_.record, stack_) : Record();
  if (record && (record->return_address & address_bits) == 0) {
    ending_ = Ending::complete;
  } else if (!record || (stack_.contains(frame_.record) && record->callers != 0 &&
                         record->callers <= frame_.record)) {
    ending_ = Ending::corrupt;
  } else {
    frame_ = {.address = (record->return_address & address_bits) - 1, .record = record->callers};
  }
}

}  // namespace limn::debug
