#include "summary/link/call_order.h"

#include <algorithm>

namespace limn::summary {
namespace {

// A function comes after those that it calls, unless they call it too.
std::vector<Index> order_callees_first(const std::vector<std::vector<Index>>& callers) {
  std::vector<Index> order;
  std::vector<bool> is_seen(callers.size());
  std::vector<std::pair<Index, size_t>> path;  // With how many of its callers are done.
  const auto enter = [&](Index function) {
    if (!is_seen[function]) {
      is_seen[function] = true;
      path.emplace_back(function, 0);
    }
  };
  for (Index start = 0; start < callers.size(); ++start) {
    for (enter(start); !path.empty();) {
      auto& [function, done] = path.back();
      if (done < callers[function].size()) {
        enter(callers[function][done++]);
      } else {
        order.push_back(function);
        path.pop_back();
      }
    }
  }
  std::ranges::reverse(order);
  return order;
}

}  // namespace

CallOrder::CallOrder(const Program& program)
    : callers_(list_callers(program)),
      order_(order_callees_first(callers_)),
      ranks_(order_.size()) {
  for (Index rank = 0; rank < order_.size(); ++rank) {
    ranks_[order_[rank]] = rank;
  }
}

void CallOrder::revisit(Index function) {
  if (function != none && !is_waiting_[function]) {
    is_waiting_[function] = true;
    waiting_.insert(ranks_[function]);
  }
}

void CallOrder::revisit_callers(Index function) {
  for (const Index caller : callers_[function]) {
    revisit(caller);
  }
}

bool CallOrder::stop_waiting(Index function) {
  is_waiting_[function] = false;
  return waiting_.erase(ranks_[function]) != 0;
}

}  // namespace limn::summary
