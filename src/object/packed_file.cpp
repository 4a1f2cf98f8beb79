#include "object/packed_file.h"

#include <array>

#include "base/core/cursor.h"
#include "base/core/path.h"
#include "object/archive.h"

namespace limn::object {
namespace {

// A zstd frame's header may have its size, after fields whose lengths its first byte tells.
uint64_t zstd_size(Bytes frame) {
  constexpr std::array<uint64_t, 4> dictionary_id_sizes = {0, 1, 2, 4};
  Cursor cursor(frame, ByteOrder::little, 4);
  const uint8_t flags = cursor.u8();
  const bool has_window = (flags & 0x20) == 0;
  cursor.skip((has_window ? 1 : 0) + dictionary_id_sizes[flags & 3]);
  const unsigned size_code = flags >> 6;
  if (size_code == 0 && has_window) {
    return 0;
  }
  return cursor.sized(uint64_t{1} << size_code) + (size_code == 1 ? 256 : 0);
}

uint64_t gzip_size(Bytes stream) {
  return Cursor(stream, ByteOrder::little, stream.size() - 4).u32();
}

struct Packing {
  std::string_view name;
  std::string_view magic;
  Compression compression;
  uint64_t (*size_of)(Bytes stream);
};

constexpr std::array packings = std::to_array<Packing>({
    {"xz", "\3757zXZ", Compression::xz, xz_size},
    {"zstd", "\x28\xb5\x2f\xfd", Compression::zstd, zstd_size},
    {"gzip", "\x1f\x8b", Compression::zlib, gzip_size},
});

Expected<ObjectFile*> open_compressed(Environment environment, const Packing& packing, Bytes stored,
                                      std::string_view path) {
  const uint64_t size = packing.size_of(stored);
  if (size == 0) {
    return fail("is compressed with ", packing.name,
                ", and is cut short or does not tell its size; decompress it first");
  }
  // Only zlib itself takes gzip's header.
  environment.decompressors.zlib = built_in_decompressors().zlib;
  return unpack(environment, packing.compression, stored, size, path);
}

// Without a name, the archive must have just one member.
Expected<ObjectFile*> open_member(Arena& arena, Bytes archive, std::string_view archive_path,
                                  std::string_view name, std::string_view path) {
  ArchiveReader reader(archive);
  ArchiveMember found;
  size_t count = 0;
  while (const std::optional<ArchiveMember> member = reader.next()) {
    if ((name.empty() || member->name == name || base_name(member->name) == name) && count++ == 0) {
      found = *member;
    }
  }
  if (!reader.fault().empty()) {
    return fail("is a damaged archive: ", reader.fault());
  }
  if (count == 0) {
    return name.empty() ? fail("is an empty archive") : fail("the archive has no such member");
  }
  if (count > 1) {
    return name.empty() ? fail("is an archive of ", count, " objects; name one, as in '",
                               base_name(archive_path), "(", found.name, ")'")
                        : fail("the archive has ", count, " members of that name; extract the one ",
                               "that you want with `ar xN`");
  }
  if (!reader.is_thin()) {
    return read_object(arena, found.contents, path);
  }
  const std::string_view folder = is_absolute_path(found.name) ? "" : folder_of(archive_path);
  return open_object(arena, system::Path::of(folder, found.name).view());
}

Expected<ObjectFile*> open_named_member(Arena& arena, std::string_view path) {
  const size_t open = path.ends_with(')') ? path.rfind('(') : std::string_view::npos;
  if (open == std::string_view::npos) {
    return no_such_file();
  }
  const std::string_view archive_path = arena.copy(path.substr(0, open));
  const Expected<Bytes> archive = arena.map_file(archive_path.data());
  if (!archive) {
    return no_such_file();
  }
  if (!is_archive(*archive)) {
    return fail(base_name(archive_path),
                " is no archive; it may be a linker script that names some");
  }
  return open_member(arena, *archive, archive_path, path.substr(open + 1, path.size() - open - 2),
                     path);
}

}  // namespace

Expected<ObjectFile*> unpack(const Environment& environment, Compression compression, Bytes stored,
                             uint64_t size, std::string_view name) {
  if (compression == Compression::none) {
    return read_object(environment.arena, stored, name);
  }
  if (size == 0 || size > max_unpacked_size) {
    return fail("corrupt: it claims to decompress to ", size, " bytes");
  }
  const std::span<uint8_t> output = environment.arena.make_array<uint8_t>(size);
  const Expected<Decompressor*> decompressor =
      environment.decompressors.start(compression, environment.arena, stored, output);
  if (!decompressor) {
    return std::unexpected(decompressor.error());
  }
  Decompressor::Progress progress;
  while (!progress.finished) {
    if (const Expected<void> moved = advance(**decompressor, size, progress); !moved) {
      return std::unexpected(moved.error());
    }
  }
  return read_object(environment.arena, output, name);
}

// An xz stream ends with an index of its blocks' sizes, and then a footer with the index's own.
uint64_t xz_size(Bytes stream) {
  constexpr uint64_t footer_size = 12;
  const uint64_t footer = stream.size() - footer_size;
  const uint64_t index_size =
      (Cursor(stream, ByteOrder::little, footer + 4).u32() + uint64_t{1}) * 4;
  Cursor index(stream, ByteOrder::little, footer - index_size + 1);
  uint64_t size = 0;
  for (uint64_t blocks = index.uleb(); blocks > 0 && !index.failed(); --blocks) {
    index.uleb();  // The block's compressed size.
    size += index.uleb();
  }
  return index.failed() ? 0 : size;
}

Expected<ObjectFile*> open_packed_object(const Environment& environment, std::string_view path,
                                         const SliceChoice& choice) {
  Arena& arena = environment.arena;
  const Expected<ObjectFile*> plain = open_object(arena, path, choice);
  if (plain || path.contains('\0')) {
    return plain;
  }
  const Expected<Bytes> bytes = arena.map_file(arena.copy(path).data());
  if (!bytes) {
    return is_missing_file(plain.error()) ? open_named_member(arena, path) : plain;
  }
  for (const Packing& packing : packings) {
    if (as_text(*bytes).starts_with(packing.magic)) {
      return open_compressed(environment, packing, *bytes, path);
    }
  }
  return is_archive(*bytes) ? open_member(arena, *bytes, path, "", path) : plain;
}

}  // namespace limn::object
