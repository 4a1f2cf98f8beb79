#pragma once

#include <malloc.h>

namespace limn {

// Gives the system the memory that has been freed. Each thread has its own heap, so after work on
// several threads, the next work would use little of it.
inline void return_free_memory() {
  malloc_trim(0);
}

}  // namespace limn
