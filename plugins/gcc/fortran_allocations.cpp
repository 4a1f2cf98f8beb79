// The Fortran walker's part for the heap. gfortran calls the same functions for `allocate` as for
// its own needs, so they are told apart by what gets the address and by the tests around the call.

#include "gcc/fortran_walker.h"

namespace limn::summary::gcc {
namespace {

bool calls_one_of(tree node, std::initializer_list<std::string_view> names) {
  tree callee = TREE_CODE(node) == CALL_EXPR && CALL_EXPR_FN(node) != nullptr
                    ? object_addressed_by(CALL_EXPR_FN(node))
                    : nullptr;
  return callee != nullptr && is_one_of(name_of(callee), names);
}

bool takes_memory(tree value) {
  return calls_one_of(without_conversions(value),
                      {"__builtin_malloc", "__builtin_calloc", "__builtin_realloc",
                       "__builtin_GOMP_alloc", "_gfortran_internal_pack"});
}

// Returns the pointer that an `if` compares with null, or else null.
tree pointer_tested_by(tree statement) {
  if (TREE_CODE(statement) != COND_EXPR) {
    return nullptr;
  }
  tree condition = without_conversions(operand(statement, 0));
  if (TREE_CODE(condition) == CALL_EXPR && call_expr_nargs(condition) != 0) {
    condition = without_conversions(CALL_EXPR_ARG(condition, 0));
  }
  const bool is_test = TREE_CODE(condition) == EQ_EXPR && integer_zerop(operand(condition, 1)) &&
                       POINTER_TYPE_P(TREE_TYPE(operand(condition, 0)));
  return is_test ? without_conversions(operand(condition, 0)) : nullptr;
}

tree find_release(tree* node, int* /*goes_deeper*/, void* /*nothing*/) {
  return calls_one_of(*node, {"__builtin_free"}) ? *node : nullptr;
}

// Returns the declaration that a place starts from, through its pointers too; null if it has none.
tree declaration_behind(tree node) {
  while (handled_component_p(node) || CONVERT_EXPR_P(node) || TREE_CODE(node) == INDIRECT_REF ||
         TREE_CODE(node) == POINTER_PLUS_EXPR || TREE_CODE(node) == ADDR_EXPR) {
    node = operand(node, 0);
  }
  return DECL_P(node) ? node : nullptr;
}

}  // namespace

// A statement for which gfortran's library has no function.
void FortranWalker::add_statement_call(const std::string& name) {
  tree identifier = get_identifier(("_gfortran_" + name).c_str());
  const auto [index, is_new] = entities().unit().add_function(identifier);
  if (is_new) {
    entities().keep(identifier);
    Function& function = entities().unit().function(index);
    function.name = name;
    function.linkage_name = IDENTIFIER_POINTER(identifier);
    function.linkage = Linkage::external;
    function.attributes.add(Attribute::intrinsic);
    function.attributes.add(Attribute::system);
  }
  if (statements_.emplace(body().line(), index).second) {
    Call added;
    added.callee = index;
    body().add_call(std::move(added));
  }
}

// Returns none for a temporary.
Index FortranWalker::owner_of(tree object) {
  tree decl = declaration_behind(object);
  decl = decl != nullptr ? parameter_behind(decl) : nullptr;
  return decl != nullptr && !entities().is_temporary(decl) ? entities().variable(decl) : none;
}

// Only `allocate` tests whether it has got the memory; with `-fcheck=mem`, temporaries do too.
void FortranWalker::note_allocate(tree statement, tree next) {
  if (next == nullptr || TREE_CODE(statement) != MODIFY_EXPR ||
      !takes_memory(operand(statement, 1))) {
    return;
  }
  tree object = without_conversions(operand(statement, 0));
  tree tested = pointer_tested_by(next);
  const bool is_for_temporary = DECL_P(object) && entities().is_temporary(object);
  if (tested != nullptr && !is_for_temporary) {
    allocate_statement_ = statement;
  }
}

// Only `deallocate` does something about a pointer that is null.
Value FortranWalker::evaluate_choice(tree node) {
  const bool is_deallocate = pointer_tested_by(node) != nullptr && operand(node, 1) != nullptr &&
                             TREE_SIDE_EFFECTS(operand(node, 1));
  if (tree release = is_deallocate ? walk_tree_without_duplicates(&TREE_OPERAND(node, 2),
                                                                  find_release, nullptr)
                                   : nullptr) {
    const Nested nested(body(), line_of(release));
    add_statement_call("deallocate");
  }
  return Walker::evaluate_choice(node);
}

// An intrinsic function allocates its result in a copy of the array's descriptor, and the array
// then takes the data over.
bool FortranWalker::takes_over_result(tree object, tree value) {
  if (field_of(object) != "data" || field_of(value) != "data" || !VAR_P(operand(value, 0)) ||
      owner_of(value) != none || is_fortran_pointer(TREE_TYPE(operand(object, 0)))) {
    return false;
  }
  const Index owner = owner_of(object);
  const std::vector<Source> sources = body().refer_to({{}, operand(value, 0)}).sources;
  return owner != none && std::all_of(sources.begin(), sources.end(), [&](const Source& source) {
           return !source.is_pointer || source.variable == owner;
         });
}

void FortranWalker::note_allocation(tree assignment) {
  tree object = without_conversions(operand(assignment, 0));
  tree value = without_conversions(operand(assignment, 1));
  if (assignment == allocate_statement_) {
    add_statement_call("allocate");
    return;
  }
  const auto earlier = new_memory_.find(value);
  if (earlier == new_memory_.end() && !takes_memory(value) && !takes_over_result(object, value)) {
    return;
  }
  const Index owner = owner_of(object);
  if (earlier == new_memory_.end()) {
    const size_t added = body().add_allocation(
        owner != none ? Allocation::Kind::reallocation : Allocation::Kind::temporary, owner);
    if (owner == none && DECL_P(object)) {
      new_memory_[object] = added;
    }
  } else if (owner != none) {
    // The memory was for one of the source's variables after all.
    Allocation& allocation = body().allocation(earlier->second);
    allocation.kind =
        VAR_P(object) ? Allocation::Kind::automatic_array : Allocation::Kind::reallocation;
    allocation.variable = owner;
  }
}

// The library and the user's functions allocate some results, and then only the release is here.
void FortranWalker::note_release(tree address) {
  tree decl = declaration_behind(address);
  if (decl != nullptr && owner_of(address) == none && !body().has_allocation_on_line() &&
      RECORD_OR_UNION_TYPE_P(TREE_TYPE(decl))) {
    body().add_allocation(Allocation::Kind::temporary, none);
  }
}

}  // namespace limn::summary::gcc
