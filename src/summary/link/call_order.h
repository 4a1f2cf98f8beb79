#pragma once

#include <set>

#include "summary/program.h"

namespace limn::summary {

// Goes through the functions again and again, callees first, for as long as any is waiting.
class CallOrder {
 public:
  explicit CallOrder(const Program& program);

  // Calls `visit` for each function, and then for each that is made to wait.
  template <typename Visit>
  void run(Visit visit) {
    for (Index rank = 0; rank < order_.size(); ++rank) {
      waiting_.insert(waiting_.end(), rank);
    }
    is_waiting_.assign(order_.size(), true);
    // In rounds, so that a function with many callees waits for all of them.
    for (Index rank = 0; !waiting_.empty();) {
      const auto next = waiting_.lower_bound(rank);
      rank = waiting_.extract(next != waiting_.end() ? next : waiting_.begin()).value();
      is_waiting_[order_[rank]] = false;
      visit(order_[rank++]);
    }
  }

  void revisit(Index function);
  void revisit_callers(Index function);

  // Returns whether it was waiting.
  bool stop_waiting(Index function);

 private:
  std::vector<std::vector<Index>> callers_;
  std::vector<Index> order_;
  std::vector<Index> ranks_;      // By function: its place in `order_`.
  std::vector<bool> is_waiting_;  // By function.
  std::set<Index> waiting_;       // Ranks.
};

}  // namespace limn::summary
