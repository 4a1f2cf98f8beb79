#pragma once

#include "summary/loops/replay/history.h"

namespace limn::summary::loops {

// Says whether two accesses of a loop may touch the same memory in different iterations.
class DependenceTest {
 public:
  enum class Result : uint8_t {
    never,
    if_rows_overlap,  // Only if different pointers of an array of them lead to the same memory.
    perhaps,
    surely,  // They do, for some values of what the loop takes from outside.
  };

  // The first two outlive it. The third says which symbols an assumption can speak of.
  DependenceTest(const History& history, const LoopRun& loop, std::function<bool(Symbol)> can_name)
      : history_(history), loop_(loop), can_name_(std::move(can_name)) {}

  // If their storages differ, those are taken to start at the same place.
  Result test(const Event& earlier, const Event& later);

  // Some results so far hold only if these are not negative.
  const std::set<Symbol>& assumed_lengths() const { return assumed_lengths_; }

 private:
  struct Equations;

  const Prover& prover_for(const Scope* earlier, const Scope* later);
  bool is_in_bounds(const Subscript& subscript, const Scope* scope);
  void add_subscripts(const Step& one, const Step& other, const Event& earlier, const Event& later,
                      Equations& equations);
  bool add_elements(const Step* one, const Step* other, const Event& earlier, const Event& later,
                    Equations& equations);
  Equations equations_of(const Event& earlier, const Event& later);
  std::set<Polynomial> strides_in(const Polynomial& equation, const Prover& prover) const;
  void split(const Polynomial& equation, const Prover& prover, Facts& parts, int depth) const;
  static bool has_no_solution(std::span<const Polynomial> equations, const Prover& prover);
  bool is_understood(const Polynomial& equation, const Prover& prover) const;
  Result solve(const Equations& equations, const Prover& prover) const;
  std::vector<Symbol> lengths_in(const Equations& equations, const Prover& prover) const;

  const History& history_;
  const LoopRun& loop_;
  std::function<bool(Symbol)> can_name_;
  std::set<Symbol> assumed_lengths_;
  std::map<std::pair<const Scope*, const Scope*>, Prover> provers_;
  std::map<std::pair<const Scope*, const Subscript*>, bool> in_bounds_;
  std::deque<Step> first_elements_;
};

}  // namespace limn::summary::loops
