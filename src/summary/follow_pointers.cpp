// Finds what is read and written through arguments and local pointers.
//
// An *effect* is a read or a write of what a variable points to. Each parameter's effects pass to
// the variables that its arguments come from, and each local pointer's to those that it is given,
// until nothing changes. They go only from callee to caller, so one caller's arguments are never
// mixed with another's. The order of statements is not looked at.

#include <algorithm>
#include <bitset>
#include <set>
#include <unordered_map>

#include "summary/library.h"
#include "summary/merge.h"

namespace limn::summary {
namespace {

using Kind = Access::Kind;

constexpr size_t most_aliases = 64;

struct Effect {
  Kind kind = Kind::read;
  uint8_t depth = 1;
  bool is_certain = true;
};

class Effects {
 public:
  // Returns whether it is new.
  bool add(const Effect& effect) {
    const size_t bit = (effect.kind == Kind::write ? 1 : 0) + (effect.depth == deepest ? 2 : 0) +
                       (effect.is_certain ? 4 : 0);
    const bool is_new = !bits_[bit];
    bits_[bit] = true;
    return is_new;
  }

  void add(const Effects& more) { bits_ |= more.bits_; }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (size_t bit = 0; bit < bits_.size(); ++bit) {
      if (bits_[bit]) {
        visit(Effect{.kind = (bit & 1) != 0 ? Kind::write : Kind::read,
                     .depth = (bit & 2) != 0 ? deepest : uint8_t{1},
                     .is_certain = (bit & 4) != 0});
      }
    }
  }

 private:
  std::bitset<8> bits_;
};

// Of the source's variable, when something is accessed at `depth` of a pointer that came from it.
uint8_t depth_through(const Source& source, uint8_t depth) {
  return std::min<uint8_t>(source.depth + depth - 1, deepest);
}

// What a callee whose code is not known does with an argument.
Effects guess_effects(const Function* callee, const Argument& argument, size_t index) {
  const ArgumentUse use =
      callee != nullptr ? use_of_argument(*callee, index) : ArgumentUse::unknown;
  Effects effects;
  if (use == ArgumentUse::unknown) {
    effects.add({.kind = Kind::read, .is_certain = argument.is_read_only});
    if (!argument.is_read_only) {
      effects.add({.kind = Kind::write, .is_certain = false});
    }
  }
  if (use == ArgumentUse::read || use == ArgumentUse::updated) {
    effects.add({.kind = Kind::read});
  }
  if (use == ArgumentUse::written || use == ArgumentUse::updated) {
    effects.add({.kind = Kind::write});
  }
  return effects;
}

class PointerFollower {
 public:
  explicit PointerFollower(Program& program)
      : program_(program),
        effects_(program.variables.size()),
        passed_(program.variables.size()),
        assigned_(program.variables.size()) {}

  void run() {
    note_assignments(program_.initializers);
    for (const ProgramFunction& function : program_.functions) {
      note_body(function.body);
    }
    spread();
    for (Index index = 0; index < program_.functions.size(); ++index) {
      complete(index);
    }
  }

 private:
  void add_effect(Index variable, const Effect& effect) {
    if (effect.depth != 0 && effect.kind != Kind::mention && effects_[variable].add(effect)) {
      changed_.push_back(variable);
    }
  }

  void pass(const Effects& effects, const Source& source) {
    effects.for_each([&](Effect effect) {
      effect.depth = depth_through(source, effect.depth);
      add_effect(source.variable, effect);
    });
  }

  static void add_pointers(const Value& value, std::vector<Source>& list) {
    std::ranges::copy_if(value.sources, std::back_inserter(list), &Source::is_pointer);
  }

  void note_assignments(const std::vector<Assignment>& assignments) {
    for (const Assignment& assignment : assignments) {
      if (assignment.depth == 0) {
        add_pointers(assignment.value, assigned_[assignment.variable]);
      }
    }
  }

  // Calls `known` with each parameter that the argument becomes, and returns the guess for the
  // rest.
  template <typename Visit>
  Effects match(const Call& call, size_t index, Visit known) const {
    const Argument& argument = call.arguments[index];
    Effects guess;
    const auto visit = [&](Index target) {
      const ProgramFunction& callee = program_.functions[target];
      const bool has_parameter = index < callee.body.parameters.size();
      if (has_parameter) {
        known(callee.body.parameters[index]);
      }
      if (!has_parameter || callee.has(Attribute::partial)) {
        // What a variadic function gets is nearly always only read.
        guess.add(guess_effects(
            &callee,
            {.is_read_only = argument.is_read_only || (callee.has_summary() && !has_parameter)},
            index));
      }
    };
    if (call.kind == Call::Kind::direct) {
      visit(call.callee);
      return guess;
    }
    std::ranges::for_each(call.candidates, visit);
    if (call.kind == Call::Kind::pointer || call.candidates.empty()) {
      guess.add(guess_effects(nullptr, argument, index));
    }
    return guess;
  }

  void note_body(const Body& body) {
    note_assignments(body.assignments);
    for (const Access& access : body.accesses) {
      add_effect(access.variable, {.kind = access.kind, .depth = access.depth});
    }
    for (const Call& call : body.calls) {
      for (size_t index = 0; index < call.arguments.size(); ++index) {
        std::vector<Source> pointers;
        add_pointers(call.arguments[index].value, pointers);
        if (pointers.empty()) {
          continue;
        }
        const Effects guess = match(call, index, [&](Index parameter) {
          std::ranges::copy(pointers, std::back_inserter(passed_[parameter]));
        });
        for (const Source& source : pointers) {
          pass(guess, source);
        }
      }
    }
  }

  // What is done through a static pointer is not the doing of the function that set it.
  void spread() {
    while (!changed_.empty()) {
      const Index variable = changed_.back();
      changed_.pop_back();
      const Effects effects = effects_[variable];
      for (const Source& source : passed_[variable]) {
        pass(effects, source);
      }
      if (!program_.variables[variable].has(Attribute::saved)) {
        for (const Source& source : assigned_[variable]) {
          pass(effects, source);
        }
      }
    }
  }

  // Where a pointer may have come from, also by way of others.
  const std::vector<Source>& aliases_of(Index pointer) {
    const auto [found, is_new] = aliases_.try_emplace(pointer);
    std::vector<Source>& aliases = found->second;
    if (!is_new) {
      return aliases;
    }
    std::set<std::pair<Index, uint8_t>> seen;
    const auto add_origins_of = [&](Index variable, uint8_t depth) {
      const std::vector<Source>& origins = assigned_[variable];
      for (size_t index = 0; index < std::min(origins.size(), most_aliases); ++index) {
        Source origin = origins[index];
        origin.depth = depth_through(origin, depth);
        if (aliases.size() < most_aliases && origin.variable != pointer &&
            seen.emplace(origin.variable, origin.depth).second) {
          aliases.push_back(origin);
        }
      }
    };
    add_origins_of(pointer, 1);
    for (size_t done = 0; done < aliases.size();) {
      const Source next = aliases[done++];
      if (next.depth != 0) {
        add_origins_of(next.variable, next.depth);
      }
    }
    return aliases;
  }

  bool is_visible(Index variable, Index function) const {
    const Variable& described = program_.variables[variable];
    while (function != none && function != described.host) {
      function = program_.functions[function].host;
    }
    return function != none || described.has(Attribute::saved);
  }

  void add_callees_accesses(const Call& call, std::vector<Access>& accesses) const {
    for (size_t index = 0; index < call.arguments.size(); ++index) {
      std::vector<Source> pointers;
      add_pointers(call.arguments[index].value, pointers);
      if (pointers.empty()) {
        continue;
      }
      Effects effects;
      effects.add(match(call, index, [&](Index parameter) { effects.add(effects_[parameter]); }));
      for (const Source& source : pointers) {
        effects.for_each([&](const Effect& effect) {
          accesses.push_back({.variable = source.variable,
                              .kind = effect.kind,
                              .depth = depth_through(source, effect.depth),
                              .line = call.line,
                              .loop = call.loop,
                              .callee = call.callee,
                              .is_certain = effect.is_certain});
        });
      }
    }
  }

  void add_aliases_accesses(Index function, std::vector<Access>& accesses) {
    for (size_t index = 0, count = accesses.size(); index < count; ++index) {
      const Access access = accesses[index];
      if (access.depth == 0 || access.kind == Kind::mention || assigned_[access.variable].empty()) {
        continue;
      }
      for (const Source& alias : aliases_of(access.variable)) {
        if (is_visible(alias.variable, function)) {
          Access& added = accesses.emplace_back(access);
          added.variable = alias.variable;
          added.depth = depth_through(alias, access.depth);
          added.pointer = access.variable;
        }
      }
    }
  }

  // A line keeps the surest access of each kind in its innermost loop, and a mention only if it has
  // no other.
  void tidy(Body& body) const {
    std::vector<Access>& accesses = body.accesses;
    for (Access& access : accesses) {
      const bool is_indirect = access.depth > program_.variables[access.variable].own_depth();
      access.depth = is_indirect && access.kind != Kind::mention ? 1 : 0;
    }
    const auto key_of = [](const Access& each) {
      return std::tuple(each.line, each.variable, each.kind, each.depth);
    };
    std::ranges::sort(accesses, {}, [&](const Access& each) {
      return std::tuple(key_of(each), ~(each.loop + 1), !each.is_certain, each.pointer + 1,
                        each.callee + 1);
    });
    const auto is_repeat = [&](const Access& first, const Access& later) {
      return (key_of(first) == key_of(later) && is_within(body, first.loop, later.loop)) ||
             (later.kind == Kind::mention && first.line == later.line &&
              first.variable == later.variable);
    };
    accesses.erase(std::unique(accesses.begin(), accesses.end(), is_repeat), accesses.end());
  }

  void complete(Index function) {
    Body& body = program_.functions[function].body;
    for (const Call& call : body.calls) {
      add_callees_accesses(call, body.accesses);
    }
    add_aliases_accesses(function, body.accesses);
    tidy(body);
  }

  Program& program_;
  // By variable.
  std::vector<Effects> effects_;
  std::vector<std::vector<Source>> passed_;
  std::vector<std::vector<Source>> assigned_;
  std::unordered_map<Index, std::vector<Source>> aliases_;

  std::vector<Index> changed_;
};

}  // namespace

void follow_pointers(Program& program) {
  PointerFollower(program).run();
}

}  // namespace limn::summary
