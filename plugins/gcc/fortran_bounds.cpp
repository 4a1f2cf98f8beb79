#include "gcc/fortran_bounds.h"

#include "gcc/outline/array_shape.h"
#include "gcc/types.h"

namespace limn::summary::gcc {
namespace {

// Writes a bound as Fortran. Each method returns nothing for what has no short spelling.
class BoundWriter {
 public:
  explicit BoundWriter(const Definitions& definitions) : definitions_(definitions) {}

  std::string text_of(tree node, bool is_operand = false) {
    if (node == nullptr || --budget_ < 0) {
      return "";
    }
    node = without_conversions(node);
    switch (TREE_CODE(node)) {
      case INTEGER_CST:
        return tree_fits_shwi_p(node) ? std::to_string(tree_to_shwi(node)) : "";
      case VAR_DECL:
      case PARM_DECL:
        return text_of_variable(node, is_operand);
      case INDIRECT_REF:
      case SAVE_EXPR:
      case PAREN_EXPR:
        return text_of(operand(node, 0), is_operand);
      case COMPONENT_REF:
        return text_of_component(node);
      case PLUS_EXPR:
      case MINUS_EXPR:
      case MULT_EXPR:
      case TRUNC_DIV_EXPR: {
        const std::string text = text_of_operation(node);
        return is_operand && !text.empty() ? "(" + text + ")" : text;
      }
      default:
        return "";
    }
  }

 private:
  std::string text_of_variable(tree decl, bool is_operand) {
    const std::string_view name = name_of(decl);
    if (!name.empty() && name[0] != '_' && name.find('.') == std::string_view::npos) {
      return std::string(name);
    }
    const auto found = definitions_.find(decl);
    return found != definitions_.end() ? text_of(found->second, is_operand) : "";
  }

  std::string text_of_component(tree node) {
    tree type = TREE_TYPE(operand(node, 0));
    const std::string object = text_of(operand(node, 0));
    if (object.empty() || is_descriptor(type) || field_of(node) == "_data") {
      return is_descriptor(type) ? "" : object;
    }
    return object + "%" + std::string(field_of(node));
  }

  std::string text_of_operation(tree node) {
    const tree_code code = TREE_CODE(node);
    const bool is_sum = code == PLUS_EXPR || code == MINUS_EXPR;
    const std::string left = text_of(operand(node, 0), !is_sum);
    const std::string right = text_of(operand(node, 1), /*is_operand=*/true);
    if (left.empty() || right.empty()) {
      return "";
    }
    if (right[0] == '-') {
      return code == PLUS_EXPR ? left + right : "";
    }
    return left + sign_of(code) + right;
  }

  static char sign_of(tree_code code) {
    switch (code) {
      case PLUS_EXPR:
        return '+';
      case MINUS_EXPR:
        return '-';
      case MULT_EXPR:
        return '*';
      default:
        return '/';
    }
  }

  const Definitions& definitions_;
  int budget_ = 64;  // Of nodes.
};

}  // namespace

std::vector<std::string> bounds_of(tree type, const Definitions& definitions) {
  while (POINTER_TYPE_P(type) || is_class_container(type)) {
    type = TREE_TYPE(POINTER_TYPE_P(type) ? type : TYPE_FIELDS(type));
  }
  const ArrayShape shape = shape_of(type);
  std::vector<std::string> bounds;
  bounds.reserve(shape.dimensions.size());
  for (const ArrayDimension& dimension : shape.dimensions) {
    bounds.push_back(is_descriptor(type) ? ":"
                                         : BoundWriter(definitions).text_of(dimension.lower) + ":" +
                                               BoundWriter(definitions).text_of(dimension.upper));
  }
  return bounds;
}

}  // namespace limn::summary::gcc
