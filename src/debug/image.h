#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/core/bytes.h"
#include "base/core/fixed_string.h"
#include "base/core/function_ref.h"

namespace limn::debug {

// A program or library as it is loaded in this process. It points into that image, and into the
// loader's records of it.
struct Image {
  Range range;
  Address bias = 0;       // Where it is known without the file; `bias_of` always knows it.
  Bytes segment_headers;  // Or other headers that are the same in the file.
  Bytes build_id;
  Address frame_index = 0;  // On Linux, `.eh_frame_hdr`, if it has one.
  const void* loader_record = nullptr;
  const char* known_name = nullptr;  // Where there is no record.

  bool is_program() const;

  // Whether it stays loaded as long as Limn's code does. A library may do so and not be known to.
  bool is_permanent() const;

  // Whether it is one of the C and C++ runtimes' libraries.
  bool is_runtime() const;

  // On Linux, what it was loaded as, which may be a relative path. Empty for the program.
  std::string_view name() const;

  // Differs between builds and between load addresses. Without a build id, two builds whose
  // segments have the same sizes get the same stamp.
  uint64_t stamp() const;

  // On Linux, the readable segment that holds `address`, or the one of code; empty if there is
  // none.
  Range segment_at(Address address) const;
  Range code_at(Address address) const;
};

// The image must not be unloaded meanwhile, as one that is on this thread's stack cannot be.
// These two take no lock with glibc 2.35 or later.
std::optional<Image> find_image(Address address);

// Safe while other threads unload libraries.
std::optional<Image> find_permanent_image(Address address);

// Calls `visit` if an image holds `address`, with the count of all unloads so far, or 0 where the
// system keeps none. The image stays loaded meanwhile.
void with_image(Address address, FunctionRef<void(const Image&, uint64_t)> visit);

// Whether `address` is in the few instructions at which the program starts.
bool is_program_entry(Address address);

// Whether the C runtime is a part of the program itself.
bool is_program_static();

using BuildIdText = FixedString<256>;

// The libraries that a trace went through, so that another one, loaded in the same place later, is
// not taken for one of them. It is a Bloom filter of their stamps.
class ImageSet {
 public:
  ImageSet() = default;
  explicit ImageSet(uint64_t bits) : bits_(bits) {}

  void add(uint64_t stamp) { bits_ |= bits_of(stamp); }
  bool may_have(uint64_t stamp) const { return (bits_ & bits_of(stamp)) == bits_of(stamp); }
  uint64_t bits() const { return bits_; }

 private:
  static uint64_t bits_of(uint64_t stamp) {
    uint64_t bits = 0;
    for (const unsigned shift : {40, 46, 52, 58}) {
      bits |= uint64_t{1} << (stamp >> shift & 63);
    }
    return bits;
  }

  uint64_t bits_ = 0;
};

// The image that held `address` when a trace through `images` was taken, if it is still loaded.
inline std::optional<Image> find_image_of(ImageSet images, Address address) {
  const std::optional<Image> image = find_image(address);
  return image && (image->is_permanent() || images.may_have(image->stamp())) ? image : std::nullopt;
}

}  // namespace limn::debug
