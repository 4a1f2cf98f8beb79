#include "cli/terminal/monitor.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/host/text.h"
#include "cli/arguments/option_values.h"
#include "cli/arguments/query_values.h"
#include "cli/terminal/console.h"
#include "cli/terminal/origin_text.h"
#include "query/steps/step_text.h"

namespace limn::cli {
namespace {

constexpr std::string_view monitor_help = R"(monitor where              The tile's step and time
monitor stack              Its calls, as the trace has them; this needs no registers
monitor step N             Go to just before step N of the tile
monitor time T             Go to time T
monitor origin PLACE       Where a value came from. PLACE is c[1][2], 0x1000 or $a0.
monitor formula PLACE      What went into it
monitor sender             Go to the step that sent the last word which the tile has received
)";

class Monitor {
 public:
  Monitor(query::Timeline& timeline, query::TileId tile)
      : timeline_(timeline), session_(timeline.session()), run_(session_.run()), tile_(tile) {}

  std::string run(std::string_view verb, std::string_view rest) {
    const bool takes_more =
        verb == "step" || verb == "time" || verb == "origin" || verb == "formula";
    if (takes_more == rest.empty()) {
      throw usage_error(
          fmt::format("`monitor {}` {}; see `monitor help`", verb,
                      takes_more ? "needs a value" : "is no command, or takes no value"));
    }
    if (verb == "step") {
      timeline_.seek(tile_, parse_count("step", rest));
    } else if (verb == "time") {
      timeline_.seek_time(tile_, parse_count("time", rest));
    } else if (verb == "origin") {
      return origin_as_text(run_, query::origin_of(run_, value_at(rest)), Palette());
    } else if (verb == "formula") {
      return tree_as_text(run_, query::tree_of(session_, value_at(rest), {}), Palette());
    } else if (verb == "sender") {
      return go_to_sender();
    } else if (verb == "stack") {
      return describe_stack();
    } else if (verb != "where") {
      return std::string(monitor_help);
    }
    return describe_where();
  }

 private:
  // A tile that has stopped after its last step is asked about as it was before that one.
  query::TileState state() {
    return run_.state_at(tile_, std::min(timeline_.step_of(tile_), run_.last_step_of(tile_)));
  }

  query::AskedValue value_at(std::string_view place) {
    const query::Moment moment{
        .tile = tile_, .step = timeline_.step_of(tile_), .time = timeline_.view_of(tile_).time};
    query::AskedValue asked =
        place.starts_with('$')
            ? query::value_in_register(run_, state().step.moment(), place.substr(1))
            : query::value_at_place(session_, state(), parse_named_address("PLACE", place));
    if (moment.step != state().step.step().number) {
      asked.moment = moment;
      asked.value.bits.reset();
    }
    return asked;
  }

  std::string describe_where() {
    const query::TileView view = timeline_.view_of(tile_);
    const bool has_time = run_.catalog().properties().has_time;
    return fmt::format("tile {}, step {}{}\n", tile_.rect().describe(), view.step,
                       has_time ? fmt::format(", time {}", view.time) : "");
  }

  std::string describe_stack() {
    const query::TileState now = state();
    std::string text;
    size_t number = 0;
    for (const query::StackFrame& frame :
         query::stack_of(run_, tile_, now.step.step(), now.core.calls())) {
      query::append_stack_frame(text, number++, frame, Palette());
    }
    return text;
  }

  std::string go_to_sender() {
    const query::KeptStep send = query::find_sender(run_, tile_, timeline_.step_of(tile_));
    std::string text = "sent by " + describe_moment(run_, send) + "\n    ";
    query::append_instruction(text, run_.catalog(), send.step(), Palette());
    if (!std::ranges::binary_search(timeline_.tiles(), send.tile())) {
      return text + fmt::format(
                        "\nThat tile is no thread here. `limn gdb` goes there with --tile {},{} "
                        "--step {}\n",
                        send.tile().x, send.tile().y, send.step().number);
    }
    timeline_.seek(send.tile(), send.step().number);
    return text + '\n';
  }

  query::Timeline& timeline_;
  query::Session& session_;
  query::Run& run_;
  query::TileId tile_;
};

}  // namespace

std::string run_monitor_command(query::Timeline& timeline, query::TileId tile,
                                std::string_view command) {
  command = trimmed(command);
  const size_t end = std::min(command.find(' '), command.size());
  return Monitor(timeline, tile).run(command.substr(0, end), trimmed(command.substr(end)));
}

}  // namespace limn::cli
