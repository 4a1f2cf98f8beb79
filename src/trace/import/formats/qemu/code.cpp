#include "trace/import/formats/qemu/code.h"

#include "trace/import/log_words.h"

namespace limn::trace {
namespace {

constexpr std::string_view separator = "----------------";
constexpr size_t longest_x86_instruction = 15;
constexpr size_t digits_in_byte = 2;

}  // namespace

bool QemuCode::take_line(std::string_view line) {
  if (line.starts_with("IN:")) {
    is_in_listing_ = true;
    latest_.reset();
    return true;
  }
  if (line.empty() || line.ends_with(separator)) {
    is_in_listing_ = false;
    return true;
  }
  // A QEMU with no disassembler writes `OBJD-T:` and raw bytes.
  return is_in_listing_ &&
         (take_instruction(line) || line.starts_with("Priv: ") || line.starts_with("OBJD-"));
}

// `0x00020106:  f241 2234  movw     r2, #0x1234`. Two spaces end the encoding, which is one word,
// Thumb's halfwords or x86's bytes.
bool QemuCode::take_instruction(std::string_view line) {
  const auto address = take_prefix(line, "0x") ? take_hex(line) : std::nullopt;
  if (!address || !take_prefix(line, ":")) {
    return false;
  }
  take_blanks(line);
  const size_t gap = std::min(line.find("  "), line.size());
  std::string_view encoding = line.substr(0, gap);
  const bool is_bytes = first_word(encoding).size() == digits_in_byte;
  std::string digits;
  while (!encoding.empty()) {
    digits += take_word(encoding);
  }
  const size_t size = digits.size() / digits_in_byte;
  if (size > longest_x86_instruction) {
    return false;
  }
  std::string bytes;
  for (size_t index = 0; is_bytes && index < size; ++index) {
    bytes += static_cast<char>(
        hex_value(digits.substr(index * digits_in_byte, digits_in_byte)).value_or(0));
  }
  std::string text;
  assign_words(text, line.substr(gap));
  if (text.empty()) {  // A long x86 instruction's bytes go on in another line.
    Instruction* start = latest_ ? &instructions_[*latest_] : nullptr;
    if (start != nullptr && *latest_ + start->size == *address &&
        start->size + size <= longest_x86_instruction) {
      start->size += size;
      start->bytes = *texts_.insert(std::string(start->bytes) + bytes).first;
    }
    return true;
  }
  const bool has_bits = !is_bytes && digits.size() <= digits_in_32_bits;
  instructions_[*address] = {.size = static_cast<uint8_t>(size),
                             .bits = has_bits ? hex_value(digits) : std::nullopt,
                             .bytes = *texts_.insert(std::move(bytes)).first,
                             .text = *texts_.insert(std::move(text)).first};
  latest_ = address;
  return true;
}

}  // namespace limn::trace
