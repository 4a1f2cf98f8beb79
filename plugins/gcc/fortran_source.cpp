#include "gcc/fortran_source.h"

// The start of gfortran's entry for a module. A `use` of it makes the declaration.
// NOLINTNEXTLINE(misc-use-internal-linkage): a function of the compiler's returns it.
struct FortranModule {
  const char* name;
  tree declaration;
};

// It is weak because only the Fortran compiler has it.
[[gnu::weak, gnu::visibility("default")]] FortranModule* gfc_find_module(const char* name);

namespace limn::summary::gcc {
namespace {

// The names in a line, in lower case, up to a comment.
std::vector<std::string> words_of(std::string_view line) {
  std::vector<std::string> words(1);
  for (const char character : line.substr(0, line.find('!'))) {
    if (ISIDNUM(character)) {
      words.back() += TOLOWER(character);
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  words.emplace_back();
  return words;
}

// `use` comes before all else, so any of these is past it.
bool ends_uses(std::string_view word) {
  return is_one_of(word, {"implicit", "interface", "abstract", "contains", "block", "call"}) ||
         starts_with(word, "end");
}

constexpr uint32_t most_lines_searched = 200;

std::string_view line_at(const std::string& path, uint32_t number) {
  const char_span line = location_get_source_line(path.c_str(), static_cast<int>(number));
  return line ? std::string_view(line.get_buffer(), line.length()) : "";
}

// What follows `!$omp` or `!$acc`; in fixed form they may start with `c` or `*`.
std::optional<std::string> directive_at(const std::string& path, uint32_t number) {
  std::string_view line = line_at(path, number);
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  const std::string sentinel =
      line.size() > 5 && line[1] == '$' ? words_of(line.substr(2, 3))[0] : "";
  return sentinel == "omp" || sentinel == "acc" ? std::optional<std::string>(line.substr(5))
                                                : std::nullopt;
}

bool is_continuation(const std::string& path, uint32_t number) {
  const std::optional<std::string> own = directive_at(path, number);
  const std::optional<std::string> before = directive_at(path, number - 1);
  return own && before &&
         (before->find('&', 1) != std::string::npos || (!ISSPACE((*own)[0]) && (*own)[0] != '0'));
}

// Free form marks the line before, and fixed form the sixth column.
bool continues_statement(const std::string& path, uint32_t number) {
  constexpr size_t mark_column = 5;
  const std::string_view line = line_at(path, number);
  if (line.find_first_not_of(' ') == mark_column && !ISALPHA(line[mark_column])) {
    return true;
  }
  const std::string_view before = line_at(path, number - 1);
  const size_t last = before.substr(0, before.find('!')).find_last_not_of(" \t\r");
  return last != std::string_view::npos && before[last] == '&';
}

// The words of the statement that has this line, up to it.
std::vector<std::string> statement_at(const std::string& path, uint32_t line) {
  std::vector<std::string> words = words_of(line_at(path, line));
  for (; line > 1 && continues_statement(path, line); --line) {
    const std::vector<std::string> earlier = words_of(line_at(path, line - 1));
    words.insert(words.begin(), earlier.begin(), earlier.end());
  }
  return words;
}

// The index of `end do`, or the number of words.
size_t find_end_do(const std::vector<std::string>& words) {
  size_t index = 0;
  while (index < words.size() && words[index] != "enddo" &&
         (words[index] != "end" || words[index + 1] != "do")) {
    ++index;
  }
  return index;
}

// Returns the lines of a scope that may have its `use` statements.
std::vector<std::string> lines_of_uses(tree scope) {
  const expanded_location start = expand_location(DECL_SOURCE_LOCATION(scope));
  std::vector<std::string> lines;
  for (int number = start.line + 1; start.file != nullptr; ++number) {
    const char_span line = location_get_source_line(start.file, number);
    if (!line || ends_uses(words_of({line.get_buffer(), line.length()})[0])) {
      break;
    }
    if (const std::string_view text(line.get_buffer(), line.length());
        !lines.empty() && continues_statement(start.file, number)) {
      lines.back().append(" ").append(text.substr(0, text.find('!')));
    } else {
      lines.emplace_back(text.substr(0, text.find('!')));
    }
  }
  return lines;
}

}  // namespace

bool is_in_submodule_statement(location_t location) {
  const expanded_location place = expand_location(location);
  return place.file != nullptr && place.line != 0 &&
         statement_at(place.file, place.line)[0] == "submodule";
}

uint32_t find_end_of_loop(const std::string& path, const Loop& loop) {
  const std::vector<std::string> header = statement_at(path, loop.line);
  const auto keyword = std::find(header.begin(), header.end(), "do");
  if (keyword == header.end()) {
    return 0;
  }
  const std::string label = ISDIGIT(keyword[1][0]) ? keyword[1] : "";
  for (uint32_t number = loop.last_line; number - loop.last_line < most_lines_searched; ++number) {
    const std::vector<std::string> words = words_of(line_at(path, number));
    const size_t end = find_end_do(words);
    // One that starts the last line so far is an inner loop's.
    const bool is_own_end = end != words.size() && (number != loop.last_line || end > 1);
    if (label.empty() ? is_own_end : words[0] == label) {
      return number;
    }
  }
  return 0;
}

uint32_t find_directive(const std::string& path, uint32_t line, std::string_view name) {
  const std::string_view keyword = name.substr(0, name.find(' '));
  for (uint32_t number = line; number != 0 && line - number < most_lines_searched; --number) {
    const std::vector<std::string> words = words_of(directive_at(path, number).value_or(""));
    if (words[0] != "end" && std::find(words.begin(), words.end(), keyword) != words.end()) {
      while (is_continuation(path, number)) {
        --number;
      }
      return number;
    }
  }
  return 0;
}

uint32_t find_next_loop(const std::string& path, uint32_t line) {
  for (uint32_t number = line + 1; number - line < most_lines_searched; ++number) {
    // A label or a name may come first.
    const std::vector<std::string> words = words_of(line_at(path, number));
    if (!directive_at(path, number) && words[0] != "c" && (words[0] == "do" || words[1] == "do")) {
      return number;
    }
  }
  return 0;
}

uint32_t find_concurrent_loop(const std::string& path, uint32_t line) {
  for (uint32_t number = line; number != 0 && line - number < most_lines_searched; --number) {
    for (const std::string& word : words_of(line_at(path, number))) {
      if (word == "concurrent" || word == "forall") {
        return number;
      }
    }
  }
  return 0;
}

std::vector<std::string> modules_used_in_part(tree procedure) {
  std::vector<std::string> modules;
  for (const std::string& line :
       gfc_find_module != nullptr ? lines_of_uses(procedure) : std::vector<std::string>()) {
    const std::vector<std::string> words = words_of(line);
    const auto only = std::find(words.begin(), words.end(), "only");
    // The preprocessor may have left the line out.
    if (words[0] == "use" && only != words.end() &&
        gfc_find_module(IDENTIFIER_POINTER(get_identifier(only[-1].c_str())))->declaration !=
            nullptr) {
      modules.push_back(only[-1]);
    }
  }
  return modules;
}

std::map<std::string, std::string> names_given_by_use(tree procedure) {
  std::map<std::string, std::string> names;
  for (tree scope = procedure; scope != nullptr && DECL_P(scope); scope = DECL_CONTEXT(scope)) {
    for (const std::string& line : lines_of_uses(scope)) {
      for (size_t arrow = line.find("=>"); arrow != std::string::npos && words_of(line)[0] == "use";
           arrow = line.find("=>", arrow + 1)) {
        // The list ends with an empty word or two.
        std::vector<std::string> before = words_of(line.substr(0, arrow));
        before.erase(std::remove(before.begin(), before.end(), ""), before.end());
        names.emplace(words_of(line.substr(arrow))[0], before.empty() ? "" : before.back());
      }
    }
  }
  return names;
}

}  // namespace limn::summary::gcc
