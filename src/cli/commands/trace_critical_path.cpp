#include "cli/arguments/option_values.h"
#include "cli/arguments/trace_input.h"
#include "cli/terminal/console.h"
#include "cli/terminal/question_progress.h"
#include "cli/terminal/wait_text.h"
#include "protocol/json/step_json.h"
#include "protocol/json/trace_json.h"

namespace limn::cli {
namespace {

class TraceCriticalPathCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "trace critical-path",
            .summary = "Show the chain of work and messages that decides a run's length",
            .examples = "  limn trace critical-path out\n  limn trace critical-path out --top 100",
            .parameters = {
                {.names = "DIR",
                 .help = "A run directory with a trace",
                 .target = &path_,
                 .is_required = true},
                {.names = "--top",
                 .value_name = "N",
                 .help = "The rows of each table; 10 by default",
                 .target = &top_},
                {.names = "--json",
                 .help = "Write one JSON object, with all rows",
                 .target = &is_json_},
            }};
  }

  void run() override {
    constexpr size_t usual_rows = 10;
    const size_t most = top_.empty() ? usual_rows : parse_count("--top", top_);
    query::Session session(path_);
    warn_of_ending(session.run());
    const query::CriticalPath path =
        with_progress([&] { return query::find_critical_path(session.run()); });
    if (!path.doubt.empty()) {
      print_warning(path_ + ": the path's start is missing: " + path.doubt);
    }
    Output output;
    if (!is_json_) {
      output.write(critical_path_as_text(path, most, palette_for(output)));
      return;
    }
    std::string text;
    JsonWriter json(text);
    protocol::write_critical_path(json.begin_object(), path);
    protocol::write_ending(json, session.run());
    json.end_object();
    output.write(text + '\n');
  }

 private:
  std::string path_;
  std::string top_;
  bool is_json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_trace_critical_path_command() {
  return std::make_unique<TraceCriticalPathCommand>();
}

}  // namespace limn::cli
