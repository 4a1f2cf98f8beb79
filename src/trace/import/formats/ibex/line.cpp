#include "trace/import/formats/ibex/line.h"

#include "trace/import/log_words.h"

namespace limn::trace {
namespace {

constexpr size_t digits_in_16_bits = 4;
constexpr std::string_view whole_mark = " expand_insn: (0x";

bool is_sign(char each) {
  return each == ':' || each == '=';
}

// Ibex marks the text itself. CV32E40P has a column for `(C)`, which is cancelled, and others.
void take_marks(std::string_view& text, IbexLine& line) {
  take_blanks(text);
  line.has_trapped = take_prefix(text, "-->") || text.starts_with("(C) ");
  line.starts_handler = take_prefix(text, "==>");
  if (text.starts_with('(')) {
    take_word(text);
    take_blanks(text);
  }
}

// No disassembly has an equals sign or a colon.
void split_rest(std::string_view rest, IbexLine& line) {
  if (const size_t at = rest.ends_with(')') ? rest.find(whole_mark) : std::string_view::npos;
      at != std::string_view::npos) {
    std::string_view whole = rest.substr(at, rest.size() - at - 1);
    line.whole_bits = take_hex_after(whole, whole_mark);
    line.whole_text = whole;
    rest = rest.substr(0, at);
  }
  std::string_view scanned = rest;
  size_t size = take_while(scanned, [](char each) { return !is_sign(each); }).size();
  while (!scanned.empty() && size != 0 && !is_blank(rest[size - 1])) {
    --size;
  }
  line.text = rest.substr(0, size);
  line.effects = rest.substr(size);
}

// Parses a line from its cycle on.
std::optional<IbexLine> parse_columns(std::string_view text) {
  const std::optional<uint64_t> cycle = decimal_value(take_word(text));
  const std::string_view pc_digits = take_word(text);
  const std::string_view bits_digits = take_word(text);
  if (!cycle || pc_digits.size() != digits_in_32_bits ||
      (bits_digits.size() != digits_in_32_bits && bits_digits.size() != digits_in_16_bits)) {
    return std::nullopt;
  }
  const std::optional<uint64_t> pc = hex_value(pc_digits);
  const std::optional<uint64_t> bits = hex_value(bits_digits);
  IbexLine line{
      .cycle = *cycle, .pc = pc.value_or(0), .bits = static_cast<uint32_t>(bits.value_or(0))};
  take_marks(text, line);
  if (!pc || !bits || text.empty() || is_digit(text[0])) {
    return std::nullopt;
  }
  split_rest(text, line);
  return line;
}

}  // namespace

std::optional<IbexLine> parse_ibex_line(std::string_view line) {
  std::string_view rest = line;
  const std::string_view time = take_word(rest);
  take_blanks(rest);
  if (rest.size() > 2 && rest[1] == 's' && is_blank(rest[2])) {  // The time's unit.
    take_word(rest);
  }
  const auto parsed = !time.empty() && is_digit(time[0]) ? parse_columns(rest) : std::nullopt;
  return parsed ? parsed : parse_from_mark(line, "\t", parse_columns);
}

std::optional<IbexEffect> parse_ibex_effect(std::string_view word) {
  IbexEffect effect{.name = take_while(word, [](char each) { return !is_sign(each); })};
  if (effect.name.empty() || word.empty()) {
    return std::nullopt;
  }
  effect.is_write = word[0] == '=';
  word.remove_prefix(1);
  effect.has_prefix = take_prefix(word, "0x");
  // CHERIoT adds a capability after a plus sign.
  effect.digits = word.substr(0, digits_in_32_bits);
  const bool is_whole = word.size() == digits_in_32_bits ||
                        (word.size() > digits_in_32_bits && word[digits_in_32_bits] == '+');
  return is_whole ? std::optional(effect) : std::nullopt;
}

}  // namespace limn::trace
