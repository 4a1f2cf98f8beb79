// The outliner's part for calls.

#include "gcc/cxx.h"
#include "gcc/outline/outliner.h"

namespace limn::summary::gcc {
namespace {

// A procedure's `fn spec` has two letters for its result, and then two for each argument.
bool is_only_read(tree callee, size_t index) {
  tree attribute = lookup_attribute("fn spec", TYPE_ATTRIBUTES(TREE_TYPE(callee)));
  const std::string_view letters =
      attribute != nullptr ? TREE_STRING_POINTER(TREE_VALUE(TREE_VALUE(attribute))) : "";
  const size_t at = 2 * (index + 1);
  return DECL_PURE_P(callee) || TREE_READONLY(callee) ||
         (at < letters.size() && (letters[at] == 'r' || letters[at] == 'R'));
}

// The C library's functions may be called by either name.
std::string_view builtin_name_of(tree callee) {
  constexpr std::string_view mark = "__builtin_";
  const std::string_view name = fndecl_built_in_p(callee) ? name_of(callee) : "";
  return name.substr(starts_with(name, mark) ? mark.size() : 0);
}

}  // namespace

OutlineBuilder::Bytes Outliner::bytes_at(tree pointer) {
  tree type = TREE_TYPE(without_conversions(pointer));
  tree element = POINTER_TYPE_P(type) ? strip_array_types(TREE_TYPE(type)) : void_type_node;
  return {[this, pointer] { add(pointer); }, std::max<int64_t>(int_size_in_bytes(element), 1)};
}

// Loads or assigns all that the pointer's type says it leads to.
void Outliner::add_pointed_to(tree pointer, Op access) {
  tree bare = without_conversions(pointer);
  tree type = POINTER_TYPE_P(TREE_TYPE(bare)) ? TREE_TYPE(TREE_TYPE(bare)) : nullptr;
  const auto place = [&] { add_all(Op::target, {bare}); };
  if (type == nullptr || integer_zerop(bare)) {
    add(pointer);
  } else if (is_descriptor(type)) {
    add_each_described(place, type, access);
  } else {
    add_access([&] { add_shaped(place, type); }, type, access);
  }
}

bool Outliner::add_if_builtin(tree node, tree callee, const std::vector<tree>& arguments) {
  const std::string_view name = builtin_name_of(callee);
  const auto add_with_arguments = [&](Op op) {
    const Node operation = out_.open(op);
    for (tree each : arguments) {
      add(each);
    }
  };
  if (is_one_of(name, {"memset", "memcpy", "memmove"}) && arguments.size() == 3) {
    tree type = TREE_TYPE(TREE_TYPE(without_conversions(arguments[0])));
    const bool is_whole = type != nullptr && TYPE_SIZE_UNIT(type) != nullptr &&
                          TREE_CODE(type) == ARRAY_TYPE && TREE_CODE(arguments[2]) == INTEGER_CST &&
                          tree_int_cst_equal(TYPE_SIZE_UNIT(type), arguments[2]) != 0;
    const Node block = out_.open(Op::block);
    const auto from = name != "memset" ? std::optional(bytes_at(arguments[1])) : std::nullopt;
    add(from ? nullptr : arguments[1]);
    out_.move_bytes(is_whole ? std::nullopt : std::optional(bytes_at(arguments[0])), from,
                    [&] { add(arguments[2]); });
    if (is_whole) {
      add_pointed_to(arguments[0], Op::assign);
    }
  } else if (name == "memcmp" && arguments.size() == 3) {
    const Node opaque = out_.open(Op::opaque);
    for (tree each : {arguments[0], arguments[1]}) {
      out_.move_bytes(std::nullopt, bytes_at(each), [&] { add(arguments[2]); });
    }
  } else if (is_one_of(name, {"malloc", "calloc", "realloc", "alloca", "alloca_with_align"})) {
    add_with_arguments(Op::allocation);
  } else if (is_one_of(name, {"expect", "assume_aligned"})) {
    add(arguments.at(0));
  } else if (name_of(callee) == "_gfortran_internal_pack") {
    add_packed(without_conversions(arguments.at(0)));
  } else if (name == "free" || name_of(callee) == "_gfortran_internal_unpack" ||
             (TREE_READONLY(callee) && !TREE_SIDE_EFFECTS(node) && !name.empty() &&
              !starts_with(name, "fm"))) {
    add_with_arguments(Op::opaque);
  } else {
    return false;
  }
  return true;
}

// A statement of input or output gets the addresses of such as its `iostat` in a structure.
bool Outliner::add_if_io_parameter(tree assignment) {
  tree whole = operand(assignment, 0);
  while (TREE_CODE(whole) == COMPONENT_REF) {
    whole = operand(whole, 0);
  }
  tree value = operand(assignment, 1);
  if (!entities_.is_fortran() || !starts_with(name_of_type(TREE_TYPE(whole)), "__st_parameter") ||
      !POINTER_TYPE_P(TREE_TYPE(value))) {
    return false;
  }
  const Node block = out_.open(Op::block);
  if (field_of(operand(assignment, 0)) != "filename") {
    add_pointed_to(value, Op::load);
  }
  if (int_size_in_bytes(TREE_TYPE(TREE_TYPE(value))) > 1) {
    add_pointed_to(value, Op::assign);
  }
  return true;
}

// What gfortran's library does with its arguments is in their types and the `fn spec`.
void Outliner::add_intrinsic(tree callee, const std::vector<tree>& arguments) {
  const std::string_view name = name_of(callee);
  const Node block = out_.open(Op::opaque);
  if (starts_with(name, "_gfortran_transfer_") && arguments.size() >= 2) {
    add_pointed_to(arguments[1], ends_with(name, "_write") ? Op::load : Op::assign);
    return;
  }
  for (const Op access : {Op::load, Op::assign}) {
    if (name == "_gfortran_st_set_nml_var") {
      add_pointed_to(arguments.at(1), access);
    }
    for (size_t index = 0; index < arguments.size() && !starts_with(name, "_gfortran_st_");
         ++index) {
      if (is_only_read(callee, index) == (access == Op::load)) {
        add_pointed_to(arguments[index], access);
      }
    }
  }
  if (const Index function = entities_.unit().find_function(callee); function != none) {
    out_.add(Op::call, out_.number_of_callee(function));
  }
}

void Outliner::add_call(tree node) {
  constexpr int first_argument = 3;
  std::vector<tree> arguments;
  for (int index = first_argument; index < TREE_OPERAND_LENGTH(node); ++index) {
    arguments.push_back(operand(node, index));
  }
  tree callee = operand(node, 1) != nullptr ? object_addressed_by(operand(node, 1)) : nullptr;
  callee = callee != nullptr && TREE_CODE(callee) == FUNCTION_DECL ? callee : nullptr;
  if (callee != nullptr && add_if_builtin(node, callee, arguments)) {
    return;
  }
  const Index function =
      callee != nullptr ? entities_.unit().find_function(original_of(callee)) : none;
  const std::string_view name = callee != nullptr ? name_of(callee) : "";
  const Node block = out_.open(Op::block);
  if (starts_with(name, "_gfortran_runtime_") || starts_with(name, "_gfortran_os_error")) {
    // These report what a right program does not do, so nothing is made of the way there.
    out_.add(Op::stop, 1);
    return;
  }
  if (starts_with(name, "__builtin_GOMP_") || starts_with(name, "__builtin_GOACC_")) {
    return;
  }
  const bool makes_object =
      TREE_CODE(node) == AGGR_INIT_EXPR && callee != nullptr && is_constructor(callee);
  if (starts_with(name, "_gfortran_")) {
    add_intrinsic(callee, arguments);
  } else {
    const char* what = callee != nullptr ? "a call that the compiler adds" : "an indirect call";
    const Node call = function != none ? out_.open(Op::call, out_.number_of_callee(function))
                                       : out_.open(Op::unknown, 0, what);
    for (size_t index = 0; index < arguments.size(); ++index) {
      if (makes_object && index == 0) {
        const Node address = out_.open(Op::address);
        add_place(operand(node, 2));
      } else {
        add(arguments[index]);
      }
    }
  }
  if (makes_object) {
    add(operand(node, 2));
  }
  if (callee != nullptr && TREE_THIS_VOLATILE(callee)) {
    out_.add(Op::stop);
  }
}

}  // namespace limn::summary::gcc
