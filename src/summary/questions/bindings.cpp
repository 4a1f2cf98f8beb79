#include "summary/questions/bindings.h"

#include <algorithm>
#include <set>
#include <span>

namespace limn::summary {

Bindings::Bindings(const Program& program, const CandidateLists& lists)
    : program_(program), lists_(lists), own_(program.variables.size()) {
  add_assignments(program.initializers, none);
  for (Index index = 0; index < program.functions.size(); ++index) {
    add_assignments(program.functions[index].body.assignments, index);
    for (const Call& call : program.functions[index].body.calls) {
      add_arguments(call, index);
    }
  }
}

// What is stored through a pointer is not given to the pointer.
void Bindings::add_assignments(const std::vector<Assignment>& assignments, Index function) {
  for (const Assignment& assignment : assignments) {
    if (assignment.depth <= program_.variables[assignment.variable].own_depth()) {
      own_[assignment.variable].push_back(
          {.function = function, .line = assignment.line, .value = &assignment.value});
    }
  }
}

void Bindings::add_arguments(const Call& call, Index function) {
  const bool is_by_name = call.kind == Call::Kind::direct || lists_.list_of(call) != none;
  const auto callees = is_by_name ? std::span(&call.callee, call.callee != none ? 1 : 0)
                                  : std::span<const Index>(call.candidates);
  for (const Index callee : callees) {
    const std::vector<Index>& parameters = program_.functions[callee].body.parameters;
    for (size_t index = 0; index < std::min(parameters.size(), call.arguments.size()); ++index) {
      own_[parameters[index]].push_back({.is_argument = true,
                                         .function = function,
                                         .line = call.line,
                                         .value = &call.arguments[index].value});
    }
  }
}

std::vector<Binding> Bindings::of(Index variable) const {
  std::vector<Binding> bindings = own_[variable];
  if (!program_.variables[variable].has(Attribute::dummy)) {
    return bindings;
  }
  const size_t own_count = bindings.size();
  const auto add = [&](Binding binding) {
    binding.is_derived = true;
    bindings.push_back(binding);
    return bindings.size() < own_count + max_derived_bindings;
  };
  std::set<Index> seen = {variable};
  for (size_t done = 0; done < bindings.size(); ++done) {
    const Binding next = bindings[done];
    if (next.value == nullptr || (done < own_count && !next.is_argument)) {
      continue;
    }
    for (const Source& source : next.value->sources) {
      if (!seen.insert(source.variable).second) {
        continue;
      }
      const Binding part{.is_argument = next.is_argument,
                         .function = next.function,
                         .line = next.line,
                         .variable = source.variable};
      if ((next.value->kind != Value::Kind::variable && !add(part)) ||
          !std::ranges::all_of(own_[source.variable], add)) {
        return bindings;
      }
    }
  }
  return bindings;
}

}  // namespace limn::summary
