#pragma once

#include <array>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>

#include "trace/import/log_lines.h"
#include "trace/import/log_words.h"
#include "trace/import/read_log.h"
#include "trace/store/record.h"

namespace limn::trace {

// Bounds on what an importer holds, so that no log makes it grow without end.
constexpr size_t max_log_registers = 4096;
constexpr size_t max_log_register_name = 64;
constexpr size_t max_log_operands = 4096;
constexpr uint32_t max_log_cpus = 1 << 16;

// Lets a map with `std::string` keys be searched for a view.
struct TextHash {
  using is_transparent = void;  // NOLINT(readability-identifier-naming)
  size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
};
template <typename Value>
using TextMap = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

// What an importer works with: where its lines come from, and where its records go.
class LogImport {
 public:
  LogImport(LogLines& lines, LogSummary& summary, RecordSink& sink)
      : lines_(lines), summary_(summary), sink_(sink) {}

  LogLines& lines() { return lines_; }
  RecordSink& sink() { return sink_; }
  void set_private_memory(bool is_private) { summary_.has_private_memory = is_private; }

  // These do what `RecordSink`'s do, and remember the answers. The sink hears only of the first
  // processor.
  const arch::Processor& suggest_processor(const arch::Processor& processor);
  RegisterId register_called(std::string_view name);
  RegisterId register_called(std::string_view name, size_t word);

  // `digits` is a hex number of any length; a word of it with other characters is unknown. The
  // rest of the operand is `like`, whose size is kept unless the number needs several words.
  void append_register(Record& record, Operand like, std::string_view name,
                       std::string_view digits);
  // Takes a name such as `x5` in its two parts, and is faster. RISC-V's `x0` is left out.
  void append_numbered_register(Record& record, Operand like, char letter, std::string_view number,
                                std::string_view digits) {
    const uint64_t index = decimal_value(number).value_or(UINT64_MAX);
    const bool is_usual = (letter == 'x' || letter == 'f') && index < numbered_count;
    if (!is_usual || digits.size() > digits_in_64_bits) [[unlikely]] {
      append_register(record, like, letter + std::string(number), digits);
      return;
    }
    if (letter == 'x' && index == 0) {
      return;
    }
    std::optional<RegisterId>& id = numbered_[index + (letter == 'f' ? numbered_count : 0)];
    if (!id) [[unlikely]] {
      id = register_called(letter + std::string(number));
    }
    const std::optional<uint64_t> value = hex_value(digits);
    like.name = *id;
    like.has_value = value.has_value();
    like.value = value.value_or(0);
    record.operands.push_back(like);
  }

  static void append_access(Record& record, Operand like, std::string_view digits);

  // Returns the number for a CPU that the log has not named before: the one that its name ends in,
  // which is `digits`, or else the lowest that is free.
  uint32_t number_cpu(std::string_view digits);

  void add(const Record& record) {
    has_records_ = true;
    sink_.add(record);
  }
  bool has_records() const { return has_records_; }

 private:
  static constexpr size_t numbered_count = 32;

  RegisterId add_register(std::string_view name, size_t word);

  LogLines& lines_;
  LogSummary& summary_;
  RecordSink& sink_;
  const arch::Processor* processor_ = nullptr;
  TextMap<RegisterId> lowest_words_;
  // The key is the id of the register's lowest word, and the index of the higher one.
  std::map<std::pair<RegisterId, size_t>, RegisterId> higher_words_;
  std::array<std::optional<RegisterId>, 2 * numbered_count> numbered_;
  std::set<uint32_t> cpu_numbers_;
  uint32_t next_cpu_number_ = 0;
  bool has_records_ = false;
};

}  // namespace limn::trace
