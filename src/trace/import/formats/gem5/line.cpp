#include "trace/import/formats/gem5/line.h"

#include "base/host/text.h"
#include "trace/import/log_words.h"

namespace limn::trace {
namespace {

constexpr std::string_view column_mark = " : ";

// Takes the last `mark` and the decimal number after it from the end of the text.
std::optional<uint64_t> take_last_number(std::string_view& text, char mark) {
  const size_t at = text.rfind(mark);
  const auto number =
      at != std::string_view::npos ? decimal_value(trimmed(text.substr(at + 1))) : std::nullopt;
  text = number ? text.substr(0, at) : text;
  return number;
}

// An instruction that is not a micro-operation has three blanks after its place, so that a symbol
// such as `f.part.0` is told from `f.part` with a number.
bool parse_place(std::string_view text, Gem5Line& line) {
  if (!text.ends_with("  ")) {
    line.micro_pc = take_last_number(text, '.');
  }
  text = trimmed(text);
  line.pc = take_hex_after(text, "0x");
  take_blanks(text);
  if (take_prefix(text, "@")) {
    line.offset = take_last_number(text, '+').value_or(0);
    line.symbol = text;
    return !text.empty();
  }
  return line.pc && text.empty();
}

// x86 names a micro-operation's instruction first, as in `PUSH_R : st rax, …`.
void parse_outcome(std::string_view text, Gem5Line& line) {
  const size_t last = text.rfind(" :");
  const size_t before = last != 0 && last != std::string_view::npos
                            ? text.rfind(column_mark, last - 1)
                            : std::string_view::npos;
  line.has_run = last != std::string_view::npos;
  line.text = text.substr(0, std::min(before, last));
  if (before == std::string_view::npos) {
    return;
  }
  const std::string_view kind = text.substr(before, last - before);
  const std::string_view values = text.substr(last);
  line.is_load = kind.ends_with("MemRead") || kind.ends_with("Load");
  line.is_store = kind.ends_with("MemWrite") || kind.ends_with("Store");
  line.is_skipped = values.contains("Predicated False");
  line.data = hex_after(values, " D=0x");
  line.address = hex_after(values, " A=0x");
}

}  // namespace

std::optional<Gem5Line> parse_gem5_line(std::string_view text) {
  take_blanks(text);
  const std::optional<uint64_t> tick = take_decimal(text);
  if (!tick || !take_prefix(text, ": ")) {
    return std::nullopt;
  }
  Gem5Line line{.tick = *tick, .cpu = take_word(text)};
  line.cpu.remove_suffix(line.cpu.ends_with(':') ? 1 : 0);
  // An address space's number or a sign for speculation may come before the thread.
  std::string_view word = take_word(text);
  word = word.starts_with('A') || word == "+" ? take_word(text) : word;
  const auto thread = take_prefix(word, "T") ? decimal_value(word) : std::nullopt;
  const size_t end =
      thread && take_prefix(text, column_mark) ? text.find(column_mark) : std::string::npos;
  if (end == std::string::npos || !parse_place(text.substr(0, end), line)) {
    return std::nullopt;
  }
  line.thread = *thread;
  parse_outcome(text.substr(end + column_mark.size()), line);
  return line;
}

}  // namespace limn::trace
