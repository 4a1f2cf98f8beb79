// QEMU writes a `Trace` line and then, if asked, a dump of the registers, both before it runs an
// instruction. So an instruction is held back until the CPU's next dump shows what it wrote.

#include "trace/import/formats/qemu/qemu.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/host/text.h"
#include "trace/import/formats/qemu/code.h"
#include "trace/import/formats/qemu/dump.h"
#include "trace/import/formats/qemu/traces.h"
#include "trace/import/formats/qemu/traps.h"
#include "trace/import/log_words.h"

namespace limn::trace {
namespace {

constexpr std::string_view stop_mark = "Stopped execution of TB chain before ";
constexpr std::string_view rewind_mark = "cpu_io_recompile: rewound execution of TB to ";
// These bits of the cflags limit a block; 0 does not.
constexpr uint64_t block_length_mask = 0x1ff;
constexpr size_t dump_sample_size = 2048;  // It holds the general registers.

// An instruction that has not gone to the sink yet.
struct Held {
  Record record{.accesses = Record::Accesses::none};
  std::string cause;  // The record's trap has a view of it.
  bool is_present = false;
};

struct QemuCpu {
  Held& undumped() { return held[newest]; }     // Its `Trace` line has come, but not its dump.
  Held& running() { return held[1 - newest]; }  // The next dump shows its writes.

  std::array<Held, 2> held;
  size_t newest = 0;
  QemuDump dump;
  Exits exits;                   // Those of its latest instruction.
  std::optional<QemuTrap> trap;  // One that has been announced, and whose handler is still to come.
};

void give_trap(Held& held, const QemuTrap& trap) {
  held.cause = trap.cause;
  held.record.trap = {.cause = held.cause, .address = trap.address};
}

class QemuImporter {
 public:
  explicit QemuImporter(LogImport& log) : log_(log), lines_(log.lines()) {}

  void read() {
    while (true) {
      while (const QemuTrace* trace = traces_.take_expected(lines_)) {
        take_trace(*trace);
      }
      const std::optional<std::string_view> line = lines_.next();
      if (!line) {
        break;
      }
      if (!take_trace_line(*line) && !take_dump_line(*line) && !take_rare_line(*line)) {
        lines_.skip();
      }
    }
    take_cut_line(lines_.take_cut_line());
    finish_dump();
    for (auto& [number, cpu] : cpus_) {
      // A process that a fault has killed leaves no sign of it.
      Held& last = cpu.undumped().is_present ? cpu.undumped() : cpu.running();
      blame(last, cpu.trap.value_or(QemuTrap()), cpu.exits);
      release_all(cpu);
    }
  }

 private:
  bool take_trace_line(std::string_view line) {
    const QemuTrace* trace = line.starts_with(qemu_trace_mark) ? traces_.take(line) : nullptr;
    if (trace == nullptr) {
      return false;
    }
    if (latest_ == nullptr) {
      require_single_steps(*trace);
      look_for_processor();
    }
    take_trace(*trace);
    return true;
  }

  // The processor must be known before the first instruction is looked at, so before its dump.
  void look_for_processor() {
    std::string_view sample = lines_.peek(dump_sample_size).substr(0, dump_sample_size);
    if (sample.contains("XPSR=")) {
      log_.sink().note_microcontroller();
    }
    while (!sample.empty()) {
      if (const QemuDialect* dialect = dialect_of_qemu_dump(take_line(sample))) {
        log_.suggest_processor(dialect->processor());
        return;
      }
    }
  }

  void require_single_steps(const QemuTrace& trace) {
    if (!trace.cflags) {
      lines_.warn("this QEMU is too old to tell whether it ran with -singlestep, as it must have");
    } else if ((*trace.cflags & block_length_mask) != 1) {
      lines_.fail(
          "QEMU logged blocks, not instructions; make the log with `-singlestep -d exec,nochain` "
          "(from QEMU 8.1, `-one-insn-per-tb` in place of `-singlestep`)");
    }
  }

  void take_trace(const QemuTrace& trace) {
    if (has_dumps_) {
      finish_dump();
    }
    if (latest_ == nullptr || latest_number_ != trace.cpu) [[unlikely]] {
      switch_to(trace.cpu);
    }
    QemuCpu& cpu = *latest_;
    Held& held = cpu.undumped();
    const bool follows_trap = cpu.trap || cpu.exits.excludes(trace.pc);
    if (follows_trap) [[unlikely]] {
      enter_trap(cpu);
    } else if (!has_dumps_) {
      release(held, Record::Writes::none);
    } else if (held.is_present) {  // Its dump is missing.
      release_all(cpu);
    }
    held.is_present = true;
    held.record.core.x = trace.cpu;
    held.record.address = trace.pc;
    held.record.function = trace.symbol;
    code_.describe(held.record);
    if (!trace.exits) [[unlikely]] {
      trace.exits = log_.sink().exits_of(held.record);
    }
    cpu.exits = *trace.exits;
    if (follows_trap) [[unlikely]] {
      held.record.follows_trap = true;
      give_trap(held, *std::exchange(cpu.trap, std::nullopt));
    }
    if (has_dumps_) {
      awaiting_.push_back(&cpu);
    }
  }

  // Without dumps there is nothing to wait for, so the records keep the order of their lines.
  void switch_to(uint32_t number) {
    if (!has_dumps_ && latest_ != nullptr) {
      release(latest_->undumped(), Record::Writes::none);
    }
    latest_ = &cpus_[number];
    latest_number_ = number;
  }

  // Settles whether the instruction before a trap has completed.
  static void blame(Held& held, const QemuTrap& trap, const Exits& exits) {
    using enum QemuTrap::Blame;
    const bool is_fault =
        (trap.blame == yes && trap.pc.value_or(held.record.address) == held.record.address) ||
        (trap.blame == unless_it_jumps && exits.may_fault);
    if (!held.is_present) {
      return;
    }
    if (is_fault) {
      held.record.outcome = Record::Outcome::faulted;
      give_trap(held, trap);
    } else if (trap.blame == unknown && exits.may_fault) {
      held.record.outcome = Record::Outcome::unknown;
    }
  }

  // The next dump has the trap's changes too, so it gives the handler's state and no writes. With
  // dumps the instruction before stays held, since that state may yet tell what the trap was.
  void enter_trap(QemuCpu& cpu) {
    cpu.trap = cpu.trap.value_or(QemuTrap());
    const bool is_undumped = cpu.undumped().is_present;
    blame(is_undumped ? cpu.undumped() : cpu.running(), *cpu.trap, cpu.exits);
    if (is_undumped) {
      release_all(cpu);
    }
    cpu.dump.forget();
  }

  // Linux gives a handler the signal's number as its first argument.
  void blame_by_signal(QemuCpu& cpu) {
    const QemuDialect& dialect = cpu.dump.dialect();
    if (cpu.running().record.outcome != Record::Outcome::unknown ||
        !dialect.is_in_user_mode(cpu.dump.text())) {
      return;
    }
    const RegisterId first = log_.register_called(dialect.processor().argument_registers[0]);
    const auto number = std::ranges::find(cpu.dump.changes(), first, &Operand::name);
    if (const auto trap = number != cpu.dump.changes().end() ? qemu_trap_of_signal(number->value)
                                                             : std::nullopt) {
      blame(cpu.running(), *trap, {.may_fault = true});
      give_trap(cpu.undumped(), *trap);
    }
  }

  bool take_dump_line(std::string_view line) {
    if (const QemuDialect* dialect = dialect_of_qemu_dump(line)) {
      return start_dump(line, *dialect);
    }
    if (dumping_ == nullptr || !dumping_->dump.take_line(line, log_)) {
      return false;
    }
    dumping_->dump.pass_equal_lines(lines_);
    return true;
  }

  bool start_dump(std::string_view line, const QemuDialect& dialect) {
    finish_dump();
    if (!has_dumps_ && latest_ != nullptr && latest_->undumped().is_present) {
      has_dumps_ = true;
      log_.suggest_processor(dialect.processor());
      awaiting_.push_back(latest_);
    }
    if (awaiting_.empty()) {
      return false;
    }
    auto owner = awaiting_.begin();
    if (awaiting_.size() > 1) {
      sample_.assign(line).append("\n");
      const size_t size = line.size();
      sample_.append(lines_.peek(dump_sample_size).substr(0, dump_sample_size));
      line = std::string_view(sample_).substr(0, size);
      owner = find_owner(dialect);
    }
    dumping_ = *owner;
    awaiting_.erase(owner);
    dumping_->dump.start(dialect);
    if (!dumping_->dump.take_line(line, log_)) {
      lines_.skip();  // The caller cannot try it further, since looking ahead has moved its text.
    }
    dumping_->dump.pass_equal_lines(lines_);
    return true;
  }

  // A dump does not name its CPU, and other threads' lines may come between it and its `Trace`.
  std::vector<QemuCpu*>::iterator find_owner(const QemuDialect& dialect) {
    const std::optional<Address> pc = pc_of_qemu_dump(sample_, dialect);
    return std::ranges::max_element(awaiting_, {}, [&](QemuCpu* cpu) {
      const bool is_there = cpu->undumped().record.address == pc;
      return is_there ? 1 + cpu->dump.likeness(sample_) : 0;
    });
  }

  void finish_dump() {
    QemuCpu* cpu = std::exchange(dumping_, nullptr);
    if (cpu == nullptr) {
      return;
    }
    if (!cpu->dump.finish()) {
      release_all(*cpu);
      return;
    }
    for (const Operand& change : cpu->dump.changes()) {
      Held& held = change.kind == Operand::Kind::write ? cpu->running() : cpu->undumped();
      held.record.operands.push_back(change);
    }
    const bool follows_trap = cpu->undumped().record.follows_trap;
    if (follows_trap) {
      blame_by_signal(*cpu);
    }
    release(cpu->running(), follows_trap ? Record::Writes::none : Record::Writes::changes);
    cpu->newest = 1 - cpu->newest;
  }

  bool take_rare_line(std::string_view line) {
    return parse_from_mark(line, qemu_trace_mark,
                           [&](auto rest) { return take_trace_line(rest); }) ||
           parse_from_mark(line, stop_mark, [&](auto rest) { return take_stop(rest); }) ||
           code_.take_line(line) || take_remark(line);
  }

  bool take_remark(std::string_view line) {
    if (std::optional<QemuTrap> trap = latest_ != nullptr ? parse_qemu_trap(line) : std::nullopt) {
      finish_dump();
      trapped_ = trap->cpu ? &cpus_[*trap->cpu] : latest_;
      trapped_->trap = std::move(trap);
      return true;
    }
    if (trapped_ != nullptr && trapped_->trap && !trapped_->trap->address) {
      trapped_->trap->address = parse_qemu_fault_address(line);
    }
    if (const auto start = line.starts_with("start_code ") ? hex_after(line, "0x") : std::nullopt) {
      log_.sink().note_start_of_code(*start);
    }
    // With `-icount`, an instruction that touches a device is given up and run again.
    return is_qemu_remark(line) || take_cancellation(take_hex_after(line, rewind_mark));
  }

  // A signal or an interrupt came first, so the instruction that was announced did not run.
  bool take_stop(std::string_view line) {
    line.remove_prefix(stop_mark.size());
    take_word(line);
    return take_cancellation(take_hex_after(line, " ["));
  }

  bool take_cancellation(std::optional<Address> pc) {
    if (!pc || latest_ == nullptr) {
      return false;
    }
    finish_dump();
    if (!cancel(*latest_, *pc)) {
      for (auto& [number, cpu] : cpus_) {
        if (cancel(cpu, *pc)) {
          break;
        }
      }
    }
    return true;
  }

  bool cancel(QemuCpu& cpu, Address pc) const {
    Held& held = has_dumps_ ? cpu.running() : cpu.undumped();
    if (!held.is_present || held.record.address != pc) {
      return false;
    }
    if (held.record.follows_trap) {
      cpu.trap = {.cause = held.cause, .address = held.record.trap.address};
    }
    clear(held);
    cpu.dump.forget();
    cpu.exits = {.are_known = true, .next = pc, .target = pc};
    return true;
  }

  // The closing bracket shows that the numbers are whole, but nothing shows that the symbol is.
  void take_cut_line(std::string_view line) {
    const size_t bracket = line.rfind(']');
    const auto take = [&](auto rest) { return take_trace_line(rest); };
    if (!line.empty() && !parse_from_mark(line.substr(0, bracket + 1), qemu_trace_mark, take)) {
      lines_.skip();
    }
  }

  static void clear(Held& held) {
    held.is_present = false;
    held.record.operands.clear();
    held.record.follows_trap = false;
    held.record.outcome = Record::Outcome::completed;
    held.record.trap = {};
  }

  void release(Held& held, Record::Writes writes) {
    if (held.is_present) {
      held.record.writes = writes;
      log_.add(held.record);
    }
    clear(held);
  }

  // Passes on the CPU's held instructions when no dump will show what they wrote.
  void release_all(QemuCpu& cpu) {
    release(cpu.running(), Record::Writes::none);
    release(cpu.undumped(), Record::Writes::none);
    cpu.dump.forget();
    std::erase(awaiting_, &cpu);
  }

  LogImport& log_;
  LogLines& lines_;
  QemuTraces traces_;
  QemuCode code_;
  std::map<uint32_t, QemuCpu> cpus_;
  QemuCpu* latest_ = nullptr;
  uint32_t latest_number_ = 0;
  bool has_dumps_ = false;
  std::vector<QemuCpu*> awaiting_;  // The CPUs whose dumps are still to come.
  QemuCpu* dumping_ = nullptr;
  QemuCpu* trapped_ = nullptr;
  std::string sample_;
};

}  // namespace

bool is_qemu_line(std::string_view line) {
  return parse_from_mark(line, qemu_trace_mark, parse_qemu_trace).has_value() ||
         line.starts_with("IN: ") || dialect_of_qemu_dump(line) != nullptr;
}

void read_qemu_log(LogImport& log) {
  QemuImporter(log).read();
  if (!log.has_records()) {
    log.lines().warn("QEMU logs them with `-singlestep -d exec,nochain`");
  }
}

}  // namespace limn::trace
