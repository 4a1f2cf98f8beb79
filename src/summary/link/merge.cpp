#include "summary/link/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

namespace limn::summary {
namespace {

// The second `i` of a scope is `i#2`.
class KeyChooser {
 public:
  std::string choose(const std::string& scope, const std::string& name) {
    const size_t count = ++counts_[scope + '\0' + name];
    return count == 1 ? name : fmt::format("{}#{}", name, count);
  }

 private:
  std::unordered_map<std::string, size_t> counts_;
};

void forget_hidden_owners(const Program& program, std::vector<Allocation>& allocations) {
  for (Allocation& each : allocations) {
    if (each.variable != none && program.variables[each.variable].has(Attribute::hidden)) {
      each.variable = none;
    }
  }
}

void remove_hidden_arguments(const Program& program, Call& call) {
  const bool is_named = call.kind == Call::Kind::direct || call.candidates.empty();
  const Index callee = is_named ? call.callee : call.candidates[0];
  if (callee == none) {
    return;
  }
  const std::vector<Index>& parameters = program.functions[callee].body.parameters;
  for (size_t index = std::min(parameters.size(), call.arguments.size()); index-- > 0;) {
    if (program.variables[parameters[index]].has(Attribute::hidden)) {
      call.arguments.erase(call.arguments.begin() + index);
    }
  }
}

}  // namespace

// The plugins add some for results and temporaries. gfortran passes the lengths of strings, and the
// places for some results.
void remove_hidden_variables(Program& program) {
  const auto is_hidden = [&](Index variable) {
    return program.variables[variable].has(Attribute::hidden);
  };
  const auto clean = [&](Value& value) {
    if (std::erase_if(value.sources,
                      [&](const Source& each) { return is_hidden(each.variable); })) {
      value.kind = Value::Kind::expression;
    }
  };
  for (ProgramFunction& function : program.functions) {
    for (Call& call : function.body.calls) {
      remove_hidden_arguments(program, call);
      clean(call.pointer);
      for (Argument& argument : call.arguments) {
        clean(argument.value);
      }
    }
  }
  for (ProgramFunction& function : program.functions) {
    Body& body = function.body;
    std::erase_if(body.parameters, is_hidden);
    std::erase_if(function.locals, is_hidden);
    std::ranges::replace_if(
        body.outline.variables, [&](Index each) { return each != none && is_hidden(each); }, none);
    forget_hidden_owners(program, body.allocations);
    std::erase_if(body.assignments,
                  [&](const Assignment& each) { return is_hidden(each.variable); });
    for (Assignment& assignment : body.assignments) {
      clean(assignment.value);
    }
  }
}

void choose_keys(Program& program) {
  KeyChooser functions;
  KeyChooser globals;
  for (ProgramFunction& function : program.functions) {
    function.key = functions.choose(fmt::to_string(function.file), function.linkage_name);
    KeyChooser locals;
    for (const std::vector<Index>* list : {&function.body.parameters, &function.locals}) {
      for (const Index index : *list) {
        ProgramVariable& variable = program.variables[index];
        variable.key = locals.choose("", variable.name.empty() ? "(unnamed)" : variable.name);
      }
    }
  }
  for (ProgramVariable& variable : program.variables) {
    if (variable.host == none) {
      const std::string scope = variable.file == none ? "" : variable.module + '/' + variable.block;
      variable.key = globals.choose(fmt::format("{} {}", variable.file, scope), variable.name);
    }
  }
}

Program merge(Inputs inputs) {
  const NamedSymbols named = take_named_symbols(inputs);
  Program program = link_units(std::move(inputs));
  mark_runtimes(program);
  mark_named(program, named);
  expose_pointer_calls(program);
  find_candidates(program);
  follow_pointers(program);
  remove_hidden_variables(program);
  settle_attributes(program);
  choose_keys(program);
  return program;
}

}  // namespace limn::summary
