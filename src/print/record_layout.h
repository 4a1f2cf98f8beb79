#pragma once

#include <unordered_map>

#include "limn/print_log.hpp"
#include "print/buffer_image.h"

namespace limn::print {

// A record's first word.
struct Head {
  explicit Head(uint32_t word) : kind(word & 0xf), detail(word >> 4 & 0xf), lane(word >> 8) {}

  // Such a record's body starts with its core.
  bool is_failure() const { return kind == LIMN_DETAIL_ASSERT || kind == LIMN_DETAIL_NON_FINITE; }

  bool is_format() const { return kind == LIMN_DETAIL_FORMAT || kind == LIMN_DETAIL_LONG_FORMAT; }

  uint32_t kind;
  uint32_t detail;  // The values' tag, or 0 if that is long; for a format, a count of values.
  uint32_t lane;
};

constexpr size_t check_place = 1;
constexpr size_t site_place = 2;
constexpr size_t body_place = LIMN_DETAIL_RECORD_START;

// The size in words of the record that starts `words`; 0 if none can. Its check is not looked at.
size_t record_size(Words words);

uint32_t check_of(Words record, uint32_t owner);

// The text of one use of a macro.
struct Site {
  std::string file;
  uint32_t line = 0;
  std::string text;

  auto operator<=>(const Site&) const = default;
};

using Sites = std::unordered_map<uint32_t, const Site*>;

// What the decoder needs of the public classes.
struct Access {
  static PrintRecord make_record(Words words, const Site* site, uint32_t core) {
    PrintRecord record;
    record.words_ = words.data();
    record.word_count_ = words.size();
    record.site_ = site;
    record.core_ = core;
    return record;
  }

  static Words words(const PrintRecord& record) { return {record.words_, record.word_count_}; }
  static const Site* site(const PrintRecord& record) { return record.site_; }
  static PrintLog make_log(std::shared_ptr<const Decoded> decoded) {
    return PrintLog(std::move(decoded));
  }
};

// What follows the site, in a record that has been checked.
Words body_of(const PrintRecord& record);

// Whether it is a value or a format that may have vectors or strings. It is quick to tell.
bool may_have_compounds(const PrintRecord& record);

// That of a single value or vector, or of a tensor's elements, of which there may be none.
ElementType element_type_of(const PrintRecord& record);

// In bytes, from the record's start.
size_t offset_of_value(const PrintRecord& record, size_t index);

}  // namespace limn::print
