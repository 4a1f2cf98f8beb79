#pragma once

#include <map>
#include <set>
#include <span>

#include "summary/questions/doubts.h"
#include "summary/questions/names.h"

// Answers from a merged program. Each has the `gaps` that may make it incomplete.
namespace limn::summary {

using Gaps = std::vector<std::string>;

// One call, and one of the functions that it may reach.
struct Edge {
  enum class Kind : uint8_t { direct, is_virtual, pointer, callback };

  Index caller = none;
  Index callee = none;
  Kind kind = Kind::direct;
  const Call* call = nullptr;
};

std::string_view name_of(Edge::Kind kind);

// Returns the edges of a function's calls, or of those within one of its loops.
std::vector<Edge> edges_from(const Program& program, Code code);

struct Related {
  Index function = none;
  uint32_t depth = 1;       // The fewest calls between it and the one that was asked about.
  std::vector<Edge> edges;  // Between it and the functions that are one call nearer.
};

struct CallAnswer {
  std::vector<Related> functions;  // The nearest first.
  Gaps gaps;
};

CallAnswer callers_of(const Program& program, Index function, bool is_transitive);
CallAnswer callees_of(const Program& program, Code code, bool is_transitive);

// What may be missing from the calls of these functions.
Gaps gaps_in_calls(const Program& program, std::span<const Index> functions);

struct UnusedFunction {
  Index function = none;
  std::string doubt;  // How it may be called after all. Without one, it never runs.
};

struct UnusedAnswer {
  std::vector<UnusedFunction> functions;
  Gaps gaps;
};

// Returns the functions that nothing calls, or those that `main` and what runs before it do not
// reach.
UnusedAnswer unused_functions(const Program& program, bool counts_unreachable);

// The names of the functions or variables of an answer, by their doubts.
using Doubted = std::map<Doubt, std::set<std::string>>;

// `doing` is what missing code may do, such as `call it`.
void add_doubts(const Doubted& doubted, const MissingCode& missing, Gaps& gaps,
                std::string_view doing);

// Adds what any answer may lack.
void add_program_gaps(const Program& program, Gaps& gaps);

// `a, b and 3 more`
std::string some_of(const std::set<std::string>& names);

// `solver.c:12`; empty if it has no place.
std::string place_text(const Program& program, const Entity& entity, uint32_t line);
std::string place_text(const Program& program, const Function& function, uint32_t line);

}  // namespace limn::summary
