#include "gcc/entities.h"

#include <plugin-version.h>

#include "gcc/cxx.h"
#include "gcc/fortran_bounds.h"

namespace limn::summary::gcc {
namespace {

constexpr std::string_view result_mark = "__result_";
constexpr std::string_view finalizer_mark = "__final_";
constexpr std::string_view runtime_mark = "_gfortran_";

// What another unit's module has is known only by its name, `__MODULE_MOD_NAME`.
std::string module_of(tree decl) {
  tree context = DECL_CONTEXT(decl);
  if (HAS_DECL_ASSEMBLER_NAME_P(decl) && DECL_ASSEMBLER_NAME_SET_P(decl)) {
    const std::string name = linkage_name_of(decl);
    const size_t mark = name.find("_MOD_");
    if (starts_with(name, "__") && mark != std::string::npos) {
      return name.substr(2, std::min(mark, name.find('.')) - 2);
    }
  }
  if (context != nullptr && TREE_CODE(context) == NAMESPACE_DECL) {
    return std::string(name_of(context).substr(0, name_of(context).find('.')));
  }
  return "";
}

// `_gfortran_matmul_r8` is `matmul`, and `_gfortran_st_write` is `write`.
std::string intrinsic_name_of(std::string_view name) {
  name.remove_prefix(runtime_mark.size());
  name.remove_prefix(starts_with(name, "st_") ? 3 : 0);
  while (name.rfind('_') != std::string_view::npos && ISDIGIT(name.back()) &&
         name.size() - name.rfind('_') <= 4) {
    name = name.substr(0, name.rfind('_'));
  }
  if (name == "random" || name == "arandom") {
    return "random_number";
  }
  return std::string(name.substr(0, name.find("stop_") == 0 ? 4 : name.size()));
}

// `__final_MODULE_Type` calls the type's final procedures, and is named as a binding is.
std::string finalizer_name_of(std::string_view name) {
  const auto capital =
      std::find_if(name.begin(), name.end(), [](char each) { return ISUPPER(each); });
  std::string type(capital != name.end() ? capital : name.begin(), name.end());
  type[0] = TOLOWER(type[0]);
  return type + "%final";
}

void name_fortran_function(Function& function, tree decl) {
  if (starts_with(function.name, runtime_mark)) {
    function.name = intrinsic_name_of(function.name);
    function.attributes.add(Attribute::intrinsic);
  } else if (DECL_ASSEMBLER_NAME_SET_P(decl) && starts_with(linkage_name_of(decl), runtime_mark)) {
    function.attributes.add(Attribute::intrinsic);
  } else if (is_finalizer(decl)) {
    function.name = finalizer_name_of(function.name);
    function.attributes.add(Attribute::system);
  } else if (function.name == "MAIN__") {
    function.name = "main";
  }
}

Linkage linkage_of(tree decl) {
  if (!TREE_PUBLIC(decl)) {
    return Linkage::internal;
  }
  const bool is_common = VAR_P(decl) && DECL_COMMON(decl);
  return DECL_WEAK(decl) || DECL_COMDAT(decl) || is_common ? Linkage::weak : Linkage::external;
}

std::string symbol_in_attribute(tree decl, const char* name) {
  tree attribute = lookup_attribute(name, DECL_ATTRIBUTES(decl));
  return attribute != nullptr ? TREE_STRING_POINTER(TREE_VALUE(TREE_VALUE(attribute))) : "";
}

// GCC makes an `ifunc` an alias of its resolver, which is not what a call of it reaches.
std::string alias_target_of(tree decl) {
  return has_attribute(decl, "ifunc") ? "" : symbol_in_attribute(decl, "alias");
}

void describe_fortran_variable(Variable& variable, tree decl) {
  tree type = TREE_TYPE(decl);
  variable.bounds = bounds_of(type);
  if (TREE_CODE(decl) == PARM_DECL) {
    const bool is_by_reference = POINTER_TYPE_P(type) && !VOID_TYPE_P(TREE_TYPE(type)) &&
                                 TREE_CODE(TREE_TYPE(type)) != FUNCTION_TYPE;
    variable.attributes.add(Attribute::reference, is_by_reference);
    variable.attributes.add(Attribute::hidden,
                            starts_with(variable.name, "_") || starts_with(variable.name, "."));
    type = is_by_reference ? TREE_TYPE(type) : type;
  }
  variable.attributes.add(Attribute::fortran_pointer, is_fortran_pointer(type));
  if (starts_with(variable.name, result_mark)) {
    variable.name.erase(0, result_mark.size());
  }
  tree block = block_of(decl);
  if (block == nullptr) {
    return;
  }
  const bool is_common = name_of(block).find('.') == std::string_view::npos;
  variable.attributes.add(is_common ? Attribute::common : Attribute::alias);
  variable.attributes.add(Attribute::saved, is_global_var(block));
  variable.block = name_of(block) == "__BLNK__" ? "" : name_of(block);
  variable.offset = int_byte_position(TREE_OPERAND(DECL_VALUE_EXPR(decl), 1));
  variable.size = std::max<HOST_WIDE_INT>(int_size_in_bytes(type), 0);
  if (TREE_PUBLIC(block)) {
    variable.host = none;
    variable.linkage = Linkage::weak;
    variable.linkage_name = linkage_name_of(block);
    variable.attributes.add(Attribute::defined, !DECL_EXTERNAL(block));
  }
  if (is_common) {
    variable.module.clear();
  }
}

// GCC makes a `threadprivate` variable, or its common block, thread-local.
bool is_thread_private(tree decl) {
  tree storage = block_of(decl) != nullptr ? block_of(decl) : decl;
  return VAR_P(storage) && is_global_var(storage) && DECL_THREAD_LOCAL_P(storage);
}

std::string compiler_name() {
  return std::string("GCC ") + gcc_version.basever;
}

// GCC declares each `__builtin_NAME` even under `-fno-builtin`, with the library's symbol if any.
bool is_library_builtin(const std::string& symbol) {
  static const std::set<std::string> symbols = [] {
    std::set<std::string> all;
    for (int code = BUILT_IN_NONE + 1; code < END_BUILTINS; ++code) {
      tree decl = builtin_decl_explicit(static_cast<built_in_function>(code));
      if (decl != nullptr && DECL_ASSEMBLER_NAME_SET_P(decl)) {
        all.insert(linkage_name_of(decl));
      }
    }
    return all;
  }();
  return symbols.count(symbol) != 0;
}

}  // namespace

std::string linkage_name_of(tree decl) {
  tree named = TREE_CODE(decl) == FUNCTION_DECL ? whole_object_clone_of(decl) : decl;
  // A star says that the name is to be used as it is.
  const std::string_view name = IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(named));
  return std::string(name.substr(starts_with(name, "*") ? 1 : 0));
}

bool is_part(tree function) {
  return starts_with(name_of(function), "master.") || is_coroutine_part(function);
}

bool is_finalizer(tree function) {
  return function != nullptr && starts_with(name_of(function), finalizer_mark);
}

tree block_of(tree variable) {
  tree value =
      VAR_P(variable) && DECL_HAS_VALUE_EXPR_P(variable) ? DECL_VALUE_EXPR(variable) : nullptr;
  return value != nullptr && TREE_CODE(value) == COMPONENT_REF && VAR_P(TREE_OPERAND(value, 0))
             ? TREE_OPERAND(value, 0)
             : nullptr;
}

Entities::Entities(Language language)
    : unit_(language, compiler_name(), main_input_filename),
      types_(unit_),
      members_(unit_, types_) {}

bool Entities::is_temporary(tree decl) const {
  const std::string_view name = name_of(decl);
  if (TREE_CODE(decl) == PARM_DECL) {
    tree host = DECL_CONTEXT(decl);
    return (host != nullptr && TREE_CODE(host) == FUNCTION_DECL && is_part(host)) ||
           is_one_of(name,
                     {"__closure", "__in_chrg", "__vtt_parm", "__initialize_p", "__priority"});
  }
  const bool is_named_constant = is_fortran() && TREE_CODE(decl) == CONST_DECL;
  if ((!VAR_P(decl) && !is_named_constant) || name.empty()) {
    return true;
  }
  if (!is_fortran()) {
    return starts_with(name, "_Coro_") ||
           (DECL_ARTIFICIAL(decl) && (!DECL_HAS_VALUE_EXPR_P(decl) || is_in_coroutine_frame(decl)));
  }
  return name.find('.') != std::string_view::npos ||
         (starts_with(name, "_") && !starts_with(name, result_mark));
}

void Entities::set_place(Entity& entity, tree decl) {
  const expanded_location place = expand_location(place_in_source(decl));
  if (place.file != nullptr && place.line != 0) {
    entity.path = unit_.add_path(place.file);
    entity.line = place.line;
  }
  entity.attributes.remove(Attribute::system);
  entity.attributes.add(Attribute::system, is_systems(decl));
}

void Entities::describe(Entity& entity, tree decl) {
  keep(decl);
  entity.name = types_.scoped_name_of(decl);
  set_place(entity, decl);
  // A function may declare what is outside it.
  tree context = DECL_CONTEXT(decl);
  const bool is_member = context != nullptr && TYPE_P(context);
  tree host = DECL_EXTERNAL(decl) && !is_member ? nullptr : decl_function_context(decl);
  if (host != nullptr) {
    entity.host = function(host);
  }
  if (is_fortran()) {
    const bool is_contained = host != nullptr && TREE_CODE(decl) == FUNCTION_DECL;
    entity.module = is_contained ? unit_.function(entity.host).module : module_of(decl);
  }
}

Index Entities::variable(tree decl) {
  const auto [index, is_new] = unit_.add_variable(decl);
  if (!is_new) {
    return index;
  }
  Variable& variable = unit_.variable(index);
  describe(variable, decl);
  tree type = TREE_TYPE(decl);
  const bool is_parameter = TREE_CODE(decl) == PARM_DECL;
  variable.type = types_.text_of(type);
  variable.attributes.add(Attribute::dummy, is_parameter);
  variable.reach = types_.reach_of(type);
  members_.list_behind(type);
  if (is_fortran()) {
    describe_fortran_variable(variable, decl);
    variable.reach = std::max(variable.reach, variable.own_depth());
  } else {
    const bool is_reference = TREE_CODE(type) == REFERENCE_TYPE;
    variable.attributes.add(Attribute::reference, is_reference);
    variable.attributes.add(Attribute::alias, is_reference && !is_parameter);
    variable.attributes.add(Attribute::plain_pointer, TREE_CODE(type) == POINTER_TYPE);
    variable.attributes.add(Attribute::constant, TYPE_READONLY(strip_array_types(type)));
  }
  if (!is_parameter && (is_global_var(decl) || variable.has(Attribute::saved))) {
    variable.attributes.add(Attribute::saved, block_of(decl) == nullptr);
    static_variables_.emplace_back(decl, index);
  }
  return index;
}

void Entities::join(tree part, tree whole) {
  keep(part);
  wholes_[part] = whole;
}

Index Entities::function(tree decl) {
  const auto whole = wholes_.find(decl);
  decl = original_of(whole != wholes_.end() ? whole->second : decl);
  const auto [index, is_new] = unit_.add_function(decl);
  if (!is_new) {
    return index;
  }
  functions_.emplace_back(decl, index);
  Function& function = unit_.function(index);
  describe(function, decl);
  if (is_fortran()) {
    name_fortran_function(function, decl);
  }
  // It destroys a static array.
  if (DECL_ARTIFICIAL(decl) && starts_with(function.name, "__tcf")) {
    function.name = "(destructors)";
  }
  if (starts_with(function.name, "__builtin_")) {
    function.name.erase(0, std::string_view("__builtin_").size());
  }
  for (tree overridden : methods_overridden_by(decl)) {
    unit_.add_overrider(this->function(overridden), index);
  }
  return index;
}

Index Entities::define(tree decl) {
  const Index index = function(decl);
  Function& defined = unit_.function(index);
  defined.body = {};
  set_place(defined, decl);
  return index;
}

void Entities::mark_trees() const {
  for (const std::vector<tree>* trees : {&kept_, &types_.kept(), &members_.kept()}) {
    for (tree node : *trees) {
      gt_ggc_m_9tree_node(node);
    }
  }
}

void Entities::settle_function(Function& function, tree decl) {
  const bool is_defined = function.has(Attribute::defined);
  // To ask for a nested function's name would change the numbers in those of others.
  const bool is_nested = function.host != none && unit_.language() != Language::cxx;
  function.linkage_name = is_nested
                              ? unit_.function(function.host).linkage_name + "." + function.name
                              : linkage_name_of(decl);
  const bool is_only_for_inlining = is_defined && DECL_EXTERNAL(decl) && TREE_PUBLIC(decl);
  const bool is_inline = DECL_DECLARED_INLINE_P(decl);
  function.linkage = is_only_for_inlining ? Linkage::weak : linkage_of(decl);
  function.alias_of = alias_target_of(decl);
  if (is_defined || !is_fortran()) {
    function.type = types_.prototype_of(decl);
  }
  Attributes& attributes = function.attributes;
  attributes.add(Attribute::declared_inline, is_inline);
  attributes.add(Attribute::never_inlined,
                 has_attribute(decl, "noinline") || stdarg_p(TREE_TYPE(decl)));
  attributes.add(Attribute::intrinsic, fndecl_built_in_p(decl) && !is_defined);
  attributes.add(Attribute::system, function.has(Attribute::intrinsic));
  attributes.add(Attribute::builtin,
                 (is_defined || !function.alias_of.empty()) && function.linkage >= Linkage::weak &&
                     !function.has(Attribute::system) && is_library_builtin(function.linkage_name));
  attributes.add(Attribute::is_virtual, DECL_VIRTUAL_P(decl));
  attributes.add(Attribute::abstract, is_pure_virtual(decl));
  attributes.add(Attribute::global_init, DECL_STATIC_CONSTRUCTOR(decl));
  attributes.add(Attribute::at_exit, DECL_STATIC_DESTRUCTOR(decl));
  attributes.add(Attribute::method,
                 TREE_CODE(TREE_TYPE(decl)) == METHOD_TYPE && !is_lambda(DECL_CONTEXT(decl)));
  attributes.add(Attribute::constructor, is_constructor(decl));
  attributes.add(Attribute::on_device,
                 has_attribute(decl, "omp declare target") || has_attribute(decl, "oacc function"));
  attributes.add(Attribute::main, function.linkage_name == (is_fortran() ? "MAIN__" : "main"));
  if (is_fortran() && is_defined && !function.module.empty()) {
    unit_.add_module(function.module);
  }
  if (is_fortran() && !is_defined) {
    function.path = none;
    function.line = 0;
  }
}

void Entities::note_unlisted_uses(tree decl, Index index) {
  const Function& function = unit_.function(index);
  unit_.add_unlisted(symbol_in_attribute(decl, "ifunc"));
  const bool is_worked_out = is_used(decl) && is_declared_constexpr(decl);
  if (!function.has(Attribute::system) &&
      (is_worked_out || DECL_FUNCTION_VERSIONED(decl) || has_attribute(decl, "used") ||
       has_attribute(decl, "interrupt"))) {
    unit_.add_unlisted(function.linkage_name);
  } else if (is_used(decl)) {
    unit_.expect_use(index);
  }
}

void Entities::settle_variable(Variable& variable, tree decl) {
  variable.type = types_.text_of(TREE_TYPE(decl));
  set_place(variable, decl);
  variable.attributes.add(Attribute::on_device, has_attribute(decl, "omp declare target") ||
                                                    has_attribute(decl, "omp declare target link"));
  variable.attributes.add(Attribute::thread_private, is_thread_private(decl));
  if (is_fortran() && block_of(decl) != nullptr) {
    return;
  }
  const bool is_named_constant = is_fortran() && TREE_READONLY(decl);
  // C++ leaves an inline variable or a template's marked as external until it is needed.
  const bool is_defined =
      !DECL_EXTERNAL(decl) || (VAR_P(decl) && TREE_STATIC(decl) && DECL_COMDAT(decl));
  variable.attributes.add(Attribute::constant, is_named_constant);
  variable.attributes.add(Attribute::defined, is_defined);
  variable.alias_of = alias_target_of(decl);
  if (variable.host != none) {
    return;
  }
  if (is_fortran() && (!VAR_P(decl) || !DECL_ASSEMBLER_NAME_SET_P(decl))) {
    variable.linkage = Linkage::internal;
    variable.linkage_name = variable.module + "::" + variable.name;
  } else {
    variable.linkage = linkage_of(decl);
    variable.linkage_name = linkage_name_of(decl);
  }
  if (is_defined && !variable.module.empty()) {
    unit_.add_module(variable.module);
  }
}

Unit Entities::finish() && {
  // A host has a later index than the function that first named it.
  for (const bool is_nested : {false, true}) {
    for (const auto& [decl, index] : functions_) {
      if ((unit_.function(index).host != none) == is_nested) {
        settle_function(unit_.function(index), decl);
      }
    }
  }
  if (!is_fortran()) {
    for (const auto& [decl, index] : functions_) {
      note_unlisted_uses(decl, index);
    }
  }
  for (const auto& [decl, index] : static_variables_) {
    settle_variable(unit_.variable(index), decl);
  }
  return std::move(unit_).finish();
}

}  // namespace limn::summary::gcc
