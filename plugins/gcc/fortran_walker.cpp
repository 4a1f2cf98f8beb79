#include "gcc/fortran_walker.h"

#include "gcc/fortran_source.h"

namespace limn::summary::gcc {
namespace {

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

// Returns the Cray pointer, as an address, whose pointee the variable is; or else null.
tree cray_address_of(tree variable) {
  if (!VAR_P(variable) || !DECL_HAS_VALUE_EXPR_P(variable)) {
    return nullptr;
  }
  tree value = DECL_VALUE_EXPR(variable);
  tree address = TREE_CODE(value) == INDIRECT_REF ? TREE_OPERAND(value, 0) : value;
  return INTEGRAL_TYPE_P(TREE_TYPE(without_conversions(address))) && CONVERT_EXPR_P(address)
             ? address
             : nullptr;
}

// Returns the type of what the address is of, or of its elements; `void` if that is not known.
tree type_addressed_by(tree address) {
  tree type = TREE_TYPE(without_conversions(address));
  return POINTER_TYPE_P(type) ? strip_array_types(TREE_TYPE(type)) : void_type_node;
}

bool may_be_derived(tree type) {
  return VOID_TYPE_P(type) || TREE_CODE(type) == RECORD_TYPE;
}

tree find_line(tree* node, int* /*goes_deeper*/, void* /*nothing*/) {
  return EXPR_HAS_LOCATION(*node) && LOCATION_LINE(EXPR_LOCATION(*node)) != 0 ? *node : nullptr;
}

}  // namespace

Place FortranWalker::locate_variable(tree decl) {
  if (entities().is_temporary(decl)) {
    return {{}, decl};
  }
  const Index variable = entities().variable(decl);
  Place place = body().place_of(variable);
  if (!entities().unit().variable(variable).bounds.empty() && DECL_CONTEXT(decl) == function()) {
    shaped_arrays_.insert(decl);
  }
  // A pointee is wherever its pointer says, and that is a number.
  if (tree address = cray_address_of(decl)) {
    entities().unit().variable(variable).attributes.add(Attribute::escapes);
    place = joined(std::move(place), dereference(evaluate(address)));
  }
  return place;
}

// Only now are the values of the temporaries known in which gfortran keeps the bounds.
void FortranWalker::end_function() {
  for (tree each = DECL_ARGUMENTS(function()); each != nullptr; each = DECL_CHAIN(each)) {
    shaped_arrays_.insert(each);
  }
  for (tree array : shaped_arrays_) {
    if (const Index variable = entities().unit().find_variable(array); variable != none) {
      entities().unit().variable(variable).bounds = bounds_of(TREE_TYPE(array), definitions());
    }
  }
}

// As a pointer's name does, a pointer component stands for its target.
Place FortranWalker::locate_component(tree node) {
  if (is_description(node)) {
    return locate(operand(node, 0));
  }
  Place place = Walker::locate_component(node);
  // What gfortran does to its temporaries is not the source's work.
  place.member = none;
  return is_pointer_component(node) ? body().target_of(std::move(place)) : place;
}

Value FortranWalker::read(tree node) {
  if (is_description(node)) {
    body().refer_to(locate(node));
    return {};
  }
  if (is_handle(node)) {
    return body().refer_to(locate(node));
  }
  return body().load(locate_whole(node), entities().types().holds_pointers(TREE_TYPE(node)));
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

// A finalizer works out the address of each element of its first parameter as a number.
Value FortranWalker::follow_conversion(tree conversion, Value value) {
  if (!is_finalizer(function())) {
    return Walker::follow_conversion(conversion, std::move(value));
  }
  const bool is_element =
      POINTER_TYPE_P(TREE_TYPE(conversion)) && INTEGRAL_TYPE_P(TREE_TYPE(operand(conversion, 0)));
  return is_element ? body().refer_to(locate(DECL_ARGUMENTS(function()))) : value;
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
  const Place targets = dereference(target);
  if (targets.targets.empty()) {
    body().access(handle, Access::Kind::write);
    return target;
  }
  Variable* whole = is_whole ? &entities().unit().variable(place.targets[0].variable) : nullptr;
  if (whole == nullptr || whole->has(Attribute::fortran_pointer) || is_global_var(variable)) {
    body().access(handle, Access::Kind::write);
    body().bind(handle, body().take_address(targets));
    return target;
  }
  // It is the name that `associate`, `select type` or `select rank` gives to the target.
  whole->attributes.add(Attribute::reference);
  whole->reach = std::max(whole->reach, whole->own_depth());
  body().bind(handle, body().refer_to(targets));
  body().end_statement();
  return target;
}

bool FortranWalker::is_associate_name(tree object) {
  const Index variable = VAR_P(object) ? entities().unit().find_variable(object) : none;
  return variable != none && entities().unit().variable(variable).has(Attribute::reference);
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
  note_allocation(node);
  if (starts_with(name_of_type(TREE_TYPE(root_of(object))), "__st_parameter")) {
    set_io_parameter(object, value);
  } else if (is_description(object)) {
    if (is_associate_name(root_of(object))) {
      body().end_statement();
    }
    return {};
  } else if (is_handle(object)) {
    return associate(object, value);
  } else {
    body().store(locate_whole(object), value);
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
    copy(arguments.at(0), arguments.at(1));
  } else if (name == "__builtin_memset") {
    body().access(place_of(0), Access::Kind::write);
  } else if (name == "__builtin_memcmp") {
    body().access(joined(place_of(0), place_of(1)), Access::Kind::read);
  } else if (is_one_of(name, {"_gfortran_size0", "_gfortran_size1"})) {
    // GCC 11 asks its library for `size`, which later versions work out from the bounds.
    body().access(place_of(0), Access::Kind::mention);
    evaluate(arguments.size() > 1 ? arguments[1] : nullptr);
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

void FortranWalker::copy(tree to, tree source) {
  const Value from = evaluate(source);
  tree object = object_addressed_by(to);
  // `select rank` names an array by copying its descriptor.
  if (object != nullptr && is_wrapper(TREE_TYPE(object))) {
    associate(object, from);
    return;
  }
  tree from_type = type_addressed_by(source);
  tree to_type = type_addressed_by(to);
  const bool has_pointers = entities().types().holds_pointers(from_type);
  const bool gets_pointers = entities().types().holds_pointers(to_type);
  const bool is_of_objects = may_be_derived(from_type) && may_be_derived(to_type);
  const bool keeps_pointers = is_of_objects && (has_pointers || gets_pointers);
  const bool is_constant = from.kind == Value::Kind::constant;
  Members& members = entities().members();
  const Place place = dereference(body().narrowed(evaluate(to), members.whole_of(to_type)));
  const Place origin = dereference(body().narrowed(from, members.whole_of(from_type)));
  body().store(place, is_constant ? from : body().load(origin, keeps_pointers));
  // `transfer` copies bytes, and may turn a pointer into a number or back.
  if (is_of_objects || is_finalizer(function())) {
    return;
  }
  if (has_pointers) {
    body().lose(from);
  }
  if (gets_pointers) {
    body().bind(object != nullptr ? locate(object) : place, body().unknown_pointer());
  }
}

// Some statements have no line, and get the first within them, or else that of the one before.
Value FortranWalker::walk_statements(tree list) {
  for (tree_stmt_iterator each = tsi_start(list); !tsi_end_p(each); tsi_next(&each)) {
    if (tree located = walk_tree(tsi_stmt_ptr(each), find_line, nullptr, nullptr)) {
      body().move_to(line_of(located));
    }
    tree_stmt_iterator next = each;
    tsi_next(&next);
    note_allocate(tsi_stmt(each), tsi_end_p(next) ? nullptr : tsi_stmt(next));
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

template <typename Search>
uint32_t FortranWalker::search_source(uint32_t line, Search search) {
  const auto [path, number] = body().source_of(line);
  const uint32_t found = search(path, number);
  return found != 0 ? line - number + found : 0;
}

// gfortran gives these the line of some statement within them.
uint32_t FortranWalker::line_of_directive(tree directive, std::string_view name) {
  return search_source(first_line_within(directive), [&](const std::string& path, uint32_t line) {
    return find_directive(path, line, name);
  });
}

uint32_t FortranWalker::line_of_directive_loop(tree /*condition*/, uint32_t outer_line) {
  return search_source(outer_line, find_next_loop);
}

// One `do concurrent` has a loop for each index, and one end.
void FortranWalker::close_loop() {
  const Loop& loop = body().loop();
  const bool has_end = std::exchange(last_closed_line_, loop.line) == loop.line;
  const auto find_end = [&](const std::string& path, uint32_t line) {
    return find_end_of_loop(path, {line, line + (loop.last_line - loop.line)});
  };
  body().close_loop(has_end ? 0 : search_source(loop.line, find_end));
}

// It counts as one loop, however many dimensions it has.
void FortranWalker::walk_array_statement(tree loop) {
  if (body().is_in_array_statement()) {
    evaluate(LOOP_EXPR_BODY(loop));
    return;
  }
  body().open_array_statement(loop);
  evaluate(LOOP_EXPR_BODY(loop));
  body().close_loop();
}

// The counter of `do concurrent` and `forall` is called `count`. The bounds of a loop are worked
// out before it.
void FortranWalker::walk_endless_loop(tree loop) {
  tree counter = own_counter_of(loop);
  const bool has_own_counter = counter != nullptr && entities().is_temporary(counter);
  if (has_own_counter && !starts_with(name_of(counter), "count.")) {
    walk_array_statement(loop);
    return;
  }
  if (has_own_counter) {
    body().move_to(search_source(first_line_within(loop), find_concurrent_loop));
  }
  body().open_loop(loop, body().mark_before(body().line()));
  evaluate(LOOP_EXPR_BODY(loop));
  close_loop();
}

}  // namespace limn::summary::gcc
