#include "arch/assembly.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/core/numbers.h"
#include "base/host/text.h"

namespace limn::arch {
namespace {

bool is_word_character(unsigned char character) {
  return std::isalnum(character) != 0 || character == '_';
}

// Spells out the `r4-r7` of a list, whose first register is the last of the mentions.
void add_run(std::vector<Mention>& mentions, Mention last) {
  constexpr uint64_t highest = 31;
  const Mention first = mentions.back();
  const uint64_t from = parse_decimal(first.name.substr(1)).value_or(highest);
  const uint64_t to = parse_decimal(last.name.substr(1)).value_or(0);
  last.suffix = first.suffix;
  for (uint64_t number = std::min(from, highest) + 1; number <= std::min(to, highest); ++number) {
    last.name = fmt::format("{}{}", first.name[0], number);
    mentions.push_back(last);
  }
}

// `before` is the character in front of the word.
void add_word(std::vector<Mention>& mentions, const Mention& word, char before) {
  if (before == '-' && word.is_in_braces && !mentions.empty()) {
    add_run(mentions, word);
  } else if (before == '.' && !mentions.empty()) {
    mentions.back().suffix = word.name;
  } else if (before != '.' && before != '#') {
    mentions.push_back(word);
  }
}

std::vector<Mention> find_mentions(std::string_view text) {
  std::vector<Mention> mentions;
  Mention next;
  for (const auto* at = text.begin(); at != text.end();) {
    const auto* end = std::find_if_not(at, text.end(), is_word_character);
    if (end != at) {
      next.name.assign(at, end);
      add_word(mentions, next, at == text.begin() ? ' ' : at[-1]);
      at = end;
      continue;
    }
    next.position += *at == ',' ? 1 : 0;
    next.is_in_brackets = *at == '[' || (next.is_in_brackets && *at != ']');
    next.is_in_braces = *at == '{' || (next.is_in_braces && *at != '}');
    ++at;
  }
  return mentions;
}

}  // namespace

Assembly::Assembly(std::string_view text, Words prefixes) {
  const size_t comment = std::min(text.find_first_of(";<@"), text.find("//"));
  const std::string lower = lower_case(trimmed(text.substr(0, comment)));
  std::string_view rest = lower;
  const auto starts_it = [&](std::string_view prefix) { return rest.starts_with(prefix); };
  for (const auto* prefix = std::ranges::find_if(prefixes, starts_it); prefix != prefixes.end();
       prefix = std::ranges::find_if(prefixes, starts_it)) {
    rest = trimmed(rest.substr(prefix->size()));
  }
  const std::string_view first_word = rest.substr(0, rest.find_first_of(" \t"));
  mnemonic = first_word.substr(0, first_word.find('.'));
  suffix = first_word.substr(std::min(mnemonic.size() + 1, first_word.size()));
  operands = trimmed(rest.substr(first_word.size()));
  mentions = find_mentions(operands);
  operand_count = operands.empty() ? 0 : std::ranges::count(operands, ',') + 1;
}

bool Assembly::is_one_of(Words words) const {
  return std::ranges::find(words, mnemonic) != words.end();
}

bool Assembly::starts_with(Words words) const {
  return std::ranges::any_of(words, [&](auto word) { return mnemonic.starts_with(word); });
}

std::vector<std::string_view> split_operands(std::string_view operands) {
  std::vector<std::string_view> parts;
  size_t start = 0;
  bool is_enclosed = false;
  for (size_t at = 0; at < operands.size(); ++at) {
    const char each = operands[at];
    is_enclosed = each == '[' || each == '{' || (is_enclosed && each != ']' && each != '}');
    if (each == ',' && !is_enclosed) {
      parts.push_back(trimmed(operands.substr(start, at - start)));
      start = at + 1;
    }
  }
  if (!operands.empty()) {
    parts.push_back(trimmed(operands.substr(start)));
  }
  return parts;
}

std::optional<int64_t> parse_immediate(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" #"), text.size()));
  const bool is_negative = text.starts_with('-');
  text = trimmed(text.substr(is_negative ? 1 : 0));
  const bool is_hex = text.starts_with("0x");
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data() + (is_hex ? 2 : 0),
                                            text.data() + text.size(), value, is_hex ? 16 : 10);
  if (error != std::errc() || end != text.data() + text.size()) {
    return std::nullopt;
  }
  return static_cast<int64_t>(is_negative ? -value : value);
}

std::optional<Operation> operation_called(std::span<const NamedOperation> table,
                                          std::string_view name) {
  const auto found = std::ranges::find(table, name, &NamedOperation::name);
  return found != table.end() ? std::optional(found->operation) : std::nullopt;
}

}  // namespace limn::arch
