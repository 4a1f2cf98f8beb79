#include "query/memory/system_stores.h"

#include "query/steps/run.h"

namespace limn::query {
namespace {

std::optional<uint64_t> value_of_register(const trace::Catalog& catalog,
                                          const trace::CoreState& state, std::string_view name) {
  const std::optional<trace::RegisterId> id = catalog.registers().find_word(name, 0);
  const trace::RegisterValue value = id ? state.value_of(*id) : trace::RegisterValue();
  return value.size != 0 ? std::optional(value.bits) : std::nullopt;
}

// Returns the number and the arguments of the call that finds this state.
arch::SystemCall read_call(const trace::Catalog& catalog, const trace::CoreState& state) {
  arch::SystemCall call;
  if (const auto& convention = catalog.processor().system_calls) {
    call.number = value_of_register(catalog, state, convention->number);
    for (size_t index = 0; index < call.arguments.size(); ++index) {
      call.arguments[index] = value_of_register(catalog, state, convention->arguments[index]);
    }
  }
  return call;
}

// Returns the memory that the call may have written, given the state that it has left.
std::vector<Range> stores_of_call(const trace::Catalog& catalog, const trace::CoreState& state,
                                  arch::SystemCall call) {
  const arch::Processor& processor = catalog.processor();
  if (!processor.system_calls) {
    return {arch::all_memory};
  }
  call.result = value_of_register(catalog, state, processor.system_calls->result);
  return processor.system_calls->stores_of(call, processor.word_size);
}

// A handler may have another stack. Then Cortex-M pushes at most 108 bytes on the one that it
// leaves.
Range pushed_by_trap(trace::RegisterValue before, trace::RegisterValue after) {
  constexpr uint64_t largest_signal_frame = 1 << 16;
  constexpr uint64_t largest_exception_frame = 108;
  if (before.size == 0 || after.size == 0) {
    return {};
  }
  const uint64_t drop = before.bits - after.bits;
  const uint64_t size = drop <= largest_signal_frame ? drop : largest_exception_frame;
  return {before.bits - std::min(before.bits, size), before.bits};
}

}  // namespace

bool may_follow_unlogged_push(const trace::Site& site) {
  return site.has(trace::Site::follows_trap) && !site.has(trace::Site::lists_all_results);
}

std::vector<SystemStore> find_system_stores(const Run& run, const trace::Chunk& chunk) {
  constexpr uint64_t longest_call = 4;  // In bytes.
  const trace::Catalog& catalog = run.catalog();
  const std::optional<trace::RegisterId> pointer =
      catalog.registers().find(catalog.processor().stack_pointer);
  std::vector<SystemStore> stores;
  StepStream stream(run, chunk.summary.tile, chunk.summary.first_step);
  const auto stack_pointer = [&] {
    return pointer ? stream.state().value_of(*pointer) : trace::RegisterValue();
  };
  for (const Step* step = stream.next();
       step != nullptr && step->number < chunk.summary.end_step;) {
    const SystemStore moment{.step = step->number, .time = step->time};
    const trace::Site& site = *step->site;
    const trace::RegisterValue earlier_pointer = stack_pointer();
    const bool is_call = site.has(trace::Site::is_system_call);
    const arch::SystemCall call = is_call ? read_call(catalog, stream.state()) : arch::SystemCall();
    step = stream.next();
    std::vector<Range> ranges;
    if (step != nullptr && is_call && step->site->address - site.address <= longest_call) {
      ranges = stores_of_call(catalog, stream.state(), call);
    } else if (step != nullptr && may_follow_unlogged_push(*step->site)) {
      ranges = {pushed_by_trap(earlier_pointer, stack_pointer())};
    }
    for (const Range range : ranges) {
      if (!range.empty()) {
        stores.push_back({.step = moment.step, .time = moment.time, .range = range});
      }
    }
  }
  return stores;
}

}  // namespace limn::query
