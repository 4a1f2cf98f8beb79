#include "trace/import/formats/snitch/sequencer.h"

#include <algorithm>
#include <utility>

namespace limn::trace {

void SnitchSequencer::add_instruction(Address pc, uint32_t bits) {
  if (of_each_.length != 0) {
    --of_each_.length;
    announced_.push_back({.length = 1, .repeats = of_each_.repeats});
  }
  entries_.push_back({.issue = {.pc = pc, .bits = bits}, .loops = std::exchange(announced_, {})});
}

// The top 12 bits are one less than the loop's length.
void SnitchSequencer::add_loop(uint32_t bits, uint64_t repeats) {
  constexpr uint32_t is_outer = 1 << 7;
  const Loop loop{.length = (bits >> 20) + 1, .repeats = repeats};
  if ((bits & is_outer) != 0) {
    announced_.push_back(loop);
  } else {
    of_each_ = loop;
  }
}

std::optional<SnitchSequencer::Issue> SnitchSequencer::take_issue() {
  if (next_ == entries_.size()) {
    return std::nullopt;
  }
  Entry& entry = entries_[next_];
  const size_t running = std::ranges::count(open_, next_, &Loop::start);
  for (size_t index = running; index < entry.loops.size(); ++index) {
    open_.push_back(entry.loops[index]);
    open_.back().start = next_;
  }
  const Issue issue = entry.issue;
  entry.issue.is_repeat = true;
  ++next_;
  while (!open_.empty() && next_ >= open_.back().start + open_.back().length) {
    if (open_.back().repeats != 0) {
      --open_.back().repeats;
      next_ = open_.back().start;
      break;
    }
    open_.pop_back();
  }
  if (open_.empty()) {
    entries_.erase(entries_.begin(),
                   entries_.begin() + static_cast<ptrdiff_t>(std::exchange(next_, 0)));
  }
  return issue;
}

}  // namespace limn::trace
