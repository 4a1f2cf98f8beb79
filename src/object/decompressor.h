#pragma once

#include <span>

#include "base/core/arena.h"
#include "base/core/failure.h"
#include "object/object_file.h"

namespace limn::object {

// Decompresses one stream a piece at a time, so that a reader can stop at the record it needs.
// It lives in an arena, and takes all its memory from there.
class Decompressor {
 public:
  struct Progress {
    uint64_t consumed = 0;  // Bytes of input so far.
    uint64_t produced = 0;  // Bytes of output so far.
    bool finished = false;  // The stream has ended, and its checksum is right.
  };

  // Produces about `amount` more bytes, at most 1 GiB. Bytes already produced never change.
  // If neither count moves, the input is cut short or the output is too small.
  virtual Expected<Progress> advance(uint64_t amount) = 0;

  // Returns one that goes on from here by itself, into the same output, and produces exactly the
  // amount that it is asked for. It is null if this kind cannot, or memory runs out.
  virtual Decompressor* copy(Arena& /*arena*/) const { return nullptr; }

 protected:
  ~Decompressor() = default;
};

// Small enough to stop soon after the record needed, large enough to hide the cost of a call.
constexpr uint64_t piece_size = uint64_t{256} << 10;

// Decompresses the next piece of a stream that should hold `size` bytes, and updates `progress`.
// It fails if the stream holds more or less.
Expected<void> advance(Decompressor& decompressor, uint64_t size, Decompressor::Progress& progress);

// Returns null when memory runs out.
using StartDecompressor = Decompressor* (*)(Arena& arena, Bytes input, std::span<uint8_t> output);

// The decompressors at hand. Each is optional, so that a program links only those that it wants.
struct Decompressors {
  StartDecompressor zlib = nullptr;
  StartDecompressor zstd = nullptr;
  StartDecompressor xz = nullptr;
  StartDecompressor lz4 = nullptr;

  Expected<Decompressor*> start(Compression compression, Arena& arena, Bytes input,
                                std::span<uint8_t> output) const;
};

// Those that the libraries were built with.
Decompressors built_in_decompressors();

Decompressor* start_zlib(Arena& arena, Bytes input, std::span<uint8_t> output);
Decompressor* start_zstd(Arena& arena, Bytes input, std::span<uint8_t> output);
Decompressor* start_xz(Arena& arena, Bytes input, std::span<uint8_t> output);
Decompressor* start_lz4(Arena& arena, Bytes input, std::span<uint8_t> output);
// Twice as fast as zlib. ISA-L has no static library on Debian, so only the commands link it.
Decompressor* start_isal(Arena& arena, Bytes input, std::span<uint8_t> output);

}  // namespace limn::object
