#pragma once

#include "object/object_file.h"

// How a file holds a section's contents, in any format.
namespace limn::object {

// Sets `section.stored` to those bytes of the file.
Expected<void> find_contents(const ObjectFile& file, uint64_t offset, uint64_t size,
                             Section& section);

// GNU's older form, which Go's linker uses in every format: the name says `.zdebug`, and the data
// starts with "ZLIB" and a size. A section of another name stays as it is.
Expected<void> read_gnu_compression_header(Section& section);

Expected<void> check_inflated_size(const Section& section);

// A name in a field that is padded with NULs, and has none if it is full.
std::string_view padded_name(Bytes field);

}  // namespace limn::object
