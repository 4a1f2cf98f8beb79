#include "launch/engine/frame.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/host/array_text.h"

namespace limn::engine {
namespace {

constexpr size_t frame_alignment = 64;
constexpr size_t steps_in_a_turn = 512;
constexpr uint32_t rounds_of_a_wait = 4;
constexpr uint32_t busy_rounds_of_a_wait = 256;

struct FlawWords {
  std::string_view check;
  std::string_view value;  // For an error, it is all the message.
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
    {"bounds", "an index is outside its tensor"},
    {"bounds", "a pointer has more than the 48 bits of an address"},
    {"division", "an integer division by zero"},
});

const FlawWords& words_for(Mark mark) {
  return flaw_words[static_cast<size_t>(flaw_of(mark))];
}

}  // namespace

std::optional<Finding::Cause> cause_of(Mark mark) {
  if (mark == 0) {
    return std::nullopt;
  }
  return Finding::Cause{.site = site_of(mark), .text = std::string(words_for(mark).cause)};
}

Frame::Frame(Worker& worker)
    : worker_(worker),
      kernel_(*worker.job.kernel),
      room_(new std::byte[kernel_.frame_size + frame_alignment]),
      memory_(room_.get() + (-reinterpret_cast<uintptr_t>(room_.get()) % frame_alignment)),
      has_marks_(kernel_.storages.size()) {}

void Frame::start(uint32_t program) {
  thread_ = {.program = program};
  next_ = 0;
  has_polled_ = has_changed_ = false;
  idle_rounds_ = busy_rounds_ = 0;
}

bool Frame::advance() {
  idle_rounds_ = is_waiting() ? 0 : idle_rounds_;
  const std::span<const Step> steps = kernel_.steps;
  for (size_t done = 0; done < steps_in_a_turn && next_ < steps.size() && !is_waiting(); ++done) {
    const Step& step = steps[next_++];
    site_ = step.site;
    for (const uint32_t storage : step.results) {
      has_marks_[storage] = 0;
    }
    step.run(*this);
  }
  return next_ == steps.size();
}

bool Frame::is_waiting() const {
  return idle_rounds_ >= rounds_of_a_wait;
}

// A loop may change one atomic while it waits for another, so in the end that gives way too.
void Frame::repeat(size_t label) {
  if (has_changed_) {
    idle_rounds_ = ++busy_rounds_ % busy_rounds_of_a_wait == 0 ? rounds_of_a_wait : 0;
  } else if (has_polled_) {
    ++idle_rounds_;
  }
  has_polled_ = has_changed_ = false;
  jump(label);
}

void Frame::synchronise(std::span<const Range> ranges, bool acquires, bool releases,
                        bool has_changed) {
  if (worker_.races != nullptr) {
    worker_.races->synchronise(ranges, acquires, releases, has_changed);
  }
  (has_changed ? has_changed_ : has_polled_) = true;
}

uint64_t Frame::bits_at(const Value& value, uint64_t lane) const {
  uint64_t bits = 0;
  std::memcpy(&bits, lanes(value) + (lane * value.lane_size), value.lane_size);
  return bits;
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

Finding Frame::make_finding(std::string_view check, std::span<const uint64_t> shape, uint64_t lane,
                            std::string text, std::optional<Finding::Cause> cause) const {
  Finding finding{.check = check,
                  .site = site(),
                  .program = program(),
                  .lane = {shape.begin(), shape.end()},
                  .text = std::move(text),
                  .cause = std::move(cause)};
  for (size_t axis = shape.size(); axis-- > 0; lane /= shape[axis]) {
    finding.lane[axis] = lane % shape[axis];
  }
  return finding;
}

std::optional<uint64_t> Frame::check_use(MarkedLanes value, const uint8_t* mask,
                                         std::string_view use) const {
  std::optional<uint64_t> first;
  const uint64_t count = value.marks != nullptr ? element_count(value.shape) : 0;
  for (uint64_t lane = 0; lane < count; ++lane) {
    const Mark mark = value.marks[lane];
    if (mark == 0 || (mask != nullptr && mask[lane] == 0)) {
      continue;
    }
    if (mark < least_error_mark) {
      first = first.value_or(lane);
      continue;
    }
    const FlawWords& words = words_for(mark);
    Finding finding = make_finding(words.check, value.shape, lane, std::string(words.value));
    finding.site = site_of(mark);
    if (finding.site != site()) {
      finding.cause = {.site = site(), .text = fmt::format("this line {} the result", use)};
    }
    throw Finding(std::move(finding));
  }
  return first;
}

void Frame::warn_of_store(MarkedLanes value, uint64_t lane, Pointer where) {
  const Mark mark = value.marks[lane];
  const auto [found, is_new] = worker_.warnings.try_emplace({site(), mark});
  if (is_new || program() < found->second.program) {
    const FlawWords& words = words_for(mark);
    const std::string element = job().tensors.describe_element(where);
    found->second =
        make_finding(words.check, value.shape, lane,
                     fmt::format("stores {} in {}", words.value, element), cause_of(mark));
  }
}

}  // namespace limn::engine
