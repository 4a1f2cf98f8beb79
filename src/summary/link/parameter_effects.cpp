#include "summary/link/parameter_effects.h"

#include "summary/link/call_flows.h"
#include "summary/link/library.h"

namespace limn::summary {
namespace {

// How many of a parameter's effects keep their members. Each becomes an access at every call, and
// those on linked structures reach nearly all callers.
constexpr size_t most_member_effects = 1024;
constexpr size_t most_tangled_effects = 16;

}  // namespace

ParameterEffects::ParameterEffects(const Program& program, MemberPaths& paths)
    : program_(program), paths_(paths) {
  parameters_.reserve(program.variables.size());
  for (const Variable& variable : program.variables) {
    parameters_.push_back({.is_shared = variable.has(Attribute::dummy) && variable.host != none,
                           .first_depth = is_shared_pointer(variable) ? uint8_t{0} : uint8_t{1}});
  }
}

bool ParameterEffects::add(Location location, Effect::Kind kind) {
  Parameter& parameter = parameters_[location.variable];
  if (!parameter.is_shared || location.depth < parameter.first_depth) {
    return false;
  }
  const auto is_tangled = [&](Effect effect) {
    return paths_.is_tangled(location.variable, effect.members);
  };
  Effects& effects = parameter.effects;
  Effect effect{.kind = kind, .depth = location.depth, .members = location.members};
  const auto is_covered = [&](Effect each) {
    return is_tangled(each) &&
           (parameter.tangled_count > most_tangled_effects || effects.has(each.kind, each.depth));
  };
  if (parameter.is_full || is_covered(effect)) {
    effect.members = none;
  }
  if (!effects.add(effect)) {
    return false;
  }
  parameter.tangled_count += is_tangled(effect) ? 1 : 0;
  if (effect.members == none || parameter.tangled_count > most_tangled_effects) {
    effects.widen(is_covered);
  }
  parameter.is_full = parameter.effects.member_count() >= most_member_effects;
  return true;
}

// The C library passes the arguments on to what it calls back, as `qsort` does its elements.
Effects ParameterEffects::by_callbacks(const Call& call) const {
  Effects effects;
  if (call.kind != Call::Kind::direct || call.candidates.empty() ||
      program_.functions[call.callee].is_of_cxx_library()) {
    return effects;
  }
  for (const Index callback : call.candidates) {
    for (const Index parameter : program_.functions[callback].body.parameters) {
      effects.add_all(parameters_[parameter].effects.as_guesses());
    }
  }
  return effects;
}

const Effects& ParameterEffects::presumed(Index callee, const Call& call, size_t index) {
  const auto [found, is_new] = presumed_.try_emplace({&call.arguments[index], callee});
  if (is_new) {
    const ProgramFunction* function = callee != none ? &program_.functions[callee] : nullptr;
    found->second = presumed_effects(function, call, index);
    if (function != nullptr && !function->has_summary() &&
        may_keep_pointers(*function, call, index)) {
      found->second.add_from(2, Effect::Kind::handed_over);
    }
  }
  return found->second;
}

Effects ParameterEffects::on_argument(const Call& call, size_t index) {
  Effects effects = by_callbacks(call);
  for_each_callee(call, [&](Index target) {
    const bool has_summary = target != none && program_.functions[target].has_summary();
    if (!has_summary || program_.functions[target].has(Attribute::partial)) {
      effects.add_all(presumed(target, call, index));
    }
    if (!has_summary) {
      return;
    }
    const Body& body = program_.functions[target].body;
    if (index < body.parameters.size()) {
      effects.add_all(parameters_[body.parameters[index]].effects);
      return;
    }
    // A variadic function may pass its list on, and nearly always that is to print it.
    effects.add({.kind = Effect::Kind::read});
    if (body.further_arguments != none) {
      effects.add_all(parameters_[body.further_arguments].effects);
    }
  });
  return effects;
}

Location ParameterEffects::start_of(const Call& call, size_t index, const Source& source) {
  Location start{source.variable, source.depth, source.members};
  const ProgramFunction* callee = call.callee != none ? &program_.functions[call.callee] : nullptr;
  if (callee != nullptr && !callee->has_summary() && callee->has(Attribute::system) &&
      bytes_touched(*callee, call, index) > paths_.size_at(start.members, start.depth)) {
    start.members = paths_.extend(start.members, start.depth, none);
  }
  return start;
}

}  // namespace limn::summary
