#include <fmt/format.h>

#include <ranges>

#include "base/host/text.h"
#include "cli/arguments/summary_input.h"
#include "cli/terminal/hints.h"
#include "cli/terminal/verdict_text.h"
#include "summary/questions/offload.h"

namespace limn::cli {
namespace {

using summary::Attribute;
using summary::Index;
using summary::none;
using Use = summary::DataUse::Use;
using Rows = std::vector<std::vector<std::string>>;

std::string describe_use(const summary::DataUse& use, std::string_view last_note = "") {
  // A pointer that leads to no data is all the data that there is.
  const bool has_data = use.data_read != Use::no || use.data_written != Use::no;
  const Use written = has_data ? use.data_written : use.written;
  std::vector<std::string_view> notes;
  for (const auto& [is_so, note] : std::initializer_list<std::pair<bool, std::string_view>>{
           {use.read == Use::yes, "read"},
           {use.read == Use::guessed, "perhaps read"},
           {written == Use::yes, "written"},
           {written == Use::guessed, "perhaps written"},
           {use.is_indirect, "with what it points to"},
           {has_data && use.pointer_written == Use::yes, "the pointer is written"},
           {has_data && use.pointer_written == Use::guessed, "the pointer is perhaps written"},
           {!last_note.empty(), last_note}}) {
    if (is_so) {
      notes.push_back(note);
    }
  }
  return notes.empty() ? "mentioned" : joined(notes, ", ");
}

// The obstacles of one function that have one cause.
struct ObstacleGroup {
  const summary::Obstacle* first = nullptr;
  std::set<uint32_t> lines;
  std::set<std::string> variables;
};

class OffloadCommand final : public SummaryQuestion {
 protected:
  Usage own_usage() override {
    return {
        .name = "summary offload",
        .summary = "List all that a function or a loop needs on a device, and what is in the way",
        .examples =
            "  limn summary offload model step\n  limn summary offload model physics.f90:120 "
            "--directive openacc",
        .parameters = {{.names = "CODE",
                        .help = "A function's name, or FILE:LINE for a loop",
                        .target = &name_,
                        .is_required = true},
                       {.names = "--directive",
                        .value_name = "KIND",
                        .help = "Write the loop's directive, for openacc or openmp",
                        .target = &standard_,
                        .choices = {"openacc", "openmp"}}}};
  }

  void answer() override {
    summary::loops::Verdicts verdicts(program());
    for (const summary::Code code : summary::find_code(program(), name_)) {
      const summary::loops::LoopPort port = summary::loops::plan_port(verdicts, code, standard_);
      summary::Offload plan = summary::plan_offload(program(), code);
      if (!plan.library.empty()) {
        plan.gaps.back() = describe_error({error_code::library_not_summarized, plan.gaps.back()});
      }
      if (is_json()) {
        add_json([&](auto& writer) { writer.write_offload(code, plan, port); });
      } else {
        add_text(code, plan);
        add_port(port);
      }
    }
  }

 private:
  const summary::ProgramFunction& function_at(Index index) const {
    return program().functions[index];
  }

  Rows rows_of(std::span<const summary::OffloadVariable> variables, bool are_local) const {
    Rows rows;
    for (const summary::OffloadVariable& each : variables) {
      const summary::Variable& variable = program().variables[each.variable];
      const std::string block = variable.has(Attribute::common) ? "/" + variable.block + "/ " : "";
      rows.push_back(
          {block + (are_local ? variable.name : name_of(variable)),
           type_text(variable.type, variable.bounds),
           describe_use(each,
                        variable.has(Attribute::on_device) ? "declared for the device" : "")});
      for (const summary::OffloadMember& used : each.members) {
        const summary::Member& member = program().members[used.member];
        rows.push_back({"  " + variable.name + used.path, type_text(member.type, member.bounds),
                        describe_use(used)});
      }
      if (each.uses_other_members && !each.members.empty()) {
        rows.push_back({"  (other members)", "", "perhaps used"});
      }
    }
    return rows;
  }

  std::vector<ObstacleGroup> groups_of(std::span<const summary::Obstacle> obstacles) const {
    std::vector<ObstacleGroup> groups;
    std::map<std::tuple<summary::Obstacle::Kind, Index, std::string>, size_t> indexes;
    for (const summary::Obstacle& each : obstacles) {
      const auto [found, is_new] =
          indexes.try_emplace({each.kind, each.function, cause_of(each)}, groups.size());
      if (is_new) {
        groups.push_back({.first = &each});
      }
      groups[found->second].lines.insert(each.line);
      if (each.variable != none) {
        groups[found->second].variables.insert(program().variables[each.variable].name);
      }
    }
    return groups;
  }

  std::string cause_of(const summary::Obstacle& obstacle) const {
    if (obstacle.allocation) {
      constexpr std::array causes = {"has the automatic array", "makes a temporary",
                                     "may reallocate"};
      return causes[std::to_underlying(*obstacle.allocation)];
    }
    if (obstacle.kind == summary::Obstacle::Kind::thread_private) {
      return "uses";
    }
    return "calls " +
           (obstacle.callee != none ? name_of(function_at(obstacle.callee)) : "a pointer");
  }

  // `a.c:3, 5, 9 and 2 more`
  std::string places_of(const summary::Function& function, const std::set<uint32_t>& lines) const {
    constexpr size_t most_lines = 3;
    std::vector<std::string> places;
    places.reserve(most_lines);
    std::string_view last_path;
    for (const uint32_t line : lines | std::views::take(most_lines)) {
      const summary::SourceLine found = program().source_line(function, line);
      const bool is_same_file = std::exchange(last_path, found.path) == found.path;
      places.push_back(is_same_file ? fmt::to_string(found.number) : place_of(function, line));
    }
    const size_t more = lines.size() - places.size();
    return joined(places, ", ") + (more != 0 ? fmt::format(" and {} more", more) : "");
  }

  Rows obstacle_rows(std::span<const summary::Obstacle> obstacles) const {
    Rows rows;
    for (const auto& [first, lines, variables] : groups_of(obstacles)) {
      const summary::Function& function = function_at(first->function);
      const bool is_io = first->kind == summary::Obstacle::Kind::input_output;
      rows.push_back({is_io ? "I/O" : std::string(summary::name_of(first->kind)),
                      places_of(function, lines),
                      name_of(function) + " " + cause_of(*first) +
                          (variables.empty() ? "" : " " + summary::some_of(variables))});
    }
    return rows;
  }

  std::string loop_text(summary::Code code) const {
    const summary::Function& function = function_at(code.function);
    const uint32_t line = function.body.loops[code.loop].line;
    return program().source_line(function, line).number == line
               ? fmt::format("the loop at line {} of ", line)
               : fmt::format("the loop at {} of ", place_of(function, line));
  }

  void add_names(std::string_view title, std::span<const Index> functions) {
    add_section(title, functions.empty()
                           ? Rows()
                           : Rows{{joined(summary::plain_names_of(program(), functions), ", ")}});
  }

  void add_text(summary::Code code, const summary::Offload& plan) {
    const summary::ProgramFunction& start = function_at(code.function);
    const bool is_loop = code.loop != none;
    add_heading(start, is_loop ? loop_text(code) : "");
    Rows functions;
    for (const summary::Related& related : plan.functions) {
      const summary::Function& function = function_at(related.function);
      functions.push_back({name_of(function), place_of(function, function.line),
                           function.has(Attribute::on_device) ? "declared for the device" : ""});
    }
    add_section("functions", functions);
    add_names("intrinsics", plan.intrinsics);
    add_names("library", plan.library);
    add_section("data", rows_of(plan.variables, /*are_local=*/false));
    add_section(is_loop ? "local variables" : "parameters",
                rows_of(plan.locals, /*are_local=*/true));
    const Rows obstacles = obstacle_rows(plan.obstacles);
    text() += obstacles.empty() ? "no obstacles\n" : "";
    add_section("obstacles", obstacles);
    add_gaps(plan.gaps);
  }

  void add_port(const summary::loops::LoopPort& port) {
    if (!port.verdict) {
      return;
    }
    text() +=
        fmt::format("parallel: {}\n", summary::loops::name_of(port.verdict->judgement.parallel()));
    add_section("", verdict_rows(program(), *port.verdict));
    const summary::loops::Directive& directive = port.directive;
    add_section(directive.above.empty() && !standard_.empty() ? "no directive" : "to do",
                directive_rows(program(), *port.verdict, directive));
    add_lines("directive", directive.above);
    add_lines("below the loop", directive.below);
  }

  // They start at the margin, as a directive in fixed form must.
  void add_lines(std::string_view title, std::string_view lines) {
    if (lines.empty()) {
      return;
    }
    palette().append(text(), Ink::faint, title);
    for (const auto line : std::views::split(lines, '\n')) {
      palette().append(text() += '\n', Ink::plain, std::string_view(line));
    }
    text() += '\n';
  }

  std::string name_;
  std::string standard_;
};

}  // namespace

std::unique_ptr<Command> make_summary_offload_command() {
  return std::make_unique<OffloadCommand>();
}

}  // namespace limn::cli
