#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/text.h"

namespace limn {

// Appends JSON to a string as it goes, so that output of any size needs no document in memory.
class JsonWriter {
 public:
  enum class Style : uint8_t {
    spaced,    // {"a": 1, "b": 2}
    compact,   // {"a":1,"b":2}
    indented,  // One member a line.
  };

  explicit JsonWriter(std::string& out, Style style = Style::spaced) : out_(out), style_(style) {}

  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }

  JsonWriter& key(std::string_view name) {
    string(name);
    out_ += style_ == Style::compact ? ":" : ": ";
    follows_key_ = true;
    return *this;
  }

  JsonWriter& string(std::string_view text) {
    separate();
    append_json_string(out_, text);
    return *this;
  }

  JsonWriter& string_or_null(std::string_view text) { return text.empty() ? null() : string(text); }

  JsonWriter& number(uint64_t value) {
    separate();
    append_decimal(out_, value);
    return *this;
  }

  // A string such as "0x1f".
  JsonWriter& hex(uint64_t value, size_t least_digits = 1) {
    separate();
    out_ += '"';
    append_hex(out_, value, least_digits);
    out_ += '"';
    return *this;
  }

  JsonWriter& boolean(bool value) { return raw(value ? "true" : "false"); }
  JsonWriter& null() { return raw("null"); }

  // A value, or members, that are JSON already. Nothing is added for empty text.
  JsonWriter& raw(std::string_view json) {
    if (!json.empty()) {
      separate();
      out_ += json;
    }
    return *this;
  }

 private:
  void separate() {
    if (!follows_key_) {
      if (!is_first_) {
        out_ += style_ == Style::spaced ? ", " : ",";
      }
      if (depth_ != 0) {
        break_line();
      }
    }
    follows_key_ = false;
    is_first_ = false;
  }

  void break_line() {
    if (style_ == Style::indented) {
      out_ += '\n';
      out_.append(2 * depth_, ' ');
    }
  }

  JsonWriter& open(char bracket) {
    separate();
    out_ += bracket;
    ++depth_;
    is_first_ = true;
    return *this;
  }

  JsonWriter& close(char bracket) {
    --depth_;
    if (!is_first_) {
      break_line();
    }
    out_ += bracket;
    is_first_ = false;
    return *this;
  }

  std::string& out_;
  Style style_;
  size_t depth_ = 0;
  bool is_first_ = true;
  bool follows_key_ = false;
};

}  // namespace limn
