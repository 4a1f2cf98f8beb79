#pragma once

// GCC's headers forbid names that the standard ones use, so those come first. Each of GCC's needs
// those before it.
#include <algorithm>
#include <array>
#include <cstdio>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "shared/body_builder.h"
#include "shared/record_writer.h"

// clang-format off
#include <gcc-plugin.h>
#include <tree.h>
#include <function.h>
#include <stringpool.h>
#include <attribs.h>
#include <cgraph.h>
#include <fold-const.h>
#include <langhooks.h>
#include <tree-iterator.h>

#include "gcc/versions.h"
// clang-format on

// One plugin loads in the compilers of C, C++ and Fortran and in the linker's, so it calls none of
// a front end's own functions.
namespace limn::summary::gcc {

inline std::string_view name_of(tree decl) {
  return DECL_NAME(decl) != nullptr ? IDENTIFIER_POINTER(DECL_NAME(decl)) : "";
}

inline tree operand(tree node, int index) {
  return TREE_OPERAND(node, index);
}

inline tree without_conversions(tree node) {
  while (CONVERT_EXPR_P(node) || TREE_CODE(node) == NON_LVALUE_EXPR || location_wrapper_p(node)) {
    node = operand(node, 0);
  }
  return node;
}

inline std::string_view field_of(tree node) {
  return TREE_CODE(node) == COMPONENT_REF ? name_of(TREE_OPERAND(node, 1)) : "";
}

// When it optimises, GCC may read some bytes of a member as bits of the whole structure. Returns
// that member, or null if no one member has all the bits.
inline tree member_with_bits(tree bits) {
  tree whole = TREE_OPERAND(bits, 0);
  if (TREE_CODE(TREE_TYPE(whole)) != RECORD_TYPE) {
    return nullptr;
  }
  const HOST_WIDE_INT first = TREE_INT_CST_LOW(TREE_OPERAND(bits, 2));
  const HOST_WIDE_INT end = first + TREE_INT_CST_LOW(TREE_OPERAND(bits, 1));
  for (tree field = TYPE_FIELDS(TREE_TYPE(whole)); field != nullptr; field = DECL_CHAIN(field)) {
    if (TREE_CODE(field) == FIELD_DECL && DECL_NAME(field) != nullptr &&
        tree_fits_shwi_p(DECL_SIZE(field)) && tree_fits_shwi_p(DECL_FIELD_OFFSET(field)) &&
        int_bit_position(field) <= first &&
        end <= int_bit_position(field) + tree_to_shwi(DECL_SIZE(field))) {
      return build3(COMPONENT_REF, TREE_TYPE(field), whole, field, nullptr);
    }
  }
  return nullptr;
}

inline tree object_addressed_by(tree value) {
  STRIP_NOPS(value);
  return TREE_CODE(value) == ADDR_EXPR && DECL_P(TREE_OPERAND(value, 0)) ? TREE_OPERAND(value, 0)
                                                                         : nullptr;
}

inline bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

inline bool ends_with(std::string_view text, std::string_view end) {
  return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}

inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), text) != words.end();
}

inline bool has_attribute(tree decl, const char* name) {
  return lookup_attribute(name, DECL_ATTRIBUTES(decl)) != nullptr;
}

// A system header's macro may declare what is the user's, so it is where it is expanded that
// counts.
inline bool is_in_system_header(location_t location) {
  return location == BUILTINS_LOCATION || expand_location(location).sysp;
}

inline bool is_c() {
  return starts_with(lang_hooks.name, "GNU C") && !starts_with(lang_hooks.name, "GNU C++");
}

// C's front end leaves a definition at the place of a system header's declaration of it. A
// function's result is at the definition.
inline location_t place_in_source(tree decl) {
  const bool may_be_moved = TREE_CODE(decl) == FUNCTION_DECL && DECL_RESULT(decl) != nullptr &&
                            is_c() && is_in_system_header(DECL_SOURCE_LOCATION(decl));
  return DECL_SOURCE_LOCATION(may_be_moved ? DECL_RESULT(decl) : decl);
}

inline bool is_systems(tree decl) {
  if (VAR_P(decl) && TREE_PUBLIC(decl) && !DECL_EXTERNAL(decl) && is_c()) {
    return false;
  }
  // The compiler declares the C++ runtime's functions wherever it first needs them.
  return is_in_system_header(place_in_source(decl)) ||
         (DECL_ARTIFICIAL(decl) &&
          (starts_with(name_of(decl), "__cxa_") || is_language_support(name_of(decl))));
}

}  // namespace limn::summary::gcc
