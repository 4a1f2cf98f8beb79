// The Fortran walker's part for calls, and the bindings of types that they go through.

#include "gcc/fortran_walker.h"

namespace limn::summary::gcc {
namespace {

constexpr std::string_view table_mark = "__vtab_";
constexpr std::string_view finalizer_field = "_final";
constexpr std::string_view table_type_mark = "__vtype_";
constexpr std::string_view any_type = "_STAR";  // That of `class(*)`.

// A procedure's `fn spec` has two letters for its result, and then two for each argument.
bool is_read_only(tree function_type, size_t index) {
  tree attribute = lookup_attribute("fn spec", TYPE_ATTRIBUTES(function_type));
  const std::string_view letters =
      attribute != nullptr ? TREE_STRING_POINTER(TREE_VALUE(TREE_VALUE(attribute))) : "";
  const size_t at = 2 * (index + 1);
  return at < letters.size() && (letters[at] == 'r' || letters[at] == 'R');
}

// A binding stands in the summary as an abstract procedure, which each type's overrides.
// `type` is as in the table's name: the module, `_`, and the type's name with a capital.
Index add_binding(Entities& entities, std::string_view type, std::string_view binding) {
  binding.remove_prefix(binding == finalizer_field ? 1 : 0);
  const std::string linkage_name = std::string(type) + "%" + std::string(binding);
  tree identifier = get_identifier(linkage_name.c_str());
  const auto [index, is_new] = entities.unit().add_function(identifier);
  if (is_new) {
    entities.keep(identifier);
    Function& function = entities.unit().function(index);
    const auto capital = std::find_if(linkage_name.begin(), linkage_name.end(),
                                      [](char each) { return ISUPPER(each); });
    function.name.assign(capital != linkage_name.end() ? capital : linkage_name.begin(),
                         linkage_name.end());
    function.name[0] = TOLOWER(function.name[0]);
    if (type == any_type) {
      function.name = "class(*)%" + std::string(binding);
    }
    function.linkage_name = linkage_name;
    function.linkage = Linkage::external;
    function.attributes.add(Attribute::is_virtual);
    function.attributes.add(Attribute::abstract);
  }
  return index;
}

tree forget_variables(tree* node, int* /*goes_deeper*/, void* unit) {
  for (tree each = TREE_CODE(*node) == BIND_EXPR ? BIND_EXPR_VARS(*node) : nullptr; each != nullptr;
       each = DECL_CHAIN(each)) {
    if (VAR_P(each) && !is_global_var(each)) {
      static_cast<UnitBuilder*>(unit)->forget_variable(each);
    }
  }
  return nullptr;
}

}  // namespace

void add_bindings(Entities& entities, tree table) {
  tree initial = DECL_INITIAL(table);
  if (!starts_with(name_of(table), table_mark) || initial == nullptr ||
      TREE_CODE(initial) != CONSTRUCTOR) {
    return;
  }
  const std::string_view type = name_of(table).substr(table_mark.size());
  std::string_view parent;
  for (unsigned index = 0; index < CONSTRUCTOR_NELTS(initial); ++index) {
    const std::string_view field = name_of(CONSTRUCTOR_ELT(initial, index)->index);
    tree target = object_addressed_by(CONSTRUCTOR_ELT(initial, index)->value);
    if (field == "_extends" && target != nullptr && starts_with(name_of(target), table_mark)) {
      parent = name_of(target).substr(table_mark.size());
    }
    if (starts_with(field, "_") && field != finalizer_field) {
      continue;
    }
    const Index binding = add_binding(entities, type, field);
    if (target != nullptr && TREE_CODE(target) == FUNCTION_DECL) {
      entities.unit().add_overrider(binding, entities.function(target));
    }
    if (field == finalizer_field && target != nullptr) {
      entities.unit().add_overrider(add_binding(entities, any_type, field), binding);
    }
    if (!parent.empty()) {
      entities.unit().add_overrider(add_binding(entities, parent, field), binding);
    }
  }
}

// The library calls the type's own procedure for input or output, with the object.
void FortranWalker::add_users_transfer(const std::vector<tree>& arguments) {
  const Value object = evaluate(arguments.at(1));
  for (tree argument : arguments) {
    STRIP_NOPS(argument);
    const bool is_procedure = FUNCTION_POINTER_TYPE_P(TREE_TYPE(argument));
    if (!is_procedure) {
      continue;
    }
    Call added;
    tree procedure = object_addressed_by(argument);
    added.callee =
        procedure != nullptr ? entities().function(procedure) : binding_called_by(argument);
    if (procedure == nullptr) {
      added.kind = added.callee != none ? Call::Kind::is_virtual : Call::Kind::pointer;
    }
    added.arguments.push_back({object});
    body().add_call(std::move(added));
  }
}

// Each entry has all the procedure's statements, and local variables of its own.
void FortranWalker::walk_entries(tree master) {
  body().mark_as_entry();
  walk_part(master);
  walk_tree_without_duplicates(&DECL_SAVED_TREE(master), forget_variables, &entities().unit());
}

// An intrinsic procedure has no summary that would tell.
void FortranWalker::access_arguments(const Call& call) {
  const std::string& name = entities().unit().function(call.callee).name;
  if (name == "read" || name == "write") {
    const bool is_input = name == "read";
    body().access(std::exchange(io_buffer_, {}),
                  is_input ? Access::Kind::read : Access::Kind::write);
    body().access(std::exchange(io_namelist_, {}),
                  is_input ? Access::Kind::write : Access::Kind::read);
  }
  for (const Argument& argument : call.arguments) {
    body().access(dereference(argument.value),
                  argument.is_read_only ? Access::Kind::read : Access::Kind::write);
  }
}

// None if the address is not from a type's table.
Index FortranWalker::binding_called_by(tree address) {
  const std::string_view table =
      TREE_CODE(address) == COMPONENT_REF ? name_of_type(TREE_TYPE(TREE_OPERAND(address, 0))) : "";
  return starts_with(table, table_type_mark)
             ? add_binding(entities(), table.substr(table_type_mark.size()), field_of(address))
             : none;
}

Value FortranWalker::call(tree node) {
  tree callee = callee_of(node);
  tree address = CALL_EXPR_FN(node);
  const std::vector<tree> arguments = arguments_of(node);
  if (address == nullptr) {
    return arguments.empty() ? Value() : evaluate(arguments[0]);
  }
  STRIP_NOPS(address);
  // A final procedure is called as `&*table->_final`.
  if (TREE_CODE(address) == ADDR_EXPR && TREE_CODE(operand(address, 0)) == INDIRECT_REF) {
    address = without_conversions(operand(operand(address, 0), 0));
  }
  const std::string_view name = callee != nullptr ? name_of(callee) : "";
  if (callee != nullptr && is_part(callee)) {
    walk_entries(callee);
    return {};
  }
  if (name == "__builtin_free") {
    note_release(arguments.at(0));
  }
  if (const std::optional<Value> value = pass_runtime_call(name, arguments)) {
    return *value;
  }
  // A table also has gfortran's own procedures for copying.
  if (add_runtime_directive(name) ||
      (starts_with(field_of(address), "_") && field_of(address) != finalizer_field)) {
    return {};
  }
  Call added;
  added.callee = callee != nullptr ? entities().function(callee) : binding_called_by(address);
  if (callee == nullptr) {
    added.kind = added.callee != none ? Call::Kind::is_virtual : Call::Kind::pointer;
    added.pointer = added.callee != none ? Value() : evaluate(address);
  }
  tree type = callee != nullptr ? TREE_TYPE(callee) : TREE_TYPE(TREE_TYPE(CALL_EXPR_FN(node)));
  for (tree each : arguments) {
    added.arguments.push_back({evaluate(each), is_read_only(type, added.arguments.size())});
  }
  if (callee != nullptr && entities().unit().function(added.callee).has(Attribute::intrinsic)) {
    access_arguments(added);
  }
  if (starts_with(name, "_gfortran_st_")) {
    added.arguments.clear();
  }
  return body().add_call(std::move(added), entities().types().holds_pointers(TREE_TYPE(node)));
}

}  // namespace limn::summary::gcc
