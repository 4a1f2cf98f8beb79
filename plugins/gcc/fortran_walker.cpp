#include "gcc/fortran_walker.h"

#include "gcc/fortran_source.h"

namespace limn::summary::gcc {
namespace {

constexpr std::string_view table_mark = "__vtab_";
constexpr std::string_view finalizer_field = "_final";
constexpr std::string_view table_type_mark = "__vtype_";

std::string_view field_of(tree node) {
  return TREE_CODE(node) == COMPONENT_REF ? name_of(TREE_OPERAND(node, 1)) : "";
}

bool is_wrapper(tree type) {
  return is_descriptor(type) || is_class_container(type);
}

bool is_data_field(tree node) {
  return is_one_of(field_of(node), {"data", "_data"}) &&
         is_wrapper(TREE_TYPE(TREE_OPERAND(node, 0)));
}

// Whether its value only says where the data is.
bool is_handle(tree node) {
  tree type = TREE_TYPE(node);
  const bool is_pointer = POINTER_TYPE_P(type) && !VOID_TYPE_P(TREE_TYPE(type)) &&
                          TREE_CODE(TREE_TYPE(type)) != FUNCTION_TYPE;
  return is_pointer || is_wrapper(type) || is_data_field(node);
}

// An array's bounds, a string's length or an object's dynamic type.
bool is_description(tree node) {
  for (; handled_component_p(node) && !is_data_field(node); node = TREE_OPERAND(node, 0)) {
    if (TREE_CODE(node) == COMPONENT_REF &&
        (is_wrapper(TREE_TYPE(TREE_OPERAND(node, 0))) || starts_with(field_of(node), "_"))) {
      return true;
    }
  }
  return false;
}

bool is_pointer_component(tree node) {
  return TREE_CODE(node) == COMPONENT_REF && !is_wrapper(TREE_TYPE(TREE_OPERAND(node, 0))) &&
         !starts_with(field_of(node), "_") && is_fortran_pointer(TREE_TYPE(node));
}

tree root_of(tree node) {
  while (handled_component_p(node)) {
    node = TREE_OPERAND(node, 0);
  }
  return node;
}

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
    function.linkage_name = linkage_name;
    function.linkage = Linkage::external;
    function.attributes.add(Attribute::is_virtual);
    function.attributes.add(Attribute::abstract);
  }
  return index;
}

// A statement for which gfortran's library has no function.
Index add_statement(Entities& entities, const std::string& name) {
  tree identifier = get_identifier(("_gfortran_" + name).c_str());
  const auto [index, is_new] = entities.unit().add_function(identifier);
  if (is_new) {
    entities.keep(identifier);
    Function& function = entities.unit().function(index);
    function.name = name;
    function.linkage_name = IDENTIFIER_POINTER(identifier);
    function.linkage = Linkage::external;
    function.attributes.add(Attribute::intrinsic);
    function.attributes.add(Attribute::system);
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

tree object_addressed_by(tree value) {
  STRIP_NOPS(value);
  return TREE_CODE(value) == ADDR_EXPR && DECL_P(TREE_OPERAND(value, 0)) ? TREE_OPERAND(value, 0)
                                                                         : nullptr;
}

// A loop that gfortran has made for array syntax ends by adding to a counter of its own.
tree own_counter_of(tree loop) {
  tree last = LOOP_EXPR_BODY(loop);
  while (last != nullptr && (TREE_CODE(last) == BIND_EXPR || TREE_CODE(last) == STATEMENT_LIST)) {
    last = TREE_CODE(last) == BIND_EXPR ? BIND_EXPR_BODY(last) : expr_last(last);
  }
  if (last == nullptr || TREE_CODE(last) != MODIFY_EXPR) {
    return nullptr;
  }
  tree counter = TREE_OPERAND(last, 0);
  tree sum = TREE_OPERAND(last, 1);
  return VAR_P(counter) && BINARY_CLASS_P(sum) && TREE_OPERAND(sum, 0) == counter ? counter
                                                                                  : nullptr;
}

tree find_line(tree* node, int* /*goes_deeper*/, void* /*nothing*/) {
  return EXPR_HAS_LOCATION(*node) && LOCATION_LINE(EXPR_LOCATION(*node)) != 0 ? *node : nullptr;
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
    if (!parent.empty()) {
      entities.unit().add_overrider(add_binding(entities, parent, field), binding);
    }
  }
}

Place FortranWalker::locate_variable(tree decl) {
  if (!entities().is_temporary(decl)) {
    return body().place_of(entities().variable(decl));
  }
  return {{}, decl};
}

// As a pointer's name does, a pointer component stands for its target.
Place FortranWalker::locate_component(tree node) {
  Place place = Walker::locate_component(node);
  if (is_pointer_component(node)) {
    for (Place::Target& target : place.targets) {
      target.depth = std::min<uint8_t>(target.depth + 1, deepest);
    }
  }
  return place;
}

Value FortranWalker::read(tree node) {
  if (is_description(node)) {
    body().refer_to(locate(node));
    return {};
  }
  if (is_handle(node)) {
    return body().refer_to(locate(node));
  }
  return body().load(locate(node), entities().types().holds_pointers(TREE_TYPE(node)));
}

// An array constructor of constants is a static variable of the compiler's.
Value FortranWalker::take_address(tree object) {
  tree root = root_of(object);
  if (VAR_P(root) && entities().is_temporary(root) && TREE_READONLY(root) &&
      DECL_INITIAL(root) != nullptr && !starts_with(name_of(root), "_")) {
    return evaluate(DECL_INITIAL(root));
  }
  const Place place = locate(object);
  tree type = TREE_TYPE(object);
  const bool is_of_users_type =
      TREE_CODE(type) == RECORD_TYPE && !is_wrapper(type) && !starts_with(name_of_type(type), "_");
  if (place.temporary == object && is_of_users_type) {
    return body().take_address(place, entities().types().holds_pointers(type));
  }
  // It is where a function is to put a pointer that it returns.
  if (place.temporary == object && is_fortran_pointer(type) &&
      !has_pointers(body().refer_to(place))) {
    body().bind(place, body().load(body().add_object(), /*holds_pointers=*/true));
  }
  return body().refer_to(place);
}

// A pointer assignment, an allocation or a deallocation.
Value FortranWalker::associate(tree object, const Value& target) {
  Place place = locate(object);
  if (place.temporary != nullptr) {
    if (target.kind != Value::Kind::constant || target.constant != "0") {
      body().bind(place, target);
    }
    return target;
  }
  tree variable = object;
  while (is_data_field(variable)) {
    variable = TREE_OPERAND(variable, 0);
  }
  const bool is_whole = VAR_P(variable) && place.targets.size() == 1;
  // gfortran clears a local one on entry and on exit.
  if (is_whole && !is_global_var(variable) && target.kind == Value::Kind::constant) {
    return target;
  }
  // The place is that of the data, and a pointer's own is one step before it.
  Place handle = place;
  if (is_whole || is_fortran_pointer(TREE_TYPE(variable))) {
    for (Place::Target& each : handle.targets) {
      each.depth = is_whole || each.depth == 0 ? 0 : each.depth - 1;
    }
  }
  body().access(handle, Access::Kind::write);
  const Place targets = dereference(target);
  if (targets.targets.empty()) {
    return target;
  }
  Variable* whole = is_whole ? &entities().unit().variable(place.targets[0].variable) : nullptr;
  if (whole == nullptr || whole->has(Attribute::fortran_pointer) || is_global_var(variable)) {
    body().bind(handle, body().take_address(targets));
    return target;
  }
  // It is the name that `associate`, `select type` or `select rank` gives to the target.
  whole->attributes.add(Attribute::reference);
  whole->reach = std::max(whole->reach, whole->own_depth());
  body().bind(handle, body().refer_to(targets));
  return target;
}

void FortranWalker::set_io_parameter(tree field, const Value& value) {
  const bool is_inquiry = name_of_type(TREE_TYPE(root_of(field))) == "__st_parameter_inquire";
  const std::string_view name = field_of(field);
  if (name == "internal_unit") {
    io_buffer_ = dereference(value);
    return;
  }
  const bool is_result =
      is_one_of(name, {"iostat", "iomsg", "size", "newunit", "id", "iolength"}) ||
      (is_inquiry && name != "file");
  body().access(dereference(value), is_result ? Access::Kind::write : Access::Kind::read);
}

Value FortranWalker::assign(tree node) {
  tree object = TREE_OPERAND(node, 0);
  STRIP_NOPS(object);
  if (TREE_CLOBBER_P(TREE_OPERAND(node, 1))) {
    return {};
  }
  if (TREE_CODE(object) == RESULT_DECL) {
    // To return the result's variable is not to read it.
    tree result = TREE_OPERAND(node, 1);
    if (entities().types().holds_pointers(TREE_TYPE(object))) {
      body().bind(body().result(), evaluate(result));
    } else if (TREE_SIDE_EFFECTS(result)) {
      evaluate(result);
    }
    return {};
  }
  Value value = evaluate(TREE_OPERAND(node, 1));
  if (starts_with(name_of_type(TREE_TYPE(root_of(object))), "__st_parameter")) {
    set_io_parameter(object, value);
  } else if (is_description(object)) {
    return {};
  } else if (is_handle(object)) {
    return associate(object, value);
  } else {
    body().store(locate(object), value);
  }
  return value;
}

// The calls that are how a statement is done, not what it says. Nothing if this is not one.
std::optional<Value> FortranWalker::pass_runtime_call(std::string_view name,
                                                      const std::vector<tree>& arguments) {
  const auto place_of = [&](size_t index) { return dereference(evaluate(arguments.at(index))); };
  if (name == "_gfortran_internal_pack") {
    return evaluate(arguments.at(0));
  }
  if (is_one_of(name, {"_gfortran_transfer_derived", "_gfortran_st_set_nml_dtio_var"})) {
    add_users_transfer(arguments);
  } else if (starts_with(name, "_gfortran_transfer_")) {
    body().access(place_of(1),
                  ends_with(name, "_write") ? Access::Kind::read : Access::Kind::write);
  } else if (name == "_gfortran_st_set_nml_var") {
    io_namelist_ = joined(std::move(io_namelist_), place_of(1));
  } else if (is_one_of(name, {"__builtin_memcpy", "__builtin_memmove"})) {
    copy(arguments.at(0), evaluate(arguments.at(1)));
  } else if (name == "__builtin_memset") {
    body().access(place_of(0), Access::Kind::write);
  } else if (name == "__builtin_memcmp") {
    body().access(joined(place_of(0), place_of(1)), Access::Kind::read);
  } else if (name == "__builtin_expect") {
    evaluate(arguments.at(0));
  } else if (!is_one_of(name, {"__builtin_malloc", "__builtin_calloc", "__builtin_realloc",
                               "__builtin_free", "__builtin_alloca", "__builtin_alloca_with_align",
                               "_gfortran_internal_unpack", "_gfortran_st_set_nml_var_dim",
                               "_gfortran_st_read_done", "_gfortran_st_write_done",
                               "_gfortran_st_iolength_done", "_gfortran_generate_error"}) &&
             !starts_with(name, "_gfortran_runtime_") && !starts_with(name, "_gfortran_os_error") &&
             !starts_with(name, "__copy_") && !starts_with(name, "__deallocate_")) {
    return std::nullopt;
  }
  return Value();
}

// `select rank` names an array by copying its descriptor.
void FortranWalker::copy(tree to, const Value& from) {
  if (tree object = object_addressed_by(to); object != nullptr && is_wrapper(TREE_TYPE(object))) {
    associate(object, from);
    return;
  }
  const bool is_constant = from.kind == Value::Kind::constant;
  body().store(dereference(evaluate(to)),
               is_constant ? from : body().load(dereference(from), /*holds_pointers=*/false));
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

// gfortran's own temporaries come from the same functions, so only the source tells them apart.
void FortranWalker::add_allocation(tree call, std::string_view function) {
  const bool is_release = function == "__builtin_free";
  if (!is_release && !is_one_of(function, {"__builtin_malloc", "__builtin_calloc"})) {
    return;
  }
  const std::string name = is_release ? "deallocate" : "allocate";
  if (statement_has_word(EXPR_LOCATION(call), name)) {
    Call added;
    added.callee = add_statement(entities(), name);
    if (allocations_.emplace(body().line(), added.callee).second) {
      body().add_call(std::move(added));
    }
  }
}

// Each entry has all the procedure's statements, and local variables of its own.
void FortranWalker::walk_entries(tree master) {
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
  const std::string_view name = callee != nullptr ? name_of(callee) : "";
  if (callee != nullptr && is_part(callee)) {
    walk_entries(callee);
    return {};
  }
  add_allocation(node, name);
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

// Some statements have no line, and get the first within them, or else that of the one before.
Value FortranWalker::walk_statements(tree list) {
  for (tree_stmt_iterator each = tsi_start(list); !tsi_end_p(each); tsi_next(&each)) {
    if (tree located = walk_tree(tsi_stmt_ptr(each), find_line, nullptr, nullptr)) {
      body().move_to(line_of(located));
    }
    evaluate(tsi_stmt(each));
  }
  return {};
}

uint32_t FortranWalker::first_line_within(tree node) {
  struct Search {
    FortranWalker& walker;
    uint32_t first = 0;
  } search{*this, body().line()};
  const auto visit = [](tree* each, int* /*goes_deeper*/, void* data) -> tree {
    auto& own = *static_cast<Search*>(data);
    const uint32_t line = EXPR_P(*each) ? own.walker.line_of(*each) : 0;
    own.first = line != 0 ? std::min(own.first, line) : own.first;
    return nullptr;
  };
  walk_tree_without_duplicates(&node, visit, &search);
  return search.first;
}

// gfortran gives these the line of some statement within them.
uint32_t FortranWalker::line_of_directive(tree directive, std::string_view name) {
  return find_directive(path(), first_line_within(directive), name);
}

uint32_t FortranWalker::line_of_directive_loop(tree /*condition*/, uint32_t outer_line) {
  return find_next_loop(path(), outer_line);
}

// One `do concurrent` has a loop for each index, and one end.
void FortranWalker::close_loop() {
  const Loop& loop = body().loop();
  const bool has_end = std::exchange(last_closed_line_, loop.line) == loop.line;
  body().close_loop(has_end ? 0 : find_end_of_loop(path(), loop));
}

// The counter of `do concurrent` and `forall` is called `count`. The bounds of a loop are worked
// out before it.
void FortranWalker::walk_endless_loop(tree loop) {
  tree counter = own_counter_of(loop);
  const bool has_own_counter = counter != nullptr && entities().is_temporary(counter);
  if (has_own_counter && !starts_with(name_of(counter), "count.")) {
    evaluate(LOOP_EXPR_BODY(loop));
    return;
  }
  if (has_own_counter) {
    body().move_to(find_concurrent_loop(path(), first_line_within(loop)));
  }
  body().open_loop(body().mark_before(body().line()));
  evaluate(LOOP_EXPR_BODY(loop));
  close_loop();
}

}  // namespace limn::summary::gcc
