#include "query/values/soft_calls.h"

#include <fmt/format.h>

#include <ranges>

#include "base/host/text.h"
#include "query/steps/step_text.h"

namespace limn::query {

// Follows one tile's steps, and notes the calls as they end.
class SoftCalls::Scan {
 public:
  explicit Scan(const SoftCalls& owner) : owner_(owner), catalog_(owner.run_.catalog()) {}

  // Returns the call that has ended just before the step.
  std::optional<SoftCall> take(const Step& step, const trace::CoreState& state) {
    std::optional<SoftCall> ended;
    if (step.follows_gap) {
      open_.reset();
    }
    if (open_ && state.calls().depth() < depth_) {
      ended = finish(step, state);
    }
    if (!open_ && owner_.is_routine(*step.site) && has_jumped_ && !step.follows_gap) {
      start(step, state);
    }
    if (open_) {
      note_float_registers(step);
    }
    const trace::Flow flow = step.site->flow;
    has_jumped_ = flow == trace::Flow::call || flow == trace::Flow::conditional_call ||
                  (flow == trace::Flow::branch && !owner_.is_routine(*step.site));
    return ended;
  }

 private:
  trace::RegisterId argument_register(size_t index) const {
    return catalog_.registers()
        .find_word(catalog_.processor().argument_registers[index], 0)
        .value_or(trace::zero_register);
  }

  // A number that is wider than a register takes two, with its low half first.
  Value in_integer_registers(const trace::CoreState& state, ElementType type, size_t index) const {
    const size_t count = size_of(type) > catalog_.processor().word_size ? 2 : 1;
    const auto names =
        std::span(catalog_.processor().argument_registers).subspan(count * index, count);
    return value_in_registers(catalog_, state, type, names)
        .value_or(Value{.size = static_cast<uint8_t>(size_of(type) / count), .type = type});
  }

  void start(const Step& step, const trace::CoreState& state) {
    const arch::SoftFloatRoutine& routine = *owner_.routines_[step.site->id];
    open_ = {.function = step.site->function(), .routine = routine, .call_step = step.number - 1};
    for (size_t index = 0; index < arch::term_count(routine.operation); ++index) {
      open_->terms.push_back(in_integer_registers(state, routine.input, index));
    }
    if (routine.swaps_terms) {
      std::ranges::reverse(open_->terms);
    }
    depth_ = state.calls().depth();
    has_used_float_register_ = false;
    float_result_.reset();
  }

  // Where the processor has registers for some floats, a conversion's float may be in one of those.
  void note_float_registers(const Step& step) {
    const arch::SoftFloatRoutine& routine = open_->routine;
    for (const trace::Use& use : step.uses) {
      const bool is_write = use.kind() == trace::Operand::Kind::write;
      if (routine.operation != arch::Operation::convert ||
          (!is_write && use.kind() != trace::Operand::Kind::read) ||
          !is_float_register(use.slot->name)) {
        continue;
      }
      const ElementType type = is_write ? routine.result : routine.input;
      const Value value{.name = use.slot->name,
                        .size = static_cast<uint8_t>(size_of(type)),
                        .type = type,
                        .bits = bits_in(use, 0, size_of(type))};
      const bool is_first = !std::exchange(has_used_float_register_, true);
      if (is_write && is_float(type) && is_first_float_register(value.name)) {
        float_result_ = value;
      } else if (!is_write && is_first && is_float(type)) {
        open_->terms[0] = value;
      }
    }
  }

  bool is_float_register(trace::RegisterId name) const {
    const trace::Register& whole = catalog_.registers().register_of(name);
    return catalog_.registers().word_of(name) == 0 &&
           (whole.is(arch::Register::Kind::floating) || whole.is(arch::Register::Kind::vector));
  }

  // 32-bit Arm has no list, and there it is `s0` or `d0`.
  bool is_first_float_register(trace::RegisterId name) const {
    const std::string_view text = catalog_.registers().name_of(name);
    const std::span<const std::string_view> listed = catalog_.processor().float_argument_registers;
    return listed.empty() ? text.substr(1) == "0" : text == listed[0];
  }

  SoftCall finish(const Step& step, const trace::CoreState& state) {
    SoftCall call = *std::exchange(open_, std::nullopt);
    call.end_step = step.number;
    call.result = float_result_.value_or(in_integer_registers(state, call.routine.result, 0));
    call.low_register = call.result.is_split() ? argument_register(0) : call.result.name;
    return call;
  }

  const SoftCalls& owner_;
  const trace::Catalog& catalog_;
  bool has_jumped_ = false;  // The last step may have gone to a function's start.
  std::optional<SoftCall> open_;
  size_t depth_ = 0;
  bool has_used_float_register_ = false;
  std::optional<Value> float_result_;
};

std::string SoftCall::describe() const {
  std::vector<std::string> arguments;
  arguments.reserve(terms.size());
  for (const Value& term : terms) {
    arguments.push_back(describe_element(term.number()));
  }
  if (routine.swaps_terms) {
    std::ranges::reverse(arguments);
  }
  return fmt::format("{}({})", function, joined(arguments, ", "));
}

SoftCalls::SoftCalls(Run& run) : run_(run), routines_(run.catalog().sites().size()) {
  if (run.catalog().processor().argument_registers.empty()) {
    return;
  }
  for (const trace::Site& site : run.catalog().sites()) {
    routines_[site.id] = arch::soft_float_routine_called(site.function());
    has_any_ = has_any_ || is_routine(site);
  }
}

// A call that ends early in a chunk has started in the one before, so the scan starts there.
std::span<const SoftCall> SoftCalls::ending_in(const trace::Chunk& chunk) {
  constexpr uint64_t longest_call = 4096;
  const auto [entry, is_new] = calls_.try_emplace(&chunk);
  if (!is_new || !has_any_) {
    return entry->second;
  }
  const trace::ChunkSummary& summary = chunk.summary;
  const auto has_routine = [&](const trace::Chunk& each) {
    return run_.has_site(each.summary, [&](const trace::Site& site) { return is_routine(site); });
  };
  const bool looks_back = summary.first_step != 0 && has_routine(*std::prev(&chunk));
  if (!looks_back && !has_routine(chunk)) {
    return {};
  }
  const uint64_t lead = looks_back ? std::min(longest_call, summary.first_step)
                                   : std::min<uint64_t>(1, summary.first_step);
  StepStream stream(run_, summary.tile, summary.first_step - lead);
  Scan scan(*this);
  for (const Step* step = stream.next(); step != nullptr && step->number < summary.end_step;
       step = stream.next()) {
    std::optional<SoftCall> call = scan.take(*step, stream.state());
    if (call && step->number >= summary.first_step) {
      entry->second.push_back(std::move(*call));
    }
  }
  return entry->second;
}

const SoftCall* SoftCalls::last_between(TileId tile, uint64_t after, uint64_t end) {
  const trace::TileTrace& trace = *run_.trace_of(tile);
  const size_t count = std::min(trace.chunk_of(end) + 1, trace.chunks.size());
  for (const trace::Chunk& chunk : std::views::reverse(std::span(trace.chunks).first(count))) {
    if (chunk.summary.end_step <= after + 1) {
      break;
    }
    const std::span<const SoftCall> calls = ending_in(chunk);
    const auto later = std::ranges::upper_bound(calls, end, {}, &SoftCall::end_step);
    if (later != calls.begin()) {
      return std::prev(later)->end_step > after ? &*std::prev(later) : nullptr;
    }
  }
  return nullptr;
}

}  // namespace limn::query
