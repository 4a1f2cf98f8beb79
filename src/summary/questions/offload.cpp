#include "summary/questions/offload.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "summary/link/library.h"
#include "summary/link/runtimes.h"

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

  void add_access(const Function& function, const Access& access) {
    Variables* list = list_for(program_.variables[access.variable]);
    if (list == nullptr) {
      return;
    }
    OffloadVariable& variable = (*list)[access.variable];
    variable.variable = access.variable;
    variable.is_indirect = variable.is_indirect || access.depth != 0;
    if (access.kind != Access::Kind::mention) {
      using Use = OffloadVariable::Use;
      Use& use = access.kind == Access::Kind::read ? variable.read : variable.written;
      use = std::max(use, access.is_certain ? Use::yes : Use::guessed);
    }
    if (!access.is_certain && !program_.variables[access.variable].has(Attribute::system)) {
      guesses_.insert(place_text(program_, function, access.line));
    }
  }

  void add_code(Code code) {
    const Function& function = program_.functions[code.function];
    const Body& body = function.body;
    for (const Call& call : body.calls) {
      if (is_within(body, call.loop, code.loop)) {
        add_call(code.function, call);
      }
    }
    for (const Access& access : body.accesses) {
      if (is_within(body, access.loop, code.loop)) {
        add_access(function, access);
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
  std::set<std::tuple<Obstacle::Kind, Index, uint32_t, Index>> obstacles_;
};

}  // namespace

std::string_view name_of(Obstacle::Kind kind) {
  constexpr std::array names = {"io",         "recursion",  "pointer call", "virtual call",
                                "no summary", "allocation", "exit",         "host only"};
  return names[std::to_underlying(kind)];
}

Offload plan_offload(const Program& program, Code code) {
  return Planner(program, code).plan();
}

}  // namespace limn::summary
