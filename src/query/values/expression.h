#pragma once

#include <string>
#include <vector>

#include "arch/meaning.h"

namespace limn::query {

// A formula as it is shown, and how tightly it binds.
struct Expression {
  enum class Rank : uint8_t { bitwise, shift, sum, product, atom };

  std::string text;
  Rank rank = Rank::atom;
  bool has_variables = false;
  bool is_folded = false;  // It has a sum of which some terms are left out.
};

// `terms` has as many as the operation takes.
Expression apply_operation(arch::Operation operation, std::vector<Expression> terms);

// Returns `name(a, b)`.
Expression apply_function(std::string_view name, const std::vector<Expression>& arguments);

// Appends a term to a sum, which is empty at first.
void add_term(Expression& sum, const Expression& term, bool is_negative);

}  // namespace limn::query
