#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/core/function_ref.h"

namespace limn::summary::loops {

// A clock that a replay advances whenever something gets a new value.
using Time = uint32_t;

// An integer that is not known. Symbols are ordered by the time at which they get their values, so
// one is never defined by a greater one.
enum class Symbol : uint64_t { absent = 0 };

inline Symbol make_symbol(Time birth, uint32_t number) {
  return Symbol{(uint64_t{birth} << 32) | number};
}

inline Time birth_of(Symbol symbol) {
  return static_cast<Time>(static_cast<uint64_t>(symbol) >> 32);
}

// A sum of products of symbols, with integer coefficients. One that overflows or grows too large is
// *lost*, and so is all that is computed from it.
class Polynomial {
 public:
  static constexpr size_t highest_degree = 5;

  struct Term {
    std::array<Symbol, highest_degree> factors{};  // The greatest comes first.
    int64_t coefficient = 0;

    bool is_constant() const { return factors[0] == Symbol::absent; }
    auto operator<=>(const Term&) const = default;
  };

  Polynomial() = default;
  Polynomial(int64_t constant);  // NOLINT(google-explicit-constructor): a number is a polynomial.
  explicit Polynomial(Symbol symbol);

  friend Polynomial operator+(const Polynomial& left, const Polynomial& right);
  friend Polynomial operator*(const Polynomial& left, const Polynomial& right);
  friend Polynomial operator-(const Polynomial& left, const Polynomial& right) {
    return left + (right * -1);
  }
  auto operator<=>(const Polynomial&) const = default;

  bool is_lost() const { return is_lost_; }
  const std::vector<Term>& terms() const { return terms_; }  // The greatest comes first.

  std::optional<int64_t> constant() const;
  int64_t constant_term() const;
  Symbol as_symbol() const;  // It is `absent` unless this is one symbol alone.
  Symbol greatest() const { return terms_.empty() ? Symbol::absent : terms_[0].factors[0]; }
  Time birth() const { return birth_of(greatest()); }
  bool is_linear() const;
  std::vector<Symbol> symbols() const;

  // It is the greatest common divisor of all but the constant term's coefficients; 0 if none.
  int64_t common_factor() const;

  // Returns what is multiplied by the symbol.
  Polynomial coefficient_of(Symbol symbol) const { return divided_by(Polynomial(symbol)).first; }

  // Returns a quotient and a remainder. A term goes to the quotient only if it divides exactly.
  std::pair<Polynomial, Polynomial> divided_by(const Polynomial& divisor) const;
  std::optional<Polynomial> exactly_divided_by(const Polynomial& divisor) const;

  Polynomial with(Symbol symbol, const Polynomial& value) const;
  Polynomial renamed(FunctionRef<Symbol(Symbol)> rename) const;

 private:
  static Polynomial lost();
  static Polynomial sum_of(std::vector<Term> terms);

  std::vector<Term> terms_;
  bool is_lost_ = false;
};

// Rounds towards minus infinity. The divisor is positive.
inline int64_t floor_quotient(int64_t dividend, int64_t divisor) {
  return (dividend / divisor) - (dividend % divisor < 0 ? 1 : 0);
}

}  // namespace limn::summary::loops
