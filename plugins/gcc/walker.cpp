#include "gcc/walker.h"

#include "gcc/constants.h"
#include "gcc/cxx.h"
#include "gcc/outline/outline.h"

namespace limn::summary::gcc {

Walker::Walker(Entities& entities, Index function)
    : entities_(entities), body_(entities.unit(), function), index_(function) {
  if (function != none) {
    const Function& described = entities.unit().function(function);
    path_ = entities.unit().path(described.path);
    skips_system_code_ = described.line == 0;
  }
}

void Walker::walk_function(tree function) {
  function_ = function;
  for (tree each = DECL_ARGUMENTS(function); each != nullptr; each = DECL_CHAIN(each)) {
    if (!entities_.is_temporary(each)) {
      body_.add_parameter(entities_.variable(each));
    }
  }
  evaluate(DECL_SAVED_TREE(function));
  end_function();
  std::move(body_).finish();
  add_outline(entities_, index_, function);
}

void Walker::walk_part(tree part) {
  if (evaluated_.try_emplace(part).second) {
    entities_.join(part, function_);
    evaluate(DECL_SAVED_TREE(part));
  }
}

tree Walker::parameter_behind(tree decl) const {
  const bool may_be_copy = TREE_CODE(decl) == PARM_DECL || is_in_coroutine_frame(decl);
  if (function_ == nullptr || !may_be_copy || !entities_.is_temporary(decl)) {
    return decl;
  }
  for (tree each = DECL_ARGUMENTS(function_); each != nullptr; each = DECL_CHAIN(each)) {
    if (DECL_NAME(each) == DECL_NAME(decl)) {
      return each;
    }
  }
  return decl;
}

void Walker::walk_initial_value(Index variable, tree value) {
  body_.move_to(entities_.unit().variable(variable).line);
  body_.initialize(variable, evaluate(value));
}

// What another file has before the function, such as a default argument, counts as being where it
// is used.
uint32_t Walker::line_of(tree node) {
  const location_t location = DECL_P(node) ? DECL_SOURCE_LOCATION(node) : EXPR_LOCATION(node);
  if (location == UNKNOWN_LOCATION || keeps_line_) {
    return 0;
  }
  const expanded_location place = expand_location(location);
  if (place.file == nullptr || place.file == path_) {
    return place.file != nullptr ? place.line : 0;
  }
  const bool is_included =
      function_ != nullptr && !skips_system_code_ && place.line != 0 && !place.sysp &&
      (entities_.is_fortran() ||
       linemap_location_before_p(line_table, place_in_source(function_), location));
  return is_included ? body_.included_line(place.file, place.line) : 0;
}

Value Walker::evaluate(tree node) {
  if (node == nullptr || node == error_mark_node) {
    return {};
  }
  if (tree constant = constant_of(node)) {
    return constant_value(text_of_constant(constant));
  }
  if (skips_system_code_ && EXPR_HAS_LOCATION(node) && TREE_CODE(node) == CALL_EXPR &&
      is_in_system_header(EXPR_LOCATION(node))) {
    return {};
  }
  const Nested nested(body_, DECL_P(node) ? 0 : line_of(node));
  return nested.is_too_deep() ? Value() : evaluate_node(node);
}

Value Walker::evaluate_node(tree node) {
  switch (TREE_CODE(node)) {
    case VAR_DECL:
      if (tree fixed = fixed_value_of(node)) {
        return evaluate(fixed);
      }
      return read(node);
    case PARM_DECL:
    case COMPONENT_REF:
    case ARRAY_REF:
    case ARRAY_RANGE_REF:
    case BIT_FIELD_REF:
    case INDIRECT_REF:
    case MEM_REF:
    case REALPART_EXPR:
    case IMAGPART_EXPR:
    case RESULT_DECL:
      return read(node);
    case VA_ARG_EXPR:
      return body_.load(dereference(evaluate(operand(node, 0))),
                        entities_.types().holds_pointers(TREE_TYPE(node)));
    case PTRMEM_CST:
      return evaluate(member_pointed_to_by(node));
    case FUNCTION_DECL: {
      if (is_part(node)) {
        return {};
      }
      tree lambda = lambda_converted_by(node);
      const Index function = entities_.function(lambda != nullptr ? lambda : node);
      entities_.unit().function(function).attributes.add(Attribute::address_taken);
      return function_value(function);
    }
    case ADDR_EXPR:
      return TREE_CODE(operand(node, 0)) == FUNCTION_DECL ? evaluate(operand(node, 0))
                                                          : take_address(operand(node, 0));
    case MODIFY_EXPR:
    case INIT_EXPR:
      note_definition(node);
      return assign(node);
    case PREINCREMENT_EXPR:
    case PREDECREMENT_EXPR:
    case POSTINCREMENT_EXPR:
    case POSTDECREMENT_EXPR:
      return update(operand(node, 0));
    case CALL_EXPR:
    case AGGR_INIT_EXPR:
    case SAVE_EXPR:
    case TARGET_EXPR:
      return evaluate_once(node);
    case VEC_INIT_EXPR:
      return construct_elements(node);
    case COND_EXPR:
    case TRUTH_ANDIF_EXPR:
    case TRUTH_ORIF_EXPR:
    case IF_STMT:
      return evaluate_choice(node);
    case COMPOUND_EXPR:
      evaluate(operand(node, 0));
      return evaluate(operand(node, 1));
    case CONSTRUCTOR:
      return evaluate_list(node);
    case COMPOUND_LITERAL_EXPR:
      return evaluate(DECL_INITIAL(COMPOUND_LITERAL_EXPR_DECL(node)));
    case BIND_EXPR:
      for (tree each = BIND_EXPR_VARS(node); each != nullptr; each = DECL_CHAIN(each)) {
        if (!entities_.is_temporary(each) && !DECL_EXTERNAL(each) &&
            (entities_.is_fortran() || !DECL_HAS_VALUE_EXPR_P(each))) {
          entities_.variable(each);
        }
      }
      return evaluate(BIND_EXPR_BODY(node));
    case DECL_EXPR:
      declare(DECL_EXPR_DECL(node));
      return {};
    case STATEMENT_LIST:
      return walk_statements(node);
    case CLEANUP_STMT:  // Its operands are what follows, the destructor's call and the variable.
      walk_cleanup(node, operand(node, 1), operand(node, 2));
      return evaluate(operand(node, 0));
    case FOR_STMT:
      loop_header_ = loop_header_.value_or(body_.mark());
      evaluate(operand(node, 0));
      walk_loop(node, operand(node, 1), operand(node, 2), operand(node, 3));
      return {};
    case WHILE_STMT:
      walk_loop(node, operand(node, 0), nullptr, operand(node, 1));
      return {};
    case DO_STMT:
      walk_do_loop(node);
      return {};
    case LOOP_EXPR:
      walk_endless_loop(node);
      return {};
    case ASM_EXPR:
      walk_assembly(node);
      return {};
    case SIZEOF_EXPR:
    case ALIGNOF_EXPR:
    case NOEXCEPT_EXPR:
    case USING_STMT:
    case STATIC_ASSERT:
      return {};
    default:
      return EXPR_P(node) && !walk_directive(node) ? evaluate_operands(node) : Value();
  }
}

Value Walker::evaluate_operands(tree node) {
  const bool is_transparent = CONVERT_EXPR_P(node) || TREE_CODE(node) == NON_LVALUE_EXPR ||
                              TREE_CODE(node) == VIEW_CONVERT_EXPR ||
                              TREE_CODE(node) == FLOAT_EXPR || TREE_CODE(node) == FIX_TRUNC_EXPR ||
                              TREE_CODE(node) == CLEANUP_POINT_EXPR || TREE_CODE(node) == EXPR_STMT;
  Value value;
  for (int index = 0; index < TREE_OPERAND_LENGTH(node); ++index) {
    Value part = evaluate(operand(node, index));
    value = is_transparent && index == 0 ? std::move(part) : combined(std::move(value), part);
  }
  if (CONVERT_EXPR_P(node) || TREE_CODE(node) == VIEW_CONVERT_EXPR) {
    value = follow_conversion(node, std::move(value));
  }
  if (!entities_.is_fortran()) {
    value = follow_arithmetic(node, std::move(value));
  }
  // The last statement of `({ ... })` is its value.
  const bool keeps_pointers =
      TREE_CODE(node) == EXPR_STMT || entities_.types().holds_pointers(TREE_TYPE(node));
  return keeps_pointers ? value : as_number(std::move(value));
}

// A pointer may get to other members by arithmetic, or as one to another type.
Value Walker::follow_arithmetic(tree node, Value value) {
  const bool is_cast = CONVERT_EXPR_P(node) || TREE_CODE(node) == VIEW_CONVERT_EXPR;
  if (!is_cast && TREE_CODE(node) != POINTER_PLUS_EXPR) {
    return value;
  }
  tree from = TREE_TYPE(operand(node, 0));
  tree to = TREE_TYPE(node);
  const bool is_of_pointers =
      from != nullptr && to != nullptr && POINTER_TYPE_P(from) && POINTER_TYPE_P(to);
  if (!is_of_pointers) {
    return value;
  }
  tree before = TYPE_MAIN_VARIANT(strip_array_types(TREE_TYPE(from)));
  tree after = TYPE_MAIN_VARIANT(strip_array_types(TREE_TYPE(to)));
  if (before != after) {
    value = body_.narrowed(std::move(value), entities_.members().whole_of(TREE_TYPE(from)));
  }
  return is_cast ? value : body_.shifted(std::move(value));
}

// A pointer is not followed while it is a number.
Value Walker::follow_conversion(tree conversion, Value value) {
  tree from = TREE_TYPE(operand(conversion, 0));
  tree to = TREE_TYPE(conversion);
  if (from == nullptr || to == nullptr) {
    return value;
  }
  if (POINTER_TYPE_P(from) && TREE_CODE(to) == INTEGER_TYPE) {
    body_.lose(value);
  }
  const bool is_made_up = TREE_CODE(from) == INTEGER_TYPE && POINTER_TYPE_P(to);
  return is_made_up ? combined(std::move(value), body_.unknown_pointer()) : value;
}

Value Walker::evaluate_once(tree node) {
  if (const auto found = evaluated_.find(node); found != evaluated_.end()) {
    return found->second;
  }
  Value value;
  if (TREE_CODE(node) == SAVE_EXPR) {
    value = evaluate(operand(node, 0));
  } else if (TREE_CODE(node) == TARGET_EXPR) {
    const Place slot{{}, TARGET_EXPR_SLOT(node)};
    body_.bind(slot, evaluate(TARGET_EXPR_INITIAL(node)));
    value = body_.refer_to(slot);
    walk_cleanup(node, TARGET_EXPR_CLEANUP(node), nullptr);
  } else {
    value = call(node);
  }
  return evaluated_[node] = value;
}

Value Walker::evaluate_list(tree constructor) {
  std::optional<Value> list;
  for (unsigned index = 0; index < CONSTRUCTOR_NELTS(constructor); ++index) {
    tree element = CONSTRUCTOR_ELT(constructor, index)->value;
    const bool adds_nothing = list && list->constant.size() > longest_constant &&
                              (TREE_CODE(element) == INTEGER_CST || TREE_CODE(element) == REAL_CST);
    if (is_init_capture(CONSTRUCTOR_ELT(constructor, index)->index)) {
      body_.lose(evaluate(element));
    } else if (!adds_nothing) {
      body_.add_element(list, evaluate(element));
    }
  }
  // What a lambda does with its captures is in its own summary.
  return is_lambda(TREE_TYPE(constructor)) ? Value() : list.value_or(constant_value("{}"));
}

// GCC drops the part of an expression that a constant rules out, but keeps that of an `if`.
Value Walker::evaluate_choice(tree node) {
  const tree_code code = TREE_CODE(node);
  const bool is_statement =
      code == IF_STMT ? !TREE_LANG_FLAG_0(node) : code == COND_EXPR && VOID_TYPE_P(TREE_TYPE(node));
  tree constant = is_statement ? nullptr : constant_of(operand(node, 0));
  if (constant == nullptr || TREE_CODE(constant) != INTEGER_CST) {
    if (code != COND_EXPR) {
      return evaluate_operands(node);
    }
    evaluate(operand(node, 0));
    Value first = evaluate(operand(node, 1));
    return combined(std::move(first), evaluate(operand(node, 2)));
  }
  const bool is_true = !integer_zerop(constant);
  if (code == COND_EXPR || code == IF_STMT) {
    return evaluate(operand(node, is_true ? 1 : 2));
  }
  return is_true == (code == TRUTH_ANDIF_EXPR) ? combined({}, evaluate(operand(node, 1)))
                                               : constant_value(is_true ? "1" : "0");
}

Place Walker::locate(tree node) {
  if (node == nullptr || node == error_mark_node) {
    return {};
  }
  const Nested nested(body_, DECL_P(node) ? 0 : line_of(node));
  if (nested.is_too_deep()) {
    return {};
  }
  switch (TREE_CODE(node)) {
    case VAR_DECL:
    case PARM_DECL:
    case RESULT_DECL:
      return locate_variable(parameter_behind(node));
    case ARRAY_REF:
    case ARRAY_RANGE_REF: {
      Place place = locate(operand(node, 0));
      evaluate(operand(node, 1));
      return place;
    }
    case COMPONENT_REF:
      return locate_component(node);
    case BIT_FIELD_REF:
      if (tree member = member_with_bits(node)) {
        return locate_component(member);
      }
      [[fallthrough]];
    case VIEW_CONVERT_EXPR:
      return locate_whole(operand(node, 0));
    case REALPART_EXPR:
    case IMAGPART_EXPR:
    case NON_LVALUE_EXPR:
    case NOP_EXPR:
    case PAREN_EXPR:
      return locate(operand(node, 0));
    case INDIRECT_REF:
    case MEM_REF:
      return dereference(evaluate(operand(node, 0)));
    case COMPOUND_EXPR:
      evaluate(operand(node, 0));
      return locate(operand(node, 1));
    case COND_EXPR: {
      evaluate(operand(node, 0));
      Place first = locate(operand(node, 1));
      return joined(std::move(first), locate(operand(node, 2)));
    }
    default:
      body_.bind({{}, node}, evaluate(node));
      return {{}, node};
  }
}

Place Walker::locate_whole(tree node) {
  Place place = locate(node);
  return place.targets.empty()
             ? place
             : body_.member_of(std::move(place), entities_.members().whole_of(TREE_TYPE(node)));
}

Place Walker::locate_component(tree node) {
  Place object = locate(operand(node, 0));
  tree whole = TREE_TYPE(operand(node, 0));
  if (TREE_CODE(whole) == UNION_TYPE && TREE_CODE(TREE_TYPE(node)) == INTEGER_TYPE &&
      TYPE_PRECISION(TREE_TYPE(node)) == TYPE_PRECISION(ptr_type_node) &&
      entities_.types().holds_pointers(whole)) {
    body_.lose_contents(object);
  }
  // The pointers in a lambda's own captures are not followed.
  const bool is_unfollowed =
      is_init_capture(operand(node, 1)) && entities_.types().holds_pointers(TREE_TYPE(node));
  if (is_unfollowed) {
    return body_.unknown_holder();
  }
  return body_.member_of(std::move(object), entities_.members().member_of(node));
}

Place Walker::locate_variable(tree decl) {
  if (TREE_CODE(decl) == RESULT_DECL && entities_.types().holds_pointers(TREE_TYPE(decl))) {
    return body_.result();
  }
  if (tree captured = captured_variable_of(decl);
      captured != decl && !entities_.is_temporary(captured)) {
    return body_.place_of(entities_.variable(captured));
  }
  if (entities_.is_temporary(decl)) {
    // GCC keeps a static compound literal in a variable of its own, as it does a class's tables.
    const bool is_literal = VAR_P(decl) && TREE_STATIC(decl) && !starts_with(name_of(decl), "_ZT");
    if (is_literal && DECL_INITIAL(decl) != nullptr && evaluated_.try_emplace(decl).second) {
      body_.bind({{}, decl}, evaluate(DECL_INITIAL(decl)));
    }
    return {{}, decl};
  }
  // A structured binding, or a member of an unnamed union.
  if (VAR_P(decl) && DECL_HAS_VALUE_EXPR_P(decl) && !is_in_coroutine_frame(decl)) {
    return locate(DECL_VALUE_EXPR(decl));
  }
  return {{{entities_.variable(decl), 0}}};
}

Value Walker::read(tree node) {
  if (TREE_CODE(TREE_TYPE(node)) == REFERENCE_TYPE && captured_variable_of(node) != node) {
    return body_.refer_to(locate(node));
  }
  return body_.load(locate_whole(node), entities_.types().holds_pointers(TREE_TYPE(node)));
}

Value Walker::take_address(tree object) {
  return body_.take_address(locate(object), entities_.types().holds_pointers(TREE_TYPE(object)));
}

Value Walker::assign(tree node) {
  tree object = operand(node, 0);
  const bool is_table =
      TREE_CODE(object) == COMPONENT_REF && starts_with(name_of(operand(object, 1)), "_vptr.");
  if (TREE_CLOBBER_P(operand(node, 1)) || is_table) {
    return {};
  }
  Value value = evaluate(operand(node, 1));
  if (TREE_CODE(node) == INIT_EXPR && VAR_P(object) && !entities_.is_temporary(object)) {
    body_.initialize(entities_.variable(object), value);
  } else {
    body_.store(locate_whole(object), value);
  }
  return value;
}

Value Walker::update(tree object) {
  const Place place = locate(object);
  Value value = combined({}, body_.load(place, POINTER_TYPE_P(TREE_TYPE(object))));
  if (POINTER_TYPE_P(TREE_TYPE(object))) {
    value = body_.shifted(std::move(value));
  }
  body_.store(place, value);
  return value;
}

}  // namespace limn::summary::gcc
