#include "launch/checks/order.h"

namespace limn::engine {

Order::Node Order::add(std::span<const Node> before) {
  edges_.insert(edges_.end(), before.begin(), before.end());
  ends_.push_back(edges_.size());
  visits_.emplace_back();
  return ends_.size() - 1;
}

void Order::reach(Node node, Node from) {
  if (Visit& visit = visits_[node]; node != 0 && visit.search != search_) {
    visit.search = search_;
    visit.from = from;
    frontier_.push(node);
    ++credit_;
  }
}

void Order::look_from(Node node, bool follows_last) {
  if (!follows_last) {
    ++search_;
    frontier_ = {};
  }
  reach(node, 0);
}

// Edges lead only to lower numbers, so nodes below `earlier` can wait for a later question.
bool Order::comes_before(Node earlier) {
  const auto is_reached = [&] { return visits_[earlier].search == search_; };
  if (is_reached()) {
    return true;
  }
  while (!is_reached() && !frontier_.empty() && frontier_.top() > earlier) {
    const Node node = frontier_.top();
    frontier_.pop();
    reach(visits_[node].shortcut, node);
    for (size_t edge = ends_[node - 1]; edge < ends_[node]; ++edge) {
      reach(edges_[edge], node);
    }
  }
  if (!is_reached()) {
    return false;
  }
  // Making shortcuts may cost no more than the searches have.
  for (Node node = visits_[earlier].from; node != 0 && credit_ != 0; node = visits_[node].from) {
    --credit_;
    visits_[node].shortcut = earlier;
  }
  return true;
}

}  // namespace limn::engine
