#include "gcc/cxx.h"

#include <cp/cp-tree.h>

#include "gcc/types.h"

// From GCC 15 on this names a function of the C++ front end, which the other compilers lack. The
// macro would reach the files that are compiled in one batch with this one.
#undef seen_error

#if BUILDING_GCC_MAJOR >= 15
// They are weak because only the C++ compiler has them.
[[gnu::weak, gnu::visibility("default")]] tree coro_get_actor_function(tree);
[[gnu::weak, gnu::visibility("default")]] tree coro_get_ramp_function(tree);
#endif

namespace limn::summary::gcc {
namespace {

bool is_cxx() {
  return starts_with(lang_hooks.name, "GNU C++");
}

bool is_clone(tree function) {
  return is_one_of(name_of(function),
                   {"__ct_comp ", "__ct_base ", "__dt_comp ", "__dt_base ", "__dt_del "});
}

bool is_frame(tree type) {
  const std::string_view name = is_cxx() && type != nullptr ? name_of_type(type) : "";
  return ends_with(name, ".Frame") || ends_with(name, ".frame");
}

bool is_frame_pointer(tree decl) {
  return POINTER_TYPE_P(TREE_TYPE(decl)) && is_frame(TREE_TYPE(TREE_TYPE(decl)));
}

// The first parameter is `this`, of which only the qualifiers count.
bool have_same_parameters(tree left, tree right) {
  tree one = TYPE_ARG_TYPES(TREE_TYPE(left));
  tree other = TYPE_ARG_TYPES(TREE_TYPE(right));
  if (TYPE_QUALS(TREE_TYPE(TREE_VALUE(one))) != TYPE_QUALS(TREE_TYPE(TREE_VALUE(other)))) {
    return false;
  }
  for (one = TREE_CHAIN(one), other = TREE_CHAIN(other); one != nullptr && other != nullptr;
       one = TREE_CHAIN(one), other = TREE_CHAIN(other)) {
    if (lang_hooks.types_compatible_p(TREE_VALUE(one), TREE_VALUE(other)) == 0) {
      return false;
    }
  }
  return one == other;
}

bool overrides(tree method, tree member) {
  if (TREE_CODE(member) != FUNCTION_DECL || !DECL_VIRTUAL_P(member) || is_clone(member)) {
    return false;
  }
  return DECL_NAME(member) == DECL_NAME(method) &&
         (is_destructor(method) || have_same_parameters(method, member));
}

void find_overridden(tree method, tree type, std::vector<tree>& found) {
  tree base = nullptr;
  for (unsigned index = 0;
       TYPE_BINFO(type) != nullptr && BINFO_BASE_ITERATE(TYPE_BINFO(type), index, base); ++index) {
    const size_t count = found.size();
    for (tree member = TYPE_FIELDS(BINFO_TYPE(base)); member != nullptr;
         member = DECL_CHAIN(member)) {
      if (overrides(method, member)) {
        found.push_back(member);
      }
    }
    if (found.size() == count) {
      find_overridden(method, BINFO_TYPE(base), found);
    }
  }
}

}  // namespace

tree original_of(tree function) {
  return is_clone(function) && DECL_ABSTRACT_ORIGIN(function) != nullptr
             ? DECL_ABSTRACT_ORIGIN(function)
             : function;
}

tree whole_object_clone_of(tree function) {
  if (!is_constructor(function) && !is_destructor(function)) {
    return function;
  }
  for (tree next = DECL_CHAIN(function); next != nullptr && is_clone(next);
       next = DECL_CHAIN(next)) {
    if (ends_with(name_of(next), "_comp ")) {
      return next;
    }
  }
  return function;
}

bool is_constructor(tree function) {
  return name_of(original_of(function)) == "__ct ";
}

bool is_destructor(tree function) {
  return name_of(original_of(function)) == "__dt ";
}

bool is_pure_virtual(tree function) {
  return is_cxx() && DECL_VIRTUAL_P(function) && DECL_LANG_SPECIFIC(function) != nullptr &&
         DECL_PURE_VIRTUAL_P(function);
}

bool is_lambda(tree type) {
  return is_cxx() && TYPE_P(type) && TYPE_NAME(type) != nullptr && LAMBDA_TYPE_P(type);
}

tree lambda_converted_by(tree function) {
  tree type = DECL_CONTEXT(function);
  if (type == nullptr || !is_lambda(type) ||
      (name_of(function) != "_FUN" && !starts_with(name_of(function), "__conv_op"))) {
    return nullptr;
  }
  for (tree member = TYPE_FIELDS(type); member != nullptr; member = DECL_CHAIN(member)) {
    if (TREE_CODE(member) == FUNCTION_DECL && name_of(member) == "operator()") {
      return member;
    }
  }
  return nullptr;
}

bool is_instantiated_elsewhere(tree function) {
  return is_cxx() && DECL_LANG_SPECIFIC(function) != nullptr &&
         DECL_EXPLICIT_INSTANTIATION(function) && DECL_REALLY_EXTERN(function);
}

tree captured_variable_of(tree variable) {
  const auto is_capture = [](tree decl) {
    return VAR_P(decl) && DECL_HAS_VALUE_EXPR_P(decl) && DECL_LANG_SPECIFIC(decl) != nullptr &&
           DECL_CONTEXT(decl) != nullptr && TREE_CODE(DECL_CONTEXT(decl)) == FUNCTION_DECL &&
           DECL_CONTEXT(DECL_CONTEXT(decl)) != nullptr &&
           is_lambda(DECL_CONTEXT(DECL_CONTEXT(decl))) && !DECL_DECOMPOSITION_P(decl) &&
           DECL_CAPTURED_VARIABLE(decl) != nullptr && DECL_P(DECL_CAPTURED_VARIABLE(decl));
  };
  while (is_cxx() && is_capture(variable)) {
    variable = DECL_CAPTURED_VARIABLE(variable);
  }
  return variable;
}

bool is_init_capture(tree field) {
  return field != nullptr && TREE_CODE(field) == FIELD_DECL && is_lambda(DECL_CONTEXT(field)) &&
         !DECL_NORMAL_CAPTURE_P(field);
}

tree thread_variable_of(tree function) {
  return is_cxx() && DECL_ARTIFICIAL(function) && starts_with(name_of(function), "_ZTW")
             ? DECL_BEFRIENDING_CLASSES(function)
             : nullptr;
}

bool is_coroutine_part(tree function) {
  tree first = DECL_ARGUMENTS(function);
  return DECL_ARTIFICIAL(function) && first != nullptr && is_frame_pointer(first);
}

#if BUILDING_GCC_MAJOR >= 15

bool lacks_its_coroutine_parts(tree function) {
  if (!is_cxx() || DECL_LANG_SPECIFIC(function) == nullptr || !DECL_COROUTINE_P(function)) {
    return false;
  }
  tree actor = coro_get_actor_function(function);
  return actor != nullptr && DECL_SAVED_TREE(actor) == nullptr;
}

tree coroutine_of_part(tree function) {
  return is_coroutine_part(function) ? coro_get_ramp_function(function) : nullptr;
}

#else

bool lacks_its_coroutine_parts(tree /*function*/) {
  return false;
}

tree coroutine_of_part(tree /*function*/) {
  return nullptr;
}

#endif

// GCC 15 has it, and so do the later releases of 14.
tree preparation_of_condition([[maybe_unused]] tree loop) {
#ifdef WHILE_COND_PREP
  return TREE_CODE(loop) == FOR_STMT ? FOR_COND_PREP(loop) : WHILE_COND_PREP(loop);
#else
  return nullptr;
#endif
}

bool is_in_coroutine_frame(tree variable) {
  tree value =
      VAR_P(variable) && DECL_HAS_VALUE_EXPR_P(variable) ? DECL_VALUE_EXPR(variable) : nullptr;
  if (value == nullptr || TREE_CODE(value) != COMPONENT_REF) {
    return false;
  }
  return is_frame(TREE_TYPE(TREE_OPERAND(value, 0)));
}

bool is_used(tree function) {
  if (is_cxx()) {
    return DECL_LANG_SPECIFIC(function) != nullptr && DECL_ODR_USED(function);
  }
  return TREE_USED(function) && !has_attribute(function, "unused");
}

bool is_template_instance(tree function) {
  return DECL_LANG_SPECIFIC(function) != nullptr && DECL_TEMPLATE_INFO(function) != nullptr;
}

tree template_arguments_of(tree instance) {
  tree info = nullptr;
  if (CLASS_TYPE_P(instance)) {
    info = CLASSTYPE_TEMPLATE_INFO(instance);
  } else if (VAR_OR_FUNCTION_DECL_P(instance) && DECL_LANG_SPECIFIC(instance) != nullptr) {
    info = DECL_TEMPLATE_INFO(instance);
  }
  if (info == nullptr || TREE_CODE(TI_TEMPLATE(info)) != TEMPLATE_DECL ||
      !PRIMARY_TEMPLATE_P(TI_TEMPLATE(info))) {
    return nullptr;
  }
  // A member template has those of its classes first.
  tree arguments = TI_ARGS(info);
  return TMPL_ARGS_LEVEL(arguments, TMPL_ARGS_DEPTH(arguments));
}

tree elements_of_pack(tree argument) {
  return ARGUMENT_PACK_P(argument) ? ARGUMENT_PACK_ARGS(argument) : nullptr;
}

tree function_type_of_member_pointer(tree type) {
  return TYPE_PTRMEMFUNC_P(type) ? TREE_TYPE(TYPE_FIELDS(type)) : nullptr;
}

bool is_declared_constexpr(tree function) {
  tree scope = DECL_CONTEXT(function);
  return is_cxx() && DECL_DECLARED_CONSTEXPR_P(function) && !DECL_ARTIFICIAL(function) &&
         (DECL_LANG_SPECIFIC(function) == nullptr || !DECL_DEFAULTED_FN(function)) &&
         (scope == nullptr || !is_lambda(scope));
}

std::vector<tree> constructors_called_by(tree initializer) {
  tree type = TYPE_MAIN_VARIANT(strip_array_types(TREE_TYPE(initializer)));
  tree from = VEC_INIT_EXPR_INIT(initializer);
  const bool copies = from != nullptr && TREE_CODE(from) != CONSTRUCTOR;
  std::vector<tree> found;
  for (tree member = RECORD_OR_UNION_TYPE_P(type) ? TYPE_FIELDS(type) : nullptr; member != nullptr;
       member = DECL_CHAIN(member)) {
    if (TREE_CODE(member) != FUNCTION_DECL || name_of(member) != "__ct_comp " || !is_used(member)) {
      continue;
    }
    tree first = TREE_CHAIN(TYPE_ARG_TYPES(TREE_TYPE(member)));
    const bool is_default =
        first == nullptr || first == void_list_node || TREE_PURPOSE(first) != nullptr;
    const bool is_copy = !is_default && TREE_CODE(TREE_VALUE(first)) == REFERENCE_TYPE &&
                         TYPE_MAIN_VARIANT(TREE_TYPE(TREE_VALUE(first))) == type;
    if (copies ? is_copy : is_default) {
      found.push_back(original_of(member));
    }
  }
  return found;
}

tree member_pointed_to_by(tree constant) {
  return PTRMEM_CST_MEMBER(constant);
}

tree method_called_by(tree reference) {
  tree type = TREE_TYPE(TREE_TYPE(reference));
  if (TREE_CODE(type) != METHOD_TYPE) {
    return nullptr;
  }
  for (tree member = TYPE_FIELDS(TYPE_METHOD_BASETYPE(type)); member != nullptr;
       member = DECL_CHAIN(member)) {
    if (TREE_CODE(member) == FUNCTION_DECL && DECL_VINDEX(member) != nullptr &&
        TREE_CODE(DECL_VINDEX(member)) == INTEGER_CST &&
        tree_int_cst_equal(DECL_VINDEX(member), OBJ_TYPE_REF_TOKEN(reference)) != 0) {
      return member;
    }
  }
  return nullptr;
}

std::vector<tree> methods_overridden_by(tree method) {
  std::vector<tree> found;
  if (DECL_VIRTUAL_P(method) && TREE_CODE(TREE_TYPE(method)) == METHOD_TYPE) {
    find_overridden(method, DECL_CONTEXT(method), found);
  }
  return found;
}

}  // namespace limn::summary::gcc
