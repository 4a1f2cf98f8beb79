// Two accesses meet only if each pair of their subscripts is equal. That gives equations in the
// counters of two iterations, and the accesses are independent if those have no solution.

#include "summary/loops/dependence.h"

#include <algorithm>

#include "summary/loops/replay/indexing.h"
#include "summary/loops/replay/regions.h"

namespace limn::summary::loops {

struct DependenceTest::Equations {
  Facts zeros;  // Each is 0 where the accesses meet.
  // So many of the first only choose among pointers, which may lead to the same memory anyway.
  size_t choosing_count = 0;
  bool is_exact = true;  // They meet wherever all are 0.
};

namespace {

// Returns the first element of an array that has the same shape.
Step first_element_like(Step element) {
  for (Subscript& each : element.subscripts) {
    each.first = each.last = 0;
    each.may_overflow = false;
  }
  return element;
}

using Steps = std::vector<const Step*>;  // The next comes last.

// Returns the steps that follow the storage, or all that follow the root.
Steps steps_of(const Path* path, bool has_storage) {
  Steps steps;
  for (; path->parent != nullptr && (has_storage || path != path->last_target);
       path = path->parent) {
    steps.push_back(path->step);
  }
  return steps;
}

// Returns null if the next step is no element.
const Step* take_element(Steps& steps) {
  const Step* next =
      !steps.empty() && steps.back()->kind == Step::Kind::element ? steps.back() : nullptr;
  steps.resize(steps.size() - (next != nullptr ? 1 : 0));
  return next;
}

}  // namespace

const Prover& DependenceTest::prover_for(const Scope* earlier, const Scope* later) {
  const auto [found, is_new] =
      provers_.try_emplace({earlier, later}, history_.symbols, loop_.start);
  if (is_new) {
    const Polynomial counter(loop_.counter);
    found->second.assume(in_later_iteration(counter, loop_.start) - counter - 1);
    assume_scope(earlier, found->second);
    assume_scope(later, found->second, loop_.start);
  }
  return found->second;
}

bool DependenceTest::is_in_bounds(const Subscript& subscript, const Scope* scope) {
  const auto [found, is_new] = in_bounds_.try_emplace({scope, &subscript});
  if (is_new) {
    found->second = stays_in_bounds(subscript, history_.prover_for(scope));
  }
  return found->second;
}

// A subscript that may leave its row is compared together with all the slower ones.
void DependenceTest::add_subscripts(const Step& one, const Step& other, const Event& earlier,
                                    const Event& later, Equations& equations) {
  std::span<const Subscript> first = one.subscripts;
  std::span<const Subscript> second = other.subscripts;
  const auto add = [&](const Subscript& left, const Subscript& right) {
    equations.zeros.push_back(left.first - in_later_iteration(right.first, loop_.start));
  };
  while (have_same_shape(one, other) && first.size() > 1 &&
         first.back().extent->birth() < loop_.start && is_in_bounds(first.back(), earlier.scope) &&
         is_in_bounds(second.back(), later.scope)) {
    add(first.back(), second.back());
    first = first.first(first.size() - 1);
    second = second.first(second.size() - 1);
  }
  const std::optional<Subscript> left = flattened(first);
  const std::optional<Subscript> right = flattened(second);
  if (left && right) {
    add(*left, *right);
  } else {
    equations.is_exact = false;
  }
}

// Where only one has subscripts, the other means the first element. Returns whether they can be
// compared at all.
bool DependenceTest::add_elements(const Step* one, const Step* other, const Event& earlier,
                                  const Event& later, Equations& equations) {
  if ((one == nullptr && earlier.is_guess) || (other == nullptr && later.is_guess)) {
    return false;
  }
  const Step& first =
      one != nullptr ? *one : first_elements_.emplace_back(first_element_like(*other));
  const Step& second =
      other != nullptr ? *other : first_elements_.emplace_back(first_element_like(*one));
  if (!have_same_size(first, second) || first.size.birth() >= loop_.start) {
    return false;
  }
  add_subscripts(first, second, earlier, later, equations);
  return true;
}

DependenceTest::Equations DependenceTest::equations_of(const Event& earlier, const Event& later) {
  const bool has_storage = earlier.path->storage == later.path->storage;
  const Path* cast = cast_in(earlier.path);
  if (cast != cast_in(later.path) || (cast != nullptr && cast->birth >= loop_.start)) {
    return {.is_exact = false};
  }
  Steps left = steps_of(earlier.path, has_storage);
  Steps right = steps_of(later.path, has_storage);
  Equations equations{.is_exact = !earlier.is_guess && !later.is_guess};
  while (true) {
    const Step* one = take_element(left);
    const Step* other = take_element(right);
    if ((one != nullptr || other != nullptr) &&
        !add_elements(one, other, earlier, later, equations)) {
      return {.is_exact = false};
    }
    if (left.empty() || right.empty()) {
      break;
    }
    const Step& step = *left.back();
    if (step != *right.back() || step.version >= loop_.start) {
      // A pointer that changes says nothing of where it leads. Members of a union overlap anyhow.
      return step.kind == Step::Kind::target ? Equations{.is_exact = false} : equations;
    }
    left.pop_back();
    right.pop_back();
    if (step.kind == Step::Kind::target && !step.is_restricted) {
      equations.choosing_count = equations.zeros.size();
    }
  }
  return equations;
}

// Returns the magnitudes, other than 1, of what the counters are multiplied by.
std::set<Polynomial> DependenceTest::strides_in(const Polynomial& equation,
                                                const Prover& prover) const {
  std::set<Polynomial> strides;
  for (const Symbol symbol : equation.symbols()) {
    Polynomial stride = equation.coefficient_of(symbol);
    const bool is_stepped = birth_of(symbol) >= loop_.start || prover.is_counter(symbol);
    if (is_stepped && stride.birth() < loop_.start && !stride.terms().empty()) {
      strides.insert(stride.terms()[0].coefficient < 0 ? 0 - stride : stride);
    }
  }
  strides.erase(1);
  return strides;
}

// `n * q + r = 0` is `q = 0` and `r = 0`, if `r` is smaller than `n`. That is how a subscript such
// as `i * n + j` falls apart into those of two dimensions.
void DependenceTest::split(const Polynomial& equation, const Prover& prover, Facts& parts,
                           int depth) const {
  constexpr int most_dimensions = 6;
  const std::set<Polynomial> strides =
      depth < most_dimensions ? strides_in(equation, prover) : std::set<Polynomial>();
  for (const Polynomial& stride : strides) {
    const int64_t rows =
        floor_quotient(equation.constant_term(), stride.constant().value_or(INT64_MAX));
    const Polynomial whole_rows = stride.constant() ? stride * rows : 0;
    const auto [quotient, remainder] = (equation - whole_rows).divided_by(stride);
    for (const int64_t carry : {0, 1, -1}) {
      const Polynomial rest = remainder - (stride * carry);
      if (rest != 0 && prover.is_at_most(rest + 1, stride) && prover.is_at_most(1 - rest, stride)) {
        split(quotient + carry + (stride.constant() ? rows : 0), prover, parts, depth + 1);
        split(rest, prover, parts, depth + 1);
        return;
      }
    }
  }
  // Neither a loop's step nor a stride that is shown to be positive is 0.
  for (const Polynomial& stride : strides) {
    const std::optional<Polynomial> quotient = equation.exactly_divided_by(stride);
    const bool has_step =
        stride.exactly_divided_by(loop_.step).value_or(0).constant().value_or(0) != 0;
    if (quotient && (has_step || prover.is_at_most(1, stride))) {
      split(*quotient, prover, parts, depth + 1);
      return;
    }
  }
  parts.push_back(equation);
}

bool DependenceTest::has_no_solution(std::span<const Polynomial> equations, const Prover& prover) {
  const auto is_never_zero = [&](const Polynomial& each) {
    const int64_t factor = each.common_factor();
    return (factor > 1 && each.constant_term() % factor != 0) || prover.is_at_most(1, each) ||
           prover.is_at_most(each, -1);
  };
  if (prover.is_contradictory() || std::ranges::any_of(equations, is_never_zero)) {
    return true;
  }
  Prover together = prover;
  for (const Polynomial& each : equations) {
    together.assume(each);
    together.assume(0 - each);
  }
  return together.is_contradictory();
}

// Returns whether the failure to refute it shows that it has a solution.
bool DependenceTest::is_understood(const Polynomial& equation, const Prover& prover) const {
  return equation.is_linear() && std::ranges::all_of(equation.symbols(), [&](Symbol symbol) {
           return prover.is_counter(symbol) ||
                  (birth_of(symbol) < loop_.start && prover.mentions(symbol));
         });
}

DependenceTest::Result DependenceTest::solve(const Equations& equations,
                                             const Prover& prover) const {
  const auto split_all = [&](std::span<const Polynomial> zeros) {
    Facts parts;
    for (const Polynomial& each : zeros) {
      split(each, prover, parts, 0);
    }
    return parts;
  };
  const auto deciding = std::span(equations.zeros).subspan(equations.choosing_count);
  if (has_no_solution(deciding, prover) || has_no_solution(split_all(deciding), prover)) {
    return Result::never;
  }
  const Facts all = split_all(equations.zeros);
  if (equations.choosing_count != 0 && has_no_solution(all, prover)) {
    return Result::if_rows_overlap;
  }
  const auto is_plain = [&](const Polynomial& each) { return is_understood(each, prover); };
  const bool is_one_place =
      std::ranges::all_of(all, [](const Polynomial& each) { return each == 0; });
  const bool is_sure =
      is_one_place || (std::ranges::all_of(all, is_plain) && !prover.has_loose_facts());
  return equations.is_exact && is_sure ? Result::surely : Result::perhaps;
}

// Returns the variables that a counter is multiplied by, such as the `n` of `i * (n + 4)`, unless
// they are known not to be negative.
std::vector<Symbol> DependenceTest::lengths_in(const Equations& equations,
                                               const Prover& prover) const {
  std::vector<Symbol> lengths;
  for (const Polynomial& equation : equations.zeros) {
    for (const Symbol counter : equation.symbols()) {
      for (const Symbol factor : prover.is_counter(counter)
                                     ? equation.coefficient_of(counter).symbols()
                                     : std::vector<Symbol>()) {
        if (can_name_(factor) && !prover.is_at_most(0, Polynomial(factor)) &&
            !contains(lengths, factor)) {
          lengths.push_back(factor);
        }
      }
    }
  }
  return lengths;
}

DependenceTest::Result DependenceTest::test(const Event& earlier, const Event& later) {
  const Equations equations = equations_of(earlier, later);
  const Prover& prover = prover_for(earlier.scope, later.scope);
  const Result result = solve(equations, prover);
  const std::vector<Symbol> lengths =
      result == Result::perhaps ? lengths_in(equations, prover) : std::vector<Symbol>();
  if (lengths.empty()) {
    return result;
  }
  Prover assuming = prover;
  for (const Symbol each : lengths) {
    assuming.assume(Polynomial(each));
  }
  if (assuming.is_contradictory() || solve(equations, assuming) != Result::never) {
    return result;
  }
  assumed_lengths_.insert(lengths.begin(), lengths.end());
  return Result::never;
}

}  // namespace limn::summary::loops
