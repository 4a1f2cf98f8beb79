// An instruction has an `[IS OP]` line when it issues, which names its operands, and then an
// `[EX OP]` line with their values for each element of a vector. Each of those becomes a record.

#include "trace/import/formats/cerebras.h"

#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/host/text.h"
#include "trace/import/log_words.h"

namespace limn::trace {
namespace {

constexpr std::string_view issue_mark = "[IS OP]";
constexpr std::string_view execute_mark = "[EX OP]";
constexpr uint64_t max_coordinate = UINT16_MAX;
constexpr size_t pipeline_depth = 8;  // More than a thread issues before it executes the first.
constexpr size_t most_issues = 16 * pipeline_depth;

// `@CYCLE REST`
struct TimedLine {
  uint64_t cycle = 0;
  std::string_view rest;
};

struct OperationLine {
  Core tile;
  uint64_t instruction = 0;
  bool is_issue = false;
  Address address = 0;
  uint64_t task = 0;
  std::optional<uint64_t> microthread;
  std::string_view text;  // From the opcode on.
};

std::optional<TimedLine> parse_time(std::string_view line) {
  const auto cycle = take_prefix(line, "@") ? take_decimal(line) : std::nullopt;
  if (!cycle || !take_prefix(line, " ")) {
    return std::nullopt;
  }
  return TimedLine{.cycle = *cycle, .rest = line};
}

std::optional<Core> take_tile(std::string_view& text) {
  const auto x = take_prefix(text, "P") ? take_decimal(text) : std::nullopt;
  const auto y = take_prefix(text, ".") ? take_decimal(text) : std::nullopt;
  if (!x || !y || *x > max_coordinate || *y > max_coordinate) {
    return std::nullopt;
  }
  return Core{.x = static_cast<uint32_t>(*x), .y = static_cast<uint32_t>(*y), .is_on_grid = true};
}

bool take_through(std::string_view& text, std::string_view mark) {
  const size_t at = text.find(mark);
  text.remove_prefix(at == std::string_view::npos ? 0 : at + mark.size());
  take_blanks(text);
  return at != std::string_view::npos;
}

// `P4.1: Id: 12, Instr: 225, Seq: 0, Pipe: 6, Msg: [EX OP] | 0x021c: T01.UT4 FMACS Dest:…`
std::optional<OperationLine> parse_operation(std::string_view text) {
  const std::optional<Core> tile = take_tile(text);
  const auto instruction = take_through(text, "Instr:") ? take_decimal(text) : std::nullopt;
  if (!tile || !instruction || !take_through(text, "Msg:")) {
    return std::nullopt;
  }
  const bool is_issue = take_prefix(text, issue_mark);
  if (!is_issue && !take_prefix(text, execute_mark)) {
    return std::nullopt;
  }
  take_while(text, [](char each) { return is_blank(each) || each == '|'; });
  const auto address = take_prefix(text, "0x") ? take_hex(text) : std::nullopt;
  take_prefix(text, ":");
  std::string_view thread = take_word(text);
  const auto task = take_prefix(thread, "T") ? take_decimal(thread) : std::nullopt;
  if (!address || !task) {
    return std::nullopt;
  }
  return OperationLine{
      .tile = *tile,
      .instruction = *instruction,
      .is_issue = is_issue,
      .address = *address,
      .task = *task,
      .microthread = take_prefix(thread, ".UT") ? take_decimal(thread) : std::nullopt,
      .text = text};
}

// `Dest:…` or `Src0:…`
bool is_operand(std::string_view word) {
  constexpr size_t colon = 4;
  return word.size() > colon && word[colon] == ':' &&
         (word.starts_with("Dest") || word.starts_with("Src"));
}

// What is before the operands: the opcode, and a predicate if there is one.
std::string_view take_opcode(std::string_view& text) {
  const std::string_view whole = text;
  for (auto word = first_word(text); !word.empty(); word = first_word(text)) {
    if (is_operand(word) || word.starts_with('[')) {
      break;
    }
    take_word(text);
  }
  return whole.substr(0, whole.size() - text.size());
}

// Float opcodes start with F. Conversions are named FROM2TO, with XP for an integer.
bool is_float_operand(std::string_view opcode, bool is_result) {
  if (first_word(opcode).ends_with('?')) {
    take_word(opcode);
  }
  opcode = first_word(opcode);
  if (!is_result) {
    return opcode.starts_with('F');
  }
  return opcode.contains("2F") || (opcode.starts_with('F') && !opcode.contains("2XP"));
}

// The address in `addr16(01a4)`, in bytes, as the sizes of accesses are.
std::optional<Address> address_in(std::string_view name) {
  if (!take_prefix(name, "addr") || !take_through(name, "(")) {
    return std::nullopt;
  }
  constexpr Address word_size = 2;
  const std::optional<Address> words = take_hex(name);
  return words ? std::optional(*words * word_size) : std::nullopt;
}

struct Issue {
  uint64_t instruction = 0;
  std::optional<uint64_t> microthread;
  std::string text;
};

class CerebrasImporter {
 public:
  explicit CerebrasImporter(LogImport& log) : log_(log), lines_(log.lines()) {}

  void read() {
    log_.set_private_memory(true);
    while (const std::optional<std::string_view> line = lines_.next()) {
      if (!take_line(*line)) {
        lines_.skip();
      }
    }
    lines_.skip_cut_line();
    if (!log_.has_records()) {
      lines_.warn("the simulator logs them with SIMFABRIC_DEBUG=inst_trace");
    }
  }

 private:
  // Idle cycles, stalls and the routers' lines are of the format, but hold no instruction.
  bool take_line(std::string_view line) {
    const std::optional<TimedLine> timed = parse_from_mark(line, "@", parse_time);
    if (!timed || line.ends_with("IDLE")) {
      return timed || line.empty();
    }
    const std::optional<OperationLine> operation = parse_operation(timed->rest);
    if (!operation) {
      return !line.contains(execute_mark) || line.contains("IDLE");
    }
    if (operation->is_issue) {
      issue(*operation);
    } else {
      execute(timed->cycle, *operation);
    }
    return true;
  }

  // The oldest is first.
  std::vector<Issue>& issues_of(Core tile) { return issues_[(uint64_t{tile.x} << 32) | tile.y]; }

  // A microthread's instruction can wait for long, so only its own thread's push it out.
  void issue(const OperationLine& line) {
    std::vector<Issue>& issues = issues_of(line.tile);
    auto old = std::ranges::find(issues, line.instruction, &Issue::instruction);
    const auto in_thread = std::ranges::count(issues, line.microthread, &Issue::microthread);
    if (old == issues.end() && std::cmp_greater_equal(in_thread, pipeline_depth)) {
      old = std::ranges::find(issues, line.microthread, &Issue::microthread);
    } else if (old == issues.end() && issues.size() == most_issues) {
      old = issues.begin();
    }
    if (old == issues.end()) {
      issues.emplace_back();
    } else {
      std::rotate(old, old + 1, issues.end());
    }
    issues.back().instruction = line.instruction;
    issues.back().microthread = line.microthread;
    assign_words(issues.back().text, line.text);
  }

  void execute(uint64_t cycle, const OperationLine& line) {
    const std::vector<Issue>& issues = issues_of(line.tile);
    const auto issued = std::ranges::find(issues, line.instruction, &Issue::instruction);
    std::string_view rest = line.text;
    assign_words(opcode_, take_opcode(rest));
    record_.core = line.tile;
    record_.time = cycle;
    record_.address = line.address;
    record_.task = line.task;
    record_.text = issued != issues.end() ? issued->text : opcode_;
    record_.operands.clear();
    while (!rest.empty()) {
      if (const std::string_view word = take_word(rest); is_operand(word)) {
        append_operand(word);
      }
    }
    // Sources are read before the result is written, though the log has it first.
    if (!record_.operands.empty() && is_result(record_.operands.front())) {
      std::ranges::rotate(record_.operands, record_.operands.begin() + 1);
    }
    log_.add(record_);
  }

  static bool is_result(const Operand& operand) {
    return operand.kind == Operand::Kind::write || operand.kind == Operand::Kind::store;
  }

  void append_operand(std::string_view word) {
    const std::string_view label = word.substr(0, word.find(':') + 1);
    const std::string_view digits = word.substr(label.size());
    const std::string name = lower_case(name_of(label));
    if (name.starts_with("imm(") || name == "ip") {
      return;
    }
    const bool is_dest = label == "Dest:";
    Operand operand{.kind = is_dest ? Operand::Kind::write : Operand::Kind::read,
                    .size = size_of_digits(digits.size()),
                    .is_float = is_float_operand(opcode_, is_dest)};
    if (const std::optional<Address> address = address_in(name)) {
      operand.kind = is_dest ? Operand::Kind::store : Operand::Kind::load;
      operand.address = *address;
      LogImport::append_access(record_, operand, digits);
    } else {
      log_.append_register(record_, operand, name, digits);
    }
  }

  // With no issue line, the label must do.
  std::string_view name_of(std::string_view label) const {
    std::string_view rest = record_.text;
    for (auto word = take_word(rest); !word.empty(); word = take_word(rest)) {
      if (take_prefix(word, label) && !word.empty() && word.size() <= max_log_register_name) {
        return word;
      }
    }
    return label.substr(0, label.size() - 1);
  }

  LogImport& log_;
  LogLines& lines_;
  std::unordered_map<uint64_t, std::vector<Issue>> issues_;
  Record record_;
  std::string opcode_;
};

}  // namespace

bool is_cerebras_line(std::string_view line) {
  std::optional<TimedLine> timed = parse_from_mark(line, "@", parse_time);
  return timed && (timed->rest.starts_with("dimX=") || take_tile(timed->rest));
}

void read_cerebras_log(LogImport& log) {
  CerebrasImporter(log).read();
}

}  // namespace limn::trace
