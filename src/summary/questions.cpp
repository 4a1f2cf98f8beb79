#include "summary/questions.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/text.h"

namespace limn::summary {
namespace {

constexpr size_t most_named = 5;

// The program's own code, as opposed to a library's, whose summary is missing.
bool is_missing(const ProgramFunction& function) {
  return function.file == none && !function.has(Attribute::system) &&
         !function.has(Attribute::intrinsic) && !function.has(Attribute::abstract);
}

// What may call any external function, and use any external variable.
void add_missing_code(const Program& program, Gaps& gaps, std::string_view doing) {
  std::set<std::string> names(program.unsummarized.begin(), program.unsummarized.end());
  for (const ProgramFunction& function : program.functions) {
    if (is_missing(function)) {
      names.insert(program.full_name_of(function));
    }
  }
  if (!names.empty()) {
    gaps.push_back("code without a summary may " + std::string(doing) + ": " + some_of(names));
  }
}

void add_program_gaps(const Program& program, Gaps& gaps) {
  if (!program.gaps.empty()) {
    gaps.push_back(some_of({program.gaps.begin(), program.gaps.end()}));
  }
  std::set<std::string> names;
  for (const ProgramFunction& function : program.functions) {
    if (function.has(Attribute::partial)) {
      names.insert(program.full_name_of(function));
    }
  }
  if (!names.empty()) {
    gaps.push_back("code is nested too deeply to be summarized whole: " + some_of(names));
  }
}

// Whether each overrides a method that has no summary, and so may be called by that one's library.
std::vector<bool> find_overriders_of_missing(const Program& program) {
  std::vector<bool> overrides(program.functions.size());
  std::vector<Index> open;
  for (const ProgramFunction& function : program.functions) {
    if (function.has(Attribute::system) && !function.has_summary()) {
      std::ranges::copy(function.overriders, std::back_inserter(open));
    }
  }
  while (!open.empty()) {
    const Index next = open.back();
    open.pop_back();
    if (!overrides[next]) {
      overrides[next] = true;
      std::ranges::copy(program.functions[next].overriders, std::back_inserter(open));
    }
  }
  return overrides;
}

Edge::Kind kind_of(const Call& call, Index target) {
  switch (call.kind) {
    case Call::Kind::is_virtual:
      return Edge::Kind::is_virtual;
    case Call::Kind::pointer:
      return Edge::Kind::pointer;
    case Call::Kind::direct:
      break;
  }
  return target == call.callee ? Edge::Kind::direct : Edge::Kind::callback;
}

// Goes out from a start, one call at a time. `edges_of` gives a function's edges, and `far_end`
// is their end that leads on.
template <typename EdgesOf>
std::vector<Related> spread(const Program& program, std::vector<Edge> edges, Index Edge::* far_end,
                            bool is_transitive, EdgesOf edges_of) {
  std::vector<Related> related;
  std::vector<bool> is_reached(program.functions.size());
  for (uint32_t depth = 1; !edges.empty(); ++depth) {
    std::unordered_map<Index, std::vector<Edge>> by_function;
    std::vector<Index> functions;
    for (const Edge& edge : std::exchange(edges, {})) {
      if (!is_reached[edge.*far_end]) {
        std::vector<Edge>& own = by_function[edge.*far_end];
        if (own.empty()) {
          functions.push_back(edge.*far_end);
        }
        own.push_back(edge);
      }
    }
    sort_functions(program, functions);
    for (const Index function : functions) {
      is_reached[function] = true;
      related.push_back(
          {.function = function, .depth = depth, .edges = std::move(by_function[function])});
      if (is_transitive) {
        std::ranges::copy(edges_of(function), std::back_inserter(edges));
      }
    }
  }
  return related;
}

void add_unresolved_calls(const Program& program, Code code, std::set<std::string>& places) {
  const ProgramFunction& function = program.functions[code.function];
  for (const Call& call : function.body.calls) {
    const bool is_unresolved = call.kind == Call::Kind::pointer ||
                               (call.kind == Call::Kind::is_virtual && call.candidates.empty());
    if (is_unresolved && is_within(function.body, call.loop, code.loop)) {
      places.insert(place_text(program, function, call.line));
    }
  }
}

void add_call_gaps(const Program& program, std::span<const Code> all, Gaps& gaps) {
  std::set<std::string> places;
  std::set<std::string> missing;
  for (const Code code : all) {
    add_unresolved_calls(program, code, places);
    if (is_missing(program.functions[code.function])) {
      missing.insert(program.full_name_of(program.functions[code.function]));
    }
  }
  if (!places.empty()) {
    gaps.push_back("a call through a function pointer may reach others, at " + some_of(places));
  }
  if (!missing.empty()) {
    gaps.push_back("there is no summary of " + some_of(missing));
  }
  add_program_gaps(program, gaps);
}

}  // namespace

std::string_view name_of(Edge::Kind kind) {
  constexpr std::array names = {"direct", "virtual", "pointer", "callback"};
  return names[std::to_underlying(kind)];
}

std::string some_of(const std::set<std::string>& names) {
  const auto end = std::next(names.begin(), std::min(names.size(), most_named));
  return joined(std::ranges::subrange(names.begin(), end), ", ") +
         (names.size() > most_named ? " and " + std::to_string(names.size() - most_named) + " more"
                                    : "");
}

std::string place_text(const Program& program, const Entity& entity, uint32_t line) {
  const std::string path(from_working_folder(program.path_of(entity)));
  return path.empty() || line == 0 ? path : path + ":" + std::to_string(line);
}

std::vector<Edge> edges_from(const Program& program, Code code) {
  const Body& body = program.functions[code.function].body;
  std::vector<Edge> edges;
  for (const Call& call : body.calls) {
    if (is_within(body, call.loop, code.loop)) {
      for_each_target(call, [&](Index target) {
        edges.push_back({.caller = code.function,
                         .callee = target,
                         .kind = kind_of(call, target),
                         .call = &call});
      });
    }
  }
  return edges;
}

CallAnswer callers_of(const Program& program, Index function, bool is_transitive) {
  std::vector<std::vector<Edge>> edges_to(program.functions.size());
  for (Index caller = 0; caller < program.functions.size(); ++caller) {
    for (const Edge& edge : edges_from(program, {.function = caller})) {
      edges_to[edge.callee].push_back(edge);
    }
    for (const Call& call : program.functions[caller].body.calls) {
      if (call.callee == function && program.names_abstract(call)) {
        edges_to[function].push_back(
            {.caller = caller, .callee = function, .kind = Edge::Kind::is_virtual, .call = &call});
      }
    }
  }
  CallAnswer answer{.functions = spread(program, edges_to[function], &Edge::caller, is_transitive,
                                        [&](Index each) -> const auto& { return edges_to[each]; })};
  const std::vector<bool> overrides_missing = find_overriders_of_missing(program);
  std::set<std::string> with_address;
  std::set<std::string> overriders;
  std::set<std::string> at_exit;
  bool is_external = false;
  const auto check = [&](Index index) {
    const ProgramFunction& each = program.functions[index];
    if (each.has(Attribute::address_taken)) {
      with_address.insert(program.full_name_of(each));
    }
    if (each.has(Attribute::at_exit)) {
      at_exit.insert(program.full_name_of(each));
    }
    if (overrides_missing[index]) {
      overriders.insert(program.full_name_of(each));
    }
    is_external = is_external || (each.has(Attribute::external) && !each.has(Attribute::main));
  };
  check(function);
  for (size_t index = 0; is_transitive && index < answer.functions.size(); ++index) {
    check(answer.functions[index].function);
  }
  if (!with_address.empty()) {
    answer.gaps.push_back("more calls may go through a function pointer to " +
                          some_of(with_address));
  }
  if (!overriders.empty()) {
    answer.gaps.push_back("a library may call the overriders of its methods: " +
                          some_of(overriders));
  }
  if (!at_exit.empty()) {
    answer.gaps.push_back("the runtime makes a call at exit to " + some_of(at_exit));
  }
  if (is_external) {
    add_missing_code(program, answer.gaps, "call it");
  }
  add_program_gaps(program, answer.gaps);
  return answer;
}

CallAnswer callees_of(const Program& program, Code code, bool is_transitive) {
  CallAnswer answer{
      .functions = spread(program, edges_from(program, code), &Edge::callee, is_transitive,
                          [&](Index each) { return edges_from(program, {.function = each}); })};
  std::vector<Code> all = {code};
  for (size_t index = 0; is_transitive && index < answer.functions.size(); ++index) {
    all.push_back({.function = answer.functions[index].function});
  }
  const ProgramFunction& start = program.functions[code.function];
  if (start.file == none && !is_missing(start)) {
    answer.gaps.push_back("there is no summary of " + program.full_name_of(start));
  }
  add_call_gaps(program, all, answer.gaps);
  return answer;
}

Gaps gaps_in_calls(const Program& program, std::span<const Index> functions) {
  std::vector<Code> all;
  all.reserve(functions.size());
  for (const Index function : functions) {
    all.push_back({.function = function});
  }
  Gaps gaps;
  add_call_gaps(program, all, gaps);
  return gaps;
}

UsesAnswer uses_of(const Program& program, Index variable) {
  const ProgramVariable& asked = program.variables[variable];
  std::vector<Index> functions(program.functions.size());
  std::ranges::generate(functions, [index = Index{0}]() mutable { return index++; });
  sort_functions(program, functions);
  UsesAnswer answer;
  std::set<std::string> guesses;
  for (const Index function : functions) {
    for (const Access& access : program.functions[function].body.accesses) {
      if (access.variable != variable &&
          (asked.size == 0 || !program.overlap(access.variable, variable))) {
        continue;
      }
      answer.uses.push_back({.function = function, .access = &access});
      if (!access.is_certain) {
        guesses.insert(place_text(program, program.functions[function], access.line));
      }
    }
  }
  if (asked.has(Attribute::escapes)) {
    answer.gaps.emplace_back("its address, or one that it holds, gets where it is not followed");
  }
  if (!guesses.empty()) {
    answer.gaps.push_back(
        "it is passed to code without a summary, or through a function pointer, at " +
        some_of(guesses));
  }
  if (asked.has(Attribute::external)) {
    add_missing_code(program, answer.gaps, "use it");
  }
  add_program_gaps(program, answer.gaps);
  return answer;
}

UnusedAnswer unused_functions(const Program& program, bool counts_unreachable) {
  std::vector<Index> functions;
  bool has_main = false;
  for (Index index = 0; index < program.functions.size(); ++index) {
    const ProgramFunction& function = program.functions[index];
    const bool is_reached = function.has(Attribute::called) || function.has(Attribute::global_init);
    has_main = has_main || function.has(Attribute::main);
    if (function.has_summary() && !function.has(Attribute::system) &&
        (counts_unreachable ? !is_reached : function.has(Attribute::not_called))) {
      functions.push_back(index);
    }
  }
  sort_functions(program, functions);
  const std::vector<bool> overrides_missing = find_overriders_of_missing(program);
  UnusedAnswer answer;
  for (const Index index : functions) {
    UnusedFunction& unused = answer.functions.emplace_back(UnusedFunction{.function = index});
    if (program.functions[index].has(Attribute::address_taken)) {
      unused.doubt = "its address is taken";
    } else if (overrides_missing[index]) {
      unused.doubt = "it overrides a library's method";
    }
  }
  if (!has_main) {
    answer.gaps.emplace_back(
        "there is no main program, so the callers of external functions may be elsewhere");
  }
  add_missing_code(program, answer.gaps, "call them");
  add_program_gaps(program, answer.gaps);
  return answer;
}

}  // namespace limn::summary
