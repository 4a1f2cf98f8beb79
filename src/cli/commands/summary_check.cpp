#include <fmt/format.h>

#include "base/host/text.h"
#include "cli/arguments/summary_input.h"
#include "cli/terminal/console.h"
#include "protocol/json/port_json.h"

namespace limn::cli {
namespace {

class PortCheckCommand final : public SummaryQuestion {
 protected:
  Usage own_usage() override {
    return {.name = "summary check",
            .summary = "Find faults in a program's OpenACC and OpenMP directives",
            .examples = "  limn summary check model"};
  }

  void answer() override {
    const summary::loops::PortCheck check = summary::loops::check_port(program());
    if (is_json()) {
      JsonWriter json(text());
      protocol::write_port_check(json.begin_object(), program(), check);
      json.end_object();
      text() += '\n';
    } else {
      add_text(check);
    }
    if (!check.findings.empty()) {
      Output().write(text());
      throw already_reported();
    }
  }

 private:
  void add_text(const summary::loops::PortCheck& check) {
    for (const summary::loops::Finding& each : check.findings) {
      palette().append(text(), Ink::file,
                       fmt::format("{}:{}:", from_working_folder(each.file), each.line));
      palette().append(text(), Ink::warning, " warning: ");
      palette().append(text(), Ink::plain, each.message);
      palette().append(text(), Ink::faint,
                       fmt::format(" [{}]", summary::loops::name_of(each.kind)));
      text() += '\n';
    }
    if (check.directive_count == 0) {
      text() += "no directives to check; a summary has them only under -fopenacc or -fopenmp\n";
    } else if (check.findings.empty()) {
      text() += fmt::format("no faults found in {}\n", counted(check.directive_count, "directive"));
    }
    add_gaps(check.gaps);
  }
};

}  // namespace

std::unique_ptr<Command> make_summary_check_command() {
  return std::make_unique<PortCheckCommand>();
}

}  // namespace limn::cli
