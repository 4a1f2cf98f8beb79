#include <algorithm>

#include "trace/meaning.h"
#include "trace/register_names.h"
#include "trace/riscv_operands.h"

namespace limn::trace {
namespace {

using riscv::Instruction;
using riscv::Opcode;
using Kind = Operand::Kind;
using Source = Slot::Source;

constexpr uint32_t ecall = 0x73;

// The ISA names `t0` as a second link register, which millicode uses.
bool is_link(uint32_t number) {
  constexpr uint32_t t0 = 5;
  return number == riscv::ra || number == t0;
}

Flow flow_of(const Instruction& instruction) {
  constexpr int32_t sret = 0x102;
  constexpr int32_t mret = 0x302;
  constexpr int32_t dret = 0x7b2;
  if (instruction.is_jump() && is_link(instruction.rd)) {
    return Flow::call;
  }
  if (instruction.opcode == Opcode::jalr && instruction.rd == riscv::zero &&
      is_link(instruction.rs1)) {
    return Flow::leave;
  }
  if (instruction.is_jump() || instruction.opcode == Opcode::branch) {
    return Flow::branch;
  }
  const int32_t code = instruction.immediate;
  const bool is_privileged = instruction.opcode == Opcode::system && instruction.funct3 == 0;
  return is_privileged && (code == sret || code == mret || code == dret) ? Flow::leave_trap
                                                                         : Flow::plain;
}

bool is_copy(const Instruction& instruction) {
  constexpr uint32_t inject_sign = 0x04;
  constexpr uint32_t move_to_integer = 0x1c;
  constexpr uint32_t move_from_integer = 0x1e;
  const uint32_t operation = instruction.funct7 >> 2;
  if (instruction.opcode == Opcode::op_float && instruction.funct3 == 0) {
    return operation == move_to_integer || operation == move_from_integer ||
           (operation == inject_sign && instruction.rs1 == instruction.rs2);
  }
  return (instruction.is_add_immediate() && instruction.immediate == 0) ||
         (instruction.is_add() &&
          (instruction.rs1 == riscv::zero || instruction.rs2 == riscv::zero));
}

// The counters are 0xb00 to 0xb1f and 0xc00 to 0xc1f; their high halves are 0x80 further on.
bool reads_counter(const Instruction& instruction) {
  const uint32_t group = instruction.immediate & 0xf60;
  return instruction.opcode == Opcode::system && instruction.funct3 != 0 &&
         (group == 0xb00 || group == 0xc00);
}

class Completion {
 public:
  Completion(Site& site, Catalog& catalog) : site_(site), catalog_(catalog) {}

  // Gives the log's slot for the register, or adds one.
  Slot& add_register(Kind kind, const RiscvOperands::Register& wanted, Source source) {
    const RegisterId name = id_of(wanted.number);
    const auto found = std::ranges::find_if(
        site_.slots, [&](const Slot& slot) { return slot.kind == kind && slot.name == name; });
    const uint8_t size = wanted.float_size != 0 ? wanted.float_size : site_.address_size;
    Slot& slot = found != site_.slots.end()
                     ? *found
                     : site_.slots.emplace_back(
                           Slot{.kind = kind, .source = source, .size = size, .name = name});
    slot.float_size = std::min(wanted.float_size, slot.size);
    slot.is_address = wanted.is_address;
    return slot;
  }

  // A message stands in for the access to its port. `data` is nothing where no register has the
  // value.
  void add_access(Kind kind, const Instruction& instruction,
                  const std::optional<RiscvOperands::Register>& data) {
    const auto found = std::ranges::find_if(
        site_.slots, [&](const Slot& slot) { return slot.kind == kind || slot.is_message(); });
    Slot& slot =
        found != site_.slots.end()
            ? *found
            : site_.slots.emplace_back(
                  Slot{.kind = kind,
                       .source = Source::unknown,
                       .base = id_of(instruction.rs1),
                       .offset = instruction.opcode == Opcode::atomic ? 0 : instruction.immediate});
    slot.size = instruction.access_size();
    if (data) {
      slot.name = id_of(data->number);
      slot.float_size = data->float_size;
      slot.source = slot.source == Source::unknown ? Source::replayed : slot.source;
    }
  }

 private:
  RegisterId id_of(uint32_t number) {
    return catalog_.add_register(register_with_dwarf_number(Isa::riscv32, number),
                                 number >= first_float_register);
  }

  Site& site_;
  Catalog& catalog_;
};

void add_accesses(Completion& completion, const Instruction& instruction,
                  const RiscvOperands& operands) {
  constexpr uint32_t load_reserved = 0x02;
  constexpr uint32_t store_conditional = 0x03;
  const auto size = static_cast<uint8_t>(instruction.access_size());
  switch (instruction.opcode) {
    case Opcode::load:
    case Opcode::load_float:
      completion.add_access(Kind::load, instruction, operands.write);
      break;
    case Opcode::store:
      completion.add_access(Kind::store, instruction, {{.number = instruction.rs2}});
      break;
    case Opcode::store_float:
      completion.add_access(
          Kind::store, instruction,
          {{.number = first_float_register + instruction.rs2, .float_size = size}});
      break;
    case Opcode::atomic:
      if (instruction.funct7 >> 2 != store_conditional) {
        completion.add_access(Kind::load, instruction, operands.write);
      }
      if (instruction.funct7 >> 2 != load_reserved) {
        completion.add_access(Kind::store, instruction, std::nullopt);
      }
      break;
    default:
      break;
  }
}

}  // namespace

bool add_riscv_meaning(Site& site, uint32_t bits, Record::Writes writes, Catalog& catalog) {
  const bool is_narrow = catalog.properties().isa == Isa::riscv32;
  const Instruction instruction =
      riscv::decode(bits, is_narrow ? riscv::Width::rv32 : riscv::Width::rv64);
  const std::optional<RiscvOperands> operands = operands_of(instruction);
  site.size = instruction.size;
  // A custom instruction may be a jump, or the end of a hardware loop.
  site.flow = operands ? flow_of(instruction) : Flow::branch;
  if (!operands) {
    return false;
  }
  site.marks |= (is_copy(instruction) ? Site::is_copy : 0) |
                (reads_counter(instruction) ? Site::reads_counter : 0) |
                (bits == ecall ? Site::is_system_call : 0);
  Completion completion(site, catalog);
  for (const RiscvOperands::Register& read : operands->reads) {
    completion.add_register(Kind::read, read, Source::replayed);
  }
  const bool has_write = std::ranges::count(site.slots, Kind::write, &Slot::kind) != 0;
  // A log that has all writes, and not this one, shows an instruction that trapped.
  if (site.has(Site::has_faulted) ||
      (operands->write && writes == Record::Writes::all && !has_write)) {
    return true;
  }
  add_accesses(completion, instruction, *operands);
  if (operands->write) {
    completion.add_register(Kind::write, *operands->write,
                            writes == Record::Writes::changes ? Source::replayed : Source::unknown);
  }
  return true;
}

}  // namespace limn::trace
