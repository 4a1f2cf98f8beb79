#include "trace/site_accesses.h"

#include <algorithm>

namespace limn::trace {
namespace {

using Source = Slot::Source;

// No processor that Limn knows moves more in one access.
constexpr uint16_t widest_access = 64;

void make_vague(Slot& slot, uint16_t reach) {
  slot.source = Source::unknown;
  slot.size = 1;
  slot.reach = reach;
}

// Returns the slot for the part of the access that starts at its byte `first`.
DraftSlot slot_of_access(const arch::MemoryOperand& access, size_t first, Catalog& catalog) {
  const auto id_of = [&](const arch::Register* each) {
    return each != nullptr ? catalog.add_register(each->name) : zero_register;
  };
  DraftSlot slot{{.kind = access.is_store ? Operand::Kind::store : Operand::Kind::load,
                  .source = Source::unknown,
                  .size = static_cast<uint8_t>(std::min(access.size - first, word_size)),
                  .format = access.data ? access.data->format : access.format,
                  .base = id_of(access.base),
                  .index = id_of(access.index),
                  .index_shift = access.shift,
                  .index_width = access.index_width,
                  .position = static_cast<uint8_t>(access.position + first),
                  .terms = access.terms,
                  .offset = static_cast<int64_t>(access.offset + first)}};
  if (access.is_vague) {
    make_vague(slot, access.size);
  } else if (access.data) {
    const size_t byte = access.data->first_byte + first;
    slot.source = Source::replayed;
    slot.name = catalog.add_register(access.data->target->name, byte / word_size);
    slot.first_byte = byte % word_size;
  } else if (access.constant) {
    slot.source = Source::constant;
    slot.constant = low_bytes(*access.constant, slot.size);
  }
  // One lane of a vector is a single number.
  slot.format.is_vector &= slot.size == word_size && access.size >= word_size;
  slot.format = arch::fit_to_size(slot.format, slot.size);
  return slot;
}

// Returns a slot for each word that the instruction loads, or for each that it stores.
std::vector<DraftSlot> expected_slots(const arch::Meaning& meaning, bool is_store,
                                      Catalog& catalog) {
  std::vector<DraftSlot> slots;
  for (const arch::MemoryOperand& access : meaning.accesses) {
    const size_t size = access.is_vague ? 1 : access.size;
    for (size_t first = 0; access.is_store == is_store && first < size; first += word_size) {
      slots.push_back(slot_of_access(access, first, catalog));
    }
  }
  return slots;
}

// The log keeps the last word on the address, and on the value if it has one.
void join(DraftSlot& logged, const Slot& expected) {
  Slot joined = expected;
  joined.kind = logged.kind;
  joined.source = logged.source == Source::stored ? Source::stored : expected.source;
  joined.base.reset();
  joined.index = zero_register;
  joined.offset = 0;
  static_cast<Slot&>(logged) = joined;
}

class AccessJoiner {
 public:
  AccessJoiner(std::vector<DraftSlot>& slots, const Record& record, Operand::Kind kind)
      : slots_(slots), record_(record) {
    // A message stands in for the access to its port.
    const auto message = kind == Operand::Kind::load ? Operand::Kind::receive : Operand::Kind::send;
    for (size_t index = 0; index < slots.size(); ++index) {
      if (slots[index].kind == kind || slots[index].kind == message) {
        logged_.push_back(index);
      }
    }
    std::ranges::sort(logged_, {}, [&](size_t index) {
      return std::pair(record.operands[slots[index].operand].address, index);
    });
  }

  void join_to(std::vector<DraftSlot> expected, uint8_t usual_size) {
    if (logged_.empty()) {
      if (record_.accesses != Record::Accesses::all) {
        std::ranges::copy(expected, std::back_inserter(slots_));
      }
      return;
    }
    std::erase_if(expected, [](const Slot& slot) { return slot.reach != 0; });
    std::ranges::sort(expected, {},
                      [](const Slot& slot) { return std::pair(slot.offset, slot.name); });
    const auto covers = [&](size_t index, const Slot& slot) {
      return slots_[index].size == 0 || slots_[index].size >= slot.size;
    };
    if (std::ranges::equal(logged_, expected, covers)) {
      for (size_t index = 0; index < expected.size(); ++index) {
        join(slots_[logged_[index]], expected[index]);
      }
    } else if (slots_[logged_[0]].size == 0 && logged_.size() < expected.size()) {
      spread(expected);
    } else {
      give_sizes(expected.size() == 1 ? expected[0].size : usual_size);
    }
  }

 private:
  // The log has one address for several words, and they lie from its lowest one on.
  void spread(std::span<const DraftSlot> expected) {
    const DraftSlot first = slots_[logged_[0]];
    logged_.resize(expected.size(), SIZE_MAX);
    for (size_t index = 0; index < expected.size(); ++index) {
      DraftSlot& slot = logged_[index] != SIZE_MAX ? slots_[logged_[index]] : slots_.emplace_back();
      slot = first;
      slot.source = Source::unknown;
      slot.distance = static_cast<int32_t>(expected[index].offset - expected[0].offset);
      join(slot, expected[index]);
    }
  }

  void give_sizes(uint8_t size) {
    for (const size_t index : logged_) {
      DraftSlot& slot = slots_[index];
      if (slot.size == 0 && size == 0) {
        make_vague(slot, widest_access);
      }
      slot.size = slot.size != 0 ? slot.size : size;
    }
  }

  std::vector<DraftSlot>& slots_;
  const Record& record_;
  std::vector<size_t> logged_;  // The indexes of the log's slots, in the order of their addresses.
};

}  // namespace

void add_access_slots(std::vector<DraftSlot>& slots, const arch::Meaning& meaning,
                      const Record& record, Catalog& catalog) {
  for (const Operand::Kind kind : {Operand::Kind::load, Operand::Kind::store}) {
    AccessJoiner(slots, record, kind)
        .join_to(expected_slots(meaning, kind == Operand::Kind::store, catalog),
                 meaning.logged_access_size);
  }
  if (record.outcome != Record::Outcome::unknown) {
    return;
  }
  for (DraftSlot& slot : slots) {
    if (slot.kind == Operand::Kind::store && slot.reach == 0) {
      make_vague(slot, slot.size);
    }
  }
}

}  // namespace limn::trace
