#include "arch/processors/riscv/text.h"

#include <algorithm>
#include <array>

#include "arch/assembly.h"
#include "base/host/element.h"
#include "base/host/text.h"

namespace limn::arch {
namespace {

using enum Operation;

// These write their first operand and read the others. A `w`, an `i` or a `u` may follow each name.
constexpr auto riscv_operations = std::to_array<NamedOperation>({
    {"add", add},
    {"sub", subtract},
    {"mul", multiply},
    {"div", divide},
    {"rem", remainder},
    {"and", bitwise_and},
    {"or", bitwise_or},
    {"xor", bitwise_xor},
    {"sll", shift_left},
    {"srl", shift_right},
    {"sra", shift_right},
    {"slt", other},
    {"mulh", other},
    {"mulhs", other},
    {"li", other},
    {"lui", other},
    {"auipc", other},
    {"mv", other},
    {"addi4spn", add},
    {"addi16sp", add},
    {"fadd", add},
    {"fsub", subtract},
    {"fmul", multiply},
    {"fdiv", divide},
    {"fsqrt", square_root},
    {"fmin", minimum},
    {"fmax", maximum},
    {"fmadd", multiply_add},
    {"fmsub", multiply_subtract},
    {"fnmsub", negated_multiply_add},
    {"fnmadd", negated_multiply_subtract},
    {"fcvt", convert},
    {"fmv", other},
    {"fsgnj", other},
    {"fsgnjn", other},
    {"fsgnjx", other},
    {"feq", other},
    {"flt", other},
    {"fle", other},
});

std::optional<Operation> riscv_operation_called(std::string_view name) {
  for (; !name.empty(); name.remove_suffix(1)) {
    const std::optional<Operation> found = operation_called(riscv_operations, name);
    if (found || !std::string_view("wiu").contains(name.back())) {
      return found;
    }
  }
  return std::nullopt;
}

Flow riscv_flow_of_text(const Assembly& assembly) {
  const bool drops_link =
      assembly.operands.starts_with("zero") || assembly.operands.starts_with("x0");
  if (assembly.is_one_of({"call", "jal", "jalr"}) && !drops_link) {
    return Flow::call;
  }
  const bool is_to_link = std::ranges::count(assembly.mentions, "ra", &Mention::name) != 0;
  if (assembly.mnemonic == "ret" || (assembly.is_one_of({"jr", "jalr"}) && is_to_link)) {
    return Flow::leave;
  }
  if (assembly.is_one_of(
          {"j", "jr", "jal", "jalr", "beq", "bne", "blt", "bge", "bltu", "bgeu", "beqz", "bnez"})) {
    return Flow::branch;
  }
  return assembly.is_one_of({"mret", "sret"}) ? Flow::leave_trap : Flow::unknown;
}

// Returns the size of the access that a mnemonic such as `lhu`, `fsd` or `swsp` makes, or 0.
uint8_t riscv_access_size(std::string_view name) {
  name.remove_prefix(name.starts_with('f') ? 1 : 0);
  name.remove_suffix(name.ends_with("sp") ? 2 : 0);
  name.remove_suffix(name.ends_with('u') ? 1 : 0);
  const bool is_access = name.size() == 2 && (name[0] == 'l' || name[0] == 's');
  const size_t place = is_access ? std::string_view("bhwd").find(name[1]) : std::string_view::npos;
  return place != std::string_view::npos ? 1 << place : 0;
}

// `fcvt.d.s` names the type of its result, and then that of its input.
uint16_t riscv_float_size(const Assembly& assembly, bool is_result) {
  const std::string_view suffix = assembly.suffix;
  const std::string_view letters =
      is_result ? suffix.substr(0, suffix.find('.')) : suffix.substr(suffix.rfind('.') + 1);
  if (letters == "h") {
    return 2;
  }
  return letters == "s" || letters == "w" ? 4 : 8;
}

class RiscvText {
 public:
  RiscvText(const Processor& processor, std::string_view text)
      : processor_(processor), assembly_(with_dots(text), {"c."}) {
    is_compressed_ = text.starts_with("c.") || text.starts_with("c_");
    for (const Mention& mention : assembly_.mentions) {
      if (const Register* found = processor.registers.find(mention.name)) {
        registers_.push_back(found);
      }
    }
  }

  Meaning meaning() {
    meaning_ = {.flow = riscv_flow_of_text(assembly_),
                .is_copy = assembly_.mnemonic.contains("mov") || assembly_.is_one_of({"mv", "fmv"}),
                .reads_counter = assembly_.starts_with({"rdcycle", "rdtime", "rdinstret"}),
                .is_system_call = assembly_.mnemonic == "ecall"};
    const uint8_t access_size = riscv_access_size(assembly_.mnemonic);
    const std::optional<Operation> operation = riscv_operation_called(assembly_.mnemonic);
    if (access_size != 0 && registers_.size() == 2) {
      add_access(access_size);
    } else if (operation && !registers_.empty()) {
      add_operation(*operation);
    } else if (meaning_.flow != Flow::unknown) {
      add_jump();
    } else {
      meaning_.may_store_anywhere =
          !meaning_.is_system_call && !assembly_.starts_with({"csr", "fence", "nop"});
      return meaning_;
    }
    meaning_.flow = meaning_.flow == Flow::unknown ? Flow::plain : meaning_.flow;
    meaning_.certainty = Meaning::Writes::exact;
    return meaning_;
  }

 private:
  static std::string with_dots(std::string_view text) {
    std::string dotted(text);
    std::replace(dotted.begin(), std::ranges::find(dotted, ' '), '_', '.');
    return dotted;
  }

  static RegisterOperand operand(const Register* target, uint16_t float_size) {
    if (target->kind != Register::Kind::floating) {
      return {.target = target, .size = target->size};
    }
    return {.target = target, .size = float_size, .format = {float_type(float_size)}};
  }

  void add_access(uint8_t size) {
    const bool is_store = assembly_.starts_with({"s", "fs"});
    const RegisterOperand data = operand(registers_[0], size);
    const std::string_view operands = assembly_.operands;
    const std::string_view address = operands.substr(operands.find(',') + 1);
    meaning_.add_read({.target = registers_[1], .size = registers_[1]->size, .is_address = true});
    is_store ? meaning_.add_read(data) : meaning_.add_write(data);
    const std::optional<int64_t> offset = parse_immediate(address.substr(0, address.find('(')));
    if (!offset) {
      meaning_.may_store_anywhere = is_store;
      return;
    }
    const bool has_value = is_store || data.target->kind != Register::Kind::zero;
    meaning_.accesses.push_back({.is_store = is_store,
                                 .base = registers_[1],
                                 .offset = *offset,
                                 .size = size,
                                 .data = has_value ? std::optional(data) : std::nullopt});
  }

  // A compressed instruction with two terms may name only the second, since the first is its
  // target.
  void add_operation(Operation operation) {
    const bool reads_target =
        is_compressed_ && term_count(operation) == 2 && assembly_.operand_count == 2;
    const std::string_view operands = assembly_.operands;
    meaning_.operation = operation;
    meaning_.constant = parse_immediate(operands.substr(operands.rfind(',') + 1)).value_or(0);
    size_t index = 0;
    for (const Register* each : std::span(registers_).subspan(reads_target ? 0 : 1)) {
      RegisterOperand read = operand(each, riscv_float_size(assembly_, /*is_result=*/false));
      read.terms = index < term_count(operation) ? term_bit(index++) : 0;
      meaning_.add_read(read);
    }
    meaning_.add_write(operand(registers_[0], riscv_float_size(assembly_, /*is_result=*/true)));
  }

  // A call that names no register for its link uses `ra`.
  void add_jump() {
    const bool names_link = assembly_.starts_with({"jal"}) && assembly_.operand_count > 1;
    for (size_t index = 0; index < registers_.size(); ++index) {
      const RegisterOperand each = operand(registers_[index], sizeof(double));
      names_link&& index == 0 ? meaning_.add_write(each) : meaning_.add_read(each);
    }
    if (meaning_.flow == Flow::call && !names_link) {
      meaning_.add_write(operand(processor_.registers.find(processor_.link_register), 0));
    }
  }

  const Processor& processor_;
  Assembly assembly_;
  bool is_compressed_ = false;
  std::vector<const Register*> registers_;
  Meaning meaning_;
};

}  // namespace

Meaning meaning_of_riscv_text(const Processor& processor, std::string_view text) {
  return RiscvText(processor, text).meaning();
}

}  // namespace limn::arch
