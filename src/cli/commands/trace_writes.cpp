#include <fmt/format.h>

#include "base/host/text.h"
#include "cli/arguments/query_values.h"
#include "cli/arguments/trace_input.h"
#include "cli/terminal/console.h"
#include "cli/terminal/origin_text.h"
#include "protocol/json/value_json.h"
#include "query/steps/step_text.h"

namespace limn::cli {
namespace {

void append_write(std::string& out, const query::PlaceWrite& write, const Palette& palette) {
  const query::ElementWrite& element = write.write;
  const auto describe = [&](std::optional<uint64_t> bits) {
    return query::describe_element(
        bits ? std::optional(Element{.type = element.type, .bits = *bits}) : std::nullopt);
  };
  const std::string change =
      fmt::format("{}: {} -> {}{}", printable(write.name), describe(element.before),
                  describe(element.after), element.is_certain ? "" : ", or no write");
  out += fmt::format("{:>10}  {:<36}  ", element.step, change);
  if (element.site->place->frames.empty()) {
    out += to_hex(element.site->address);
  }
  append_quoted_place(out, *element.site->place, palette);
  out += '\n';
}

class TraceWritesCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{
        .name = "trace writes",
        .summary = "List each write to a variable, with its step, line, and old and new value",
        .examples =
            "  limn trace writes out 'c[1][2]' --tile 1,0\n"
            "  limn trace writes out 'cell.next->heat' --step 5000",
        .parameters = {
            {.names = "PLACE",
             .help = "An address, or an expression as the source has it at the step",
             .target = &place_,
             .is_required = true},
            {.names = "--json",
             .help = "Write one JSON object for each write",
             .target = &is_json_},
        }};
    input_.add_to(usage);
    input_.add_step_to(usage);
    return usage;
  }

  void run() override {
    const query::NamedAddress place = parse_named_address("PLACE", place_);
    query::Session& session = input_.open();
    Output output;
    const Palette palette = palette_for(output);
    std::string text;
    std::optional<query::TileId> tile;
    const std::vector<std::string> warnings = query::for_each_write(
        session, {.place = place, .tiles = input_.rects(), .when = input_.when()},
        [&](const query::PlaceWrite& write) {
          if (std::exchange(tile, write.tile) != write.tile && !is_json_) {
            palette.append(text, Ink::function, "tile " + write.tile.rect().describe());
            text += '\n';
          }
          is_json_ ? append_json(text, session.run(), write) : append_write(text, write, palette);
          if (text.size() >= Sink::piece_size) {
            output.write(std::exchange(text, ""));
          }
          return true;
        });
    output.write(text);
    for (const std::string& warning : warnings) {
      print_warning(input_.path() + ": " + warning);
    }
    if (!tile) {
      print_note_once(input_.path(), "no step of the trace writes to " + printable(place_));
    }
  }

 private:
  static void append_json(std::string& out, const query::Run& run, const query::PlaceWrite& write) {
    JsonWriter json(out);
    protocol::write_place_write(json, run, write);
    out += '\n';
  }

  TraceInput input_;
  std::string place_;
  bool is_json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_trace_writes_command() {
  return std::make_unique<TraceWritesCommand>();
}

}  // namespace limn::cli
