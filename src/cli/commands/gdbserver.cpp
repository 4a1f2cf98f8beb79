#include <unistd.h>

#include <csignal>

#include "cli/arguments/timeline_input.h"
#include "cli/arguments/trace_input.h"
#include "cli/terminal/console.h"
#include "cli/terminal/monitor.h"
#include "gdb/stub.h"

namespace limn::cli {
namespace {

class GdbserverCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{.name = "gdbserver",
                .summary = "Serve a trace to gdb, on standard input and output",
                .examples = "  (gdb) target remote | limn gdbserver out --tile 2,3"};
    input_.add_to(usage);
    return usage;
  }

  void run() override {
    query::Timeline& timeline = input_.open();
    const query::Run& run = timeline.session().run();
    if (!run.catalog().properties().has_time && run.store().tiles().size() > 1) {
      print_note_once(input_.path(), "its logs have no cycles, so only one tile is a thread");
    }
    if (run.has_gaps(timeline.tile())) {
      print_note_once(input_.path(),
                      "the trace leaves out steps, at which no breakpoint or watchpoint stops");
    }
    warn_of_ending(run);
    std::signal(SIGPIPE, SIG_IGN);
    gdb::Connection connection(STDIN_FILENO, STDOUT_FILENO);
    gdb::serve(timeline, connection,
               {.monitor =
                    [&](std::string_view command, query::TileId tile) {
                      return run_monitor_command(timeline, tile, command);
                    },
                .tell = print_status});
  }

 private:
  TimelineInput input_;
};

}  // namespace

std::unique_ptr<Command> make_gdbserver_command() {
  return std::make_unique<GdbserverCommand>();
}

}  // namespace limn::cli
