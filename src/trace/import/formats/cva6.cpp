// The full tracer writes `TIMEns CYCLE MODE PC MISPREDICTED BITS TEXT`, and then the result, what
// was read and the address of an access. The mock tracer writes `CYCLE 0xPC MODE (0xBITS) TEXT`. An
// instruction that traps has no such line in either, but one for its exception.

#include "trace/import/formats/cva6.h"

#include <utility>

#include "base/core/riscv.h"
#include "base/host/text.h"

namespace limn::trace {
namespace {

struct Cva6Line {
  uint64_t cycle = 0;
  Address pc = 0;
  uint32_t bits = 0;
  bool has_values = false;
  bool is_32_bit = false;  // Only the full tracer's addresses show it.
  std::string_view rest;
};

bool is_privilege(std::string_view word) {
  return word.size() == 1 && std::string_view("MSUDH").contains(word[0]);
}

std::optional<Cva6Line> parse_cva6_line(std::string_view text) {
  std::string_view first = take_word(text);
  std::optional<uint64_t> cycle = take_decimal(first);
  Cva6Line line{.has_values = first == "ns"};
  std::optional<uint64_t> pc;
  std::optional<uint64_t> bits;
  if (cycle && line.has_values) {
    cycle = decimal_value(take_word(text));
    const std::string_view digits = is_privilege(take_word(text)) ? take_word(text) : "";
    line.is_32_bit = digits.size() == digits_in_32_bits;
    pc = hex_value(digits);
    bits = take_word(text).size() == 1 ? hex_value(take_word(text)) : std::nullopt;
  } else if (cycle && first.empty()) {
    pc = take_hex_after(text, " 0x");
    bits = is_privilege(take_word(text)) ? take_hex_after(text, " (0x") : std::nullopt;
    bits = take_prefix(text, ")") ? bits : std::nullopt;
  }
  if (!cycle || !pc || !bits || *bits > UINT32_MAX) {
    return std::nullopt;
  }
  line.cycle = *cycle;
  line.pc = *pc;
  line.bits = riscv::instruction_size(*bits) == 2 ? static_cast<uint16_t>(*bits) : *bits;
  line.rest = text;
  return line;
}

// The mock tracer gives the number that `mcause` has.
std::string name_of_cause(std::string_view text) {
  constexpr auto names = std::to_array<std::string_view>(
      {"Instruction Address Misaligned", "Instruction Access Fault", "Illegal Instruction",
       "Breakpoint", "Load Address Misaligned", "Load Access Fault", "Store Address Misaligned",
       "Store Access Fault", "Environment Call User Mode", "Environment Call Supervisor Mode", "",
       "Environment Call Machine Mode", "Instruction Page Fault", "Load Page Fault", "",
       "Store Page Fault"});
  constexpr uint64_t least_interrupt = uint64_t{1} << 31;
  text = trimmed(text);
  if (text.empty() || !is_digit(text[0])) {
    return std::string(text);
  }
  const uint64_t number = decimal_value(text).value_or(least_interrupt);
  if (number >= least_interrupt) {
    return "Interrupt";
  }
  const bool has_name = number < names.size() && !names[number].empty();
  return has_name ? std::string(names[number]) : "cause " + std::string(text);
}

class Cva6Importer {
 public:
  explicit Cva6Importer(LogImport& log) : log_(log), lines_(log.lines()) {}

  void read() {
    while (const std::optional<std::string_view> line = lines_.next()) {
      if (const std::optional<Cva6Line> instruction = parse_cva6_line(*line)) {
        add(*instruction);
      } else if (!take_exception(trimmed(*line))) {
        lines_.skip();
      }
    }
    add_faulted();
    lines_.skip_cut_line();
  }

 private:
  // `Exception @ TIME, PC: HEX, Cause: TEXT`, and then `tval: HEX` on a line of its own, or else
  // `Exception Cause: NUMBER, DASM(HEX) PC=HEX`.
  bool take_exception(std::string_view line) {
    if (line.starts_with("tval: ")) {
      trap_address_ = hex_after(line, " ");
      return true;
    }
    if (!line.starts_with("Exception ") || processor_ == nullptr) {
      return line.empty();
    }
    add_faulted();
    const std::string_view cause = text_after(line, "Cause: ");
    cause_ = name_of_cause(cause.substr(0, cause.find(',')));
    trap_address_.reset();
    has_trapped_ = true;
    if (!cause_.ends_with("Interrupt") && !cause_.contains("Debug")) {
      faulted_pc_ = hex_after(line, line.contains("PC=") ? "PC=" : "PC: ");
    }
    return true;
  }

  void start_record(Address pc) {
    record_.address = pc;
    record_.outcome = Record::Outcome::completed;
    record_.trap = has_trapped_ ? Trap{.cause = cause_, .address = trap_address_} : Trap();
    record_.operands.clear();
  }

  void add_faulted() {
    constexpr uint32_t ecall = 0x73;
    const std::optional<Address> pc = std::exchange(faulted_pc_, std::nullopt);
    if (!pc) {
      return;
    }
    start_record(*pc);
    const bool is_call = cause_.starts_with("Environment Call");
    record_.bits = is_call ? std::optional(ecall) : std::nullopt;
    record_.size = is_call ? sizeof ecall : 0;
    record_.text = is_call ? "ecall" : "";
    record_.follows_trap = false;
    record_.outcome = Record::Outcome::faulted;
    record_.writes = Record::Writes::all;
    log_.add(record_);
  }

  void add(const Cva6Line& line) {
    if (processor_ == nullptr) {
      processor_ = &log_.suggest_processor(line.is_32_bit ? arch::riscv32() : arch::riscv64());
    }
    add_faulted();
    start_record(line.pc);
    record_.follows_trap = std::exchange(has_trapped_, false);
    record_.time = line.cycle;
    // A core that is built without `tval` gives the mock tracer no bits.
    record_.bits = line.bits != 0 ? std::optional(line.bits) : std::nullopt;
    record_.size = line.bits != 0 ? riscv::instruction_size(line.bits) : 0;
    record_.writes = Record::Writes::none;
    record_.text = line.rest.contains("DASM(") || line.bits == 0 ? "" : line.rest;
    if (line.has_values) {
      take_values(line.rest);
    }
    log_.add(record_);
  }

  // Each value is `NAME:HEX`, with the name padded to four places. The first is the result, if the
  // instruction has one. The reads are the tracer's own copies, which the trace has too.
  void take_values(std::string_view rest) {
    constexpr size_t name_width = 4;
    const size_t colon = rest.find(':');
    record_.writes = Record::Writes::result;
    if (colon == std::string_view::npos || colon < name_width) {
      return;
    }
    record_.text = rest.substr(0, colon - name_width);
    const std::optional<uint64_t> value = hex_value(first_word(rest.substr(colon + 1)));
    record_.operands.push_back({.size = sizeof(uint64_t),
                                .has_value = value.has_value(),
                                .name = result_register,
                                .value = value.value_or(0)});
  }

  LogImport& log_;
  LogLines& lines_;
  const arch::Processor* processor_ = nullptr;
  Record record_{.is_text_padded = true, .accesses = Record::Accesses::none};

  // These describe the latest trap.
  std::string cause_;
  std::optional<Address> trap_address_;
  std::optional<Address> faulted_pc_;  // It is set until that instruction has been added.
  bool has_trapped_ = false;           // It is set until the handler starts.
};

}  // namespace

bool is_cva6_line(std::string_view line) {
  return parse_cva6_line(line).has_value();
}

void read_cva6_log(LogImport& log) {
  Cva6Importer(log).read();
}

}  // namespace limn::trace
