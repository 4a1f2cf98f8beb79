#pragma once

#include "base/core/sink.h"
#include "base/host/npy_reader.h"
#include "debuginfo/values/value_type.h"

// Converts between elements as a tile has them and as a `.npy` file does.
namespace limn::rundir {

// A structure becomes a record without padding. Members that share bytes stay raw bytes.
NpyType npy_type_of(const debuginfo::ValueType& type);

// Returns whether a tile and a file have the same bytes for an element.
bool is_laid_out_alike(const debuginfo::ValueType& type, const NpyType& npy);

// The first writes only what follows the file's header.
void write_npy_elements(const debuginfo::ValueType& type, Bytes elements, Sink& out);
void write_npy(const debuginfo::ValueType& type, std::span<const uint64_t> shape, Bytes elements,
               Sink& out);

// The array has the type that `npy_type_of` gives, but for byte order and padding. Padding in the
// result is 0. Throws `Error`, which starts with `name`, for a float that is no bfloat16.
std::vector<uint8_t> from_npy_elements(const debuginfo::ValueType& type, const NpyArray& array,
                                       const std::string& name);

}  // namespace limn::rundir
