#include <fmt/format.h>

#include "base/host/array_text.h"
#include "base/host/text.h"
#include "cli/arguments/symbol_input.h"
#include "cli/terminal/console.h"
#include "debuginfo/values/value_text.h"
#include "protocol/json/memory_json.h"

namespace limn::cli {
namespace {

// `f32[y=4, x=4, n0=16]`
std::string describe_type(const rundir::SymbolArray& array) {
  std::vector<std::string> axes;
  axes.reserve(array.axes().size());
  for (size_t axis = 0; axis < array.axes().size(); ++axis) {
    axes.push_back(fmt::format("{}={}", array.axes()[axis], array.shape()[axis]));
  }
  return array.type().name + (axes.empty() ? "" : "[" + joined(axes, ", ") + "]");
}

class MemShowCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{
        .name = "mem show",
        .summary = "Show a symbol's values",
        .examples =
            "  limn mem show out field --tile 2,3\n  limn mem show out field --order 'y*n0,x*n1'",
        .parameters = {
            {.names = "--full", .help = "Show all of a large array", .target = &is_full_},
            {.names = "--json",
             .help = "Write one JSON object, with all values",
             .target = &is_json_},
        }};
    input_.add_to(usage);
    input_.add_moment_to(usage);
    return usage;
  }

  void run() override {
    const rundir::SymbolArray& array = input_.open();
    const query::KnownBytes elements = input_.read();
    Output output;
    if (is_json_) {
      write_json(array, elements, output);
    } else {
      write_text(array, elements, output);
    }
  }

 private:
  void write_text(const rundir::SymbolArray& array, const query::KnownBytes& elements,
                  Output& output) const {
    const Palette palette = palette_for(output);
    std::string text;
    palette.append(text, Ink::function, array.name());
    append_printable(text, ": " + describe_type(array));
    palette.append(
        text, Ink::faint,
        " on " + describe_tiles({&array.rect(), 1}) + ", " + input_.memory().describe_moment());
    text += '\n';
    append_array(text, array.shape(), 2, is_full_, [&](std::string& out, size_t index) {
      if (array.is_in_gap(index)) {
        out += '-';
      } else if (!elements.knows_value(array.type(), index * array.type().size)) {
        out += '?';
      } else {
        append_value(out, array.type(), Bytes(elements.bytes).subspan(index * array.type().size),
                     is_full_);
      }
    });
    output.write(text);
  }

  void write_json(const rundir::SymbolArray& array, const query::KnownBytes& elements,
                  Output& output) const {
    std::string text;
    JsonWriter json(text);
    protocol::write_values_members(json.begin_object(), array, input_.memory(), elements, [&] {
      if (text.size() >= Sink::piece_size) {
        output.write(std::exchange(text, ""));
      }
    });
    json.end_object();
    output.write(text + '\n');
  }

  SymbolInput input_;
  bool is_full_ = false;
  bool is_json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_mem_show_command() {
  return std::make_unique<MemShowCommand>();
}

}  // namespace limn::cli
