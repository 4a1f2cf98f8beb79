#include "query/values/sources.h"

#include <algorithm>
#include <set>

namespace limn::query {

// Returns where the maker had the value from, if it only moved it. Otherwise it fills in the
// source.
std::optional<Held> Sources::pass(Maker& maker, Source& source) {
  source.doubt = source.doubt.empty() ? maker.caveat : source.doubt;
  if (maker.call == nullptr) {
    std::optional<Copy> copy = find_copy(maker.output());
    if (!copy && maker.step->site->has(trace::Site::is_copy)) {
      makers_.complete_loads(maker);
      copy = find_copy(maker.output());
    }
    if (copy && copy->is_ambiguous && source.doubt.empty()) {
      source.doubt =
          "two inputs of an instruction had the same bits, so it may have taken the other";
    }
    if (copy) {
      return Held{.moment = maker.step.moment(), .value = copy->source};
    }
    const arch::Operation operation = maker.step->site->operation;
    source.operation = operation != arch::Operation::shuffle ? operation : arch::Operation::other;
    source.terms = find_terms(maker.output());
  } else {
    source.operation = maker.call->routine.operation;
    source.terms.assign(maker.call->terms.begin(), maker.call->terms.end());
  }
  const bool has_inputs = std::ranges::any_of(source.terms, &std::optional<Value>::has_value) &&
                          !maker.step->site->has(trace::Site::is_system_call);
  source.kind = has_inputs ? Source::Kind::operation : Source::Kind::number;
  if (user_code_.is_library(*maker.step->site) && has_inputs) {
    source.kind = Source::Kind::library;
  }
  source.held.value = maker.value.bits || maker.call != nullptr ? maker.value : source.held.value;
  source.maker = std::move(maker);
  return std::nullopt;
}

// `loader` is the instruction that has read the value, if that is known.
Source Sources::follow(Held held, const std::optional<Held>& own, Source source,
                       const trace::Site* loader) {
  while (true) {
    source.held = held;
    const bool is_loaded = held.value.holder == Value::Holder::in_memory && held.value.address;
    const Address address = held.value.range().begin;
    const bool is_own = own && own->moment.tile == held.moment.tile &&
                        own->value.range().end == held.value.range().end;
    source.kind = is_loaded && !is_own ? Source::Kind::variable : Source::Kind::number;
    if (source.kind == Source::Kind::variable && names_.is_global(held.moment.tile, address)) {
      return source;
    }
    std::optional<Maker> maker = makers_.find(held.moment, held.value);
    if (!maker) {
      const DeadEnd& end = makers_.dead_end();
      const bool is_unknown = end.kind == DeadEnd::Kind::unknown;
      const bool is_variable =
          source.kind == Source::Kind::variable && end.kind != DeadEnd::Kind::constant;
      source.kind = is_variable ? source.kind : Source::Kind::number;
      source.doubt = is_unknown && !is_variable && source.doubt.empty() ? end.why : source.doubt;
      return source;
    }
    // What a function keeps on the stack for itself is as good as a register.
    const trace::Site& store = *maker->step->site;
    if (source.kind == Source::Kind::variable && !user_code_.is_library(store) &&
        (loader == nullptr || loader->function() != store.function() ||
         !names_.is_on_stack(held.moment, address))) {
      return source;
    }
    loader = &store;
    const std::optional<Held> earlier = pass(*maker, source);
    if (!earlier) {
      return source;
    }
    held = *earlier;
  }
}

Source Sources::find(Held held, const std::optional<Held>& own) {
  const std::optional<FoundStep> reader =
      held.value.holder == Value::Holder::in_memory
          ? makers_.rewinder().step_at(held.moment.tile, held.moment.step)
          : std::nullopt;
  return follow(held, own, {}, reader ? (*reader)->site : nullptr);
}

Source Sources::find_from(Maker maker, const std::optional<Held>& own) {
  Source source{.held = {.moment = maker.step.moment(), .value = maker.value}};
  const trace::Site* site = maker.step->site;
  const std::optional<Held> earlier = pass(maker, source);
  return earlier ? follow(*earlier, own, std::move(source), site) : source;
}

// This goes through all that the call did for its result. A double's low half shows up as an
// integer, so integers count only where there is no float.
Sources::LibraryCall Sources::find_call(const Source& source) {
  constexpr size_t most_steps = 1 << 14;
  const FoundStep& last = source.maker->step;
  const TileState state = run_.state_at(last.tile, last->number);
  const trace::Call* call = user_code_.find_own_call(state.core.calls());
  const auto first =
      call != nullptr ? makers_.rewinder().step_at(last.tile, call->step + 1) : std::nullopt;
  LibraryCall result{.function = (first ? *first : last)->site->function()};
  std::vector<Held> open;
  const auto add_terms = [&](const Source& each) {
    for (const std::optional<Value>& term : each.terms) {
      if (term) {
        open.push_back({.moment = each.maker->step.moment(), .value = *term});
      }
    }
  };
  if (first) {
    add_terms(source);
  }
  std::set<std::tuple<uint64_t, size_t, size_t>> seen;
  while (!open.empty() && seen.size() < most_steps) {
    const Held held = open.back();
    open.pop_back();
    std::optional<Maker> maker = makers_.find(held.moment, held.value);
    if (!maker || !seen.emplace(maker->step->number, maker->use, maker->byte).second) {
      continue;
    }
    Source inner;
    if (maker->step.tile != last.tile || maker->step->number <= call->step) {
      result.arguments.push_back({.moment = held.moment, .value = maker->value});
    } else if (const std::optional<Held> earlier = pass(*maker, inner)) {
      open.push_back(*earlier);
    } else {
      add_terms(inner);
    }
  }
  const auto is_float_value = [](const Held& each) { return is_float(each.value.type); };
  if (std::ranges::any_of(result.arguments, is_float_value)) {
    std::erase_if(result.arguments, std::not_fn(is_float_value));
  }
  const trace::RegisterCatalog& registers = run_.catalog().registers();
  std::ranges::sort(result.arguments, {},
                    [&](const Held& each) { return registers.name_of(each.value.name); });
  return result;
}

}  // namespace limn::query
