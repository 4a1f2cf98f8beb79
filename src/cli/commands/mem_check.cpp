#include <fmt/format.h>

#include "base/host/text.h"
#include "cli/arguments/option_values.h"
#include "cli/arguments/symbol_input.h"
#include "cli/arguments/tolerance_input.h"
#include "cli/terminal/console.h"
#include "cli/terminal/question_progress.h"
#include "cli/terminal/table_text.h"
#include "protocol/json/value_json.h"
#include "query/steps/step_text.h"

namespace limn::cli {
namespace {

class MemCheckCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{
        .name = "mem check",
        .summary = "Compare a symbol's values with a NumPy reference",
        .examples =
            "  limn mem check out c reference.npy\n  limn mem check out field plate.npy "
            "--tolerance 1e-5",
        .parameters = {
            {.names = "FILE",
             .help =
                 "A .npy file with the shape that `get` gives, or one matrix of the tiles' blocks",
             .target = &path_,
             .is_required = true},
            {.names = "--top",
             .value_name = "N",
             .help = "List so many wrong elements; 10 by default",
             .target = &top_},
            {.names = "--json", .help = "Write one JSON object", .target = &is_json_},
        }};
    input_.add_to(usage);
    input_.add_moment_to(usage);
    tolerance_.add_to(usage);
    return usage;
  }

  void run() override {
    input_.check_usage();
    query::ReferenceQuestion question{.symbol = input_.symbol(),
                                      .path = path_,
                                      .tiles = input_.tiles(),
                                      .order = input_.order(),
                                      .when = input_.when(),
                                      .tolerance = tolerance_.parse()};
    question.most_listed = top_.empty() ? question.most_listed : parse_count("--top", top_);
    query::Session session(input_.path());
    const query::ReferenceCheck check =
        with_progress([&] { return query::check_against_reference(session, question); });
    std::ranges::for_each(check.warnings, print_warning);
    Output output;
    output.write(is_json_ ? as_json(check)
                          : as_text(session, check, question.when, palette_for(output)));
    conclude(check);
  }

 private:
  static std::string as_json(const query::ReferenceCheck& check) {
    std::string text;
    JsonWriter json(text);
    protocol::write_reference_check(json.begin_object(), check);
    json.end_object();
    return text + '\n';
  }

  std::string as_text(query::Session& session, const query::ReferenceCheck& check,
                      const query::When& when, const Palette& palette) const {
    if (check.first_wrong.empty()) {
      return "";
    }
    TableText table({"tile", "element", ">value", ">reference"});
    for (const query::WrongElement& each : check.first_wrong) {
      table.add({each.tile.rect().describe(), each.name, query::describe_element(each.value),
                 query::describe_element(each.expected)});
    }
    std::string text = table.text(palette);
    if (check.wrong > check.first_wrong.size()) {
      text += fmt::format("and {} more\n", check.wrong - check.first_wrong.size());
    }
    if (when.kind == query::When::Kind::initial) {
      return text;
    }
    const query::WrongElement& first = check.first_wrong[0];
    const std::string moment =
        when.kind == query::When::Kind::end
            ? ""
            : fmt::format(" --{} {}", when.kind == query::When::Kind::step ? "step" : "time",
                          when.number);
    text += session.find_trace(first.tile) != nullptr
                ? "\nThis shows what went into the first:\n"
                : "\nRun it again with --trace. Then this shows what went into the first:\n";
    return text +
           printable(fmt::format("  limn trace origin {} --tile {},{}{} --address {} --depth 2",
                                 shell_word(input_.path()), first.tile.x, first.tile.y, moment,
                                 shell_word(first.name))) +
           '\n';
  }

  static void conclude(const query::ReferenceCheck& check) {
    const std::string error =
        check.largest_error == 0
            ? ""
            : fmt::format("; the largest error is {:.3g}", check.largest_error);
    const std::string all = counted(check.compared, "element");
    if (check.wrong != 0) {
      print_error(fmt::format("{} differs from the reference in {} of {}, on {}{}", check.symbol,
                              check.wrong, all, describe_tiles(check.wrong_tiles), error));
    } else if (check.unknown != 0) {
      print_error(fmt::format(
          "{} agrees with the reference in {}, but the trace does not know the other {}",
          check.symbol, all, check.unknown));
    } else {
      print_status(fmt::format("{} agrees with the reference in {} on {}{}", check.symbol, all,
                               counted(check.tiles, "tile"), error));
    }
  }

  SymbolInput input_;
  ToleranceInput tolerance_;
  std::string path_;
  std::string top_;
  bool is_json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_mem_check_command() {
  return std::make_unique<MemCheckCommand>();
}

}  // namespace limn::cli
