#include "base/host/text.h"

#include <algorithm>
#include <filesystem>

namespace limn {

std::string printable(std::string_view text) {
  std::string out;
  append_printable(out, text);
  return out;
}

std::string to_hex(uint64_t number, size_t least_digits) {
  std::string text;
  append_hex(text, number, least_digits);
  return text;
}

std::string counted(uint64_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

std::string_view from_working_folder(std::string_view path) {
  std::error_code error;
  const std::string folder = std::filesystem::current_path(error) / "";
  return path.starts_with(folder) && folder != "/" ? path.substr(folder.size()) : path;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view no_break_space = "\xc2\xa0";  // It comes along from web pages.
  const auto is_blank = [](char character) {
    return character == ' ' || (character >= '\t' && character <= '\r');
  };
  while (!text.empty() && (is_blank(text.front()) || text.starts_with(no_break_space))) {
    text.remove_prefix(is_blank(text.front()) ? 1 : no_break_space.size());
  }
  while (!text.empty() && (is_blank(text.back()) || text.ends_with(no_break_space))) {
    text.remove_suffix(is_blank(text.back()) ? 1 : no_break_space.size());
  }
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& each : lower) {
    each = each >= 'A' && each <= 'Z' ? static_cast<char>(each - 'A' + 'a') : each;
  }
  return lower;
}

bool ends_with_part(std::string_view text, std::string_view end, std::string_view separator) {
  return text.ends_with(end) && text.substr(0, text.size() - end.size()).ends_with(separator);
}

bool is_same_file(std::string_view path, std::string_view named) {
  for (std::string_view* each : {&path, &named}) {
    while (each->starts_with("../") || each->starts_with("./")) {
      each->remove_prefix(each->find('/') + 1);
    }
  }
  return !path.empty() &&
         (path == named || ends_with_part(path, named, "/") || ends_with_part(named, path, "/"));
}

std::string shell_word(std::string_view word) {
  const auto is_plain = [](unsigned char each) {
    return std::isalnum(each) != 0 ||
           std::string_view("_./,:+-=").contains(static_cast<char>(each));
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) {
    return std::string(word);
  }
  std::string quoted = "'";
  for (const char each : word) {
    quoted += each == '\'' ? std::string("'\\''") : std::string(1, each);
  }
  return quoted + "'";
}

}  // namespace limn
