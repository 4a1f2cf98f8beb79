#include "object/embedded.h"

#include <algorithm>

#include "base/core/cursor.h"
#include "object/packed_file.h"

// NVIDIA has not published the fat binary's format. This is what nvcc writes: a row of fat
// binaries, each a header and entries; each entry a header and one cubin or one PTX text.
namespace limn::object {
namespace {

constexpr uint32_t fat_binary_magic = 0xba55ed50;
constexpr uint64_t fat_binary_header_size = 16;
constexpr uint64_t entry_header_size = 64;
constexpr uint16_t entry_is_cubin = 2;
constexpr uint64_t flag_lz4 = 0x2000;
constexpr uint64_t flag_zstd = 0x8000;
constexpr uint64_t flag_one_chip = 0x100000;
constexpr uint64_t flag_one_family = 0x200000;

// The second is for objects compiled with `-rdc`, before they are linked for the device.
bool holds_fat_binaries(const Section& section) {
  return (section.name == ".nv_fatbin" || section.name == "__nv_relfatbin") &&
         !section.stored.empty();
}

void read_entry(Cursor& entries, ArenaList<PackedCubin>& cubins) {
  Cursor header = entries;
  const uint16_t kind = header.u16();
  header.skip(2);  // The version.
  const uint32_t header_size = header.u32();
  const uint64_t stored_size = header.u64();
  const uint32_t compressed_size = header.u32();
  header.skip(8);  // Where the options are, and the code's version.
  PackedCubin cubin{.generation = header.u32()};
  header.skip(8);  // Where the source's name is.
  const uint64_t flags = header.u64();
  header.skip(8);
  cubin.size = header.u64();

  entries.skip(header_size);
  cubin.stored = entries.bytes(stored_size);
  if (header_size < entry_header_size || compressed_size > stored_size) {
    entries.fail();
  }
  if (entries.failed() || kind != entry_is_cubin) {
    return;
  }
  if ((flags & (flag_lz4 | flag_zstd)) != 0) {
    cubin.compression = (flags & flag_lz4) != 0 ? Compression::lz4 : Compression::zstd;
    cubin.stored = cubin.stored.first(compressed_size);
  }
  if ((flags & (flag_one_chip | flag_one_family)) != 0) {
    cubin.variant = (flags & flag_one_chip) != 0 ? "a" : "f";
  }
  cubins.push_back(cubin);
}

bool read_fat_binary(Cursor& section, ArenaList<PackedCubin>& cubins) {
  const uint32_t magic = section.u32();
  section.skip(2);  // The version.
  const uint16_t header_size = section.u16();
  const uint64_t size = section.u64();
  if (magic != fat_binary_magic || header_size < fat_binary_header_size) {
    return false;
  }
  section.skip(header_size - fat_binary_header_size);
  Cursor entries = section.take(size);
  while (!entries.at_end()) {
    read_entry(entries, cubins);
  }
  return !entries.failed();
}

}  // namespace

const ObjectFile* open_mini_debug_info(const Environment& environment, const ObjectFile& file) {
  const Section* section = file.find_section(".gnu_debugdata");
  if (section == nullptr) {
    return nullptr;
  }
  const Expected<ObjectFile*> symbols =
      unpack(environment, Compression::xz, section->stored, xz_size(section->stored), file.path);
  if (!symbols) {
    environment.reporter.report(Severity::warning, file.path,
                                Failure::of(section->name, ": ", symbols.error()).view());
  }
  return symbols.value_or(nullptr);
}

bool has_fat_binaries(const ObjectFile& file) {
  return std::ranges::any_of(file.sections, holds_fat_binaries);
}

void list_cubins(const Environment& environment, const ObjectFile& file,
                 ArenaList<PackedCubin>& cubins) {
  const size_t count_before = cubins.size();
  for (const std::string_view name : {".nv_fatbin", "__nv_relfatbin"}) {
    // A linked program keeps its objects' unlinked cubins too, but runs only the linked ones.
    const Section* section =
        file.is_relocatable || cubins.size() == count_before ? file.find_section(name) : nullptr;
    Cursor cursor(section != nullptr ? section->stored : Bytes(), ByteOrder::little);
    while (!cursor.at_end()) {
      const uint64_t offset = cursor.offset();
      if (Cursor(cursor).u8() == 0) {
        cursor.skip(1);  // Padding between two objects' shares.
      } else if (!read_fat_binary(cursor, cubins)) {
        const Failure message = Failure::of(name, "+", Hex{offset}, ": the fat binary is damaged");
        environment.reporter.report(Severity::warning, file.path, message.view());
        break;
      }
    }
  }
}

Expected<ObjectFile*> open_cubin(const Environment& environment, const PackedCubin& cubin,
                                 std::string_view name) {
  return unpack(environment, cubin.compression, cubin.stored, cubin.size, name);
}

// From version 8 of the ABI, the number is in the flags' second byte.
uint32_t cubin_generation(const ObjectFile& cubin) {
  constexpr size_t abi_version_offset = 8;
  return (cubin.bytes[abi_version_offset] >= 8 ? cubin.machine_flags >> 8 : cubin.machine_flags) &
         0xff;
}

}  // namespace limn::object
