// The outliner's part for statements.

#include "gcc/outline/outline.h"

#include "gcc/fortran_source.h"
#include "gcc/outline/outliner.h"

namespace limn::summary::gcc {
namespace {

tree collect_cases(tree* node, int* goes_deeper, void* cases) {
  if (TREE_CODE(*node) == CASE_LABEL_EXPR) {
    static_cast<std::vector<tree>*>(cases)->push_back(*node);
  }
  const bool is_switch = TREE_CODE(*node) == SWITCH_STMT || TREE_CODE(*node) == SWITCH_EXPR;
  *goes_deeper = is_switch || TYPE_P(*node) ? 0 : 1;
  return nullptr;
}

std::vector<tree> statements_of(tree list) {
  std::vector<tree> statements;
  for (tree_stmt_iterator each = tsi_start(list); !tsi_end_p(each); tsi_next(&each)) {
    if (TREE_CODE(tsi_stmt(each)) != DEBUG_BEGIN_STMT) {
      statements.push_back(tsi_stmt(each));
    }
  }
  return statements;
}

// Under `-g`, a statement may be in a list with a mark of its start. The outline is the same
// without.
tree without_debug_marks(tree node) {
  if (node == nullptr || TREE_CODE(node) != STATEMENT_LIST) {
    return node != nullptr && TREE_CODE(node) == DEBUG_BEGIN_STMT ? nullptr : node;
  }
  const std::vector<tree> statements = statements_of(node);
  return statements.size() > 1 ? node
                               : without_debug_marks(statements.empty() ? nullptr : statements[0]);
}

size_t position_in_host(tree variable) {
  tree body = DECL_SAVED_TREE(DECL_CONTEXT(variable));
  size_t position = 0;
  for (tree each = body != nullptr && TREE_CODE(body) == BIND_EXPR ? BIND_EXPR_VARS(body) : nullptr;
       each != nullptr && each != variable; each = DECL_CHAIN(each)) {
    ++position;
  }
  return position;
}

bool contains_procedures(tree function) {
  static const std::unordered_set<tree> hosts = [] {
    std::unordered_set<tree> all;
    cgraph_node* node = nullptr;
    FOR_EACH_FUNCTION(node) {
      all.insert(decl_function_context(node->decl));
    }
    return all;
  }();
  return hosts.count(function) != 0;
}

}  // namespace

Outliner::Outliner(Entities& entities, Index index, tree function)
    : entities_(entities),
      out_(entities.unit()),
      function_(function),
      path_(entities.unit().path(entities.unit().function(index).path)),
      return_label_(out_.add_label()) {
  out_.move_to(entities.unit().function(index).line);
}

Outline Outliner::outline() && {
  {
    const Node function = out_.open(Op::function);
    {
      const Node parameters = out_.open(Op::block);
      for (tree each = DECL_ARGUMENTS(function_); each != nullptr; each = DECL_CHAIN(each)) {
        if (!is_one_of(name_of(each), {"__in_chrg", "__vtt_parm"})) {
          out_.add(Op::variable, out_.slot_of(each));
        }
      }
    }
    {
      const Node body = out_.open(Op::block);
      add(DECL_SAVED_TREE(function_));
      out_.add(Op::label, return_label_);
    }
    const Node names = out_.open(Op::block);
    add_shared_slots();
    add_renamed_variables();
  }
  return std::move(out_).finish();
}

// These are the bounds and addresses of the host's arrays.
void Outliner::add_shared_slots() {
  tree body = DECL_SAVED_TREE(function_);
  if (entities_.is_fortran() && TREE_CODE(body) == BIND_EXPR && contains_procedures(function_)) {
    for (tree each = BIND_EXPR_VARS(body); each != nullptr; each = DECL_CHAIN(each)) {
      if (VAR_P(each) && entities_.is_temporary(each)) {
        shared_.push_back(each);
      }
    }
  }
  for (tree each : shared_) {
    const std::string word =
        std::string(name_of(each)) + "." + std::to_string(position_in_host(each));
    out_.add(Op::shared_slot, out_.slot_of(each), word);
  }
}

void Outliner::add_renamed_variables() {
  if (used_globals_.empty() || !entities_.is_fortran()) {
    return;
  }
  const std::map<std::string, std::string> names = names_given_by_use(function_);
  for (const auto& [slot, variable] : used_globals_) {
    const auto found = names.find(std::string(name_of(variable)));
    if (found != names.end() && DECL_CONTEXT(variable) != function_) {
      out_.add(Op::renamed, slot, found->second);
    }
  }
}

void Outliner::add(tree node) {
  node = without_debug_marks(node);
  if (node == nullptr || node == error_mark_node) {
    out_.add(Op::block);
    return;
  }
  if (out_.is_too_deep()) {
    out_.add(Op::unknown, 0, "code that is nested too deeply");
    return;
  }
  const tree_code code = TREE_CODE(node);
  const bool has_own_line = code == MODIFY_EXPR || code == CALL_EXPR || code == COND_EXPR ||
                            (EXPR_P(node) && TREE_CODE_CLASS(code) != tcc_reference &&
                             (TREE_TYPE(node) == nullptr || VOID_TYPE_P(TREE_TYPE(node))));
  if (!has_own_line || !EXPR_HAS_LOCATION(node)) {
    add_here(node);
    return;
  }
  const expanded_location place = expand_location(EXPR_LOCATION(node));
  if (place.file == nullptr || place.file == path_) {
    out_.move_to(place.line);
    add_here(node);
  } else if (entities_.is_fortran()) {
    const std::string outer = std::exchange(path_, place.file);
    out_.move_to(place.line);
    const Node file = out_.open(Op::file, 0, path_);
    add_here(node);
    path_ = outer;
  } else {
    add_here(node);
  }
}

void Outliner::add_here(tree node) {
  if (!add_if_statement(node) && !add_if_directive(node)) {
    add_value(node);
  }
}

void Outliner::add_all(Op op, std::initializer_list<tree> parts) {
  const Node node = out_.open(op);
  for (tree part : parts) {
    add(part);
  }
}

void Outliner::add_statements(const std::vector<tree>& statements) {
  const Node block = out_.open(Op::block);
  for (tree statement : statements) {
    add(statement);
  }
}

bool Outliner::add_if_statement(tree node) {
  switch (TREE_CODE(node)) {
    case STATEMENT_LIST:
      add_statements(statements_of(node));
      break;
    case BIND_EXPR:
      add_scope(node);
      break;
    case DECL_EXPR:
      add_declaration(DECL_EXPR_DECL(node));
      break;
    case EXPR_STMT:
    case CLEANUP_POINT_EXPR:
    case MUST_NOT_THROW_EXPR:
    case EH_SPEC_BLOCK:
    case TRY_CATCH_EXPR:
    case ANNOTATE_EXPR:
      add(operand(node, 0));
      break;
    case CLEANUP_STMT:
      add_all(Op::cleanup, {operand(node, 0), CLEANUP_EH_ONLY(node) ? nullptr : operand(node, 1)});
      break;
    case TRY_FINALLY_EXPR:
      add_all(Op::cleanup, {operand(node, 0), operand(node, 1)});
      break;
    case TRY_BLOCK: {
      const Node unknown = out_.open(Op::unknown, 0, "a handler of exceptions");
      add(operand(node, 0));
      break;
    }
    case IF_STMT:
    case COND_EXPR:
      add_choice(node);
      break;
    case FOR_STMT: {
      const Node block = out_.open(Op::block);
      add(operand(node, 0));
      add_loop(node, operand(node, 1), operand(node, 3), operand(node, 2));
      break;
    }
    case WHILE_STMT:
      add_loop(node, operand(node, 0), operand(node, 1), nullptr);
      break;
    case DO_STMT:
      add_do_loop(node);
      break;
    case LOOP_EXPR:
      add_endless_loop(node);
      break;
    case SWITCH_STMT:
    case SWITCH_EXPR:
      add_switch(node);
      break;
    case CASE_LABEL_EXPR:
      out_.add(Op::label, out_.label_of(node));
      break;
    case LABEL_EXPR:
      out_.add(Op::label, out_.label_of(LABEL_EXPR_LABEL(node)));
      break;
    case GOTO_EXPR:
    case BREAK_STMT:
    case CONTINUE_STMT:
      add_jump(node);
      break;
    case RETURN_EXPR:
      add_return(operand(node, 0));
      break;
    case THROW_EXPR:
      out_.add(Op::stop);
      break;
    case ASM_EXPR:
      out_.add(Op::unknown, 0, "assembly");
      break;
    case PREDICT_EXPR:
    case USING_STMT:
    case STATIC_ASSERT:
      out_.add(Op::block);
      break;
    default:
      return false;
  }
  return true;
}

void Outliner::add_scope(tree scope) {
  const Node block = out_.open(Op::block);
  for (tree each = BIND_EXPR_VARS(scope); each != nullptr; each = DECL_CHAIN(each)) {
    // Each call has new ones of the outermost anyway.
    if (VAR_P(each) && !is_global_var(each) && !DECL_HAS_VALUE_EXPR_P(each) &&
        scope != DECL_SAVED_TREE(function_)) {
      out_.add(Op::declare, out_.slot_of(each));
    }
  }
  add(BIND_EXPR_BODY(scope));
}

// The variable of a range-based `for` is in a scope outside the loop, but starts its life within.
void Outliner::add_declaration(tree decl) {
  const Node block = out_.open(Op::block);
  if (!VAR_P(decl) || is_global_var(decl) || DECL_HAS_VALUE_EXPR_P(decl)) {
    return;
  }
  out_.add(Op::declare, out_.slot_of(decl));
  if (DECL_INITIAL(decl) != nullptr) {
    add_assignment([&] { add_place(decl); }, TREE_TYPE(decl), DECL_INITIAL(decl));
  }
}

void Outliner::add_jump(tree node) {
  tree label = TREE_OPERAND_LENGTH(node) != 0 ? operand(node, 0) : nullptr;
  if (TREE_CODE(node) == GOTO_EXPR && TREE_CODE(label) == LABEL_DECL) {
    out_.add(Op::jump, out_.label_of(label));
  } else if (label != nullptr) {
    out_.add(Op::unknown, 0, "a jump whose target is not followed");
  } else {
    out_.add(Op::jump, TREE_CODE(node) == BREAK_STMT ? exits_.end : exits_.next);
  }
}

void Outliner::add_switch(tree node) {
  std::vector<tree> cases;
  walk_tree_without_duplicates(&TREE_OPERAND(node, 1), collect_cases, &cases);
  const int64_t outer_end = std::exchange(exits_.end, out_.add_label());
  const Node block = out_.open(Op::block);
  add_all(Op::opaque, {operand(node, 0)});
  int64_t otherwise = exits_.end;
  for (tree each : cases) {
    if (CASE_LOW(each) != nullptr) {
      out_.may_jump_to(out_.label_of(each));
    } else {
      otherwise = out_.label_of(each);
    }
  }
  out_.add(Op::jump, otherwise);
  add(operand(node, 1));
  out_.add(Op::label, std::exchange(exits_.end, outer_end));
}

void Outliner::add_return(tree value) {
  const Node block = out_.open(Op::block);
  add(value);
  out_.add(Op::jump, return_label_);
}

void Outliner::add_loop(tree node, tree condition, tree body, tree step) {
  const LoopExits outer = std::exchange(exits_, {out_.add_label(), out_.add_label()});
  const Node block = out_.open(Op::block);
  {
    const Node loop = out_.open(Op::loop, out_.number_of_part(node));
    tree preparation = preparation_of_condition(node);
    add(condition != nullptr && preparation == nullptr ? condition : integer_one_node);
    {
      const Node iteration = out_.open(Op::block);
      if (preparation != nullptr) {
        add(preparation);
        const Node choice = out_.open(Op::choice);
        add(condition);
        out_.add(Op::block);
        out_.add(Op::jump, exits_.end);
      }
      add(body);
      out_.add(Op::label, exits_.next);
    }
    add(step);
  }
  out_.add(Op::label, std::exchange(exits_, outer).end);
}

// `do ... while (0)` only wraps a macro, and is no loop.
void Outliner::add_do_loop(tree node) {
  const LoopExits outer = std::exchange(exits_, {out_.add_label(), out_.add_label()});
  const auto add_iteration = [&] {
    const Node iteration = out_.open(Op::block);
    add(operand(node, 1));
    out_.add(Op::label, exits_.next);
    const Node choice = out_.open(Op::choice);
    add(operand(node, 0));
    out_.add(Op::block);
    out_.add(Op::jump, exits_.end);
  };
  const Node block = out_.open(Op::block);
  if (integer_zerop(without_conversions(operand(node, 0)))) {
    add_iteration();
  } else {
    const Node loop = out_.open(Op::loop, out_.number_of_part(node));
    out_.add(Op::integer, 1);
    add_iteration();
    out_.add(Op::block);
  }
  out_.add(Op::label, std::exchange(exits_, outer).end);
}

void add_outline(Entities& entities, Index index, tree function) {
  Outline outline = Outliner(entities, index, function).outline();
  entities.unit().function(index).body.outline = std::move(outline);
}

}  // namespace limn::summary::gcc
