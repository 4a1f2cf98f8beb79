#include "trace/import/formats/tarmac/memory.h"

#include <algorithm>
#include <string>

#include "trace/import/log_import.h"
#include "trace/import/log_words.h"

namespace limn::trace {
namespace {

constexpr size_t picture_size = 16;
constexpr uint64_t widest_access = 64;
constexpr size_t bus_type_size = 8;

// An RTL simulator's type ends in the letter of its bus. Only Cortex-M4's has eight characters, and
// gives its data in memory's order.
std::optional<TarmacAccess> parse_type(std::string_view type) {
  const bool is_long = type.size() == bus_type_size && type.starts_with('M');
  const char bus = is_long || type.contains('_') ? type.back() : '\0';
  if (take_prefix(type, "M") && is_long) {
    type.remove_prefix(1);
  }
  const bool is_load = take_prefix(type, "R");
  const uint64_t size = is_load || take_prefix(type, "W") ? take_decimal(type).value_or(0) : 0;
  if (!std::has_single_bit(size) || size > widest_access) {
    return std::nullopt;
  }
  return TarmacAccess{.kind = is_load ? Operand::Kind::load : Operand::Kind::store,
                      .size = size,
                      .is_of_data = bus != 'I' && bus != 'A',
                      .is_in_memory_order = is_long && bus == 'D'};
}

std::string with_bytes_reversed(std::string_view digits) {
  std::string reversed;
  for (; digits.size() >= 2; digits.remove_suffix(2)) {
    reversed += digits.substr(digits.size() - 2);
  }
  return reversed;
}

}  // namespace

bool is_tarmac_access(std::string_view type) {
  return parse_type(type).has_value();
}

std::optional<TarmacAccess> parse_tarmac_access(std::string_view type, std::string_view text) {
  std::optional<TarmacAccess> access = parse_type(type);
  std::string_view word = take_word(text);
  word = word == "X" ? take_word(text) : word;  // It is exclusive.
  if (word.starts_with('(')) {
    access->tag = hex_after(word, ":");
    word = take_word(text);
  }
  if (word == "TRANSFER") {
    access->is_of_data = false;
    return access;
  }
  const std::optional<Address> address = take_hex(word);
  if (!address || (!word.empty() && word[0] != ':')) {
    return std::nullopt;
  }
  take_blanks(text);
  access->address = *address;
  access->is_aborted = text.starts_with("(ABORTED)");
  access->value = text;
  return access;
}

// A wide value may be split by underscores, or into words of 64 bits with the highest first. No
// source gives the order of narrower words, so those are unknown.
void append_tarmac_access(const TarmacAccess& access, Record& record) {
  const Operand like{
      .kind = access.kind, .size = size_of_digits(2 * access.size), .address = access.address};
  std::string_view rest = access.value;
  const std::string_view first = take_word(rest);
  if (first.size() == 2 * access.size && !access.is_in_memory_order) {
    LogImport::append_access(record, like, first);
    return;
  }
  std::string digits(first);
  while (first.size() >= digits_in_64_bits && digits.size() < 2 * access.size && !rest.empty()) {
    std::erase(digits += take_word(rest), '_');
  }
  std::erase(digits, '_');
  if (digits.size() != 2 * access.size) {
    digits.assign(2 * access.size, '?');
  }
  LogImport::append_access(record, like,
                           access.is_in_memory_order ? with_bytes_reversed(digits) : digits);
}

// The highest address is first. `..` is a byte that is not accessed, and `##` one that is unknown.
bool append_tarmac_picture(Operand like, std::string_view text, Record& record) {
  const std::optional<Address> base = hex_value(take_word(text));
  std::string picture;
  while (picture.size() < 2 * picture_size && !text.empty()) {
    picture += take_word(text);
  }
  const auto is_drawn = [](char each) { return is_hex_digit(each) || each == '.' || each == '#'; };
  if (!base || picture.size() != 2 * picture_size || !std::ranges::all_of(picture, is_drawn)) {
    return false;
  }
  const auto start_of = [&](size_t offset) { return picture.size() - (2 * (offset + 1)); };
  const auto class_of = [&](size_t offset) {
    const char first = picture[start_of(offset)];
    return is_hex_digit(first) ? '0' : first;
  };
  const size_t widest = like.size;
  for (size_t offset = 0; offset < picture_size; offset += like.size) {
    size_t run = 1;
    while (run < widest && offset + run < picture_size &&
           class_of(offset + run) == class_of(offset)) {
      ++run;
    }
    like.size = class_of(offset) == '.' ? run : std::bit_floor(run);
    like.address = *base + offset;
    if (class_of(offset) != '.') {
      LogImport::append_access(
          record, like,
          std::string_view(picture).substr(start_of(offset + like.size - 1), 2 * like.size));
    }
  }
  return true;
}

}  // namespace limn::trace
