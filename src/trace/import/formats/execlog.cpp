// A line is `CPU, 0xPC, 0xBITS, "TEXT"`. Then come `, load, 0xADDRESS` or `, store, 0xADDRESS` for
// each access, with the device's name in a whole system, and `, NAME -> 0xVALUE` for each of the
// chosen registers that has changed.

#include "trace/import/formats/execlog.h"

#include <deque>
#include <utility>

#include "base/host/text.h"
#include "trace/import/exit_cache.h"
#include "trace/import/processor_votes.h"

namespace limn::trace {
namespace {

struct ExeclogLine {
  uint32_t cpu = 0;
  Address pc = 0;
  uint32_t bits = 0;  // The first four bytes, with noise after the instruction's end.
  std::string_view text;
  std::string_view effects;
};

[[gnu::always_inline]] inline std::optional<ExeclogLine> parse_execlog_line(std::string_view line) {
  // A program's output that lacks a line end is glued to the front.
  const size_t comma =
      line.size() > 1 && line[1] == ',' ? 1 : std::min(line.find(", 0x"), line.size());
  size_t start = comma;
  while (start != 0 && is_digit(line[start - 1])) {
    --start;
  }
  line.remove_prefix(start);
  const std::optional<uint64_t> cpu = take_decimal(line);
  const std::optional<uint64_t> pc = take_hex_after(line, ", 0x");
  const std::optional<uint64_t> bits = take_hex_after(line, ", 0x");
  const size_t end = take_prefix(line, ", \"") ? line.find('"') : std::string_view::npos;
  if (!cpu || *cpu >= max_log_cpus || !pc || !bits || *bits > UINT32_MAX ||
      end == std::string_view::npos) {
    return std::nullopt;
  }
  ExeclogLine parsed{.cpu = static_cast<uint32_t>(*cpu),
                     .pc = *pc,
                     .bits = static_cast<uint32_t>(*bits),
                     .text = line.substr(0, end),
                     .effects = line.substr(end + 1)};
  // For RISC-V, older versions start the text with the bits once more.
  std::string_view rest = parsed.text;
  const std::optional<uint64_t> again = take_hex(rest);
  if (again && rest.starts_with("  ") && static_cast<uint16_t>(*again ^ *bits) == 0) {
    parsed.text = rest;
  }
  return parsed;
}

struct ExeclogCpu {
  explicit ExeclogCpu(RecordSink& sink) : exits(sink) {}

  ExitCache exits;
  Record record{.is_text_padded = true, .accesses = Record::Accesses::all};
  std::string text;
  bool is_held = false;
};

class ExeclogImporter {
 public:
  explicit ExeclogImporter(LogImport& log) : log_(log), lines_(log.lines()) {}

  void read() {
    find_processor();
    while (const std::optional<std::string_view> text = lines_.next()) {
      if (const std::optional<ExeclogLine> line = parse_execlog_line(*text)) {
        take(*line);
      } else if (!first_word(*text).empty()) {
        lines_.skip();
      }
    }
    for (ExeclogCpu& cpu : cpus_) {
      // No later instruction has looked at the registers.
      cpu.record.writes = Record::Writes::none;
      release(cpu);
    }
    lines_.skip_cut_line();
  }

 private:
  void find_processor() {
    constexpr size_t sample_size = 1 << 18;
    ProcessorVotes votes;
    for (std::string_view sample = lines_.peek(sample_size).substr(0, sample_size);
         !sample.empty();) {
      if (const std::optional<ExeclogLine> line = parse_execlog_line(take_line(sample))) {
        votes.add(line->text);
      }
    }
    processor_ = &log_.suggest_processor(votes.winner(arch::riscv32));
  }

  void release(ExeclogCpu& cpu) {
    if (std::exchange(cpu.is_held, false)) {
      log_.add(cpu.record);
    }
  }

  void take(const ExeclogLine& line) {
    while (line.cpu >= cpus_.size()) {
      cpus_.emplace_back(log_.sink());
    }
    ExeclogCpu& cpu = cpus_[line.cpu];
    Record& record = cpu.record;
    const bool follows_trap = cpu.is_held && cpu.exits.is_diverted(record, line.pc);
    std::vector<Operand> changes;
    if (follows_trap) {
      changes = take_changes_of_trap(record);
    }
    release(cpu);
    cpu.is_held = true;
    cpu.text = line.text;
    record.core.x = line.cpu;
    record.address = line.pc;
    record.size = processor_->size_of_instruction(line.bits);
    record.bits =
        record.size != 0 ? std::optional<uint32_t>(low_bits(line.bits, record.size)) : std::nullopt;
    record.leading_bytes = line.bits;
    record.text = cpu.text;
    record.follows_trap = follows_trap;
    record.operands.assign(changes.begin(), changes.end());
    take_effects(line.effects, record);
    record.writes = has_registers_ ? Record::Writes::changes : Record::Writes::none;
  }

  static uint32_t low_bits(uint32_t bits, size_t size) {
    return size == sizeof(uint16_t) ? static_cast<uint16_t>(bits) : bits;
  }

  // The changes before a handler may be the trap's, so they are only the state that it finds. An
  // access that faults is not logged.
  static std::vector<Operand> take_changes_of_trap(Record& record) {
    std::vector<Operand> changes;
    for (Operand operand : record.operands) {
      if (std::exchange(operand.kind, Operand::Kind::state) == Operand::Kind::write) {
        changes.push_back(operand);
      }
    }
    std::erase_if(record.operands,
                  [](const Operand& each) { return each.kind == Operand::Kind::write; });
    record.writes = Record::Writes::none;
    return changes;
  }

  void take_effects(std::string_view rest, Record& record) {
    while (take_prefix(rest, ", ") && record.operands.size() < max_log_operands / 2) {
      const std::string_view item = take_while(rest, [](char each) { return each != ','; });
      if (item == "load" || item == "store") {
        const std::optional<Address> address = take_hex_after(rest, ", 0x");
        if (!address) {
          lines_.fail("an access has no address");
        }
        record.operands.push_back(
            {.kind = item == "load" ? Operand::Kind::load : Operand::Kind::store,
             .size = 0,
             .has_value = false,
             .address = *address});
      } else if (const size_t arrow = item.find(" -> 0x"); arrow != std::string_view::npos) {
        take_register(item.substr(0, arrow), text_after(item, " -> 0x"), record);
      }
    }
  }

  void take_register(std::string_view name, std::string_view digits, Record& record) {
    constexpr size_t vector_digits = 32;
    has_registers_ = true;
    // QEMU 9.0 writes a stray byte before the value.
    digits.remove_prefix(digits.size() % digits_in_32_bits == 2 && digits.size() > 2 ? 2 : 0);
    if (name == "pc" || name == "rip") {
      return;
    }
    // With SVE, `z0` stands in for `v0`, which is its low end.
    if (name.starts_with('z') && *processor_ == arch::aarch64()) {
      digits.remove_prefix(digits.size() - std::min(digits.size(), vector_digits));
      log_.append_register(record, {.size = word_size}, "v" + std::string(name.substr(1)), digits);
      return;
    }
    log_.append_register(record, {.size = size_of_digits(digits.size())}, name, digits);
  }

  LogImport& log_;
  LogLines& lines_;
  const arch::Processor* processor_ = nullptr;
  std::deque<ExeclogCpu> cpus_;
  bool has_registers_ = false;
};

}  // namespace

bool is_execlog_line(std::string_view line) {
  return parse_execlog_line(line).has_value();
}

void read_execlog_log(LogImport& log) {
  ExeclogImporter(log).read();
}

}  // namespace limn::trace
