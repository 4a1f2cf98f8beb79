#include "summary/loops/algebra/polynomial.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace limn::summary::loops {
namespace {

using Term = Polynomial::Term;

constexpr size_t most_terms = 96;

// Sums of two such numbers, and their negations, do not overflow.
constexpr int64_t largest_coefficient = int64_t{1} << 60;

bool is_in_range(int64_t coefficient) {
  return coefficient >= -largest_coefficient && coefficient <= largest_coefficient;
}

size_t degree_of(const Term& term) {
  return std::ranges::find(term.factors, Symbol::absent) - term.factors.begin();
}

std::optional<Term> product_of(const Term& left, const Term& right) {
  Term product;
  if (degree_of(left) + degree_of(right) > Polynomial::highest_degree ||
      __builtin_mul_overflow(left.coefficient, right.coefficient, &product.coefficient) ||
      !is_in_range(product.coefficient)) {
    return std::nullopt;
  }
  std::merge(left.factors.begin(), left.factors.begin() + degree_of(left), right.factors.begin(),
             right.factors.begin() + degree_of(right), product.factors.begin(), std::greater<>());
  return product;
}

std::optional<Term> quotient_of(const Term& dividend, const Term& divisor) {
  const auto* const end = dividend.factors.begin() + degree_of(dividend);
  const auto* const divisor_end = divisor.factors.begin() + degree_of(divisor);
  if (dividend.coefficient % divisor.coefficient != 0 ||
      !std::includes(dividend.factors.begin(), end, divisor.factors.begin(), divisor_end,
                     std::greater<>())) {
    return std::nullopt;
  }
  Term quotient{.coefficient = dividend.coefficient / divisor.coefficient};
  std::set_difference(dividend.factors.begin(), end, divisor.factors.begin(), divisor_end,
                      quotient.factors.begin(), std::greater<>());
  return quotient;
}

}  // namespace

Polynomial::Polynomial(int64_t constant) : is_lost_(!is_in_range(constant)) {
  if (constant != 0 && !is_lost_) {
    terms_.push_back({.coefficient = constant});
  }
}

Polynomial::Polynomial(Symbol symbol) : terms_{{.factors = {symbol}, .coefficient = 1}} {}

Polynomial Polynomial::lost() {
  Polynomial result;
  result.is_lost_ = true;
  return result;
}

Polynomial Polynomial::sum_of(std::vector<Term> terms) {
  std::ranges::sort(terms, std::greater<>());
  size_t count = 0;
  for (const Term& term : terms) {
    if (count == 0 || terms[count - 1].factors != term.factors) {
      terms[count++] = term;
      continue;
    }
    terms[count - 1].coefficient += term.coefficient;
    if (!is_in_range(terms[count - 1].coefficient)) {
      return lost();
    }
  }
  terms.resize(count);
  std::erase_if(terms, [](const Term& term) { return term.coefficient == 0; });
  if (terms.size() > most_terms) {
    return lost();
  }
  Polynomial sum;
  sum.terms_ = std::move(terms);
  return sum;
}

Polynomial operator+(const Polynomial& left, const Polynomial& right) {
  if (left.is_lost_ || right.is_lost_) {
    return Polynomial::lost();
  }
  std::vector<Term> terms;
  terms.reserve(left.terms_.size() + right.terms_.size());
  terms.insert(terms.end(), left.terms_.begin(), left.terms_.end());
  terms.insert(terms.end(), right.terms_.begin(), right.terms_.end());
  return Polynomial::sum_of(std::move(terms));
}

Polynomial operator*(const Polynomial& left, const Polynomial& right) {
  if (left.is_lost_ || right.is_lost_) {
    return Polynomial::lost();
  }
  std::vector<Term> terms;
  terms.reserve(left.terms_.size() * right.terms_.size());
  for (const Term& one : left.terms_) {
    for (const Term& other : right.terms_) {
      const std::optional<Term> product = product_of(one, other);
      if (!product) {
        return Polynomial::lost();
      }
      terms.push_back(*product);
    }
  }
  return Polynomial::sum_of(std::move(terms));
}

std::optional<int64_t> Polynomial::constant() const {
  return !is_lost_ && greatest() == Symbol::absent ? std::optional(constant_term()) : std::nullopt;
}

int64_t Polynomial::constant_term() const {
  return !terms_.empty() && terms_.back().is_constant() ? terms_.back().coefficient : 0;
}

Symbol Polynomial::as_symbol() const {
  const bool is_alone = terms_.size() == 1 && terms_[0].coefficient == 1 && is_linear();
  return is_alone ? greatest() : Symbol::absent;
}

bool Polynomial::is_linear() const {
  return !is_lost_ &&
         std::ranges::all_of(terms_, [](const Term& term) { return degree_of(term) <= 1; });
}

std::vector<Symbol> Polynomial::symbols() const {
  std::vector<Symbol> all;
  for (const Term& term : terms_) {
    all.insert(all.end(), term.factors.begin(), term.factors.begin() + degree_of(term));
  }
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  return all;
}

int64_t Polynomial::common_factor() const {
  int64_t factor = 0;
  for (const Term& term : terms_) {
    factor = term.is_constant() ? factor : std::gcd(factor, term.coefficient);
  }
  return factor;
}

std::pair<Polynomial, Polynomial> Polynomial::divided_by(const Polynomial& divisor) const {
  if (is_lost_ || divisor.terms_.empty()) {
    return {0, *this};
  }
  std::vector<Term> quotient;
  std::vector<Term> remainder;
  Polynomial rest = *this;
  while (!rest.terms_.empty()) {
    const std::optional<Term> part = quotient_of(rest.terms_[0], divisor.terms_[0]);
    (part ? quotient : remainder).push_back(part.value_or(rest.terms_[0]));
    if (part && divisor.terms_.size() > 1) {
      rest = rest - (sum_of({*part}) * divisor);
    } else {
      rest.terms_.erase(rest.terms_.begin());
    }
    if (rest.is_lost_ || quotient.size() + remainder.size() > most_terms) {
      return {0, *this};
    }
  }
  return {sum_of(std::move(quotient)), sum_of(std::move(remainder))};
}

std::optional<Polynomial> Polynomial::exactly_divided_by(const Polynomial& divisor) const {
  auto [quotient, remainder] = divided_by(divisor);
  return remainder == 0 ? std::optional(std::move(quotient)) : std::nullopt;
}

Polynomial Polynomial::with(Symbol symbol, const Polynomial& value) const {
  auto [coefficient, rest] = divided_by(Polynomial(symbol));
  return coefficient == 0 ? rest : (coefficient.with(symbol, value) * value) + rest;
}

Polynomial Polynomial::renamed(FunctionRef<Symbol(Symbol)> rename) const {
  std::vector<Term> terms = terms_;
  for (Term& term : terms) {
    auto* const end = term.factors.begin() + degree_of(term);
    std::transform(term.factors.begin(), end, term.factors.begin(), rename);
    std::ranges::sort(term.factors, std::greater<>());
  }
  return is_lost_ ? lost() : sum_of(std::move(terms));
}

}  // namespace limn::summary::loops
