#pragma once

// What differs between GCC 11 and 16. gcc.h includes this after GCC's own headers.

#include <bversion.h>

#if BUILDING_GCC_MAJOR >= 16
#include <diagnostics/file-cache.h>
#endif

namespace limn::summary::gcc {

#if BUILDING_GCC_MAJOR >= 16
using diagnostics::char_span;
using diagnostics::file_cache;
#endif

#if BUILDING_GCC_MAJOR >= 14
// Returns a line of a source file. Up to version 13, GCC has this function itself.
inline char_span location_get_source_line(const char* path, int number) {
  static file_cache files;
  return files.get_source_line(path, number);
}
#endif

inline asm_node* next_assembly(asm_node* node) {
#if BUILDING_GCC_MAJOR >= 16
  return static_cast<asm_node*>(node->next);
#else
  return node->next;
#endif
}

}  // namespace limn::summary::gcc
