// The walker's part for declarations, loops and other statements.

#include "gcc/constants.h"
#include "gcc/walker.h"

namespace limn::summary::gcc {
namespace {

std::pair<int, int> position_of(tree statement) {
  const expanded_location place = expand_location(EXPR_LOCATION(statement));
  return {place.line, place.column};
}

}  // namespace

void Walker::note_definition(tree assignment) {
  tree object = operand(assignment, 0);
  if (VAR_P(object) && INTEGRAL_TYPE_P(TREE_TYPE(object)) && entities_.is_temporary(object)) {
    definitions_.try_emplace(object, operand(assignment, 1));
  }
}

void Walker::declare(tree decl) {
  const bool has_variable_size = VAR_P(decl) && DECL_SIZE(decl) != nullptr &&
                                 !TREE_CONSTANT(DECL_SIZE(decl)) && !entities_.is_temporary(decl);
  if (has_variable_size) {
    const Nested nested(body_, line_of(decl));
    body_.add_allocation(Allocation::Kind::automatic_array, entities_.variable(decl));
  }
  if (!VAR_P(decl) || is_global_var(decl) || DECL_INITIAL(decl) == nullptr) {
    return;
  }
  const Nested nested(body_, line_of(decl));
  const Value value = evaluate(DECL_INITIAL(decl));
  if (entities_.is_temporary(decl)) {
    body_.bind({{}, decl}, value);
  } else {
    body_.initialize(entities_.variable(decl), value);
  }
}

// The first part of a `for` comes before it in the list, though it is after it in the source.
Value Walker::walk_statements(tree list) {
  Value last;
  std::vector<std::pair<tree, BodyBuilder::Mark>> earlier;
  for (tree_stmt_iterator each = tsi_start(list); !tsi_end_p(each); tsi_next(&each)) {
    tree statement = tsi_stmt(each);
    while (TREE_CODE(statement) == FOR_STMT && !earlier.empty() &&
           position_of(earlier.back().first) >= position_of(statement)) {
      loop_header_ = earlier.back().second;
      earlier.pop_back();
    }
    if (EXPR_HAS_LOCATION(statement) && TREE_CODE(statement) != DEBUG_BEGIN_STMT) {
      earlier.emplace_back(statement, body_.mark());
    }
    last = evaluate(statement);
  }
  return last;
}

// A destructor's call gets the variable's line. One that only an exception makes is left out.
void Walker::walk_cleanup(tree owner, tree cleanup, tree variable) {
  if (CLEANUP_EH_ONLY(owner)) {
    return;
  }
  const Nested nested(body_, variable != nullptr && DECL_P(variable) ? line_of(variable) : 0);
  const bool kept_line = std::exchange(keeps_line_, true);
  evaluate(cleanup);
  keeps_line_ = kept_line;
}

void Walker::walk_loop(tree loop, tree condition, tree step, tree body) {
  body_.open_loop(loop, std::exchange(loop_header_, std::nullopt).value_or(body_.mark()));
  evaluate(preparation_of_condition(loop));
  evaluate(condition);
  evaluate(step);
  evaluate(body);
  body_.close_loop();
}

// `do ... while (0)` only wraps a macro.
void Walker::walk_do_loop(tree loop) {
  tree condition = operand(loop, 0);
  tree body = operand(loop, 1);
  tree constant = constant_of(condition);
  if (constant != nullptr && integer_zerop(constant)) {
    evaluate(body);
    return;
  }
  body_.open_loop(loop);
  evaluate(body);
  evaluate(condition);
  body_.close_loop();
}

// Assembly may do anything with the pointers that it gets, and may give any.
void Walker::walk_assembly(tree statement) {
  if (tree text = constant_of(ASM_STRING(statement))) {
    entities_.unit().add_assembly(TREE_STRING_POINTER(text));
  }
  for (tree each = ASM_INPUTS(statement); each != nullptr; each = TREE_CHAIN(each)) {
    body_.lose(evaluate(TREE_VALUE(each)));
  }
  for (tree each = ASM_OUTPUTS(statement); each != nullptr; each = TREE_CHAIN(each)) {
    const Place place = locate_whole(TREE_VALUE(each));
    const bool is_pointer = POINTER_TYPE_P(TREE_TYPE(TREE_VALUE(each)));
    if (starts_with(TREE_STRING_POINTER(TREE_VALUE(TREE_PURPOSE(each))), "+")) {
      body_.lose(body_.load(place, is_pointer));
    }
    body_.store(place, is_pointer ? body_.unknown_pointer() : Value());
  }
}

}  // namespace limn::summary::gcc
