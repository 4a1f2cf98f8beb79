#include "symbolize/process/backtrace_line.h"

#include <algorithm>
#include <array>

#include "base/core/numbers.h"
#include "base/core/path.h"
#include "base/host/text.h"
#include "symbolize/process/build_id_search.h"

namespace limn::symbolize {
namespace {

constexpr size_t nowhere = std::string_view::npos;
constexpr std::string_view decimal_digits = "0123456789";
constexpr std::string_view any_hex_digits = "0123456789abcdefABCDEF";
constexpr std::string_view kernel_name_characters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$";

// Removes the characters of `set` from the start of `text`, and returns them.
std::string_view take_run(std::string_view& text, std::string_view set) {
  const std::string_view run = text.substr(0, text.find_first_not_of(set));
  text.remove_prefix(run.size());
  return run;
}

std::string_view last_word(std::string_view text) {
  return text.substr(text.find_last_of(" \t") + 1);
}

bool is_numbering(std::string_view word, char mark, bool mark_leads) {
  if (word.size() < 2 || (mark_leads ? word.front() : word.back()) != mark) {
    return false;
  }
  return word.substr(mark_leads ? 1 : 0, word.size() - 1).find_first_not_of(decimal_digits) ==
         nowhere;
}

// Returns the end of the last `3: ` or `#3 0x55d0 `. A logger may have put anything before that.
// ThreadSanitizer writes no address, but `#3 FUNCTION FILE `, with `<null>` for what it lacks.
size_t end_of_number(std::string_view text) {
  const bool lacks_address = text.ends_with("<null> ");
  size_t found = text.size();
  std::string_view previous;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find(' ', start), text.size());
    const std::string_view word = text.substr(start, end - start);
    start = std::min(end + 1, text.size());
    if (is_numbering(word, ':', false) || (lacks_address && is_numbering(word, '#', true)) ||
        (word.starts_with("0x") && is_numbering(previous, '#', true))) {
      found = start;
    }
    previous = word;
  }
  return found;
}

// Finds the parenthesis before the module's path. A path may have parentheses of its own, but
// seldom one before a slash or a drive.
size_t find_opening(std::string_view text) {
  for (size_t at = text.size(); at-- > 0;) {
    if (text[at] == '(' && is_absolute_path(text.substr(at + 1))) {
      return at;
    }
  }
  return text.rfind('(');
}

std::string_view take_build_id(std::string_view& rest) {
  constexpr std::string_view label = "(BuildId: ";
  const std::string_view text = rest.substr(std::min(rest.find_first_not_of(' '), rest.size()));
  const size_t end =
      text.starts_with(label) ? text.find_first_not_of(any_hex_digits, label.size()) : nowhere;
  if (end == nowhere || text[end] != ')') {
    return {};
  }
  rest = text.substr(end + 1);
  return text.substr(label.size(), end - label.size());
}

// ThreadSanitizer keeps the module after a frame that it has resolved: `#0 f race.c:2:23
// (app+0x9)`.
bool ends_with_position(std::string_view text) {
  const std::string_view word = last_word(trimmed(text));
  const size_t colon = word.rfind(':');
  return trimmed(text).starts_with('#') && colon != nowhere &&
         parse_decimal(word.substr(colon + 1));
}

std::optional<BacktraceLine> parse_sanitizer_frame(std::string_view line) {
  const size_t plus = line.rfind("+0x");
  const size_t close = plus == nowhere ? nowhere : line.find_first_not_of(any_hex_digits, plus + 3);
  if (close == nowhere || line[close] != ')') {
    return std::nullopt;
  }
  const std::string_view before = line.substr(0, plus);
  const size_t open = find_opening(before);
  const std::optional<Address> offset = parse_hex(line.substr(plus + 1, close - plus - 1));
  // glibc's `./app(main+0x10)` names a function there, with no space before it.
  if (open == nowhere || open + 1 == plus || !offset ||
      (open != 0 && line[open - 1] != ' ' && line[open - 1] != '\t')) {
    return std::nullopt;
  }
  BacktraceLine found{.prefix = line.substr(0, end_of_number(line.substr(0, open))),
                      .module = before.substr(open + 1),
                      .offset = *offset,
                      .suffix = line.substr(close + 1)};
  found.build_id = take_build_id(found.suffix);
  const bool is_resolved =
      line.substr(found.prefix.size(), open - found.prefix.size()).contains(" at ") ||
      ends_with_position(line.substr(0, open));
  return is_resolved ? std::nullopt : std::optional(found);
}

// Reads what glibc puts in parentheses: `main+0x9`, `+0x1139`, or nothing if the file has not
// moved.
bool read_glibc_place(std::string_view text, BacktraceLine& found) {
  const size_t plus = text.rfind("+0x");
  const std::optional<Address> offset =
      plus == nowhere ? std::nullopt : parse_hex(text.substr(plus + 1));
  if (offset) {
    found.symbol = text.substr(0, plus);
    found.offset = *offset;
    found.names_function = !found.symbol.empty();
  }
  return offset || text.empty();
}

// `backtrace_symbols_fd` leaves out the space before the bracket, and empty parentheses.
std::optional<BacktraceLine> parse_glibc_frame(std::string_view line) {
  // Linux maps nothing below this address, so `table[0x10]` is no frame.
  constexpr Address lowest_mapping = 0x8000;
  const size_t open = line.rfind("[0x");
  const size_t close = line.find(']', open);
  const std::optional<Address> address =
      close == nowhere ? std::nullopt : parse_hex(line.substr(open + 1, close - open - 1));
  if (!address || *address < lowest_mapping) {
    return std::nullopt;
  }
  BacktraceLine found{.format = BacktraceLine::Format::glibc,
                      .offset = *address,
                      .run_time_address = *address,
                      .suffix = line.substr(close + 1)};
  std::string_view head = line.substr(0, open);
  const size_t parenthesis = head.rfind('(');
  const bool has_place = parenthesis != nowhere && (head.ends_with(')') || head.ends_with(") "));
  if (has_place) {
    if (!read_glibc_place(head.substr(parenthesis + 1, head.rfind(')') - parenthesis - 1), found)) {
      return std::nullopt;
    }
    head = head.substr(0, parenthesis);
  }
  found.module = last_word(head);
  found.prefix = head.substr(0, head.size() - found.module.size());
  const bool is_frame =
      has_place ? !found.module.empty()
                : trimmed(found.suffix).empty() && (!found.module.empty() || trimmed(head).empty());
  return is_frame ? std::optional(found) : std::nullopt;
}

// Reads ` [driver]` or ` [driver BUILD_ID]`.
void take_kernel_module(BacktraceLine& found) {
  const size_t close = found.suffix.find(']');
  if (!found.suffix.starts_with(" [") || close == nowhere) {
    return;
  }
  std::string_view rest = found.suffix.substr(2, close - 2);
  const std::string_view name = take_run(rest, kernel_name_characters);
  if (!name.empty() && (rest.empty() || is_build_id(trimmed(rest)))) {
    found.module = name;
    found.build_id = trimmed(rest);
    found.suffix.remove_prefix(close + 1);
  }
}

// Each architecture has its own label for the instruction that faulted or was interrupted.
bool is_kernel_program_counter(const BacktraceLine& line) {
  constexpr auto labels = std::to_array<std::string_view>(
      {"IP: ", "IP is at ", "pc : ", "PC is at ", "NIP ", "epc ", "ERA: ", "PSW ", "WARNING: "});
  return line.suffix.starts_with(" (P)") ||
         std::ranges::any_of(labels, [&](auto label) { return line.prefix.contains(label); });
}

std::optional<BacktraceLine> parse_kernel_frame(std::string_view line) {
  const size_t slash = line.rfind("/0x");
  const size_t plus = slash == nowhere ? nowhere : line.rfind("+0x", slash);
  if (plus == nowhere) {
    return std::nullopt;
  }
  const size_t start = line.substr(0, plus).find_last_not_of(kernel_name_characters) + 1;
  std::string_view rest = line.substr(slash + 3);
  const std::optional<Address> offset = parse_hex(line.substr(plus + 1, slash - plus - 1));
  const std::optional<uint64_t> size = parse_hex(take_run(rest, any_hex_digits));
  if (start == plus || !offset || !size || *offset > *size) {
    return std::nullopt;
  }
  BacktraceLine found{.format = BacktraceLine::Format::kernel,
                      .prefix = line.substr(0, start),
                      .module = kernel_image_name,
                      .symbol = line.substr(start, plus - start),
                      .offset = *offset,
                      .symbol_size = *size,
                      .names_function = true,
                      .suffix = rest};
  take_kernel_module(found);
  found.is_program_counter = is_kernel_program_counter(found);
  return found;
}

// Android's unwinder has moved each return address back into its call.
std::optional<BacktraceLine> parse_android_frame(std::string_view line) {
  constexpr std::string_view label = " pc ";
  size_t at = line.find(label);
  const auto follows_number = [&] {
    return is_numbering(last_word(line.substr(0, line.find_last_not_of(' ', at) + 1)), '#', true);
  };
  while (at != nowhere && !follows_number()) {
    at = line.find(label, at + 1);
  }
  std::string_view rest = at == nowhere ? "" : line.substr(at + label.size());
  const std::optional<Address> offset = parse_hex(take_run(rest, "0123456789abcdefABCDEFx"));
  if (!offset || take_run(rest, " ").empty() || rest.empty()) {
    return std::nullopt;
  }
  const std::string_view path = trimmed(rest.substr(0, rest.find(" (")));
  BacktraceLine found{.format = BacktraceLine::Format::android,
                      .prefix = line.substr(0, at + 1),
                      .module = path.substr(path.rfind('!') + 1),  // `base.apk!libgame.so`
                      .offset = *offset};
  const size_t id = rest.rfind("(BuildId: ");
  const std::string_view remarks = rest.substr(0, id);
  found.names_function = remarks.contains(" (") && !last_word(trimmed(remarks)).starts_with("0x");
  found.suffix = rest.substr(id != nowhere ? id : std::max(rest.rfind(')') + 1, path.size()));
  found.build_id = take_build_id(found.suffix);
  return found;
}

}  // namespace

std::optional<BacktraceLine> parse_backtrace_line(std::string_view line) {
  for (const auto parse :
       {parse_android_frame, parse_sanitizer_frame, parse_glibc_frame, parse_kernel_frame}) {
    if (std::optional<BacktraceLine> found = parse(line)) {
      return found;
    }
  }
  return std::nullopt;
}

}  // namespace limn::symbolize
