#include "gcc/outline/array_shape.h"

#include "gcc/types.h"

namespace limn::summary::gcc {
namespace {

constexpr int most_dimensions = 15;

// The start of gfortran's `lang_type`, whose header is not installed.
struct FortranArrayType {
  int rank;
  int corank;
  int kind;
  std::array<tree, most_dimensions> lower;
  std::array<tree, most_dimensions> upper;
  std::array<tree, most_dimensions> stride;
  tree size;
  tree offset;
  tree description;
  tree data_pointer;
};

}  // namespace

ArrayShape shape_of(tree type) {
  ArrayShape shape;
  if (!starts_with(lang_hooks.name, "GNU Fortran") || TYPE_LANG_SPECIFIC(type) == nullptr ||
      !(is_descriptor(type) || (TREE_CODE(type) == ARRAY_TYPE && TYPE_LANG_FLAG_2(type)))) {
    return shape;
  }
  const auto& array = *reinterpret_cast<const FortranArrayType*>(TYPE_LANG_SPECIFIC(type));
  for (int index = 0; index < std::min(array.rank, most_dimensions); ++index) {
    shape.dimensions.push_back({array.lower[index], array.upper[index], array.stride[index]});
  }
  shape.offset = array.offset;
  return shape;
}

tree element_type_of(tree descriptor) {
  const auto* array = reinterpret_cast<const FortranArrayType*>(TYPE_LANG_SPECIFIC(descriptor));
  if (array == nullptr || array->data_pointer == nullptr) {
    return void_type_node;
  }
  tree data = TREE_TYPE(array->data_pointer);
  return TREE_CODE(data) == ARRAY_TYPE ? TREE_TYPE(data) : data;
}

}  // namespace limn::summary::gcc
