// LLVM knows which registers an instruction uses, and whether it loads or stores. The text adds
// the address and the size, and the mnemonic which lanes count and what type they have. LLVM leaves
// out much of what the instructions for the stack and for strings do.

#include "arch/processors/x86_64/effects.h"

#include <algorithm>

#include "arch/processors/x86_64/mnemonics.h"
#include "arch/processors/x86_64/operands.h"
#include "arch/processors/x86_64/shuffles.h"
#include "base/host/element.h"

namespace limn::arch {
namespace {

// The bytes of a vector register that an instruction uses.
struct Span {
  size_t first = 0;
  size_t size = 0;
  bool keeps_rest = false;
};

class X86Effects {
 public:
  X86Effects(const Processor& processor, const Instruction& instruction, const Assembly& assembly,
             Meaning& meaning)
      : processor_(processor),
        disassembly_(*instruction.disassembly),
        next_(instruction.address + disassembly_.size),
        assembly_(assembly),
        operands_(parse_x86_operands(processor, assembly, next_)),
        has_vectors_(std::ranges::any_of(operands_, &X86Operand::is_vector) ||
                     assembly.starts_with({"cvt", "vcvt"})),
        is_avx_(has_vectors_ && assembly.mnemonic.starts_with('v')),
        name_(std::string_view(assembly.mnemonic).substr(is_avx_ ? 1 : 0)),
        formats_(has_vectors_ ? x86_formats_of(name_) : X86Formats()),
        terms_(operands_.size()),
        meaning_(meaning) {}

  void add_all() {
    // A trace has neither AVX-512's wider registers nor its masks.
    if (assembly_.operands.contains("zmm") || assembly_.operands.contains('{')) {
      meaning_.may_store_anywhere = disassembly_.may_store;
      return;
    }
    meaning_.certainty = Meaning::Writes::partial;
    if (meaning_.flow != Flow::plain && operands_.size() == 1) {
      meaning_.target = operands_[0].number;
    }
    meaning_.is_copy = is_x86_move(name_) || is_x86_shuffle(name_);
    if (assembly_.starts_with({"nop", "prefetch", "clflush", "endbr", "vzero"})) {
      return;
    }
    if (!choose_shuffle()) {
      choose_operation();
    }
    add_explicit_registers();
    for (size_t index = 0; index < operands_.size(); ++index) {
      add_memory(index);
    }
    add_stack();
    add_implicit_registers();
  }

 private:
  bool is_listed(std::span<const std::string> names, const X86Operand& operand) const {
    return operand.part && std::ranges::any_of(names, [&](const std::string& name) {
             const auto listed = x86_register_called(processor_, name);
             return listed && listed->target == operand.part->target;
           });
  }

  bool have_same_register(size_t left, size_t right) const {
    const auto& first = operands_[left].part;
    const auto& second = operands_[right].part;
    return first && second && first->target == second->target &&
           first->first_byte == second->first_byte;
  }

  // Its terms are its last operands, before any immediate.
  bool choose_shuffle() {
    if (!has_vectors_ || !operands_[0].is_vector()) {
      return false;
    }
    const std::optional<int64_t> immediate = operands_.back().number;
    const std::optional<X86Shuffle> shuffle =
        x86_shuffle_of(name_, operands_[0].part->size, immediate);
    const size_t end = operands_.size() - (immediate ? 1 : 0);
    if (!shuffle || end < shuffle->input_count) {
      return false;
    }
    meaning_.operation = Operation::shuffle;
    meaning_.constant = shuffle->lanes.code();
    for (size_t term = 0; term < shuffle->input_count; ++term) {
      terms_[end - shuffle->input_count + term] |= term_bit(term);
    }
    return true;
  }

  void choose_operation() {
    using enum Operation;
    const auto [operation, order] = x86_operation_of(name_, has_vectors_);
    const size_t count = operands_.size();
    const std::optional<int64_t> number = count != 0 ? operands_.back().number : std::nullopt;
    const bool cancels = (operation == bitwise_xor || (operation == subtract && !has_vectors_)) &&
                         count >= 2 && have_same_register(count - 1, count - 2);
    if (cancels || (is_x86_move(name_) && number)) {
      meaning_.operation = constant;
      meaning_.constant = number.value_or(0);
      return;
    }
    // `inc`, `dec` and the shifts by one do not show their second term.
    const bool lacks_one = count == 1 && term_count(operation) == 2 && operation != multiply;
    const size_t shown = term_count(operation) - (lacks_one ? 1 : 0);
    // `vcvtps2ph` has a mode of rounding after its term.
    const size_t end = count - (operation == convert && number ? 1 : 0);
    if (operation == other || end < shown || (shown == 3) != (order.size() == 3)) {
      return;
    }
    meaning_.operation = operation;
    meaning_.constant = number.value_or(1);
    for (size_t term = 0; term < shown; ++term) {
      terms_[order.empty() ? end - shown + term : order[term] - '1'] |= term_bit(term);
    }
  }

  // Returns which of its lanes an instruction such as `pinsrd` or `vextractf128` means.
  std::optional<Span> chosen_lane() const {
    const std::optional<int64_t> lane = operands_.back().number;
    if (!lane) {
      return std::nullopt;
    }
    const bool is_half = name_.ends_with("128");
    const size_t size = is_half ? xmm_size : size_of(formats_.input.type);
    const size_t whole = is_half ? 2 * xmm_size : xmm_size;
    return Span{
        .first = (static_cast<uint64_t>(*lane) * size) % whole, .size = size, .keeps_rest = true};
  }

  // An AVX form takes the rest of its result from its second operand.
  bool may_keep_rest() const {
    return !is_avx_ || operands_.size() < 3 || have_same_register(0, 1);
  }

  bool inserts_lane() const { return name_.starts_with("pinsr") && may_keep_rest(); }
  bool extracts_lane() const { return name_.starts_with("pextr") || name_.starts_with("extract"); }

  Span span_of(size_t index, bool is_result) const {
    const Format format = is_result ? formats_.result : formats_.input;
    const Span whole{.size = operands_[index].part->size};
    if (name_.starts_with("movhp") || name_.starts_with("movlp")) {
      const bool is_moved = is_result || operands_[0].memory;
      const bool is_high = name_.starts_with("movhp") == is_moved;
      return {.first = is_high ? 8U : 0U, .size = 8, .keeps_rest = true};
    }
    if (meaning_.operation == Operation::shuffle) {
      return whole;
    }
    if (is_result ? inserts_lane() : extracts_lane()) {
      return chosen_lane().value_or(whole);
    }
    if (name_ == "movd" || name_ == "movq") {
      return is_result ? whole : Span{.size = name_ == "movd" ? 4U : 8U};
    }
    if (format.is_vector || (!is_result && is_merged(index))) {
      return whole;
    }
    const bool is_loaded = is_x86_move(name_) && operands_.back().memory;
    return {.size = size_of(format.type), .keeps_rest = !is_loaded && may_keep_rest()};
  }

  // Returns whether an operand only gives the lanes that the instruction leaves alone.
  bool is_merged(size_t index) const {
    const bool is_partial =
        !formats_.result.is_vector || name_.starts_with("movhp") || name_.starts_with("movlp");
    const bool has_one_input = is_x86_move(name_) || term_count(meaning_.operation) == 1;
    return has_vectors_ && is_partial && has_one_input && operands_[0].is_vector() &&
           index == (is_avx_ ? 1 : 0) && index + 1 < operands_.size();
  }

  std::vector<RegisterOperand> parts_of(size_t index, bool is_result) const {
    RegisterOperand operand = *operands_[index].part;
    operand.terms = terms_[index];
    if (!operands_[index].is_vector()) {
      return {operand};
    }
    const Span span = span_of(index, is_result);
    operand.format = is_result ? formats_.result : formats_.input;
    operand.format.is_vector |= span.size > size_of(operand.format.type);
    operand.keeps_rest = span.keeps_rest;
    return x86_vector_parts(processor_, operand, span.first, span.size);
  }

  bool writes(size_t index) const {
    const bool may_write =
        index == 0 || assembly_.is_one_of({"xchg", "xadd"}) || (index == 1 && name_ == "mulx");
    return may_write && is_listed(disassembly_.writes, operands_[index]) &&
           !(operands_.size() == 1 && assembly_.is_one_of({"mul", "imul", "div", "idiv", "push"}));
  }

  bool reads(size_t index) const {
    if (meaning_.operation == Operation::constant) {
      return false;
    }
    if (is_merged(index)) {
      return !may_keep_rest() && meaning_.is_copy;
    }
    if (index != 0 || !writes(0) || terms_[0] != 0) {
      return true;
    }
    // A first operand is in LLVM's list of reads also if a later one has the same register.
    const bool is_replaced = is_x86_move(name_) || is_avx_ || name_ == "lea" ||
                             meaning_.operation != Operation::other ||
                             (has_vectors_ && operands_[0].is_vector() &&
                              span_of(0, true).keeps_rest && meaning_.is_copy);
    return !is_replaced && is_listed(disassembly_.reads, operands_[0]);
  }

  void add_explicit_registers() {
    for (size_t index = 0; index < operands_.size(); ++index) {
      if (operands_[index].part && reads(index)) {
        for (const RegisterOperand& part : parts_of(index, /*is_result=*/false)) {
          meaning_.add_read(part);
        }
      }
      if (operands_[index].part && writes(index)) {
        for (const RegisterOperand& part : parts_of(index, /*is_result=*/true)) {
          meaning_.add_write(part);
        }
      }
    }
  }

  // What `lea` reads is not an address, since it accesses nothing.
  void add_address_registers(const MemoryOperand& memory) {
    for (const Register* each : {memory.base, memory.index}) {
      if (each != nullptr) {
        meaning_.add_read({.target = each, .size = each->size, .is_address = name_ != "lea"});
      }
    }
  }

  // Returns the operand whose register has just what is loaded or stored.
  std::optional<size_t> find_data(size_t index, bool is_store) const {
    const bool moves_lane = inserts_lane() || extracts_lane();
    const size_t other = index == 0 ? 1 : 0;
    const bool is_exchange = name_ == "xchg";
    if (other >= operands_.size() || !operands_[other].part ||
        !(is_exchange || (is_store == (index == 0) && (is_x86_move(name_) || moves_lane)))) {
      return std::nullopt;
    }
    return other;
  }

  void add_access(size_t index, bool is_store) {
    MemoryOperand access = *operands_[index].memory;
    access.is_store = is_store;
    access.terms = is_store ? 0 : terms_[index];
    access.format = is_store ? formats_.result : formats_.input;
    access.format.is_vector = has_vectors_ && access.size > size_of(access.format.type);
    if (is_store && meaning_.operation == Operation::constant) {
      access.constant = meaning_.constant;
    }
    const std::optional<size_t> data = find_data(index, is_store);
    if (!data) {
      meaning_.accesses.push_back(access);
      return;
    }
    const size_t size = access.size;
    for (const RegisterOperand& part : parts_of(*data, /*is_result=*/!is_store)) {
      if (part.position < size) {
        MemoryOperand& piece = meaning_.accesses.emplace_back(access);
        piece.offset += part.position;
        piece.position = part.position;
        piece.size = std::min<size_t>(size - part.position, part.size);
        piece.data = part;
      }
    }
  }

  void add_memory(size_t index) {
    const X86Operand& operand = operands_[index];
    const bool is_string = !has_vectors_ && assembly_.operands.contains("es:[rdi]");
    const bool is_on_stack = assembly_.is_one_of({"push", "call", "jmp"});
    const bool stores = index == 0 && !is_on_stack &&
                        (disassembly_.may_store || name_ == "pop" ||
                         (is_string && assembly_.starts_with({"movs", "stos"})));
    if (operand.has_unknown_address) {
      meaning_.may_store_anywhere |= stores;
    }
    if (!operand.memory) {
      return;
    }
    add_address_registers(*operand.memory);
    if (name_ == "lea") {
      return;
    }
    // A masked store, a failed `cmpxchg` and the saving of a whole state leave some bytes alone.
    if (operand.memory->size == 0 ||
        (stores && (name_.contains("maskmov") || name_.contains("cmpxchg")))) {
      constexpr uint16_t largest_state = 4096;
      MemoryOperand& access = meaning_.accesses.emplace_back(*operand.memory);
      access.is_store = stores || name_.contains("save") || name_.contains("stenv");
      access.size = access.size != 0 ? access.size : largest_state;
      access.is_vague = true;
      return;
    }
    const bool is_exchange = name_ == "xchg";
    if (!stores || (disassembly_.may_load && !is_string && name_ != "pop")) {
      add_access(index, /*is_store=*/false);
    }
    if (stores || is_exchange) {
      add_access(index, /*is_store=*/true);
    }
  }

  void add_stack() {
    const bool pushes = assembly_.is_one_of({"push", "pushfq", "call"});
    const bool pops = assembly_.is_one_of({"pop", "popfq", "ret", "leave"});
    if (name_ == "enter" || name_.starts_with("maskmovdq") || name_ == "maskmovq") {
      meaning_.may_store_anywhere = true;
    }
    if (!pushes && !pops) {
      return;
    }
    const RegisterOperand stack_pointer = *x86_register_called(processor_, "rsp");
    const RegisterOperand frame_pointer = *x86_register_called(processor_, "rbp");
    const X86Operand operand = operands_.empty() ? X86Operand() : operands_[0];
    MemoryOperand access{.is_store = pushes,
                         .base = name_ == "leave" ? frame_pointer.target : stack_pointer.target,
                         .size = operand.part ? operand.part->size : uint16_t{8}};
    access.offset = pushes ? -access.size : 0;
    if (name_ == "call") {
      access.constant = next_;
    } else if (name_ == "leave") {
      access.data = frame_pointer;
      meaning_.add_write(frame_pointer);
    } else if (name_ != "ret") {
      access.data = operand.part;
      access.constant = operand.number;
    }
    add_address_registers(access);
    meaning_.accesses.push_back(access);
    meaning_.add_write(stack_pointer);
  }

  void add_implicit_registers() {
    const auto is_new = [](std::span<const RegisterOperand> known, const RegisterOperand& part) {
      return part.target->kind == Register::Kind::general &&
             std::ranges::count(known, part.target, &RegisterOperand::target) == 0;
    };
    const auto is_explicit = [&](const RegisterOperand& part) {
      return std::ranges::any_of(operands_, [&](const X86Operand& each) {
        return each.part && each.part->target == part.target;
      });
    };
    for (const std::string& name : disassembly_.reads) {
      const std::optional<RegisterOperand> part = x86_register_called(processor_, name);
      if (part && is_new(meaning_.reads, *part) && !is_explicit(*part) && name != "rsp") {
        meaning_.add_read(*part);
      }
    }
    for (const std::string& name : disassembly_.writes) {
      std::optional<RegisterOperand> part = x86_register_called(processor_, name);
      // `cmpxchg` writes `rax` only if it fails, and LLVM has the 32-bit names for strings.
      if (part && is_new(meaning_.writes, *part) && !name_.contains("cmpxchg")) {
        part->size = part->keeps_rest ? part->size : sizeof(uint64_t);
        meaning_.add_write(*part);
      }
    }
  }

  const Processor& processor_;
  const Disassembly& disassembly_;
  uint64_t next_;
  const Assembly& assembly_;
  std::vector<X86Operand> operands_;
  bool has_vectors_;
  bool is_avx_;
  std::string_view name_;  // The mnemonic, without AVX's `v`.
  X86Formats formats_;
  std::vector<uint8_t> terms_;  // Which terms each operand is.
  Meaning& meaning_;
};

}  // namespace

void add_x86_effects(const Processor& processor, const Instruction& instruction,
                     const Assembly& assembly, Meaning& meaning) {
  X86Effects(processor, instruction, assembly, meaning).add_all();
}

}  // namespace limn::arch
