#pragma once

#include "base/host/byte_stream.h"
#include "base/host/npy_reader.h"
#include "rundir/symbol_array.h"

namespace limn::rundir {

// A file or a stream with values for a symbol: a `.npy` array, or the bytes as the tiles have them.
// Where it needs no conversion, it is read a slab at a time. Its calls throw `Error`.
class ValueFile {
 public:
  // With `either`, a file that starts as `.npy` does is taken for that.
  enum class Format : uint8_t { npy, raw, either };

  // Waits for the file's start. `name` stands for it in messages.
  ValueFile(const std::string& path, std::string name, Format format);

  // Returns the shape of a `.npy` file's array.
  std::vector<uint64_t> shape() const;

  // Has `begin` take numbers of any type, and round them to the array's.
  void allow_conversion() { allows_conversion_ = true; }

  // Checks that the values fit the array. An array without axes gives its number to all elements.
  void begin(const SymbolArray& array);

  // Returns a slab of the array's elements. The indexes must not fall from one call to the next.
  Bytes slab(uint64_t index);

  // Checks that the file has no more than the array.
  void finish();

 private:
  void check_fit(const SymbolArray& array) const;
  void fill_with_number(const SymbolArray& array);
  void convert_numbers(const SymbolArray& array);
  Bytes take(uint64_t size);
  void check_size() const;

  std::string name_;
  std::unique_ptr<ByteStream> stream_;
  Format format_;
  bool allows_conversion_ = false;
  std::string start_;
  size_t start_used_ = 0;
  std::optional<NpyArray> npy_;
  std::string description_;  // Describes the array, for messages.
  uint64_t slab_size_ = 0;
  uint64_t expected_size_ = 0;  // This and the next leave out the header.
  uint64_t taken_size_ = 0;
  std::string taken_;
  std::vector<uint8_t> converted_;  // Has all elements, or one slab that stands for each.
};

}  // namespace limn::rundir
