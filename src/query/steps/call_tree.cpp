#include "query/steps/call_tree.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/host/parallel.h"
#include "base/host/text.h"
#include "query/inquiry.h"
#include "query/steps/signatures.h"

namespace limn::query {
namespace {

// The calls within so many are shown as one.
constexpr size_t most_counted_calls = 64;
constexpr uint64_t least_share_of_a_node = 10'000;

// Counts the steps of some chunks by their sites and their open calls. It is for one thread.
class StackCounter {
 public:
  // Stack 0 has no calls.
  struct CountedStack {
    uint32_t caller = 0;
    const trace::Site* call = nullptr;  // Null stands for the calls that are too deep.
  };

  struct Leaf {
    uint32_t stack = 0;
    const trace::Site* site = nullptr;
    uint64_t count = 0;
    std::pair<TileId, uint64_t> first;  // A tile and its step.
  };

  explicit StackCounter(const trace::Store& store)
      : store_(store), last_leaves_(store.catalog().sites().size()) {}

  const std::vector<CountedStack>& stacks() const { return stacks_; }
  const std::unordered_map<uint64_t, Leaf>& leaves() const { return leaves_; }

  // A site mostly runs again under the same stack, so its last leaf saves the lookup.
  void add(const trace::Chunk& chunk) {
    Inquiry::advance(chunk.summary.count);
    trace::ChunkReader reader(store_, chunk);
    std::pair<size_t, uint64_t> last_call = {SIZE_MAX, 0};
    uint32_t stack = 0;
    while (const trace::Site* site = reader.next_site()) {
      const trace::CallStack& calls = reader.state().calls();
      const std::pair call = {calls.depth(), calls.inner().empty() ? 0 : calls.inner().back().step};
      if (call != std::exchange(last_call, call)) {
        stack = stack_for(calls);
      }
      const std::pair here = {chunk.summary.tile, reader.state().next_number() - 1};
      Leaf*& leaf = last_leaves_[site->id];
      if (leaf == nullptr || leaf->stack != stack) {
        const Leaf fresh{.stack = stack, .site = site, .first = here};
        leaf = &leaves_.try_emplace(uint64_t{stack} << 32 | site->id, fresh).first->second;
      }
      ++leaf->count;
      leaf->first = std::min(leaf->first, here);
    }
  }

 private:
  uint32_t stack_for(const trace::CallStack& calls) {
    const size_t count =
        calls.outer_count() != 0 ? 0 : std::min(calls.inner().size(), most_counted_calls);
    uint32_t stack = 0;
    for (size_t depth = 0; depth < count; ++depth) {
      const trace::Site* call = calls.inner()[depth].site;
      uint32_t& last = last_stacks_[depth];
      if (stacks_[last].caller != stack || stacks_[last].call != call) {
        last = stack_within(stack, call);
      }
      stack = last;
    }
    return count < calls.depth() ? stack_within(stack, nullptr) : stack;
  }

  uint32_t stack_within(uint32_t caller, const trace::Site* call) {
    const auto [found, is_new] = stack_numbers_.try_emplace({caller, call}, stacks_.size());
    if (is_new) {
      stacks_.push_back({.caller = caller, .call = call});
    }
    return found->second;
  }

  const trace::Store& store_;
  std::vector<CountedStack> stacks_ = {{}};  // Each comes after its caller.
  std::map<std::pair<uint32_t, const trace::Site*>, uint32_t> stack_numbers_;
  std::array<uint32_t, most_counted_calls> last_stacks_{};  // By depth.
  std::unordered_map<uint64_t, Leaf> leaves_;
  std::vector<Leaf*> last_leaves_;  // By site.
};

// Merges the stacks that name the same functions.
class CallTreeMaker {
 public:
  explicit CallTreeMaker(std::vector<std::vector<SourceLocation>> frames)
      : frames_(std::move(frames)) {}

  void add(const StackCounter& counter) {
    std::vector<size_t> branch_by_stack = {0};
    branch_by_stack.reserve(counter.stacks().size());
    for (const auto& [caller, call] : std::span(counter.stacks()).subspan(1)) {
      const size_t outer = branch_by_stack[caller];
      const trace::Site* outer_call = counter.stacks()[caller].call;
      branch_by_stack.push_back(call != nullptr ? branch_for(outer, outer_call, *call)
                                                : branch_for(outer, "(deeper calls)", false));
    }
    for (const auto& [key, leaf] : counter.leaves()) {
      const trace::Site* call = counter.stacks()[leaf.stack].call;
      add_leaf(branch_for(branch_by_stack[leaf.stack], call, *leaf.site), leaf);
    }
  }

  std::vector<CallNode> list() const {
    std::vector<CallNode> nodes;
    list_within(branches_[0], nodes);
    return nodes;
  }

 private:
  struct Branch {
    CallNode node;
    size_t parent = 0;
    std::map<std::pair<std::string, bool>, size_t> children;
  };

  size_t branch_for(size_t parent, std::string_view function, bool is_inlined) {
    const auto [found, is_new] = branches_[parent].children.try_emplace(
        {std::string(function), is_inlined}, branches_.size());
    const size_t index = found->second;
    if (is_new) {
      const size_t depth = parent == 0 ? 0 : branches_[parent].node.depth + 1;
      branches_.push_back(
          {.node = {.function = std::string(function), .is_inlined = is_inlined, .depth = depth},
           .parent = parent});
    }
    return index;
  }

  // `call` has led to the function that has the site, and may be null.
  size_t branch_for(size_t parent, const trace::Site* call, const trace::Site& site) {
    const std::vector<SourceLocation>& frames = frames_[site.id];
    if (frames.empty() || frames.back().function.empty()) {
      return branch_for(parent, call != nullptr ? "(called at " + to_hex(call->address) + ")" : "",
                        false);
    }
    for (size_t index = frames.size(); index-- > 0;) {
      parent = branch_for(parent, frames[index].function, index + 1 != frames.size());
    }
    return parent;
  }

  void add_leaf(size_t index, const StackCounter::Leaf& leaf) {
    branches_[index].node.own_count += leaf.count;
    total_ += leaf.count;
    for (size_t frame = 0; index != 0; index = branches_[index].parent, ++frame) {
      CallNode& node = branches_[index].node;
      if (node.count == 0 || leaf.first < std::pair(node.tile, node.first.step)) {
        node.tile = leaf.first.first;
        node.first = {.step = leaf.first.second, .frame = frame};
      }
      node.count += leaf.count;
    }
  }

  void list_within(const Branch& branch, std::vector<CallNode>& nodes) const {
    std::multimap<uint64_t, const Branch*, std::greater<>> by_count;
    for (const auto& [name, index] : branch.children) {
      by_count.emplace(branches_[index].node.count, &branches_[index]);
    }
    for (const auto& [count, child] : by_count) {
      if (count > total_ / least_share_of_a_node) {
        nodes.push_back(child->node);
        list_within(*child, nodes);
      }
    }
  }

  std::vector<std::vector<SourceLocation>> frames_;  // By site.
  std::vector<Branch> branches_ = {{}};              // The first is the root.
  uint64_t total_ = 0;
};

// A call that was left out of the trace takes the tile of a step within it.
void note_runners(const StackCounter& counter, std::vector<std::optional<TileId>>& runners) {
  for (const auto& [key, leaf] : counter.leaves()) {
    runners[leaf.site->id] = leaf.first.first;
    for (uint32_t stack = leaf.stack; stack != 0; stack = counter.stacks()[stack].caller) {
      if (const trace::Site* call = counter.stacks()[stack].call) {
        runners[call->id] = leaf.first.first;
      }
    }
  }
}

}  // namespace

std::vector<CallNode> count_calls(Run& run, std::span<const TileId> tiles) {
  std::vector<const trace::Chunk*> chunks;
  for (const TileId tile : tiles) {
    for (const trace::Chunk& chunk : run.trace_of(tile)->chunks) {
      chunks.push_back(&chunk);
    }
  }
  std::vector<StackCounter> counters(worker_count(), StackCounter(run.store()));
  Inquiry::in_parallel(chunks.size(),
                       [&](size_t index, size_t worker) { counters[worker].add(*chunks[index]); });
  std::vector<std::optional<TileId>> runners(run.catalog().sites().size());
  for (const StackCounter& counter : counters) {
    note_runners(counter, runners);
  }
  CallTreeMaker maker(tell_overloads_apart(run, runners));
  for (const StackCounter& counter : counters) {
    maker.add(counter);
  }
  return maker.list();
}

}  // namespace limn::query
