#pragma once

#include <array>
#include <string>
#include <string_view>

#include "base/core/bytes.h"

// An index has a module's answers in a form that is used as it is mapped. docs/index-files.md
// describes the bytes.
namespace limn::symbolize::index {

constexpr std::string_view magic = "LIMNINDX";
constexpr uint32_t format_version = 1;
constexpr std::string_view file_suffix = ".limnidx";
constexpr const char* damage_message = "the index is damaged; make it again";

// Each page has a checksum, which is tested when the page is first read.
constexpr uint64_t page_size = 4096;

// The parts of the file, in their order.
enum Part : uint8_t {
  description_part,
  blocks_part,
  rows_part,
  extras_part,
  calls_part,
  functions_part,
  files_part,
  symbols_part,
  strings_part,
  part_count,
};

// The header has the magic, the version, the flags, three checks of the binary, and each part's
// end.
constexpr uint64_t part_ends_offset = 40;
constexpr uint64_t header_size = part_ends_offset + (sizeof(uint64_t) * part_count);

enum HeaderFlag : uint8_t {
  is_from_dwarf = 1 << 0,
  is_partial = 1 << 1,  // Some of the debug info was missing or damaged.
};

// The sizes of the records that are found by their numbers.
constexpr uint64_t block_size = 12;
constexpr uint64_t function_size = 20;
constexpr uint64_t file_size = 8;

// A call's record starts with its function's number, shifted past these.
enum CallFlag : uint8_t { is_inlined = 1 << 0, has_start = 1 << 1 };
constexpr unsigned call_flag_count = 2;

constexpr uint64_t fold_sign(uint64_t difference) {
  return (difference << 1) ^ (0 - (difference >> 63));
}

constexpr uint64_t unfold_sign(uint64_t folded) {
  return (folded >> 1) ^ (0 - (folded & 1));
}

// It tells damage and other builds, not forgeries.
uint64_t hash_of(Bytes bytes);

inline uint32_t checksum_of(Bytes page) {
  return static_cast<uint32_t>(hash_of(page));
}

// Appends the checksums of the pages that `file` has.
void seal(std::string& file);

}  // namespace limn::symbolize::index
