#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "base/core/escape.h"
#include "base/core/lines.h"

// Text from users' files, for code that has a heap.
namespace limn {

std::string printable(std::string_view text);
std::string to_hex(uint64_t number, size_t least_digits = 1);

// Returns the word as a POSIX shell needs it.
std::string shell_word(std::string_view word);

// `1 record`, `2 records`.
std::string counted(uint64_t count, std::string_view noun);

template <typename Texts>
std::string joined(const Texts& texts, std::string_view separator) {
  std::string all;
  bool is_first = true;
  for (const auto& text : texts) {
    all.append(std::exchange(is_first, false) ? "" : separator).append(text);
  }
  return all;
}

// `[1, 2]`
template <typename Numbers>
std::string bracketed(const Numbers& numbers) {
  std::string text = "[";
  for (const auto number : numbers) {
    text.append(text.size() == 1 ? "" : ", ").append(std::to_string(number));
  }
  return text + "]";
}

// Without the working folder, if it is in that.
std::string_view from_working_folder(std::string_view path);

std::string_view trimmed(std::string_view text);

// Changes only ASCII's letters.
std::string lower_case(std::string_view text);

// Returns whether `text` ends with `separator` and then `end`.
bool ends_with_part(std::string_view text, std::string_view end, std::string_view separator);

// Returns whether a user means this file. A compiler has the path as it was given, which may be
// longer or shorter than the user's.
bool is_same_file(std::string_view path, std::string_view named);

}  // namespace limn
