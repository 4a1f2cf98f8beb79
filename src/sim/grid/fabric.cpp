#include "sim/grid/fabric.h"

namespace limn::sim {
namespace {

// A tile that was woken gets a short turn before all others, in which it can pass its word on. A
// wave of words then reaches the other threads before the long work that follows it is done.
constexpr uint32_t short_turn = 128;
constexpr uint32_t long_turn = 4096;
// A tile goes first, while its memory is in the cache, until it has done this much. Then it goes
// last, so that a busy few cannot starve the rest.
constexpr int32_t full_allowance = 1 << 18;

bool has_neighbour(Tile& tile, uint32_t direction, Fault::Kind otherwise) {
  const bool is_there = (tile.neighbours >> direction & 1) != 0;
  if (!is_there) {
    tile.fail(direction < direction_count ? otherwise : Fault::Kind::bad_direction, direction);
  }
  return is_there;
}

uint8_t neighbours_of(const rundir::Grid& grid, uint32_t tile) {
  const rundir::GridSettings& settings = grid.settings();
  const TileRect place = rect_of_tile(tile, settings.width);
  const std::array<bool, direction_count> is_on_grid = {place.y > 0, place.x + 1 < settings.width,
                                                        place.y + 1 < settings.height, place.x > 0};
  uint8_t neighbours = 0;
  for (uint32_t direction = 0; direction < direction_count; ++direction) {
    if (is_on_grid[direction] &&
        grid.kernel_on(neighbour_of(tile, direction, settings.width)) != rundir::Grid::no_kernel) {
      neighbours |= 1 << direction;
    }
  }
  return neighbours;
}

}  // namespace

Fabric::Fabric(const rundir::Grid& grid, Range tiles, std::optional<uint64_t> jitter)
    : settings_(grid.settings()),
      jitter_(jitter),
      first_tile_(tiles.begin),
      tiles_(tiles.size()),
      queues_((tiles.size() + (2 * size_t{settings_.width})) * direction_count) {
  for (uint32_t index = first_tile_; Tile & tile : tiles_) {
    tile.index = index++;
    if (grid.kernel_on(tile.index) != rundir::Grid::no_kernel) {
      tile.state = Tile::State::ready;
      tile.neighbours = neighbours_of(grid, tile.index);
      tile.allowance = full_allowance;
      ready_.push_back(&tile);
    }
  }
}

inline Tile* Fabric::find_tile(uint32_t index) {
  return index - first_tile_ < tiles_.size() ? &tiles_[index - first_tile_] : nullptr;
}

inline size_t Fabric::queue_number(uint32_t tile, uint32_t direction) const {
  return (size_t{tile + settings_.width - first_tile_} * direction_count) + direction;
}

Fabric::Turn Fabric::take_turn() {
  std::deque<Tile*>& line = woken_.empty() ? ready_ : woken_;
  const Turn turn{.tile = line.front(), .steps = woken_.empty() ? long_turn : short_turn};
  line.pop_front();
  return turn;
}

void Fabric::end_turn(Tile& tile, uint32_t work) {
  tile.allowance -= static_cast<int32_t>(work);
  if (tile.state == Tile::State::ready && tile.allowance > 0) {
    ready_.push_front(&tile);
  } else if (tile.state == Tile::State::ready) {
    wake(tile);
  }
}

void Fabric::wake(Tile& tile) {
  if (tile.state == Tile::State::choosing) {
    choosing_.erase({tile.next_start, tile.index});
  }
  tile.state = Tile::State::ready;
  if (tile.allowance > 0) {
    woken_.push_back(&tile);
  } else {
    tile.allowance = full_allowance;
    ready_.push_back(&tile);
  }
}

inline void Fabric::note_word(Tile& receiver, uint32_t direction) {
  using enum Tile::State;
  if (receiver.state == idle || receiver.state == choosing ||
      (receiver.state == receiving && receiver.direction == direction)) {
    wake(receiver);
  }
}

inline void Fabric::note_room(Tile& sender, uint32_t direction) {
  if (sender.state == Tile::State::sending && sender.direction == direction) {
    wake(sender);
  }
}

// Takes the place after the queue's last word. There must be room.
inline QueuedWord& Fabric::next_place(Queue& queue) {
  const uint32_t depth = settings_.queue_depth;
  if (queue.words == nullptr) [[unlikely]] {
    queue.words = static_cast<QueuedWord*>(arena_.allocate(depth * sizeof(QueuedWord)));
    if (queue.words == nullptr) {
      throw std::bad_alloc();
    }
  }
  const uint32_t place = queue.first + queue.count++;
  return queue.words[place < depth ? place : place - depth];
}

inline void Fabric::remove_first(Queue& queue, uint64_t time) const {
  queue.words[queue.first].time = time;
  queue.first = queue.first + 1 < settings_.queue_depth ? queue.first + 1 : 0;
  --queue.count;
}

// The seed also chooses how long the delays are, so that a few seeds find both the races that are
// close and those that need one word to be very late.
inline uint64_t Fabric::delay_of(const Tile& tile, uint32_t direction) const {
  constexpr std::array<uint64_t, 4> delay_limits = {16, 256, 65536, 4096};
  if (!jitter_) {
    return settings_.link_latency;
  }
  const uint64_t link = (uint64_t{tile.index} * direction_count) + direction;
  const uint64_t random = digest_with(digest_with(digest_with(0, *jitter_), link), tile.steps);
  return settings_.link_latency + ((random >> 32) % delay_limits[*jitter_ % delay_limits.size()]);
}

bool Fabric::send(Tile& tile, uint32_t direction, uint32_t word) {
  if (!has_neighbour(tile, direction, Fault::Kind::no_receiver)) {
    return false;
  }
  const uint32_t other = neighbour_of(tile.index, direction, settings_.width);
  Queue& queue = queues_[queue_number(other, opposite(direction))];
  if (queue.count == settings_.queue_depth) {
    tile.state = Tile::State::sending;
    tile.direction = direction;
    return false;
  }
  QueuedWord& place = next_place(queue);
  tile.wait_until(place.time);
  queue.last_arrival = std::max(queue.last_arrival, tile.time() + delay_of(tile, direction));
  place = {.time = queue.last_arrival, .value = word, .sent_from = tile.next_op().address};
  if (tile.history != nullptr) {
    tile.history->sent_digests[direction] =
        digest_with(tile.history->sent_digests[direction], word);
  }
  if (Tile* receiver = find_tile(other)) {
    note_word(*receiver, opposite(direction));
  } else {
    letters_.push_back({other, static_cast<uint16_t>(opposite(direction)), 1, place});
  }
  return true;
}

std::optional<uint32_t> Fabric::receive(Tile& tile, uint32_t direction) {
  if (!has_neighbour(tile, direction, Fault::Kind::no_sender)) {
    return std::nullopt;
  }
  Queue& queue = queues_[queue_number(tile.index, direction)];
  if (queue.count == 0) {
    tile.state = Tile::State::receiving;
    tile.direction = direction;
    return std::nullopt;
  }
  const QueuedWord word = queue.words[queue.first];
  tile.wait_until(word.time);
  const uint64_t done = tile.time() + 1;
  remove_first(queue, done);
  tile.tasks.note_word_received();
  if (tile.history != nullptr) {
    uint64_t& digest = tile.history->received_digests[direction];
    digest = digest_with(digest, word.value);
  }
  const uint32_t other = neighbour_of(tile.index, direction, settings_.width);
  if (Tile* sender = find_tile(other)) {
    note_room(*sender, opposite(direction));
  } else {
    letters_.push_back({other, static_cast<uint16_t>(opposite(direction)), 0, {.time = done}});
  }
  return word.value;
}

void Fabric::deliver(const Letter& letter) {
  Tile& tile = tiles_[letter.tile - first_tile_];
  if (letter.has_word != 0) {
    next_place(queues_[queue_number(tile.index, letter.direction)]) = letter.word;
    note_word(tile, letter.direction);
    return;
  }
  const uint32_t other = neighbour_of(tile.index, letter.direction, settings_.width);
  remove_first(queues_[queue_number(other, opposite(letter.direction))], letter.word.time);
  note_room(tile, letter.direction);
}

uint32_t Fabric::count_queued(const Tile& tile, uint32_t direction) const {
  return queues_[queue_number(tile.index, direction)].count;
}

const QueuedWord& Fabric::first_queued(const Tile& tile, uint32_t direction) const {
  const Queue& queue = queues_[queue_number(tile.index, direction)];
  return queue.words[queue.first];
}

Arrivals Fabric::arrivals_at(const Tile& tile) const {
  Arrivals arrivals{};
  for (uint32_t direction = 0; direction < direction_count; ++direction) {
    arrivals[direction] =
        count_queued(tile, direction) != 0 ? first_queued(tile, direction).time : never;
  }
  return arrivals;
}

// A neighbour sends nothing before its own time, or before the horizon.
bool Fabric::is_certain(const Tile& tile, const Tasks::Choice& choice, const Arrivals& arrivals) {
  for (uint32_t direction = 0; direction < direction_count; ++direction) {
    if (((choice.rival_directions & tile.neighbours) >> direction & 1) == 0 ||
        arrivals[direction] != never) {
      continue;
    }
    const Tile* other = find_tile(neighbour_of(tile.index, direction, settings_.width));
    const uint64_t next_send = std::max(horizon_, other != nullptr ? other->time() : 0);
    if (next_send + settings_.link_latency <= choice.rivals_until &&
        (other == nullptr || !other->has_ended())) {
      return false;
    }
  }
  return true;
}

std::optional<Address> Fabric::start_next_task(Tile& tile) {
  const Arrivals arrivals = arrivals_at(tile);
  const std::optional<Tasks::Choice> choice = tile.tasks.choose(tile.time(), arrivals);
  if (!choice) {
    const bool may_wake = (tile.tasks.handled_directions() & tile.neighbours) != 0;
    tile.state = may_wake ? Tile::State::idle : Tile::State::finished;
    return std::nullopt;
  }
  if (!is_certain(tile, *choice, arrivals)) {
    tile.state = Tile::State::choosing;
    tile.next_start = choice->start;
    choosing_.emplace(tile.next_start, tile.index);
    return std::nullopt;
  }
  tile.wait_until(choice->start);
  if (tile.history != nullptr) {
    tile.history->note_start({.task = choice->task, .time = choice->start});
  }
  return tile.tasks.start(*choice);
}

// A letter wakes its tile no earlier than when it was written.
uint64_t Fabric::earliest_action() const {
  uint64_t earliest = earliest_choice();
  for (const std::deque<Tile*>* line : {&woken_, &ready_}) {
    for (const Tile* tile : *line) {
      earliest = std::min(earliest, tile->time());
    }
  }
  for (const Letter& letter : letters_) {
    const uint64_t delay = letter.has_word != 0 ? settings_.link_latency : 0;
    earliest = std::min(earliest, letter.word.time - delay);
  }
  return earliest;
}

void Fabric::set_horizon(uint64_t time) {
  horizon_ = std::max(horizon_, time);
  while (earliest_choice() < horizon_ + settings_.link_latency) {
    wake(tiles_[choosing_.begin()->second - first_tile_]);
  }
}

rundir::PagedMemory& Fabric::prints_of(Tile& tile) {
  if (!tile.prints.exists()) {
    empty_print_buffer_.resize(align_up(print_buffer_size(), rundir::page_size));
    limn_print_buffer header{.owner = tile.index + 1};
    limn_detail_write_header(&header, settings_.print_buffer / sizeof(limn_word));
    tile.prints = rundir::PagedMemory(arena_, empty_print_buffer_);
    tile.prints.write(0, as_bytes(text_of<limn_print_buffer>({&header, 1})));
  }
  return tile.prints;
}

}  // namespace limn::sim
