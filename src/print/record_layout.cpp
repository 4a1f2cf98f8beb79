#include "print/record_layout.h"

#include <cstring>

namespace limn {
namespace print {
namespace {

constexpr uint64_t impossible = UINT64_MAX;
constexpr size_t failure_start = 3;  // The core and the index.

uint32_t type_of_value(uint32_t types, size_t index) {
  return types >> (4 * index) & 0xf;
}

uint64_t value_size(uint32_t type) {
  return type == LIMN_TYPE_NONE ? impossible : limn_detail_words_of(type);
}

// It is capped as on the device, where such a tensor is dropped.
uint64_t element_count(Words lengths) {
  uint64_t count = 1;
  for (const uint32_t length : lengths) {
    count = std::min<uint64_t>(count * std::max(static_cast<int32_t>(length), 0), UINT32_MAX);
  }
  return count;
}

uint64_t format_size(uint32_t count, uint32_t types) {
  if (count > LIMN_DETAIL_MAX_VALUES) {
    return impossible;
  }
  uint64_t size = 1;
  for (size_t i = 0; i < count; ++i) {
    if (type_of_value(types, i) == LIMN_TYPE_NONE) {
      return impossible;
    }
    size += value_size(type_of_value(types, i));
  }
  return size;
}

uint64_t tensor_size(uint32_t type, Words body) {
  const uint32_t rank = body[0];
  if (type == LIMN_TYPE_NONE || rank == 0 || rank > LIMN_DETAIL_MAX_VALUES || rank >= body.size()) {
    return impossible;
  }
  return 1 + rank +
         (((element_count(body.subspan(1, rank)) * limn_detail_size_of(type)) + word_size - 1) /
          word_size);
}

// `body` is not empty.
uint64_t body_size(Head head, Words body) {
  switch (head.kind) {
    case LIMN_DETAIL_SITE:
      return body.size() < 2 ? impossible : 2 + ((uint64_t{body[1]} + word_size - 1) / word_size);
    case LIMN_DETAIL_VALUE:
    case LIMN_DETAIL_VALUE_HEX:
      return value_size(head.detail);
    case LIMN_DETAIL_FORMAT:
      return format_size(head.detail, body[0]);
    case LIMN_DETAIL_TENSOR:
    case LIMN_DETAIL_TENSOR_HEX:
      return tensor_size(head.detail, body);
    case LIMN_DETAIL_NON_FINITE:
      return head.detail == LIMN_TYPE_NONE ? impossible : failure_start + value_size(head.detail);
    case LIMN_DETAIL_ASSERT:
      return failure_start;
    default:
      return impossible;
  }
}

template <typename Bits>
uint64_t bits_at(const uint32_t* start, size_t index) {
  Bits bits = 0;
  std::memcpy(&bits, reinterpret_cast<const char*>(start) + (index * sizeof bits), sizeof bits);
  return bits;
}

Element element_at(const uint32_t* start, uint32_t type, size_t index = 0) {
  const auto element = [&](uint64_t bits) {
    return Element{.type = static_cast<ElementType>(type), .bits = bits};
  };
  switch (limn_detail_size_of(type)) {
    case 1:
      return element(bits_at<uint8_t>(start, index));
    case 2:
      return element(bits_at<uint16_t>(start, index));
    case 4:
      return element(bits_at<uint32_t>(start, index));
    default:
      return element(bits_at<uint64_t>(start, index));
  }
}

Words lengths_in(const uint32_t* tensor) {
  return {tensor + body_place + 1, tensor[body_place]};
}

}  // namespace

size_t record_size(Words words) {
  if (words.size() <= body_place) {
    return 0;
  }
  const Words body = words.subspan(body_place);
  const uint64_t size = body_size(Head(words[0]), body);
  return size <= body.size() ? body_place + size : 0;
}

uint32_t check_of(Words record, uint32_t owner) {
  limn_detail_check check{.sum = limn_detail_first_sum(owner)};
  for (const uint32_t word : record.subspan(site_place)) {
    limn_detail_add_to_check(&check, word);
  }
  limn_detail_add_to_check(&check, record[0]);
  return limn_detail_check_value(&check);
}

Words body_of(const PrintRecord& record) {
  const uint32_t* words = Access::words(record);
  const size_t known = record.kind() == PrintRecord::Kind::tensor ? 1 + words[body_place] : 1;
  return {words + body_place, body_size(Head(words[0]), {words + body_place, known})};
}

ElementType element_type_of(const PrintRecord& record) {
  return static_cast<ElementType>(Head(Access::words(record)[0]).detail);
}

}  // namespace print

using print::body_place;
using print::Head;

static_assert(static_cast<int>(ElementType::boolean) == LIMN_TYPE_BOOL &&
              static_cast<int>(ElementType::pointer64) == LIMN_TYPE_POINTER64);

PrintRecord::Kind PrintRecord::kind() const {
  switch (Head(words_[0]).kind) {
    case LIMN_DETAIL_FORMAT:
      return Kind::format;
    case LIMN_DETAIL_TENSOR:
    case LIMN_DETAIL_TENSOR_HEX:
      return Kind::tensor;
    case LIMN_DETAIL_NON_FINITE:
      return Kind::non_finite;
    case LIMN_DETAIL_ASSERT:
      return Kind::failed_assert;
    default:
      return Kind::value;
  }
}

bool PrintRecord::is_hex() const {
  const uint32_t kind = Head(words_[0]).kind;
  return kind == LIMN_DETAIL_VALUE_HEX || kind == LIMN_DETAIL_TENSOR_HEX;
}

uint32_t PrintRecord::lane() const {
  return Head(words_[0]).lane;
}

std::string_view PrintRecord::file() const {
  return site_->file;
}

uint32_t PrintRecord::line() const {
  return site_->line;
}

std::string_view PrintRecord::prefix() const {
  const std::string_view text = site_->text;
  return kind() == Kind::failed_assert ? text.substr(0, text.rfind('\0')) : text;
}

std::string_view PrintRecord::condition() const {
  const std::string_view text = site_->text;
  return text.substr(std::min(prefix().size() + 1, text.size()));
}

size_t PrintRecord::size() const {
  switch (kind()) {
    case Kind::format:
      return Head(words_[0]).detail;
    case Kind::tensor:
      return print::element_count(print::lengths_in(words_));
    case Kind::failed_assert:
      return 0;
    default:
      return 1;
  }
}

size_t print::offset_of_value(const PrintRecord& record, size_t index) {
  const uint32_t first_of_body = Access::words(record)[body_place];
  switch (record.kind()) {
    case PrintRecord::Kind::format:
      return (body_place + format_size(index, first_of_body)) * word_size;
    case PrintRecord::Kind::tensor:
      return ((body_place + 1 + first_of_body) * word_size) +
             (index * size_of(element_type_of(record)));
    case PrintRecord::Kind::non_finite:
      return (body_place + failure_start) * word_size;
    default:
      return body_place * word_size;
  }
}

Element PrintRecord::operator[](size_t index) const {
  const uint32_t* body = words_ + body_place;
  const uint32_t type = Head(words_[0]).detail;
  switch (kind()) {
    case Kind::format:
      return print::element_at(body + print::format_size(index, body[0]),
                               print::type_of_value(body[0], index));
    case Kind::tensor:
      return print::element_at(body + 1 + body[0], type, index);
    case Kind::non_finite:
      return print::element_at(body + print::failure_start, type);
    default:
      return print::element_at(body, type);
  }
}

std::vector<int32_t> PrintRecord::shape() const {
  const print::Words lengths = kind() == Kind::tensor ? print::lengths_in(words_) : print::Words();
  return {lengths.begin(), lengths.end()};
}

std::optional<uint64_t> PrintRecord::index() const {
  if (kind() != Kind::non_finite && kind() != Kind::failed_assert) {
    return std::nullopt;
  }
  const uint64_t index = print::bits_at<uint64_t>(words_ + body_place + 1, 0);
  return index == UINT64_MAX ? std::nullopt : std::optional(index);
}

}  // namespace limn
