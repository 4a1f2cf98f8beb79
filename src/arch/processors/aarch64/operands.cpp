#include "arch/processors/aarch64/operands.h"

#include <algorithm>
#include <array>

#include "arch/arm_operands.h"
#include "arch/shuffle.h"
#include "base/core/numbers.h"
#include "base/host/element.h"

namespace limn::arch {
namespace {

using enum Operation;

constexpr auto aarch64_operations = std::to_array<NamedOperation>({
    {"add", add},
    {"adds", add},
    {"fadd", add},
    {"sub", subtract},
    {"subs", subtract},
    {"fsub", subtract},
    {"mul", multiply},
    {"fmul", multiply},
    {"sdiv", divide},
    {"udiv", divide},
    {"fdiv", divide},
    {"madd", multiply_add},
    {"fmadd", multiply_add},
    {"mla", multiply_add},
    {"fmla", multiply_add},
    {"msub", negated_multiply_add},
    {"fmsub", negated_multiply_add},
    {"mls", negated_multiply_add},
    {"fmls", negated_multiply_add},
    {"fnmsub", multiply_subtract},
    {"fnmadd", negated_multiply_subtract},
    {"neg", negate},
    {"fneg", negate},
    {"abs", absolute},
    {"fabs", absolute},
    {"fsqrt", square_root},
    {"fmin", minimum},
    {"fminnm", minimum},
    {"fmax", maximum},
    {"fmaxnm", maximum},
    {"and", bitwise_and},
    {"orr", bitwise_or},
    {"eor", bitwise_xor},
    {"lsl", shift_left},
    {"shl", shift_left},
    {"lsr", shift_right},
    {"asr", shift_right},
});

// Returns the size in bytes that the letter of `s0` or `v0.4s` stands for, or 0 for another letter.
uint16_t size_of_letter(char letter) {
  const size_t place = std::string_view("bhsd").find(letter);
  return place != std::string_view::npos ? 1 << place : 0;
}

// The 16-bit floats of `bfcvt`, `bfdot` and their kin are bfloat16, and all others are IEEE's.
ElementType aarch64_float_type(const Assembly& assembly, size_t size) {
  return size == 2 && assembly.starts_with({"bf"}) ? ElementType::bf16 : float_type(size);
}

// The float instructions start with `f` or `bf`. Their comparisons write masks, and their
// conversions have integers on one side.
bool has_floats(const Assembly& assembly, bool is_result) {
  if (assembly.is_one_of({"scvtf", "ucvtf"})) {
    return is_result;
  }
  const bool makes_integers =
      assembly.is_one_of({"fcmeq", "fcmge", "fcmgt", "fcmle", "fcmlt", "facge", "facgt"}) ||
      (assembly.starts_with({"fcvt"}) &&
       (assembly.mnemonic.ends_with('s') || assembly.mnemonic.ends_with('u')));
  return assembly.starts_with({"f", "bf"}) && !(is_result && makes_integers);
}

// A scalar that is only moved is most often a float.
Format scalar_format(const Assembly& assembly, bool is_result, uint16_t size) {
  const bool is_moved = assembly.starts_with({"ld", "st", "mov", "dup"});
  return {is_moved || has_floats(assembly, is_result) ? aarch64_float_type(assembly, size)
                                                      : unsigned_type(size)};
}

// A vector register is mentioned as a scalar (`s0`), as a whole (`q0`), as lanes (`v0.4s`), or for
// one `lane` (`v0.s[1]`).
RegisterOperand vector_operand(const Assembly& assembly, const Mention& mention,
                               const Register& target, std::optional<int64_t> lane) {
  const bool is_result = mention.position == 0;
  if (const uint16_t size = size_of_letter(mention.name[0]); size != 0) {
    return {.target = &target, .size = size, .format = scalar_format(assembly, is_result, size)};
  }
  const std::string_view suffix = mention.suffix;
  const uint16_t lane_size = suffix.empty() ? 0 : size_of_letter(suffix.back());
  const uint64_t count = parse_decimal(suffix.substr(0, suffix.size() - 1)).value_or(1);
  const ElementType type = has_floats(assembly, is_result) ? aarch64_float_type(assembly, lane_size)
                                                           : unsigned_type(lane_size);
  RegisterOperand operand{
      .target = &target, .size = aarch64_vector_size, .format = {.type = type, .is_vector = true}};
  const uint64_t size = std::min<uint64_t>(count, aarch64_vector_size) * lane_size;
  const uint64_t first = std::min<uint64_t>(lane.value_or(0), aarch64_vector_size) * size;
  if (size != 0 && first + size <= aarch64_vector_size && (lane || count > 1)) {
    operand.size = size;
    operand.first_byte = first;
    operand.keeps_rest = lane.has_value();
  }
  // `fcvtl2` reads the upper half, and `fcvtn2` writes it.
  const bool is_upper_half =
      is_result ? assembly.is_one_of({"fcvtn2", "bfcvtn2"}) : assembly.mnemonic == "fcvtl2";
  if (is_upper_half) {
    operand.size = operand.first_byte = aarch64_vector_size / 2;
    operand.keeps_rest = true;
  }
  return operand;
}

std::optional<int64_t> lane_in(std::string_view text) {
  const size_t open = text.rfind('[');
  if (open == 0 || open == std::string_view::npos || !text.ends_with(']')) {
    return std::nullopt;
  }
  return parse_immediate(text.substr(open + 1, text.size() - open - 2));
}

// LLVM calls a list of registers `q0_q1`.
bool lists_register(const Processor& processor, std::span<const std::string> names,
                    const Register* wanted) {
  return std::ranges::any_of(names, [&](std::string_view name) {
    for (size_t end = 0; !name.empty(); name.remove_prefix(std::min(end + 1, name.size()))) {
      end = std::min(name.find('_'), name.size());
      if (processor.registers.find(name.substr(0, end)) == wanted) {
        return true;
      }
    }
    return false;
  });
}

// Returns the shuffle that an instruction makes of lanes of at least 4 bytes.
std::optional<Shuffle> aarch64_shuffle_of(const Assembly& assembly,
                                          std::span<const Aarch64Operand> operands) {
  using Pick = std::pair<size_t, size_t>;
  if (operands.size() < 2 || operands[0].registers.size() != 1 ||
      !operands[0].registers[0].format.is_vector) {
    return std::nullopt;
  }
  const size_t size = operands[0].registers[0].size;
  const int64_t start = parse_immediate(operands.back().text).value_or(1);
  const bool extracts = assembly.mnemonic == "ext" && start % Shuffle::piece_size == 0;
  const size_t lane_size =
      extracts ? Shuffle::piece_size : size_of(operands[0].registers[0].format.type);
  const size_t count = size / lane_size;
  const size_t second = assembly.mnemonic.ends_with('2') ? 1 : 0;
  if (lane_size < Shuffle::piece_size || count < 2 ||
      !(extracts ||
        assembly.is_one_of({"zip1", "zip2", "uzp1", "uzp2", "trn1", "trn2", "rev64"}))) {
    return std::nullopt;
  }
  return Shuffle::of_lanes(size, lane_size, [&](size_t lane) {
    if (assembly.starts_with({"zip"})) {
      return Pick(lane % 2, (second * count / 2) + (lane / 2));
    }
    if (assembly.starts_with({"trn"})) {
      return Pick(lane % 2, lane - (lane % 2) + second);
    }
    // The other two count through both terms, as if those were one register.
    const size_t index = extracts ? lane + (start / lane_size) : (2 * lane) + second;
    return assembly.mnemonic == "rev64" ? Pick(0, lane ^ 1) : Pick(index / count, index % count);
  });
}

// A last operand such as `lsl #2` changes a term, so the operation is then not a plain one.
void set_aarch64_operation(const Assembly& assembly, std::span<const Aarch64Operand> operands,
                           Meaning& meaning) {
  if (const std::optional<Shuffle> lanes = aarch64_shuffle_of(assembly, operands)) {
    meaning.operation = shuffle;
    meaning.constant = lanes->code();
    return;
  }
  const bool converts =
      assembly.starts_with({"fcvt", "bfcvt"}) || assembly.mnemonic.ends_with("cvtf");
  Operation operation =
      converts ? convert : operation_called(aarch64_operations, assembly.mnemonic).value_or(other);
  const std::optional<int64_t> number =
      operands.empty() ? std::nullopt : parse_immediate(operands.back().text);
  operation = assembly.mnemonic == "mov" && number ? constant : operation;
  const bool accumulates = assembly.is_one_of({"mla", "mls", "fmla", "fmls"});
  const auto is_term = [&](const Aarch64Operand& each) {
    return each.registers.size() == 1 || (number && &each == &operands.back());
  };
  if (operands.size() == term_count(operation) + (accumulates ? 0 : 1) &&
      std::ranges::all_of(operands, is_term)) {
    meaning.operation = operation;
    meaning.constant = number.value_or(0);
  }
}

}  // namespace

std::vector<Aarch64Operand> parse_aarch64_operands(const Processor& processor,
                                                   const Assembly& assembly) {
  std::vector<Aarch64Operand> operands;
  for (const std::string_view text : split_operands(assembly.operands)) {
    Aarch64Operand& operand = operands.emplace_back(Aarch64Operand{.text = text});
    for (Mention mention : Assembly("- " + std::string(text)).mentions) {
      const Register* target = processor.registers.find(mention.name);
      mention.position = operands.size() - 1;
      if (target == nullptr) {
        continue;
      }
      if (target->kind == Register::Kind::vector) {
        operand.registers.push_back(vector_operand(assembly, mention, *target, lane_in(text)));
      } else if (target->kind == Register::Kind::general || target->kind == Register::Kind::zero) {
        const uint16_t size = mention.name[0] == 'w' ? 4 : 8;
        operand.registers.push_back(
            {.target = target, .size = size, .is_address = operand.is_address()});
      }
    }
  }
  return operands;
}

void add_aarch64_registers(const Processor& processor, const Assembly& assembly,
                           std::span<const Aarch64Operand> operands, const Disassembly* disassembly,
                           Meaning& meaning) {
  set_aarch64_operation(assembly, operands, meaning);
  bool is_past_address = false;
  for (size_t index = 0; index < operands.size(); ++index) {
    const Aarch64Operand& operand = operands[index];
    is_past_address = is_past_address || operand.is_address();
    Access access = arm_access_of(
        assembly, {.position = index,
                   .is_in_brackets = is_past_address,
                   .is_in_braces = operand.text.starts_with('{') && assembly.starts_with({"ld"})});
    for (RegisterOperand each : operand.registers) {
      const auto is_target = [&](const Aarch64Operand& other) {
        return &other != &operand &&
               std::ranges::count(other.registers, each.target, &RegisterOperand::target) != 0;
      };
      // A register that is also among the other operands is in LLVM's lists for those too.
      if (disassembly != nullptr && !is_past_address && std::ranges::none_of(operands, is_target)) {
        const bool is_read = lists_register(processor, disassembly->reads, each.target);
        const bool is_written = lists_register(processor, disassembly->writes, each.target);
        access = is_written ? (is_read ? Access::updated : Access::written) : Access::read;
      }
      const size_t term = index == 0 ? 2 : index - 1;
      each.terms = term < term_count(meaning.operation) ? term_bit(term) : 0;
      each.is_address = is_past_address;
      const bool accumulates =
          index == 0 && term_count(meaning.operation) == 3 && operands.size() == 3;
      if (accumulates || access == Access::read ||
          (access == Access::updated && !each.keeps_rest)) {
        meaning.add_read(each);
      }
      if (access != Access::read) {
        meaning.add_write(each);
      }
    }
  }
  const RegisterOperand link{.target = processor.registers.find(processor.link_register),
                             .size = 8};
  if (meaning.flow == Flow::call && disassembly != nullptr) {
    meaning.add_write(link);
  } else if (meaning.flow == Flow::leave && operands.empty()) {
    meaning.add_read({.target = link.target, .size = link.size, .is_address = true});
  }
}

}  // namespace limn::arch
