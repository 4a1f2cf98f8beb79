#include "gcc/constants.h"

#include <real.h>
#include <wide-int-print.h>

namespace limn::summary::gcc {
namespace {

bool is_number(tree type) {
  return type != nullptr && (INTEGRAL_TYPE_P(type) || SCALAR_FLOAT_TYPE_P(type));
}

tree initial_if_fixed(tree decl) {
  const bool is_fixed =
      TREE_CODE(decl) == CONST_DECL ||
      (VAR_P(decl) && TREE_READONLY(decl) && !TREE_THIS_VOLATILE(decl) &&
       (is_number(TREE_TYPE(decl)) || TREE_CODE(TREE_TYPE(decl)) == POINTER_TYPE));
  return is_fixed && DECL_INITIAL(decl) != error_mark_node ? DECL_INITIAL(decl) : nullptr;
}

// GCC's folders stop the compiler if they get a code that does not fit the types.
tree convert_number(tree constant, tree type) {
  const bool is_from_real = TREE_CODE(constant) == REAL_CST;
  if (is_from_real == SCALAR_FLOAT_TYPE_P(type)) {
    return const_unop(NOP_EXPR, type, constant);
  }
  return const_unop(is_from_real ? FIX_TRUNC_EXPR : FLOAT_EXPR, type, constant);
}

bool fit_together(tree_code code, tree left, tree right) {
  if (code == LSHIFT_EXPR || code == RSHIFT_EXPR || code == LROTATE_EXPR || code == RROTATE_EXPR) {
    return TREE_CODE(left) == INTEGER_CST && TREE_CODE(right) == INTEGER_CST;
  }
  return TREE_CODE(left) == TREE_CODE(right) &&
         TYPE_PRECISION(TREE_TYPE(left)) == TYPE_PRECISION(TREE_TYPE(right));
}

// It gives up after a few hundred nodes, since it is asked about each part of a long expression.
class Folder {
 public:
  tree fold(tree node) {
    if (node == nullptr || --budget_ < 0) {
      return nullptr;
    }
    switch (TREE_CODE(node)) {
      case INTEGER_CST:
      case REAL_CST:
      case COMPLEX_CST:
      case STRING_CST:
#if BUILDING_GCC_MAJOR >= 15
      case RAW_DATA_CST:
#endif
        return node;
      case VAR_DECL:
      case CONST_DECL:
        return fold(initial_if_fixed(node));
      case ADDR_EXPR:
        return fold_address(TREE_OPERAND(node, 0));
      case FIX_TRUNC_EXPR:
      case FLOAT_EXPR:
      case NOP_EXPR:
      case CONVERT_EXPR:
      case NON_LVALUE_EXPR:
      case VIEW_CONVERT_EXPR:
      case PAREN_EXPR:
        return fold_conversion(node);
      default:
        return is_number(type_if_any(node)) ? fold_operation(node) : nullptr;
    }
  }

 private:
  static tree type_if_any(tree node) { return EXPR_P(node) ? TREE_TYPE(node) : nullptr; }

  // Fortran passes a constant by its address.
  tree fold_address(tree object) {
    if (TREE_CODE(object) == ARRAY_REF) {
      object = TREE_OPERAND(object, 0);
    }
    STRIP_ANY_LOCATION_WRAPPER(object);
    return TREE_CODE(object) == STRING_CST || TREE_CODE(object) == CONST_DECL ? fold(object)
                                                                              : nullptr;
  }

  tree fold_conversion(tree node) {
    tree operand = fold(TREE_OPERAND(node, 0));
    if (operand == nullptr || !is_number(TREE_TYPE(node)) || !is_number(TREE_TYPE(operand))) {
      return operand;
    }
    if (location_wrapper_p(node)) {
      return operand;
    }
    // It may be the bits that are meant, as in an atomic operation on a real number.
    if (TREE_CODE(node) == VIEW_CONVERT_EXPR &&
        TYPE_MODE(TREE_TYPE(node)) != TYPE_MODE(TREE_TYPE(operand))) {
      return nullptr;
    }
    return convert_number(operand, TREE_TYPE(node));
  }

  tree fold_number(tree node) {
    tree constant = node != nullptr && is_number(TREE_TYPE(node)) ? fold(node) : nullptr;
    const bool fits = constant != nullptr && is_number(TREE_TYPE(constant)) &&
                      INTEGRAL_TYPE_P(TREE_TYPE(constant)) == INTEGRAL_TYPE_P(TREE_TYPE(node));
    return fits ? constant : nullptr;
  }

  tree fold_operation(tree node) {
    const bool is_binary = BINARY_CLASS_P(node) || COMPARISON_CLASS_P(node);
    if (!is_binary && !UNARY_CLASS_P(node)) {
      return nullptr;
    }
    tree left = fold_number(TREE_OPERAND(node, 0));
    if (left == nullptr || !is_binary) {
      return left != nullptr ? const_unop(TREE_CODE(node), TREE_TYPE(node), left) : nullptr;
    }
    tree right = fold_number(TREE_OPERAND(node, 1));
    return right != nullptr && fit_together(TREE_CODE(node), left, right)
               ? const_binop(TREE_CODE(node), TREE_TYPE(node), left, right)
               : nullptr;
  }

  int budget_ = 256;
};

#if BUILDING_GCC_MAJOR >= 15
// One node stands for a long run of an array's elements, if each of them fits in a byte.
std::string text_of_bytes(tree run) {
  std::string text;
  for (int index = 0; index < RAW_DATA_LENGTH(run) && text.size() <= longest_constant; ++index) {
    const int element = TYPE_UNSIGNED(TREE_TYPE(run)) ? RAW_DATA_UCHAR_ELT(run, index)
                                                      : RAW_DATA_SCHAR_ELT(run, index);
    text.append(index == 0 ? "" : ", ").append(std::to_string(element));
  }
  return text;
}
#endif

}  // namespace

tree fixed_value_of(tree variable) {
  tree initial = initial_if_fixed(variable);
  return initial != nullptr && (TREE_CONSTANT(initial) || constant_of(initial) != nullptr)
             ? initial
             : nullptr;
}

tree constant_of(tree expression) {
  return Folder().fold(expression);
}

std::string text_of_constant(tree constant) {
  std::array<char, 256> digits{};
  switch (TREE_CODE(constant)) {
    case INTEGER_CST:
      if (TREE_CODE(TREE_TYPE(constant)) == BOOLEAN_TYPE) {
        return integer_zerop(constant) ? "false" : "true";
      }
      if (tree_fits_shwi_p(constant)) {
        return std::to_string(tree_to_shwi(constant));
      }
      print_dec(wi::to_wide(constant), digits.data(), TYPE_SIGN(TREE_TYPE(constant)));
      return digits.data();
    case REAL_CST:
      real_to_hexadecimal(digits.data(), TREE_REAL_CST_PTR(constant), digits.size(), 0, 1);
      return float_text(std::strtod(digits.data(), nullptr),
                        TYPE_PRECISION(TREE_TYPE(constant)) <= 32);
    case COMPLEX_CST:
      return "(" + text_of_constant(TREE_REALPART(constant)) + ", " +
             text_of_constant(TREE_IMAGPART(constant)) + ")";
#if BUILDING_GCC_MAJOR >= 15
    case RAW_DATA_CST:
      return text_of_bytes(constant);
#endif
    default:
      return string_text(
          {TREE_STRING_POINTER(constant), static_cast<size_t>(TREE_STRING_LENGTH(constant))});
  }
}

}  // namespace limn::summary::gcc
