#include "summary/loops/algebra/symbols.h"

#include <algorithm>

namespace limn::summary::loops {

Polynomial Symbols::add(Time birth, Definition definition) {
  definitions_.push_back(std::move(definition));
  return Polynomial(make_symbol(birth, static_cast<uint32_t>(definitions_.size() - 1)));
}

const Definition& Symbols::definition_of(Symbol symbol) const {
  return definitions_[static_cast<uint32_t>(symbol)];
}

Polynomial Symbols::find(Definition definition, Time birth) {
  const auto [found, is_new] = known_.try_emplace({definition, birth});
  if (is_new) {
    found->second = add(birth, std::move(definition)).as_symbol();
  }
  return Polynomial(found->second);
}

Polynomial Symbols::derive(Definition::Kind kind, std::vector<Polynomial> parts) {
  Time birth = 0;
  for (const Polynomial& part : parts) {
    if (part.is_lost()) {
      return part;
    }
    birth = std::max(birth, part.birth());
  }
  return find({.kind = kind, .parts = std::move(parts)}, birth);
}

Polynomial Symbols::loaded(uint32_t origin, Time birth) {
  return find({.kind = Definition::Kind::loaded, .origin = origin}, birth);
}

Polynomial Symbols::minimum(const Polynomial& left, const Polynomial& right) {
  if (const std::optional<int64_t> difference = (left - right).constant()) {
    return *difference < 0 ? left : right;
  }
  return derive(Definition::Kind::minimum, {std::min(left, right), std::max(left, right)});
}

Polynomial Symbols::maximum(const Polynomial& left, const Polynomial& right) {
  if (const std::optional<int64_t> difference = (left - right).constant()) {
    return *difference > 0 ? left : right;
  }
  return derive(Definition::Kind::maximum, {std::min(left, right), std::max(left, right)});
}

Polynomial Symbols::quotient(const Polynomial& dividend, const Polynomial& divisor) {
  const std::optional<int64_t> number = dividend.constant();
  if (const int64_t by = divisor.constant().value_or(0); by != 0 && number) {
    return *number / by;
  }
  const std::optional<Polynomial> exact = dividend.exactly_divided_by(divisor);
  return exact ? *exact : derive(Definition::Kind::quotient, {dividend, divisor});
}

Polynomial Symbols::remainder(const Polynomial& dividend, const Polynomial& divisor) {
  const std::optional<int64_t> number = dividend.constant();
  if (const int64_t by = divisor.constant().value_or(0); by != 0 && number) {
    return *number % by;
  }
  return derive(Definition::Kind::remainder, {dividend, divisor});
}

// A test and its opposite share a symbol.
Polynomial Symbols::is_not_negative(const Polynomial& value) {
  if (const std::optional<int64_t> number = value.constant()) {
    return *number >= 0 ? 1 : 0;
  }
  if (!value.is_lost() && value.terms()[0].coefficient < 0) {
    return 1 - is_not_negative(-1 - value);
  }
  return derive(Definition::Kind::is_not_negative, {value});
}

Polynomial Symbols::is_zero(const Polynomial& value) {
  if (const std::optional<int64_t> number = value.constant()) {
    return *number == 0 ? 1 : 0;
  }
  if (is_truth(value)) {
    return 1 - value;
  }
  const bool is_negated = !value.is_lost() && value.terms()[0].coefficient < 0;
  return derive(Definition::Kind::is_zero, {is_negated ? 0 - value : value});
}

Polynomial Symbols::truth_of(const Polynomial& value) {
  return 1 - is_zero(value);
}

Polynomial Symbols::both(const Polynomial& left, const Polynomial& right) {
  return left.constant() || right.constant() ? left * right
                                             : derive(Definition::Kind::both, {left, right});
}

bool Symbols::is_truth(const Polynomial& value) const {
  const Symbol symbol = value.greatest();
  return definition_of(symbol).kind >= Definition::Kind::is_not_negative &&
         (value == Polynomial(symbol) || value == 1 - Polynomial(symbol));
}

void Symbols::add_facts(const Polynomial& truth, Facts& facts) const {
  if (!is_truth(truth)) {
    return;
  }
  facts.push_back(truth - 1);
  const bool holds = truth.as_symbol() != Symbol::absent;
  const auto& [kind, parts, origin] = definition_of(truth.greatest());
  if (kind == Definition::Kind::is_not_negative) {
    facts.push_back(holds ? parts[0] : -1 - parts[0]);
  } else if (kind == Definition::Kind::is_zero && holds) {
    facts.push_back(parts[0]);
    facts.push_back(0 - parts[0]);
  } else if (constexpr size_t most_facts = 64; holds && facts.size() < most_facts) {
    add_facts(parts[0], facts);
    add_facts(parts[1], facts);
  }
}

Polynomial in_later_iteration(const Polynomial& value, Time loop_start) {
  if (value.birth() < loop_start) {
    return value;
  }
  return value.renamed([&](Symbol symbol) {
    const Time birth = birth_of(symbol);
    return birth >= loop_start ? make_symbol(birth | later_mark, static_cast<uint32_t>(symbol))
                               : symbol;
  });
}

}  // namespace limn::summary::loops
