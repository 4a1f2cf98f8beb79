#include "trace/store/catalog.h"

#include <algorithm>
#include <bit>
#include <set>

#include "base/host/error.h"
#include "trace/store/numbers.h"

namespace limn::trace {
namespace {

std::string numbers(std::initializer_list<uint64_t> all) {
  std::string bytes;
  for (const uint64_t number : all) {
    append_number(bytes, number);
  }
  return bytes;
}

template <typename Enum>
Enum read_enum(Cursor& cursor, Enum last) {
  return static_cast<Enum>(read_number(cursor, std::to_underlying(last)));
}

bool read_flag(Cursor& cursor) {
  return read_number(cursor, 1) != 0;
}

std::optional<uint32_t> read_bits(Cursor& cursor) {
  const uint64_t number = read_number(cursor, uint64_t{UINT32_MAX} + 1);
  return number != 0 ? std::optional<uint32_t>(number - 1) : std::nullopt;
}

std::vector<uint8_t> columns_of(const Site& site) {
  std::vector<uint8_t> columns(
      std::popcount(site.marks & (Site::starts_task | Site::has_trap_address)));
  for (const Slot& slot : site.slots) {
    if (slot.stores_address()) {
      columns.push_back(0);
    }
    if (slot.source == Slot::Source::stored) {
      columns.push_back(slot.format != arch::Format() ? slot.size : 0);
    }
  }
  return columns;
}

// Version 1 has only the size of a float, or 0.
arch::Format read_format(Cursor& cursor, uint32_t version) {
  if (version != 1) {
    return format_numbered(cursor.uleb(), cursor);
  }
  const uint64_t size = read_number(cursor, word_size);
  return size != 0 ? arch::Format{arch::float_type(size)} : arch::Format();
}

// An instruction may write only some words of a register. States for the other words give readers
// the whole of it. They are replayed, so they store nothing.
void add_unwritten_words(Site& site, const RegisterCatalog& registers) {
  std::set<RegisterId> words;
  std::vector<Slot> states;
  for (const Slot& slot : site.slots) {
    if (slot.kind == Operand::Kind::write && registers.register_of(slot.name).words.size() > 1) {
      words.insert(slot.name);
    }
  }
  for (const RegisterId written : std::set(words)) {
    for (const std::optional<RegisterId> word : registers.register_of(written).words) {
      if (word && words.insert(*word).second) {
        states.push_back({.kind = Operand::Kind::state,
                          .source = Slot::Source::replayed,
                          .size = word_size,
                          .name = *word});
      }
    }
  }
  const auto is_state = [](const Slot& slot) { return slot.kind == Operand::Kind::state; };
  site.slots.insert(std::ranges::find_if_not(site.slots, is_state), states.begin(), states.end());
}

}  // namespace

Catalog::Catalog(uint32_t version) : version_(version), texts_{""}, places_(1) {
  text_ids_[""] = 0;
  place_ids_[numbers({0, 0})] = 0;
}

// What is added is read back at once, so that a writer has just what a reader will have.
void Catalog::add(Entry entry, const std::string& fields) {
  const std::string bytes = numbers({std::to_underlying(entry)}) + fields;
  if (!read_news(as_bytes(bytes))) {
    throw Error("an instruction has an operand that cannot be stored");
  }
  news_ += bytes;
}

void Catalog::set_properties(const Properties& properties) {
  if (properties != properties_) {
    const auto all = arch::all_processors();
    const uint64_t processor = std::ranges::find(all, properties.processor) - all.begin();
    add(Entry::properties, numbers({processor, properties.has_time ? 1U : 0U,
                                    properties.has_shared_memory ? 1U : 0U}));
  }
}

uint32_t Catalog::add_text(std::string_view text) {
  if (const auto found = text_ids_.find(text); found != text_ids_.end()) {
    return found->second;
  }
  add(Entry::text, numbers({text.size()}).append(text));
  return text_ids_[texts_.back()] = texts_.size() - 1;
}

RegisterId Catalog::add_register(std::string_view name, size_t word) {
  if (const std::optional<RegisterId> known = registers_.find_word(name, word)) {
    return *known;
  }
  if (registers_.id_count() == max_registers) {
    throw Error("the log has more than the limit of 4096 registers");
  }
  add(Entry::register_name, numbers({add_text(name), word}));
  return registers_.id_count() - 1;
}

uint32_t Catalog::add_place(const SourcePlace& place) {
  std::string fields = numbers({add_text(place.line_text), place.frames.size()});
  for (const SourceLocation& frame : place.frames) {
    fields += numbers({add_text(frame.function), add_text(frame.file), frame.line, frame.column});
  }
  const auto [found, is_new] = place_ids_.try_emplace(fields, places_.size());
  if (is_new) {
    add(Entry::place, fields);
  }
  return found->second;
}

const Site& Catalog::add_site(const Site& site, const SourcePlace& place) {
  std::string fields =
      numbers({site.address, site.size, site.address_size, std::to_underlying(site.flow),
               site.marks, site.bits ? uint64_t{*site.bits} + 1 : 0, add_text(site.text),
               add_place(place), add_text(site.cause), std::to_underlying(site.operation),
               fold_sign(site.constant), site.slots.size()});
  for (const Slot& slot : site.slots) {
    fields += numbers({std::to_underlying(slot.kind), std::to_underlying(slot.source), slot.size,
                       number_of_format(slot.format), slot.is_address ? 1U : 0U, slot.name,
                       slot.base ? *slot.base + 1U : 0U, fold_sign(slot.offset)});
    fields += numbers({slot.index, slot.index_shift, std::to_underlying(slot.index_width),
                       slot.first_byte, slot.unused_bytes, slot.position, slot.terms, slot.reach,
                       slot.constant});
  }
  add(Entry::site, fields);
  return sites_.back();
}

std::string_view Catalog::read_text(Cursor& cursor) const {
  return texts_[read_number(cursor, texts_.size() - 1)];
}

SourcePlace Catalog::read_place(Cursor& cursor) const {
  SourcePlace place{.line_text = read_text(cursor)};
  for (uint64_t left = read_number(cursor, cursor.remaining()); left > 0; --left) {
    place.frames.push_back({.function = read_text(cursor),
                            .file = read_text(cursor),
                            .line = static_cast<uint32_t>(cursor.uleb()),
                            .column = static_cast<uint32_t>(cursor.uleb()),
                            .inlined = left > 1});
  }
  return place;
}

bool Catalog::read_register(Cursor& cursor) {
  const std::string_view name = read_text(cursor);
  const bool is_new = version_ == 1 ? registers_.add_from_version_1(name, read_flag(cursor))
                                    : registers_.add(name, read_number(cursor, max_registers - 1));
  return is_new && registers_.id_count() <= max_registers;
}

Slot Catalog::read_slot(Cursor& cursor) const {
  Slot slot{.kind = read_enum(cursor, Operand::Kind::receive),
            .source = read_enum(cursor, Slot::Source::constant),
            .size = static_cast<uint8_t>(read_number(cursor, sizeof(uint64_t))),
            .format = read_format(cursor, version_),
            .is_address = read_flag(cursor),
            .name = static_cast<RegisterId>(read_number(cursor, registers_.id_count() - 1))};
  slot.may_be_boxed =
      slot.format.float_size() == sizeof(double) && registers_.boxes_floats(slot.name);
  slot.gives_float = slot.goes_out() && arch::Format{slot.format.type}.float_size() != 0;
  if (const uint64_t base = read_number(cursor, registers_.id_count()); base != 0) {
    slot.base = base - 1;
  }
  slot.offset = static_cast<int64_t>(unfold_sign(cursor.uleb()));
  if (version_ >= 3) {
    constexpr size_t widest_shift = 4;
    slot.index = read_number(cursor, registers_.id_count() - 1);
    slot.index_shift = read_number(cursor, widest_shift);
    slot.index_width = read_enum(cursor, arch::IndexWidth::signed_32);
    slot.first_byte = read_number(cursor, word_size - 1);
    slot.unused_bytes = read_number(cursor, UINT8_MAX);
    slot.position = read_number(cursor, UINT8_MAX);
    slot.terms = read_number(cursor, UINT8_MAX);
    slot.reach = read_number(cursor, UINT16_MAX);
    slot.constant = cursor.uleb();
  }
  if (slot.size == 0 || (slot.base && !slot.is_memory())) {
    cursor.fail();
  }
  return slot;
}

Site Catalog::read_site(Cursor& cursor) const {
  Site site{.id = static_cast<uint32_t>(sites_.size()),
            .address = cursor.uleb(),
            .size = static_cast<uint8_t>(cursor.uleb()),
            .address_size = static_cast<uint8_t>(cursor.uleb()),
            .flow = read_enum(cursor, Flow::leave_either),
            .marks = static_cast<uint32_t>(cursor.uleb()),
            .bits = read_bits(cursor),
            .text = read_text(cursor),
            .place = &places_[read_number(cursor, places_.size() - 1)]};
  if (version_ >= 3) {
    site.cause = read_text(cursor);
    site.operation = read_enum(cursor, arch::Operation::shuffle);
    site.constant = static_cast<int64_t>(unfold_sign(cursor.uleb()));
  }
  for (uint64_t left = read_number(cursor, cursor.remaining()); left > 0; --left) {
    site.slots.push_back(read_slot(cursor));
  }
  add_unwritten_words(site, registers_);
  site.columns = columns_of(site);
  const auto is_plain_read = [](const Slot& slot) {
    return slot.is_register() && !slot.goes_out() && slot.source == Slot::Source::replayed;
  };
  site.plain_reads = std::ranges::find_if_not(site.slots, is_plain_read) - site.slots.begin();
  return site;
}

bool Catalog::read_entry(Cursor& cursor) {
  switch (read_enum(cursor, Entry::site)) {
    case Entry::properties: {
      const auto all = arch::all_processors();
      properties_ = {.processor = all[read_number(cursor, all.size() - 1)],
                     .has_time = read_flag(cursor),
                     .has_shared_memory = read_flag(cursor)};
      registers_.set_processor(processor());
      break;
    }
    case Entry::text:
      texts_.emplace_back(as_text(cursor.bytes(cursor.uleb())));
      break;
    case Entry::register_name:
      return read_register(cursor) && !cursor.failed();
    case Entry::place:
      places_.push_back(read_place(cursor));
      break;
    case Entry::site:
      sites_.push_back(read_site(cursor));
      break;
  }
  return !cursor.failed();
}

bool Catalog::read_news(Bytes news) {
  for (Cursor cursor(news, ByteOrder::little); !cursor.at_end();) {
    if (!read_entry(cursor)) {
      return false;
    }
  }
  return true;
}

}  // namespace limn::trace
