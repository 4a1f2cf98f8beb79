#include "summary/questions/offload.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "summary/link/library.h"
#include "summary/link/runtimes.h"
#include "summary/members/structures.h"

namespace limn::summary {
namespace {

// Finds the calls that close a circle, by a search in depth with its own stack.
class RecursionFinder {
 public:
  explicit RecursionFinder(const Program& program)
      : program_(program), states_(program.functions.size()) {}

  std::vector<Edge> find(Code start) {
    // A loop that calls its own function is no circle until that comes back to itself.
    if (start.loop == none) {
      states_[start.function] = State::open;
    }
    stack_.push_back({.edges = edges_from(program_, start)});
    std::vector<Edge> circles;
    while (!stack_.empty()) {
      Level& level = stack_.back();
      if (level.done == level.edges.size()) {
        if (level.function != none) {
          states_[level.function] = State::done;
        }
        stack_.pop_back();
        continue;
      }
      const Edge edge = level.edges[level.done++];
      if (states_[edge.callee] == State::open) {
        circles.push_back(edge);
      } else if (states_[edge.callee] == State::unseen) {
        states_[edge.callee] = State::open;
        stack_.push_back(
            {.function = edge.callee, .edges = edges_from(program_, {.function = edge.callee})});
      }
    }
    return circles;
  }

 private:
  enum class State : uint8_t { unseen, open, done };

  struct Level {
    Index function = none;
    std::vector<Edge> edges;
    size_t done = 0;
  };

  const Program& program_;
  std::vector<State> states_;
  std::vector<Level> stack_;
};

// Returns whether a compiler brings its own version of the function.
bool is_built_in(const Function& function) {
  return function.has(Attribute::intrinsic) || find_runtime_routine(function) != nullptr;
}

std::optional<Obstacle::Kind> obstacle_in_calling(const ProgramFunction& callee) {
  if (callee.has_summary() && !callee.has(Attribute::system)) {
    return std::nullopt;
  }
  const bool is_library = callee.has(Attribute::system) || callee.has(Attribute::intrinsic);
  switch (is_library ? work_of(callee) : LibraryWork::other) {
    case LibraryWork::input_output:
      return Obstacle::Kind::input_output;
    case LibraryWork::allocation:
      return Obstacle::Kind::allocation;
    case LibraryWork::exit:
      return Obstacle::Kind::exit;
    case LibraryWork::host_only:
      return Obstacle::Kind::host_only;
    case LibraryWork::other:
      break;
  }
  // Most of the C++ library is templates, which a device compiles as it does the user's own.
  return callee.has_summary() || is_built_in(callee) || callee.is_of_cxx_library()
             ? std::nullopt
             : std::optional(Obstacle::Kind::no_summary);
}

void add_use(DataUse& all, const Access& access, bool is_to_pointer) {
  using Use = DataUse::Use;
  if (access.kind == Access::Kind::mention) {
    return;
  }
  Use& read = is_to_pointer ? all.pointer_read : all.data_read;
  Use& written = is_to_pointer ? all.pointer_written : all.data_written;
  Use& use = access.kind == Access::Kind::read ? read : written;
  use = std::max(use, access.is_certain ? Use::yes : Use::guessed);
  all.read =
      all.data_read != Use::no || all.data_written != Use::no ? all.data_read : all.pointer_read;
  all.written = std::max(all.data_written, all.pointer_written);
}

void add_member_use(const Program& program, const Access& access, OffloadVariable& used) {
  const Variable& variable = program.variables[access.variable];
  std::vector<MemberStep> steps = steps_of(program, access.members);
  while (!steps.empty() && program.members[steps.back().member].name.empty()) {
    steps.pop_back();
  }
  if (steps.empty()) {
    used.uses_other_members =
        used.uses_other_members || (access.kind != Access::Kind::mention && !access.is_to_pointer &&
                                    !shape_of(variable.type).structure.empty());
    return;
  }
  const std::string path = path_text(program, steps, variable.own_depth());
  auto member = std::ranges::lower_bound(used.members, path, {}, &OffloadMember::path);
  if (member == used.members.end() || member->path != path) {
    member = used.members.insert(member, {.path = path, .member = steps.back().member});
  }
  const int own_depth = steps.back().depth + (program.members[member->member].is_reference ? 1 : 0);
  member->is_indirect =
      member->is_indirect || access.is_beyond || program.steps[access.members].depth > own_depth;
  add_use(*member, access, access.is_to_pointer);
}

class Planner {
 public:
  Planner(const Program& program, Code start) : program_(program), start_(start) {}

  Offload plan() && {
    CallAnswer callees = callees_of(program_, start_, /*is_transitive=*/true);
    plan_.gaps = std::move(callees.gaps);
    for (const Related& related : callees.functions) {
      reached_.insert(related.function);
    }
    add_code(start_);
    for (Related& related : callees.functions) {
      const ProgramFunction& function = program_.functions[related.function];
      if (related.function == start_.function && start_.loop == none) {
        continue;
      }
      if (function.has_summary()) {
        add_code({.function = related.function});
        plan_.functions.push_back(std::move(related));
      } else if (!obstacle_in_calling(function)) {
        (is_built_in(function) ? plan_.intrinsics : plan_.library).push_back(related.function);
      }
    }
    for (const Edge& edge : RecursionFinder(program_).find(start_)) {
      add_obstacle(Obstacle::Kind::recursion, edge.caller, *edge.call, edge.callee);
    }
    add_gaps();
    plan_.variables = sorted(variables_);
    plan_.locals = sorted(locals_);
    return std::move(plan_);
  }

 private:
  using Variables = std::map<Index, OffloadVariable>;

  std::vector<OffloadVariable> sorted(const Variables& variables) const {
    std::vector<Index> indexes;
    for (const auto& [index, variable] : variables) {
      indexes.push_back(index);
    }
    sort_variables(program_, indexes);
    std::vector<OffloadVariable> list;
    list.reserve(indexes.size());
    for (const Index index : indexes) {
      list.push_back(variables.at(index));
    }
    return list;
  }

  void add_gaps() {
    if (!old_sources_.empty()) {
      plan_.gaps.push_back(
          "a summary of version 2 lacks members, thread-private variables and the compiler's own "
          "allocations; compile again: " +
          some_of(old_sources_));
    }
    if (!guesses_.empty()) {
      plan_.gaps.push_back("what is read and written is a guess at " + some_of(guesses_));
    }
    if (!unfollowed_.empty()) {
      plan_.gaps.push_back("a pointer may lead to other data, at " + some_of(unfollowed_));
    }
    if (!plan_.library.empty()) {
      plan_.gaps.emplace_back("what the library's functions need is not listed");
    }
  }

  void add_obstacle(Obstacle::Kind kind, Index function, const Call& call, Index callee) {
    if (obstacles_.emplace(kind, function, call.line, callee).second) {
      plan_.obstacles.push_back(
          {.kind = kind, .function = function, .line = call.line, .callee = callee});
    }
  }

  void add_call(Index function, const Call& call) {
    if (call.kind != Call::Kind::direct) {
      const bool is_pointer = call.kind == Call::Kind::pointer;
      add_obstacle(is_pointer ? Obstacle::Kind::pointer_call : Obstacle::Kind::virtual_call,
                   function, call, call.callee);
    }
    for_each_target(call, [&](Index target) {
      if (const auto kind = obstacle_in_calling(program_.functions[target])) {
        add_obstacle(*kind, function, call, target);
      }
    });
  }

  // Returns null if it comes and goes with a callee.
  Variables* list_for(const Variable& variable) {
    if (variable.has(Attribute::saved) || variable.host == none) {
      return &variables_;
    }
    if (variable.host == start_.function) {
      return start_.loop != none || variable.has(Attribute::dummy) ? &locals_ : nullptr;
    }
    return reached_.contains(variable.host) ? nullptr : &variables_;
  }

  void add_access(Index index, const Access& access) {
    const Function& function = program_.functions[index];
    Variables* list = list_for(program_.variables[access.variable]);
    if (list == nullptr) {
      return;
    }
    OffloadVariable& variable = (*list)[access.variable];
    variable.variable = access.variable;
    variable.is_indirect = variable.is_indirect || access.depth != 0;
    add_use(variable, access, access.is_to_pointer && access.members == none);
    add_member_use(program_, access, variable);
    if (program_.variables[access.variable].has(Attribute::thread_private) &&
        thread_privates_.emplace(index, access.variable).second) {
      plan_.obstacles.push_back({.kind = Obstacle::Kind::thread_private,
                                 .function = index,
                                 .line = access.line,
                                 .variable = access.variable});
    }
    if (!access.is_certain && !program_.variables[access.variable].has(Attribute::system)) {
      guesses_.insert(place_text(program_, function, access.line));
    }
  }

  void add_allocations(Code code) {
    const Body& body = program_.functions[code.function].body;
    std::set<std::tuple<uint32_t, Allocation::Kind, Index>> seen;
    for (const Allocation& each : body.allocations) {
      if (is_within(body, each.loop, code.loop) &&
          seen.emplace(each.line, each.kind, each.variable).second) {
        plan_.obstacles.push_back({.kind = Obstacle::Kind::allocation,
                                   .function = code.function,
                                   .line = each.line,
                                   .variable = each.variable,
                                   .allocation = each.kind});
      }
    }
  }

  void add_code(Code code) {
    const ProgramFunction& function = program_.functions[code.function];
    const Body& body = function.body;
    if (function.file != none && program_.files[function.file].version == 2) {
      old_sources_.insert(program_.files[function.file].source);
    }
    add_allocations(code);
    for (const Call& call : body.calls) {
      if (is_within(body, call.loop, code.loop)) {
        add_call(code.function, call);
      }
    }
    for (const Access& access : body.accesses) {
      if (is_within(body, access.loop, code.loop)) {
        add_access(code.function, access);
      }
    }
    for (const auto& [line, loop] : body.unfollowed) {
      if (is_within(body, loop, code.loop)) {
        unfollowed_.insert(place_text(program_, function, line));
      }
    }
  }

  const Program& program_;
  Code start_;
  Offload plan_;
  std::set<Index> reached_;
  Variables variables_;
  Variables locals_;
  std::set<std::string> guesses_;  // Places.
  std::set<std::string> unfollowed_;
  std::set<std::string> old_sources_;
  std::set<std::pair<Index, Index>> thread_privates_;  // By function and variable.
  std::set<std::tuple<Obstacle::Kind, Index, uint32_t, Index>> obstacles_;
};

}  // namespace

std::string_view name_of(Obstacle::Kind kind) {
  constexpr std::array names = {"io",           "recursion",  "pointer call",
                                "virtual call", "no summary", "allocation",
                                "exit",         "host only",  "threadprivate"};
  return names[std::to_underlying(kind)];
}

Offload plan_offload(const Program& program, Code code) {
  return Planner(program, code).plan();
}

}  // namespace limn::summary
