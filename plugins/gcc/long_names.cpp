#include "gcc/long_names.h"

#include "gcc/cxx.h"
#include "gcc/types.h"
#include "shared/long_names.h"

// It is weak because only the C++ compiler has it.
// NOLINTNEXTLINE(readability-redundant-declaration): in a batch, GCC's header may come first.
[[gnu::weak, gnu::visibility("default")]] const char* mangle_type_string(tree type);

namespace limn::summary::gcc {
namespace {

// Counts the types and values that a name spells out, and stops when there are too many.
class PartCounter {
 public:
  bool is_over() const { return count_ > most_parts_of_name; }

  void add(tree node) {
    if (node == nullptr || is_over()) {
      return;
    }
    if (TREE_CODE(node) == TREE_VEC) {
      for (int index = 0; index < TREE_VEC_LENGTH(node); ++index) {
        add(TREE_VEC_ELT(node, index));
      }
    } else if (tree elements = elements_of_pack(node)) {
      add(elements);
    } else if (TREE_CODE(node) != NAMESPACE_DECL && TREE_CODE(node) != TRANSLATION_UNIT_DECL) {
      ++count_;
      add_parts(node);
    }
  }

 private:
  void add_parts(tree node) {
    if (TYPE_P(node)) {
      add_parts_of_type(TYPE_MAIN_VARIANT(node));
      return;
    }
    if (DECL_P(node)) {
      add(DECL_CONTEXT(node));
      add(template_arguments_of(node));
    } else if (TREE_CODE(node) == ADDR_EXPR || CONVERT_EXPR_P(node)) {
      add(operand(node, 0));
    }
    if (TREE_CODE(node) == FUNCTION_DECL || !DECL_P(node)) {
      add(TREE_TYPE(node));
    }
  }

  void add_parts_of_type(tree type) {
    if (RECORD_OR_UNION_TYPE_P(type) || TREE_CODE(type) == ENUMERAL_TYPE) {
      add(TYPE_CONTEXT(type));
      add(template_arguments_of(type));
      add(function_type_of_member_pointer(type));
      return;
    }
    add(TREE_TYPE(type));
    if (TREE_CODE(type) == OFFSET_TYPE) {
      add(TYPE_OFFSET_BASETYPE(type));
    } else if (FUNC_OR_METHOD_TYPE_P(type)) {
      for (tree each = TYPE_ARG_TYPES(type); each != nullptr; each = TREE_CHAIN(each)) {
        add(TREE_VALUE(each));
      }
    }
  }

  int count_ = 0;
};

}  // namespace

std::string name_with_arguments(tree type) {
  PartCounter parts;
  parts.add(template_arguments_of(type));
  if (parts.is_over() && mangle_type_string != nullptr) {
    return abbreviated_instance(name_of_type(type), mangle_type_string(type));
  }
  const char* name = lang_hooks.dwarf_name(TYPE_NAME(type), /*verbosity=*/2);
  return name != nullptr ? name : "(unnamed)";
}

}  // namespace limn::summary::gcc
