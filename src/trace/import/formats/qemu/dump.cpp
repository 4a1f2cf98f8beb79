#include "trace/import/formats/qemu/dump.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "trace/import/log_words.h"

namespace limn::trace {
namespace {

constexpr size_t most_lines = 1024;
constexpr size_t longest_line = 4096;
constexpr size_t label_size = 4;  // Enough of a line to tell it from its neighbours.
constexpr size_t least_digits = 4;

class LineParser {
 public:
  LineParser(QemuDump::Line& line, const QemuDialect& dialect, LogImport& log)
      : line_(line), rest_(line.text), dialect_(dialect), log_(log) {}

  // Returns whether it is a line of a dump.
  bool parse() { return dialect_.has_equal_signs ? parse_assignments() : parse_pairs(); }

 private:
  // ` x8/s0    00000000 x9/s1    00000000`
  bool parse_pairs() {
    if (!rest_.starts_with(' ')) {
      return false;
    }
    for (auto label = take_word(rest_); !label.empty(); label = take_word(rest_)) {
      const std::string_view digits = take_word(rest_);
      if (digits.size() < digits_in_32_bits || !hex_value(digits)) {
        return false;
      }
      keep(dialect_.name_of(label), digits);
    }
    return true;
  }

  // `R8 =0000 R9 =0000 [flags in words]`
  bool parse_assignments() {
    if (!take_assignment()) {
      return false;
    }
    while (!rest_.empty()) {
      if (!take_assignment()) {
        take_word(rest_);
      }
    }
    return true;
  }

  bool take_assignment() {
    std::string_view text = rest_;
    take_blanks(text);
    const std::string_view label =
        take_while(text, [](char each) { return each != '=' && each != ':' && each != ' '; });
    take_prefix(text, " ");
    const bool has_sign = take_prefix(text, "=") || (label == "FPSCR" && take_prefix(text, ":"));
    take_blanks(text);
    const std::string_view digits = take_hex_digits(text);
    if (!has_sign || label.empty() || digits.size() < least_digits) {
      return false;
    }
    rest_ = text;
    if (const auto vector = vector_name(label)) {
      take_vector(*vector, digits);
    } else if (label == "FS" || label == "GS") {  // The selector comes before the base.
      keep(label == "FS" ? "fs_base" : "gs_base", take_word(rest_));
    } else {
      keep(dialect_.name_of(label), digits);
    }
    return true;
  }

  // A long SVE register runs over lines, from `Z00[3-2]` down to `[1-0]` or `[0]`.
  std::optional<std::string> vector_name(std::string_view label) {
    for (const std::string_view prefix : {"XMM", "YMM", "ZMM"}) {
      if (const auto number = qemu_register_number(prefix, label)) {
        return fmt::format("xmm{}", *number);
      }
    }
    if (!label.starts_with('[')) {
      line_.vector = qemu_register_number(label.starts_with('Q') ? "Q" : "Z", label);
    }
    if (!line_.vector) {
      return std::nullopt;
    }
    const bool has_low_end = !label.ends_with(']') || label.ends_with("-0]") || label == "[0]";
    return has_low_end ? fmt::format("v{}", *line_.vector) : "";
  }

  // Groups of 64 bits, the highest first. The low 128 bits are kept, and x86's next 128.
  void take_vector(const std::string& name, std::string_view digits) {
    std::vector<std::string_view> words;  // The lowest comes first.
    for (; !digits.empty(); digits.remove_prefix(words.front().size())) {
      words.insert(words.begin(), digits.substr(0, digits_in_64_bits));
    }
    while (rest_.size() > digits_in_64_bits && hex_value(rest_.substr(1, digits_in_64_bits))) {
      words.insert(words.begin(), rest_.substr(1, digits_in_64_bits));
      rest_.remove_prefix(1 + digits_in_64_bits);
    }
    const bool has_upper_half = name.starts_with("xmm");
    for (size_t word = 0; word < std::min<size_t>(words.size(), has_upper_half ? 4 : 2); ++word) {
      keep(word < 2 ? name : fmt::format("y{}h", name.substr(1)), words[word], word % 2);
    }
  }

  void keep(const std::string& name, std::string_view digits, size_t word = 0) {
    const bool is_whole = digits.size() == digits_in_32_bits || digits.size() == digits_in_64_bits;
    if (!name.empty() && name.size() <= max_log_register_name && is_whole) {
      line_.fields.push_back({.offset = static_cast<size_t>(digits.data() - line_.text.data()),
                              .digits = digits.size(),
                              .name = log_.register_called(name, word)});
    }
  }

  QemuDump::Line& line_;
  std::string_view rest_;
  const QemuDialect& dialect_;
  LogImport& log_;
};

// A value has 8 or 16 digits, and comparisons of a fixed size need no call.
bool has_same_digits(std::string_view digits, const char* others) {
  const size_t last = digits.size() - digits_in_32_bits;
  return std::memcmp(digits.data() + last, others + last, digits_in_32_bits) == 0 &&
         std::memcmp(digits.data(), others, digits_in_32_bits) == 0;
}

}  // namespace

void QemuDump::start(const QemuDialect& dialect) {
  if (std::exchange(dialect_, &dialect) != &dialect) {
    forget();
  }
  next_ = 0;
  seen_ = 0;
  changes_.clear();
}

bool QemuDump::take_line(std::string_view line, LogImport& log) {
  if (take_like_line(line)) {
    return true;
  }
  if (next_ == most_lines || line.size() > longest_line) {
    return false;
  }
  Line parsed{.text = std::string(line),
              .vector = next_ == 0 ? std::nullopt : lines_[next_ - 1].vector};
  if (!LineParser(parsed, *dialect_, log).parse()) {
    return false;
  }
  for (const Field& field : parsed.fields) {
    note(field, *hex_value(line.substr(field.offset, field.digits)));
  }
  seen_ += parsed.fields.size();
  lines_.resize(next_++);  // What came after is of another layout.
  lines_.push_back(std::move(parsed));
  return true;
}

bool QemuDump::take_like_line(std::string_view text) {
  if (next_ == lines_.size()) {
    return false;
  }
  Line& line = lines_[next_];
  // Lines with nothing to keep may vary in length, as x86's `CCO=SUBQ` does.
  const bool fits = line.fields.empty() || text.size() == line.text.size();
  if (!fits || text.size() < label_size || text.size() > longest_line ||
      line.text.size() < label_size ||
      std::memcmp(text.data(), line.text.data(), label_size) != 0) {
    return false;
  }
  for (const Field& field : line.fields) {
    const std::string_view digits(text.data() + field.offset, field.digits);
    if (has_same_digits(digits, line.text.data() + field.offset)) {
      continue;
    }
    const std::optional<uint64_t> value = hex_value(digits);
    if (!value) {
      return false;
    }
    note(field, *value);
  }
  line.text = text;
  seen_ += line.fields.size();
  ++next_;
  return true;
}

void QemuDump::note(const Field& field, uint64_t value) {
  if (field.name >= values_.size()) {
    values_.resize(field.name + 1);
  }
  std::optional<uint64_t>& known = values_[field.name];
  if (known != value && changes_.size() < max_log_operands) {
    changes_.push_back({.kind = known ? Operand::Kind::write : Operand::Kind::state,
                        .size = static_cast<uint8_t>(field.digits / 2),
                        .name = field.name,
                        .value = value});
    known = value;
  }
}

bool QemuDump::finish() {
  return std::exchange(seen_before_, seen_) <= seen_;
}

std::string QemuDump::text() const {
  std::string all;
  for (const Line& line : lines_) {
    all += line.text;
  }
  return all;
}

void QemuDump::forget() {
  lines_.clear();
  values_.clear();
  next_ = 0;
  seen_before_ = 0;
}

size_t QemuDump::likeness(std::string_view text) const {
  size_t same = 0;
  for (const Line& line : lines_) {
    for (size_t at = 0; at < std::min(line.text.size(), text.size()); ++at) {
      same += line.text[at] == text[at] ? 1 : 0;
    }
    text.remove_prefix(std::min(text.find('\n'), text.size()));
    take_prefix(text, "\n");
  }
  return same;
}

}  // namespace limn::trace
