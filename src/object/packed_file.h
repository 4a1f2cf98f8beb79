#pragma once

#include "object/environment.h"
#include "object/object_file.h"

// Object files that are compressed as a whole, or that are members of a static library.
namespace limn::object {

// The most that a file may decompress to.
constexpr uint64_t max_unpacked_size = uint64_t{2} << 30;

// Reads a file that should decompress to `size` bytes. `name` stands for its path in messages.
Expected<ObjectFile*> unpack(const Environment& environment, Compression compression, Bytes stored,
                             uint64_t size, std::string_view name);

// Returns the size that an xz stream says it holds, or 0.
uint64_t xz_size(Bytes stream);

// Does what `open_object` does. The file may also be compressed with xz, zstd or gzip, as Linux's
// modules are, and `libm.a(sin.o)` names a member of an archive.
Expected<ObjectFile*> open_packed_object(const Environment& environment, std::string_view path,
                                         const SliceChoice& choice);

}  // namespace limn::object
