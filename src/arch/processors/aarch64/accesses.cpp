#include "arch/processors/aarch64/accesses.h"

#include <algorithm>

#include "base/host/element.h"

namespace limn::arch {
namespace {

// `[x1]`, `[x1, #8]`, `[x1, x2, lsl #3]` or `[x1, w2, sxtw]`. Returns nothing for an address that
// needs an SVE register.
std::optional<MemoryOperand> parse_aarch64_address(const Aarch64Operand& operand) {
  const std::string_view text = operand.text.substr(1, operand.text.find(']') - 1);
  const std::vector<std::string_view> parts = split_operands(text);
  const std::optional<int64_t> offset = parts.size() > 1 ? parse_immediate(parts[1]) : 0;
  if (operand.registers.size() != (offset ? 1 : 2)) {
    return std::nullopt;
  }
  MemoryOperand address{.base = operand.registers[0].target, .offset = offset.value_or(0)};
  if (!offset) {
    address.index = operand.registers[1].target;
    address.shift = parse_immediate(text.substr(text.rfind(' ') + 1)).value_or(0);
    if (text.contains("xtw")) {
      address.index_width = text.contains("sxtw") ? IndexWidth::signed_32 : IndexWidth::unsigned_32;
    }
  }
  return address;
}

class Aarch64Accesses {
 public:
  Aarch64Accesses(const Assembly& assembly, std::span<const Aarch64Operand> data,
                  const MemoryOperand& address, Meaning& meaning)
      : assembly_(assembly), data_(data), next_(address), meaning_(meaning) {
    next_.is_store = assembly.starts_with({"st"});
  }

  // Returns false for an instruction that it does not know.
  bool add_all() {
    const std::string_view name = assembly_.mnemonic;
    if (data_.empty()) {
      return false;
    }
    if (std::ranges::any_of(data_, [](const auto& each) { return each.registers.empty(); })) {
      return add_scalable();
    }
    if (data_[0].text.starts_with('{')) {
      add_structures();
    } else if (assembly_.starts_with({"stxr", "stlxr", "stxp", "stlxp"})) {
      add_conditional_store(data_.subspan(1));
    } else if (assembly_.starts_with({"cas"})) {
      add_transfers(data_.first(data_.size() / 2));
      next_.offset = meaning_.accesses[0].offset;
      add_conditional_store(data_.last(data_.size() / 2));
    } else if (is_atomic(name.substr(2)) || name.starts_with("swp")) {
      add_atomic();
    } else if (is_transfer(name.substr(2)) && (name.starts_with("ld") || next_.is_store)) {
      add_transfers(data_);
    } else {
      return false;
    }
    return true;
  }

 private:
  static bool starts_with_any(std::string_view text, Words words) {
    return std::ranges::any_of(words, [&](auto word) { return text.starts_with(word); });
  }

  // These two take what follows `ld` or `st`.
  static bool is_atomic(std::string_view rest) {
    return starts_with_any(rest, {"add", "clr", "eor", "set", "smax", "smin", "umax", "umin"});
  }
  static bool is_transfer(std::string_view rest) {
    return !rest.starts_with("ra") &&
           starts_with_any(rest, {"r", "ur", "tr", "p", "np", "ar", "apr", "apur", "lr", "lur",
                                  "xr", "xp", "ax"});
  }

  // An integer register may be wider than the access, whose size is then at the mnemonic's end.
  uint16_t size_for(const RegisterOperand& data) const {
    const std::string_view name = assembly_.mnemonic;
    if (name.ends_with("sw")) {
      return sizeof(uint32_t);
    }
    if (name.ends_with('b') || name.ends_with('h')) {
      return name.ends_with('b') ? 1 : 2;
    }
    return data.size;
  }

  void add(uint16_t size, const std::optional<RegisterOperand>& data) {
    const bool is_lost = data && !next_.is_store && data->target->kind == Register::Kind::zero;
    next_.size = size;
    next_.data = is_lost ? std::nullopt : data;
    meaning_.accesses.push_back(next_);
    next_.offset += size;
  }

  void add_transfers(std::span<const Aarch64Operand> operands) {
    for (const Aarch64Operand& each : operands) {
      add(size_for(each.registers[0]), each.registers[0]);
    }
  }

  void add_conditional_store(std::span<const Aarch64Operand> operands) {
    next_.is_store = true;
    next_.is_vague = true;
    add(operands.empty() ? 1 : operands.size() * size_for(operands[0].registers[0]), std::nullopt);
  }

  void add_atomic() {
    const RegisterOperand& source = data_[0].registers[0];
    const int64_t offset = next_.offset;
    next_.is_store = false;
    add(size_for(source), data_.size() > 1 ? std::optional(data_[1].registers[0]) : std::nullopt);
    next_.is_store = true;
    next_.offset = offset;
    add(size_for(source), assembly_.starts_with({"swp"}) ? std::optional(source) : std::nullopt);
  }

  // `ld1` fills one register after the other. `ld2` to `ld4` deal the elements out among them. With
  // a lane, or as `ld1r`, each register gets one element.
  void add_structures() {
    const std::vector<RegisterOperand>& registers = data_[0].registers;
    const bool is_repeated = assembly_.mnemonic.ends_with('r');
    const bool is_dealt = is_repeated || !assembly_.mnemonic.ends_with('1');
    const uint16_t piece = is_dealt ? size_of(registers[0].format.type) : registers[0].size;
    for (size_t offset = 0; offset < (is_repeated ? piece : registers[0].size); offset += piece) {
      for (RegisterOperand each : registers) {
        each.first_byte += offset;
        each.size = piece;
        add(piece, each);
      }
    }
  }

  // SVE's vectors have 16 to 256 bytes, and a predicate chooses among their lanes. An offset counts
  // whole vectors.
  bool add_scalable() {
    constexpr int64_t longest = 256;
    constexpr int64_t farthest = 32;
    if (!assembly_.starts_with({"ld", "st"}) || std::abs(next_.offset) > farthest) {
      return false;
    }
    const int64_t count = std::ranges::count(data_[0].text, ',') + 1;
    const int64_t end = std::max<int64_t>(next_.offset + count, 0) * longest;
    next_.offset = std::min<int64_t>(next_.offset, 0) * longest;
    next_.is_vague = true;
    add(end - next_.offset, std::nullopt);
    return !data_[0].text.contains('-');
  }

  const Assembly& assembly_;
  std::span<const Aarch64Operand> data_;  // The operands before the address.
  MemoryOperand next_;
  Meaning& meaning_;
};

// `dc zva` clears the block around an address. A block has at most 2 KiB.
void add_block_clearing(const Aarch64Operand& operand, Meaning& meaning) {
  constexpr uint16_t largest_block = 2048;
  meaning.accesses.push_back({.is_store = true,
                              .base = operand.registers[0].target,
                              .offset = -largest_block,
                              .size = 2 * largest_block,
                              .is_vague = true});
}

}  // namespace

void add_aarch64_accesses(const Assembly& assembly, std::span<const Aarch64Operand> operands,
                          const Disassembly& disassembly, Meaning& meaning) {
  if (assembly.mnemonic == "dc" && operands.size() == 2 && operands[0].text.ends_with("zva") &&
      !operands[1].registers.empty()) {
    add_block_clearing(operands[1], meaning);
    return;
  }
  const auto bracketed = std::ranges::find_if(operands, &Aarch64Operand::is_address);
  if (bracketed == operands.end()) {
    // A literal's address is a bare number.
    const bool is_literal = assembly.starts_with({"ldr"}) && operands.size() == 2;
    if (const auto literal = is_literal ? parse_immediate(operands[1].text) : std::nullopt) {
      Aarch64Accesses(assembly, operands.first(1), {.offset = *literal}, meaning).add_all();
    }
    return;
  }
  if (assembly.starts_with({"prf", "rprf"})) {
    return;
  }
  const std::optional<MemoryOperand> address = parse_aarch64_address(*bracketed);
  const std::span data(operands.begin(), bracketed);
  if (!address || !Aarch64Accesses(assembly, data, *address, meaning).add_all()) {
    meaning.accesses.clear();
    meaning.may_store_anywhere = disassembly.may_store || !assembly.starts_with({"ld"});
  }
  if (address && (bracketed->text.ends_with('!') || bracketed + 1 != operands.end())) {
    meaning.add_write({.target = address->base, .size = sizeof(uint64_t)});
  }
}

}  // namespace limn::arch
