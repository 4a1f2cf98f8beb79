#include "debug/thread_stacks.h"

#include <algorithm>
#include <compare>

#include "debug/trace_text.h"

namespace limn::debug {
namespace {

std::strong_ordering compare_stacks(const ThreadStack& left, const ThreadStack& right) {
  if (left.state != right.state) {
    return left.state <=> right.state;
  }
  const Trace first = Trace::of(left.trace);
  const Trace second = Trace::of(right.trace);
  if (first.ending != second.ending) {
    return first.ending <=> second.ending;
  }
  return std::lexicographical_compare_three_way(first.addresses.begin(), first.addresses.end(),
                                                second.addresses.begin(), second.addresses.end());
}

}  // namespace

std::span<const ThreadGroup> group_threads(std::span<const ThreadStack> threads, Arena& arena) {
  const std::span<const ThreadStack*> sorted = arena.make_array<const ThreadStack*>(threads.size());
  const std::span<ThreadGroup> groups = arena.make_array<ThreadGroup>(sorted.size());
  if (groups.empty()) {
    return {};
  }
  std::ranges::transform(threads, sorted.begin(), [](const ThreadStack& each) { return &each; });
  std::ranges::sort(sorted, [](const ThreadStack* left, const ThreadStack* right) {
    const std::strong_ordering order = compare_stacks(*left, *right);
    return std::is_eq(order) ? left < right : std::is_lt(order);
  });
  size_t count = 0;
  for (size_t start = 0, end = 1; start < sorted.size(); ++end) {
    if (end == sorted.size() || std::is_neq(compare_stacks(*sorted[start], *sorted[end]))) {
      groups[count++] = sorted.subspan(start, end - start);
      start = end;
    }
  }
  std::ranges::sort(groups.first(count), {}, [](ThreadGroup group) { return group.front(); });
  return groups.first(count);
}

// A name stands once, after the last of the neighbours that have it.
void write_thread_heading(Sink& out, ThreadGroup group, const Palette& palette) {
  out += group.size() == 1 ? "thread " : "threads ";
  for (size_t i = 0; i < group.size(); ++i) {
    const bool is_last = i + 1 == group.size();
    const std::string_view name = group[i]->name.view();
    append_decimal(out, static_cast<uint64_t>(group[i]->id));
    if (!name.empty() && (is_last || name != group[i + 1]->name.view())) {
      out += " (";
      append_printable(out, name);
      out += ')';
    }
    out += is_last ? ":\n" : ", ";
  }
  if (group.front()->state == ThreadState::blocks_signals) {
    write_remark(out, "the stack is unknown: signals are blocked", palette);
  } else if (group.front()->state == ThreadState::silent) {
    write_remark(out, "the stack is unknown: no answer came in time", palette);
  }
}

void write_unlisted_threads(Sink& out) {
  out += "other threads are unknown: they could not be listed\n";
}

}  // namespace limn::debug
