#include <algorithm>

#include "base/host/text.h"
#include "cli/arguments/option_values.h"
#include "cli/arguments/query_values.h"
#include "cli/arguments/trace_input.h"
#include "cli/terminal/console.h"
#include "cli/terminal/origin_text.h"
#include "protocol/json/memory_json.h"
#include "protocol/json/step_json.h"
#include "query/steps/step_text.h"

namespace limn::cli {
namespace {

using query::StackFrame;

constexpr size_t most_frames = query::most_frames_with_locals;  // JSON has all.
constexpr size_t bytes_in_a_row = 16;

// `0x2000`, `0x2000+64`, `field+64` or `field+8+64`.
// A plus sign within brackets belongs to an index.
Range parse_memory(query::Session& session, const query::TileState& state, std::string_view text) {
  const size_t last = text.find_last_of("+])");
  const size_t plus =
      last != std::string_view::npos && text[last] == '+' ? last : std::string_view::npos;
  const query::NamedAddress named = parse_named_address("--memory", text.substr(0, plus));
  const Address start = query::find_address(session, state, named);
  const uint64_t size = plus == std::string_view::npos
                            ? bytes_in_a_row
                            : parse_count("--memory", text.substr(plus + 1));
  if (size == 0 || size > query::most_raw_bytes || start + size < start) {
    throw usage_error("--memory takes 1 to 1048576 bytes, as in 0x2000+64");
  }
  return {.begin = start, .end = start + size};
}

void append_local(std::string& out, const debuginfo::Local& local, const Palette& palette) {
  const bool is_known = local.state == debuginfo::Local::State::known;
  append_printable(out, "       " + local.name + " = ");
  palette.append(out, is_known ? Ink::plain : Ink::faint, query::describe_local(local));
  out += '\n';
}

void append_registers(std::string& out, const trace::Catalog& catalog,
                      const trace::CoreState& core) {
  constexpr size_t column_width = 24;
  constexpr size_t line_width = 100;
  std::string line;
  for_each_register(catalog, core, [&](const trace::WholeValue& value) {
    const std::string item = printable(query::describe_operand(catalog, value.use())) + "=" +
                             query::describe_value(value);
    if (!line.empty() && align_up(line.size() + 1, column_width) + item.size() > line_width - 2) {
      out += "  " + std::exchange(line, "") + "\n";
    }
    line.resize(line.empty() ? 0 : align_up(line.size() + 1, column_width), ' ');
    line += item;
  });
  out += "  " + (line.empty() ? "none is known" : line) + "\n";
}

void append_memory(std::string& out, Address start, const query::KnownBytes& memory) {
  for (size_t index = 0; index < memory.bytes.size(); ++index) {
    out += index % bytes_in_a_row == 0 ? "  " + to_hex(start + index) + " " : "";
    out += memory.knows(index, 1) ? " " + to_hex(memory.bytes[index], 2).substr(2) : " ??";
    out += (index + 1) % bytes_in_a_row == 0 || index + 1 == memory.bytes.size() ? "\n" : "";
  }
}

class TraceStateCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{.name = "trace state",
                .summary = "Show the call stack, local variables, registers and memory at a step",
                .examples =
                    "  limn trace state out --tile 2,3 --step 1000\n  limn trace state out --time "
                    "5000 --memory 0x2000+64",
                .parameters = {
                    {.names = "--memory",
                     .value_name = "PLACE+BYTES",
                     .help = "Also these bytes, from an address or an expression such as c[1][2]",
                     .target = &memory_},
                    {.names = "--json", .help = "Write one JSON object", .target = &is_json_},
                }};
    input_.add_to(usage);
    input_.add_step_to(usage);
    return usage;
  }

  void run() override {
    query::Session& session = input_.open();
    query::Run& run = session.run();
    const query::TileState state = input_.state();
    range_ = memory_.empty() ? Range() : parse_memory(session, state, memory_);
    query::Stack stack = query::stack_with_locals(run, state);
    frames_ = std::move(stack.frames);
    if (!stack.has_locals) {
      print_note_once(input_.path(),
                      "local variables need the program's ELF file, which it does not have");
    }
    if (!range_.empty()) {
      bytes_ = query::MemoryHistory(run).read(state.step.moment(), range_);
    }
    Output output;
    output.write(is_json_ ? as_json(run, state) : as_text(run, state, palette_for(output)));
  }

 private:
  std::string as_text(const query::Run& run, const query::TileState& state,
                      const Palette& palette) const {
    std::string text;
    palette.append(text, Ink::function, describe_moment(run, state.step));
    text += "\n  ";
    query::append_instruction(text, run.catalog(), state.step.step(), palette);
    text += "\n\nstack:\n";
    for (size_t number = 0; number < std::min(frames_.size(), most_frames); ++number) {
      query::append_stack_frame(text, number, frames_[number], palette);
      for (const debuginfo::Local& local : frames_[number].locals) {
        append_local(text, local, palette);
      }
    }
    text += frames_.size() > most_frames
                ? "     ... " + counted(frames_.size() - most_frames, "more frame") + "\n"
                : "";
    text += "\nregisters:\n";
    append_registers(text, run.catalog(), state.core);
    text += range_.empty() ? "" : "\nmemory:\n";
    append_memory(text, range_.begin, bytes_);
    return text;
  }

  std::string as_json(const query::Run& run, const query::TileState& state) const {
    std::string text;
    JsonWriter json(text);
    protocol::StepWriter writer(json.begin_object(), run.catalog());
    writer.write_step(state.step.tile(), state.step.step());
    writer.write_stack(state.step.moment(), frames_);
    writer.write_registers(state.core);
    if (!range_.empty()) {
      protocol::write_bytes(json, bytes_);
    }
    protocol::write_ending(json, run);
    json.end_object();
    return text + '\n';
  }

  TraceInput input_;
  std::string memory_;
  bool is_json_ = false;

  Range range_;
  std::vector<StackFrame> frames_;
  query::KnownBytes bytes_;
};

}  // namespace

std::unique_ptr<Command> make_trace_state_command() {
  return std::make_unique<TraceStateCommand>();
}

}  // namespace limn::cli
