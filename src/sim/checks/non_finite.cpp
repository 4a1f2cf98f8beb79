#include "sim/checks/non_finite.h"

#include <fmt/format.h>

#include <cmath>

#include "base/host/element.h"
#include "base/host/text.h"
#include "sim/tile_memory.h"

namespace limn::sim {
namespace {

// A number as it is passed, with its type's letter as in `MathsFunction`.
struct Passed {
  char type = 'i';
  uint64_t bits = 0;

  FloatFormat format() const {
    constexpr std::string_view letters = "hbsdt";
    constexpr FloatFormat high_half_of_quadruple = {.exponent_bits = 15, .fraction_bits = 48};
    constexpr FloatFormat bfloat16 = {.exponent_bits = 8, .fraction_bits = 7};
    constexpr std::array formats = {half_format, bfloat16, single_format, double_format,
                                    high_half_of_quadruple};
    return formats[letters.find(type)];
  }

  bool is_finite() const { return type == 'i' || format().is_finite(bits); }

  std::string text() const {
    if (type == 'i') {
      return fmt::to_string(static_cast<int64_t>(bits));
    }
    if (type == 't' && is_finite()) {
      const FloatFormat own = format();
      const int exponent = static_cast<int>(own.magnitude(bits) >> own.fraction_bits) - 16383;
      const uint64_t leading = uint64_t{1} << own.fraction_bits;
      const long double size =
          own.is_zero(bits) ? 0
                            : std::ldexp(static_cast<long double>((bits % leading) | leading),
                                         exponent - own.fraction_bits);
      return fmt::format("{:.12g}", own.is_negative(bits) ? -size : size);
    }
    uint8_t flags = 0;
    const bool is_wide = type == 'd' || type == 't';
    SoftFloat widener(is_wide ? double_format : single_format, Rounding::nearest_even, flags);
    return Element{.type = is_wide ? ElementType::f64 : ElementType::f32,
                   .bits = widener.from_float(format(), bits)}
        .to_string();
  }
};

std::string_view name_of_type(char type) {
  const std::map<char, std::string_view> names = {
      {'h', "_Float16"}, {'b', "__bf16"}, {'s', "float"}, {'d', "double"}, {'t', "long double"}};
  return names.at(type);
}

// `operation` is a function's name, an operator, or empty for a conversion.
void report_non_finite(Tile& tile, std::string_view operation, std::span<const Passed> operands,
                       Passed result, std::optional<Stack> stack) {
  std::vector<std::string> texts;
  std::ranges::transform(operands, std::back_inserter(texts), &Passed::text);
  std::string expression = fmt::format("{}({})", operation, joined(texts, ", "));
  if (operation.empty()) {
    expression = fmt::format("({}){}", name_of_type(result.type), texts[0]);
  } else if (operation.size() == 1) {
    expression = fmt::format("{} {} {}", texts[0], operation, texts[1]);
    expression += texts.size() > 2 ? " + " + texts[2] : "";
  }
  const std::string kind = result.format().is_nan(result.bits)
                               ? "makes a NaN from finite numbers"
                               : "makes an infinity from finite numbers";
  tile.fail({.reason = {.text = fmt::format("{}: {} is {}", kind, expression, result.text()),
                        .kind = kind},
             .stack = std::move(stack)});
}

bool is_set(const Tile& tile, uint32_t number) {
  return tile.shadows == nullptr || !tile.shadows->registers[number].is_unset();
}

Passed float_in(uint64_t held, FloatFormat format) {
  constexpr std::string_view letters_by_size = "hs-d";
  return {.type = letters_by_size[(format.size() / 2) - 1], .bits = format.unboxed(held)};
}

std::vector<Passed> operands_of(const Op& op, const Registers& registers) {
  if (op.operation == Operation::float_from_integer) {
    return {{.bits = static_cast<uint64_t>(integer_to_convert(op, registers.integer(op.rs1)))}};
  }
  std::vector<Passed> operands;
  for (const uint8_t number : {op.rs1, op.rs2, op.rs3}) {
    if (is_float_register(number)) {
      operands.push_back(float_in(registers.values[number], op.operand_format));
    }
  }
  if (op.operation == Operation::float_multiply_add) {
    operands[0].bits ^= (op.variant & variant::negated_product) != 0 ? op.format.sign() : 0;
    operands[2].bits ^= (op.variant & variant::negated_addend) != 0 ? op.format.sign() : 0;
  }
  return operands;
}

// Reads a function's arguments in their order, or its result, as RISC-V's calling convention has
// them.
class PassedValues {
 public:
  // Bits 1 and 2 of the ELF flags say whether floats go in their own registers, and how wide.
  explicit PassedValues(const Tile& tile)
      : tile_(tile),
        widest_in_floats_(4 * (tile.program->module().program().machine_flags >> 1 & 3)) {}

  bool are_all_set() const { return are_all_set_; }
  uint32_t take_word() { return take(next_integer_++); }

  Passed next(char type) {
    Passed value{.type = type};
    if (type == 'i') {
      value.bits = static_cast<int32_t>(take_word());
    } else if (type == 't') {
      value.bits = quadruple_at(take_word());
    } else if (value.format().size() <= widest_in_floats_) {
      value.bits = take(next_float_++) & ~value.format().box();
    } else {
      value.bits = take_word() & ~value.format().box();
      value.bits |= type == 'd' ? uint64_t{take_word()} << 32 : 0;
    }
    return value;
  }

  uint64_t quadruple_at(uint32_t address) const {
    return read_memory(tile_, address + sizeof(uint64_t), sizeof(uint64_t)).value_or(0);
  }

 private:
  uint64_t take(uint32_t number) {
    are_all_set_ = are_all_set_ && is_set(tile_, number);
    return tile_.registers->values[number];
  }

  const Tile& tile_;
  uint32_t widest_in_floats_;
  uint32_t next_integer_ = riscv::a0;
  uint32_t next_float_ = riscv::first_float_register + riscv::a0;
  bool are_all_set_ = true;
};

void enter_function(Tile& tile, const Op& op, const MathsFunction& function) {
  const bool is_tail_call = op.rd == discarded_register;
  MathsCall call{
      .function = &function,
      .address = op.address,
      .return_address = is_tail_call ? tile.registers->integer(riscv::ra) : op.next_address(),
      .has_finite_arguments = true};
  PassedValues values(tile);
  call.result_address = function.types[0] == 't' ? values.take_word() : 0;
  for (size_t index = 1; index < function.types.size(); ++index) {
    const Passed argument = values.next(function.types[index]);
    call.arguments[index - 1] = argument.bits;
    call.has_finite_arguments &= argument.is_finite() && values.are_all_set();
  }
  *tile.maths_call = call;
}

std::string_view operation_called(std::string_view function) {
  const std::map<std::string_view, std::string_view> operators = {
      {"__add", "+"}, {"__sub", "-"}, {"__mul", "*"}, {"__div", "/"}, {"__tru", ""}};
  const auto found = operators.find(function.substr(0, 5));
  return found != operators.end() ? found->second : function;
}

// On its return, the registers that unwinding needs are as they were at the call.
bool leave_function(Tile& tile, StackReader& stacks) {
  const MathsCall call = std::exchange(*tile.maths_call, {});
  const std::string& types = call.function->types;
  PassedValues values(tile);
  const Passed result = types[0] == 't' ? Passed{'t', values.quadruple_at(call.result_address)}
                                        : values.next(types[0]);
  if (result.is_finite() || !call.has_finite_arguments) {
    return true;
  }
  std::vector<Passed> arguments;
  for (size_t index = 1; index < types.size(); ++index) {
    arguments.push_back({.type = types[index], .bits = call.arguments[index - 1]});
  }
  report_non_finite(tile, operation_called(call.function->name), arguments, result,
                    stacks.read(tile, call.address));
  return false;
}

}  // namespace

bool admits_float_result(Tile& tile, const Op& op, uint64_t result) {
  if (op.operation > Operation::float_from_integer || op.format.is_finite(result) ||
      tile.maths_call->function != nullptr) {
    return true;
  }
  const std::vector<Passed> operands = operands_of(op, *tile.registers);
  if (!std::ranges::all_of(operands, &Passed::is_finite) || !is_set(tile, op.rs1) ||
      !is_set(tile, op.rs2) || !is_set(tile, op.rs3)) {
    return true;
  }
  // These are in the order of the operations.
  constexpr std::array names = {"+", "-", "*", "/", "*", "sqrt", "", ""};
  const size_t index = std::to_underlying(op.operation) - std::to_underlying(Operation::float_add);
  report_non_finite(tile, names[index], operands, float_in(result, op.format), std::nullopt);
  return false;
}

bool admits_maths_jump(Tile& tile, const Op& op, uint32_t target, StackReader& stacks) {
  if (tile.maths_call->function != nullptr) {
    return target != tile.maths_call->return_address || leave_function(tile, stacks);
  }
  if (const MathsFunction* function = tile.program->maths_functions().find(target)) {
    enter_function(tile, op, *function);
  }
  return true;
}

}  // namespace limn::sim
