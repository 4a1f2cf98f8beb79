#include "summary/questions/questions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/host/text.h"
#include "summary/questions/doubts.h"

namespace limn::summary {
namespace {

constexpr size_t most_named = 5;

std::string text_of(SourceLine line) {
  const std::string path(from_working_folder(line.path));
  return path.empty() || line.number == 0 ? path : fmt::format("{}:{}", path, line.number);
}

// How an answer words a doubt: of one function in a list, and as a gap before the names.
struct DoubtWords {
  std::string_view of_function;
  std::string_view as_gap;
};

DoubtWords words_for(Doubt doubt) {
  constexpr auto words = std::to_array<DoubtWords>({
      {},
      {"a summary of version 1 may lack a call of it; compile again", ""},
      {"its address is taken", "more calls may go through a function pointer to "},
      {"it overrides a library's method", "a library may call the overriders of its methods: "},
      {"a library's object may call it", "a library's object may call, from wherever it is used, "},
      {"assembly, a system header or a constant expression may use it",
       "assembly, a system header or a constant expression may use "},
      {"the compiler may add calls to a destructor",
       "the compiler may add calls, as for an exception, to "},
      {"the runtime may call it", "the runtime may call "},
      {"it is exported", "other binaries may use what is exported: "},
      {"code without a summary may call it", ""},
      {"its statements may run through another entry", ""},
      {"there is no main program", ""},
  });
  static_assert(words.size() == std::to_underlying(Doubt::no_main) + 1);
  return words[std::to_underlying(doubt)];
}

void add_missing_code(const MissingCode& missing, Gaps& gaps, std::string_view doing) {
  std::set<std::string> names = missing.linked_in;
  names.insert(missing.in_libraries.begin(), missing.in_libraries.end());
  // Files that could not be read have a gap of their own.
  if (!names.empty() || !missing.has_unread_files) {
    gaps.push_back("code without a summary may " + std::string(doing) +
                   (names.empty() ? "" : ": " + some_of(names)));
  }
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

struct UnresolvedCalls {
  std::set<std::string> through_pointers;  // Places.
  std::set<std::string> of_methods;
};

void add_unresolved_calls(const Program& program, Code code, const MissingCode& missing,
                          UnresolvedCalls& unresolved) {
  const ProgramFunction& function = program.functions[code.function];
  for (const Call& call : function.body.calls) {
    if (call.kind == Call::Kind::direct || !is_within(function.body, call.loop, code.loop)) {
      continue;
    }
    if (call.kind == Call::Kind::pointer || call.candidates.empty()) {
      unresolved.through_pointers.insert(place_text(program, function, call.line));
    } else if (missing.may_extend_classes()) {
      unresolved.of_methods.insert(place_text(program, function, call.line));
    }
  }
}

void add_call_gaps(const Program& program, std::span<const Code> all, Gaps& gaps) {
  const MissingCode missing(program);
  UnresolvedCalls unresolved;
  std::set<std::string> without_summary;
  for (const Code code : all) {
    add_unresolved_calls(program, code, missing, unresolved);
    if (is_missing(program.functions[code.function])) {
      without_summary.insert(program.full_name_of(program.functions[code.function]));
    }
  }
  if (!unresolved.through_pointers.empty()) {
    gaps.push_back("a call through a function pointer may reach others, at " +
                   some_of(unresolved.through_pointers));
  }
  if (!without_summary.empty()) {
    gaps.push_back("there is no summary of " + some_of(without_summary));
  }
  if (!unresolved.of_methods.empty()) {
    gaps.push_back("a virtual call may reach overriders without a summary, at " +
                   some_of(unresolved.of_methods));
  }
  add_program_gaps(program, gaps);
}

// The last `std::shared_ptr` runs its object's destructor, and a stream calls its buffer's methods,
// though neither was given them in that call.
void add_library_calls(const Program& program, std::span<const Related> reached, Gaps& gaps) {
  const auto is_opaque = [&](const Related& each) {
    const ProgramFunction& function = program.functions[each.function];
    return function.is_of_cxx_library() && !function.has_summary();
  };
  if (std::ranges::none_of(reached, is_opaque)) {
    return;
  }
  std::vector<Doubt> doubts = find_doubts(program, MissingCode(program));
  for (const Related& each : reached) {
    doubts[each.function] = Doubt::no;
  }
  std::set<std::string> names;
  for (Index index = 0; index < doubts.size(); ++index) {
    const ProgramFunction& function = program.functions[index];
    const bool is_held =
        doubts[index] == Doubt::overrides_library || doubts[index] == Doubt::kept_by_library;
    if (is_held && !function.has(Attribute::system)) {
      names.insert(program.full_name_of(function));
    }
  }
  if (!names.empty()) {
    gaps.push_back("the library's functions may call back " + some_of(names));
  }
}

// A pure virtual method or a Fortran binding has no code of its own. Its calls are those that name
// it, and those of what it stands for: a compiler that knows the object's type names only that.
std::vector<Edge> edges_to_abstract(const Program& program, const std::vector<Index>& meant) {
  const auto is_meant = [&](Index each) { return std::ranges::binary_search(meant, each); };
  std::vector<Edge> edges;
  for (Index caller = 0; caller < program.functions.size(); ++caller) {
    for (const Call& call : program.functions[caller].body.calls) {
      const auto candidate = std::ranges::find_if(call.candidates, is_meant);
      if (is_meant(call.callee) || candidate != call.candidates.end()) {
        const Index callee = is_meant(call.callee) ? call.callee : *candidate;
        edges.push_back(
            {.caller = caller, .callee = callee, .kind = kind_of(call, callee), .call = &call});
      }
    }
  }
  return edges;
}

Gaps gaps_in_callers(const Program& program, std::span<const Index> functions) {
  const MissingCode missing(program);
  const std::vector<Doubt> doubts = find_doubts(program, missing);
  Doubted doubted;
  std::set<std::string> at_exit;
  for (const Index index : functions) {
    const ProgramFunction& function = program.functions[index];
    doubted[doubts[index]].insert(program.full_name_of(function));
    if (function.has(Attribute::at_exit)) {
      at_exit.insert(program.full_name_of(function));
    }
  }
  Gaps gaps;
  if (!at_exit.empty()) {
    gaps.push_back("the runtime makes a call at exit to " + some_of(at_exit));
  }
  add_doubts(doubted, missing, gaps, "call it");
  add_program_gaps(program, gaps);
  return gaps;
}

// Returns, for each function that one in doubt may reach, the nearest such one.
std::vector<Index> pass_doubts_to_callees(const Program& program,
                                          const std::vector<Doubt>& doubts) {
  std::vector<Index> origins(doubts.size(), none);
  std::vector<Index> queue;
  for (Index index = 0; index < doubts.size(); ++index) {
    if (doubts[index] != Doubt::no) {
      origins[index] = index;
      queue.push_back(index);
    }
  }
  for (size_t done = 0; done < queue.size(); ++done) {
    const Index next = queue[done];
    for (const Edge& edge : edges_from(program, {.function = next})) {
      if (origins[edge.callee] == none) {
        origins[edge.callee] = origins[next];
        queue.push_back(edge.callee);
      }
    }
  }
  return origins;
}

// What is left out of a function may call any other.
std::string doubt_by_partial_function(const Program& program) {
  const auto partial = std::ranges::find_if(
      program.functions, [](const Function& each) { return each.has(Attribute::partial); });
  return partial != program.functions.end()
             ? "what is left out of " + program.full_name_of(*partial) + " may call it"
             : "";
}

}  // namespace

// An answer about objects or a library is about the files that were given, so it does not doubt for
// want of a main program.
void add_doubts(const Doubted& doubted, const MissingCode& missing, Gaps& gaps,
                std::string_view doing) {
  for (const auto& [doubt, names] : doubted) {
    if (doubt == Doubt::missing_code) {
      add_missing_code(missing, gaps, doing);
    } else if (!words_for(doubt).as_gap.empty()) {
      gaps.push_back(std::string(words_for(doubt).as_gap) + some_of(names));
    }
  }
}

void add_program_gaps(const Program& program, Gaps& gaps) {
  if (!program.gaps.empty()) {
    gaps.push_back(some_of({program.gaps.begin(), program.gaps.end()}));
  }
  std::set<std::string> outdated;
  for (const File& file : program.files) {
    if (file.is_outdated()) {
      outdated.emplace(from_working_folder(file.source));
    }
  }
  if (!outdated.empty()) {
    gaps.push_back("a summary of version 1 may lack calls, reads and writes; compile again: " +
                   some_of(outdated));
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

std::string_view name_of(Edge::Kind kind) {
  constexpr std::array names = {"direct", "virtual", "pointer", "callback"};
  return names[std::to_underlying(kind)];
}

std::string some_of(const std::set<std::string>& names) {
  const auto end = std::next(names.begin(), std::min(names.size(), most_named));
  return joined(std::ranges::subrange(names.begin(), end), ", ") +
         (names.size() > most_named ? fmt::format(" and {} more", names.size() - most_named) : "");
}

std::string place_text(const Program& program, const Entity& entity, uint32_t line) {
  return text_of({.path = program.path_of(entity), .number = line});
}

std::string place_text(const Program& program, const Function& function, uint32_t line) {
  return text_of(program.source_line(function, line));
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
  }
  std::vector<Index> asked = {function};
  if (program.functions[function].has(Attribute::abstract)) {
    asked = with_overriders(program, function);
    edges_to[function] = edges_to_abstract(program, asked);
  }
  CallAnswer answer{.functions = spread(program, edges_to[function], &Edge::caller, is_transitive,
                                        [&](Index each) -> const auto& { return edges_to[each]; })};
  for (size_t index = 0; is_transitive && index < answer.functions.size(); ++index) {
    asked.push_back(answer.functions[index].function);
  }
  answer.gaps = gaps_in_callers(program, asked);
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
  add_library_calls(program, answer.functions, answer.gaps);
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

UnusedAnswer unused_functions(const Program& program, bool counts_unreachable) {
  std::vector<Index> functions;
  for (Index index = 0; index < program.functions.size(); ++index) {
    const ProgramFunction& function = program.functions[index];
    const bool is_reached = function.has(Attribute::called) || function.has(Attribute::global_init);
    if (function.has_summary() && !function.has(Attribute::system) &&
        (counts_unreachable ? !is_reached : function.has(Attribute::not_called))) {
      functions.push_back(index);
    }
  }
  sort_functions(program, functions);
  const MissingCode missing(program);
  const std::vector<Doubt> doubts = find_doubts(program, missing);
  const std::vector<Index> origins = pass_doubts_to_callees(program, doubts);
  const std::string doubt_of_all = doubt_by_partial_function(program);
  UnusedAnswer answer;
  size_t doubt_count = 0;
  for (const Index index : functions) {
    std::string doubt = doubt_of_all;
    if (origins[index] == index) {
      doubt = words_for(doubts[index]).of_function;
    } else if (origins[index] != none) {
      doubt = "it may be reached from " + program.full_name_of(program.functions[origins[index]]);
    }
    doubt_count += doubt.empty() ? 0 : 1;
    answer.functions.push_back({.function = index, .doubt = std::move(doubt)});
  }
  if (!missing.has_main) {
    answer.gaps.emplace_back(
        "there is no main program, so the callers of external functions may be elsewhere");
  }
  if (std::ranges::any_of(functions,
                          [&](Index each) { return doubts[each] == Doubt::missing_code; })) {
    add_missing_code(missing, answer.gaps, "call them");
  }
  if (doubt_count != 0) {
    answer.gaps.push_back(
        fmt::format("{} of the {} may be called in ways that the summary does not follow",
                    doubt_count, functions.size()));
  }
  add_program_gaps(program, answer.gaps);
  return answer;
}

}  // namespace limn::summary
