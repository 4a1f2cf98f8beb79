#include "sim/checks/trial.h"

#include "sim/core/integer.h"
#include "sim/tile_memory.h"

namespace limn::sim {
namespace {

constexpr size_t most_moves = 100;
constexpr size_t most_nested_branches = 3;
// Nested branches multiply the work, so all of it has a limit too.
constexpr size_t most_moves_in_all = 4000;

struct Word {
  uint32_t value = 0;
  Shadow shadow;
};

// One way that the tile may go.
struct Way {
  // Returns what must be the same for two ways to have met.
  std::pair<uint32_t, uint64_t> position() const { return {op, registers.values[riscv::sp]}; }

  uint32_t op = 0;
  uint64_t steps = 0;
  Registers registers;
  RegisterShadows shadows;
  std::map<uint32_t, Word> stored;  // By their addresses.
};

class Trial {
 public:
  explicit Trial(const Tile& tile) : tile_(tile), code_(tile.program->code()) {}

  // Takes the way from an undecided branch to the join, where all that differs becomes unset.
  bool pass_branch(Way& way, size_t depth) {
    const Op& branch = code_[way.op];
    if (depth == most_nested_branches || branch.target == no_op) {
      return false;
    }
    ++way.steps;
    std::array<Way, 2> starts = {way, way};
    const bool jumps = is_taken(branch.operation, way.registers.integer(branch.rs1),
                                way.registers.integer(branch.rs2));
    starts[jumps ? 0 : 1].op = branch.target;
    starts[jumps ? 1 : 0].op = code_.index_after(way.op);
    if (!move_until_they_meet(starts, depth) || !compare(starts[0], starts[1])) {
      return false;
    }
    way = std::move(starts[0]);
    return true;
  }

 private:
  // The two take turns, so that they meet at the nearest place.
  bool move_until_they_meet(std::array<Way, 2>& starts, size_t depth) {
    std::array<Way, 2> ways = starts;
    std::array<std::vector<std::pair<uint32_t, uint64_t>>, 2> trails;
    std::array<bool, 2> can_move = {true, true};
    for (size_t turn = 0; turn < 2 * most_moves; ++turn) {
      const size_t own = turn % 2;
      const size_t other = 1 - own;
      if (!can_move[own]) {
        continue;
      }
      const auto met = std::ranges::find(trails[other], ways[own].position());
      if (met != trails[other].end()) {
        return repeat(starts[own], trails[own].size(), depth) &&
               repeat(starts[other], met - trails[other].begin(), depth);
      }
      trails[own].push_back(ways[own].position());
      can_move[own] = move(ways[own], depth);
    }
    return false;
  }

  bool repeat(Way& way, size_t moves, size_t depth) {
    for (; moves != 0; --moves) {
      if (!move(way, depth)) {
        return false;
      }
    }
    return true;
  }

  // Runs one op, or a whole undecided branch. Returns false for one that others could notice.
  bool move(Way& way, size_t depth) {
    const Op& op = code_[way.op];
    if (++moves_ > most_moves_in_all) {
      return false;
    }
    if (is_branch(op.operation) && is_undecided(op, way.registers, way.shadows)) {
      return pass_branch(way, depth + 1);
    }
    const uint32_t next = run(op, way);
    way.op = next;
    ++way.steps;
    return next != no_op;
  }

  // Returns the next op.
  uint32_t run(const Op& op, Way& way) const {
    const uint32_t a = way.registers.integer(op.rs1);
    const bool is_known = !way.shadows[op.rs1].is_unset();
    if (is_branch(op.operation)) {
      const bool jumps = is_taken(op.operation, a, way.registers.integer(op.rs2));
      return jumps ? op.target : code_.index_after(way.op);
    }
    if (op.operation == Operation::jump && op.rd == discarded_register) {
      return op.target;
    }
    if (op.operation == Operation::jump_to_register && op.rd == discarded_register && is_known) {
      return code_.index_at(way.registers.address_of(op));
    }
    const bool is_access = op.operation == Operation::load || op.operation == Operation::store;
    const bool is_done = is_access ? is_known && access(op, way) : calculate(op, way);
    return is_done ? code_.index_after(way.op) : no_op;
  }

  bool calculate(const Op& op, Way& way) const {
    std::optional<uint64_t> result;
    if (is_integer(op.operation)) {
      result = calculate_integer(op.operation, way.registers.integer(op.rs1),
                                 way.registers.second_operand(op));
    } else if (is_float(op.operation)) {
      result = calculate_float(op, way.registers);
    }
    if (result) {
      way.shadows[op.rd] = shadow_of_result(op, way.registers, way.shadows, tile_.program->marks());
      way.registers.values[op.rd] = *result;
    }
    return result.has_value();
  }

  std::optional<Word> word_at(const Way& way, uint32_t address) const {
    if (const auto found = way.stored.find(address); found != way.stored.end()) {
      return found->second;
    }
    const std::optional<uint64_t> value = read_memory(tile_, address, sizeof(uint32_t));
    if (!value) {
      return std::nullopt;
    }
    const bool has_shadow = is_writable(tile_, address, sizeof(uint32_t));
    return Word{
        .value = static_cast<uint32_t>(*value),
        .shadow = has_shadow ? tile_.shadows->memory.at(offset_of(tile_, address)) : Shadow()};
  }

  bool access(const Op& op, Way& way) const {
    const uint32_t address = way.registers.address_of(op);
    const uint32_t first = address % sizeof(uint32_t);
    const uint32_t size = std::min<uint32_t>(op.size, sizeof(uint32_t));
    uint64_t value = op.operation == Operation::store ? way.registers.values[op.rs2] : 0;
    Shadow loaded;
    for (uint32_t done = 0; done < op.size; done += size) {
      std::optional<Word> word = word_at(way, address - first + done);
      if (!word || address % size != 0) {
        return false;
      }
      uint8_t* in_word = reinterpret_cast<uint8_t*>(&word->value) + first;
      uint8_t* in_register = &low_bytes_of(value, op.size)[done];
      if (op.operation == Operation::store) {
        std::memcpy(in_word, in_register, size);
        const Shadow whole = way.shadows[op.rs2];
        word->shadow = with_bytes(word->shadow, first, size,
                                  op.size > size ? word_of_double(whole, done / size) : whole);
        way.stored[address - first + done] = *word;
      } else {
        std::memcpy(in_register, in_word, size);
        loaded = done != 0 ? shadow_of_double(loaded, word->shadow)
                           : shadow_of_bytes(word->shadow, first, size);
      }
    }
    way.registers.values[op.rd] = extend_loaded(op, value);
    way.shadows[op.rd] = shadow_of_loaded(op, loaded);
    return true;
  }

  // Makes what differs unset in `own`. Returns false if that is more than registers and the stack.
  bool compare(Way& own, const Way& other) const {
    const auto spoil = [](Shadow& shadow, Shadow others, uint32_t differing) {
      const uint32_t bits = differing | (others.unset_bits() & ~shadow.unset_bits());
      shadow = bits != 0 ? Shadow::unset(bits | shadow.unset_bits(), 1) : shadow;
      return bits;
    };
    for (uint32_t number = 0; number < discarded_register; ++number) {
      const uint64_t differing = own.registers.values[number] ^ other.registers.values[number];
      spoil(own.shadows[number], other.shadows[number],
            static_cast<uint32_t>(differing | differing >> 32));
    }
    for (const auto& [address, word] : other.stored) {
      own.stored.try_emplace(address, word_at(own, address).value_or(word));
    }
    for (auto& [address, word] : own.stored) {
      const Word others = word_at(other, address).value_or(word);
      const uint32_t bits = spoil(word.shadow, others.shadow, word.value ^ others.value);
      if (bits != 0 && !tile_.program->file().stack.contains(address)) {
        return false;
      }
    }
    return true;
  }

  const Tile& tile_;
  const Code& code_;
  size_t moves_ = 0;
};

}  // namespace

std::optional<Join> try_both_ways(const Tile& tile) {
  Way way{.op = tile.op, .registers = *tile.registers, .shadows = tile.shadows->registers};
  if (!Trial(tile).pass_branch(way, 0)) {
    return std::nullopt;
  }
  Join join{.steps = way.steps};
  for (uint32_t number = 0; number < discarded_register; ++number) {
    if (way.shadows[number].is_unset()) {
      join.registers.push_back({.place = number, .bits = way.shadows[number].unset_bits()});
    }
  }
  for (const auto& [address, word] : way.stored) {
    if (word.shadow.is_unset() && is_writable(tile, address, sizeof(uint32_t))) {
      join.words.push_back({.place = address, .bits = word.shadow.unset_bits()});
    }
  }
  return join;
}

}  // namespace limn::sim
