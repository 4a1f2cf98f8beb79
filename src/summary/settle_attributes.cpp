// The attributes that follow from the whole program.

#include <algorithm>
#include <map>

#include "summary/merge.h"

namespace limn::summary {
namespace {

// Gives the attribute to all that the functions which have it may call.
void spread_to_callees(Program& program, Attribute attribute) {
  std::vector<Index> open;
  for (Index index = 0; index < program.functions.size(); ++index) {
    if (program.functions[index].has(attribute)) {
      open.push_back(index);
    }
  }
  while (!open.empty()) {
    const Index next = open.back();
    open.pop_back();
    for (const Call& call : program.functions[next].body.calls) {
      for_each_target(call, [&](Index target) {
        if (!program.functions[target].has(attribute)) {
          program.functions[target].attributes.add(attribute);
          open.push_back(target);
        }
      });
    }
  }
}

void settle_linkage(Entity& entity, const Listed& listed) {
  const bool is_global = entity.linkage != Linkage::local && entity.host == none;
  Attributes& attributes = entity.attributes;
  attributes.add(Attribute::external, entity.linkage >= Linkage::weak);
  attributes.add(Attribute::file_global, is_global && entity.linkage == Linkage::internal);
  attributes.add(Attribute::in_module, !entity.module.empty());
  attributes.add(Attribute::has_info, listed.file != none);
}

// A procedure also has the modules that its own module or its host uses.
void add_modules_used(const Program& program, ProgramFunction& function) {
  std::vector<std::string>& used = function.body.modules_used;
  const auto add = [&](const Entity& entity) {
    if (!entity.module.empty() && entity.module != function.module &&
        std::ranges::find(used, entity.module) == used.end()) {
      used.push_back(entity.module);
    }
  };
  for (const Access& access : function.body.accesses) {
    if (access.pointer == none) {
      add(program.variables[access.variable]);
    }
  }
  for (const Call& call : function.body.calls) {
    if (call.kind == Call::Kind::direct) {
      add(program.functions[call.callee]);
    }
  }
}

void settle_functions(Program& program) {
  const std::vector<std::vector<Index>> callers = list_callers(program);
  for (Index index = 0; index < program.functions.size(); ++index) {
    ProgramFunction& function = program.functions[index];
    Attributes& attributes = function.attributes;
    settle_linkage(function, function);
    if (!function.has_summary()) {
      continue;
    }
    const bool is_recursive = std::ranges::binary_search(callers[index], index);
    // The plugin has marked those that run before `main` or after it.
    const bool is_started = function.has(Attribute::main) || function.has(Attribute::global_init) ||
                            function.has(Attribute::called);
    attributes.add(Attribute::can_recompile);
    attributes.add(Attribute::called, function.has(Attribute::main));
    attributes.add(Attribute::not_called,
                   !is_started && callers[index].size() == (is_recursive ? 1 : 0));
    attributes.add(Attribute::inlineable,
                   !is_started && !is_recursive && !function.has(Attribute::never_inlined));
    for (const Region& region : function.body.regions) {
      attributes.add(region.is_acc ? Attribute::acc : Attribute::omp);
    }
    add_modules_used(program, function);
  }
  spread_to_callees(program, Attribute::called);
  spread_to_callees(program, Attribute::global_init);
}

void share_writes_within_blocks(Program& program) {
  std::map<std::tuple<std::string_view, std::string_view, Index>, std::vector<Index>> blocks;
  for (Index index = 0; index < program.variables.size(); ++index) {
    if (const Variable& variable = program.variables[index]; variable.size != 0) {
      blocks[{variable.linkage_name, variable.block, variable.host}].push_back(index);
    }
  }
  for (const auto& [block, members] : blocks) {
    std::vector<Index> written;
    std::ranges::copy_if(members, std::back_inserter(written), [&](Index each) {
      return program.variables[each].has(Attribute::assigned);
    });
    for (const Index member : members) {
      const auto overlaps = [&](Index other) { return program.overlap(member, other); };
      program.variables[member].attributes.add(Attribute::assigned,
                                               std::ranges::any_of(written, overlaps));
    }
  }
}

void settle_variables(Program& program) {
  for (const ProgramFunction& function : program.functions) {
    for (const Access& access : function.body.accesses) {
      program.variables[access.variable].attributes.add(Attribute::assigned,
                                                        program.modifies(access));
    }
  }
  share_writes_within_blocks(program);
  for (ProgramVariable& variable : program.variables) {
    settle_linkage(variable, variable);
    const bool may_change = variable.has(Attribute::assigned) || variable.file == none ||
                            !variable.alias_of.empty() || variable.has(Attribute::address_taken);
    variable.attributes.add(Attribute::never_changed,
                            variable.has(Attribute::constant) || !may_change);
  }
}

}  // namespace

void settle_attributes(Program& program) {
  settle_functions(program);
  settle_variables(program);
}

}  // namespace limn::summary
