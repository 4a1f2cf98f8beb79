// A stub jumps through a slot of the global offset table, and a relocation names the function that
// the loader puts there. Linkers order and pad their stubs in many ways, so each is decoded for its
// slot.

#include "object/plt.h"

#include <algorithm>

#include "base/core/arena_list.h"
#include "object/elf.h"
#include "object/relocations.h"

namespace limn::object {
namespace {

struct PltStub {
  Address slot = 0;
  uint64_t size = 0;
};

struct NamedSlot {
  Address address = 0;
  std::string_view name;
};

int64_t sign_extended(uint64_t bits, unsigned count) {
  return static_cast<int64_t>(bits << (64 - count)) >> (64 - count);
}

// Instructions are little-endian on all these processors, also where data is not.
Cursor code_at(const Section& section, Address address) {
  return {section.plain_bytes(), ByteOrder::little, address - section.address};
}

bool take_code(Cursor& code, std::string_view bytes) {
  Cursor ahead = code;
  const bool is_there = as_text(ahead.bytes(bytes.size())) == bytes;
  code = is_there ? ahead : code;
  return is_there;
}

uint64_t x86_stub_size(const Section& section) {
  Cursor code = code_at(section, section.address);
  return section.name == ".plt.got" && !take_code(code, "\xf3\x0f\x1e") ? 8 : 16;
}

// The jump may follow `endbr`, mold's move of the stub's number, and a `bnd` prefix.
std::optional<PltStub> read_x86_stub(const ObjectFile& file, const Section& section,
                                     Address address) {
  Cursor code = code_at(section, address);
  code.skip(take_code(code, "\xf3\x0f\x1e") ? 1 : 0);
  code.skip(take_code(code, "\x41\xbb") || take_code(code, "\xb9") ? 4 : 0);
  take_code(code, "\xf2");
  const bool is_from_table = take_code(code, "\xff\xa3");
  if (!is_from_table && !take_code(code, "\xff\x25")) {
    return std::nullopt;
  }
  Address slot = sign_extended(code.u32(), 32);
  if (is_from_table) {
    const Section* table = file.find_section(".got.plt");
    table = table != nullptr ? table : file.find_section(".got");
    slot += table != nullptr ? table->address : 0;
  } else if (file.machine == elf::machine::x86_64) {
    slot += section.address + code.offset();
  }
  return PltStub{.slot = slot, .size = x86_stub_size(section)};
}

// It is `adrp x16`, `ldr x17, [x16]`, and more up to `br x17`, perhaps after `bti c`.
std::optional<PltStub> read_aarch64_stub(const Section& section, Address address) {
  constexpr uint32_t branch = 0xd61f0220;
  constexpr uint64_t longest_stub = 24;
  Cursor code = code_at(section, address);
  const Address first = address + (take_code(code, "\x5f\x24\x03\xd5") ? 4 : 0);
  const uint32_t page = code.u32();
  const uint32_t load = code.u32();
  if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211) {
    return std::nullopt;
  }
  const int64_t pages = sign_extended(((page >> 3) & 0x1ffffc) | ((page >> 29) & 3), 21);
  PltStub stub{
      .slot = (first & ~Address{0xfff}) + (pages * 0x1000) + (Address{(load >> 10) & 0xfff} * 8),
      .size = first - address + 12};
  while (code.u32() != branch && stub.size < longest_stub) {
    stub.size += 4;
  }
  return stub;
}

// It is `add ip, pc`, one or two `add ip, ip`, and `ldr pc, [ip]!`.
std::optional<PltStub> read_arm_stub(const Section& section, Address address) {
  constexpr uint32_t operation = 0xfffff000;
  const auto constant_of = [](uint32_t add) {
    return std::rotr(add & 0xff, static_cast<int>((add >> 8) & 0xf) * 2);
  };
  Cursor code = code_at(section, address);
  uint32_t word = code.u32();
  if ((word & operation) != 0xe28fc000) {
    return std::nullopt;
  }
  uint32_t slot = static_cast<uint32_t>(address) + 8;
  do {
    slot += constant_of(word);
    word = code.u32();
  } while ((word & operation) == 0xe28cc000);
  if ((word & operation) != 0xe5bcf000) {
    return std::nullopt;
  }
  return PltStub{.slot = slot + (word & 0xfff), .size = section.address + code.offset() - address};
}

// It is `auipc t3`, a load of t3 from there, a jump and a `nop`.
std::optional<PltStub> read_riscv_stub(const Section& section, Address address) {
  Cursor code = code_at(section, address);
  const uint32_t upper = code.u32();
  const uint32_t load = code.u32();
  if ((upper & 0xfff) != 0xe17 || (load & 0xfefff) != 0xe2e03) {
    return std::nullopt;
  }
  return PltStub{
      .slot = address + sign_extended(upper & 0xfffff000, 32) + sign_extended(load >> 20, 12),
      .size = 16};
}

bool is_x86(const ObjectFile& file) {
  return file.machine == elf::machine::x86 || file.machine == elf::machine::x86_64;
}

std::optional<PltStub> read_stub(const ObjectFile& file, const Section& section, Address address) {
  switch (file.machine) {
    case elf::machine::aarch64:
      return read_aarch64_stub(section, address);
    case elf::machine::arm:
      return read_arm_stub(section, address);
    case elf::machine::riscv:
      return read_riscv_stub(section, address);
    default:
      return is_x86(file) ? read_x86_stub(file, section, address) : std::nullopt;
  }
}

// A slot for one of the file's own indirect functions has no symbol, but the address of the
// function that chooses one. That has the indirect function's name.
std::string_view name_of_slot(const Section& table, const Relocation& relocation,
                              const SymbolTable& symbols) {
  if (!relocation.symbol.name.empty() || !relocation.addend || !table.name.ends_with("plt")) {
    return relocation.symbol.name;
  }
  const auto address = static_cast<Address>(*relocation.addend);
  const SymbolTable::Entry* symbol = symbols.find(address);
  return symbol != nullptr && symbol->range.begin == address ? symbol->name : "";
}

void list_named_slots(const ObjectFile& file, const SymbolTable& symbols,
                      ArenaList<NamedSlot>& slots) {
  for (const Section& section : file.sections) {
    if (!section.is_loaded || !is_relocation_table(section)) {
      continue;
    }
    RelocationReader reader(file, section);
    while (const std::optional<Relocation> each = reader.next()) {
      if (const std::string_view name = name_of_slot(section, *each, symbols); !name.empty()) {
        slots.push_back({.address = each->offset, .name = name});
      }
    }
  }
  std::ranges::sort(slots, {}, &NamedSlot::address);
}

void add_stubs(const ObjectFile& file, const Section& section, std::span<const NamedSlot> slots,
               ArenaList<SymbolTable::Entry>& stubs) {
  const uint64_t alignment = is_x86(file) ? x86_stub_size(section) : 4;
  for (uint64_t offset = 0; offset < section.plain_bytes().size();) {
    const Address address = section.address + offset;
    const std::optional<PltStub> stub = read_stub(file, section, address);
    offset += stub ? stub->size : alignment;
    if (!stub) {
      continue;
    }
    const Address slot = file.address_size == 4 ? static_cast<uint32_t>(stub->slot) : stub->slot;
    const auto named = std::ranges::equal_range(slots, slot, {}, &NamedSlot::address);
    if (!named.empty()) {
      ScratchText name(stubs.arena());
      name.add(named[0].name);
      name.add("@plt");
      stubs.push_back({.name = stubs.arena().copy(name.view()),
                       .range = {address, address + stub->size},
                       .kind = SymbolKind::function,
                       .has_size = true,
                       .is_code = true});
    }
  }
}

}  // namespace

std::span<const SymbolTable::Entry> list_plt_stubs(Arena& arena, const ObjectFile& file,
                                                   const SymbolTable& symbols) {
  ScratchList<NamedSlot> slots(arena);
  list_named_slots(file, symbols, slots);
  ScratchList<SymbolTable::Entry> stubs(arena);
  for (const Section* section : file.code_sections) {
    if (is_plt(*section)) {
      add_stubs(file, *section, slots.items(), stubs);
    }
  }
  return stubs.keep();
}

}  // namespace limn::object
