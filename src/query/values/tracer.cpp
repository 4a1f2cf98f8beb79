#include "query/values/tracer.h"

#include <unordered_set>

namespace limn::query {

// A sum that a loop keeps adding to goes through the same few instructions a million times, so only
// a hop with something new is kept.
class Tracer::Hops {
 public:
  explicit Hops(Tracer& tracer) : tracer_(tracer) {}

  void add(Maker maker, bool is_needed) {
    const uint64_t place = (uint64_t{maker.step.tile.packed()} << 32) ^ maker.step->site->address;
    const bool is_new = seen_.insert(place).second;
    const bool has_new_caveat = !maker.caveat.empty() && caveats_.insert(maker.caveat).second;
    if (is_new || is_needed || has_new_caveat) {
      unshown_.reset();
      hops_.push_back(tracer_.make_hop(std::move(maker)));
    } else {
      unshown_ = std::move(maker);
      ++hops_.back().omitted;
    }
  }

  // The last hop is always shown.
  void show_latest() {
    if (unshown_) {
      --hops_.back().omitted;
      hops_.push_back(tracer_.make_hop(*std::exchange(unshown_, std::nullopt)));
    }
  }

  std::vector<Hop>& all() { return hops_; }

 private:
  Tracer& tracer_;
  std::vector<Hop> hops_;
  std::unordered_set<uint64_t> seen_;
  std::set<std::string> caveats_;
  std::optional<Maker> unshown_;
};

Hop Tracer::make_hop(Maker maker) {
  makers_.complete_loads(maker);
  Hop hop{.step = maker.step.keep(), .value = maker.value, .caveat = std::move(maker.caveat)};
  if (maker.call != nullptr) {
    hop.call = maker.call->describe();
  } else {
    hop.use = maker.use;
  }
  if (user_code_.is_library(*maker.step->site)) {
    const TileState state = run_.state_at(maker.step.tile, maker.step->number);
    const trace::Call* call = user_code_.find_own_call(state.core.calls());
    hop.caller = call != nullptr ? call->site : nullptr;
  }
  return hop;
}

// What the step has loaded is looked up only if its registers do not explain the value.
std::optional<Value> Tracer::find_source(Maker& maker) {
  if (maker.call != nullptr) {
    const std::span<const Value> terms = maker.call->terms;
    auto term = std::ranges::find_if(terms, &Value::is_nan);
    term = term != terms.end() ? term : std::ranges::find_if(terms, &Value::is_non_finite);
    return maker.value.is_non_finite() && term != terms.end() ? std::optional(*term) : std::nullopt;
  }
  for (const bool is_last_try : {false, true}) {
    if (const std::optional<Copy> copy = find_copy(maker.output())) {
      if (copy->is_ambiguous && maker.caveat.empty()) {
        maker.caveat = "another of its inputs has the same bits, and may be the one that it took";
      }
      return copy->source;
    }
    const auto input =
        maker.value.is_non_finite() ? find_non_finite_input(maker.output()) : std::nullopt;
    if (is_last_try || (input && input->is_nan() == maker.value.is_nan())) {
      return input;
    }
    makers_.complete_loads(maker);
  }
  return std::nullopt;
}

// A compiler builds a wide constant in a few steps, as with `lui` and `addi`.
bool Tracer::is_built_from_constants(const Maker& maker, size_t depth) {
  constexpr size_t most_steps = 5;
  if (maker.call != nullptr || depth == most_steps ||
      maker.step->site->has(trace::Site::is_system_call) ||
      maker.step->site->flow == trace::Flow::unknown) {
    return false;
  }
  const Output output = maker.output();
  const std::vector<std::optional<Value>> terms = find_terms(output);
  if (is_float(output.use.slot->format.type) && computes_floats(output.step, output.use)) {
    return false;
  }
  return std::ranges::all_of(terms, [&](const std::optional<Value>& term) {
    const std::optional<Maker> earlier =
        term ? makers_.find(maker.step.moment(), *term) : std::nullopt;
    return !term || (earlier && is_built_from_constants(*earlier, depth + 1));
  });
}

Tracer::Result Tracer::follow(const AskedValue& asked) {
  return follow_from(makers_.find(asked.moment, asked.value));
}

Tracer::Result Tracer::follow_from(std::optional<Maker> maker) {
  Result result;
  Hops hops(*this);
  while (maker) {
    const std::optional<Value> source = find_source(*maker);
    const Moment moment = maker->step.moment();
    const bool ends_nan = maker->value.is_nan() && source && !source->is_nan();
    if (!source) {
      if (maker->call == nullptr) {
        result.origin.ending = explain_making(maker->output());
      } else if (maker->value.is_non_finite()) {
        result.origin.ending = "this call made it from finite numbers";
      } else {
        result.origin.ending = "this call computed it";
      }
      result.is_constant = is_built_from_constants(*maker, 0);
    }
    hops.add(std::move(*maker), /*is_needed=*/!source || ends_nan);
    if (ends_nan && !result.last_of_kind) {
      result.last_of_kind = hops.all().size() - 1;
    }
    maker = source ? makers_.find(moment, *source) : std::nullopt;
  }
  if (result.origin.ending.empty()) {
    const DeadEnd& end = makers_.dead_end();
    result.origin.ending = end.why;
    result.is_constant = end.kind == DeadEnd::Kind::constant;
    result.is_initial = end.kind == DeadEnd::Kind::initial;
  }
  hops.show_latest();
  if (!result.last_of_kind && !hops.all().empty()) {
    result.last_of_kind = hops.all().size() - 1;
  }
  result.origin.hops = std::move(hops.all());
  return result;
}

}  // namespace limn::query
