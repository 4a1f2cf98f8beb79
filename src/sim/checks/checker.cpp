#include "sim/checks/checker.h"

#include <fmt/format.h>

#include "base/host/text.h"
#include "sim/checks/trial.h"
#include "sim/checks/value_bits.h"
#include "sim/core/integer.h"
#include "sim/tile_memory.h"

namespace limn::sim {
namespace {

constexpr uint32_t word_bytes = sizeof(uint32_t);

// Splits an access at the borders of words, and calls `visit(address, bytes before, size)`.
template <typename Visit>
void for_each_word(uint32_t address, uint32_t size, Visit visit) {
  for (uint32_t done = 0; done < size;) {
    const uint32_t piece = std::min(size - done, word_bytes - ((address + done) % word_bytes));
    visit(address + done, done, piece);
    done += piece;
  }
}

// More than 4 bytes are all alike.
void store_shadow(Tile& tile, uint32_t address, uint32_t size, Shadow value) {
  ShadowMemory& memory = tile.shadows->memory;
  for_each_word(address, size, [&](uint32_t place, uint32_t done, uint32_t piece) {
    const size_t offset = offset_of(tile, place);
    const Shadow part = size > word_bytes ? value : shadow_of_bytes(value, done, piece);
    memory.set(offset, with_bytes(memory.at(offset), place % word_bytes, piece, part));
  });
}

// Reads the shadow of up to 4 bytes.
Shadow load_shadow(const Tile& tile, uint32_t address, uint32_t size) {
  const std::span<const Shadow> constants = tile.program->marks().constant_shadows();
  const bool is_constant = !is_writable(tile, address, size);
  Shadow value;
  for_each_word(address, size, [&](uint32_t place, uint32_t done, uint32_t piece) {
    const size_t word = (place - tile.program->file().fixed.start) / word_bytes;
    Shadow whole = is_constant && word < constants.size() ? constants[word] : Shadow();
    whole = is_constant ? whole : tile.shadows->memory.at(offset_of(tile, place));
    value = with_bytes(value, done, piece, shadow_of_bytes(whole, place % word_bytes, piece));
  });
  return value;
}

const Suspicion* suspicion_of(const Tile& tile, uint32_t origin) {
  return origin >= Shadow::variable_limit
             ? &tile.shadows->suspicions[origin - Shadow::variable_limit]
             : nullptr;
}

// An unset value that comes from a branch is that branch's fault.
void report_unset(Tile& tile, uint32_t origin, std::string_view use,
                  std::optional<Stack> stack = {}) {
  const Suspicion* suspicion = suspicion_of(tile, origin);
  if (suspicion != nullptr && suspicion->kind == Suspicion::Kind::decided_branch) {
    use = "decides a branch";
    stack = suspicion->stack;
  }
  const Variable& variable =
      tile.program->marks().variable(suspicion != nullptr ? suspicion->variable : origin);
  const std::string text =
      fmt::format("an uninitialised value {}; it comes from `{}`, declared at {}:{}", use,
                  variable.name, variable.file, variable.line);
  tile.fail({.reason = {.text = text, .kind = text}, .stack = std::move(stack)});
}

// Returns whether the tile may go on.
bool note_decision(Tile& tile, const Op& op, Shadow deciding, std::string_view use) {
  if (!tile.program->marks().is_in_arithmetic(op.address)) {
    report_unset(tile, deciding.origin(), use);
    return false;
  }
  tile.shadows->arithmetic_origin = deciding.origin();
  return true;
}

void report_overrun(Tile& tile, const Op& op, const Marks::Target& target) {
  const Variable& variable = *target.variable;
  const auto offset = static_cast<int32_t>(tile.registers->address_of(op) - target.range.begin);
  const char* unnamed = variable.start != 0 ? "a constant" : "a temporary";
  const std::string kind =
      fmt::format("{} {} {} of {}", op.operation == Operation::load ? "reads" : "writes",
                  counted(op.size, "byte"), offset < 0 ? "before the start" : "past the end",
                  variable.name.empty() ? unnamed : fmt::format("`{}`", variable.name));
  tile.fail({.reason = {.text = fmt::format("{}: it has {}, and the offset is {}", kind,
                                            counted(target.range.size(), "byte"), offset),
                        .kind = kind}});
}

void note_mark(Tile& tile, const Op& op, const Mark& mark) {
  const Registers& registers = *tile.registers;
  RegisterShadows& shadows = tile.shadows->registers;
  const Variable& variable = tile.program->marks().variable(mark.variable);
  // The mark of a variable-length array has the size in its second register.
  const bool has_own_size = op.rs2 != riscv::zero;
  const uint32_t size = has_own_size ? registers.integer(op.rs2) : variable.size;
  const uint32_t start = registers.address_of(op);
  const Shadow unset = Shadow::unset(UINT32_MAX, mark.variable);
  if (mark.kind == MarkKind::unset_register) {
    shadows[op.rd] = unset;
  } else if (mark.kind != MarkKind::unset_memory) {
    shadows[has_own_size ? op.rs1 : op.rd] =
        size < Shadow::size_limit ? Shadow::pointer(mark.variable, start, size) : Shadow();
  } else if (is_writable(tile, start, size)) {
    store_shadow(tile, start, size, unset);
  }
}

// Returns the variable of which the word has unset bits that are no padding; null if there is none.
const rundir::MapSymbol* find_unset_global(const Tile& tile, uint32_t word, uint32_t unset_bits) {
  for (uint32_t byte = 0; byte < word_bytes; ++byte) {
    const rundir::MapSymbol* symbol = find_symbol_at(tile.program->map(), word + byte);
    if (symbol != nullptr &&
        (value_bits_at(symbol->type, word + byte - symbol->address, UnionBits::none) &
         unset_bits >> (8 * byte)) != 0) {
      return symbol;
    }
  }
  return nullptr;
}

// Without a heap, kernels keep structures in arrays of bytes.
bool may_be_padding(const Variable& origin, const rundir::MapSymbol& holder) {
  return origin.has_structure && holder.type.size == 1 && !holder.type.shape.empty();
}

}  // namespace

// A pointer variable that the host has set points wherever the host has chosen.
void Checker::start(Tile& tile) {
  const rundir::KernelFile::Part& writable = tile.program->file().writable;
  tile.shadows = std::make_unique<TileShadows>(writable.bytes.size());
  for (const auto& [address, shadow] : tile.program->marks().stored_pointers()) {
    const size_t offset = offset_of(tile, address);
    if (std::memcmp(tile.memory->readable(offset), &writable.bytes[offset], word_bytes) == 0) {
      tile.shadows->memory.set(offset, shadow);
    }
  }
}

bool Checker::admits_access(Tile& tile, const Op& op) {
  const Shadow pointer = tile.shadows->registers[op.rs1];
  const uint32_t address = tile.registers->address_of(op);
  if (pointer.is_unset()) {
    return note_decision(tile, op, pointer, "decides an address");
  }
  const Marks& marks = tile.program->marks();
  const std::optional<Marks::Target> target = marks.target_of(pointer, address);
  if (!target || holds(target->range, address, op.size)) {
    return true;
  }
  const Range words = {target->range.begin / word_bytes * word_bytes,
                       align_up(target->range.end, word_bytes)};
  const bool is_librarys_load = op.operation == Operation::load && marks.is_in_library(op.address);
  // An atomic operation on a byte is one on its word, which leaves the other bytes as they are.
  if ((is_librarys_load || op.operation == Operation::atomic) && holds(words, address, op.size)) {
    return true;
  }
  // Later versions of picolibc do not align the words of a string.
  if (is_librarys_load && op.size == word_bytes && holds(target->range, address, 1)) {
    return true;
  }
  report_overrun(tile, op, *target);
  return false;
}

bool Checker::admits_branch(Tile& tile, const Op& op) {
  TileShadows& shadows = *tile.shadows;
  if (shadows.watches_steps() || !is_undecided(op, *tile.registers, shadows.registers)) {
    return true;
  }
  const Shadow deciding = first_unset(shadows.registers[op.rs1], shadows.registers[op.rs2]);
  const Marks& marks = tile.program->marks();
  const bool may_be_harmless =
      !marks.is_unoptimised(op.address) && !marks.is_in_arithmetic(op.address);
  std::optional<Join> join = may_be_harmless ? try_both_ways(tile) : std::nullopt;
  if (!join) {
    return note_decision(tile, op, deciding, "decides a branch");
  }
  shadows.join = std::move(*join);
  shadows.join_origin = suspect(tile, Suspicion::Kind::decided_branch, deciding.origin());
  return true;
}

// What an arithmetic function has worked out from an unset value is unset.
bool Checker::admits_jump(Tile& tile, const Op& op) {
  TileShadows& shadows = *tile.shadows;
  const Shadow target = shadows.registers[op.rs1];
  if (target.is_unset() && !note_decision(tile, op, target, "decides where a jump goes")) {
    return false;
  }
  if (shadows.watches_jumps() && op.operation == Operation::jump_to_register &&
      op.rd == discarded_register &&
      !tile.program->marks().is_in_arithmetic(tile.registers->address_of(op))) {
    const Shadow result = Shadow::unset(UINT32_MAX, std::exchange(shadows.arithmetic_origin, 0));
    for (const uint32_t number :
         {riscv::a0, riscv::a0 + 1, riscv::first_float_register + riscv::a0}) {
      shadows.registers[number] = result;
    }
  }
  return true;
}

bool Checker::admits_output(Tile& tile, uint32_t number, uint32_t size, std::string_view use) {
  const Shadow value = shadow_of_bytes(tile.shadows->registers[number], 0, size);
  if (value.is_unset()) {
    report_unset(tile, value.origin(), use);
  }
  return !value.is_unset();
}

void Checker::note_calculation(Tile& tile, const Op& op) {
  const Marks& marks = tile.program->marks();
  RegisterShadows& shadows = tile.shadows->registers;
  if (const Mark& mark = marks.on(tile.op); mark.variable != 0) {
    note_mark(tile, op, mark);
  } else {
    shadows[op.rd] = shadow_of_result(op, *tile.registers, shadows, marks);
  }
}

void Checker::note_load(Tile& tile, const Op& op) {
  const uint32_t address = tile.registers->address_of(op);
  Shadow value = load_shadow(tile, address, std::min<uint32_t>(op.size, word_bytes));
  if (op.size > word_bytes) {
    value = shadow_of_double(value, load_shadow(tile, address + word_bytes, word_bytes));
  }
  tile.shadows->registers[op.rd] = shadow_of_loaded(op, value);
}

void Checker::note_store(Tile& tile, const Op& op, Shadow value) {
  const uint32_t address = tile.registers->address_of(op);
  if (value.is_unset() && !tile.program->file().stack.contains(address)) {
    value = Shadow::unset(value.unset_bits(),
                          suspect(tile, Suspicion::Kind::stored_in_global, value.origin()));
  }
  if (op.size > word_bytes) {
    store_shadow(tile, address, word_bytes, word_of_double(value, 0));
    store_shadow(tile, address + word_bytes, word_bytes, word_of_double(value, 1));
  } else {
    store_shadow(tile, address, op.size, value);
  }
}

void Checker::note_atomic(Tile& tile, const Op& op, uint32_t before, bool stores) {
  RegisterShadows& shadows = tile.shadows->registers;
  Shadow stored = shadows[op.rs2];
  note_load(tile, op);
  if (const std::optional<Operation> operation = operation_of_atomic(op.variant)) {
    const Op on_both{.operation = *operation, .rs1 = 1, .rs2 = 2};
    const Registers operands{.values = {0, before, tile.registers->values[op.rs2]}};
    stored = shadow_of_result(on_both, operands, {Shadow(), shadows[op.rd], stored},
                              tile.program->marks());
  }
  if (stores) {
    note_store(tile, op, stored);
  }
}

// Returns the origin for what comes of the tile's next op.
uint32_t Checker::suspect(Tile& tile, Suspicion::Kind kind, uint32_t origin) {
  const Suspicion* earlier = suspicion_of(tile, origin);
  if (earlier != nullptr && earlier->kind == Suspicion::Kind::decided_branch) {
    return origin;
  }
  const uint32_t variable = earlier != nullptr ? earlier->variable : origin;
  TileShadows& shadows = *tile.shadows;
  const auto [found, is_new] =
      shadows.suspicion_origins.try_emplace({tile.op, tile.registers->integer(riscv::ra), variable},
                                            Shadow::variable_limit + shadows.suspicions.size());
  if (is_new) {
    shadows.suspicions.push_back(
        {.kind = kind, .variable = variable, .stack = stacks_.read(tile, tile.next_op().address)});
  }
  return found->second;
}

void Checker::note_step_done(Tile& tile) {
  TileShadows& shadows = *tile.shadows;
  if (!shadows.watches_steps() || --shadows.join.steps != 0) {
    return;
  }
  const auto joined = [&](Shadow own, uint32_t bits) {
    return (bits & ~own.unset_bits()) != 0
               ? Shadow::unset(bits | own.unset_bits(), shadows.join_origin)
               : own;
  };
  for (const auto [number, bits] : shadows.join.registers) {
    shadows.registers[number] = joined(shadows.registers[number], bits);
  }
  for (const auto [address, bits] : shadows.join.words) {
    const size_t offset = offset_of(tile, address);
    shadows.memory.set(offset, joined(shadows.memory.at(offset), bits));
  }
}

void Checker::check_globals(Tile& tile) {
  const rundir::KernelFile& file = tile.program->file();
  if (tile.shadows->suspicions.empty()) {
    return;
  }
  for (uint32_t word = file.stack.end; word < file.writable.range.end; word += word_bytes) {
    const Shadow shadow = tile.shadows->memory.at(offset_of(tile, word));
    const Suspicion* store = shadow.is_unset() ? suspicion_of(tile, shadow.origin()) : nullptr;
    const rundir::MapSymbol* symbol =
        store != nullptr ? find_unset_global(tile, word, shadow.unset_bits()) : nullptr;
    if (symbol != nullptr &&
        !may_be_padding(tile.program->marks().variable(store->variable), *symbol)) {
      report_unset(tile, shadow.origin(), fmt::format("is left in `{}`", symbol->name),
                   store->stack);
      return;
    }
  }
}

}  // namespace limn::sim
