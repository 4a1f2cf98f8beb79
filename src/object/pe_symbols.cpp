#include "base/core/cursor.h"
#include "object/elf.h"
#include "object/pe.h"
#include "object/stored_section.h"

namespace limn::object::pe {
namespace {

constexpr uint8_t class_external = 2;
constexpr uint8_t class_static = 3;
constexpr uint16_t type_function = 0x20;

// A long name is four zeros and its offset. On x86 the compiler puts `_` before the source's names.
std::string_view read_symbol_name(const ObjectFile& file, Bytes field) {
  Cursor cursor(field, file.order);
  const std::string_view name = cursor.u32() != 0
                                    ? padded_name(field)
                                    : Cursor(file.loose.names, file.order, cursor.u32()).c_string();
  return name.substr(file.machine == elf::machine::x86 && name.starts_with('_') ? 1 : 0);
}

void for_each_listed(const ObjectFile& file, SymbolVisitor visit) {
  constexpr uint64_t record_size = 18;
  for (Cursor cursor(file.loose.symbols, file.order); !cursor.at_end();) {
    const std::string_view name = read_symbol_name(file, cursor.bytes(8));
    const uint32_t offset = cursor.u32();
    const uint16_t number = cursor.u16();
    const bool is_function = cursor.u16() == type_function;
    const uint8_t storage = cursor.u8();
    cursor.skip(cursor.u8() * record_size);  // Records that only add to this one.
    // Each object's part of a section has a symbol too, such as `.text`.
    if (number >= file.sections.size() || name.starts_with('.') ||
        (storage != class_external && storage != class_static)) {
      continue;
    }
    const Section& section = file.sections[number];
    const SymbolKind code_kind = is_function ? SymbolKind::function : SymbolKind::label;
    visit({.name = name,
           .address = section.address + offset,
           .section = &section,
           .kind = section.is_code ? code_kind : SymbolKind::data,
           .is_local = storage == class_static});
  }
}

// The unwinder's table. On x86-64 an entry has a function's end too.
void for_each_start(const ObjectFile& file, SymbolVisitor visit) {
  for (Cursor cursor(file.loose.function_starts, file.order); !cursor.at_end();) {
    visit(boundary_at(file, file.image_base() + cursor.u32()));
    if (file.machine == elf::machine::x86_64) {
      visit(boundary_at(file, file.image_base() + cursor.u32()));
    }
    cursor.skip(4);
  }
}

}  // namespace

void for_each_export(const ObjectFile& file, SymbolVisitor visit) {
  const auto at = [&](uint64_t distance) { return bytes_at(file, file.image_base() + distance); };
  Cursor table(bytes_at(file, file.loose.exports.begin), file.order, 24);
  const uint32_t count = file.loose.exports.empty() ? 0 : table.u32();
  const Bytes addresses = at(table.u32());
  Cursor names(at(table.u32()), file.order);
  Cursor numbers(at(table.u32()), file.order);
  for (uint32_t index = 0; index < count && !names.at_end() && !numbers.at_end(); ++index) {
    const Address address =
        file.image_base() + Cursor(addresses, file.order, uint64_t{numbers.u16()} * 4).u32();
    const std::string_view name = Cursor(at(names.u32()), file.order).c_string();
    // An address within the table is the name of another library's function.
    const Section* section = file.loaded_section_at(address);
    if (section != nullptr && !file.loose.exports.contains(address)) {
      visit({.name = name,
             .address = address,
             .section = section,
             .kind = section->is_code ? SymbolKind::function : SymbolKind::data});
    }
  }
}

void for_each_import(const ObjectFile& file, SymbolVisitor visit) {
  const auto at = [&](uint64_t distance) { return bytes_at(file, file.image_base() + distance); };
  const uint64_t by_number = uint64_t{1} << ((file.address_size * 8) - 1);
  // Libraries may share a list, so a corrupt file could have us read one again and again.
  uint64_t entries_left = file.bytes.size() / file.address_size;
  for (Cursor libraries(bytes_at(file, file.loose.imports), file.order); !libraries.at_end();) {
    const uint32_t names = libraries.u32();
    libraries.skip(12);  // A time stamp, a chain of forwarders, and the library's name.
    const uint32_t slots = libraries.u32();
    if (slots == 0) {
      return;
    }
    // Until they are filled, the slots are a copy of the names.
    Cursor entries(at(names != 0 ? names : slots), file.order);
    for (uint64_t entry = entries.sized(file.address_size); entry != 0 && entries_left != 0;
         entry = entries.sized(file.address_size), --entries_left) {
      if ((entry & by_number) == 0) {
        // A hint comes before the name.
        visit({.name = Cursor(at(entry), file.order, 2).c_string()});
      }
    }
  }
}

void for_each_symbol(const ObjectFile& file, SymbolVisitor visit) {
  if (file.loose.is_stripped) {
    for_each_export(file, visit);
  } else {
    for_each_listed(file, visit);
  }
  for_each_start(file, visit);
}

}  // namespace limn::object::pe
