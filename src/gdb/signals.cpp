#include "gdb/signals.h"

#include <algorithm>

#include "base/host/text.h"
#include "query/outcome.h"
#include "query/steps/step_text.h"

namespace limn::gdb {
namespace {

// Each simulator has its own words for a cause, and these are among them.
std::optional<Signal> signal_for_cause(std::string_view cause) {
  using enum Signal;
  constexpr auto words =
      std::to_array<std::pair<std::string_view, Signal>>({{"sigill", illegal_instruction},
                                                          {"illegal", illegal_instruction},
                                                          {"undefined", illegal_instruction},
                                                          {"sigfpe", arithmetic},
                                                          {"sigbus", bus},
                                                          {"misaligned", bus},
                                                          {"breakpoint", trap},
                                                          {"sigsegv", segmentation},
                                                          {"access", segmentation},
                                                          {"page", segmentation},
                                                          {"abort", segmentation}});
  const std::string text = lower_case(cause);
  const auto* found =
      std::ranges::find_if(words, [&](const auto& each) { return text.contains(each.first); });
  return found != words.end() ? std::optional(found->second) : std::nullopt;
}

// A check that fails, or a failed assert, is an abort unless it is about an access or a float.
Signal signal_for_instruction(const arch::Processor& processor, const trace::Site& site) {
  const arch::Meaning meaning =
      processor.meaning_of({.address = site.address, .bits = site.bits, .text = site.text});
  if (!meaning.accesses.empty()) {
    return Signal::segmentation;
  }
  if (site.text.empty() || site.text.starts_with('<') || site.text == "unimp") {
    return Signal::illegal_instruction;
  }
  const bool makes_float = std::ranges::any_of(
      meaning.writes, [](const auto& each) { return is_float(each.format.type); });
  return makes_float ? Signal::arithmetic : Signal::abort;
}

}  // namespace

Fault describe_fault(query::Session& session, const query::Event& event) {
  query::Run& run = session.run();
  Fault fault;
  if (event.step <= run.last_step_of(event.tile)) {
    const query::TileState state = run.state_at(event.tile, event.step);
    const trace::Site& site = *state.step.step().site;
    // Where a jump leads out of the code, the jump is the last step.
    const Signal usual = site.has(trace::Site::has_faulted)
                             ? signal_for_instruction(run.catalog().processor(), site)
                             : Signal::segmentation;
    fault = {.signal = signal_for_cause(site.cause).value_or(usual),
             .message = query::describe_trap(state.step.step())};
  }
  if (const std::optional<query::TileEnding> ending = query::find_ending(session, event.tile)) {
    fault.message = ending->reason;
  }
  fault.message = fault.message.empty() ? "this instruction has trapped" : fault.message;
  return fault;
}

}  // namespace limn::gdb
