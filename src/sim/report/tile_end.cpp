#include "sim/report/tile_end.h"

#include "print/buffer_image.h"
#include "rundir/hash.h"
#include "sim/checks/value_bits.h"
#include "sim/report/fault_text.h"
#include "sim/tile_memory.h"
#include "trace/store/numbers.h"

namespace limn::sim {
namespace {

using rundir::TileState;

// An idle tile has done all that it was given.
TileState state_of(const Tile& tile) {
  using enum Tile::State;
  if (tile.state == faulted) {
    return TileState::faulted;
  }
  if (tile.state == ready || tile.state == choosing || tile.state == at_limit) {
    return TileState::running;
  }
  return tile.is_waiting() ? TileState::waiting : TileState::finished;
}

// A kernel can write over its buffer's header, which is then replaced.
std::string copy_prints(const Tile& tile, const rundir::GridSettings& grid) {
  limn_print_buffer header;
  tile.prints.read(0, {reinterpret_cast<uint8_t*>(&header), sizeof header});
  const limn_word capacity = grid.print_buffer / sizeof(limn_word);
  size_t used = std::min(header.used, header.capacity);
  if (!print::has_sound_header(header) || header.owner != tile.index + 1 ||
      header.capacity > capacity) {
    header = {.flags = LIMN_DETAIL_WAS_OVERWRITTEN, .owner = tile.index + 1};
    limn_detail_write_header(&header, capacity);
    used = capacity;
  }
  std::string bytes(text_of<limn_print_buffer>({&header, 1}));
  bytes.resize(LIMN_PRINT_BUFFER_BYTES(used * print::word_size));
  tile.prints.read(sizeof header, {reinterpret_cast<uint8_t*>(&bytes[sizeof header]),
                                   bytes.size() - sizeof header});
  return bytes;
}

// Padding may be copied from the stack, where it depends on what ran before.
uint64_t digest_of(const Tile& tile, const rundir::MapSymbol& symbol) {
  const uint64_t size = symbol.type.whole_size();
  if (size > UINT32_MAX || !is_writable(tile, symbol.address, size)) {
    return 0;
  }
  std::vector<uint8_t> bytes(size);
  tile.memory->read(offset_of(tile, symbol.address), bytes);
  for (size_t offset = 0; !symbol.type.members.empty() && offset < size; ++offset) {
    bytes[offset] &= value_bits_at(symbol.type, offset, UnionBits::of_any_member);
  }
  return rundir::hash_bytes(bytes);
}

std::vector<uint64_t> digest_variables(const Tile& tile) {
  std::vector<uint64_t> digests;
  for (const rundir::MapSymbol& symbol : tile.program->map().symbols) {
    digests.push_back(digest_of(tile, symbol));
  }
  return tile.history->is_watched
             ? digests
             : std::vector{rundir::hash_bytes(as_bytes(text_of<uint64_t>(digests)))};
}

// Passes each member to `transfer`, which writes it or reads it. The sections that most tiles lack
// take one byte.
template <typename Transfer>
void transfer_end(TileEnd& end, Transfer transfer) {
  const auto each = [&](auto&... members) { (transfer(members), ...); };
  const auto list = [&](auto& items, auto transfer_item) {
    size_t count = items.size();
    transfer(count);
    items.resize(count);
    std::ranges::for_each(items, transfer_item);
  };
  each(end.index, end.state, end.steps, end.waited, end.unreceived_words, end.prints);
  list(end.held_back, each);
  list(end.variable_digests, each);
  if (end.state != TileState::finished) {
    each(end.reason.text, end.reason.kind, end.stack.omitted, end.is_stack_earlier,
         end.is_at_breakpoint, end.is_sending, end.direction);
    list(end.stack.addresses, each);
  }
  if (end.unreceived_words != 0) {
    each(end.oldest_word.direction, end.oldest_word.time, end.oldest_word.sent_from);
  }
  each(end.has_history);
  if (end.has_history) {
    each(end.history.starts_digest);
    std::ranges::for_each(end.history.sent_digests, each);
    std::ranges::for_each(end.history.received_digests, each);
    list(end.history.starts, [&](History::Start& start) { each(start.task, start.time); });
  }
}

}  // namespace

TileEnd describe_end(const Tile& tile, const Fabric& fabric, StackReader& stacks) {
  TileEnd end{.index = tile.index,
              .state = state_of(tile),
              .steps = tile.steps,
              .waited = tile.waited,
              .is_at_breakpoint =
                  tile.state == Tile::State::faulted && tile.fault.kind == Fault::Kind::breakpoint,
              .is_sending = tile.state == Tile::State::sending,
              .direction = tile.direction};
  if (end.state != TileState::finished) {
    end.reason = explain_tile(tile);
  }
  if (tile.finding != nullptr && tile.finding->stack) {
    end.stack = *tile.finding->stack;
    end.is_stack_earlier = true;
  } else if (end.state != TileState::finished && tile.has_started()) {
    end.stack = stacks.read(tile, tile.next_op().address);
  }
  const Arrivals arrivals = fabric.arrivals_at(tile);
  for (uint32_t direction = 0; direction < direction_count; ++direction) {
    end.unreceived_words += fabric.count_queued(tile, direction);
    if (arrivals[direction] < end.oldest_word.time) {
      end.oldest_word = {direction, arrivals[direction],
                         fabric.first_queued(tile, direction).sent_from};
    }
  }
  std::ranges::copy(tile.tasks.held_back(arrivals), std::back_inserter(end.held_back));
  if (tile.prints.exists()) {
    end.prints = copy_prints(tile, fabric.settings());
  }
  if (tile.history != nullptr) {
    end.has_history = true;
    end.history = *tile.history;
    end.variable_digests = digest_variables(tile);
  }
  return end;
}

void write_tile_end(TileEnd end, Sink& out) {
  std::string bytes;
  transfer_end(end, [&]<typename Member>(const Member& member) {
    if constexpr (std::is_same_v<Member, std::string>) {
      trace::append_number(bytes, member.size());
      bytes += member;
    } else {
      trace::append_number(bytes, static_cast<uint64_t>(member));
    }
  });
  out.write(bytes);
}

std::optional<TileEnd> TileEnds::next() {
  if (cursor_.at_end()) {
    return std::nullopt;
  }
  TileEnd end;
  transfer_end(end, [&]<typename Member>(Member& member) {
    if constexpr (std::is_same_v<Member, std::string>) {
      member = as_text(cursor_.bytes(cursor_.uleb()));
    } else {
      member = static_cast<Member>(cursor_.uleb());
    }
  });
  return end;
}

}  // namespace limn::sim
