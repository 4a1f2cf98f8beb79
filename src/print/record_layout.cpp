#include "print/record_layout.h"

#include <cstring>

namespace limn {
namespace print {
namespace {

constexpr uint64_t impossible = UINT64_MAX;
constexpr size_t failure_start = 3;  // The core and the index.

// One value of a record, which may be a vector or a string.
struct StoredValue {
  uint32_t tag = 0;
  const uint32_t* start = nullptr;  // What follows the tag.

  uint32_t type() const { return LIMN_DETAIL_TYPE_IN(tag); }
  bool is_vector() const { return LIMN_DETAIL_FORM_IN(tag) == LIMN_DETAIL_VECTOR; }
  size_t element_count() const { return is_vector() ? LIMN_DETAIL_COUNT_IN(tag) : 1; }
};

bool is_scalar_tag(uint32_t tag) {
  return tag != LIMN_TYPE_NONE && tag <= LIMN_TYPE_F8E8M0;
}

bool is_sound_tag(uint32_t tag) {
  const uint32_t type = LIMN_DETAIL_TYPE_IN(tag);
  const bool is_address = type == LIMN_TYPE_POINTER32 || type == LIMN_TYPE_POINTER64;
  switch (LIMN_DETAIL_FORM_IN(tag)) {
    case LIMN_DETAIL_SCALAR:
      return is_scalar_tag(tag);
    case LIMN_DETAIL_VECTOR:
      return is_scalar_tag(type) && LIMN_DETAIL_COUNT_IN(tag) != 0;
    case LIMN_DETAIL_STRING:
    case LIMN_DETAIL_CUT_STRING:
      return is_address;
    case LIMN_DETAIL_NULL_STRING:
      return is_address && LIMN_DETAIL_COUNT_IN(tag) == 0;
    default:
      return false;
  }
}

// Returns the tag that four bits stand for. A long one is taken from `rest`, if that has a word.
uint32_t take_tag(uint32_t short_tag, Words& rest) {
  if (short_tag != 0 || rest.empty()) {
    return short_tag;
  }
  const uint32_t tag = rest[0];
  rest = rest.subspan(1);
  return tag;
}

// Calls `visit` with each value of a record that is neither a site, a tensor nor an assert. Returns
// the size of its body.
template <typename Visit>
uint64_t for_each_stored_value(Head head, Words body, const Visit& visit) {
  size_t count = 1;
  size_t before_values = head.is_failure() ? failure_start : 0;
  if (head.is_format()) {
    before_values = head.kind == LIMN_DETAIL_LONG_FORMAT ? 2 : 1;
    count = head.detail + ((before_values - 1) * LIMN_DETAIL_TAGS_IN_WORD);
  }
  if (before_values > body.size() || (head.is_format() && head.detail > LIMN_DETAIL_TAGS_IN_WORD)) {
    return impossible;
  }
  Words rest = body.subspan(before_values);
  for (size_t i = 0; i < count; ++i) {
    const uint32_t tags = head.is_format() ? body[i / LIMN_DETAIL_TAGS_IN_WORD] : head.detail;
    const uint32_t tag = take_tag(tags >> (i % LIMN_DETAIL_TAGS_IN_WORD * 4) & 0xf, rest);
    const bool is_sound = head.is_failure() ? is_scalar_tag(tag) : is_sound_tag(tag);
    if (!is_sound || limn_detail_value_size(tag) > rest.size()) {
      return impossible;
    }
    visit(StoredValue{.tag = tag, .start = rest.data()});
    rest = rest.subspan(limn_detail_value_size(tag));
  }
  return body.size() - rest.size();
}

template <typename Visit>
void for_each_stored_value(const PrintRecord& record, const Visit& visit) {
  for_each_stored_value(Head(Access::words(record)[0]), body_of(record), visit);
}

// It is capped as on the device, where such a tensor is dropped.
uint64_t element_count(Words lengths) {
  uint64_t count = 1;
  for (const uint32_t length : lengths) {
    count = std::min<uint64_t>(count * std::max(static_cast<int32_t>(length), 0), UINT32_MAX);
  }
  return count;
}

struct StoredTensor {
  uint32_t type = 0;
  Words lengths;  // The elements follow these.

  const uint32_t* elements() const { return std::to_address(lengths.end()); }
};

std::optional<StoredTensor> read_tensor(Head head, Words body) {
  const uint32_t type = take_tag(head.detail, body);
  const uint32_t rank = body.empty() ? 0 : body[0];
  if (!is_scalar_tag(type) || rank == 0 || rank > LIMN_DETAIL_MAX_RANK || rank >= body.size()) {
    return std::nullopt;
  }
  return StoredTensor{.type = type, .lengths = body.subspan(1, rank)};
}

StoredTensor tensor_of(const PrintRecord& record) {
  return *read_tensor(Head(Access::words(record)[0]), body_of(record));
}

uint64_t tensor_size(Head head, Words body) {
  const std::optional<StoredTensor> tensor = read_tensor(head, body);
  if (!tensor) {
    return impossible;
  }
  const uint64_t bytes = element_count(tensor->lengths) * limn_detail_size_of(tensor->type);
  return (tensor->elements() - body.data()) + ((bytes + word_size - 1) / word_size);
}

// `body` is not empty.
uint64_t body_size(Head head, Words body) {
  switch (head.kind) {
    case LIMN_DETAIL_SITE:
      return body.size() < 2 ? impossible : 2 + ((uint64_t{body[1]} + word_size - 1) / word_size);
    case LIMN_DETAIL_VALUE:
    case LIMN_DETAIL_VALUE_HEX:
      if (head.detail != 0) {  // Most records are such.
        return limn_detail_words_of(head.detail);
      }
      [[fallthrough]];
    case LIMN_DETAIL_FORMAT:
    case LIMN_DETAIL_LONG_FORMAT:
    case LIMN_DETAIL_NON_FINITE:
      return for_each_stored_value(head, body, [](const StoredValue& /*value*/) {});
    case LIMN_DETAIL_TENSOR:
    case LIMN_DETAIL_TENSOR_HEX:
      return tensor_size(head, body);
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

// An element is the one at `index` in a packed row.
struct ElementPlace {
  const uint32_t* row = nullptr;
  uint32_t type = 0;
  size_t index = 0;
};

// Returns whether it is one scalar with a short tag.
bool is_plain_value(const PrintRecord& record) {
  return record.kind() == PrintRecord::Kind::value && Head(Access::words(record)[0]).detail != 0;
}

ElementPlace place_of(const PrintRecord& record, size_t index) {
  if (is_plain_value(record)) {
    return {.row = body_of(record).data(), .type = Head(Access::words(record)[0]).detail};
  }
  if (record.kind() == PrintRecord::Kind::tensor) {
    const StoredTensor tensor = tensor_of(record);
    return {.row = tensor.elements(), .type = tensor.type, .index = index};
  }
  ElementPlace place;
  size_t first = 0;
  for_each_stored_value(record, [&](const StoredValue& value) {
    if (first <= index) {
      place = {.row = value.start, .type = value.type(), .index = index - first};
    }
    first += value.element_count();
  });
  return place;
}

Element element_at(ElementPlace place) {
  const auto element = [&](uint64_t bits) {
    return Element{.type = static_cast<ElementType>(place.type), .bits = bits};
  };
  switch (limn_detail_size_of(place.type)) {
    case 1:
      return element(bits_at<uint8_t>(place.row, place.index));
    case 2:
      return element(bits_at<uint16_t>(place.row, place.index));
    case 4:
      return element(bits_at<uint32_t>(place.row, place.index));
    default:
      return element(bits_at<uint64_t>(place.row, place.index));
  }
}

PrintArgument as_argument(const StoredValue& value, size_t first) {
  using Form = PrintArgument::Form;
  constexpr std::array forms = {Form::scalar, Form::vector, Form::string, Form::string,
                                Form::null_string};
  PrintArgument argument{.form = forms[LIMN_DETAIL_FORM_IN(value.tag)],
                         .type = static_cast<ElementType>(value.type()),
                         .first = first,
                         .size = value.element_count(),
                         .is_cut = LIMN_DETAIL_FORM_IN(value.tag) == LIMN_DETAIL_CUT_STRING};
  if (argument.is_string()) {
    const uint32_t* text = value.start + limn_detail_words_of(value.type());
    argument.text = {reinterpret_cast<const char*>(text), LIMN_DETAIL_COUNT_IN(value.tag)};
  }
  return argument;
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
  return Access::words(record).subspan(body_place);
}

bool may_have_compounds(const PrintRecord& record) {
  return record.kind() == PrintRecord::Kind::format ||
         (record.kind() == PrintRecord::Kind::value && !is_plain_value(record));
}

ElementType element_type_of(const PrintRecord& record) {
  return static_cast<ElementType>(place_of(record, 0).type);
}

size_t offset_of_value(const PrintRecord& record, size_t index) {
  const ElementPlace place = place_of(record, index);
  return ((place.row - Access::words(record).data()) * word_size) +
         (place.index * limn_detail_size_of(place.type));
}

}  // namespace print

using print::body_place;
using print::Head;

static_assert(static_cast<int>(ElementType::boolean) == LIMN_TYPE_BOOL &&
              static_cast<int>(ElementType::f8e8m0) == LIMN_TYPE_F8E8M0);

PrintRecord::Kind PrintRecord::kind() const {
  switch (Head(words_[0]).kind) {
    case LIMN_DETAIL_FORMAT:
    case LIMN_DETAIL_LONG_FORMAT:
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
  if (kind() == Kind::tensor) {
    return print::element_count(print::tensor_of(*this).lengths);
  }
  if (!print::may_have_compounds(*this)) {
    return kind() == Kind::failed_assert ? 0 : 1;
  }
  size_t count = 0;
  print::for_each_stored_value(
      *this, [&](const print::StoredValue& value) { count += value.element_count(); });
  return count;
}

Element PrintRecord::operator[](size_t index) const {
  return print::element_at(print::place_of(*this, index));
}

std::vector<PrintArgument> PrintRecord::arguments() const {
  std::vector<PrintArgument> arguments;
  if (kind() == Kind::value || kind() == Kind::format) {
    arguments.reserve(kind() == Kind::value ? 1 : LIMN_DETAIL_MAX_VALUES);
    size_t first = 0;
    print::for_each_stored_value(*this, [&](const print::StoredValue& value) {
      arguments.push_back(print::as_argument(value, first));
      first += value.element_count();
    });
  }
  return arguments;
}

std::vector<int32_t> PrintRecord::shape() const {
  if (kind() == Kind::tensor) {
    const print::Words lengths = print::tensor_of(*this).lengths;
    return {lengths.begin(), lengths.end()};
  }
  const bool is_vector = kind() == Kind::value && !print::is_plain_value(*this) &&
                         arguments()[0].form == PrintArgument::Form::vector;
  return is_vector ? std::vector{static_cast<int32_t>(size())} : std::vector<int32_t>();
}

std::optional<uint64_t> PrintRecord::index() const {
  if (kind() != Kind::non_finite && kind() != Kind::failed_assert) {
    return std::nullopt;
  }
  const uint64_t index = print::bits_at<uint64_t>(words_ + body_place + 1, 0);
  return index == UINT64_MAX ? std::nullopt : std::optional(index);
}

}  // namespace limn
