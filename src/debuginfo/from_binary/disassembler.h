#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "arch/disassembly.h"
#include "base/core/bytes.h"

// This header is also compiled as C++20, in the LLVM module.
namespace limn::object {
struct ObjectFile;
}

namespace limn::debuginfo {

// What an instruction does to the flow of control.
struct Decoded {
  enum class Flow : uint8_t {
    next,
    call,
    branch,  // It may go elsewhere, or on to the next instruction.
    leave,   // A jump, a return or a trap.
  };

  uint32_t size = 0;  // At least 1, also for bytes that are no instruction.
  Flow flow = Flow::next;
  bool has_delay_slot = false;
  // Where it goes. With `Flow::next`, a function whose address it works out for a later call.
  std::optional<Address> target;
};

// Decodes instructions in a row, for one thread. It has state: a call on RISC-V takes two
// instructions, and Thumb's `it` changes those after it.
class Decoder {
 public:
  virtual ~Decoder() = default;

  // Starts on another stretch of code.
  virtual void restart(std::string_view section, bool is_thumb) = 0;

  // `code` is not empty. `address` is the one that users see.
  virtual Decoded decode(Bytes code, Address address) = 0;

  // Adds the text of the instruction last decoded.
  virtual void print(std::string& text) = 0;
};

class Disassembler {
 public:
  virtual ~Disassembler() = default;

  virtual std::string arch() const = 0;
  virtual std::unique_ptr<Decoder> make_decoder() const = 0;

  // In a section of the linker's stubs: each jump through a slot, and that slot's address.
  virtual std::vector<std::pair<Address, Address>> find_stub_jumps(Bytes /*code*/,
                                                                   Address /*start*/) const {
    return {};
  }

  // What it cannot do for this file, and why. Empty if nothing.
  virtual std::string shortfall() const { return ""; }
};

// Loads the disassembler for the file's machine. Throws `Error`.
std::unique_ptr<Disassembler> open_disassembler(const object::ObjectFile& file);

// Tells what single instructions use, for one thread. It needs no file.
class OperandReader {
 public:
  virtual ~OperandReader() = default;

  // Returns nothing if the bytes start with no instruction that LLVM knows.
  virtual std::optional<arch::Disassembly> read(Bytes code, Address address) = 0;
};

// `processor` is a name of LLVM's, such as `x86_64`. Throws `Error`.
std::unique_ptr<OperandReader> open_operand_reader(std::string_view processor);

// What the LLVM module exports. Both return null for a machine that LLVM lacks.
using OpenOperandReader = OperandReader*(std::string_view processor);
constexpr const char* open_operand_reader_symbol = "limn_open_operand_reader";
using OpenDisassembler = Disassembler*(Bytes file, std::string& error);
constexpr const char* open_disassembler_symbol = "limn_open_disassembler";

}  // namespace limn::debuginfo
