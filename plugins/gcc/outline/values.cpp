// The outliner's part for values.

#include "gcc/outline/outliner.h"

namespace limn::summary::gcc {
namespace {

// Arithmetic in a narrower type is meant to wrap around.
constexpr unsigned narrowest_exact = 32;

std::optional<Op> operation_of(tree_code code) {
  switch (code) {
    case MINUS_EXPR:
    case POINTER_DIFF_EXPR:
      return Op::subtract;
    case MULT_EXPR:
      return Op::multiply;
    case TRUNC_DIV_EXPR:
    case EXACT_DIV_EXPR:
      return Op::divide;
    case TRUNC_MOD_EXPR:
      return Op::remainder;
    case MIN_EXPR:
      return Op::minimum;
    case MAX_EXPR:
      return Op::maximum;
    case BIT_AND_EXPR:
      return Op::bit_and;
    case BIT_IOR_EXPR:
      return Op::bit_or;
    case BIT_XOR_EXPR:
      return Op::bit_xor;
    case TRUTH_ANDIF_EXPR:
    case TRUTH_AND_EXPR:
      return Op::both;
    case TRUTH_ORIF_EXPR:
    case TRUTH_OR_EXPR:
      return Op::either;
    case EQ_EXPR:
      return Op::equal;
    case COMPOUND_EXPR:
      return Op::block;
    default:
      return std::nullopt;
  }
}

bool is_narrow(tree type) {
  return INTEGRAL_TYPE_P(type) && TREE_CODE(type) != BOOLEAN_TYPE &&
         TYPE_PRECISION(type) < narrowest_exact;
}

// A class and its base are one object, whatever their sizes.
bool changes_size_of_target(tree from, tree to) {
  if (!POINTER_TYPE_P(from) || !POINTER_TYPE_P(to)) {
    return false;
  }
  tree old_target = strip_array_types(TREE_TYPE(from));
  tree target = strip_array_types(TREE_TYPE(to));
  const bool are_classes =
      !is_c() && TREE_CODE(old_target) == RECORD_TYPE && TREE_CODE(target) == RECORD_TYPE;
  return !VOID_TYPE_P(target) && !are_classes &&
         int_size_in_bytes(old_target) != int_size_in_bytes(target);
}

// gfortran takes a stride of 0 in a descriptor to mean 1.
bool is_default_stride(tree choice) {
  tree condition = operand(choice, 0);
  return TREE_CODE(condition) == NE_EXPR && integer_zerop(operand(condition, 1)) &&
         VAR_P(operand(condition, 0)) && DECL_NAME(operand(condition, 0)) == nullptr &&
         without_conversions(operand(choice, 1)) == operand(condition, 0) &&
         integer_onep(operand(choice, 2));
}

}  // namespace

int64_t Outliner::kind_of(tree type) const {
  if (POINTER_TYPE_P(type)) {
    const bool is_reference = entities_.is_fortran() || TREE_CODE(type) == REFERENCE_TYPE;
    return loaded::pointer | (TYPE_RESTRICT(type) ? loaded::restricted : 0) |
           (is_reference ? loaded::reference : 0);
  }
  if (AGGREGATE_TYPE_P(type)) {
    return loaded::aggregate;
  }
  return INTEGRAL_TYPE_P(type) ? 0 : loaded::other;
}

void Outliner::add_value(tree node) {
  switch (TREE_CODE(node)) {
    case INTEGER_CST:
      add_integer(node, !TYPE_UNSIGNED(TREE_TYPE(node)));
      return;
    case CONST_DECL:
      add(DECL_INITIAL(node));
      return;
    case VAR_DECL:
    case PARM_DECL:
    case RESULT_DECL:
    case COMPONENT_REF:
    case ARRAY_REF:
    case INDIRECT_REF:
    case MEM_REF:
    case REALPART_EXPR:
    case IMAGPART_EXPR:
    case BIT_FIELD_REF:
    case TARGET_EXPR:
    case COMPOUND_LITERAL_EXPR:
    case CONSTRUCTOR:
      add_load(node);
      return;
    case ADDR_EXPR: {
      const Node address = out_.open(Op::address);
      add_place(operand(node, 0));
      return;
    }
    case POINTER_PLUS_EXPR:
      add_pointer_sum(node);
      return;
    case MODIFY_EXPR:
    case INIT_EXPR:
      if (add_if_io_parameter(node)) {
        return;
      }
      add_assignment([&] { add_place(operand(node, 0)); }, TREE_TYPE(operand(node, 0)),
                     operand(node, 1));
      return;
    case PREINCREMENT_EXPR:
    case PREDECREMENT_EXPR:
    case POSTINCREMENT_EXPR:
    case POSTDECREMENT_EXPR:
      add_update(node);
      return;
    case CALL_EXPR:
    case AGGR_INIT_EXPR:
      add_call(node);
      return;
    case SAVE_EXPR:
      add_saved(node);
      return;
    case NOP_EXPR:
    case CONVERT_EXPR:
    case NON_LVALUE_EXPR:
    case PAREN_EXPR:
    case VIEW_CONVERT_EXPR:
      add_conversion(node);
      return;
    case SIZEOF_EXPR: {
      // The operand may stand for its type.
      tree measured = operand(node, 0);
      add_size(TYPE_P(measured) ? measured : TREE_TYPE(measured));
      return;
    }
    default:
      if (!add_if_arithmetic(node)) {
        add_opaque(node);
      }
  }
}

void Outliner::add_integer(tree constant, bool is_signed) {
  const unsigned precision = TYPE_PRECISION(TREE_TYPE(constant));
  if (precision > HOST_BITS_PER_WIDE_INT) {
    out_.add(Op::opaque);
    return;
  }
  const HOST_WIDE_INT bits = TREE_INT_CST_LOW(constant);
  out_.add(Op::integer, is_signed ? sext_hwi(bits, precision) : bits);
}

// GCC subtracts from an unsigned number by adding a huge one.
void Outliner::add_summand(tree node) {
  if (TREE_CODE(node) == INTEGER_CST) {
    add_integer(node, /*is_signed=*/true);
  } else {
    add(node);
  }
}

void Outliner::add_comparison(tree node) {
  const tree_code code = TREE_CODE(node);
  const bool is_reversed = code == GT_EXPR || code == GE_EXPR;
  tree type = TREE_TYPE(operand(node, 0));
  const Node comparison = out_.open(code == LT_EXPR || code == GT_EXPR ? Op::less : Op::at_most,
                                    INTEGRAL_TYPE_P(type) && TYPE_UNSIGNED(type) ? 1 : 0);
  add_compared(operand(node, is_reversed ? 1 : 0));
  add_compared(operand(node, is_reversed ? 0 : 1));
}

bool Outliner::add_if_arithmetic(tree node) {
  const tree_code code = TREE_CODE(node);
  const bool may_wrap = code == PLUS_EXPR || code == MINUS_EXPR || code == MULT_EXPR ||
                        code == NEGATE_EXPR || code == LSHIFT_EXPR;
  if (may_wrap && is_narrow(TREE_TYPE(node)) && TYPE_UNSIGNED(TREE_TYPE(node))) {
    return false;
  }
  if (const std::optional<Op> op = operation_of(code)) {
    const Node operation = out_.open(*op);
    for (tree part : {operand(node, 0), operand(node, 1)}) {
      code == MIN_EXPR || code == MAX_EXPR ? add_compared(part) : add(part);
    }
  } else if (code == PLUS_EXPR) {
    const Node sum = out_.open(Op::add);
    add(operand(node, 0));
    add_summand(operand(node, 1));
  } else if (code == NEGATE_EXPR) {
    add_all(Op::subtract, {integer_zero_node, operand(node, 0)});
  } else if (code == LT_EXPR || code == LE_EXPR || code == GT_EXPR || code == GE_EXPR) {
    add_comparison(node);
  } else if (code == NE_EXPR) {
    const Node negation = out_.open(Op::negation);
    add_all(Op::equal, {operand(node, 0), operand(node, 1)});
  } else if (code == TRUTH_NOT_EXPR) {
    add_all(Op::negation, {operand(node, 0)});
  } else if (code == LSHIFT_EXPR && tree_fits_uhwi_p(operand(node, 1)) &&
             tree_to_uhwi(operand(node, 1)) < narrowest_exact) {
    const Node product = out_.open(Op::multiply);
    add(operand(node, 0));
    out_.add(Op::integer, int64_t{1} << tree_to_uhwi(operand(node, 1)));
  } else {
    return false;
  }
  return true;
}

void Outliner::add_conversion(tree node) {
  tree from = TREE_TYPE(operand(node, 0));
  tree to = TREE_TYPE(node);
  if (from == nullptr || to == nullptr || VOID_TYPE_P(to) || location_wrapper_p(node)) {
    add(operand(node, 0));
    return;
  }
  const bool are_integers = INTEGRAL_TYPE_P(from) && INTEGRAL_TYPE_P(to);
  const bool may_cut = is_narrow(to) && (TYPE_PRECISION(to) < TYPE_PRECISION(from) ||
                                         (TYPE_UNSIGNED(to) && !TYPE_UNSIGNED(from)));
  if ((are_integers && may_cut) || INTEGRAL_TYPE_P(from) != INTEGRAL_TYPE_P(to)) {
    add_all(Op::opaque, {operand(node, 0)});
  } else if (are_integers && entities_.is_fortran() && TYPE_PRECISION(to) > TYPE_PRECISION(from)) {
    add_all(Op::widen, {operand(node, 0)});
  } else if (!entities_.is_fortran() && changes_size_of_target(from, to)) {
    add_all(Op::cast, {operand(node, 0)});
  } else {
    add(operand(node, 0));
  }
}

// A greatest value depends on whether it has a sign.
void Outliner::add_compared(tree node) {
  const bool changes_sign = CONVERT_EXPR_P(node) && INTEGRAL_TYPE_P(TREE_TYPE(node)) &&
                            TYPE_UNSIGNED(TREE_TYPE(node)) &&
                            !TYPE_UNSIGNED(TREE_TYPE(operand(node, 0)));
  if (changes_sign) {
    add_all(Op::widen, {node});
  } else {
    add(node);
  }
}

void Outliner::add_choice(tree node) {
  if (entities_.is_fortran() && is_default_stride(node)) {
    add(operand(node, 1));
  } else {
    add_all(Op::choice, {operand(node, 0), operand(node, 1), operand(node, 2)});
  }
}

void Outliner::add_opaque(tree node) {
  const tree_code_class kind = TREE_CODE_CLASS(TREE_CODE(node));
  if (!EXPR_P(node)) {
    out_.add(Op::varying);
  } else if (kind == tcc_unary || kind == tcc_binary || kind == tcc_comparison ||
             !TREE_SIDE_EFFECTS(node)) {
    const Node opaque = out_.open(Op::opaque);
    for (int index = 0; index < TREE_OPERAND_LENGTH(node); ++index) {
      add(operand(node, index));
    }
  } else {
    out_.add(Op::unknown, 0, "a construct that is not followed");
  }
}

void Outliner::add_saved(tree node) {
  const Node block = out_.open(Op::block);
  if (evaluated_.insert(node).second) {
    out_.assign_slot(out_.slot_of(node), [&] { add(operand(node, 0)); });
  }
  out_.load_slot(out_.slot_of(node), kind_of(TREE_TYPE(node)));
}

void Outliner::add_update(tree node) {
  const tree_code code = TREE_CODE(node);
  tree object = operand(node, 0);
  tree type = TREE_TYPE(object);
  const Op change =
      code == PREINCREMENT_EXPR || code == POSTINCREMENT_EXPR ? Op::add : Op::subtract;
  const int64_t address = out_.add_temporary();
  const auto add_object = [&] {
    const Node target = out_.open(Op::target);
    out_.load_slot(address, loaded::pointer);
  };
  const Node block = out_.open(Op::block);
  out_.assign_slot(address, [&] {
    const Node node = out_.open(Op::address);
    add_place(object);
  });
  const int64_t old = out_.add_temporary();
  out_.assign_slot(old, [&] {
    const Node load = out_.open(Op::load, kind_of(type));
    add_object();
  });
  {
    const Node assignment = out_.open(Op::assign);
    add_object();
    const Node wrapped = out_.open(is_narrow(type) ? Op::opaque : Op::block);
    if (POINTER_TYPE_P(type)) {
      const Node moved = out_.open(Op::address);
      const Node element = out_.open(Op::element);
      {
        const Node target = out_.open(Op::target);
        out_.load_slot(old, loaded::pointer);
      }
      out_.add(Op::integer, change == Op::add ? 1 : -1);
      add_size(TREE_TYPE(type));
    } else {
      const Node sum = out_.open(change);
      out_.load_slot(old, kind_of(type));
      add(operand(node, 1));
    }
  }
  if (code == POSTINCREMENT_EXPR || code == POSTDECREMENT_EXPR) {
    out_.load_slot(old, kind_of(type));
  }
}

void Outliner::add_assignment(const Writer& place, tree type, tree value) {
  if (TREE_CLOBBER_P(value)) {
    out_.add(Op::block);
  } else if (TREE_CODE(value) == CONSTRUCTOR) {
    add_initialization(place, type, value);
  } else if (TREE_CODE(type) == ARRAY_TYPE) {
    const Node block = out_.open(Op::block);
    add(value);
    add_access(place, type, Op::assign);
  } else {
    const Node assignment = out_.open(Op::assign);
    place();
    add(value);
  }
}

void Outliner::add_initialization(const Writer& place, tree type, tree constructor) {
  const Node block = out_.open(Op::block);
  if (TREE_CODE(type) == ARRAY_TYPE && POINTER_TYPE_P(TREE_TYPE(type)) &&
      CONSTRUCTOR_NELTS(constructor) <= most_listed_pointers) {
    add_access(place, type, Op::assign);
    for (unsigned index = 0; index < CONSTRUCTOR_NELTS(constructor); ++index) {
      const Node assignment = out_.open(Op::assign);
      {
        const Node element = out_.open(Op::element);
        place();
        tree position = CONSTRUCTOR_ELT(constructor, index)->index;
        position != nullptr ? add(position) : out_.add(Op::integer, index);
        add_size(TREE_TYPE(type));
      }
      add(CONSTRUCTOR_ELT(constructor, index)->value);
    }
    return;
  }
  const bool has_members = TREE_CODE(type) == RECORD_TYPE && !TREE_CONSTANT(constructor);
  const int64_t copy = has_members ? out_.add_temporary() : 0;
  if (has_members) {
    out_.add(Op::declare, copy);
  }
  for (unsigned index = 0; !TREE_CONSTANT(constructor) && index < CONSTRUCTOR_NELTS(constructor);
       ++index) {
    tree field = CONSTRUCTOR_ELT(constructor, index)->index;
    tree value = CONSTRUCTOR_ELT(constructor, index)->value;
    if (has_members && field != nullptr && TREE_CODE(field) == FIELD_DECL && !out_.is_too_deep()) {
      const auto member = [&] { add_member(field, [&] { out_.add(Op::variable, copy); }); };
      add_assignment(member, TREE_TYPE(field), value);
    } else {
      add_all(Op::opaque, {value});
    }
  }
  if (has_members) {
    const Node assignment = out_.open(Op::assign);
    place();
    out_.load_slot(copy, loaded::aggregate);
  } else {
    add_access(place, type, Op::assign);
  }
}

void Outliner::add_load(tree node) {
  tree type = TREE_TYPE(node);
  if (TREE_THIS_VOLATILE(node)) {
    out_.add(Op::unknown, 0, "a volatile object");
  } else if (tree fixed = fixed_number_of(node)) {
    add(fixed);
  } else if (!add_if_described_data(node)) {
    add_access([&] { add_place(node); }, type, Op::load);
  }
}

}  // namespace limn::summary::gcc
