#pragma once

#include <array>
#include <memory>
#include <vector>

#include "rundir/kernel_file.h"

namespace limn::sim {

// What the checks know of the value in a register or in a word of memory. It is one of:
// - Plain, which is all zeros.
// - Unset: which of its bits were never set, and a number for where they came from.
// - A pointer: the number, the start and the size of the variable that it came from.
//
// Adding and subtracting values does the same to their shadows. So the distance between two
// pointers into one variable is plain, and `p + (q - p)`, which compilers make of loops, points
// into the variable of `q`. Other sums fit no variable, and are not checked.
class Shadow {
 public:
  static constexpr uint32_t variable_limit = 1 << 15;
  // Only the low bits of a variable's start are kept, and its size is less than this.
  static constexpr uint32_t size_limit = 1 << 24;

  Shadow() = default;

  // `origin` is a variable's number, or a higher one that the tile has given out.
  static constexpr Shadow unset(uint32_t bits, uint32_t origin) {
    return Shadow(bits == 0 ? 0 : uint64_t{bits} << 32 | uint64_t{origin} << 1 | 1);
  }

  // The size is kept negated, so that every access with a plain address seems to be inside.
  static constexpr Shadow pointer(uint32_t variable, uint32_t start, uint32_t size) {
    return Shadow(uint64_t{start} << 40 | uint64_t{-size % size_limit} << 16 | variable << 1);
  }

  bool is_plain() const { return bits_ == 0; }
  bool is_unset() const { return (bits_ & 1) != 0; }

  uint32_t unset_bits() const { return is_unset() ? bits_ >> 32 : 0; }
  uint32_t origin() const { return static_cast<uint32_t>(bits_) >> 1; }

  uint32_t variable() const { return origin() % variable_limit; }
  uint32_t low_start() const { return bits_ >> 40; }
  uint32_t size() const { return size_limit - ((bits_ >> 16) % size_limit); }

  // Returns true only if there is nothing wrong with the access, and nearly always if there is not.
  bool surely_admits(uint32_t address, uint32_t access_size) const {
    return !is_unset() && ((address - low_start()) % size_limit) + access_size <= size();
  }

  // Returns a shadow that fits no variable, whatever pointer is added to it.
  Shadow scrambled() const { return Shadow(bits_ * 0x9e3779b97f4a7c16); }

  Shadow operator+(Shadow other) const { return Shadow(bits_ + other.bits_); }
  Shadow operator-(Shadow other) const { return Shadow(bits_ - other.bits_); }
  Shadow operator|(Shadow other) const { return Shadow(bits_ | other.bits_); }
  bool operator==(const Shadow&) const = default;

 private:
  explicit constexpr Shadow(uint64_t bits) : bits_(bits) {}

  uint64_t bits_ = 0;
};

// The shadows of a tile's stack and data. Only the pages that have needed one have any, which are
// mostly those of the stack. Offsets are as in `PagedMemory`.
class ShadowMemory {
 public:
  using Page = std::array<Shadow, rundir::page_size / sizeof(uint32_t)>;

  explicit ShadowMemory(size_t size) : pages_(size / rundir::page_size) {}

  const std::unique_ptr<Page>* pages() const { return pages_.data(); }

  Shadow at(size_t offset) const {
    const std::unique_ptr<Page>& page = pages_[offset / rundir::page_size];
    return page != nullptr ? (*page)[place_in_page(offset)] : Shadow();
  }

  void set(size_t offset, Shadow shadow) {
    std::unique_ptr<Page>& page = pages_[offset / rundir::page_size];
    if (page == nullptr && shadow.is_plain()) {
      return;
    }
    if (page == nullptr) {
      page = std::make_unique<Page>();
    }
    (*page)[place_in_page(offset)] = shadow;
  }

  static size_t place_in_page(size_t offset) {
    return offset % rundir::page_size / sizeof(uint32_t);
  }

 private:
  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace limn::sim
