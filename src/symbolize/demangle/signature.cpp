#include <algorithm>
#include <array>
#include <ranges>

#include "symbolize/demangle/demangle.h"

// Takes a demangled C++ function apart from the right. Only text outside all brackets counts, since
// template arguments, lambdas and enclosing functions have parameters and spaces of their own.
namespace limn::symbolize {
namespace {

constexpr size_t nowhere = std::string_view::npos;

bool is_word_character(char character) {
  return character == '_' || (character >= '0' && character <= '9') ||
         (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

// The opening parenthesis that belongs to the closing one at `close`.
size_t matching_open(std::string_view text, size_t close) {
  size_t depth = 0;
  for (size_t i = close + 1; i-- > 0;) {
    depth += text[i] == ')' ? 1 : 0;
    if (text[i] == '(' && --depth == 0) {
      return i;
    }
  }
  return nowhere;
}

std::string_view without_clone_notes(std::string_view text) {
  const size_t gnu = text.find(" [clone ");
  if (gnu != nowhere && text.ends_with(']')) {
    return text.substr(0, gnu);
  }
  const size_t llvm = text.rfind(" (.");
  return llvm != nowhere && text.ends_with(')') ? text.substr(0, llvm) : text;
}

std::string_view without_qualifiers(std::string_view text) {
  constexpr std::array<std::string_view, 5> qualifiers = {" &&", " &", " restrict", " volatile",
                                                          " const"};
  for (const std::string_view qualifier : qualifiers) {
    if (text.ends_with(qualifier)) {
      text.remove_suffix(qualifier.size());
    }
  }
  return text;
}

bool starts_operator(std::string_view text, size_t at) {
  const size_t after = at + operator_word.size();
  return text.substr(at).starts_with(operator_word) &&
         (at == 0 || !is_word_character(text[at - 1])) && after < text.size() &&
         !is_word_character(text[after]);
}

// In `Grid::operator()` the parentheses are part of the name.
bool is_bare_call_operator(std::string_view text) {
  const size_t at = text.rfind(operator_word);
  if (at == nowhere || !starts_operator(text, at)) {
    return false;
  }
  const auto counts = [](char character) { return character != ' '; };
  return std::ranges::equal(text.substr(at + operator_word.size()) | std::views::filter(counts),
                            std::string_view("()"));
}

// Where a name's return type ends: at the last space outside brackets that comes before any
// `operator`. A qualifier of an enclosing function, as in `f() const::{lambda}`, does not count.
// Returns also where a `requires` clause begins.
struct Outline {
  size_t name_begin = 0;
  size_t clause_begin = nowhere;
};

// Names are thousands of characters long, and these few are all that the outline depends on.
constexpr std::array<bool, 256> marks = [] {
  std::array<bool, 256> is_mark{};
  for (const unsigned char character : std::string_view("o()<>{}[] ")) {
    is_mark[character] = true;
  }
  return is_mark;
}();

size_t next_mark(std::string_view text, size_t at) {
  while (at < text.size() && !marks[static_cast<unsigned char>(text[at])]) {
    ++at;
  }
  return at;
}

Outline outline(std::string_view text) {
  Outline found;
  size_t round_depth = 0;
  size_t other_depth = 0;
  bool is_past_operator = false;
  for (size_t i = next_mark(text, 0); i < text.size(); i = next_mark(text, i + 1)) {
    const char character = text[i];
    if (character == operator_word[0] && round_depth == 0 && starts_operator(text, i)) {
      is_past_operator = is_past_operator || other_depth == 0;
      i = std::min(text.find_first_not_of("<>=-", i + operator_word.size()), text.size()) - 1;
    } else if (character == '(' || character == ')') {
      round_depth += character == '(' ? 1 : -1;
    } else if (round_depth != 0) {
      continue;
    } else if (character == '<' || character == '{' || character == '[') {
      ++other_depth;
    } else if ((character == '>' || character == '}' || character == ']') && other_depth > 0) {
      --other_depth;
    } else if (character == ' ' && other_depth == 0) {
      const std::string_view rest = text.substr(i);
      if (rest.starts_with(" requires ")) {
        found.clause_begin = i;
        break;
      }
      const std::string_view word = rest.substr(0, rest.find_first_of(" :", 1));
      if (!is_past_operator && !without_qualifiers(word).empty()) {
        found.name_begin = i + 1;
      }
    }
  }
  return found;
}

// Thunks and the like are phrases, whose spaces belong to the name.
bool is_phrase(std::string_view text) {
  constexpr std::array<std::string_view, 5> openings = {
      "non-virtual thunk to ", "virtual thunk to ", "covariant return thunk to ",
      "transaction clone for ", "non-transaction clone for "};
  return std::ranges::any_of(openings, [&](auto opening) { return text.starts_with(opening); });
}

// Removes the last parameter list. A function that returns a pointer to a function is written
// `void (*name<T>(int))(char)`, so what is left may need unwrapping again.
std::string_view without_parameters(std::string_view text) {
  while (text.ends_with(')')) {
    const size_t open = matching_open(text, text.size() - 1);
    if (open == nowhere || open == 0) {
      break;
    }
    text = text.substr(0, open);
    const size_t wrapper = text.ends_with(')') ? matching_open(text, text.size() - 1) : nowhere;
    if (wrapper == nowhere || (text[wrapper + 1] != '*' && text[wrapper + 1] != '&')) {
      break;
    }
    text = without_qualifiers(text.substr(wrapper + 2, text.size() - wrapper - 3));
  }
  return text;
}

}  // namespace

std::string_view without_signature(std::string_view demangled) {
  std::string_view text = without_clone_notes(demangled);
  if (text.contains(" requires ")) {
    text = text.substr(0, outline(text).clause_begin);
  }
  text = without_qualifiers(text);
  if (!text.ends_with(')') || is_bare_call_operator(text)) {
    return text;
  }
  text = without_parameters(text);
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  return is_phrase(text) ? text : text.substr(outline(text).name_begin);
}

}  // namespace limn::symbolize
