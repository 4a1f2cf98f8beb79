#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

namespace limn {

using Bytes = std::span<const uint8_t>;
using Address = uint64_t;

enum class ByteOrder : uint8_t { little, big };

constexpr ByteOrder host_order =
    std::endian::native == std::endian::little ? ByteOrder::little : ByteOrder::big;

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// The items' bytes, as they are in memory.
template <typename T>
std::string_view text_of(std::span<const T> items) {
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

inline Bytes as_bytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

// Returns whether `size` bytes at `offset` lie within `total` bytes. No sum can overflow.
constexpr bool fits(uint64_t offset, uint64_t size, uint64_t total) {
  return offset <= total && size <= total - offset;
}

constexpr uint64_t align_up(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

// It stays at the largest number, where the product is larger.
constexpr uint64_t saturated_product(uint64_t left, uint64_t right) {
  return right != 0 && left > UINT64_MAX / right ? UINT64_MAX : left * right;
}

// 2^64 over the golden ratio. A number times this has well-mixed high bits, for hash tables.
constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;

// The place of `key` in a hash table that has 2 to the power of `place_bits` places.
constexpr size_t place_of_key(uint64_t key, unsigned place_bits) {
  return (key * golden_ratio) >> (64 - place_bits);
}

// Asks for up to `most_lines` cache lines from the start of `bytes`, without waiting for them.
inline void prefetch_bytes(Bytes bytes, size_t most_lines) {
  constexpr size_t line_size = 64;
  for (size_t line = 0; line < most_lines && line * line_size < bytes.size(); ++line) {
    __builtin_prefetch(&bytes[line * line_size]);
  }
}

// The addresses from `begin` up to, and without, `end`.
struct Range {
  Address begin = 0;
  Address end = 0;

  bool contains(Address address) const { return begin <= address && address < end; }
  bool empty() const { return end <= begin; }
  uint64_t size() const { return end - begin; }
  bool operator==(const Range&) const = default;
};

}  // namespace limn
