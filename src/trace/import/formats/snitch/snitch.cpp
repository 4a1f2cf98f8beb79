// Snitch goes on while its loads, its multiplier and its FPU are still at work, so a result may
// come many lines after its instruction. Instructions wait in the program's order until they are
// whole.

#include "trace/import/formats/snitch/snitch.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <utility>

#include "base/core/riscv.h"
#include "trace/import/formats/snitch/line.h"
#include "trace/import/formats/snitch/sequencer.h"

namespace limn::trace {
namespace {

using Kind = Operand::Kind;

// No unit keeps a result for longer than this many instructions.
constexpr size_t most_waiting = 1 << 12;

// While streams are on, the first three float registers are read from memory and written to it.
constexpr uint64_t stream_registers = 3;

struct Waiting {
  Record record;
  bool awaits_issue = false;                 // The FPU has yet to take it up.
  std::optional<uint64_t> awaited_register;  // By its DWARF number.
  bool has_streams = false;
};

class SnitchImporter {
 public:
  explicit SnitchImporter(LogImport& log) : log_(log), lines_(log.lines()) {}

  void read() {
    log_.suggest_processor(arch::riscv32());
    while (const std::optional<std::string_view> text = lines_.next()) {
      const std::optional<SnitchLine> line = parse_snitch_line(*text);
      if (!line && !first_word(*text).empty()) {
        lines_.skip();
      } else if (line && line->unit == SnitchLine::Unit::core) {
        take_core_line(*line);
      } else if (line && line->unit == SnitchLine::Unit::fpu) {
        take_fpu_line(*line);
      }
      while (!queue_.empty() && (is_whole(queue_.begin()) || queue_.size() > most_waiting)) {
        release();
      }
    }
    while (!queue_.empty()) {
      release();
    }
    lines_.skip_cut_line();
  }

 private:
  using Place = std::list<Waiting>::iterator;

  // A loop's repeats go after the latest issue, so that one stays.
  bool is_whole(Place place) const {
    return !place->awaits_issue && !place->awaited_register &&
           !(sequencer_.is_in_loop() && place == last_issued_);
  }

  void release() {
    Waiting& first = queue_.front();
    if (first.awaits_issue || first.awaited_register) {
      first.record.writes = Record::Writes::none;
    }
    log_.add(first.record);
    last_issued_ = last_issued_ == queue_.begin() ? queue_.end() : last_issued_;
    queue_.pop_front();
  }

  Operand value_in(uint64_t number, std::optional<uint64_t> value, Kind kind = Kind::write) {
    const arch::Register& target = *arch::riscv32().registers.with_dwarf_number(number);
    return {.kind = kind,
            .size = static_cast<uint8_t>(target.size),
            .has_value = value.has_value(),
            .name = log_.register_called(target.name),
            .value = value.value_or(0)};
  }

  static uint64_t float_register(uint64_t number) {
    return riscv::first_float_register + (number % riscv::first_float_register);
  }

  static void append_access(Record& record, const SnitchLine& line, std::string_view signal) {
    const std::optional<Address> address = line.value_of(signal);
    if (address && (line.is_load != 0 || line.is_store != 0)) {
      record.operands.push_back({.kind = line.is_load != 0 ? Kind::load : Kind::store,
                                 .size = 0,
                                 .has_value = false,
                                 .address = *address});
    }
  }

  // Results for one register come in the order of their instructions.
  void deliver(uint64_t number, std::optional<uint64_t> value) {
    const auto owner = std::ranges::find(queue_, number, &Waiting::awaited_register);
    if (owner != queue_.end()) {
      owner->awaited_register.reset();
      owner->record.operands.push_back(value_in(number, value));
    } else if (number != riscv::zero) {
      std::erase_if(unclaimed_, [&](auto& each) { return each.name == value_in(number, 0).name; });
      unclaimed_.push_back(value_in(number, value, Kind::state));
    }
  }

  void take_core_line(const SnitchLine& line) {
    if (line.retire_load != 0) {
      deliver(line.lsu_rd % riscv::first_float_register, line.value_of("ld_result_32"));
    }
    if (line.stall == 0) {
      start_instruction(line);
    }
    if (line.retire_acc != 0) {
      deliver(line.acc_pid % riscv::first_float_register, line.value_of("acc_pdata_32"));
    }
  }

  void start_instruction(const SnitchLine& line) {
    constexpr auto dma_and_streams = static_cast<riscv::Opcode>(0x2b);
    const riscv::Instruction instruction = riscv::decode(line.bits, riscv::Width::rv32);
    note_streams(instruction);
    Waiting& added = queue_.emplace_back(Waiting{.has_streams = has_streams_});
    Record& record = added.record;
    record = {.time = line.cycle,
              .address = line.pc,
              .size = sizeof line.bits,
              .bits = line.bits,
              .hides_stores = instruction.opcode == dma_and_streams,
              .follows_trap = std::exchange(has_trapped_, line.exception != 0),
              .operands = std::exchange(unclaimed_, {})};
    if (line.exception != 0) {
      record.outcome = Record::Outcome::faulted;
      return;
    }
    if (line.is_seq_insn != 0 && line.fpu_offload != 0) {
      sequencer_.add_loop(line.bits, line.value_of("opa").value_or(0));
      return;
    }
    if (line.fpu_offload != 0) {
      sequencer_.add_instruction(line.pc, line.bits);
      added.awaits_issue = true;
      return;
    }
    append_access(record, line, "alu_result");
    const bool has_no_target = instruction.opcode == riscv::Opcode::branch || line.is_store != 0 ||
                               instruction.opcode == riscv::Opcode::fence;
    if (instruction.rd != riscv::zero && line.write_rd != 0) {
      record.operands.push_back(value_in(instruction.rd, line.value_of("writeback")));
    } else if (instruction.rd != riscv::zero && (!has_no_target || line.is_load != 0)) {
      added.awaited_register = instruction.rd;
    }
  }

  // `csrsi` and `csrci` turn the streams on and off.
  void note_streams(const riscv::Instruction& instruction) {
    constexpr int32_t stream_control = 0x7c0;
    constexpr uint32_t clears = 3;
    if (instruction.opcode == riscv::Opcode::system && instruction.immediate == stream_control) {
      has_streams_ = instruction.rs1 != 0 ? (instruction.funct3 & clears) != clears
                                          : has_streams_ && (instruction.funct3 & clears) != 1;
    }
  }

  void take_fpu_line(const SnitchLine& line) {
    if (line.acc_q_hs != 0) {
      issue(line);
    }
    if (line.fpr_we != 0) {
      deliver(float_register(line.fpr_waddr), line.value_of("fpr_wdata"));
    }
  }

  // Returns the waiting instruction that the FPU takes up. A repeat is a new one.
  Place find_issued(const SnitchLine& line) {
    constexpr uint32_t opcode_mask = 0x7f;
    const std::optional<SnitchSequencer::Issue> next = sequencer_.take_issue();
    const auto waiting = std::ranges::find_if(queue_, &Waiting::awaits_issue);
    if (!next || ((next->bits ^ line.bits) & opcode_mask) != 0 ||
        (next->is_repeat ? last_issued_ : waiting) == queue_.end()) {
      lines_.fail(
          fmt::format("the FPU issues {:#010x}, which the core has not given it; the log "
                      "must be whole, from its first line on",
                      line.bits));
    }
    if (!next->is_repeat) {
      return waiting;
    }
    last_issued_->record.may_jump = true;
    const Record repeat{.time = last_issued_->record.time,
                        .address = next->pc,
                        .size = sizeof line.bits,
                        .may_jump = true};
    return queue_.insert(std::next(last_issued_),
                         {.record = repeat, .has_streams = last_issued_->has_streams});
  }

  void issue(const SnitchLine& line) {
    last_issued_ = find_issued(line);
    Waiting& issued = *last_issued_;
    issued.awaits_issue = false;
    issued.record.bits = line.bits;  // A loop may count its registers up.
    append_access(issued.record, line, "lsu_qaddr");
    if (line.is_load != 0) {
      issued.awaited_register = float_register(line.rd);
    } else if (line.use_fpu != 0 && line.fpu_in_acc == 0) {
      issued.awaited_register = float_register(line.fpu_in_rd);
      issued.record.hides_stores = issued.has_streams && line.fpu_in_rd < stream_registers;
    } else if (line.is_store == 0 && line.rd % riscv::first_float_register != riscv::zero) {
      issued.awaited_register = line.rd % riscv::first_float_register;
    }
    if (issued.has_streams) {
      append_streamed_reads(line, issued.record);
    }
  }

  // `op_sel_N` says which register `op_N` is from.
  void append_streamed_reads(const SnitchLine& line, Record& record) {
    constexpr auto sources =
        std::to_array<std::string_view>({"", "", "rs1", "rs2", "rs3", "rs1", "rd"});
    for (const char port : {'0', '1', '2'}) {
      const uint64_t choice = line.value_of(fmt::format("op_sel_{}", port)).value_or(0);
      const bool is_register = choice < sources.size() && !sources[choice].empty();
      const auto number = is_register ? line.value_of(sources[choice]) : std::nullopt;
      if (number && *number < stream_registers) {
        record.operands.push_back(value_in(float_register(*number),
                                           line.value_of(fmt::format("op_{}", port)), Kind::read));
      }
    }
  }

  LogImport& log_;
  LogLines& lines_;
  SnitchSequencer sequencer_;
  std::list<Waiting> queue_;
  Place last_issued_ = queue_.end();
  std::vector<Operand> unclaimed_;  // Results that no instruction was waiting for.
  bool has_streams_ = false;
  bool has_trapped_ = false;
};

}  // namespace

bool is_snitch_line(std::string_view line) {
  return parse_snitch_line(line).has_value();
}

void read_snitch_log(LogImport& log) {
  SnitchImporter(log).read();
}

}  // namespace limn::trace
