#include "summary/loops/algebra/prover.h"

#include <algorithm>

#include "base/host/contains.h"

namespace limn::summary::loops {
namespace {

// These keep each question's time bounded. Giving up only leaves something unproved.
constexpr size_t most_derived_facts = 160;
constexpr int most_proof_steps = 400;

int64_t leading_coefficient(const Polynomial& fact) {
  return fact.terms()[0].coefficient;
}

// `2x - 1 >= 0` is `x - 1 >= 0` among integers.
Polynomial tightened(const Polynomial& fact) {
  const int64_t factor = fact.common_factor();
  const int64_t constant = fact.constant_term();
  return factor > 1 ? (fact - constant).divided_by(factor).first + floor_quotient(constant, factor)
                    : fact;
}

}  // namespace

void Prover::assume(const Polynomial& not_negative) {
  const Polynomial fact = tightened(not_negative);
  const Symbol symbol = fact.greatest();
  if (symbol == Symbol::absent) {
    is_contradictory_ = is_contradictory_ || fact.constant().value_or(0) < 0;
    return;
  }
  const auto is_as_strong = [&](const Polynomial& other) {
    return (fact - other).constant().value_or(-1) >= 0;
  };
  if (!fact.coefficient_of(symbol).constant() ||
      std::ranges::any_of(facts_[symbol], is_as_strong)) {
    return;
  }
  facts_[symbol].push_back(fact);
  ++fact_count_;
  const int64_t own = leading_coefficient(fact);
  // What is derived has smaller symbols, so this list does not change meanwhile.
  for (const Polynomial& other : facts_[symbol]) {
    const int64_t opposite = leading_coefficient(other);
    if ((own < 0) != (opposite < 0) && fact_count_ < most_derived_facts) {
      assume((fact * std::abs(opposite)) + (other * std::abs(own)));
    }
  }
  for (const Symbol each : fact.symbols()) {
    int budget = most_proof_steps;
    if (mentioned_.insert(each).second && fact_count_ < most_derived_facts) {
      assume_all(facts_by_definition(each, budget));
    }
  }
}

void Prover::assume_all(const Facts& facts) {
  for (const Polynomial& fact : facts) {
    assume(fact);
  }
}

std::vector<Polynomial> Prover::parts_of(Symbol symbol) const {
  std::vector<Polynomial> parts = symbols_->definition_of(symbol).parts;
  for (Polynomial& part : parts) {
    part = is_of_later_iteration(symbol) ? in_later_iteration(part, loop_start_) : part;
  }
  return parts;
}

std::vector<Polynomial> Prover::alternatives_of(Symbol symbol) const {
  using enum Definition::Kind;
  const Definition::Kind kind = symbols_->definition_of(symbol).kind;
  if (kind >= is_not_negative) {
    return {0, 1};
  }
  return kind == one_of || kind == minimum || kind == maximum ? parts_of(symbol)
                                                              : std::vector<Polynomial>();
}

Facts Prover::facts_about(Symbol symbol, int& budget) const {
  const auto found = facts_.find(symbol);
  Facts facts = found != facts_.end() ? found->second : Facts();
  for (Polynomial& each : facts_by_definition(symbol, budget)) {
    if (!contains(facts, each)) {
      facts.push_back(std::move(each));
    }
  }
  return facts;
}

bool Prover::has_loose_facts() const {
  using enum Definition::Kind;
  return fact_count_ >= most_derived_facts || std::ranges::any_of(mentioned_, [&](Symbol each) {
           const Definition::Kind kind = symbols_->definition_of(each).kind;
           return birth_of(each) >= loop_start_ &&
                  (kind == quotient || kind == remainder || kind == one_of);
         });
}

Facts Prover::facts_by_definition(Symbol symbol, int& budget) const {
  using enum Definition::Kind;
  Facts facts;
  const Definition::Kind kind = symbols_->definition_of(symbol).kind;
  const Polynomial itself(symbol);
  const std::vector<Polynomial> parts = parts_of(symbol);
  if (kind == minimum || kind == maximum) {
    for (const Polynomial& part : parts) {
      facts.push_back(kind == minimum ? part - itself : itself - part);
    }
  } else if ((kind == remainder || (kind == quotient && parts[1].constant())) &&
             proves(parts[1] - 1, budget)) {
    const Polynomial left = kind == remainder ? itself : parts[0] - (itself * parts[1]);
    facts.push_back(parts[1] - 1 - left);
    facts.push_back(proves(parts[0], budget) ? left : left + parts[1] - 1);
  }
  std::erase_if(facts, [&](const Polynomial& fact) { return fact.greatest() != symbol; });
  return facts;
}

bool Prover::proves(const Polynomial& value, int& budget) const {
  const Symbol symbol = value.greatest();
  if (symbol == Symbol::absent || --budget < 0) {
    return value.constant().value_or(-1) >= 0;
  }
  const Polynomial coefficient = value.coefficient_of(symbol);
  for (const Polynomial& fact : facts_about(symbol, budget)) {
    // A multiple of the fact that is not negative is taken away.
    const int64_t size = std::abs(leading_coefficient(fact));
    const Polynomial multiple = coefficient * (leading_coefficient(fact) / size);
    if (proves(multiple, budget) &&
        proves((value * size) - (multiple * fact) + (size - 1), budget)) {
      return true;
    }
  }
  const std::vector<Polynomial> alternatives = alternatives_of(symbol);
  return !alternatives.empty() && std::ranges::all_of(alternatives, [&](const Polynomial& each) {
    return proves(value.with(symbol, each), budget);
  });
}

bool Prover::is_at_most(const Polynomial& smaller, const Polynomial& greater) const {
  int budget = most_proof_steps;
  return proves(greater - smaller, budget);
}

std::optional<Polynomial> Prover::lower_bound(const Polynomial& value,
                                              FunctionRef<bool(Symbol)> is_kept,
                                              int& budget) const {
  std::vector<Symbol> symbols = value.symbols();
  std::erase_if(symbols, is_kept);
  if (value.is_lost() || --budget < 0) {
    return std::nullopt;
  }
  if (symbols.empty()) {
    return value;
  }
  const Symbol symbol = symbols.back();
  const Polynomial coefficient = value.coefficient_of(symbol);
  std::vector<Polynomial> bounds;
  for (const Polynomial& fact : facts_about(symbol, budget)) {
    const std::optional<Polynomial> multiple =
        coefficient.exactly_divided_by(leading_coefficient(fact));
    if (multiple && proves(*multiple, budget)) {
      if (auto found = lower_bound(value - (*multiple * fact), is_kept, budget)) {
        bounds.push_back(std::move(*found));
      }
    }
  }
  const auto tightest =
      std::ranges::find_if(bounds.rbegin(), bounds.rend(), [&](const Polynomial& one) {
        return std::ranges::all_of(bounds,
                                   [&](const Polynomial& each) { return is_at_most(each, one); });
      });
  if (!bounds.empty()) {
    return tightest != bounds.rend() ? std::optional(*tightest) : std::nullopt;
  }
  std::optional<Polynomial> best;
  for (const Polynomial& each : alternatives_of(symbol)) {
    std::optional<Polynomial> found = lower_bound(value.with(symbol, each), is_kept, budget);
    if (found && (!best || is_at_most(*found, *best))) {
      best = std::move(found);
    } else if (!found || !is_at_most(*best, *found)) {
      return std::nullopt;
    }
  }
  return best;
}

std::optional<Polynomial> Prover::bound(const Polynomial& value, Side side,
                                        FunctionRef<bool(Symbol)> is_kept) const {
  int budget = most_proof_steps;
  const int64_t sign = side == Side::lower ? 1 : -1;
  const std::optional<Polynomial> found = lower_bound(value * sign, is_kept, budget);
  return found ? std::optional(*found * sign) : std::nullopt;
}

}  // namespace limn::summary::loops
