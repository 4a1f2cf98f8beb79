#pragma once

#include <deque>
#include <map>

#include "summary/loops/algebra/polynomial.h"

namespace limn::summary::loops {

// Each is known to be at least 0.
using Facts = std::vector<Polynomial>;

// What is known of a symbol wherever it is used.
struct Definition {
  enum class Kind : uint8_t {
    unknown,
    counter,  // The number of a loop's iterations that are done.
    loaded,   // It is what some memory holds. `origin` says which.
    one_of,
    minimum,
    maximum,
    quotient,  // As in C and Fortran, it is rounded towards 0.
    remainder,
    // These are 1 or 0.
    is_not_negative,
    is_zero,
    both,
  };

  Kind kind = Kind::unknown;
  std::vector<Polynomial> parts;
  uint32_t origin = 0;

  auto operator<=>(const Definition&) const = default;
};

// Makes symbols. The same operation on the same values gives the same one.
class Symbols {
 public:
  // Each call gives another.
  Polynomial add(Time birth, Definition definition = {});

  Polynomial loaded(uint32_t origin, Time birth);
  Polynomial minimum(const Polynomial& left, const Polynomial& right);
  Polynomial maximum(const Polynomial& left, const Polynomial& right);
  Polynomial quotient(const Polynomial& dividend, const Polynomial& divisor);
  Polynomial remainder(const Polynomial& dividend, const Polynomial& divisor);

  // These give truth values.
  Polynomial is_not_negative(const Polynomial& value);
  Polynomial is_zero(const Polynomial& value);
  Polynomial truth_of(const Polynomial& value);
  Polynomial both(const Polynomial& left, const Polynomial& right);

  // Adds what follows if a truth value is 1.
  void add_facts(const Polynomial& truth, Facts& facts) const;

  // It is the same for a symbol's copy in a later iteration.
  const Definition& definition_of(Symbol symbol) const;

 private:
  Polynomial find(Definition definition, Time birth);
  Polynomial derive(Definition::Kind kind, std::vector<Polynomial> parts);
  bool is_truth(const Polynomial& value) const;

  std::deque<Definition> definitions_{1};
  std::map<std::pair<Definition, Time>, Symbol> known_;
};

// Comparing two iterations of a loop takes a second copy of each symbol that is born in it.
constexpr Time later_mark = Time{1} << 31;

Polynomial in_later_iteration(const Polynomial& value, Time loop_start);

inline bool is_of_later_iteration(Symbol symbol) {
  return (birth_of(symbol) & later_mark) != 0;
}

}  // namespace limn::summary::loops
