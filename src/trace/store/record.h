#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "arch/processor.h"
#include "base/core/bytes.h"

// What a log says about one executed instruction, on its way into the store.
namespace limn::trace {

// Values go through a trace in *words* of up to 8 bytes, so that the usual ones take no more room
// than they need. A wider register or access is several words. `WholeValue` joins them for readers.
constexpr size_t word_size = sizeof(uint64_t);

// Identifies one word of a register. Most registers have only one.
using RegisterId = uint16_t;

constexpr size_t max_registers = 4096;

// A log that gives an instruction's result, and does not say where it went, writes it to this.
constexpr RegisterId result_register = max_registers;

// A core as a log names it: by a number, or by its place on a grid.
struct Core {
  uint32_t x = 0;  // It is the number of a core that is not on a grid.
  uint32_t y = 0;
  bool is_on_grid = false;

  bool operator==(const Core&) const = default;
};

// One word that an instruction uses.
struct Operand {
  // Traces store these numbers.
  enum class Kind : uint8_t {
    state,  // A register's value before the instruction, which need not use it.
    read,
    write,
    load,
    store,
    send,
    receive,
  };

  Kind kind = Kind::write;
  uint8_t size = 4;  // In bytes. It is 0 for an access whose size the log does not give.
  bool has_value = true;
  bool is_float = false;  // A log need not say this of a register that holds only floats.
  RegisterId name = 0;    // A state, a read or a write has a register.
  Address address = 0;    // A load or a store has an address.
  Core peer;              // A send or a receive has a peer.
  uint64_t value = 0;

  bool is_register() const;
};

constexpr bool is_register(Operand::Kind kind) {
  using enum Operand::Kind;
  return kind == state || kind == read || kind == write;
}

constexpr bool is_message(Operand::Kind kind) {
  return kind == Operand::Kind::send || kind == Operand::Kind::receive;
}

inline bool Operand::is_register() const {
  return trace::is_register(kind);
}

// Why a core left its course. Either part may be missing.
struct Trap {
  std::string_view cause;          // In the log's own words.
  std::optional<Address> address;  // The one that could not be accessed, or RISC-V's `tval`.
};

struct Record {
  // Which of an instruction's writes to registers the log has.
  enum class Writes : uint8_t {
    none,
    changes,  // It dumps registers, so one that is written with its old value does not show.
    all,
    result,  // It has at most one, to `result_register`.
  };

  // Which of its loads and stores the log has.
  enum class Accesses : uint8_t {
    none,
    some,  // Those that matter to the log's writer.
    all,
  };

  enum class Outcome : uint8_t {
    completed,
    faulted,  // It trapped, and so had no effect.
    unknown,  // A trap or the log's end came next, and may have been its own doing.
  };

  Core core;
  std::optional<uint64_t> time;  // In cycles.
  Address address = 0;
  uint8_t size = 0;              // In bytes; 0 if unknown.
  std::optional<uint32_t> bits;  // A 32-bit Thumb instruction has its first halfword on top.
  Bytes bytes;                   // An x86 instruction has these in place of bits.
  // A log that does not tell an x86 instruction's length may have its first bytes, and then noise.
  std::optional<uint32_t> leading_bytes;
  std::string_view text;      // The log's disassembly.
  std::string_view function;  // The log's name for the function that has the instruction.
  std::optional<uint64_t> task;
  bool is_text_padded = false;   // Its runs of blanks are to count as one.
  bool is_of_other_set = false;  // It is an AArch32 instruction in an AArch64 log.
  bool may_jump = false;         // It may end a loop that the hardware runs.
  bool hides_stores = false;     // It may write memory in a way that neither log nor bits show.
  bool follows_trap = false;     // It is the first instruction of a handler.
  Outcome outcome = Outcome::completed;
  Trap trap;  // It belongs to an instruction that has faulted or follows a trap.
  Writes writes = Writes::all;
  Accesses accesses = Accesses::some;
  std::vector<Operand> operands;
};

// Where a core can go after an instruction, unless there is a trap.
struct Exits {
  bool excludes(Address address) const { return are_known && address != next && address != target; }

  bool are_known = false;
  bool may_fault = false;  // A jump is taken to complete.
  Address next = 0;
  Address target = 0;
};

// Takes the records of a log. Its calls may throw `Error`.
class RecordSink {
 public:
  // Tells which processor the log is of, if it shows that. Call it before `register_called`.
  // Returns the processor that counts: the program's, or else the first that any log has told.
  virtual const arch::Processor& suggest_processor(const arch::Processor& processor) = 0;

  // Returns the id of a register's word, counted from its low end. It takes any of the register's
  // names, in either case: `x10` or `a0`, `W3` or `x3`. It is slow, so callers keep the ids.
  virtual RegisterId register_called(std::string_view name, size_t word) = 0;

  // Takes each core's records in their order. Their texts need last only for the call.
  virtual void add(const Record& record) = 0;

  // The rest is for logs that leave something to be worked out.

  // It is slow, so callers keep the answer.
  virtual Exits exits_of(const Record& /*record*/) { return {}; }

  // Returns where one of the core's programs has the symbol.
  virtual std::optional<Address> address_of(Core /*core*/, std::string_view /*symbol*/) {
    return std::nullopt;
  }

  // Tells where the first segment of the program's code was loaded.
  virtual void note_start_of_code(Address /*address*/) {}

  // Tells that the core is a Cortex-M.
  virtual void note_microcontroller() {}

 protected:
  ~RecordSink() = default;
};

}  // namespace limn::trace
