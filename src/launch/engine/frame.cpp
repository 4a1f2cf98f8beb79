#include "launch/engine/frame.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace limn::engine {
namespace {

constexpr size_t frame_alignment = 64;
constexpr size_t steps_in_a_turn = 512;
constexpr uint32_t rounds_of_a_wait = 4;

struct FlawWords {
  std::string_view check;
  std::string_view value;
  std::string_view cause;
};

// They are in the order of `Flaw`.
constexpr auto flaw_words = std::to_array<FlawWords>({
    {},
    {"nan", "a NaN", "this line made it from values that were not NaN"},
    {"uninitialised", "an undefined value",
     "it comes from a masked-off lane of this load, which has no `other`"},
    {"uninitialised", "an uninitialised value",
     "it comes from memory that `empty` made and nothing wrote, read here"},
    {.check = "bounds"},
    {.check = "division"},
});

const FlawWords& words_for(Mark mark) {
  return flaw_words[static_cast<size_t>(flaw_of(mark))];
}

}  // namespace

Frame::Frame(Worker& worker)
    : worker_(worker),
      kernel_(*worker.job.kernel),
      room_(new std::byte[kernel_.frame_size + frame_alignment]),
      memory_(room_.get() + (-reinterpret_cast<uintptr_t>(room_.get()) % frame_alignment)),
      has_marks_(kernel_.storages.size()) {}

void Frame::start(uint32_t program) {
  thread_ = {.program = program};
  next_ = 0;
  note_change();
}

bool Frame::advance() {
  idle_rounds_ = is_waiting() ? 0 : idle_rounds_;
  const std::span<const Step> steps = kernel_.steps;
  for (size_t done = 0; done < steps_in_a_turn && next_ < steps.size() && !is_waiting(); ++done) {
    current_ = next_++;
    for (const uint32_t storage : steps[current_].results) {
      has_marks_[storage] = 0;
    }
    steps[current_].run(*this);
  }
  return next_ == steps.size();
}

bool Frame::is_waiting() const {
  return idle_rounds_ >= rounds_of_a_wait;
}

void Frame::repeat(size_t label) {
  idle_rounds_ += std::exchange(has_polled_, false) ? 1 : 0;
  jump(label);
}

uint64_t Frame::bits_at(const Value& value, uint64_t lane) const {
  uint64_t bits = 0;
  std::memcpy(&bits, lanes(value) + (lane * value.lane_size), value.lane_size);
  return bits;
}

int64_t Frame::number_at(const Value& value, uint64_t lane) const {
  const uint64_t unused = 64 - (8 * value.lane_size);
  return static_cast<int64_t>(bits_at(value, lane) << unused) >> unused;
}

Mark* Frame::add_marks(const Value& value) {
  if (std::exchange(has_marks_[value.storage], 1) == 0) {
    std::fill_n(mark_room(value) - value.first, kernel_.storages[value.storage].count, 0);
  }
  return mark_room(value);
}

void Frame::inherit_marks(const Value& result, const Value& source) {
  if (const Mark* given = marks(source)) {
    Mark* own = add_marks(result);
    std::transform(own, own + result.lanes, given, own,
                   [](Mark left, Mark right) { return std::max(left, right); });
  }
}

Finding Frame::make_finding(std::string_view check, const Value& value, uint64_t lane,
                            std::string text) const {
  Finding finding{.check = check,
                  .site = site(),
                  .program = program(),
                  .lane = value.type.shape,
                  .text = std::move(text)};
  for (size_t axis = finding.lane.size(); axis-- > 0; lane /= value.type.shape[axis]) {
    finding.lane[axis] = lane % value.type.shape[axis];
  }
  return finding;
}

std::optional<uint64_t> Frame::check_use(const Value& value, const uint8_t* mask,
                                         std::string_view use) const {
  const Mark* own = marks(value);
  std::optional<uint64_t> first;
  for (uint64_t lane = 0; own != nullptr && lane < value.lanes; ++lane) {
    if (own[lane] == 0 || (mask != nullptr && mask[lane] == 0)) {
      continue;
    }
    if (flaw_of(own[lane]) < Flaw::bad_index) {
      first = first.value_or(lane);
      continue;
    }
    const bool is_division = flaw_of(own[lane]) == Flaw::zero_divisor;
    Finding finding = make_finding(
        words_for(own[lane]).check, value, lane,
        is_division ? "an integer division by zero" : "an index is outside its tensor");
    finding.cause = {.site = site(), .text = fmt::format("this line {} the result", use)};
    finding.site = site_of(own[lane]);
    throw finding;
  }
  return first;
}

void Frame::warn_of_store(const Value& value, uint64_t lane, Mark mark, Pointer where) {
  const auto [found, is_new] = worker_.warnings.try_emplace({site(), mark});
  if (is_new || program() < found->second.program) {
    const FlawWords& words = words_for(mark);
    const std::string element = job().tensors.describe_element(where);
    found->second = make_finding(words.check, value, lane,
                                 fmt::format("stores {} in {}", words.value, element));
    found->second.cause = {.site = site_of(mark), .text = std::string(words.cause)};
  }
}

}  // namespace limn::engine
