#include "cli/terminal/origin_text.h"

#include <fmt/format.h>

#include "base/host/text.h"
#include "query/steps/step_text.h"

namespace limn::cli {
namespace {

// `indent` starts each line after the node's first.
void append_node(std::string& out, const query::Run& run, const query::ValueNode& node,
                 query::TileId parent_tile, const std::string& indent, const Palette& palette) {
  const std::string tile = node.tile != parent_tile ? "@" + node.tile.rect().describe() : "";
  palette.append(out, Ink::function, printable(node.name) + tile);
  const std::string value = query::describe_element(node.value.number());
  out += " = " + value;
  append_printable(out, node.formula.empty() || node.formula == value ? "" : " ← " + node.formula);
  const std::string below = "\n" + indent + (node.inputs.empty() ? "   " : "│  ");
  if (node.step) {
    palette.append(out += below, Ink::faint, describe_moment(run, *node.step));
    const trace::SourcePlace& place = *node.step->step().site->place;
    append_quoted_place(out += place.frames.empty() ? "" : ", ", place, palette);
  }
  if (!node.remark.empty()) {
    palette.append(out += node.step ? below : "  ", Ink::warning,
                   "(" + printable(node.remark) + ")");
  }
  out += '\n';
  for (const query::ValueNode& input : node.inputs) {
    const bool is_last = &input == &node.inputs.back();
    out += indent + (is_last ? "└─ " : "├─ ");
    append_node(out, run, input, node.tile, indent + (is_last ? "   " : "│  "), palette);
  }
}

}  // namespace

void append_quoted_place(std::string& out, const trace::SourcePlace& place,
                         const Palette& palette) {
  query::append_place(out, place, palette);
  append_printable(out, place.line_text.empty() ? "" : ":  " + std::string(place.line_text));
}

std::string describe_moment(const query::Run& run, const query::KeptStep& kept) {
  const query::Step step = kept.step();
  return fmt::format("tile {}, step {}{}{}", kept.tile().rect().describe(), step.number,
                     run.catalog().properties().has_time ? fmt::format(", time {}", step.time) : "",
                     step.task ? ", " + query::describe_task(*step.task) : "");
}

std::string origin_as_text(const query::Run& run, const query::Origin& origin,
                           const Palette& palette) {
  std::string text;
  for (const query::Hop& hop : origin.hops) {
    const query::Step step = hop.step.step();
    palette.append(text, Ink::function,
                   printable(query::describe_held_value(run.catalog(), step, hop.use, hop.value)));
    palette.append(text, Ink::faint, "  " + describe_moment(run, hop.step));
    if (!step.site->place->frames.empty()) {
      append_quoted_place(text += "\n    ", *step.site->place, palette);
    }
    if (hop.caller != nullptr) {
      append_quoted_place(text += "\n    called from ", *hop.caller->place, palette);
    }
    if (hop.use) {
      query::append_instruction(text += "\n    ", run.catalog(), step, palette);
    } else {
      append_printable(text += "\n    ",
                       hop.call + " -> " + query::describe_element(hop.value.number()));
    }
    if (!hop.caveat.empty()) {
      palette.append(text += "\n    ", Ink::warning, "(" + hop.caveat + ")");
    }
    text += hop.omitted != 0
                ? "\n... " + counted(hop.omitted, "more step") + " through the same instructions\n"
                : "\n";
  }
  palette.append(text, Ink::warning, origin.ending);
  return text + '\n';
}

std::string tree_as_text(const query::Run& run, const query::ValueNode& root,
                         const Palette& palette) {
  std::string text;
  append_node(text, run, root, root.tile, "", palette);
  return text;
}

}  // namespace limn::cli
