#include "launch/checks/order.h"

namespace limn::engine {

Order::Node Order::add(std::span<const Node> before) {
  edges_.insert(edges_.end(), before.begin(), before.end());
  ends_.push_back(edges_.size());
  reached_by_.push_back(0);
  return ends_.size() - 1;
}

void Order::reach(Node node) {
  if (node != 0 && reached_by_[node] != search_) {
    reached_by_[node] = search_;
    frontier_.push(node);
  }
}

void Order::look_from(Node node, bool follows_last) {
  if (!follows_last) {
    ++search_;
    frontier_ = {};
  }
  reach(node);
}

// Edges lead only to lower numbers, so nodes below `earlier` can wait for a later question.
bool Order::comes_before(Node earlier) {
  while (reached_by_[earlier] != search_ && !frontier_.empty() && frontier_.top() > earlier) {
    const Node node = frontier_.top();
    frontier_.pop();
    for (size_t edge = ends_[node - 1]; edge < ends_[node]; ++edge) {
      reach(edges_[edge]);
    }
  }
  return reached_by_[earlier] == search_;
}

}  // namespace limn::engine
