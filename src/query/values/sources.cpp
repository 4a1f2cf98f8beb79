#include "query/values/sources.h"

#include <algorithm>

#include "query/values/origin.h"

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
    // What an update has loaded is explained as the variable's earlier value, and needs no search.
    const auto stores = [](const trace::Use& use) {
      return use.kind() == trace::Operand::Kind::store;
    };
    if (find_use(*maker.step, stores) == nullptr) {
      makers_.complete_loads(maker);
    }
    source.terms = find_terms(maker.output());
  } else {
    source.operation = maker.call->routine.operation;
    source.terms.assign(maker.call->terms.begin(), maker.call->terms.end());
  }
  const bool has_inputs = std::ranges::any_of(source.terms, &std::optional<Value>::has_value) &&
                          !maker.step->site->has(trace::Site::is_system_call);
  source.kind = has_inputs ? Source::Kind::operation : Source::Kind::number;
  if (user_code_.is_library(*maker.step->site)) {
    source.kind = Source::Kind::library;
  }
  source.held.value = maker.value.bits || maker.call != nullptr ? maker.value : source.held.value;
  source.maker = std::move(maker);
  return std::nullopt;
}

// Completes the source of a value that no step has made. `in_library` is the last maker, if that
// was a library's.
Source Sources::end_without_maker(Source source, std::optional<Maker> in_library) {
  const DeadEnd& end = makers_.dead_end();
  if (source.kind != Source::Kind::variable || end.kind == DeadEnd::Kind::constant) {
    if (in_library) {
      source.kind = Source::Kind::library;
      source.maker = std::move(in_library);
      return source;
    }
    source.kind = Source::Kind::number;
    if (end.kind == DeadEnd::Kind::unknown && source.doubt.empty()) {
      source.doubt = end.why;
    }
  }
  Value& value = source.held.value;
  if (value.holder == Value::Holder::in_memory && value.address && !value.bits &&
      !value.is_split()) {
    value = value_in_memory(run_, source.held.moment, value.range().begin, value.type).value;
  }
  return source;
}

// `loader` is the instruction that has read the value, if that is known.
Source Sources::follow(Held held, const std::optional<Held>& own, Source source,
                       const trace::Site* loader) {
  std::optional<Maker> in_library;  // The last maker, if that was a library's.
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
      return end_without_maker(std::move(source), std::move(in_library));
    }
    // What a function keeps on the stack for itself is as good as a register.
    const trace::Site& store = *maker->step->site;
    if (source.kind == Source::Kind::variable && !user_code_.is_library(store) &&
        (loader == nullptr || loader->function() != store.function() ||
         !names_.is_on_stack(held.moment, address))) {
      return source;
    }
    loader = &store;
    in_library = user_code_.is_library(store) ? maker : std::nullopt;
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

}  // namespace limn::query
