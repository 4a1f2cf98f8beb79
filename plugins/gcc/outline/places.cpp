// The outliner's part for places.

#include "gcc/cxx.h"
#include "gcc/outline/array_shape.h"
#include "gcc/outline/outliner.h"

namespace limn::summary::gcc {

void Outliner::add_place(tree node) {
  if (out_.is_too_deep()) {
    const Node target = out_.open(Op::target);
    add(node);
    return;
  }
  switch (TREE_CODE(node)) {
    case VAR_DECL:
    case PARM_DECL:
    case RESULT_DECL:
      add_shaped([&] { add_variable(node); }, TREE_TYPE(node));
      break;
    case COMPONENT_REF:
      if (!add_if_description(node)) {
        const auto object = [&] { add_place(operand(node, 0)); };
        add_shaped([&] { add_member(operand(node, 1), object); }, TREE_TYPE(node));
      }
      break;
    case ARRAY_REF:
      add_shaped([&] { add_element(node); }, TREE_TYPE(node));
      break;
    case INDIRECT_REF:
      add_shaped([&] { add_all(Op::target, {operand(node, 0)}); }, TREE_TYPE(node));
      break;
    case MEM_REF: {
      const Node element = out_.open(Op::element, 1);
      add_all(Op::target, {operand(node, 0)});
      add_summand(operand(node, 1));
      add_size(strip_array_types(TREE_TYPE(node)));
      break;
    }
    case REALPART_EXPR:
    case IMAGPART_EXPR:
    case BIT_FIELD_REF: {
      const Node part = out_.open(Op::member, shares_bytes, ".part");
      tree member = TREE_CODE(node) == BIT_FIELD_REF ? member_with_bits(node) : nullptr;
      add_place(member != nullptr ? member : operand(node, 0));
      break;
    }
    case NOP_EXPR:
    case NON_LVALUE_EXPR:
    case PAREN_EXPR:
    case VIEW_CONVERT_EXPR:
      add_place(operand(node, 0));
      break;
    default:
      add_temporary_object(node);
  }
}

void Outliner::add_variable(tree decl) {
  if (TREE_CODE(decl) == RESULT_DECL) {
    out_.add(Op::result);
    return;
  }
  // gfortran passes a constant as the address of a static variable.
  if (entities_.is_fortran() && fixed_number_of(decl) != nullptr) {
    add_temporary_object(fixed_number_of(decl));
    return;
  }
  if (VAR_P(decl) && DECL_HAS_VALUE_EXPR_P(decl) &&
      !(entities_.is_fortran() && block_of(decl) != nullptr)) {
    add_place(DECL_VALUE_EXPR(decl));
    return;
  }
  const bool is_listed = entities_.unit().find_variable(decl) != none;
  if (!is_listed && is_global_var(decl) && !TREE_READONLY(decl) && !DECL_ARTIFICIAL(decl) &&
      !entities_.is_temporary(decl)) {
    const Node target = out_.open(Op::target);
    out_.add(Op::varying);
    return;
  }
  if (entities_.is_fortran() && entities_.is_temporary(decl) && !is_global_var(decl) &&
      DECL_CONTEXT(decl) == decl_function_context(function_) && DECL_CONTEXT(decl) != nullptr &&
      std::find(shared_.begin(), shared_.end(), decl) == shared_.end()) {
    shared_.push_back(decl);
  }
  if (is_listed && is_global_var(decl)) {
    used_globals_.emplace(out_.slot_of(decl), decl);
  }
  out_.add(Op::variable, out_.slot_of(decl));
}

// Any other expression is evaluated, and gives a place that it names or else a new one.
void Outliner::add_temporary_object(tree node) {
  const tree_code code = TREE_CODE(node);
  const auto add_address = [&](tree object) {
    const Node address = out_.open(Op::address);
    add_place(object);
  };
  const Node target = out_.open(Op::target);
  const Node block = out_.open(Op::block);
  if (code == COMPOUND_EXPR) {
    add(operand(node, 0));
    add_address(operand(node, 1));
  } else if (code == COND_EXPR) {
    const Node choice = out_.open(Op::choice);
    add(operand(node, 0));
    add_address(operand(node, 1));
    add_address(operand(node, 2));
  } else if (code == MODIFY_EXPR || code == PREINCREMENT_EXPR || code == PREDECREMENT_EXPR) {
    add(node);
    add_address(operand(node, 0));
  } else {
    const int64_t slot = out_.slot_of(code == TARGET_EXPR ? TARGET_EXPR_SLOT(node) : node);
    tree value = code == TARGET_EXPR ? TARGET_EXPR_INITIAL(node) : node;
    value = code == COMPOUND_LITERAL_EXPR ? DECL_INITIAL(COMPOUND_LITERAL_EXPR_DECL(node)) : value;
    if (value != nullptr && (code != TARGET_EXPR || evaluated_.insert(node).second)) {
      out_.add(Op::declare, slot);
      if (TREE_TYPE(value) == nullptr || VOID_TYPE_P(TREE_TYPE(value))) {
        add(value);
      } else {
        add_assignment([&] { out_.add(Op::variable, slot); }, TREE_TYPE(value), value);
      }
      // The destructor runs later, but what it touches is the same.
      if (code == TARGET_EXPR && !CLEANUP_EH_ONLY(node)) {
        add(TARGET_EXPR_CLEANUP(node));
      }
    }
    const Node address = out_.open(Op::address);
    out_.add(Op::variable, slot);
  }
}

// A base class and its members are one object.
void Outliner::add_member(tree field, const Writer& object) {
  std::string_view name = name_of(field);
  tree whole = DECL_CONTEXT(field);
  if (name.empty() && DECL_ARTIFICIAL(field)) {
    object();
    return;
  }
  // A closure is laid out only after its lambda's body has been seen.
  if (is_lambda(whole)) {
    const Node capture = out_.open(Op::member, 0, name.substr(starts_with(name, "__") ? 2 : 0));
    object();
    return;
  }
  const bool is_apart = TREE_CODE(whole) == RECORD_TYPE && DECL_BIT_FIELD_TYPE(field) == nullptr &&
                        DECL_FIELD_OFFSET(field) != nullptr &&
                        TREE_CODE(DECL_FIELD_OFFSET(field)) == INTEGER_CST;
  const bool is_hidden = name.empty() || (entities_.is_fortran() && starts_with(name, "_"));
  const Node member = out_.open(Op::member, is_apart ? int_byte_position(field) : shares_bytes,
                                (is_hidden ? "." : "") + std::string(name));
  object();
}

void Outliner::add_size(tree type) {
  tree size = TYPE_SIZE_UNIT(type);
  if (VOID_TYPE_P(type)) {
    out_.add(Op::integer, 1);
  } else if (size == nullptr) {
    out_.add(Op::varying);
  } else {
    add(size);
  }
}

void Outliner::add_element(tree node) {
  tree domain = TYPE_DOMAIN(TREE_TYPE(operand(node, 0)));
  tree lower = domain != nullptr ? TYPE_MIN_VALUE(domain) : nullptr;
  const Node element = out_.open(Op::element);
  add_place(operand(node, 0));
  if (lower == nullptr || integer_zerop(lower)) {
    add(operand(node, 1));
  } else {
    add_all(Op::subtract, {operand(node, 1), lower});
  }
  add_size(TREE_TYPE(node));
}

// gfortran multiplies a whole index by an element's size, or by a descriptor's `span`.
void Outliner::add_pointer_sum(tree node) {
  tree start = operand(node, 0);
  tree pointer = TREE_TYPE(without_conversions(start));
  tree array =
      entities_.is_fortran() && POINTER_TYPE_P(pointer) ? TREE_TYPE(pointer) : void_type_node;
  tree type = TREE_TYPE(TREE_CODE(array) == ARRAY_TYPE ? array : TREE_TYPE(node));
  tree bytes = without_conversions(operand(node, 1));
  tree factor = TREE_CODE(bytes) == MULT_EXPR ? without_conversions(operand(bytes, 1)) : nullptr;
  const bool has_span = factor != nullptr && field_of(factor) == "span";
  const bool has_index = entities_.is_fortran() && factor != nullptr &&
                         (has_span || (TYPE_SIZE_UNIT(type) != nullptr &&
                                       operand_equal_p(factor, TYPE_SIZE_UNIT(type), 0)));
  const Node address = out_.open(Op::address);
  const Node element = out_.open(Op::element, has_index ? 0 : 1);
  add_shaped([&] { add_all(Op::target, {start}); }, array);
  add_summand(has_index ? operand(bytes, 0) : operand(node, 1));
  if (has_span) {
    tree descriptor = TREE_TYPE(operand(factor, 0));
    add_size(element_type_of(descriptor));
  } else {
    add_size(type);
  }
}

void Outliner::add_shaped(const Writer& place, tree type) {
  ArrayShape shape = TREE_CODE(type) == ARRAY_TYPE ? shape_of(type) : ArrayShape();
  tree domain = TREE_CODE(type) == ARRAY_TYPE ? TYPE_DOMAIN(type) : nullptr;
  if (!entities_.is_fortran() && domain != nullptr && TYPE_MAX_VALUE(domain) != nullptr) {
    shape.dimensions.push_back({integer_zero_node, TYPE_MAX_VALUE(domain), integer_one_node});
  }
  if (shape.dimensions.empty()) {
    place();
    return;
  }
  const auto add_known = [&](tree value) {
    if (value != nullptr) {
      add(value);
    } else {
      out_.add(Op::varying);
    }
  };
  const Node shaped = out_.open(Op::shaped);
  place();
  add_known(shape.offset);
  add_size(TREE_TYPE(type));
  for (const ArrayDimension& each : shape.dimensions) {
    const Node dimension = out_.open(Op::dimension);
    add_known(each.lower);
    add_known(each.upper);
    add_known(each.stride);
  }
}

// Loads or assigns an object. An array has that done to each element.
void Outliner::add_access(const Writer& place, tree type, Op access) {
  if (TREE_CODE(type) == ARRAY_TYPE) {
    add_each_element(place, type, access);
    return;
  }
  const Node node = out_.open(access, access == Op::load ? kind_of(type) : 0);
  place();
  if (access == Op::assign) {
    out_.add(Op::varying);
  }
}

void Outliner::add_each_element(const Writer& place, tree type, Op access) {
  std::vector<ArrayDimension> dimensions = shape_of(type).dimensions;
  tree domain = TYPE_DOMAIN(type);
  if (dimensions.empty()) {
    dimensions.push_back({domain != nullptr ? TYPE_MIN_VALUE(domain) : nullptr,
                          domain != nullptr ? TYPE_MAX_VALUE(domain) : nullptr, integer_one_node});
  }
  std::vector<int64_t> counters(dimensions.size());
  const auto add_one = [&] {
    const Node element = out_.open(Op::element);
    place();
    {
      const Node index = out_.open(Op::add);
      for (size_t each = 0; each < dimensions.size(); ++each) {
        const Node product = out_.open(Op::multiply);
        out_.load_slot(counters[each]);
        add(dimensions[each].stride);
      }
    }
    add_size(TREE_TYPE(type));
  };
  const std::function<void(size_t)> add_level = [&](size_t left) {
    if (left == 0) {
      add_access([&] { add_shaped(add_one, TREE_TYPE(type)); }, TREE_TYPE(type), access);
      return;
    }
    const ArrayDimension& dimension = dimensions[left - 1];
    const auto last = [&] { add_all(Op::subtract, {dimension.upper, dimension.lower}); };
    out_.count([&] { out_.add(Op::integer); }, last,
               [&](int64_t counter) {
                 counters[left - 1] = counter;
                 add_level(left - 1);
               });
  };
  add_level(dimensions.size());
}

}  // namespace limn::summary::gcc
