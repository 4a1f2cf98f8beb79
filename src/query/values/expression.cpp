#include "query/values/expression.h"

#include "base/host/text.h"

namespace limn::query {
namespace {

using Rank = Expression::Rank;

std::string bracketed_below(const Expression& expression, Rank least) {
  return expression.rank < least ? "(" + expression.text + ")" : expression.text;
}

void take_traits(Expression& whole, const Expression& part) {
  whole.has_variables = whole.has_variables || part.has_variables;
  whole.is_folded = whole.is_folded || part.is_folded;
}

// Readers do not know the ranks of C's bitwise operators by heart, so those get all their brackets.
Expression join(const Expression& left, std::string_view sign, const Expression& right, Rank rank) {
  const Rank least = rank == Rank::product ? rank : Rank::atom;
  Expression whole{.text = bracketed_below(left, least) + " " + std::string(sign) + " " +
                           bracketed_below(right, Rank::atom),
                   .rank = rank};
  take_traits(whole, left);
  take_traits(whole, right);
  return whole;
}

Expression sum_of(const Expression& first, bool is_first_negative, const Expression& second,
                  bool is_second_negative) {
  Expression sum;
  add_term(sum, first, is_first_negative);
  add_term(sum, second, is_second_negative);
  return sum;
}

}  // namespace

void add_term(Expression& sum, const Expression& term, bool is_negative) {
  const std::string text = bracketed_below(term, is_negative ? Rank::product : Rank::sum);
  if (sum.text.empty()) {
    sum.text = (is_negative ? "-" : "") + text;
    sum.rank = is_negative || term.rank < Rank::sum ? Rank::product : term.rank;
  } else {
    const bool is_below_zero = !is_negative && term.rank == Rank::atom && text.starts_with('-');
    sum.text += is_below_zero ? " - " + text.substr(1) : (is_negative ? " - " : " + ") + text;
    sum.rank = Rank::sum;
  }
  take_traits(sum, term);
}

Expression apply_function(std::string_view name, const std::vector<Expression>& arguments) {
  Expression call;
  std::vector<std::string_view> texts;
  for (const Expression& argument : arguments) {
    texts.push_back(argument.text);
    take_traits(call, argument);
  }
  call.text = std::string(name) + "(" + joined(texts, ", ") + ")";
  return call;
}

Expression apply_operation(arch::Operation operation, std::vector<Expression> terms) {
  using enum arch::Operation;
  const auto product = [&] { return join(terms[0], "*", terms[1], Rank::product); };
  switch (operation) {
    case add:
    case subtract:
      return sum_of(terms[0], false, terms[1], operation == subtract);
    case multiply:
      return product();
    case divide:
    case remainder:
      return join(terms[0], operation == divide ? "/" : "%", terms[1], Rank::product);
    case multiply_add:
    case multiply_subtract:
      return sum_of(product(), false, terms[2], operation == multiply_subtract);
    case negated_multiply_add:
    case negated_multiply_subtract:
      return sum_of(terms[2], operation == negated_multiply_subtract, product(), true);
    case negate: {
      Expression negated;
      add_term(negated, terms[0], true);
      return negated;
    }
    case absolute:
      return apply_function("abs", terms);
    case square_root:
      return apply_function("sqrt", terms);
    case minimum:
      return apply_function("min", terms);
    case maximum:
      return apply_function("max", terms);
    case bitwise_and:
      return join(terms[0], "&", terms[1], Rank::bitwise);
    case bitwise_or:
    case bitwise_xor:
      return join(terms[0], operation == bitwise_or ? "|" : "^", terms[1], Rank::bitwise);
    case shift_left:
    case shift_right:
      return join(terms[0], operation == shift_left ? "<<" : ">>", terms[1], Rank::shift);
    default:  // A conversion is as plain as it is in C.
      return std::move(terms[0]);
  }
}

}  // namespace limn::query
