#pragma once

#include <cstdint>
#include <queue>
#include <span>
#include <vector>

namespace limn::engine {

// Which parts of programs come before which others, by the atomics between them. It is a graph
// whose nodes are numbered from 1 in the order of time. A clock for each program would take room
// for all pairs of programs; this is searched only when two of them touch one element.
class Order {
 public:
  using Node = uint32_t;

  // Returns a new node that comes after the given ones, of which 0 is none.
  Node add(std::span<const Node> before);

  // Questions are about one node at a time. The search goes on from where it was if the new node
  // comes after the last one, as a program's next does.
  void look_from(Node node, bool follows_last);
  bool comes_before(Node earlier);

 private:
  struct Visit {
    uint32_t search = 0;  // It is the last that has reached the node.
    Node from = 0;
    Node shortcut = 0;  // This comes before the node. It spares the next program a long chain.
  };

  void reach(Node node, Node from);

  std::vector<size_t> ends_{0};  // Where each node's edges end.
  std::vector<Node> edges_;
  std::vector<Visit> visits_{1};
  uint32_t search_ = 0;
  uint64_t credit_ = 0;
  std::priority_queue<Node> frontier_;
};

}  // namespace limn::engine
