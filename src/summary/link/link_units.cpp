// Chooses among the definitions of each name as a linker would, and renumbers what the units have.

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "summary/link/merge.h"

namespace limn::summary {
namespace {

// The members of a common block are the same if they have one name and one place.
std::string symbol_of(const Variable& variable) {
  return variable.size == 0 ? variable.linkage_name
                            : fmt::format("{} {} {} {}", variable.linkage_name, variable.name,
                                          variable.offset, variable.size);
}

const std::string& symbol_of(const Function& function) {
  return function.linkage_name;
}

bool is_definition(const Entity& entity) {
  return entity.has(Attribute::defined) || !entity.alias_of.empty();
}

// Gives each function, or each global variable, of each unit its index in the program.
template <typename Own, typename Merged>
class Symbols {
 public:
  Symbols(Inputs& inputs, std::vector<Own> Unit::* table, std::vector<Merged>& merged)
      : inputs_(inputs), table_(table), merged_(merged), indexes_(inputs.units.size()) {
    for (Index file = 0; file < inputs.units.size(); ++file) {
      indexes_[file].resize(entities_of(file).size());
      note_strong_names(file);
    }
    for (Index file = 0; file < inputs.units.size(); ++file) {
      add_definitions(file);
    }
    for (Index file = 0; file < inputs.units.size(); ++file) {
      resolve_declarations(file);
    }
  }

  struct Link {
    Index own = none;     // Where its description goes; none if another unit's counts.
    Index target = none;  // What a use of it means.
  };

  std::vector<Link>& links_of(Index file) { return indexes_[file]; }

 private:
  struct Definitions {
    bool has_strong = false;
    std::vector<Index> chosen;  // The strong ones, or else the first weak one.
  };

  std::vector<Own>& entities_of(Index file) { return inputs_.units[file].unit.*table_; }

  static bool is_linked(const Entity& entity) {
    return entity.linkage != Linkage::local && !entity.has(Attribute::hidden);
  }

  static std::string scoped_symbol(Index file, const Entity& entity, const std::string& symbol) {
    return entity.linkage == Linkage::internal ? fmt::format("{} {}", file, symbol) : symbol;
  }

  Index add(Index file) {
    merged_.emplace_back().file = file;
    return merged_.size() - 1;
  }

  void note_strong_names(Index file) {
    for (const Own& entity : entities_of(file)) {
      if (entity.linkage == Linkage::external && is_definition(entity)) {
        symbols_[symbol_of(entity)].has_strong = true;
      }
    }
  }

  void add_definitions(Index file) {
    for (size_t index = 0; index < indexes_[file].size(); ++index) {
      const Own& entity = entities_of(file)[index];
      if (!is_linked(entity) || !is_definition(entity)) {
        continue;
      }
      Definitions& definitions = symbols_[scoped_symbol(file, entity, symbol_of(entity))];
      if (entity.linkage != Linkage::weak ||
          (!definitions.has_strong && definitions.chosen.empty())) {
        const Index added = add(file);
        definitions.chosen.push_back(added);
        indexes_[file][index] = {.own = added, .target = added};
      }
    }
    resolve_aliases(file);
  }

  void resolve_aliases(Index file) {
    const std::vector<Own>& entities = entities_of(file);
    if (std::ranges::all_of(entities, &std::string::empty, &Own::alias_of)) {
      return;
    }
    std::vector<Link>& links = indexes_[file];
    std::unordered_map<std::string_view, Index> defined;
    for (size_t index = 0; index < entities.size(); ++index) {
      if (links[index].own != none && !entities[index].linkage_name.empty()) {
        defined.emplace(entities[index].linkage_name, links[index].own);
      }
    }
    for (size_t index = 0; index < entities.size(); ++index) {
      const auto target = defined.find(entities[index].alias_of);
      if (target != defined.end() && links[index].own != none) {
        links[index].target = target->second;
        alias_targets_[links[index].own] = target->second;
      }
    }
  }

  // Where several libraries define a name, a unit's own comes first.
  Index choose(Index file, const std::vector<Index>& chosen) const {
    const auto is_near = [&](Index each) {
      return merged_[each].file != none &&
             inputs_.units[merged_[each].file].input == inputs_.units[file].input;
    };
    const auto near = std::ranges::find_if(chosen, is_near);
    const Index index = near != chosen.end() ? *near : chosen[0];
    const auto alias = alias_targets_.find(index);
    return alias != alias_targets_.end() ? alias->second : index;
  }

  void resolve_declarations(Index file) {
    for (size_t index = 0; index < indexes_[file].size(); ++index) {
      const Own& entity = entities_of(file)[index];
      Link& link = indexes_[file][index];
      if (!is_linked(entity) || link.target != none) {
        continue;
      }
      std::vector<Index>& chosen = symbols_[scoped_symbol(file, entity, symbol_of(entity))].chosen;
      if (chosen.empty()) {
        link.own = add(none);
        chosen.push_back(link.own);
      }
      link.target = choose(file, chosen);
    }
  }

  Inputs& inputs_;
  std::vector<Own> Unit::* table_;
  std::vector<Merged>& merged_;
  std::vector<std::vector<Link>> indexes_;
  std::unordered_map<std::string, Definitions> symbols_;
  std::unordered_map<Index, Index> alias_targets_;
};

class Linker {
 public:
  explicit Linker(Inputs inputs)
      : inputs_(std::move(inputs)),
        functions_(inputs_, &Unit::functions, program_.functions),
        variables_(inputs_, &Unit::variables, program_.variables) {}

  Program link() && {
    for (file_ = 0; file_ < inputs_.units.size(); ++file_) {
      add_unit(inputs_.units[file_]);
    }
    for (ProgramFunction& function : program_.functions) {
      for (std::vector<Index>* list : {&function.overriders, &function.calls_back}) {
        std::ranges::sort(*list);
        list->erase(std::ranges::unique(*list).begin(), list->end());
      }
    }
    program_.gaps = std::move(inputs_.damage);
    std::ranges::move(inputs_.omissions, std::back_inserter(program_.gaps));
    program_.unsummarized = std::move(inputs_.unsummarized);
    return std::move(program_);
  }

 private:
  Index function_at(Index own) {
    return own != none ? functions_.links_of(file_)[own].target : none;
  }
  Index variable_at(Index own) {
    return own != none ? variables_.links_of(file_)[own].target : none;
  }

  void add_unit(InputUnit& input) {
    Unit unit = std::move(input.unit);
    program_.files.push_back({.name = input.object,
                              .source = unit.paths[0],
                              .library = input.library,
                              .compiler = unit.compiler,
                              .language = unit.language,
                              .modules = unit.modules,
                              .version = unit.version});
    paths_.clear();
    for (const std::string& path : unit.paths) {
      const auto [found, is_new] = path_indexes_.try_emplace(path, program_.paths.size());
      if (is_new) {
        program_.paths.push_back(path);
      }
      paths_.push_back(found->second);
    }
    for (DataType& type : unit.types) {
      if (types_.emplace(type.name, type.size, type.structure).second) {
        program_.types.push_back(std::move(type));
      }
    }
    add_members(unit);
    add_locals(unit);
    add_variables(unit);
    add_initializers(unit);
    add_functions(unit);
  }

  void add_members(Unit& unit) {
    std::vector<Index> members;
    members.reserve(unit.members.size());
    for (Member& member : unit.members) {
      const auto [found, is_new] = member_indexes_.try_emplace(
          member.owner + '\0' + member.name + '\0' + member.type, program_.members.size());
      if (is_new) {
        program_.members.push_back(std::move(member));
      }
      members.push_back(found->second);
    }
    first_step_ = program_.steps.size();
    step_count_ = unit.steps.size();
    for (MemberStep step : unit.steps) {
      step.before = path_at(step.before);
      step.member = step.member != none ? members[step.member] : none;
      program_.steps.push_back(step);
    }
  }

  Index path_at(Index own) const { return own < step_count_ ? first_step_ + own : none; }

  // Those of a definition that is not chosen are left out with it.
  void add_locals(const Unit& unit) {
    for (size_t index = 0; index < unit.variables.size(); ++index) {
      const Variable& variable = unit.variables[index];
      if (variable.linkage != Linkage::local || variable.host == none ||
          !unit.functions[variable.host].has(Attribute::defined)) {
        continue;
      }
      if (const Index host = functions_.links_of(file_)[variable.host].own; host != none) {
        const Index added = program_.variables.size();
        program_.variables.emplace_back().file = file_;
        variables_.links_of(file_)[index] = {.own = added, .target = added};
        program_.functions[host].locals.push_back(added);
      }
    }
  }

  // What a use says of an entity holds wherever that is defined.
  static void add_traits(Entity& merged, Attributes attributes) {
    for (const Attribute each :
         {Attribute::address_taken, Attribute::on_device, Attribute::at_exit, Attribute::kept,
          Attribute::escapes, Attribute::builtin, Attribute::thread_private}) {
      merged.attributes.add(each, attributes.has(each));
    }
  }

  void renumber(Entity& entity, bool is_listed) {
    entity.path = entity.path != none ? paths_[entity.path] : none;
    // Only a host of the same unit is kept, so that none can be within itself.
    entity.host =
        is_listed && entity.host != none ? functions_.links_of(file_)[entity.host].own : none;
    entity.attributes.add(Attribute::from_library,
                          is_listed
                              ? inputs_.units[file_].is_shared && entity.linkage != Linkage::local
                              : inputs_.imports.contains(entity.linkage_name));
    entity.attributes.add(Attribute::external, entity.linkage >= Linkage::weak);
    if (!entity.alias_of.empty()) {
      entity.attributes.add(Attribute::alias);
    }
  }

  void add_variables(Unit& unit) {
    for (size_t index = 0; index < unit.variables.size(); ++index) {
      Variable& variable = unit.variables[index];
      const auto [own, target] = variables_.links_of(file_)[index];
      const Attributes attributes = variable.attributes;
      if (own != none) {
        ProgramVariable& merged = program_.variables[own];
        variable.host = variable.linkage == Linkage::local ? variable.host : none;
        add_traits(variable, merged.attributes);
        renumber(variable, merged.file != none);
        variable.initial = variable.initial.empty() ? merged.initial : variable.initial;
        static_cast<Variable&>(merged) = std::move(variable);
      } else if (target != none && variable.size != 0 && !variable.initial.empty()) {
        program_.variables[target].initial = variable.initial;
      }
      if (target != none) {
        add_traits(program_.variables[target], attributes);
      }
    }
  }

  void add_initializers(Unit& unit) {
    for (Assignment& assignment : unit.initializers) {
      const auto [own, target] = variables_.links_of(file_)[assignment.variable];
      if (own != none || (target != none && program_.variables[target].size != 0)) {
        assignment.variable = own != none ? own : target;
        assignment.members = path_at(assignment.members);
        renumber(assignment.value);
        program_.initializers.push_back(std::move(assignment));
      }
    }
  }

  void renumber_functions(std::vector<Index>& functions) {
    for (Index& function : functions) {
      function = function_at(function);
    }
    std::erase(functions, none);
  }

  template <typename WithVariable>
  void renumber_variables(std::vector<WithVariable>& list) {
    for (WithVariable& each : list) {
      each.variable = variable_at(each.variable);
      each.members = path_at(each.members);
    }
    std::erase_if(list, [](const WithVariable& each) { return each.variable == none; });
  }

  void renumber(Value& value) {
    renumber_variables(value.sources);
    renumber_functions(value.functions);
    if ((value.kind == Value::Kind::variable && value.sources.empty()) ||
        (value.kind == Value::Kind::function && value.functions.empty())) {
      value.kind = Value::Kind::expression;
    }
  }

  void renumber(Body& body, Index function) {
    for (Index& parameter : body.parameters) {
      parameter = variable_at(parameter);
    }
    std::erase_if(body.parameters, [&](Index each) {
      return each == none || program_.variables[each].host != function;
    });
    body.result = variable_at(body.result);
    body.further_arguments = variable_at(body.further_arguments);
    for (Index& variable : body.outline.variables) {
      variable = variable_at(variable);
    }
    for (Index& callee : body.outline.functions) {
      callee = function_at(callee);
    }
    for (Allocation& allocation : body.allocations) {
      allocation.variable = variable_at(allocation.variable);
    }
    for (Index& path : body.included) {
      path = paths_[path];
    }
    renumber_variables(body.accesses);
    renumber_variables(body.assignments);
    for (Assignment& assignment : body.assignments) {
      renumber(assignment.value);
    }
    for (Call& call : body.calls) {
      call.callee = function_at(call.callee);
      call.kind = call.callee != none ? call.kind : Call::Kind::pointer;
      call.result = variable_at(call.result);
      renumber(call.pointer);
      for (Argument& argument : call.arguments) {
        renumber(argument.value);
      }
    }
  }

  void add_function(Function& function, Index own) {
    ProgramFunction& merged = program_.functions[own];
    add_traits(function, merged.attributes);
    renumber(function, merged.file != none);
    if (!function.has(Attribute::defined)) {
      function.body = {};
    }
    renumber(function.body, own);
    const std::set<Index> parameters(function.body.parameters.begin(),
                                     function.body.parameters.end());
    std::erase_if(merged.locals, [&](Index each) { return parameters.contains(each); });
    static_cast<Entity&>(merged) = static_cast<const Entity&>(function);
    merged.body = std::move(function.body);
  }

  void add_functions(Unit& unit) {
    for (size_t index = 0; index < unit.functions.size(); ++index) {
      Function& function = unit.functions[index];
      const auto [own, target] = functions_.links_of(file_)[index];
      if (own != none) {
        add_function(function, own);
      }
      if (target == none) {
        continue;
      }
      ProgramFunction& merged = program_.functions[target];
      add_traits(merged, function.attributes);
      renumber_functions(function.overriders);
      renumber_functions(function.calls_back);
      std::ranges::copy(function.overriders, std::back_inserter(merged.overriders));
      std::ranges::copy(function.calls_back, std::back_inserter(merged.calls_back));
    }
  }

  Inputs inputs_;
  Program program_;
  Symbols<Function, ProgramFunction> functions_;
  Symbols<Variable, ProgramVariable> variables_;
  std::unordered_map<std::string, Index> path_indexes_;
  std::set<std::tuple<std::string, uint64_t, std::string>> types_;
  std::unordered_map<std::string, Index> member_indexes_;

  // These belong to the unit that is being added.
  Index file_ = 0;
  std::vector<Index> paths_;
  Index first_step_ = 0;
  Index step_count_ = 0;
};

}  // namespace

Program link_units(Inputs inputs) {
  return Linker(std::move(inputs)).link();
}

}  // namespace limn::summary
