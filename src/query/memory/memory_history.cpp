#include "query/memory/memory_history.h"

#include <algorithm>
#include <ranges>

#include "query/memory/updates.h"

namespace limn::query {
namespace {

using trace::ChunkSummary;
using trace::Use;
using Kind = trace::Operand::Kind;

bool overlap(Range left, Range right) {
  return left.begin < right.end && right.begin < left.end;
}

bool is_touched_in(const ChunkSummary& chunk, Range range, bool counts_loads) {
  return chunk.stores.touches(range) || chunk.hidden_stores.touches(range) ||
         (counts_loads && chunk.loads.touches(range));
}

bool holds_constants(const object::Section& section) {
  return section.is_code || section.name.starts_with(".rodata") ||
         section.name.starts_with(".srodata");
}

}  // namespace

// For each byte, the latest word on it so far: its value, or that it is unknown.
struct MemoryHistory::Search {
  Range range;
  bool is_constant = false;  // Then only a store that is seen to go there counts.
  KnownBytes result;
  std::vector<std::optional<uint64_t>> times;

  // These belong to the tile that is being searched.
  std::vector<bool> is_settled;
  Range open;  // Around the bytes that are not.

  void start_tile() {
    is_settled.assign(range.size(), false);
    open = range;
  }

  void settle(Address address, uint64_t time, std::optional<uint8_t> value) {
    const size_t index = address - range.begin;
    if (!is_settled[index] && (!times[index] || time > *times[index])) {
      times[index] = time;
      result.bytes[index] = value.value_or(0);
      result.is_known[index] = value ? 1 : 0;
    }
    is_settled[index] = true;
    while (!open.empty() && is_settled[open.begin - range.begin]) {
      ++open.begin;
    }
    while (!open.empty() && is_settled[open.end - 1 - range.begin]) {
      --open.end;
    }
  }

  bool has_open_byte(Range place) const {
    const Address end = std::min(place.end, open.end);
    for (Address address = std::max(place.begin, open.begin); address < end; ++address) {
      if (!is_settled[address - range.begin]) {
        return true;
      }
    }
    return false;
  }

  // Bytes that are never written stay open, while those between them may be written all the time.
  bool may_be_settled_in(const ChunkSummary& chunk, bool counts_loads) const {
    const auto reaches = [&](const trace::Footprint& footprint) {
      return std::ranges::any_of(footprint.ranges(),
                                 [&](Range each) { return has_open_byte(each); });
    };
    return reaches(chunk.stores) || reaches(chunk.hidden_stores) ||
           (counts_loads && reaches(chunk.loads));
  }

  void take(const Use& use, uint64_t time) {
    if (is_constant && (!use.has_address || use.slot->reach != 0)) {
      return;
    }
    // A store to an unknown address may have been to any.
    const Range place = use.has_address ? use.range() : open;
    const Address end = std::min(place.end, open.end);
    for (Address address = std::max(place.begin, open.begin); address < end; ++address) {
      const bool has_value = use.has_address && use.has_value;
      settle(address, time,
             has_value ? std::optional<uint8_t>(use.value >> (8 * (address - place.begin)))
                       : std::nullopt);
    }
  }

  void take_gap(const ChunkSummary& chunk, uint64_t time) {
    const Range before = open;
    for (Address address = before.begin; address < before.end && chunk.hidden_stores.touches(open);
         ++address) {
      if (chunk.hidden_stores.touches({address, address + 1})) {
        settle(address, time, std::nullopt);
      }
    }
  }
};

bool KnownBytes::knows(size_t offset, size_t size) const {
  return is_known.empty() || std::ranges::count(std::span(is_known).subspan(offset, size), 0) == 0;
}

bool KnownBytes::knows_value(const debuginfo::ValueType& type, size_t offset) const {
  if (type.kind != debuginfo::ValueType::Kind::structure || is_known.empty()) {
    return knows(offset, type.size);
  }
  return std::ranges::all_of(type.members, [&](const debuginfo::Member& member) {
    for (size_t inner = 0; inner < member.type.whole_size(); inner += member.type.size) {
      if (!knows_value(member.type, offset + member.offset + inner)) {
        return false;
      }
    }
    return true;
  });
}

std::vector<Moment> MemoryHistory::moments_of_others(const Moment& moment, Range range,
                                                     bool counts_loads) {
  const trace::Properties& properties = run_.catalog().properties();
  std::vector<Moment> moments;
  if (!properties.has_shared_memory || !properties.has_time) {
    return moments;
  }
  const auto touches = [&](const trace::Chunk& chunk) {
    return chunk.summary.first_time < moment.time &&
           is_touched_in(chunk.summary, range, counts_loads);
  };
  for (const auto& [tile, entry] : run_.store().tiles()) {
    if (tile != moment.tile && std::ranges::any_of(run_.trace_of(tile)->chunks, touches)) {
      moments.push_back({.tile = tile, .step = run_.step_at_time(tile, moment.time)});
    }
  }
  return moments;
}

bool MemoryHistory::may_miss_stores(const Moment& moment, Range range) const {
  const trace::Properties& properties = run_.catalog().properties();
  const auto touches = [&](const trace::Chunk& chunk) {
    return is_touched_in(chunk.summary, range, false);
  };
  return properties.has_shared_memory && !properties.has_time &&
         std::ranges::any_of(run_.store().tiles(), [&](const auto& entry) {
           return entry.first != moment.tile &&
                  std::ranges::any_of(run_.trace_of(entry.first)->chunks, touches);
         });
}

bool MemoryHistory::may_hide_store_in_gap(const Moment& moment, Range range, uint64_t since) {
  if (!run_.has_gaps(moment.tile)) {
    return false;
  }
  const trace::TileTrace& trace = *run_.trace_of(moment.tile);
  for (const trace::Chunk& chunk : std::span(trace.chunks).subspan(trace.chunk_of(since))) {
    if (chunk.summary.first_step >= moment.step) {
      break;
    }
    if (chunk.summary.hidden_stores.touches(range)) {
      return run_.has_gap(moment.tile, since, moment.step);
    }
  }
  return false;
}

bool MemoryHistory::is_constant(TileId tile, Range range) {
  const TileProgram program = run_.program_of(tile);
  const Address address = range.begin - program.load_offset;
  const object::Section* section =
      program.module != nullptr ? program.module->program().loaded_section_at(address) : nullptr;
  return section != nullptr && holds_constants(*section) &&
         fits(address - section->address, range.size(), section->size);
}

bool MemoryHistory::is_initialiser(TileId tile, Range range, uint64_t bits) {
  const TileProgram program = run_.program_of(tile);
  const Address address = range.begin - program.load_offset;
  const object::Section* section =
      program.module != nullptr ? program.module->program().loaded_section_at(address) : nullptr;
  if (section == nullptr ||
      !fits(address - section->address, range.size(), section->stored.size())) {
    return false;
  }
  const Bytes stored = section->stored.subspan(address - section->address);
  return Cursor(stored, ByteOrder::little).sized(range.size()) == bits;
}

// Where the logs have no cycles, another tile's call may have been at any time.
std::vector<SystemStore> MemoryHistory::system_stores_of(TileId tile, const Moment& moment,
                                                         uint64_t since_time) {
  const bool is_own = tile == moment.tile;
  const bool is_in_order = is_own || run_.catalog().properties().has_time;
  const auto is_before = [&](uint64_t step, uint64_t time) {
    return is_own ? step < moment.step : !is_in_order || time < moment.time;
  };
  std::vector<SystemStore> stores;
  for (const trace::Chunk& chunk : run_.trace_of(tile)->chunks) {
    if ((is_in_order && chunk.summary.last_time < since_time) ||
        !is_before(chunk.summary.first_step, chunk.summary.first_time)) {
      continue;
    }
    for (SystemStore store : run_.system_stores_in(chunk)) {
      const bool counts = is_before(store.step, store.time);
      store.time = is_in_order ? store.time : UINT64_MAX;
      if (counts && store.time >= since_time) {
        stores.push_back(store);
      }
    }
  }
  return stores;
}

std::vector<SystemStore> MemoryHistory::system_stores_before(const Moment& moment, Range range,
                                                             uint64_t since_time) {
  std::vector<SystemStore> stores;
  if (!run_.directory().manifest().is_imported) {
    return stores;
  }
  for (const auto& [tile, entry] : run_.store().tiles()) {
    if (tile == moment.tile || run_.catalog().properties().has_shared_memory) {
      std::ranges::copy_if(system_stores_of(tile, moment, since_time), std::back_inserter(stores),
                           [&](const SystemStore& store) { return overlap(store.range, range); });
    }
  }
  return stores;
}

std::optional<SystemStore> MemoryHistory::last_system_store(const Moment& moment, Range range,
                                                            uint64_t since_time) {
  const std::vector<SystemStore> stores = system_stores_before(moment, range, since_time);
  return stores.empty() ? std::nullopt
                        : std::optional(std::ranges::max(stores, {}, &SystemStore::time));
}

// Only the calls since the oldest known byte are looked for, which saves a pass over the trace.
void MemoryHistory::forget_system_stores(const Moment& moment, Search& search) {
  uint64_t oldest = UINT64_MAX;
  for (size_t index = 0; index < search.times.size(); ++index) {
    if (search.result.is_known[index] != 0) {
      oldest = std::min(oldest, search.times[index].value_or(0));
    }
  }
  if (oldest == UINT64_MAX) {
    return;
  }
  for (const SystemStore& store : system_stores_before(moment, search.range, oldest)) {
    const Address end = std::min(store.range.end, search.range.end);
    for (Address address = std::max(store.range.begin, search.range.begin); address < end;
         ++address) {
      const size_t index = address - search.range.begin;
      if (search.times[index] <= store.time) {
        search.result.bytes[index] = 0;
        search.result.is_known[index] = 0;
      }
    }
  }
}

// A counter has a long row of updates, so this goes back to the first of them in one search. Any
// doubt about the steps between leaves the value unknown.
Use MemoryHistory::complete_update(Moment moment, const Step& step, Use use) {
  const Range range = use.range();
  const Moment latest = moment;
  std::vector<Update> updates = {*Update::of(step, use)};
  const auto wants = [&](const ChunkSummary& chunk) { return is_touched_in(chunk, range, true); };
  run_.search_back(moment.tile, moment.step, wants, [&](const Step& earlier) {
    for (const Use& each : std::views::reverse(earlier.uses)) {
      const bool tells =
          each.kind() == Kind::store || (each.kind() == Kind::load && each.has_value);
      if (!tells || (each.has_address && !overlap(each.range(), range))) {
        continue;
      }
      const bool is_same = each.address == use.address && each.slot->size == use.slot->size;
      const std::optional<Update> update = is_same ? Update::of(earlier, each) : std::nullopt;
      if (!update) {
        return true;
      }
      updates.push_back(*update);
      moment = {moment.tile, earlier.number, earlier.time};
    }
    return earlier.site->has(trace::Site::hides_stores);
  });
  if (is_completing_update_ || !moments_of_others(latest, range, /*counts_loads=*/false).empty() ||
      may_hide_store_in_gap(latest, range, moment.step) ||
      last_system_store(latest, range, moment.time)) {
    return use;
  }
  is_completing_update_ = true;
  const KnownBytes first = read(moment, range);
  is_completing_update_ = false;
  use.has_value = first.is_whole();
  use.value = Cursor(first.bytes, ByteOrder::little).sized(range.size());
  for (const Update& update : std::views::reverse(updates)) {
    use.value = update.applied_to(use.value);
  }
  return use;
}

// Linux has mapped a program as its file has it, if no loader of its own comes before its entry.
bool MemoryHistory::starts_as_its_file(const TileProgram& program) {
  if (!starts_as_its_file_) {
    const object::ObjectFile& file = program.module->program();
    StepStream stream(run_, run_.store().tiles().begin()->first);
    const Step* first = stream.next();
    const bool is_for_linux =
        std::ranges::count(file.sections, ".note.ABI-tag", &object::Section::name) != 0;
    starts_as_its_file_ = is_for_linux && first != nullptr && first->number == 0 &&
                          first->site->address == file.entry + program.load_offset &&
                          run_.store().tiles().size() == run_.directory().grid().tile_count();
  }
  return *starts_as_its_file_;
}

// Where the start and all stores are known, loads say nothing new.
void MemoryHistory::search_tile(const Moment& moment, Search& search, uint64_t since) {
  search.start_tile();
  const ChunkSummary* chunk = nullptr;
  uint64_t later = 0;  // The number of the step after the one that is next.
  const auto take_rest_of_chunk = [&] {
    if (chunk != nullptr && later != chunk->first_step) {
      search.take_gap(*chunk, chunk->first_time);
    }
  };
  const auto wants = [&](const ChunkSummary& next) {
    take_rest_of_chunk();
    const bool counts_loads =
        run_.directory().manifest().is_imported || next.count != next.end_step - next.first_step;
    chunk = next.end_step > since && search.may_be_settled_in(next, counts_loads) ? &next : nullptr;
    later = std::min(moment.step, next.end_step);
    return chunk != nullptr;
  };
  run_.search_back(moment.tile, moment.step, wants, [&](const Step& step) {
    if (step.number + 1 != std::exchange(later, step.number)) {
      search.take_gap(*chunk, step.time);
    }
    if (step.number < since) {
      return true;
    }
    if (step.site->has(trace::Site::hides_stores)) {
      search.take({}, step.time);
    }
    for (const Use& use : std::views::reverse(step.uses)) {
      if (use.kind() == Kind::store && search.has_open_byte(use.range()) && Update::of(step, use)) {
        search.take(complete_update({moment.tile, step.number, step.time}, step, use), step.time);
      } else if (use.kind() == Kind::store ||
                 (use.kind() == Kind::load && use.has_address && use.has_value)) {
        search.take(use, step.time);
      }
    }
    return search.open.empty();
  });
  take_rest_of_chunk();
}

// An imported program may have been changed by its loader, or by stores that the log lacks, so
// mostly only its constants count. Returns whether `out` is known.
bool MemoryHistory::read_start(TileId tile, Address address, std::span<uint8_t> out) {
  const rundir::Directory& directory = run_.directory();
  if (!directory.manifest().is_imported) {
    if (!image_) {
      image_.emplace(directory, rundir::Image::Moment::traced);
    }
    const uint32_t index = directory.grid().index_of(tile.x, tile.y);
    return directory.grid().kernel_on(index) != rundir::Grid::no_kernel &&
           image_->read(index, address, out);
  }
  const TileProgram program = run_.program_of(tile);
  address -= program.load_offset;
  const object::Section* section =
      program.module != nullptr ? program.module->program().loaded_section_at(address) : nullptr;
  if (section == nullptr || !fits(address - section->address, out.size(), section->size) ||
      (!holds_constants(*section) && (section->is_thread_local || !starts_as_its_file(program)))) {
    return false;
  }
  const Bytes stored = section->stored.subspan(
      std::min<uint64_t>(address - section->address, section->stored.size()));
  std::ranges::fill(out, 0);
  std::copy_n(stored.begin(), std::min(stored.size(), out.size()), out.begin());
  return true;
}

std::optional<std::vector<uint8_t>> MemoryHistory::read_at_start(TileId tile, Range range) {
  std::vector<uint8_t> bytes(range.size());
  return read_start(tile, range.begin, bytes) ? std::optional(std::move(bytes)) : std::nullopt;
}

KnownBytes MemoryHistory::read(const Moment& moment, Range range, std::optional<uint64_t> since) {
  Search search{
      .range = range,
      .is_constant = run_.directory().manifest().is_imported && is_constant(moment.tile, range),
      .result = {.bytes = std::vector<uint8_t>(range.size()),
                 .is_known = std::vector<uint8_t>(range.size())},
      .times = std::vector<std::optional<uint64_t>>(range.size())};
  const bool is_traced = run_.trace_of(moment.tile) != nullptr;
  const bool is_shared = run_.catalog().properties().has_shared_memory;
  if (may_miss_stores(moment, range) || run_.is_past_cut(moment) ||
      (!is_traced && !is_shared && moment.step != 0)) {
    return search.result;
  }
  search_tile(moment, search, since.value_or(0));
  for (const Moment& other : moments_of_others(moment, range, /*counts_loads=*/true)) {
    search_tile(other, search);
  }
  for (size_t first = 0; !since && first < range.size();) {
    const auto rest = std::span(search.times).subspan(first);
    const size_t count =
        std::ranges::find_if(rest, [](const auto& time) { return time.has_value(); }) -
        rest.begin();
    if (count != 0 &&
        read_start(moment.tile, range.begin + first, {&search.result.bytes[first], count})) {
      std::fill_n(&search.result.is_known[first], count, 1);
    }
    first += count + 1;
  }
  if (!search.is_constant) {
    forget_system_stores(moment, search);
  }
  return search.result;
}

std::optional<KeptStep> MemoryHistory::last_own_store(const Moment& moment, Range range) {
  const auto wants = [&](const ChunkSummary& chunk) { return chunk.stores.touches(range); };
  const auto stores = [&](const Step& step) {
    return std::ranges::any_of(step.uses, [&](const Use& use) {
      return use.kind() == Kind::store && use.has_address && overlap(use.range(), range);
    });
  };
  return run_.search_back(moment.tile, moment.step, wants, stores);
}

std::optional<KeptStep> MemoryHistory::last_store_of_others(const Moment& moment, Range range) {
  std::optional<KeptStep> last;
  for (const Moment& other : moments_of_others(moment, range, /*counts_loads=*/false)) {
    std::optional<KeptStep> found = last_own_store(other, range);
    if (found && (!last || found->step().time > last->step().time)) {
      last = std::move(found);
    }
  }
  return last;
}

}  // namespace limn::query
