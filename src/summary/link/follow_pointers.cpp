// Finds what is read and written through pointers and arguments.
//
// First the functions' stores go into the `PointerTable` until nothing changes, and that then tells
// what each access may touch. What a function does to a parameter's memory is an *effect*. Effects
// pass up through the callers until nothing changes, and at last each becomes an access at each of
// the function's calls. The order of statements is not looked at.

#include <algorithm>

#include "summary/link/call_flows.h"
#include "summary/link/call_order.h"
#include "summary/link/merge.h"
#include "summary/link/parameter_effects.h"

namespace limn::summary {
namespace {

using Kind = Access::Kind;

Effect::Kind effect_of(const Access& access) {
  return access.kind == Kind::write ? Effect::Kind::write : Effect::Kind::read;
}

bool is_write(Effect::Kind kind) {
  return kind == Effect::Kind::write || kind == Effect::Kind::guessed_write;
}

Access access_by(const Call& call, Effect::Kind kind) {
  return {.kind = is_write(kind) ? Kind::write : Kind::read,
          .line = call.line,
          .loop = call.loop,
          .callee = call.callee,
          .is_certain = kind == Effect::Kind::read || kind == Effect::Kind::write};
}

// Remembers which kinds of effect each of some things has had, since a point in time.
class SeenKinds {
 public:
  void forget() { ++now_; }

  // Returns whether it is new.
  bool add(Index thing, Effect::Kind kind) {
    if (thing >= entries_.size()) {
      entries_.resize(2 * (size_t{thing} + 1));
    }
    Entry& entry = entries_[thing];
    const uint8_t before = entry.time == now_ ? entry.kinds : 0;
    entry = {.time = now_, .kinds = static_cast<uint8_t>(before | 1 << std::to_underlying(kind))};
    return entry.kinds != before;
  }

 private:
  struct Entry {
    uint32_t time = 0;
    uint8_t kinds = 0;
  };

  std::vector<Entry> entries_;
  uint32_t now_ = 1;
};

class PointerFollower {
 public:
  explicit PointerFollower(Program& program)
      : program_(program),
        paths_(program),
        locations_(paths_, program.variables.size()),
        table_(program, locations_),
        effects_(program, paths_),
        order_(program),
        has_own_effects_(program.functions.size()) {
    data_depths_.reserve(program.variables.size());
    for (const Variable& variable : program.variables) {
      data_depths_.push_back(std::max(shape_of(variable.type).pointers, variable.own_depth()));
    }
  }

  void run() {
    CallFlows flows(program_, locations_, table_);
    order_.run([&](Index function) { store_pointers(function, flows); });
    table_.start(none);
    order_.run([&](Index function) { find_effects(function); });
    for (function_ = 0; function_ < program_.functions.size(); ++function_) {
      add_accesses(program_.functions[function_].body);
    }
  }

 private:
  void revisit_affected() {
    for (const Index function : table_.take_affected()) {
      order_.revisit(function);
    }
  }

  void store_pointers(Index function, CallFlows& flows) {
    do {
      flows.apply(function);
      revisit_affected();
    } while (order_.stop_waiting(function));
    if (flows.conclude()) {
      order_.revisit_callers(function);
    }
    revisit_affected();
  }

  void add_effect(Location location, Effect::Kind kind) {
    if (effects_.add(location, kind)) {
      order_.revisit_callers(program_.variables[location.variable].host);
    }
  }

  bool is_visible(const Variable& variable) const {
    Index function = function_;
    while (function != none && function != variable.host) {
      function = program_.functions[function].host;
    }
    return function != none || variable.has(Attribute::saved);
  }

  // Another function's automatic variable is reached only by way of a static one.
  bool can_follow(Location target) const {
    return target.variable != none && is_visible(program_.variables[target.variable]);
  }

  bool is_impossible(Location target, Effect::Kind kind) const {
    return is_write(kind) && target.depth == 0 &&
           program_.variables[target.variable].has(Attribute::constant);
  }

  void hand_over(Index target) {
    const auto [variable, depth, members] = locations_[target];
    if (variable == none) {
      return;
    }
    if (depth == 0 || (depth == 1 && program_.variables[variable].has(Attribute::plain_pointer))) {
      table_.lose(target);
    } else {
      add_effect({variable, depth}, Effect::Kind::handed_over);
    }
  }

  void apply_effect(Index named, Effect::Kind kind) {
    const Index targets = table_.resolve(named);
    if (!seen_sets_.add(targets, kind)) {
      return;
    }
    for (const Index target : table_.sets()[targets]) {
      if (!seen_targets_.add(target, kind)) {
        continue;
      }
      const Location location = locations_[target];
      if (kind == Effect::Kind::escape) {
        table_.lose(target);
      } else if (kind == Effect::Kind::handed_over) {
        hand_over(target);
      } else if (can_follow(location) && !is_impossible(location, kind)) {
        add_effect(location, kind);
      }
    }
  }

  // Calls `visit` with each location that the call has an effect on, as the caller names it.
  template <typename Visit>
  void for_each_effect(const Call& call, Visit visit) {
    for (size_t index = 0; index < call.arguments.size(); ++index) {
      const std::vector<Source>& sources = call.arguments[index].value.sources;
      if (std::ranges::none_of(sources, &Source::is_pointer)) {
        continue;
      }
      const Effects effects = effects_.on_argument(call, index);
      for (const Source& source : sources) {
        if (!source.is_pointer) {
          continue;
        }
        const Index start = locations_.add(effects_.start_of(call, index, source));
        effects.for_each([&](Effect effect) {
          visit(locations_.through(start, effect.depth, effect.members), effect.kind);
        });
      }
    }
  }

  Index location_of(const Access& access) {
    return locations_.add({access.variable, access.depth, access.members});
  }

  void find_effects(Index function) {
    function_ = function;
    seen_sets_.forget();
    seen_targets_.forget();
    const Body& body = program_.functions[function].body;
    if (!has_own_effects_[function]) {
      has_own_effects_[function] = true;
      for (const Access& access : body.accesses) {
        if (access.kind != Kind::mention) {
          apply_effect(location_of(access), effect_of(access));
        }
      }
    }
    for (const Call& call : body.calls) {
      for_each_effect(call, [&](Index named, Effect::Kind kind) { apply_effect(named, kind); });
    }
    for (const Index lost : table_.take_lost()) {
      const Location location = locations_[lost];
      program_.variables[location.variable].attributes.add(Attribute::escapes);
      add_effect({location.variable, location.depth}, Effect::Kind::escape);
    }
  }

  // Gives the access its final form, in which the depth only says whether it is indirect.
  Access settled(Access access, Location location) const {
    const uint8_t own_depth = program_.variables[location.variable].own_depth();
    access.variable = location.variable;
    access.members = paths_.without_arithmetic(location.members);
    access.is_beyond =
        location.depth > (access.members != none ? paths_.own_depth_of(access.members) : own_depth);
    access.is_to_pointer =
        location.depth < (access.members != none ? paths_.data_depth_of(access.members)
                                                 : data_depths_[location.variable]);
    access.depth = location.depth > own_depth && access.kind != Kind::mention ? 1 : 0;
    return access;
  }

  void note_unfollowed(const Access& access, Location target, Body& body) {
    if (target.variable != none) {
      program_.variables[target.variable].attributes.add(Attribute::escapes);
      paths_.mark_escaped(target.members, target.depth);
    }
    const Position position(access.line, access.loop);
    if ((target.variable == none || target.depth == 0) &&
        (body.unfollowed.empty() || body.unfollowed.back() != position)) {
      body.unfollowed.push_back(position);
    }
  }

  // Adds an access to each location that the named one may mean, and that has not been seen.
  void add_targets(Access access, Index named, Effect::Kind kind, Body& body) {
    const Index targets = table_.resolve(named);
    const Index pointer = locations_[named].variable;
    const bool has_name = !program_.variables[pointer].has(Attribute::hidden);
    if (!seen_sets_.add(targets, kind)) {
      return;
    }
    for (const Index target : table_.sets()[targets]) {
      const Location location = locations_[target];
      if (!seen_targets_.add(target, kind)) {
        continue;
      }
      if (!can_follow(location)) {
        note_unfollowed(access, location, body);
      } else if (!is_impossible(location, kind) &&
                 !program_.variables[location.variable].has(Attribute::hidden)) {
        access.pointer = has_name && location.variable != pointer ? pointer : none;
        body.accesses.push_back(settled(access, location));
      }
    }
  }

  void add_named(const Access& access, Index named, Effect::Kind kind, Body& body) {
    const Location location = locations_[named];
    const Access added = settled(access, location);
    if (!program_.variables[location.variable].has(Attribute::hidden)) {
      body.accesses.push_back(added);
    } else if (added.members != none) {
      body.nameless_accesses.emplace_back(added).variable = none;
    }
    if (location.depth != 0 && access.kind != Kind::mention) {
      seen_targets_.add(locations_.plainly_meant_by(named), kind);
      add_targets(access, named, kind, body);
    }
  }

  void add_call_accesses(const Call& call, Body& body) {
    seen_sets_.forget();
    seen_targets_.forget();
    for_each_effect(call, [&](Index named, Effect::Kind kind) {
      if (kind == Effect::Kind::escape || kind == Effect::Kind::handed_over) {
        return;
      }
      const Location location = locations_[named];
      if (location.depth == 0 || program_.variables[location.variable].has(Attribute::hidden)) {
        add_named(access_by(call, kind), named, kind, body);
      } else {
        add_targets(access_by(call, kind), named, kind, body);
      }
    });
  }

  void add_accesses(Body& body) {
    for (const Access& access : std::exchange(body.accesses, {})) {
      seen_sets_.forget();
      seen_targets_.forget();
      add_named(access, location_of(access), effect_of(access), body);
    }
    for (const Call& call : body.calls) {
      add_call_accesses(call, body);
    }
    tidy_accesses(program_, body);
  }

  Program& program_;
  MemberPaths paths_;
  Locations locations_;
  PointerTable table_;
  ParameterEffects effects_;
  CallOrder order_;
  std::vector<bool> has_own_effects_;  // By function: those of its own accesses are found.
  std::vector<uint8_t> data_depths_;   // By variable: how many pointers its type starts with.
  SeenKinds seen_sets_;
  SeenKinds seen_targets_;
  Index function_ = none;
};

}  // namespace

void follow_pointers(Program& program) {
  PointerFollower(program).run();
}

}  // namespace limn::summary
