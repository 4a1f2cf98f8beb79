#include "trace/store/brief_steps.h"

#include "trace/store/chunk_encoder.h"

namespace limn::trace {
namespace {

// The site's first step has given the range a start.
void cover(Range& range, uint32_t address, uint32_t size) {
  const Address end = Address{address} + size;
  if (address < range.begin || end > range.end) {
    range = {std::min<Address>(range.begin, address), std::max(range.end, end)};
  }
}

// GCC would put a whole `RegisterValue` together in memory, which is slow to read back.
[[gnu::always_inline]] inline void add_write(arch::Format format, uint32_t value, Column& column,
                                             RegisterValue& target) {
  if (format.type == arch::Format().type) {
    column.add_difference(value);
  } else {
    column.add_raw(value, sizeof value);
  }
  target.bits = value;
  target.size = sizeof value;
  target.format = format;
}

}  // namespace

BriefSite::BriefSite(const Site& whole, bool hidden)
    : site(&whole),
      is_hidden(hidden),
      id(whole.id),
      address(whole.address),
      next_address(whole.flow != Flow::call ? whole.address + whole.size : 0) {
  std::span<const Slot> rest = std::span(whole.slots).subspan(whole.plain_reads);
  const auto take = [&] {
    const Slot& slot = rest[0];
    rest = rest.subspan(1);
    if (slot.gives_float) {
      given = &slot;
      exponent_bits = top_of_exponent(slot.format);
    }
    return slot;
  };
  if (!rest.empty() && rest[0].base && rest[0].source != Slot::Source::stored) {
    const Slot access = take();
    access_size = access.size;
    is_store = access.kind == Operand::Kind::store;
    base = access.base.value_or(zero_register);
    offset = static_cast<int32_t>(access.offset);
    stored = is_store ? access.name : zero_register;
  }
  if (!rest.empty() && !is_store && rest[0].kind == Operand::Kind::write &&
      rest[0].source == Slot::Source::stored && rest[0].size == sizeof(uint32_t)) {
    const Slot write = take();
    written = write.name;
    format = write.format;
  }
  constexpr uint32_t unusual = Site::hides_stores | Site::follows_trap | Site::starts_task |
                               Site::starts_thread | Site::hides_writes;
  is_simple = rest.empty() && !hidden && (whole.marks & unusual) == 0 &&
              whole.address_size == sizeof(uint32_t);
}

// These two loops set the pace of a recording. Together they do what `add` would do. The first
// finds where each step's numbers go, so that the stores of the second wait for few loads.
//
// Returns how many of the steps are simple, and at sites that the chunk has already.
size_t ChunkEncoder::place_simple_steps(std::span<const BriefStep> steps,
                                        std::span<const BriefSite> sites) {
  const uint32_t* const places = seen_by_site_.data();
  Seen* const all_seen = seen_.data();
  Column* const columns = columns_.data();
  Column::Run ids(sites_, steps.size());
  size_t count = 0;
  for (; count < steps.size(); ++count) {
    const BriefSite& site = sites[steps[count].site];
    if (!site.is_simple || places[site.id] == 0) [[unlikely]] {
      break;
    }
    Seen& own = all_seen[places[site.id] - 1];
    placed_[count] = {.site = &site, .seen = &own, .column = columns + own.first_column};
    ids.add_difference(site.id, 1);
  }
  return count;
}

void ChunkEncoder::add_placed_steps(std::span<const BriefStep> steps) {
  CoreState& state = progress_->state;
  RegisterValue* const registers = state.known_registers();
  const uint64_t first_number = state.next_number();
  uint32_t depth = 0;
  uint32_t next_address = 0;
  for (size_t index = 0; index < steps.size(); ++index) {
    const auto [brief, own, column] = placed_[index];
    const BriefSite& site = *brief;
    if (site.address != next_address) {
      if (index != 0) {
        state.skip_to(*placed_[index - 1].site->site, first_number + index);
      }
      state.arrive_at(*site.site);
      depth = state.calls().depth();
    }
    next_address = site.next_address;
    ++own->count;
    if (depth < own->least_depth) [[unlikely]] {
      own->least_depth = depth;
    }
    const uint32_t value = steps[index].value;
    const uint64_t given = site.is_store ? registers[site.stored].bits : value;
    if ((~given & site.exponent_bits) == 0 && site.given != nullptr) [[unlikely]] {
      note_float(
          {.slot = site.given, .value = low_bytes(given, site.given->size), .has_value = true});
    }
    if (site.access_size != 0) {
      cover(site.is_store ? own->stores : own->loads, registers[site.base].bits + site.offset,
            site.access_size);
    }
    if (site.written != zero_register) {
      add_write(site.format, value, *column, registers[site.written]);
    }
  }
  state.skip_to(*placed_[steps.size() - 1].site->site, first_number + steps.size());
  times_.add_increments(steps.size());
  summary_.count += steps.size();
  summary_.last_time = std::max(summary_.last_time, times_.last());
}

void ChunkEncoder::add(std::span<const BriefStep> steps, std::span<const BriefSite> sites,
                       uint64_t time) {
  seen_by_site_.resize(std::max<size_t>(seen_by_site_.size(), sites.back().id + 1));
  while (!steps.empty()) {
    const bool is_steady =
        !readers_state_ && readers_outer_count_ == 0 && times_.last() + 1 == time;
    const size_t most = is_steady ? std::min(steps.size(), placed_.size()) : 0;
    size_t count = place_simple_steps(steps.first(most), sites);
    if (count != 0) {
      add_placed_steps(steps.first(count));
    } else {
      const BriefSite& site = sites[steps[count++].site];
      const uint64_t value = steps[0].value;
      add(*site.site, time, site.is_hidden, &value);
    }
    steps = steps.subspan(count);
    time += count;
  }
}

}  // namespace limn::trace
