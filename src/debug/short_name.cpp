#include "debug/short_name.h"

#include <algorithm>
#include <optional>
#include <span>

#include "base/core/fixed_string.h"

// The name is copied from left to right. Each time that a list of template arguments closes, those
// within it are short already, so its last ones can be compared with the defaults as text.
namespace limn::debug {
namespace {

// In a default, `$0` and `$1` stand for the first two arguments, and `#0` for the first made const.
struct Defaults {
  std::string_view name;
  size_t first;  // The position of the first argument that has a default.
  std::array<std::string_view, 3> values;
};

constexpr std::string_view allocator = "std::allocator<$0>";
constexpr std::string_view pair_allocator = "std::allocator<std::pair<#0,$1>>";
constexpr std::string_view less = "std::less<$0>";
constexpr std::string_view hash = "std::hash<$0>";
constexpr std::string_view equal_to = "std::equal_to<$0>";
constexpr std::string_view traits = "std::char_traits<$0>";

constexpr auto standard_defaults = std::to_array<Defaults>({
    {"vector", 1, {allocator}},
    {"deque", 1, {allocator}},
    {"list", 1, {allocator}},
    {"forward_list", 1, {allocator}},
    {"set", 1, {less, allocator}},
    {"multiset", 1, {less, allocator}},
    {"map", 2, {less, pair_allocator}},
    {"multimap", 2, {less, pair_allocator}},
    {"unordered_set", 1, {hash, equal_to, allocator}},
    {"unordered_multiset", 1, {hash, equal_to, allocator}},
    {"unordered_map", 2, {hash, equal_to, pair_allocator}},
    {"unordered_multimap", 2, {hash, equal_to, pair_allocator}},
    {"stack", 1, {"std::deque<$0>"}},
    {"queue", 1, {"std::deque<$0>"}},
    {"priority_queue", 1, {"std::vector<$0>", less}},
    {"unique_ptr", 1, {"std::default_delete<$0>"}},
    {"basic_regex", 1, {"std::regex_traits<$0>"}},
    {"basic_string", 1, {traits, allocator}},
    {"basic_string_view", 1, {traits}},
    {"basic_ios", 1, {traits}},
    {"basic_istream", 1, {traits}},
    {"basic_ostream", 1, {traits}},
    {"basic_iostream", 1, {traits}},
    {"basic_streambuf", 1, {traits}},
    {"basic_ifstream", 1, {traits}},
    {"basic_ofstream", 1, {traits}},
    {"basic_fstream", 1, {traits}},
    {"basic_filebuf", 1, {traits}},
    {"basic_istringstream", 1, {traits, allocator}},
    {"basic_ostringstream", 1, {traits, allocator}},
    {"basic_stringstream", 1, {traits, allocator}},
    {"basic_stringbuf", 1, {traits, allocator}},
    {"istreambuf_iterator", 1, {traits}},
    {"ostreambuf_iterator", 1, {traits}},
});

constexpr std::string_view standard = "std::";

// Each follows a `::`. They are libstdc++'s, libc++'s and Android's.
constexpr auto inline_namespaces = std::to_array<std::string_view>(
    {"__cxx11::", "__cxx1998::", "_V2::", "__n4861::", "__1::", "__2::", "__ndk1::", "__fs::"});

bool is_name_character(char character) {
  return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
         (character >= '0' && character <= '9') || character == '_' || character == ':';
}

// The qualified name that `text` ends with.
std::string_view last_name(std::string_view text) {
  size_t start = text.size();
  while (start > 0 && is_name_character(text[start - 1])) {
    --start;
  }
  return text.substr(start);
}

// How many characters at the start of `rest` are left out, after `read` has become `written`.
size_t size_of_noise(std::string_view read, std::string_view written, std::string_view rest) {
  if (rest.starts_with("[abi:") && rest.contains(']')) {
    return rest.find(']') + 1;
  }
  if (rest.starts_with(" >") && read.ends_with('>') && !read.ends_with("operator>")) {
    return 1;
  }
  if (written.ends_with("::") && last_name(written).starts_with(standard)) {
    for (const std::string_view name : inline_namespaces) {
      if (rest.starts_with(name)) {
        return name.size();
      }
    }
  }
  return 0;
}

// No template that has defaults has more arguments.
struct Arguments {
  size_t opening = 0;  // Where its `<` is.
  std::array<std::string_view, 5> items;
  size_t count = 0;
};

// Reads backwards the list that is open at the end of `text`.
std::optional<Arguments> open_arguments(std::string_view text) {
  Arguments found;
  size_t depth = 0;
  size_t end = text.size();
  for (size_t at = end; at-- > 0;) {
    const char character = text[at];
    const bool opens = std::string_view("<({[").contains(character);
    if (depth != 0 || (!opens && character != ',')) {
      depth += std::string_view(">)}]").contains(character) ? 1 : 0;
      depth -= opens ? 1 : 0;
      continue;
    }
    if (found.count == found.items.size() || (opens && character != '<')) {
      break;
    }
    found.items[found.count++] = text.substr(at + 1, end - at - 1);
    end = at;
    if (opens) {
      found.opening = at;
      std::ranges::reverse(std::span(found.items).first(found.count));
      return found;
    }
  }
  return std::nullopt;
}

// Takes `wanted` off the start of `text`. Compilers and demanglers place spaces differently.
bool take_ignoring_spaces(std::string_view& text, std::string_view wanted) {
  std::string_view rest = text;
  for (const char character : wanted) {
    rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
    if (character == ' ') {
      continue;
    }
    if (!rest.starts_with(character)) {
      return false;
    }
    rest.remove_prefix(1);
  }
  text = rest;
  return true;
}

bool take_const(std::string_view& text, std::string_view type) {
  if (take_ignoring_spaces(text, type)) {
    return take_ignoring_spaces(text, "const");
  }
  return take_ignoring_spaces(text, "const") && take_ignoring_spaces(text, type);
}

bool is_default(std::string_view argument, std::string_view pattern, const Arguments& arguments) {
  for (size_t at = 0; at < pattern.size(); ++at) {
    bool matches = false;
    if (pattern[at] == '$') {
      matches = take_ignoring_spaces(argument, arguments.items[pattern[++at] - '0']);
    } else if (pattern[at] == '#') {
      matches = take_const(argument, arguments.items[pattern[++at] - '0']);
    } else {
      matches = take_ignoring_spaces(argument, pattern.substr(at, 1));
    }
    if (!matches) {
      return false;
    }
  }
  return !pattern.empty() && argument.find_first_not_of(' ') == std::string_view::npos;
}

size_t count_without_defaults(const Defaults& defaults, const Arguments& arguments) {
  size_t count = arguments.count;
  while (count > defaults.first && count - defaults.first <= defaults.values.size() &&
         is_default(arguments.items[count - 1], defaults.values[count - 1 - defaults.first],
                    arguments)) {
    --count;
  }
  return count;
}

}  // namespace

ShortName::ShortName(std::string_view whole) : whole_(whole) {
  if (!whole.contains(standard) && !whole.contains("[abi:")) {
    return;
  }
  for (std::string_view rest = whole; !rest.empty();) {
    const std::string_view read = whole.substr(0, whole.size() - rest.size());
    if (const size_t noise = size_of_noise(read, text(), rest); noise != 0) {
      rest.remove_prefix(noise);
      continue;
    }
    if (size_ == buffer_.size()) {
      return;
    }
    if (rest.front() == '>') {
      close_template();
    } else {
      buffer_[size_++] = rest.front();
    }
    rest.remove_prefix(1);
  }
  is_held_ = true;
}

void ShortName::close_template() {
  const std::optional<Arguments> arguments = open_arguments(text());
  const std::string_view name = arguments ? last_name(text().substr(0, arguments->opening)) : "";
  const std::span<const Defaults> all = standard_defaults;
  const auto defaults = std::ranges::find(
      all, name.starts_with(standard) ? name.substr(standard.size()) : "", &Defaults::name);
  if (!arguments || defaults == all.end()) {
    buffer_[size_++] = '>';
    return;
  }
  const std::string_view last = arguments->items[count_without_defaults(*defaults, *arguments) - 1];
  size_ = last.data() + last.size() - buffer_.data();
  buffer_[size_++] = '>';
  use_alias(arguments->opening - name.size());
}

// `std::basic_string<char>` is `std::string`, and so it is with each `basic_` template.
void ShortName::use_alias(size_t name_start) {
  constexpr std::string_view basic = "std::basic_";
  const std::string_view type = text().substr(name_start);
  const std::string_view arguments = type.substr(type.find('<'));
  if (!type.starts_with(basic) || (arguments != "<char>" && arguments != "<wchar_t>")) {
    return;
  }
  const auto alias =
      FixedString<32>::of(standard, arguments == "<char>" ? "" : "w",
                          type.substr(basic.size(), type.size() - basic.size() - arguments.size()));
  size_ = name_start + alias.view().copy(&buffer_[name_start], type.size());
}

}  // namespace limn::debug
