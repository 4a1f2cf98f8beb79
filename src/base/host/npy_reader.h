#pragma once

#include "base/host/npy.h"

namespace limn {

constexpr size_t max_npy_header_size = size_t{1} << 20;

struct NpyArray {
  NpyType type;
  std::vector<uint64_t> shape;
  bool is_column_major = false;
  Bytes elements;  // Exactly as many as the shape says.
};

// Reads versions 1 to 3. Throws `Error`, which starts with `name`.
NpyArray read_npy(Bytes file, const std::string& name);

// These are its two halves, for a file that is read in pieces. The first gives as `elements`
// whatever follows the header in `start`. The second gets the size of all that follows it.
NpyArray read_npy_header(Bytes start, const std::string& name);
void check_npy_size(const NpyArray& array, uint64_t size, const std::string& name);

}  // namespace limn
