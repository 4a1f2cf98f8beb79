#include "query/steps/step_text.h"

#include <fmt/format.h>

#include "base/core/path.h"
#include "base/host/element.h"
#include "base/host/text.h"
#include "debuginfo/model/model.h"
#include "symbolize/frame_text.h"

namespace limn::query {
namespace {

using Kind = trace::Operand::Kind;

constexpr size_t text_width = 30;

std::string describe_number(const trace::Use& use) {
  constexpr uint64_t largest_decimal = 4096;
  if (!use.has_value) {
    return "?";
  }
  if (const std::optional<Element> number = use.as_float()) {
    const std::string text = number->to_string();
    return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
  }
  const uint64_t negated = trace::low_bytes(-use.value, use.slot->size);
  if (use.slot->size >= 4 && negated != 0 && negated <= largest_decimal) {
    return fmt::format("-{}", negated);
  }
  return use.value <= largest_decimal && !use.slot->is_address ? fmt::to_string(use.value)
                                                               : to_hex(use.value);
}

}  // namespace

std::string describe_element(const std::optional<Element>& element) {
  using enum ElementType;
  if (!element) {
    return "?";
  }
  const ElementType type = element->type;
  if (type == i8 || type == i16 || type == i32 || type == i64 || is_pointer(type)) {
    return element->to_string();
  }
  const trace::Slot slot{.size = static_cast<uint8_t>(size_of(type)), .format = {type}};
  return describe_number({.slot = &slot, .value = element->bits, .has_value = true});
}

std::string describe_value(const trace::WholeValue& value) {
  if (!value.is_vector()) {
    return describe_number(value.use());
  }
  std::vector<std::string> lanes;
  std::ranges::transform(value.lanes(), std::back_inserter(lanes), describe_element);
  const bool is_unknown = std::ranges::count(lanes, "?") == std::ssize(lanes);
  return is_unknown ? "?" : fmt::format("{{{}}}", joined(lanes, ", "));
}

std::string describe_operand(const trace::Catalog& catalog, const trace::Use& use) {
  if (use.slot->is_register()) {
    return std::string(catalog.registers().name_of(use.slot->name));
  }
  if (use.slot->is_memory()) {
    const char* doubt = use.slot->reach != 0 ? "maybe " : "";
    return use.has_address ? fmt::format("{}[{:#x}]", doubt, use.address) : "[?]";
  }
  return fmt::format("{}{}", use.kind() == Kind::send ? "to" : "from",
                     trace::peer_of(use.address).rect().describe());
}

std::string describe_use(const trace::Catalog& catalog, const trace::Use& use) {
  constexpr size_t word_bits = 8 * trace::word_size;
  const trace::RegisterCatalog& registers = catalog.registers();
  const size_t low = word_bits * registers.word_of(use.slot->name);
  const bool is_part = use.slot->is_register() &&
                       registers.register_of(use.slot->name).words.size() > 1 &&
                       (low != 0 || use.slot->format.float_size() == 0);
  return fmt::format("{}{}={}", describe_operand(catalog, use),
                     is_part ? fmt::format("[{}:{}]", low + word_bits - 1, low) : "",
                     describe_value(trace::WholeValue(use)));
}

std::string describe_held_value(const trace::Catalog& catalog, const Step& step,
                                std::optional<size_t> use, const Value& value) {
  const trace::Use* held = use ? &step.uses[*use] : nullptr;
  if (held != nullptr && !is_float(value.type) && value.size == held->slot->size) {
    return describe_use(catalog, *held);
  }
  std::string name = fmt::format("[{:#x}]", value.range().end - size_of(value.type));
  if (value.holder == Value::Holder::in_register) {
    name = catalog.registers().name_of(value.name);
    const size_t byte =
        (catalog.registers().word_of(value.name) * trace::word_size) + value.first_byte;
    if (byte != 0 || (held != nullptr && held->slot->format.is_vector)) {
      name += fmt::format("[{}]", byte / value.size);
    }
  } else if (value.holder == Value::Holder::in_message && held != nullptr) {
    name = describe_operand(catalog, *held);
  }
  return fmt::format(
      "{}={}{}", name, describe_element(value.number()),
      value.is_split() ? fmt::format(" (its top {})", counted(value.size, "byte")) : "");
}

std::string describe_trap(const Step& step) {
  std::string text(step.site->cause);
  if (step.trap_address) {
    text += fmt::format("{}at {:#x}", text.empty() ? "" : " ", *step.trap_address);
  }
  return text;
}

std::string describe_operands(const trace::Catalog& catalog, const Step& step) {
  std::string in;
  std::string out;
  for_each_operand(catalog, step, [&](const trace::WholeValue& operand) {
    std::string& side = operand.use().slot->goes_out() ? out : in;
    side.append(side.empty() ? "" : " ").append(describe_operand(catalog, operand.use()));
    side.append("=").append(describe_value(operand));
  });
  if (step.site->has(trace::Site::has_faulted)) {
    const std::string trap = describe_trap(step);
    out = trap.empty() ? "fault" : "fault: " + trap;
  }
  return out.empty() ? in : fmt::format("{}{}-> {}", in, in.empty() ? "" : " ", out);
}

void append_instruction(std::string& out, const trace::Catalog& catalog, const Step& step,
                        const Palette& palette) {
  palette.append(out, Ink::faint, to_hex(step.site->address, debuginfo::least_address_digits));
  const std::string operands = describe_operands(catalog, step);
  const std::string_view text = step.site->text;
  out += text.empty() && operands.empty() ? "" : "  ";
  append_printable(out, text);
  if (!operands.empty()) {
    out.append(2 + text_width - std::min(text_width, text.size()), ' ');
    append_printable(out, operands);
  }
}

void append_place(std::string& out, const trace::SourcePlace& place, const Palette& palette) {
  for (const SourceLocation& frame : place.frames) {
    out += &frame == place.frames.data() ? "" : " in ";
    symbolize::append_frame(
        out, {.function = frame.function, .file = base_name(frame.file), .line = frame.line},
        palette);
  }
}

void append_stack_frame(std::string& out, size_t number, const StackFrame& frame,
                        const Palette& palette) {
  const std::string address = to_hex(frame.site->address, debuginfo::least_address_digits);
  SourceLocation shown = static_cast<const SourceLocation&>(frame);
  shown.function = frame.function.empty() ? address : frame.function;
  shown.file = from_working_folder(frame.file);
  symbolize::append_numbered_frame(out, number, shown, palette);
  palette.append(out, Ink::faint, frame.was_interrupted ? " (interrupted by a trap)" : "");
  out += '\n';
}

std::string describe_task(uint64_t task) {
  return task >= trace::first_handler_task
             ? fmt::format("handler {}", task - trace::first_handler_task)
             : fmt::format("task {}", task);
}

}  // namespace limn::query
