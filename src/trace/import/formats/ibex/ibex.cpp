// An instruction is held back until the next one's address is known. That tells whether it was
// compressed, where the log has only its long form, and whether a trap came.

#include "trace/import/formats/ibex/ibex.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/core/riscv.h"
#include "base/host/text.h"
#include "trace/import/exit_cache.h"
#include "trace/import/formats/ibex/line.h"

namespace limn::trace {
namespace {

using Kind = Operand::Kind;

// What a line says about its access to memory.
struct LoggedAccess {
  std::optional<Address> address;
  std::string_view stored;
  std::string_view loaded;
  std::string_view result;
};

// PULP's own loads and stores have names such as `p.lhu` and `cv.sw`.
bool is_pulp_access(std::string_view text, char direction, uint8_t& size) {
  std::string_view name = text_after(first_word(text), ".");
  take_prefix(name, "e");
  const size_t place = name.size() > 1 ? std::string_view("bhw").find(name[1]) : std::string::npos;
  if (!name.starts_with(direction) || place == std::string::npos) {
    return false;
  }
  size = 1 << place;
  return true;
}

bool starts_hardware_loop(std::string_view text) {
  return text.starts_with("lp.") || text.starts_with("cv.setup") || text.starts_with("cv.count");
}

class IbexImporter {
 public:
  IbexImporter(LogImport& log, bool is_ibex)
      : log_(log), lines_(log.lines()), exits_(log.sink()), is_ibex_(is_ibex) {}

  void read() {
    log_.suggest_processor(arch::riscv32());
    while (const std::optional<std::string_view> line = lines_.next()) {
      if (const std::optional<IbexLine> instruction = parse_ibex_line(*line)) {
        take(*instruction);
      } else if (const auto word = first_word(*line); !word.empty() && word != "Time") {
        lines_.skip();
      }
    }
    if (is_held_) {
      log_.add(record_);
    }
    lines_.skip_cut_line();
  }

 private:
  void take(const IbexLine& line) {
    const bool is_part = is_held_ && line.whole_bits && line.whole_bits == record_.bits &&
                         line.pc == record_.address && !line.starts_handler &&
                         record_.outcome == Record::Outcome::completed;
    if (!is_part) {
      start(line, is_held_ && release(line));
    }
    if (line.has_trapped) {
      // The parts of a push that came before the one that trapped have done their stores.
      record_.outcome = is_part ? Record::Outcome::unknown : Record::Outcome::faulted;
      has_trapped_ = true;
    }
    LoggedAccess access;
    for (std::string_view rest = line.effects; !rest.empty();) {
      take_effect(take_word(rest), is_part, access);
    }
    append_access(line, access);
  }

  void start(const IbexLine& line, bool follows_trap) {
    is_held_ = true;
    text_ = line.whole_bits ? line.whole_text : line.text;
    has_loops_ = has_loops_ || (!is_ibex_ && starts_hardware_loop(text_));
    record_.time = line.cycle;
    record_.address = line.pc;
    record_.bits = line.whole_bits.value_or(line.bits);
    record_.size = riscv::instruction_size(*record_.bits);
    record_.text = text_;
    record_.follows_trap = follows_trap || line.starts_handler;
    record_.may_jump = false;
    record_.outcome = Record::Outcome::completed;
    record_.writes = Record::Writes::all;
    record_.operands.clear();
  }

  // Adds the held instruction. Returns whether a trap came between it and the next.
  bool release(const IbexLine& next) {
    const Address short_end = record_.address + 2;
    const auto links_short = [&](const Operand& each) {
      return each.kind == Kind::write && each.value == short_end && text_.starts_with("jal");
    };
    if (next.pc == short_end || std::ranges::any_of(record_.operands, links_short)) {
      record_.size = 2;
    }
    bool is_trap = std::exchange(has_trapped_, false) || next.starts_handler;
    if (!is_trap && exits_.is_diverted(record_, next.pc)) {
      record_.may_jump = has_loops_ && next.pc <= record_.address;
      is_trap = !record_.may_jump;
      doubt_completion(next.pc);
    }
    log_.add(record_);
    return is_trap;
  }

  // Older tracers mark no trap, and log an access that faults like any other. Ibex sends a fault to
  // the start of its table of handlers, and an interrupt further on.
  void doubt_completion(Address handler) {
    constexpr Address table_alignment = 256;
    const auto is_access = [](const Operand& each) { return !each.is_register(); };
    if (record_.may_jump || (is_ibex_ && handler % table_alignment != 0) ||
        std::ranges::none_of(record_.operands, is_access)) {
      return;
    }
    record_.outcome = Record::Outcome::unknown;
    for (Operand& operand : record_.operands) {
      operand.has_value = operand.has_value && operand.kind == Kind::read;
    }
  }

  void take_effect(std::string_view word, bool is_part, LoggedAccess& access) {
    const std::optional<IbexEffect> effect = parse_ibex_effect(word);
    // CV32E40P adds the time at which a float division ends.
    if (!effect && (word.empty() || (!is_ibex_ && !word.contains(':') && !word.contains('=')))) {
      return;
    }
    if (!effect || effect->has_prefix != is_ibex_) {
      lines_.fail(fmt::format("'{}' is not how the tracer of {} writes a value", printable(word),
                              is_ibex_ ? "Ibex" : "CV32E40P"));
    }
    if (effect->name == "PA") {
      access.address = hex_value(effect->digits);
    } else if (effect->name == "store") {
      access.stored = effect->digits;
    } else if (effect->name == "load") {
      access.loaded = effect->digits;
    } else {
      take_register(*effect, is_part);
      access.result = effect->is_write && effect->name != "x0" ? effect->digits : access.result;
    }
  }

  void take_register(const IbexEffect& effect, bool is_part) {
    const Operand like{.kind = effect.is_write ? Kind::write : Kind::read};
    const size_t before = record_.operands.size();
    if (effect.name[0] == 'x') {
      log_.append_numbered_register(record_, like, 'x', effect.name.substr(1), effect.digits);
    } else if (arch::riscv32().registers.find(effect.name) != nullptr) {
      log_.append_register(record_, like, effect.name, effect.digits);
    } else {
      lines_.fail(fmt::format("'{}' is not a register of RISC-V", printable(effect.name)));
    }
    // What a later part reads may be what an earlier one has written.
    if (is_part && !effect.is_write) {
      record_.operands.resize(before);
    }
  }

  // Many versions test the wrong masks, and write `store:` for a load and both for a store. So the
  // opcode says which it is, and a load's result is trusted over `load:`.
  void append_access(const IbexLine& line, const LoggedAccess& access) {
    if (!access.address) {
      return;
    }
    using enum riscv::Opcode;
    const riscv::Instruction instruction = riscv::decode(line.bits, riscv::Width::rv32);
    Operand operand{.size = static_cast<uint8_t>(
                        std::min<uint32_t>(instruction.access_size(), sizeof(uint32_t))),
                    .address = *access.address};
    const bool is_load = is_pulp_access(line.text, 'l', operand.size) ||
                         instruction.opcode == load || instruction.opcode == load_float;
    const bool is_store = is_pulp_access(line.text, 's', operand.size) ||
                          instruction.opcode == store || instruction.opcode == store_float;
    operand.size = is_load || is_store ? operand.size : sizeof(uint32_t);
    // Newer versions have question marks for the bytes that a narrow store leaves out.
    const auto low_digits = [&](std::string_view digits) {
      return digits.substr(digits.size() - std::min<size_t>(digits.size(), 2 * operand.size));
    };
    if (is_load || (!is_store && !access.loaded.empty())) {
      operand.kind = Kind::load;
      // A PULP load may write its base register too.
      const std::string_view result = is_load && is_ibex_ ? access.result : "";
      LogImport::append_access(record_, operand, result.empty() ? access.loaded : result);
    }
    if (is_store || (!is_load && (!is_ibex_ || !access.stored.empty()))) {
      operand.kind = Kind::store;
      LogImport::append_access(record_, operand, low_digits(access.stored));
    }
  }

  LogImport& log_;
  LogLines& lines_;
  ExitCache exits_;
  bool is_ibex_;
  Record record_{.is_text_padded = true, .accesses = Record::Accesses::all};
  std::string text_;
  bool is_held_ = false;
  bool has_trapped_ = false;  // The held instruction is marked as having done so.
  bool has_loops_ = false;
};

// The two tracers differ in how they write a value, so a line without one is a sign of neither.
bool has_values_with_prefix(std::string_view line, bool has_prefix) {
  const std::optional<IbexLine> parsed = parse_ibex_line(line);
  const auto effect = parsed ? parse_ibex_effect(first_word(parsed->effects)) : std::nullopt;
  return effect && effect->has_prefix == has_prefix;
}

}  // namespace

bool is_ibex_line(std::string_view line) {
  return has_values_with_prefix(line, true) || line.starts_with("Time\tCycle\tPC\tInsn\t");
}

bool is_cv32e40p_line(std::string_view line) {
  return has_values_with_prefix(line, false);
}

void read_ibex_log(LogImport& log) {
  IbexImporter(log, /*is_ibex=*/true).read();
}

void read_cv32e40p_log(LogImport& log) {
  IbexImporter(log, /*is_ibex=*/false).read();
}

}  // namespace limn::trace
