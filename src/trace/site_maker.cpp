#include "trace/site_maker.h"

#include <algorithm>
#include <ranges>

#include "base/host/error.h"
#include "trace/site_meaning.h"

namespace limn::trace {
namespace {

using Kind = Operand::Kind;

constexpr size_t longest_text = 1000;

// A disassembler has no text for an instruction that a chip adds of its own.
bool is_unknown(std::string_view text) {
  return text.empty() || text.starts_with('<') || text.starts_with('.');
}

// Completes the site, the place and the bits from the first program that has the instruction.
void look_up(std::span<Program* const> programs, Site& site, SourcePlace& place,
             std::optional<uint32_t>& bits) {
  for (Program* program : programs) {
    const debuginfo::Instruction* known = program->find(site.address);
    if (known == nullptr || !place.frames.empty()) {
      continue;
    }
    place = program->place_of(*known);
    if (site.text.empty() || !is_unknown(known->assembly)) {
      site.text = known->assembly;
    }
    // The addresses of an unknown processor may count words, where a size counts bytes.
    if (site.size == 0 && program->processor().is_known()) {
      site.size = known->size;
    }
    if (!bits && !known->bytes.empty() && known->bytes.size() <= sizeof(uint32_t)) {
      bits = Cursor(known->bytes, ByteOrder::little).sized(known->bytes.size());
    }
  }
}

int rank_of(const Slot& slot) {
  return slot.kind == Kind::write ? INT32_MAX : std::to_underlying(slot.kind);
}

}  // namespace

RegisterId SiteMaker::register_called(std::string_view name, size_t word) {
  WordName wanted{.name = name.substr(0, longest_text), .word = word};
  // A log may give the words of a vector register one by one, as `v0.0` and `v0.1`.
  if (const std::optional<WordName> part = split_word_name(name); part && word == 0) {
    const arch::Register* whole = catalog_.processor().registers.find(part->name);
    wanted = whole != nullptr && whole->kind == arch::Register::Kind::vector ? *part : wanted;
  }
  const RegisterId id =
      catalog_.add_register(catalog_.processor().usual_register_name(wanted.name), wanted.word);
  boxes_floats_[id] = catalog_.registers().boxes_floats(id) ? 1 : 0;
  return id;
}

Slot SiteMaker::slot_of(const Operand& operand) const {
  const RegisterCatalog& registers = catalog_.registers();
  const bool is_float =
      operand.is_float || (operand.is_register() && registers.word_of(operand.name) == 0 &&
                           registers.register_of(operand.name).is(arch::Register::Kind::floating));
  return {.kind = operand.kind,
          .source = operand.has_value ? Slot::Source::stored : Slot::Source::unknown,
          .size = size_of(operand),
          .format = is_float ? arch::Format{arch::float_type(size_of(operand))} : arch::Format(),
          .name = operand.is_register() ? operand.name : zero_register};
}

// The first slots are still the record's operands, so their indexes say where values are.
std::vector<Pick> SiteMaker::order_slots(Site& site) {
  const std::vector<Slot> slots = std::exchange(site.slots, {});
  const auto indexes = std::views::iota(uint16_t{0}, static_cast<uint16_t>(slots.size()));
  std::vector<uint16_t> order(indexes.begin(), indexes.end());
  std::ranges::sort(order, {},
                    [&](uint16_t index) { return std::pair(rank_of(slots[index]), index); });
  std::vector<Pick> picks;
  for (const uint16_t index : order) {
    const Slot& slot = slots[index];
    if (slot.is_register() && slot.name == zero_register) {
      continue;
    }
    site.slots.push_back(slot);
    if (slot.stores_address()) {
      picks.push_back(
          {.operand = index, .part = slot.is_memory() ? Pick::Part::address : Pick::Part::message});
    }
    if (slot.source == Slot::Source::stored) {
      picks.push_back({.operand = index, .size = slot.size});
    }
  }
  return picks;
}

MadeSite SiteMaker::make(const Record& record, uint16_t marks, std::span<Program* const> programs,
                         uint32_t programs_id) {
  if (record.operands.size() > max_operands) {
    throw Error("an instruction has more than the limit of 4096 operands");
  }
  const arch::Processor& processor = catalog_.processor();
  Site site{.address = record.address,
            .size = record.size,
            .address_size = processor.address_size,
            .marks = marks,
            .bits = record.bits,
            .text = record.text.substr(0, longest_text)};
  SourcePlace place;
  std::optional<uint32_t> bits = record.bits;
  look_up(programs, site, place, bits);
  if (place.frames.empty() && !record.function.empty()) {
    place.frames.push_back({.function = record.function.substr(0, longest_text)});
  }
  if (!place.frames.empty()) {
    const std::pair function(programs_id, std::string(place.frames.back().function));
    const Address start = function_starts_.try_emplace(function, site.address).first->second;
    site.marks |= start == site.address ? Site::starts_function : 0;
  }
  for (const Operand& operand : record.operands) {
    site.slots.push_back(slot_of(operand));
  }
  add_meaning(site, processor.meaning_of({.bits = bits, .text = site.text}), record.writes,
              catalog_);
  MadeSite made{.picks = order_slots(site)};
  made.site = &catalog_.add_site(site, place);
  return made;
}

}  // namespace limn::trace
