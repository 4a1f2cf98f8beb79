#pragma once

#include <set>

#include "summary/loops/algebra/symbols.h"

namespace limn::summary::loops {

// Proves inequalities between polynomials of integers from some facts. A proof replaces the
// greatest symbol by one of its bounds until a number is left. Where it finds none, nothing is
// known.
class Prover {
 public:
  // A later iteration's symbols are those of the loop that starts at `loop_start`.
  explicit Prover(const Symbols& symbols, Time loop_start = 0)
      : symbols_(&symbols), loop_start_(loop_start) {}

  // Adds a fact, and those that follow when its greatest symbol is eliminated.
  void assume(const Polynomial& not_negative);
  void assume_all(const Facts& facts);

  bool is_contradictory() const { return is_contradictory_; }

  // Returns whether the facts may contradict each other in a way that it has not seen.
  bool has_loose_facts() const;

  bool mentions(Symbol symbol) const { return mentioned_.contains(symbol); }

  bool is_counter(Symbol symbol) const {
    return symbols_->definition_of(symbol).kind == Definition::Kind::counter;
  }

  bool is_at_most(const Polynomial& smaller, const Polynomial& greater) const;

  enum class Side : int8_t { lower = 1, upper = -1 };

  // Returns the tightest bound that it finds among those whose symbols all are `kept`. There is
  // none if it cannot tell which of two is the tighter.
  std::optional<Polynomial> bound(const Polynomial& value, Side side,
                                  FunctionRef<bool(Symbol)> is_kept) const;

 private:
  bool proves(const Polynomial& value, int& budget) const;
  std::optional<Polynomial> lower_bound(const Polynomial& value, FunctionRef<bool(Symbol)> is_kept,
                                        int& budget) const;
  std::vector<Polynomial> parts_of(Symbol symbol) const;
  std::vector<Polynomial> alternatives_of(Symbol symbol) const;
  Facts facts_by_definition(Symbol symbol, int& budget) const;
  Facts facts_about(Symbol symbol, int& budget) const;

  const Symbols* symbols_;
  Time loop_start_;
  std::map<Symbol, Facts> facts_;  // By greatest symbol, whose coefficient is a number.
  std::set<Symbol> mentioned_;
  size_t fact_count_ = 0;
  bool is_contradictory_ = false;
};

}  // namespace limn::summary::loops
