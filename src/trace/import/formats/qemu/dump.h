#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/import/formats/qemu/dialect.h"
#include "trace/import/log_import.h"

namespace limn::trace {

// Follows the register dumps of one of QEMU's CPUs. A dump is a kilobyte or more in which a value
// or two have changed, so each line is kept with the places of its values: an equal line is passed
// over, and a like one needs no parsing.
class QemuDump {
 public:
  void start(const QemuDialect& dialect);

  // Returns false for a line that is no part of a dump.
  bool take_line(std::string_view line, LogImport& log);

  void pass_equal_lines(LogLines& lines) {
    while (next_ < lines_.size() && lines.pass(lines_[next_].text)) {
      seen_ += lines_[next_++].fields.size();
    }
  }

  // Ends a dump. Returns false if it had fewer registers than the one before, as a cut one has.
  bool finish();

  // Returns a write for each register that the latest dump changed, and a state for each new one.
  const std::vector<Operand>& changes() const { return changes_; }

  const QemuDialect& dialect() const { return *dialect_; }

  // Returns the lines of the latest dump, joined.
  std::string text() const;

  // Forgets the values, so that all of the next dump is new.
  void forget();

  // Returns how many bytes at the start of `text` are as in the latest dump.
  size_t likeness(std::string_view text) const;

  struct Field {
    size_t offset = 0;
    size_t digits = 0;
    RegisterId name = 0;
  };

  struct Line {
    std::string text;
    std::vector<Field> fields;
    std::optional<uint64_t> vector;  // The SVE register that it is about, which may go on.
  };

 private:
  bool take_like_line(std::string_view text);
  void note(const Field& field, uint64_t value);

  const QemuDialect* dialect_ = nullptr;
  std::vector<Line> lines_;
  size_t next_ = 0;
  size_t seen_ = 0;
  size_t seen_before_ = 0;
  std::vector<std::optional<uint64_t>> values_;  // The latest value of each register.
  std::vector<Operand> changes_;
};

}  // namespace limn::trace
