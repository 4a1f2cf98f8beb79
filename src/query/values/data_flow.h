#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "query/values/value.h"

// How values go through one step.
namespace limn::query {

template <typename Matches>
const trace::Use* find_use(const trace::Step& step, Matches matches) {
  const auto found = std::ranges::find_if(step.uses, matches);
  return found != step.uses.end() ? &*found : nullptr;
}

// Compares as many bytes as the narrower value has. Returns false if either is unknown.
bool have_same_bits(const trace::Use& left, const trace::Use& right);

// A value that a step writes, stores or sends.
struct Output {
  const trace::Step& step;
  const trace::Use& use;
  size_t byte = 0;  // Where its followed bytes start in the use.
  const Value& value;
};

struct Copy {
  Value source;
  bool is_ambiguous = false;  // Another input has the same bits, and may be the true source.
};

// Returns where the step had the value from, if it only moved it.
std::optional<Copy> find_copy(const Output& output);

// Returns what the value was computed from. With an operation these are its terms in order, where
// one that is a constant is missing. Without one they are all inputs that may count.
std::vector<std::optional<Value>> find_terms(const Output& output);

// Returns the input from which a NaN or an infinity has come, or nothing if the step made it.
std::optional<Value> find_non_finite_input(const Output& output);

// Returns whether the step works out floats, and does not just move their bits.
bool computes_floats(const trace::Step& step, const trace::Use& use);

// Returns a sentence on how the step made a value that has no source.
std::string explain_making(const Output& output);

}  // namespace limn::query
