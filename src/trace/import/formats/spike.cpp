// `-l` writes a line before an instruction runs, and `--log-commits` one after it has retired. One
// that traps has only the first. CVA6's RVFI tracer writes the same lines, with its own for traps.

#include "trace/import/formats/spike.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "base/core/riscv.h"
#include "trace/import/log_words.h"

namespace limn::trace {
namespace {

constexpr std::string_view core_mark = "core";
constexpr std::string_view prompt = "(spike)";
constexpr uint64_t most_repeats = 1 << 16;

struct CoreLine {
  uint32_t core = 0;
  std::string_view rest;
  bool starts_handler = false;
};

// `[PRIVILEGE] 0xPC (0xBITS) REST`, where only a commit has the privilege.
struct SpikeLine {
  bool is_commit = false;
  bool has_wide_pc = false;
  Address pc = 0;
  uint64_t bits = 0;
  std::string_view rest;
};

[[gnu::always_inline]] inline std::optional<CoreLine> parse_core(std::string_view line) {
  take_prefix(line, core_mark);
  take_blanks(line);
  const bool starts_handler = take_prefix(line, "INTERRUPT ");
  const std::optional<uint64_t> core = take_decimal(line);
  if (!core || *core >= max_log_cpus || !take_prefix(line, ": ")) {
    return std::nullopt;
  }
  take_blanks(line);
  return CoreLine{
      .core = static_cast<uint32_t>(*core), .rest = line, .starts_handler = starts_handler};
}

[[gnu::always_inline]] inline std::optional<SpikeLine> parse_spike_line(std::string_view text) {
  const bool is_commit = text.size() > 2 && is_digit(text[0]) && text[1] == ' ';
  text.remove_prefix(is_commit ? 2 : 0);
  const std::string_view pc_digits = take_prefix(text, "0x") ? take_hex_digits(text) : "";
  const std::optional<uint64_t> pc = hex_value(pc_digits);
  const auto bits = take_prefix(text, " (0x") ? take_hex(text) : std::nullopt;
  if (!pc || !bits || !take_prefix(text, ")")) {
    return std::nullopt;
  }
  return SpikeLine{.is_commit = is_commit,
                   .has_wide_pc = pc_digits.size() > digits_in_32_bits,
                   .pc = *pc,
                   .bits = *bits,
                   .rest = text};
}

// An old Spike's commits name no core.
[[gnu::always_inline]] inline CoreLine split_line(std::string_view line) {
  if (const auto plain = line.starts_with(core_mark) ? parse_core(line) : std::nullopt) {
    return *plain;
  }
  return parse_from_mark(line, core_mark, parse_core).value_or(CoreLine{.rest = line});
}

std::optional<std::string_view> take_value(std::string_view& text) {
  take_blanks(text);
  return take_prefix(text, "0x") ? std::optional(take_word(text)) : std::nullopt;
}

// `c768_mstatus` is a control register's number and name.
std::string_view register_name(std::string_view word) {
  const size_t split = word.find('_');
  return word.starts_with('c') && split < word.size() - 1 ? word.substr(split + 1) : word;
}

struct HartTrap {
  std::string cause;
  std::optional<Address> address;
};

struct Hart {
  // The latest `-l` line, which is not written again while the instruction repeats.
  std::optional<SpikeLine> announced;
  std::string text;
  std::optional<HartTrap> trap;  // One whose handler is still to come.
  bool has_faulted = false;      // The announced instruction is the cause of that trap.
};

class SpikeImporter {
 public:
  explicit SpikeImporter(LogImport& log) : log_(log), lines_(log.lines()) {}

  void read() {
    while (const std::optional<std::string_view> line = lines_.next()) {
      if (!take_line(*line)) {
        lines_.skip();
      }
    }
    release();
    lines_.skip_cut_line();
  }

 private:
  bool take_line(std::string_view line) {
    auto [core, rest, starts_handler] = split_line(line);
    const bool names_core = rest.size() != line.size();
    if (const auto instruction = parse_spike_line(rest)) {
      if (instruction->is_commit) {
        commit(core, *instruction);
      } else if (names_core) {
        announce(core, *instruction, starts_handler);
      }
      return instruction->is_commit || names_core;
    }
    if (!names_core) {
      const std::string_view word = first_word(line);
      return word.empty() || word == prompt || take_rvfi_exception(line);
    }
    if (take_prefix(rest, "exception ")) {
      trap(core, rest);
      return true;
    }
    if (take_prefix(rest, "Executed ")) {
      repeat(core, first_word(rest));
      return true;
    }
    const bool is_address = rest.starts_with("tval ") || rest.starts_with("badaddr ");
    if (std::optional<HartTrap>& trap = hart_numbered(core).trap; is_address && trap) {
      trap->address = hex_after(rest, "0x");
    }
    return is_address || rest.starts_with(">>>>");
  }

  // `ST_ACCESS_FAULT exception @ 0xPC (0xBITS)`, where old versions have no bits.
  bool take_rvfi_exception(std::string_view line) {
    const std::string_view rest = text_after(line, " exception @ ");
    const std::optional<Address> pc = hex_after(rest, "0x");
    if (!pc) {
      return false;
    }
    const std::optional<SpikeLine> instruction = parse_spike_line(rest);
    const uint32_t core = record_.core.x;
    if (instruction) {
      announce(core, *instruction, /*starts_handler=*/false);
    }
    note_trap(core, first_word(line), pc);
    return true;
  }

  Hart& hart_numbered(uint32_t core) {
    if (core >= harts_.size()) {
      harts_.resize(core + 1);
    }
    return harts_[core];
  }

  // Some versions sign-extend a 32-bit address in `-l` lines only.
  static bool is_same(const SpikeLine& left, const SpikeLine& right) {
    return static_cast<uint32_t>(left.pc) == static_cast<uint32_t>(right.pc) &&
           left.bits == right.bits;
  }

  void announce(uint32_t core, const SpikeLine& line, bool starts_handler) {
    release();
    Hart& hart = hart_numbered(core);
    hart.announced = line;
    // `spike-dasm` puts the disassembly in the place of this.
    const bool has_text = !line.rest.starts_with(" DASM(");
    is_from_rvfi_ = is_from_rvfi_ || !has_text;
    hart.text = has_text ? line.rest : "";
    if (starts_handler && !hart.trap) {
      hart.trap = {.cause = "interrupt"};
    }
    held_core_ = core;
  }

  void commit(uint32_t core, const SpikeLine& line) {
    has_commits_ = true;
    const Hart& hart = hart_numbered(core);
    const bool is_announced = hart.announced && !hart.has_faulted && is_same(*hart.announced, line);
    if (is_announced && held_core_ == core) {
      held_core_.reset();
    }
    release();
    start_record(core, line, is_announced ? std::string_view(hart.text) : "");
    take_effects(line.rest);
    record_.writes = Record::Writes::all;
    record_.accesses = has_accesses_ ? Record::Accesses::all : Record::Accesses::none;
    log_.add(record_);
  }

  // `trap_store_access_fault, epc 0x80000008` or `interrupt #7, epc 0x80000008`
  void trap(uint32_t core, std::string_view rest) {
    take_prefix(rest, "trap_");
    const std::string_view cause = rest.substr(0, rest.find(','));
    note_trap(core, cause,
              cause.starts_with("interrupt") ? std::nullopt : hex_after(rest, "epc 0x"));
  }

  // The instruction at `pc` stays held, since the next line may have the trap's address.
  void note_trap(uint32_t core, std::string_view cause, std::optional<Address> pc) {
    Hart& hart = hart_numbered(core);
    const bool is_cause = held_core_ == core && !hart.has_faulted && pc &&
                          static_cast<uint32_t>(*pc) == static_cast<uint32_t>(hart.announced->pc);
    if (!is_cause) {
      release();
    }
    hart.has_faulted = is_cause;
    faulted_follows_trap_ = is_cause && hart.trap;
    hart.trap = {.cause = std::string(cause)};
  }

  // With commits, each repeat has had its own line.
  void repeat(uint32_t core, std::string_view count_text) {
    release();
    Hart& hart = hart_numbered(core);
    if (has_commits_ || !hart.announced) {
      return;
    }
    const uint64_t count = decimal_value(count_text).value_or(hex_value(count_text).value_or(1));
    if (count > most_repeats) {
      lines_.warn(fmt::format("an instruction's repeats were cut to {}", most_repeats));
    }
    // The count comes with the next instruction, so after the trap that ended the loop.
    std::optional<HartTrap> trap = std::exchange(hart.trap, std::nullopt);
    for (uint64_t done = 1; done < std::min(count, most_repeats); ++done) {
      held_core_ = core;
      release();
    }
    hart.trap = std::move(trap);
  }

  // Adds the instruction that was announced and has no commit.
  void release() {
    const std::optional<uint32_t> core = std::exchange(held_core_, std::nullopt);
    if (!core) {
      return;
    }
    Hart& hart = harts_[*core];
    start_record(*core, *hart.announced, hart.text);
    record_.writes = Record::Writes::none;
    record_.accesses = Record::Accesses::none;
    if (std::exchange(hart.has_faulted, false)) {
      record_.writes = Record::Writes::all;
      record_.outcome = Record::Outcome::faulted;
      record_.follows_trap = faulted_follows_trap_;
      hart.trap = last_trap_;
    }
    log_.add(record_);
  }

  void start_record(uint32_t core, const SpikeLine& line, std::string_view text) {
    if (!log_.has_records()) {
      const arch::Processor& shown = line.has_wide_pc ? arch::riscv64() : arch::riscv32();
      is_32_bit_ = log_.suggest_processor(shown).address_size == sizeof(uint32_t);
    }
    const bool is_short = line.bits <= UINT32_MAX;
    record_.core.x = core;
    record_.address = is_32_bit_ ? static_cast<uint32_t>(line.pc) : line.pc;
    record_.bits = is_short ? std::optional<uint32_t>(line.bits) : std::nullopt;
    record_.size = is_short ? riscv::instruction_size(line.bits) : 0;
    record_.text = text;
    record_.outcome = Record::Outcome::completed;
    record_.follows_trap = harts_[core].trap.has_value();
    record_.trap = {};
    if (record_.follows_trap) {
      last_trap_ = *std::exchange(harts_[core].trap, std::nullopt);
      record_.trap = {.cause = last_trap_.cause, .address = last_trap_.address};
    }
    record_.operands.clear();
  }

  // `x5  0x1000`, `mem 0x1000` for a load and `mem 0x1000 0x2a` for a store. A vector instruction
  // also has words with no value, such as `e32 m1 l4`.
  void take_effects(std::string_view text) {
    for (auto word = take_word(text); !word.empty(); word = take_word(text)) {
      // Some versions write `x 5`.
      const std::string_view number = word.size() == 1 ? take_word(text) : word.substr(1);
      const std::optional<std::string_view> digits = take_value(text);
      const Operand like{.size = size_of_digits(digits.value_or("").size())};
      if (!digits) {
        note_element_size(word);
      } else if (word == "mem") {
        append_access(*digits, take_value(text));
      } else if (word[0] == 'x' || word[0] == 'f' || word[0] == 'v') {
        log_.append_numbered_register(record_, like, word[0], number, *digits);
      } else {
        log_.append_register(record_, like, register_name(word), *digits);
      }
    }
  }

  void note_element_size(std::string_view word) {
    const uint64_t bits = take_prefix(word, "e") ? decimal_value(word).value_or(0) : 0;
    if (bits >= 8 && bits <= 64) {
      element_size_ = std::bit_floor(bits / 8);
    }
  }

  // A load has neither size nor value in the log. The instruction tells both.
  void append_access(std::string_view address_digits, std::optional<std::string_view> stored) {
    const std::optional<Address> address = hex_value(address_digits);
    if (!address) {
      return;
    }
    has_accesses_ = true;
    Operand access{.kind = stored ? Operand::Kind::store : Operand::Kind::load,
                   .size = 0,
                   .has_value = false,
                   .address = *address};
    // RVFI has what an atomic instruction is given, and not what it stores.
    if (stored && !is_from_rvfi_) {
      access.size = size_of_digits(stored->size());
      LogImport::append_access(record_, access, *stored);
      return;
    }
    access.size = stored ? 0 : size_of_vector_element();
    record_.operands.push_back(access);
  }

  // Returns 0 unless the instruction loads a vector.
  uint8_t size_of_vector_element() const {
    constexpr uint32_t opcode_mask = 0x7f;
    constexpr uint32_t indexed_bit = 1 << 26;
    const uint32_t bits = record_.bits.value_or(0);
    const uint32_t width = bits >> 12 & 7;
    if ((bits & opcode_mask) != std::to_underlying(riscv::Opcode::load_float) ||
        (width != 0 && width <= 4)) {
      return 0;
    }
    return (bits & indexed_bit) != 0 ? element_size_ : 1U << (width & 3);
  }

  LogImport& log_;
  LogLines& lines_;
  std::deque<Hart> harts_;
  std::optional<uint32_t> held_core_;  // Its announced instruction may yet get a commit.
  Record record_{.is_text_padded = true};
  HartTrap last_trap_;                 // The record's trap has a view of it.
  bool faulted_follows_trap_ = false;  // The held instruction is also the first of a handler.
  uint8_t element_size_ = 1;
  bool has_commits_ = false;
  bool has_accesses_ = false;
  bool is_from_rvfi_ = false;
  bool is_32_bit_ = false;
};

}  // namespace

bool is_spike_line(std::string_view line) {
  const std::string_view rest = split_line(line).rest;
  const std::optional<SpikeLine> instruction = parse_spike_line(rest);
  return instruction && (instruction->is_commit || rest.size() != line.size());
}

void read_spike_log(LogImport& log) {
  SpikeImporter(log).read();
}

}  // namespace limn::trace
