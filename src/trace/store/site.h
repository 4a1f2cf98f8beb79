#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/core/source_location.h"
#include "base/host/tiles.h"
#include "trace/store/record.h"

// A trace is mostly the same few instructions over and over. A *site* has all that stays the same
// each time: the address, the text, the source and the kinds of operand. A *step* is then a site
// and a few values.
namespace limn::trace {

// A place on the grid. An import does not know the grid's width until its end.
struct TileId {
  uint16_t y = 0;
  uint16_t x = 0;

  static TileId of(uint32_t packed) {
    return {.y = static_cast<uint16_t>(packed >> 16), .x = static_cast<uint16_t>(packed)};
  }
  uint32_t packed() const { return uint32_t{y} << 16 | x; }
  TileRect rect() const { return {.x = x, .y = y, .width = 1, .height = 1}; }

  auto operator<=>(const TileId&) const = default;
};

// This register always reads as 0.
constexpr RegisterId zero_register = 0;

// A handler has no id, so its task is this plus its index.
constexpr uint64_t first_handler_task = uint64_t{1} << 32;

constexpr uint64_t low_bytes(uint64_t value, size_t size) {
  return size >= sizeof value ? value : value & ((uint64_t{1} << (8 * size)) - 1);
}

// One operand of a site, without its value.
struct Slot {
  // Where a step gets the value from. Traces store these numbers.
  enum class Source : uint8_t {
    stored,
    unknown,
    // The value is that of the register `name`: after the instruction for a load or a receive, and
    // before it for the rest.
    replayed,
    constant,
  };

  Operand::Kind kind = Operand::Kind::read;
  Source source = Source::stored;
  uint8_t size = 0;
  arch::Format format;
  bool is_address = false;  // It is a read that only locates a load or a store.
  // The catalog works out these two, so that no step has to.
  bool may_be_boxed = false;  // It is a double, from a register that may hold a boxed single.
  bool gives_float = false;   // It writes, stores or sends one float or several.
  RegisterId name = zero_register;
  // An access is at this register plus the index and `offset`. Without one, its address is stored.
  std::optional<RegisterId> base;
  RegisterId index = zero_register;
  uint8_t index_shift = 0;
  arch::IndexWidth index_width = arch::IndexWidth::whole;
  uint8_t first_byte = 0;  // Where the value of an access is within the register `name`.

  // It has a bit for each byte of a register's word that the instruction does not read, or keeps.
  uint8_t unused_bytes = 0;
  uint8_t position = 0;  // Where its first used byte is in an operand of several words.
  uint8_t terms = 0;     // Which terms of the site's operation it belongs to.
  // If this is not 0, the access touches some or none of so many bytes, and has no size of its own.
  uint16_t reach = 0;
  int64_t offset = 0;
  uint64_t constant = 0;

  bool is_register() const { return trace::is_register(kind); }
  bool is_memory() const { return kind == Operand::Kind::load || kind == Operand::Kind::store; }
  bool is_message() const { return trace::is_message(kind); }
  bool comes_in() const { return kind == Operand::Kind::load || kind == Operand::Kind::receive; }
  bool goes_out() const {
    using enum Operand::Kind;
    return kind == write || kind == store || kind == send;
  }
  bool stores_address() const { return !is_register() && !base; }
};

using arch::Flow;

struct SourcePlace {
  std::vector<SourceLocation> frames;  // The innermost first; the last is the real function's.
  std::string_view line_text;          // The text of the innermost frame's line.
};

struct Site {
  // These are the bits of `marks`. Each comment speaks of the instruction.
  enum Mark : uint32_t {
    follows_trap = 1 << 0,
    starts_task = 1 << 1,    // Its first stored value is the task.
    has_faulted = 1 << 2,    // It did not complete.
    starts_thread = 1 << 3,  // The core's last thread has ended.
    is_copy = 1 << 4,        // It moves a value from one register to another.
    reads_counter = 1 << 5,
    is_system_call = 1 << 6,
    starts_function = 1 << 7,     // It was the first of its function to get a site.
    hides_writes = 1 << 8,        // It may write any register.
    hides_equal_writes = 1 << 9,  // It may write any register with the value that it has.
    lists_all_results = 1 << 10,  // The log itself names all that it writes.
    hides_stores = 1 << 11,       // It may store anywhere.
    has_trap_address = 1 << 12,   // Its first stored value after any task is that address.
  };

  uint32_t id = 0;
  Address address = 0;
  uint8_t size = 0;  // In bytes; 0 if it is unknown.
  uint8_t address_size = 8;
  Flow flow = Flow::unknown;
  uint32_t marks = 0;
  std::optional<uint32_t> bits;  // The encoding, as the log has it.
  std::string_view text;
  std::string_view cause;  // Why it has faulted, or why the trap before it came.
  arch::Operation operation = arch::Operation::other;
  int64_t constant = 0;  // The value of a term that no slot has.
  const SourcePlace* place = nullptr;
  std::vector<Slot> slots;  // States, then reads, then accesses and messages, then writes.

  // For each stored value: its size if its bytes are stored as they are, or 0 for a difference.
  std::vector<uint8_t> columns;
  size_t plain_reads = 0;  // How many slots at the start only read what is known already.

  static constexpr uint32_t mark_if(bool applies, Mark mark) {
    return applies ? uint32_t{mark} : 0;
  }

  bool has(Mark mark) const { return (marks & mark) != 0; }
  std::string_view function() const {
    return place->frames.empty() ? "" : place->frames.back().function;
  }
};

// What holds for a whole trace.
struct Properties {
  const arch::Processor* processor = &arch::unknown();
  bool has_time = true;  // Without time, a step's time is its number, which orders no tiles.
  bool has_shared_memory = false;

  bool operator==(const Properties&) const = default;
};

// A message's address is its peer, and how many went that way before it.
constexpr Address message_address(TileId peer, uint32_t sequence) {
  return uint64_t{peer.y} << 48 | uint64_t{peer.x} << 32 | sequence;
}

constexpr uint32_t sequence_of(Address message) {
  return static_cast<uint32_t>(message);
}

inline TileId peer_of(Address message) {
  return TileId::of(message >> 32);
}

}  // namespace limn::trace
