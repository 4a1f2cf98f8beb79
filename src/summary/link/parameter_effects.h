#pragma once

#include <map>

#include "summary/link/effects.h"
#include "summary/link/locations.h"

namespace limn::summary {

// What each function does to the memory of its parameters, and so each call to its arguments.
class ParameterEffects {
 public:
  // Both outlive it.
  ParameterEffects(const Program& program, MemberPaths& paths);

  // Returns whether the location is a parameter's, and the effect is new.
  bool add(Location location, Effect::Kind kind);

  Effects on_argument(const Call& call, size_t index);

  // Returns where an argument points to, for the effects on it. A library's function that works on
  // bytes may go on from there to other members.
  Location start_of(const Call& call, size_t index, const Source& source);

 private:
  struct Parameter {
    Effects effects;
    size_t tangled_count = 0;
    bool is_shared = false;  // It is a parameter.
    uint8_t first_depth = 1;
    bool is_full = false;
  };

  Effects by_callbacks(const Call& call) const;
  const Effects& presumed(Index callee, const Call& call, size_t index);

  const Program& program_;
  MemberPaths& paths_;
  std::vector<Parameter> parameters_;  // By variable.
  std::map<std::pair<const Argument*, Index>, Effects> presumed_;
};

}  // namespace limn::summary
