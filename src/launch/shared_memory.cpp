#include "launch/shared_memory.h"

#include <sys/mman.h>

#include "base/host/error.h"
#include "base/host/text.h"

namespace limn::launch {

// The byte more keeps the address after its end from being another array's start.
SharedMemory::SharedMemory(size_t size) : size_(size) {
  void* start = mmap(nullptr, size + 1, PROT_READ | PROT_WRITE,
                     MAP_ANONYMOUS | MAP_NORESERVE | MAP_SHARED, -1, 0);
  if (start == MAP_FAILED) {
    throw Error("there is no room for an array of " + counted(size, "byte"));
  }
  mapping_.reset(start, [size](void* own) { munmap(own, size + 1); });
}

}  // namespace limn::launch
