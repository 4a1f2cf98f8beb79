// gem5 gives an instruction's text, the address of its access, and one value: the last that it
// wrote, without saying where. It splits many instructions into micro-operations, each with a line,
// so an instruction is held back until the next one starts.

#include "trace/import/formats/gem5/gem5.h"

#include <fmt/format.h>

#include <utility>

#include "base/host/text.h"
#include "trace/import/exit_cache.h"
#include "trace/import/formats/gem5/line.h"
#include "trace/import/formats/gem5/pipeline.h"
#include "trace/import/processor_votes.h"

namespace limn::trace {
namespace {

struct Gem5Thread {
  explicit Gem5Thread(RecordSink& sink) : exits(sink) {}

  ExitCache exits;
  Record record{.is_text_padded = true};
  std::string text;
  std::string function;
  bool is_held = false;
  bool is_split = false;
  bool has_parts = false;
};

class Gem5Importer {
 public:
  explicit Gem5Importer(LogImport& log) : log_(log), lines_(log.lines()) {}

  void read() {
    find_processor();
    while (const std::optional<std::string_view> text = lines_.next()) {
      if (const std::optional<Gem5Line> line = parse_gem5_line(*text)) {
        take(*line);
      } else if (pipeline_.take_line(*text)) {
        add_retired(/*is_at_end=*/false);
      } else if (!first_word(*text).empty()) {
        lines_.skip();
      }
    }
    add_retired(/*is_at_end=*/true);
    for (auto& [name, thread] : threads_) {
      if (thread.is_held) {
        log_.add(thread.record);
      }
    }
    lines_.skip_cut_line();
  }

 private:
  void find_processor() {
    constexpr size_t sample_size = 1 << 18;
    ProcessorVotes votes;
    for (std::string_view sample = lines_.peek(sample_size).substr(0, sample_size);
         !sample.empty();) {
      const std::string_view text = take_line(sample);
      const std::optional<Gem5Line> line = parse_gem5_line(text);
      has_exec_lines_ = has_exec_lines_ || line;
      votes.add(line ? line->text : text_in_gem5_pipeline(text));
    }
    processor_ = &log_.suggest_processor(votes.winner(arch::riscv64));
    is_riscv_ = processor_->name.starts_with("riscv");
  }

  uint8_t size_of(std::string_view text) const {
    if (is_riscv_) {
      return first_word(text).starts_with("c_") ? 2 : 4;
    }
    return processor_->size_of_instruction(0);
  }

  // `Exec` has all that the pipeline's lines have.
  void add_retired(bool is_at_end) {
    while (const std::optional<Gem5Pipeline::Retired> next = pipeline_.take_next(is_at_end)) {
      if (!has_exec_lines_) {
        log_.add({.time = next->tick,
                  .address = next->pc,
                  .size = size_of(next->text),
                  .text = next->text,
                  .is_text_padded = true,
                  .writes = Record::Writes::none,
                  .accesses = Record::Accesses::none});
      }
    }
  }

  // `system.cpu3` is core 3. Other CPUs, and further threads, get the lowest number that is free.
  Gem5Thread& thread_of(const Gem5Line& line) {
    if (latest_ != nullptr && line.cpu == latest_key_.first && line.thread == latest_key_.second) {
      return *latest_;
    }
    latest_key_ = {std::string(line.cpu), line.thread};
    const auto [entry, is_new] = threads_.try_emplace(latest_key_, log_.sink());
    if (is_new) {
      const std::string_view digits = line.cpu.substr(line.cpu.find_last_not_of("0123456789") + 1);
      entry->second.record.core.x = log_.number_cpu(digits);
    }
    return *(latest_ = &entry->second);
  }

  Address find_pc(const Gem5Line& line, Core core) {
    if (line.pc) {
      return *line.pc;
    }
    if (const auto known = symbols_.find(line.symbol); known != symbols_.end()) {
      return known->second + line.offset;
    }
    const std::optional<Address> address = log_.sink().address_of(core, line.symbol);
    if (!address) {
      lines_.fail(fmt::format(
          "this gem5 writes '{}' in place of an address, and no program that was given has just "
          "one "
          "such symbol; give the ELF file, or run gem5 with `--debug-flags=Exec,-ExecSymbol`",
          printable(line.symbol)));
    }
    return symbols_.emplace(line.symbol, *address).first->second + line.offset;
  }

  void take(const Gem5Line& line) {
    Gem5Thread& thread = thread_of(line);
    const Address pc = find_pc(line, thread.record.core);
    const bool is_part = line.micro_pc && thread.is_held && thread.is_split &&
                         pc == thread.record.address && (*line.micro_pc != 0 || !thread.has_parts);
    if (!is_part) {
      start(thread, line, pc, thread.is_held && release(thread, pc));
    }
    thread.has_parts = line.micro_pc.has_value();
    if (line.has_run) {
      take_outcome(line, thread);
    }
  }

  // An access that faults is logged like any other, and then runs again or goes to a handler.
  // Returns whether it goes to one.
  bool release(Gem5Thread& thread, Address next) {
    Record& record = thread.record;
    const bool is_again = next == record.address && !thread.is_split &&
                          record.accesses == Record::Accesses::all && has_access(record);
    const bool is_trap = !is_again && thread.exits.is_diverted(record, next);
    if (is_again) {
      record.outcome = Record::Outcome::faulted;
    } else if (is_trap && has_access(record)) {
      record.outcome = Record::Outcome::unknown;
      record.writes = Record::Writes::none;
    }
    log_.add(record);
    return is_trap;
  }

  static bool has_access(const Record& record) {
    return !std::ranges::all_of(record.operands, &Operand::is_register);
  }

  void start(Gem5Thread& thread, const Gem5Line& line, Address pc, bool follows_trap) const {
    thread.is_held = true;
    thread.is_split = line.micro_pc || !line.has_run;
    thread.text = line.text;
    thread.function = line.symbol;
    Record& record = thread.record;
    record.time = line.tick;
    record.address = pc;
    record.size = size_of(line.text);
    record.text = thread.text;
    record.function = thread.function;
    record.follows_trap = follows_trap;
    record.outcome = Record::Outcome::completed;
    record.writes = Record::Writes::none;
    record.accesses = Record::Accesses::all;
    record.operands.clear();
  }

  // The value is that of the flags or of a system register wherever an instruction writes those
  // last.
  bool has_plain_result(const Gem5Line& line) const {
    const std::string_view word = first_word(line.text);
    return is_riscv_ ? !word.starts_with("csr") : !word.substr(0, word.find('.')).ends_with('s');
  }

  void take_outcome(const Gem5Line& line, Gem5Thread& thread) const {
    Record& record = thread.record;
    if (line.is_skipped) {
      record.writes = thread.is_split ? record.writes : Record::Writes::all;
      return;
    }
    const bool is_access = line.is_load || line.is_store;
    if (is_access != line.address.has_value() || record.operands.size() == max_log_operands / 2) {
      record.accesses = Record::Accesses::none;
    } else if (is_access) {
      // A micro-operation that loads a pair has only the second value.
      record.operands.push_back({.kind = line.is_load ? Operand::Kind::load : Operand::Kind::store,
                                 .size = 0,
                                 .has_value = line.data && !thread.is_split && line.is_store,
                                 .address = *line.address,
                                 .value = line.data.value_or(0)});
    }
    if (thread.is_split) {
      return;
    }
    record.writes = Record::Writes::result;
    if (line.data && !line.is_store && has_plain_result(line)) {
      record.operands.push_back(
          {.size = sizeof(uint64_t), .name = result_register, .value = *line.data});
    }
  }

  LogImport& log_;
  LogLines& lines_;
  const arch::Processor* processor_ = nullptr;
  bool is_riscv_ = false;
  bool has_exec_lines_ = false;
  Gem5Pipeline pipeline_;
  TextMap<Address> symbols_;
  std::map<std::pair<std::string, uint64_t>, Gem5Thread> threads_;
  std::pair<std::string, uint64_t> latest_key_;
  Gem5Thread* latest_ = nullptr;
};

}  // namespace

bool is_gem5_line(std::string_view line) {
  return parse_gem5_line(line) || !text_in_gem5_pipeline(line).empty();
}

void read_gem5_log(LogImport& log) {
  Gem5Importer(log).read();
}

}  // namespace limn::trace
