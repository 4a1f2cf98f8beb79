#include "trace/site_meaning.h"

#include <algorithm>

#include "trace/site_accesses.h"

namespace limn::trace {
namespace {

using Kind = Operand::Kind;
using Source = Slot::Source;
using Certainty = arch::Meaning::Writes;
using Slots = std::vector<DraftSlot>;

// Returns a bit for each byte of the word that is outside the operand.
uint8_t bytes_outside(const arch::RegisterOperand& operand, size_t word) {
  uint8_t outside = 0;
  for (size_t byte = 0; byte < word_size; ++byte) {
    const size_t place = (word * word_size) + byte;
    const bool is_used = place >= operand.first_byte && place < operand.first_byte + operand.size;
    outside |= is_used ? 0 : 1U << byte;
  }
  return outside;
}

// Gives the operand's format to the log's slots for it. Words that the log lacks get a slot with
// the source `if_missing`, if there is one. A read has the words below it too, so that it can be
// shown.
void add_register_slots(Slots& slots, Kind kind, const arch::RegisterOperand& operand,
                        std::optional<Source> if_missing, Catalog& catalog) {
  const size_t end = operand.first_byte + operand.size;
  const bool is_read = kind == Kind::read;
  for (size_t word = is_read ? 0 : operand.first_byte / word_size; word * word_size < end; ++word) {
    const RegisterId name = catalog.add_register(operand.target->name, word);
    auto slot = std::ranges::find_if(slots, [&](const DraftSlot& each) {
      return each.kind == kind && each.name == name && !(is_read && each.has_meaning);
    });
    if (slot == slots.end() && if_missing) {
      const size_t size = operand.format.is_vector ? word_size : end - (word * word_size);
      slot = slots.insert(slot, {{.kind = kind,
                                  .source = *if_missing,
                                  .size = static_cast<uint8_t>(std::min(size, word_size)),
                                  .name = name}});
    }
    if (slot == slots.end()) {
      continue;
    }
    const size_t first = std::max<size_t>(word * word_size, operand.first_byte);
    slot->has_meaning = true;
    slot->format = arch::fit_to_size(operand.format, slot->size);
    slot->is_address = operand.is_address;
    slot->unused_bytes = is_read || operand.keeps_rest ? bytes_outside(operand, word) : 0;
    slot->position = operand.position + first - operand.first_byte;
    slot->terms = is_read ? operand.terms : 0;
  }
}

// A log that names one of the registers that share some bytes leaves the others unknown. A log
// that has the vector registers among those keeps them up to date itself.
void forget_overlapping_registers(Slots& slots, Catalog& catalog) {
  for (const Slot& slot : Slots(slots)) {
    const arch::Register* written = catalog.registers().register_of(slot.name).description;
    if (slot.kind != Kind::write || written == nullptr) {
      continue;
    }
    const size_t offset = catalog.registers().word_of(slot.name) * word_size;
    for (const arch::Register* other :
         catalog.processor().registers.overlapping(*written, offset, word_size)) {
      if (other->size > word_size) {
        continue;
      }
      const RegisterId name = catalog.add_register(other->name);
      const auto writes_it = [&](const Slot& each) {
        return each.kind == Kind::write && each.name == name;
      };
      if (std::ranges::none_of(slots, writes_it)) {
        slots.push_back({{.kind = Kind::write,
                          .source = Source::unknown,
                          .size = static_cast<uint8_t>(other->size),
                          .name = name}});
      }
    }
  }
}

// Returns where the value comes from if the instruction writes a register and the log does not show
// that. Returns nothing if the write is then not certain enough to list.
std::optional<Source> source_of_unlogged_write(Certainty certainty, Record::Writes logged) {
  if (logged == Record::Writes::changes && certainty != Certainty::uncertain) {
    return Source::replayed;  // The register was written with the value that it had.
  }
  return certainty == Certainty::exact ? std::optional(Source::unknown) : std::nullopt;
}

// A log that has all writes, and not the one that this instruction always makes, shows that it
// trapped. A string instruction that has counted down to 0 changes nothing.
bool does_nothing(const Slots& slots, const arch::Meaning& meaning, Record::Writes logged) {
  const bool has_writes = std::ranges::count(slots, Kind::write, &Slot::kind) != 0;
  if (meaning.is_counted && logged == Record::Writes::changes) {
    return !has_writes;
  }
  return meaning.certainty == Certainty::exact && !meaning.writes.empty() &&
         logged == Record::Writes::all && !has_writes;
}

uint32_t marks_of(const arch::Meaning& meaning, const Record& record, Record::Writes logged) {
  const bool hides_stores = record.hides_stores || (meaning.may_store_anywhere &&
                                                    record.accesses == Record::Accesses::none);
  const uint32_t marks = Site::mark_if(meaning.is_copy, Site::is_copy) |
                         Site::mark_if(meaning.reads_counter, Site::reads_counter) |
                         Site::mark_if(meaning.is_system_call, Site::is_system_call) |
                         Site::mark_if(hides_stores && !meaning.is_system_call, Site::hides_stores);
  if (logged == Record::Writes::all) {
    return marks | Site::lists_all_results;
  }
  if (source_of_unlogged_write(meaning.certainty, logged) && !meaning.is_system_call) {
    return marks;
  }
  return marks | (logged == Record::Writes::none ? Site::hides_writes : Site::hides_equal_writes);
}

}  // namespace

void add_meaning(Site& site, Slots& slots, const arch::Meaning& meaning, const Record& record,
                 Record::Writes logged, Catalog& catalog) {
  // A tracer may give the long form of a compressed instruction, with the short one's size.
  site.size = meaning.size != 0 && (site.size == 0 || !record.bits) ? meaning.size : site.size;
  site.flow = record.may_jump && meaning.flow == Flow::plain ? Flow::branch : meaning.flow;
  for (const arch::RegisterOperand& read : meaning.reads) {
    add_register_slots(slots, Kind::read, read, Source::replayed, catalog);
  }
  if (site.has(Site::has_faulted)) {
    site.flow = Flow::plain;
    site.marks |= Site::lists_all_results;
    std::erase_if(slots,
                  [](const Slot& slot) { return slot.is_memory() || slot.kind == Kind::write; });
    return;
  }
  site.marks |= marks_of(meaning, record, logged);
  site.operation = meaning.operation;
  site.constant = meaning.constant;
  if (does_nothing(slots, meaning, logged)) {
    add_access_slots(slots, {}, record, catalog);
    return;
  }
  add_access_slots(slots, meaning, record, catalog);
  for (const arch::RegisterOperand& write : meaning.writes) {
    add_register_slots(slots, Kind::write, write,
                       source_of_unlogged_write(meaning.certainty, logged), catalog);
  }
  if (logged == Record::Writes::all) {
    forget_overlapping_registers(slots, catalog);
  }
}

}  // namespace limn::trace
