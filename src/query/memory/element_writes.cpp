#include "query/memory/element_writes.h"

#include <algorithm>
#include <unordered_map>

#include "base/host/element.h"
#include "debuginfo/values/type_parts.h"
#include "query/inquiry.h"
#include "query/memory/updates.h"

namespace limn::query {
namespace {

using trace::Use;
using Kind = trace::Operand::Kind;

// The pieces of one number are stored within so many steps of each other.
constexpr uint64_t longest_assembly = 64;

// What is known of one number. The masks have a bit for each of its bytes.
struct Shadow {
  uint64_t bits = 0;
  uint8_t known = 0;
  uint8_t pending = 0;  // These have been stored, and the write has not been visited yet.
};

uint8_t all_bytes_of(ElementType type) {
  return static_cast<uint8_t>((1U << size_of(type)) - 1);
}

std::optional<uint64_t> value_of(const Shadow& shadow, ElementType type) {
  return shadow.known == all_bytes_of(type) ? std::optional(shadow.bits) : std::nullopt;
}

class WriteScan {
 public:
  WriteScan(Run& run, TileId tile, std::span<const Watched> watched, Range steps,
            FunctionRef<bool(const ElementWrite&)> visit)
      : run_(run), memory_(run), tile_(tile), watched_(watched), steps_(steps), visit_(visit) {}

  bool scan() {
    const trace::TileTrace& trace = *run_.trace_of(tile_);
    for (const trace::Chunk& chunk :
         std::span(trace.chunks).subspan(trace.chunk_of(steps_.begin))) {
      if (chunk.summary.first_step >= steps_.end || !goes_on_) {
        break;
      }
      scan_chunk(chunk);
    }
    flush_before(UINT64_MAX);
    return may_miss_;
  }

 private:
  bool is_touched(const trace::Footprint& footprint) const {
    return std::ranges::any_of(watched_,
                               [&](const Watched& each) { return footprint.touches(each.range); });
  }

  void scan_chunk(const trace::Chunk& chunk) {
    Inquiry::advance();
    const bool has_hidden_stores = is_touched(chunk.summary.hidden_stores);
    std::vector<uint64_t> system_steps;
    for (const SystemStore& store : run_.system_stores_in(chunk)) {
      const auto overlaps = [&](const Watched& each) {
        return each.range.begin < store.range.end && store.range.begin < each.range.end;
      };
      if (std::ranges::any_of(watched_, overlaps)) {
        system_steps.push_back(store.step);
      }
    }
    const bool counts_loads = is_imported_ || !is_start_known_;
    if (is_touched(chunk.summary.stores) || (counts_loads && is_touched(chunk.summary.loads)) ||
        !system_steps.empty()) {
      Inquiry::advance(chunk.summary.count);
      trace::ChunkReader reader(run_.store(), chunk);
      for (const Step* step = reader.next(); step != nullptr && goes_on_; step = reader.next()) {
        if (!steps_.contains(step->number)) {
          continue;
        }
        if ((step->follows_gap && has_hidden_stores) ||
            step->site->has(trace::Site::hides_stores) ||
            std::ranges::binary_search(system_steps, step->number)) {
          forget();
        }
        take_step(*step);
      }
    }
    if (has_hidden_stores) {
      forget();
    }
  }

  void forget() {
    flush_before(UINT64_MAX);
    if (!shadows_.empty()) {
      shadows_ = {};
    }
    is_start_known_ = false;
    may_miss_ = true;
  }

  void take_step(const Step& step) {
    if (!pending_.empty()) {
      flush_before(step.number - std::min(step.number, longest_assembly));
    }
    for (const Use& use : step.uses) {
      const bool is_store = use.kind() == Kind::store;
      if (is_store && !use.has_address) {
        forget();
      } else if (is_store || (use.kind() == Kind::load && use.has_address && use.has_value &&
                              (is_imported_ || !is_start_known_))) {
        take_access(step, use);
      }
    }
  }

  void take_access(const Step& step, const Use& use) {
    const Range range = use.range();
    const auto end_of = [](const Watched& each) { return each.range.end; };
    for (auto each = std::ranges::upper_bound(watched_, range.begin, {}, end_of);
         each != watched_.end() && each->range.begin < range.end; ++each) {
      const Address end = std::min(range.end, each->range.end);
      for (Address address = std::max(range.begin, each->range.begin); address < end;) {
        const debuginfo::TypePart part =
            debuginfo::part_at(*each->type, address - each->range.begin);
        take_part(step, use,
                  {.watched = static_cast<size_t>(each - watched_.begin()),
                   .offset = part.offset,
                   .type = part.type,
                   .is_raw = part.is_raw,
                   .is_certain = use.slot->reach == 0});
        address = each->range.begin + part.offset + size_of(part.type);
      }
    }
  }

  Address address_of(const ElementWrite& write) const {
    return watched_[write.watched].range.begin + write.offset;
  }

  Shadow& shadow_of(const ElementWrite& write) {
    const Address address = address_of(write);
    const auto [entry, is_new] = shadows_.try_emplace(address);
    if (is_new && is_start_known_) {
      const size_t size = size_of(write.type);
      const KnownBytes start =
          memory_.read({.tile = tile_, .step = 0, .time = 0}, {address, address + size});
      entry->second = {.bits = Cursor(start.bytes, ByteOrder::little).sized(size),
                       .known = start.is_whole() ? all_bytes_of(write.type) : uint8_t{0}};
    }
    return entry->second;
  }

  void take_part(const Step& step, Use use, ElementWrite write) {
    const Address address = address_of(write);
    Shadow& shadow = shadow_of(write);
    const bool is_whole = use.address == address && use.slot->size == size_of(write.type);
    if (const std::optional<Update> update = is_whole ? Update::of(step, use) : std::nullopt) {
      use.has_value = value_of(shadow, write.type).has_value();
      use.value = update->applied_to(shadow.bits);
    }
    uint8_t touched = 0;
    uint64_t bits = shadow.bits;
    for (size_t byte = 0; byte < size_of(write.type); ++byte) {
      if (use.range().contains(address + byte)) {
        const uint64_t own =
            use.has_value ? use.value >> (8 * (address + byte - use.address)) & UINT8_MAX : 0;
        touched |= 1U << byte;
        bits = (bits & ~(uint64_t{UINT8_MAX} << (8 * byte))) | own << (8 * byte);
      }
    }
    const bool is_store = use.kind() == Kind::store;
    const auto is_same = [&](const ElementWrite& each) { return address_of(each) == address; };
    if (is_store && (shadow.pending & touched) != 0) {
      flush(std::ranges::find_if(pending_, is_same));
    }
    write.before = value_of(shadow, write.type);
    shadow.bits = bits;
    shadow.known = use.has_value ? shadow.known | touched : shadow.known & ~touched;
    if (!is_store) {
      return;
    }
    auto entry = shadow.pending != 0 ? std::ranges::find_if(pending_, is_same)
                                     : pending_.insert(pending_.end(), write);
    entry->site = step.site;
    entry->step = step.number;
    entry->time = step.time;
    shadow.pending |= touched;
    if (shadow.pending == all_bytes_of(write.type) || !write.is_certain) {
      flush(entry);
    }
  }

  void flush(std::vector<ElementWrite>::iterator entry) {
    Shadow& shadow = shadows_[address_of(*entry)];
    shadow.pending = 0;
    entry->after = value_of(shadow, entry->type);
    goes_on_ = goes_on_ && visit_(*entry);
    pending_.erase(entry);
  }

  void flush_before(uint64_t step) {
    while (!pending_.empty() && pending_.front().step < step) {
      flush(pending_.begin());
    }
  }

  Run& run_;
  MemoryHistory memory_;
  TileId tile_;
  std::span<const Watched> watched_;
  Range steps_;
  FunctionRef<bool(const ElementWrite&)> visit_;
  bool is_imported_ = run_.directory().manifest().is_imported;
  // What has not been written so far is as the program started with it.
  bool is_start_known_ = steps_.begin == 0 && (!is_imported_ || run_.store().tiles().size() == 1);
  bool may_miss_ = false;
  bool goes_on_ = true;
  std::unordered_map<Address, Shadow> shadows_;
  std::vector<ElementWrite> pending_;
};

}  // namespace

bool for_each_element_write(Run& run, TileId tile, std::span<const Watched> watched, Range steps,
                            FunctionRef<bool(const ElementWrite&)> visit) {
  return WriteScan(run, tile, watched, steps, visit).scan();
}

}  // namespace limn::query
