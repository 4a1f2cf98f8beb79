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

// Returns the place of the parenthesis that the last character of `text` closes.
size_t find_matching_opening(std::string_view text) {
  size_t depth = 0;
  for (size_t at = text.size(); at-- > 0;) {
    depth += text[at] == ')' ? 1 : 0;
    if (text[at] == '(' && --depth == 0) {
      return at;
    }
  }
  return nowhere;
}

// Returns the size of the parenthesised group that `text` starts with; 0 if there is none.
size_t size_of_group(std::string_view text) {
  size_t depth = 0;
  for (size_t at = 0; text.starts_with('(') && at < text.size(); ++at) {
    depth += text[at] == '(' ? 1 : 0;
    if (text[at] == ')' && --depth == 0) {
      return at + 1;
    }
  }
  return 0;
}

// Tells a name from a logger's sentence: only an operator's has a space outside all brackets.
bool may_be_function_name(std::string_view text) {
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    depth += std::string_view("(<[{").contains(text[at]) ? 1 : 0;
    depth -= std::string_view(")>]}").contains(text[at]) ? 1 : 0;
    if (text[at] == ' ' && depth == 0 && !text.substr(at).starts_with(" const")) {
      return text.contains("operator");
    }
  }
  return true;
}

// What stands before a frame's module: anything that a logger has put there, then the frame's
// number, then perhaps a function.
struct FrameHead {
  size_t end_of_number = 0;
  std::string_view function;
  bool is_within_call = false;
};

// The number is the last `3: ` or `#3 0x55d0 `. ThreadSanitizer writes no address, but
// `#3 FUNCTION FILE `, with `<null>` for what it lacks.
FrameHead read_frame_head(std::string_view text) {
  constexpr std::string_view unknown = "<null>";
  const bool lacks_address = text.ends_with("<null> ");
  FrameHead head{.end_of_number = text.size()};
  bool is_sanitizers = false;
  std::string_view previous;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find(' ', start), text.size());
    const std::string_view word = text.substr(start, end - start);
    start = std::min(end + 1, text.size());
    const bool is_address = word.starts_with("0x") && is_numbering(previous, '#', true);
    if (is_address || is_numbering(word, ':', false) ||
        (lacks_address && is_numbering(word, '#', true))) {
      head = {.end_of_number = start, .is_within_call = is_address && previous != "#0"};
      is_sanitizers = !word.ends_with(':');
    }
    previous = word;
  }
  std::string_view name = trimmed(text.substr(head.end_of_number));
  if (!is_sanitizers && !may_be_function_name(name)) {
    return {.end_of_number = text.size()};
  }
  name.remove_prefix(is_sanitizers && name.starts_with("in ") ? 3 : 0);
  name = trimmed(name.substr(0, name.size() - (name.ends_with(unknown) ? unknown.size() : 0)));
  head.function = name == unknown || name == "??" ? "" : name;
  return head;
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
  const std::string_view start = line.substr(0, open);
  const FrameHead head = read_frame_head(start);
  const size_t colon = start.rfind(": ");
  if (start.substr(colon == nowhere ? head.end_of_number : colon).contains(" at ") ||
      ends_with_position(start)) {
    return std::nullopt;
  }
  BacktraceLine found{.prefix = line.substr(0, head.end_of_number),
                      .module = before.substr(open + 1),
                      .offset = *offset,
                      .function = head.function,
                      .is_within_call = head.is_within_call,
                      .suffix = line.substr(close + 1)};
  found.build_id = take_build_id(found.suffix);
  return found;
}

// Reads what glibc puts in parentheses: `main+0x9`, `main+0`, `+0x1139`, or nothing if the file has
// not moved.
bool read_glibc_place(std::string_view text, BacktraceLine& found) {
  const size_t plus = text.rfind('+');
  const std::string_view number = plus == nowhere ? "" : text.substr(plus + 1);
  const std::optional<Address> offset =
      number == "0" || number.starts_with("0x") ? parse_hex(number) : std::nullopt;
  if (offset) {
    found.symbol = text.substr(0, plus);
    found.offset = *offset;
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
  const std::string_view to_place = head.substr(0, head.size() - (head.ends_with(") ") ? 1 : 0));
  const size_t opening = to_place.ends_with(')') ? find_matching_opening(to_place) : nowhere;
  const bool has_place = opening != nowhere;
  if (has_place) {
    if (!read_glibc_place(to_place.substr(opening + 1, to_place.size() - opening - 2), found)) {
      return std::nullopt;
    }
    head = head.substr(0, opening);
  }
  // A logger may have put a label or a quote right before the path.
  found.module = head.substr(head.find_last_of(" \t\"'=:,;|<>[]{}") + 1);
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
                      .suffix = rest};
  take_kernel_module(found);
  found.is_program_counter = is_kernel_program_counter(found);
  return found;
}

// Reads the groups after an Android frame's path: `(offset 0x4000) (main+9) (BuildId: 3f2a)`.
void take_android_remarks(BacktraceLine& found) {
  while (true) {
    if (const std::string_view build_id = take_build_id(found.suffix); !build_id.empty()) {
      found.build_id = build_id;
      continue;
    }
    std::string_view rest = found.suffix;
    take_run(rest, " \t");
    const size_t size = size_of_group(rest);
    const std::string_view remark = size != 0 ? rest.substr(1, size - 2) : "";
    if (!remark.starts_with("offset 0x") && remark != "deleted" && remark != "???") {
      if (remark.empty() || !found.function.empty() || !found.build_id.empty()) {
        return;
      }
      const size_t plus = remark.rfind('+');
      const bool has_offset = plus != nowhere && parse_decimal(remark.substr(plus + 1));
      found.function = has_offset ? remark.substr(0, plus) : remark;
    }
    found.suffix = rest.substr(size);
  }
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
  const std::string_view path = rest.substr(0, rest.find_first_of(" \t"));
  BacktraceLine found{.format = BacktraceLine::Format::android,
                      .prefix = line.substr(0, at + 1),
                      .module = path.substr(path.rfind('!') + 1),  // `base.apk!libgame.so`
                      .offset = *offset,
                      .suffix = rest.substr(path.size())};
  take_android_remarks(found);
  return found;
}

}  // namespace

std::optional<BacktraceLine> parse_backtrace_line(std::string_view line) {
  for (const auto parse :
       {parse_android_frame, parse_sanitizer_frame, parse_glibc_frame, parse_kernel_frame}) {
    if (std::optional<BacktraceLine> found = parse(line)) {
      found->text = line.substr(found->prefix.size());
      found->text.remove_suffix(found->suffix.size());
      return found;
    }
  }
  return std::nullopt;
}

}  // namespace limn::symbolize
