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

// Returns the statements that declare the variable of a condition, as in `while (int n = next())`,
// which run before each test of it. Older versions move them into the body, and then this is null.
// It is in cxx.cpp, which has the front end's headers.
tree preparation_of_condition(tree loop);

// From version 14 on, a node that does nothing is around the body of a directive's loop.
inline bool is_structured_block([[maybe_unused]] tree node) {
#if BUILDING_GCC_MAJOR >= 14
  return TREE_CODE(node) == OMP_STRUCTURED_BLOCK;
#else
  return false;
#endif
}

// Returns the directives and bodies of a `metadirective`, among which GCC chooses only later. It
// returns nothing for any other node.
inline std::vector<tree> variants_of_directive([[maybe_unused]] tree node) {
  std::vector<tree> parts;
#if BUILDING_GCC_MAJOR >= 15
  for (tree each = TREE_CODE(node) == OMP_METADIRECTIVE ? OMP_METADIRECTIVE_VARIANTS(node)
                                                        : nullptr;
       each != nullptr; each = TREE_CHAIN(each)) {
    parts.push_back(OMP_METADIRECTIVE_VARIANT_DIRECTIVE(each));
    parts.push_back(OMP_METADIRECTIVE_VARIANT_BODY(each));
  }
#endif
  return parts;
}

}  // namespace limn::summary::gcc
