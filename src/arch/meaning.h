#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "arch/disassembly.h"
#include "arch/format.h"
#include "arch/registers.h"

// What an instruction does each time that it runs, whatever its operands' values are.
namespace limn::arch {

// What a core has that changes the meaning of an encoding.
struct Extensions {
  bool has_floats_in_integers = false;  // RISC-V's Zfinx, Zdinx and Zhinx.
  bool has_pushes = false;              // RISC-V's Zcmp and Zcmt, which take `c.fsdsp`'s codes.
  bool is_microcontroller = false;      // On Cortex-M a handler returns as a function does.
};

// What a log or a program says of an instruction. Any part may be missing.
struct Instruction {
  uint64_t address = 0;
  std::optional<uint32_t> bits;
  std::string_view text;  // In LLVM's spelling or in a simulator's.
  // A Thumb instruction has its condition from one before it, which a log's text may not know of.
  bool may_lack_condition = false;
  const Disassembly* disassembly = nullptr;
  Extensions extensions;
};

// Where the processor goes after an instruction. Traces store these numbers.
enum class Flow : uint8_t {
  unknown,
  plain,  // It goes on to the next instruction, unless it traps.
  branch,
  call,
  conditional_call,
  leave,         // It returns from a call.
  leave_trap,    // It returns from the handler of a trap.
  leave_either,  // It returns from whichever of the two is innermost.
};

// How an instruction makes its result from its *terms*, which are called a, b and c here. Each lane
// of the result comes from the same lane of the terms. Traces store these numbers.
enum class Operation : uint8_t {
  other,
  constant,
  add,
  subtract,
  multiply,
  divide,
  remainder,
  multiply_add,               // a * b + c
  multiply_subtract,          // a * b - c
  negated_multiply_add,       // c - a * b
  negated_multiply_subtract,  // -c - a * b
  negate,
  absolute,
  square_root,
  minimum,
  maximum,
  convert,
  bitwise_and,
  bitwise_or,
  bitwise_xor,
  shift_left,
  shift_right,
  shuffle,  // Its lanes come from anywhere in a and b. The constant is a `Shuffle`.
};

size_t term_count(Operation operation);

// A set of terms has a bit for each, with a in the lowest.
constexpr uint8_t term_bit(size_t index) {
  return 1U << index;
}

struct RegisterOperand {
  const Register* target = nullptr;
  uint16_t size = 0;  // How many bytes the instruction uses.
  Format format;
  bool is_address = false;  // The instruction reads it only to locate a load or a store.
  uint8_t first_byte = 0;   // Where those bytes start in the register.
  uint8_t position = 0;     // Where they are in an operand that takes several registers.
  bool keeps_rest = false;  // A write leaves the register's other bytes as they were.
  uint8_t terms = 0;
};

// Which bits of an index register count. Traces store these numbers.
enum class IndexWidth : uint8_t { whole, unsigned_32, signed_32 };

// A load or a store at `base + (index << shift) + offset`. Either register may be missing.
struct MemoryOperand {
  bool is_store = false;
  const Register* base = nullptr;
  const Register* index = nullptr;
  uint8_t shift = 0;
  IndexWidth index_width = IndexWidth::whole;
  int64_t offset = 0;
  uint16_t size = 0;
  bool is_vague = false;  // It touches some of those bytes, or none.

  std::optional<RegisterOperand> data;  // The register that has the value, if one does.
  std::optional<uint64_t> constant;     // The value, if it is always the same.
  Format format;                        // It counts where no register has the value.
  uint8_t position = 0;                 // As for a register.
  uint8_t terms = 0;
};

struct Meaning {
  // How far the list of writes can be trusted.
  enum class Writes : uint8_t {
    uncertain,  // The instruction may write any register, and may not write those listed.
    partial,    // It writes those listed, and may also change flags or a base register.
    exact,
  };

  // Lists a part of a register that is read, once. It is only an address if every use is one.
  void add_read(const RegisterOperand& operand);
  void add_write(const RegisterOperand& operand);

  uint8_t size = 0;  // In bytes; 0 if it is unknown.
  Flow flow = Flow::unknown;
  std::optional<uint64_t> target;  // Where it goes if it jumps, if that is always the same.
  bool is_copy = false;            // It moves values between registers, or between their lanes.
  bool reads_counter = false;      // It reads a clock, or a count of cycles or instructions.
  bool is_system_call = false;
  bool may_store_anywhere = false;
  bool is_counted = false;  // It does nothing once its count is 0, as x86's `rep movsb`.
  Writes certainty = Writes::uncertain;

  Operation operation = Operation::other;
  int64_t constant = 0;  // The value of a term that no operand has.

  // The lists leave out the register that is always zero.
  std::vector<RegisterOperand> reads;
  std::vector<RegisterOperand> writes;
  std::vector<MemoryOperand> accesses;

  // The size of each access, for an instruction whose accesses only a log can list.
  uint8_t logged_access_size = 0;
};

}  // namespace limn::arch
