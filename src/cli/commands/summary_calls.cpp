// `limn summary callers`, `callees` and `unused`.

#include <fmt/format.h>

#include <set>

#include "base/host/text.h"
#include "cli/arguments/summary_input.h"

namespace limn::cli {
namespace {

using summary::Edge;
using summary::Index;

class CallsCommand final : public SummaryQuestion {
 public:
  explicit CallsCommand(bool goes_up) : goes_up_(goes_up), word_(goes_up ? "callers" : "callees") {}

 protected:
  Usage own_usage() override {
    return {
        .name = "summary " + word_,
        .summary =
            goes_up_ ? "List the functions that call one" : "List the functions that one calls",
        .examples = "  limn summary " + word_ + " app solve\n  limn summary " + word_ +
                    " app util.c:helper --transitive",
        .parameters = {
            {.names = "FUNCTION",
             .help = "Its name, with any of its scopes, and FILE: before it if several have that",
             .target = &name_,
             .is_required = true},
            {.names = "-t,--transitive",
             .help = "Also theirs, and so on",
             .target = &is_transitive_},
        }};
  }

  void answer() override {
    for (const Index function : summary::find_functions(program(), name_)) {
      const summary::CallAnswer calls =
          goes_up_ ? summary::callers_of(program(), function, is_transitive_)
                   : summary::callees_of(program(), {.function = function}, is_transitive_);
      if (is_json()) {
        add_json([&](auto& writer) { writer.write_calls(function, word_, calls); });
      } else {
        add_text(function, calls);
      }
    }
  }

 private:
  const summary::ProgramFunction& function_at(Index index) const {
    return program().functions[index];
  }

  // `solver.c:12, 15`
  std::string describe_places(std::span<const Edge> edges) const {
    constexpr size_t most_places = 4;
    std::set<std::pair<Index, uint32_t>> seen;
    std::string places;
    Index last = summary::none;
    for (const Edge& edge : edges) {
      if (!seen.emplace(edge.caller, edge.call->line).second) {
        continue;
      }
      if (seen.size() > most_places) {
        return places + ", ...";
      }
      places += places.empty() ? "" : ", ";
      places += edge.caller == last && function_at(last).body.included.empty()
                    ? fmt::to_string(edge.call->line)
                    : place_of(function_at(edge.caller), edge.call->line);
      last = edge.caller;
    }
    return places;
  }

  std::string describe_way(const summary::Related& related) const {
    const Edge& first = related.edges[0];
    std::vector<std::string> notes;
    if (related.depth > 1) {
      notes.push_back(goes_up_ ? "calls " + name_of(function_at(first.callee))
                               : "from " + name_of(function_at(first.caller)));
    }
    if (std::ranges::count(related.edges, Edge::Kind::direct, &Edge::kind) == 0) {
      notes.push_back(first.kind == Edge::Kind::callback
                          ? "by way of " + name_of(function_at(first.call->callee))
                          : std::string(summary::name_of(first.kind)) + " call");
    }
    if (const auto& function = function_at(related.function); !function.has_summary()) {
      notes.emplace_back(function.has(summary::Attribute::system) ? "library" : "no summary");
    }
    return joined(notes, "; ");
  }

  void add_text(Index function, const summary::CallAnswer& calls) {
    const bool is_empty = calls.functions.empty();
    const char* some = goes_up_ ? " is called by" : " calls";
    add_heading(function_at(function), "", some + std::string(is_empty ? " nothing" : ""));
    std::vector<std::vector<std::string>> rows;
    rows.reserve(calls.functions.size());
    for (const summary::Related& related : calls.functions) {
      rows.push_back({name_of(function_at(related.function)), describe_places(related.edges),
                      describe_way(related)});
    }
    add_section("", rows);
    add_gaps(calls.gaps);
  }

  bool goes_up_;
  std::string word_;
  std::string name_;
  bool is_transitive_ = false;
};

class UnusedCommand final : public SummaryQuestion {
 protected:
  Usage own_usage() override {
    return {.name = "summary unused",
            .summary = "List the functions that are never called",
            .examples = "  limn summary unused app",
            .parameters = {{.names = "-t,--transitive",
                            .help = "Also those that only such functions call",
                            .target = &is_transitive_}}};
  }

  void answer() override {
    const summary::UnusedAnswer unused = summary::unused_functions(program(), is_transitive_);
    if (is_json()) {
      add_json([&](auto& writer) { writer.write_unused(unused); });
      return;
    }
    std::vector<std::vector<std::string>> certain;
    std::vector<std::vector<std::string>> doubted;
    for (const summary::UnusedFunction& each : unused.functions) {
      const summary::Function& function = program().functions[each.function];
      (each.doubt.empty() ? certain : doubted)
          .push_back({name_of(function), place_of(function, function.line),
                      each.doubt.empty() ? "" : "but " + each.doubt});
    }
    text() += unused.functions.empty() ? "every function is called\n" : "";
    add_section("never called", certain);
    add_section("not seen to be called", doubted);
    add_gaps(unused.gaps);
  }

 private:
  bool is_transitive_ = false;
};

}  // namespace

std::unique_ptr<Command> make_summary_callers_command() {
  return std::make_unique<CallsCommand>(/*goes_up=*/true);
}

std::unique_ptr<Command> make_summary_callees_command() {
  return std::make_unique<CallsCommand>(/*goes_up=*/false);
}

std::unique_ptr<Command> make_summary_unused_command() {
  return std::make_unique<UnusedCommand>();
}

}  // namespace limn::cli
