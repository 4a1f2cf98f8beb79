#include "gcc/types.h"

#include "gcc/cxx.h"
#include "gcc/long_names.h"
#include "shared/long_names.h"

namespace limn::summary::gcc {
namespace {

// A structure that is further from any variable is named, but not listed.
constexpr size_t max_type_nesting = 64;

// GCC's spellings, and the usual ones.
std::string usual_name(std::string_view name) {
  static const std::map<std::string_view, std::string_view> usual = {
      {"long int", "long"},
      {"long unsigned int", "unsigned long"},
      {"short int", "short"},
      {"short unsigned int", "unsigned short"},
      {"long long int", "long long"},
      {"long long unsigned int", "unsigned long long"},
      {"__int128 unsigned", "unsigned __int128"},
      {"_Bool", "bool"}};
  const auto found = usual.find(name);
  return std::string(found != usual.end() ? found->second : name);
}

std::string length_of(tree array) {
  const HOST_WIDE_INT whole = int_size_in_bytes(array);
  const HOST_WIDE_INT element = int_size_in_bytes(TREE_TYPE(array));
  return whole >= 0 && element > 0 ? std::to_string(whole / element) : "";
}

std::string kind_of(tree type) {
  const HOST_WIDE_INT size = int_size_in_bytes(type);
  return "(" + std::to_string(TYPE_PRECISION(type) == 80 ? 10 : size) + ")";
}

bool has_first_field(tree type, std::string_view name) {
  return TREE_CODE(type) == RECORD_TYPE && TYPE_FIELDS(type) != nullptr &&
         name_of(TYPE_FIELDS(type)) == name;
}

// The start of GCC's `array_descr_info`, and room for the rest. Its header cannot be included, for
// want of another that is not installed.
struct ArrayInfo {
  int rank = 0;
  int ordering = 0;
  tree element_type = nullptr;
  tree descriptor = nullptr;
  tree data = nullptr;
  tree is_allocated = nullptr;
  tree is_associated = nullptr;
  std::array<tree, 256> rest{};
};

bool has_bounds(tree descriptor) {
  tree field = TYPE_FIELDS(descriptor);
  while (field != nullptr && name_of(field) != "dim") {
    field = DECL_CHAIN(field);
  }
  return field != nullptr;
}

// gfortran crashes if it is asked about a scalar's descriptor.
std::optional<ArrayInfo> describe_array(tree descriptor) {
  if (!has_bounds(descriptor)) {
    return std::nullopt;
  }
  ArrayInfo info;
  const auto describe = lang_hooks.types.get_array_descr_info;
  return describe != nullptr && describe(descriptor, reinterpret_cast<array_descr_info*>(&info))
             ? std::optional(info)
             : std::nullopt;
}

}  // namespace

std::string_view name_of_type(tree type) {
  tree name = TYPE_NAME(type);
  if (name == nullptr) {
    return "";
  }
  return TREE_CODE(name) == IDENTIFIER_NODE ? IDENTIFIER_POINTER(name) : name_of(name);
}

bool is_descriptor(tree type) {
  return has_first_field(type, "data") && TYPE_LANG_FLAG_1(TYPE_MAIN_VARIANT(type));
}

bool is_class_container(tree type) {
  return has_first_field(type, "_data");
}

// What is allocatable or automatic has a restricted pointer, unless it is a target.
bool is_fortran_pointer(tree type) {
  if (is_class_container(type)) {
    return ends_with(name_of_type(type), "p");
  }
  if (is_descriptor(type)) {
    const std::optional<ArrayInfo> info = describe_array(type);
    return info && info->is_associated != nullptr;
  }
  return TREE_CODE(type) == POINTER_TYPE && !TYPE_RESTRICT(type) && !VOID_TYPE_P(TREE_TYPE(type)) &&
         TREE_CODE(TREE_TYPE(type)) != FUNCTION_TYPE;
}

std::string Types::own_name_of(tree decl) {
  if (TREE_CODE(decl) != FUNCTION_DECL) {
    return std::string(name_of(decl));
  }
  if (is_constructor(decl) || is_destructor(decl)) {
    const std::string_view name =
        is_lambda(DECL_CONTEXT(decl)) ? "lambda" : name_of_type(DECL_CONTEXT(decl));
    return (is_destructor(decl) ? "~" : "") + std::string(name);
  }
  if (ends_with(name_of(decl), " []")) {
    return std::string(name_of(decl).substr(0, name_of(decl).rfind(' '))) + "[]";
  }
  return starts_with(name_of(decl), "__conv_op") ? "operator " + text_of(TREE_TYPE(TREE_TYPE(decl)))
                                                 : std::string(name_of(decl));
}

std::string Types::class_name_of(tree type) {
  if (is_lambda(type)) {
    return "lambda";
  }
  tree name = TYPE_NAME(type);
  if (name != nullptr && unit_.language() == Language::cxx && DECL_P(name)) {
    return name_with_arguments(type);
  }
  return name != nullptr ? std::string(name_of_type(type)) : "(unnamed)";
}

std::string Types::scoped_name_of(tree decl) {
  std::string name = TYPE_P(decl) ? class_name_of(decl) : own_name_of(decl);
  if (unit_.language() != Language::cxx) {
    return name;
  }
  tree scope = TYPE_P(decl) ? TYPE_CONTEXT(decl) : DECL_CONTEXT(decl);
  // Inline and unnamed namespaces need not be written.
  while (scope != nullptr && TREE_CODE(scope) == NAMESPACE_DECL &&
         (DECL_NAME(scope) == nullptr || TREE_LANG_FLAG_0(scope) || name_of(scope) == "::")) {
    scope = DECL_CONTEXT(scope);
  }
  if (scope == nullptr || TREE_CODE(scope) == TRANSLATION_UNIT_DECL ||
      (TREE_CODE(scope) == FUNCTION_DECL && !TYPE_P(decl))) {
    return name;
  }
  const bool is_lambda_body = name == "operator()" && TYPE_P(scope) && is_lambda(scope);
  return is_lambda_body ? scoped_name_of(scope) : scoped_name_of(scope) + "::" + name;
}

void Types::list_structure(tree type, const std::string& name) {
  std::string structure = "{";
  for (tree field = TYPE_FIELDS(type); field != nullptr; field = DECL_CHAIN(field)) {
    if (TREE_CODE(field) != FIELD_DECL) {
      continue;
    }
    tree declared = DECL_BIT_FIELD_TYPE(field);
    if (starts_with(name_of(field), "_vptr.")) {
      structure += "*void;";
    } else if (declared != nullptr) {
      structure += text_of(declared) + ":" + std::to_string(tree_to_uhwi(DECL_SIZE(field))) + ";";
    } else {
      structure += text_of(TREE_TYPE(field)) + ";";
    }
  }
  const auto size = static_cast<uint64_t>(std::max<HOST_WIDE_INT>(int_size_in_bytes(type), 0));
  unit_.add_type({name, size, structure + "}"});
}

const std::string& Types::structure_name_of(tree type) {
  // C gives an unnamed structure's typedef only to a variant of it.
  tree main = TYPE_MAIN_VARIANT(type);
  const auto [found, is_new] = names_.try_emplace(main);
  std::string& name = found->second;
  if (is_new) {
    kept_.push_back(main);
    const bool is_c_typedef = TYPE_NAME(main) == nullptr && TYPE_NAME(type) != nullptr;
    name = scoped_name_of(is_c_typedef ? type : main);
    if (unit_.language() == Language::fortran) {
      name.insert(0, "derived ");
    } else if (TREE_CODE(main) == ENUMERAL_TYPE) {
      name.insert(0, "enum ");
    } else {
      name.insert(0, TREE_CODE(main) == UNION_TYPE ? "union " : "struct ");
    }
  }
  tree stub = TYPE_STUB_DECL(main);
  const bool is_system = stub != nullptr && is_in_system_header(DECL_SOURCE_LOCATION(stub));
  if (RECORD_OR_UNION_TYPE_P(main) && COMPLETE_TYPE_P(main) && !is_system && !is_lambda(main) &&
      nesting_ < max_type_nesting && listed_.insert(main).second) {
    ++nesting_;
    list_structure(main, name);
    --nesting_;
  }
  return name;
}

std::string Types::function_text_of(tree type) {
  if (const auto found = names_.find(type); found != names_.end()) {
    return found->second;
  }
  std::string text = "(" + text_of(TREE_TYPE(type)) + ")(";
  tree parameter = TYPE_ARG_TYPES(type);
  if (TREE_CODE(type) == METHOD_TYPE) {
    parameter = TREE_CHAIN(parameter);
  }
  for (; parameter != nullptr && !VOID_TYPE_P(TREE_VALUE(parameter));
       parameter = TREE_CHAIN(parameter)) {
    text.append(text.back() == '(' ? "" : ",").append(text_of(TREE_VALUE(parameter)));
  }
  if (stdarg_p(type)) {
    text += text.back() == '(' ? "..." : ",...";
  }
  if (text.size() >= longest_function_type) {
    kept_.push_back(type);
    return names_[type] = abbreviated_function_type(text);
  }
  return text + ")";
}

std::string Types::c_text_of(tree type) {
  const std::string qualifiers =
      std::string(TYPE_READONLY(type) ? "const " : "") + (TYPE_VOLATILE(type) ? "volatile " : "");
  switch (TREE_CODE(type)) {
    case POINTER_TYPE:
      return qualifiers + "*" + text_of(TREE_TYPE(type));
    case REFERENCE_TYPE:
      return (TYPE_REF_IS_RVALUE(type) ? "&&" : "&") + text_of(TREE_TYPE(type));
    case ARRAY_TYPE:
      return "[" + length_of(type) + "]" + text_of(TREE_TYPE(type));
    case VECTOR_TYPE:
      return qualifiers + "vector[" + length_of(type) + "]" + text_of(TREE_TYPE(type));
    case COMPLEX_TYPE:
      return qualifiers + "complex " + text_of(TREE_TYPE(type));
    case FUNCTION_TYPE:
    case METHOD_TYPE:
      return function_text_of(type);
    case OFFSET_TYPE:
      return qualifiers + "member *" + text_of(TREE_TYPE(type));
    case RECORD_TYPE:
    case UNION_TYPE:
    case ENUMERAL_TYPE:
      return qualifiers + structure_name_of(type);
    default:
      const std::string_view name = name_of_type(TYPE_MAIN_VARIANT(type));
      return qualifiers + (name.empty() ? "?" : usual_name(name));
  }
}

// The pointers by which gfortran passes and allocates are not the source's.
std::string Types::fortran_text_of(tree type) {
  switch (TREE_CODE(type)) {
    case POINTER_TYPE:
    case REFERENCE_TYPE:
      return VOID_TYPE_P(TREE_TYPE(type)) ? "derived c_ptr" : text_of(TREE_TYPE(type));
    case ARRAY_TYPE:
      if (TYPE_STRING_FLAG(type)) {
        return "character(" + (length_of(type).empty() ? "*" : length_of(type)) + ")";
      }
      return "[" + length_of(type) + "]" + text_of(TREE_TYPE(type));
    case INTEGER_TYPE:
      return TYPE_STRING_FLAG(type) ? "character(1)" : "integer" + kind_of(type);
    case REAL_TYPE:
      return "real" + kind_of(type);
    case BOOLEAN_TYPE:
      return "logical" + kind_of(type);
    case COMPLEX_TYPE:
      return "complex" + kind_of(TREE_TYPE(type));
    case FUNCTION_TYPE:
      return "procedure";
    case RECORD_TYPE:
    case UNION_TYPE:
      break;
    default:
      return "void";
  }
  if (is_class_container(type)) {
    return "class " + text_of(TREE_TYPE(TYPE_FIELDS(type)));
  }
  if (!is_descriptor(type)) {
    return structure_name_of(type);
  }
  const std::optional<ArrayInfo> info = describe_array(type);
  std::string bounds = ":";
  for (int rank = 1; info && rank < info->rank; ++rank) {
    bounds += ",:";
  }
  return "[" + bounds + "]" + (info ? text_of(info->element_type) : "?");
}

std::string Types::text_of(tree type) {
  if (type == nullptr || !TYPE_P(type)) {
    return "?";
  }
  return unit_.language() == Language::fortran ? fortran_text_of(type) : c_text_of(type);
}

std::string Types::prototype_of(tree function) {
  if (unit_.language() != Language::fortran) {
    return text_of(TREE_TYPE(whole_object_clone_of(function)));
  }
  std::string result = text_of(TREE_TYPE(TREE_TYPE(function)));
  std::string parameters;
  for (tree each = DECL_ARGUMENTS(function); each != nullptr; each = DECL_CHAIN(each)) {
    if (name_of(each) == "__result") {
      result = text_of(TREE_TYPE(each));
    } else if (!starts_with(name_of(each), "_") && !starts_with(name_of(each), ".")) {
      parameters.append(parameters.empty() ? "" : ",").append(text_of(TREE_TYPE(each)));
    }
  }
  return "(" + result + ")(" + parameters + ")";
}

bool Types::holds_pointers(tree type) {
  const bool is_aggregate = type != nullptr && AGGREGATE_TYPE_P(type);
  if (!is_aggregate) {
    return type != nullptr && POINTER_TYPE_P(type);
  }
  if (TREE_CODE(type) == ARRAY_TYPE) {
    return holds_pointers(TREE_TYPE(type));
  }
  if (!COMPLETE_TYPE_P(type)) {
    return true;
  }
  const auto [found, is_new] = holds_pointers_.try_emplace(type, false);
  bool& holds = found->second;
  if (is_new) {
    kept_.push_back(type);
    for (tree field = TYPE_FIELDS(type); field != nullptr && !holds; field = DECL_CHAIN(field)) {
      holds = TREE_CODE(field) == FIELD_DECL && field_holds_pointers(field);
    }
  }
  return holds;
}

bool Types::field_holds_pointers(tree field) {
  tree type = TREE_TYPE(field);
  if (unit_.language() != Language::fortran || !is_descriptor(type) || is_fortran_pointer(type)) {
    return holds_pointers(type);
  }
  const std::optional<ArrayInfo> info = describe_array(type);
  return !info || holds_pointers(info->element_type);
}

uint8_t Types::reach_of(tree type) {
  if (unit_.language() == Language::fortran && is_descriptor(type)) {
    const std::optional<ArrayInfo> info = describe_array(type);
    return info ? reach_of(info->element_type) : deepest;
  }
  type = strip_array_types(type);
  const bool is_pointer = POINTER_TYPE_P(type);
  if (!is_pointer) {
    return VOID_TYPE_P(type) || !COMPLETE_TYPE_P(type) || holds_pointers(type) ? deepest : 0;
  }
  if (unit_.language() == Language::fortran) {
    return reach_of(TREE_TYPE(type));
  }
  // A structure may be the base of any other.
  return TREE_CODE(TREE_TYPE(type)) == RECORD_TYPE
             ? deepest
             : std::min<int>(reach_of(TREE_TYPE(type)) + 1, deepest);
}

}  // namespace limn::summary::gcc
