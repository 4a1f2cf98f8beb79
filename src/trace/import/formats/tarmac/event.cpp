#include "trace/import/formats/tarmac/event.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/host/text.h"
#include "trace/import/formats/tarmac/memory.h"
#include "trace/import/log_words.h"

namespace limn::trace {
namespace {

using EventKind = TarmacEvent::Kind;

constexpr size_t longest_cpu_name = 256;

bool is_time_unit(std::string_view word) {
  constexpr auto units = std::to_array<std::string_view>(
      {"clk", "ns", "ps", "tic", "cyc", "cs", "fs", "us", "ms", "s"});
  return std::ranges::find(units, word) != units.end();
}

// Returns nothing for a word that is no type that Limn knows.
std::optional<EventKind> kind_of_type(std::string_view word) {
  if (word == "R") {
    return EventKind::update;
  }
  if (word == "IT" || word == "ES" || word == "IS" || word == "IF") {
    return EventKind::instruction;
  }
  if (word == "LD" || word == "ST") {
    return EventKind::picture;
  }
  if (word == "E" || word == "EXC") {
    return EventKind::exception;
  }
  if (is_tarmac_access(word)) {
    return EventKind::access;
  }
  return word == "BR" ? std::optional(EventKind::other) : std::nullopt;
}

void take_time(std::string_view& line, TarmacEvent& event) {
  constexpr size_t places = 6;
  event.time = take_decimal(line);
  event.has_fraction = event.time && take_prefix(line, ".");
  if (event.has_fraction) {
    const std::string_view digits = take_while(line, is_digit);
    for (size_t place = 0; place < places; ++place) {
      *event.time = (*event.time * 10) + (place < digits.size() ? digits[place] - '0' : 0);
    }
  }
}

std::optional<TarmacEvent> parse_event_at_start(std::string_view line) {
  TarmacEvent event;
  take_blanks(line);
  take_time(line, event);
  event.type = take_word(line);
  const bool has_unit = event.time && is_time_unit(event.type);
  if (has_unit) {
    event.type = take_word(line);
  }
  std::optional<EventKind> kind = kind_of_type(event.type);
  if (!kind && (has_unit || event.type.starts_with("cpu")) && event.type != "CADI") {
    kind = kind_of_type(first_word(line));
    event.cpu = kind ? std::exchange(event.type, take_word(line)) : "";
  }
  event.kind = kind.value_or(EventKind::other);
  event.rest = line;
  if (event.type == "ES" && (first_word(line) == "EXC" || first_word(line) == "Reset")) {
    event.kind = EventKind::exception;
  }
  const bool is_event = has_unit || kind;
  return is_event && event.cpu.size() <= longest_cpu_name ? std::optional(event) : std::nullopt;
}

bool is_instruction_set(std::string_view word) {
  return word == "O" || word == "T" || word == "A" || word == "T16" || word == "T32";
}

// `[SET] [MODE :] [CCFAIL] TEXT`. Only the tracers of Cortex-M leave out the set, or give its
// width.
void parse_description(std::string_view text, TarmacInstruction& instruction) {
  const std::string_view set = is_instruction_set(first_word(text)) ? take_word(text) : "";
  instruction.is_64_bit = set == "O";
  std::string_view after_mode = text;
  const std::string_view mode = take_word(after_mode);
  if (mode.ends_with(':') || take_word(after_mode) == ":") {
    instruction.mode = mode.substr(0, mode.find(':'));
    text = after_mode;
  }
  instruction.is_of_microcontroller = set.size() != 1 || mode.starts_with("thr") ||
                                      mode.starts_with("handler") || mode.starts_with("hdlr");
  take_blanks(text);
  instruction.is_skipped |= take_prefix(text, "CCFAIL");
  instruction.text = text;
}

}  // namespace

// A program's output may be glued to the front, so a time with a unit is looked for further on.
std::optional<TarmacEvent> parse_tarmac_event(std::string_view line) {
  if (const std::optional<TarmacEvent> event = parse_event_at_start(line)) {
    return event;
  }
  std::string_view before;
  for (std::string_view rest = line; !rest.empty();) {
    const std::string_view word = take_word(rest);
    if (!before.empty() && is_digit(before.back()) && is_time_unit(word)) {
      const size_t digits = before.find_last_not_of("0123456789") + 1;
      const auto event = parse_event_at_start(line.substr(before.data() + digits - line.data()));
      return event && kind_of_type(event->type) ? event : std::nullopt;
    }
    before = word;
  }
  return std::nullopt;
}

// `ES (ADDRESS:BITS)`, `IT [(COUNT)] ADDRESS[:PHYSICAL] BITS`, `IT (ADDRESS:TAG) ADDRESS BITS`, or
// `IT (ADDRESS) BITS`.
std::optional<TarmacInstruction> parse_tarmac_instruction(const TarmacEvent& event) {
  std::string_view rest = event.rest;
  std::string_view bracketed;
  take_blanks(rest);
  if (take_prefix(rest, "(")) {
    bracketed = take_while(rest, [](char each) { return each != ')'; });
    take_prefix(rest, ")");
  }
  TarmacInstruction instruction{.is_skipped = event.type == "IS"};
  std::string_view place = bracketed;
  if (event.type == "ES") {
    instruction.bits = text_after(bracketed, ":");
  } else {
    instruction.tag = hex_after(bracketed, ":");
    instruction.bits = take_word(rest);
    if (!is_instruction_set(first_word(rest))) {
      place = std::exchange(instruction.bits, take_word(rest));
    }
  }
  const std::optional<Address> address = take_hex(place);
  const size_t digits = instruction.bits.size();
  const bool has_bits = hex_value(instruction.bits) || instruction.bits.starts_with("----");
  if (!address || (!place.empty() && place[0] != ':') || !has_bits ||
      (digits != digits_in_32_bits && 2 * digits != digits_in_32_bits)) {
    return std::nullopt;
  }
  instruction.address = *address & ~Address{1};  // Some tracers set it for Thumb.
  parse_description(rest, instruction);
  return instruction;
}

// `E PC NUMBER CoreEvent_CAUSE`, or `[ES] EXC [NUMBER] CAUSE`.
std::optional<std::string_view> cause_in_tarmac_event(const TarmacEvent& event) {
  std::string_view cause = trimmed(event.rest);
  if (event.type == "E") {
    cause = text_after(cause, "CoreEvent_");
    if (cause.empty() || lower_case(cause).contains("modechange")) {
      return std::nullopt;
    }
  }
  take_prefix(cause, "EXC");
  cause = trimmed(cause.substr(cause.find(']') + 1));
  if (lower_case(cause).contains("reset")) {
    return "";
  }
  return cause.empty() ? "exception" : cause;
}

}  // namespace limn::trace
