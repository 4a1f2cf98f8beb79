#include "summary/program.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

namespace limn::summary {

std::string Program::full_name_of(const Entity& entity) const {
  // A C++ function's name has its scopes already.
  if (entity.host != none && !entity.name.contains("::")) {
    return full_name_of(functions[entity.host]) + "::" + entity.name;
  }
  return entity.module.empty() ? entity.name : entity.module + "::" + entity.name;
}

SourceLine Program::source_line(const Function& function, uint32_t line) const {
  const uint32_t slot = line >> line_bits;
  if (slot == 0 || slot > function.body.included.size()) {
    return {.path = path_of(function), .number = line};
  }
  return {.path = paths[function.body.included[slot - 1]], .number = line - (slot << line_bits)};
}

bool Program::modifies(const Access& access) const {
  return access.kind == Access::Kind::write &&
         (access.depth == 0 || !variables[access.variable].has(Attribute::plain_pointer));
}

bool Program::is_nonlocal(Index variable, Index function) const {
  return variables[variable].host != function;
}

bool Program::overlap(Index left, Index right) const {
  const ProgramVariable& one = variables[left];
  const ProgramVariable& other = variables[right];
  if (one.linkage_name != other.linkage_name || one.host != other.host) {
    return false;
  }
  // C declares a common block as one variable.
  if ((one.size == 0) != (other.size == 0)) {
    return one.has(Attribute::external) && other.has(Attribute::external);
  }
  return one.block == other.block && one.offset < other.offset + other.size &&
         other.offset < one.offset + one.size;
}

bool is_within(const Body& body, Index loop, Index outer) {
  while (loop != outer && loop != none) {
    loop = body.loops[loop].parent;
  }
  return loop == outer;
}

std::vector<Index> with_overriders(const Program& program, Index method) {
  std::set<Index> seen = {method};
  for (std::vector<Index> open = {method}; !open.empty();) {
    const Index next = open.back();
    open.pop_back();
    std::ranges::copy_if(program.functions[next].overriders, std::back_inserter(open),
                         [&](Index each) { return seen.insert(each).second; });
  }
  return {seen.begin(), seen.end()};
}

std::vector<std::vector<Index>> list_callers(const Program& program) {
  std::vector<std::vector<Index>> callers(program.functions.size());
  for (Index caller = 0; caller < program.functions.size(); ++caller) {
    const auto add = [&](Index target) {
      if (callers[target].empty() || callers[target].back() != caller) {
        callers[target].push_back(caller);
      }
    };
    for (const Call& call : program.functions[caller].body.calls) {
      for_each_target(call, add);
      if (program.names_abstract(call)) {
        add(call.callee);
      }
    }
  }
  return callers;
}

std::string_view name_of(Language language) {
  constexpr std::array names = {"c", "c++", "fortran"};
  return names[std::to_underlying(language)];
}

std::string_view name_of(Allocation::Kind kind) {
  constexpr std::array names = {"automatic array", "temporary", "reallocation"};
  return names[std::to_underlying(kind)];
}

std::string_view name_of(Member::Kind kind) {
  constexpr std::array names = {"member", "base", "whole"};
  return names[std::to_underlying(kind)];
}

std::string_view name_of(Attribute attribute) {
  constexpr auto names = std::to_array<std::string_view>({"addrtkn",
                                                          "alias",
                                                          "assigned",
                                                          "called",
                                                          "canrecompile",
                                                          "common",
                                                          "const",
                                                          "constvar",
                                                          "dummy",
                                                          "extern",
                                                          "f90pointer",
                                                          "fileglobal",
                                                          "fromlib",
                                                          "globalinit",
                                                          "haveinfo",
                                                          "inline",
                                                          "inlineable",
                                                          "inmodule",
                                                          "intrin",
                                                          "main",
                                                          "not-called",
                                                          "acc",
                                                          "omp",
                                                          "device",
                                                          "saved",
                                                          "system",
                                                          "virtual",
                                                          "abstract",
                                                          "reference",
                                                          "partial",
                                                          "escapes",
                                                          "atexit",
                                                          "",
                                                          "",
                                                          "",
                                                          "",
                                                          "",
                                                          "",
                                                          "exported",
                                                          "unlisted",
                                                          "kept",
                                                          "builtin",
                                                          "entry",
                                                          "threadprivate"});
  static_assert(names.size() == attribute_count);
  return names[std::to_underlying(attribute)];
}

}  // namespace limn::summary
