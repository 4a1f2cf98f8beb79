#include "sim/stack.h"

#include "base/core/riscv.h"
#include "dwarf/unwind.h"
#include "object/section_data.h"
#include "sim/tile_memory.h"

namespace limn::sim {
namespace {

using riscv::Opcode;

constexpr size_t calls_kept_at_each_end = 8;
constexpr size_t most_calls_kept = 32;
constexpr size_t longest_epilogue = 64;
constexpr uint32_t tail_call_register = 6;

class TileMemory final : public dwarf::Target {
 public:
  explicit TileMemory(const Tile& tile) : tile_(tile) {}

  std::optional<uint64_t> read(Address address, uint8_t size) override {
    return read_memory(tile_, address, size);
  }

  std::optional<uint64_t> constant_register(uint64_t /*number*/) override { return std::nullopt; }

 private:
  const Tile& tile_;
};

riscv::Instruction decode_at(const Program& program, Address address) {
  return riscv::decode(program.code().bits_at(address), riscv::Width::rv32);
}

bool pops_frame(const riscv::Instruction& instruction) {
  return instruction.is_add_immediate() && instruction.rd == riscv::sp && instruction.immediate > 0;
}

// A jump through a register may be a `switch`, but then no frame was popped just before.
bool leaves_function(const Program& program, Address address, Range function) {
  const riscv::Instruction jump = decode_at(program, address);
  if (jump.rd != riscv::zero) {
    return false;
  }
  if (jump.opcode == Opcode::jal) {
    return !function.contains(address + jump.immediate);
  }
  const auto follows_pop = [&](uint32_t size) {
    const riscv::Instruction before = decode_at(program, address - size);
    return before.size == size && pops_frame(before);
  };
  return jump.rs1 == riscv::ra || follows_pop(2) || follows_pop(4) ||
         (jump.rs1 == tail_call_register &&
          decode_at(program, address - 4).opcode == Opcode::auipc);
}

// Returns what the instruction leaves in its integer register, if it is of a kind that epilogues
// use.
std::optional<uint64_t> result_of(const riscv::Instruction& instruction,
                                  const dwarf::Registers& registers, dwarf::Target& memory) {
  const std::optional<uint64_t> base = registers.get(instruction.rs1);
  const std::optional<uint64_t> other = registers.get(instruction.rs2);
  if (instruction.opcode == Opcode::lui) {
    return static_cast<uint32_t>(instruction.immediate);
  }
  if (base && instruction.opcode == Opcode::load && instruction.access_size() == 4) {
    return memory.read(static_cast<uint32_t>(*base + instruction.immediate), 4);
  }
  if (base && (instruction.is_add_immediate() || (instruction.is_add() && other))) {
    return static_cast<uint32_t>(*base + (instruction.is_add() ? *other : instruction.immediate));
  }
  return std::nullopt;
}

// LLVM 19 gives RISC-V epilogues no call-frame information. So where a function runs straight to
// its end from `address`, it is followed there. Returns whether it was.
bool follow_to_return(const Program& program, Address address, Range function,
                      dwarf::Registers& registers, dwarf::Target& memory) {
  dwarf::Registers later = registers;
  for (size_t count = 0; count < longest_epilogue && function.contains(address); ++count) {
    const riscv::Instruction instruction = decode_at(program, address);
    switch (instruction.opcode) {
      case Opcode::jal:
      case Opcode::jalr:
        if (!leaves_function(program, address, function) || !later.get(riscv::ra) ||
            !later.get(riscv::sp)) {
          return false;
        }
        registers = later;
        return true;
      case Opcode::load:
      case Opcode::lui:
      case Opcode::auipc:
      case Opcode::op:
      case Opcode::op_immediate:
        later.set(instruction.rd, result_of(instruction, later, memory));
        later.set(riscv::zero, 0);
        break;
      case Opcode::store:
        // Before `s0` or `ra` is saved, the frame's slot for it has not been filled.
        if (instruction.rs1 == riscv::sp) {
          return false;
        }
        break;
      case Opcode::none:
      case Opcode::branch:
      case Opcode::system:
        return false;
      default:
        break;
    }
    address += instruction.size;
  }
  return false;
}

void drop_middle(Stack& stack) {
  if (stack.addresses.size() > most_calls_kept) {
    stack.omitted = stack.addresses.size() - (2 * calls_kept_at_each_end);
    stack.addresses.erase(stack.addresses.begin() + calls_kept_at_each_end,
                          stack.addresses.end() - calls_kept_at_each_end);
  }
}

// The C library's header makes one instruction of a call such as `sqrtf(x)`.
bool is_hidden(std::string_view function, const symbolize::FrameView& frame) {
  const bool is_instruction = frame.inlined && frame.file.path.ends_with("/machine/math.h");
  return function.starts_with("limn_detail_") || function == "_start" ||
         function == "__assert_func" || is_instruction;
}

}  // namespace

const std::optional<StackReader::Known>& StackReader::look_up(const Program& program,
                                                              Address address) {
  const auto [found, is_new] = known_.try_emplace({&program, address});
  const symbolize::Module& module = program.module();
  for (const std::string_view name : {".debug_frame", ".eh_frame"}) {
    const object::Section* section = module.program().find_section(name);
    if (!is_new || found->second || section == nullptr) {
      continue;
    }
    const auto data = object::SectionData::open(module.environment(), module.program(), name);
    const dwarf::FrameSection frames{.bytes = data ? (*data)->all() : Bytes(),
                                     .address = section->address,
                                     .address_size = module.program().address_size,
                                     .is_debug_frame = name == ".debug_frame"};
    const auto description = dwarf::scan_frame_descriptions(frames, address);
    if (const auto rules = description ? dwarf::rules_at(*description, address) : std::nullopt) {
      found->second = Known{.rules = *rules, .function = description->code};
    }
  }
  return found->second;
}

Stack StackReader::read(const Tile& tile, uint32_t start) {
  const Program& program = *tile.program;
  TileMemory memory(tile);
  dwarf::Registers registers;
  for (uint32_t number = 0; number < dwarf::Registers::count; ++number) {
    registers.set(number, tile.registers->integer(number));
  }
  Stack stack{.addresses = {start}};
  for (bool is_innermost = true;; is_innermost = false) {
    // A return address may be just beyond a function that ends in a call.
    const Address address = stack.addresses.back() - (is_innermost ? 0 : 1);
    const std::optional<Known>& known = look_up(program, address);
    const uint64_t earlier_sp = registers.get(riscv::sp).value_or(0);
    uint64_t caller = 0;
    // Code without call-frame information is assembly, which seldom calls anything.
    if (is_innermost &&
        (!known || follow_to_return(program, address, known->function, registers, memory))) {
      caller = registers.get(riscv::ra).value_or(0);
    } else if (known) {
      caller = dwarf::unwind(known->rules, riscv::sp, registers, memory).value_or(0);
    }
    // Only the first two can share a frame, which they do while a library saves registers.
    const bool may_share = stack.addresses.size() <= 2 && caller != stack.addresses.back();
    const bool has_moved = may_share || registers.get(riscv::sp) > earlier_sp;
    if (!program.file().code.contains(caller - 1) || !has_moved) {
      break;
    }
    stack.addresses.push_back(caller);
  }
  drop_middle(stack);
  return stack;
}

std::vector<rundir::ReportFrame> resolve_stack(const Program& program, const Stack& stack,
                                               TextPool& texts) {
  const symbolize::Module& module = program.module();
  std::vector<rundir::ReportFrame> frames;
  ScratchList<symbolize::FrameView> views(module.arena());
  for (size_t depth = 0; depth < stack.addresses.size(); ++depth) {
    const uint32_t address = stack.addresses[depth];
    module.resolve(address - (depth == 0 ? 0 : 1), views);
    if (views.empty()) {
      frames.push_back({SourceLocation(), address});
    }
    for (const symbolize::FrameView& view : views) {
      const std::string_view name =
          view.function != nullptr ? module.names().qualified(*view.function) : "";
      if (!is_hidden(name, view)) {
        frames.push_back({{.function = texts.keep(name),
                           .file = texts.keep(view.file.path),
                           .line = view.line,
                           .column = view.column,
                           .inlined = view.inlined},
                          address});
      }
    }
    if (depth + 1 == calls_kept_at_each_end && !frames.empty()) {
      frames.back().omitted_after = stack.omitted;
    }
  }
  return frames;
}

}  // namespace limn::sim
