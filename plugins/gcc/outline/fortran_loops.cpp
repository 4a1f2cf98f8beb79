// The outliner's part for gfortran's loops. Each is an endless one that jumps out, in one of three
// forms:
//
//   if (i > last) goto end;   BODY  i = i + 1;
//   if (count <= 0) goto end; BODY  i = i + step; count = count - 1;
//                             BODY  i = i + step; t = left; left = left - 1; if (t == 0) goto end;

#include "gcc/outline/outliner.h"

namespace limn::summary::gcc {
namespace {

struct Iteration {
  std::vector<tree> scopes;
  std::vector<tree> statements;
};

// Only the scopes that the loop itself opens are taken apart.
void flatten(tree node, Iteration& iteration) {
  if (TREE_CODE(node) == BIND_EXPR) {
    iteration.scopes.push_back(node);
    flatten(BIND_EXPR_BODY(node), iteration);
  } else if (TREE_CODE(node) == STATEMENT_LIST) {
    for (tree_stmt_iterator each = tsi_start(node); !tsi_end_p(each); tsi_next(&each)) {
      iteration.statements.push_back(tsi_stmt(each));
    }
  } else {
    iteration.statements.push_back(node);
  }
}

tree without_annotations(tree node) {
  while (TREE_CODE(node) == ANNOTATE_EXPR || CONVERT_EXPR_P(node)) {
    node = operand(node, 0);
  }
  return node;
}

bool is_conditional_exit(tree statement) {
  if (TREE_CODE(statement) != COND_EXPR || TREE_CODE(operand(statement, 1)) != GOTO_EXPR) {
    return false;
  }
  // A label of the source's has a name.
  tree otherwise = operand(statement, 2);
  return (otherwise == nullptr || !TREE_SIDE_EFFECTS(otherwise)) &&
         DECL_ARTIFICIAL(GOTO_DESTINATION(operand(statement, 1)));
}

// Returns the variable that the statement adds to, or else null.
tree variable_stepped_by(tree statement) {
  if (TREE_CODE(statement) != MODIFY_EXPR) {
    return nullptr;
  }
  tree variable = operand(statement, 0);
  tree sum = operand(statement, 1);
  const bool is_sum = TREE_CODE(sum) == PLUS_EXPR || TREE_CODE(sum) == MINUS_EXPR;
  return is_sum && (operand_equal_p(operand(sum, 0), variable, 0) ||
                    operand_equal_p(operand(sum, 1), variable, 0))
             ? variable
             : nullptr;
}

bool is_counter(tree variable, std::string_view mark) {
  return variable != nullptr && VAR_P(variable) && starts_with(name_of(variable), mark);
}

// Takes the test off the start of the statements. Returns the condition to leave, or else null.
tree take_first_test(std::vector<tree>& statements) {
  tree condition = nullptr;
  size_t count = 1;
  if (!statements.empty() && is_conditional_exit(statements[0])) {
    condition = without_annotations(operand(statements[0], 0));
  } else if (statements.size() >= 2 && TREE_CODE(statements[0]) == MODIFY_EXPR &&
             is_conditional_exit(statements[1]) &&
             without_annotations(operand(statements[1], 0)) == operand(statements[0], 0) &&
             DECL_P(operand(statements[0], 0)) && DECL_NAME(operand(statements[0], 0)) == nullptr) {
    condition = operand(statements[0], 1);
    count = 2;
  }
  if (condition != nullptr) {
    statements.erase(statements.begin(), statements.begin() + static_cast<ptrdiff_t>(count));
  }
  return condition;
}

std::vector<tree> take_last(std::vector<tree>& statements, size_t count) {
  const auto start = statements.end() - static_cast<ptrdiff_t>(count);
  std::vector<tree> last(start, statements.end());
  statements.erase(start, statements.end());
  return last;
}

}  // namespace

void Outliner::add_endless_loop(tree loop) {
  Iteration iteration;
  flatten(LOOP_EXPR_BODY(loop), iteration);
  std::vector<tree>& body = iteration.statements;
  const auto stepped_at = [&](size_t from_end) {
    return body.size() >= from_end ? variable_stepped_by(body[body.size() - from_end]) : nullptr;
  };
  const Node node = out_.open(Op::loop, out_.number_of_part(loop));
  std::vector<tree> step;
  if (tree left = stepped_at(2); is_counter(left, "countm1.") && stepped_at(4) != nullptr) {
    step = take_last(body, 4);
    step = {step[0], step[2]};
    add_all(Op::at_most, {integer_zero_node, left});
  } else if (tree leaves = entities_.is_fortran() ? take_first_test(body) : nullptr) {
    // The body of a `do while` ends with a label, so it has no step.
    const bool has_count = is_counter(stepped_at(1), "count.") && stepped_at(2) != nullptr;
    // A masked `forall` also steps the position in its mask.
    const bool has_mask = has_count && is_counter(stepped_at(2), "mi.") && stepped_at(3) != nullptr;
    step = take_last(body,
                     (stepped_at(1) != nullptr ? 1 : 0) + (has_count ? 1 : 0) + (has_mask ? 1 : 0));
    add_all(Op::negation, {leaves});
  } else {
    out_.add(Op::integer, 1);
  }
  {
    const Node block = out_.open(Op::block);
    for (tree scope : iteration.scopes) {
      for (tree each = BIND_EXPR_VARS(scope); each != nullptr; each = DECL_CHAIN(each)) {
        if (VAR_P(each) && !is_global_var(each)) {
          out_.add(Op::declare, out_.slot_of(each));
        }
      }
    }
    add_statements(body);
  }
  add_statements(step);
}

}  // namespace limn::summary::gcc
