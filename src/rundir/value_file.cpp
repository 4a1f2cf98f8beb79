#include "rundir/value_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/core/cursor.h"
#include "base/host/array_text.h"
#include "base/host/element.h"
#include "base/host/error.h"
#include "base/host/interruption.h"
#include "base/host/text.h"
#include "rundir/npy_layout.h"

namespace limn::rundir {
namespace {

// The magic, the version and the header's length come before the header.
constexpr size_t longest_npy_start = max_npy_header_size + 12;

// `float32 (4, 4, 16) over y, x, n0`
std::string describe_array(const SymbolArray& array) {
  return npy_type_of(array.type()).describe() + " " + python_tuple(array.shape()) +
         (array.axes().empty() ? "" : " over " + joined(array.axes(), ", "));
}

// An array for one tile may also have `y` and `x`, as a slice of a larger one has.
bool has_shape(const SymbolArray& array, std::span<const uint64_t> shape) {
  const bool has_grid_of_one =
      array.rect().area() == 1 && shape.size() >= 2 && shape[0] == 1 && shape[1] == 1;
  return std::ranges::equal(shape, array.shape()) ||
         (has_grid_of_one && std::ranges::equal(shape.subspan(2), array.shape()));
}

std::optional<ElementType> element_type_of(const NpyType& npy) {
  using enum ElementType;
  for (const ElementType type : {boolean, i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64}) {
    if (NpyType::of(type).code() == npy.code()) {
      return type;
    }
  }
  return std::nullopt;
}

bool is_number_for(const SymbolArray& array, const NpyArray& given) {
  using enum debuginfo::ValueType::Kind;
  return given.shape.empty() && element_type_of(given.type) &&
         (array.type().kind == number || array.type().kind == enumeration);
}

bool is_convertible(const NpyArray& given, const debuginfo::ValueType& type) {
  using enum debuginfo::ValueType::Kind;
  if (type.kind == complex) {
    return given.type.kind == 'c' && given.type.size <= 2 * sizeof(double);
  }
  return (type.kind == number || type.kind == enumeration) && element_type_of(given.type);
}

}  // namespace

ValueFile::ValueFile(const std::string& path, std::string name, Format format)
    : name_(std::move(name)),
      stream_(open_stream(path, [](uint64_t /*read*/) { Interruption::throw_if_requested(); })),
      format_(format),
      start_(read_all(*stream_, longest_npy_start)) {}

void ValueFile::check_fit(const SymbolArray& array) const {
  const NpyType wanted = npy_type_of(array.type());
  const bool has_type = npy_->type.describe() == wanted.describe();
  if (has_type && has_shape(array, npy_->shape)) {
    return;
  }
  const bool can_convert =
      !has_type && !allows_conversion_ && wanted.kind != 'V' && npy_->type.kind != 'V';
  throw Error(
      error_code::array_does_not_fit, name_,
      fmt::format("has {} {}, but {}{}", npy_->type.describe(), python_tuple(npy_->shape),
                  description_,
                  can_convert ? "; convert it with .astype('" + wanted.describe() + "')" : ""));
}

void ValueFile::fill_with_number(const SymbolArray& array) {
  Cursor cursor(take(npy_->type.size), npy_->type.order);
  const Element given{.type = *element_type_of(npy_->type), .bits = cursor.sized(npy_->type.size)};
  const std::optional<Element> own = convert_element(given, array.type().element);
  if (!own) {
    throw Error(error_code::array_does_not_fit, name_,
                fmt::format("{} does not fit {}, which is {}", given.to_string(), array.name(),
                            array.type().name));
  }
  converted_.resize(slab_size_);
  for (size_t offset = 0; offset < converted_.size(); ++offset) {
    converted_[offset] = static_cast<uint8_t>(own->bits >> (8 * (offset % array.type().size)));
  }
}

std::vector<uint64_t> ValueFile::shape() const {
  return read_npy_header(as_bytes(start_), name_).shape;
}

void ValueFile::convert_numbers(const SymbolArray& array) {
  const debuginfo::ValueType& wanted = array.type();
  const size_t parts = wanted.size / size_of(wanted.element);
  const size_t part_size = npy_->type.size / parts;
  debuginfo::ValueType given = wanted;
  given.size = npy_->type.size;
  given.element = element_type_of(npy_->type)
                      .value_or(part_size == sizeof(float) ? ElementType::f32 : ElementType::f64);
  npy_->elements = take(expected_size_);
  const std::vector<uint8_t> numbers = from_npy_elements(given, *npy_, name_);
  for (Cursor cursor(numbers, ByteOrder::little); !cursor.at_end();) {
    const Element number{.type = given.element, .bits = cursor.sized(part_size)};
    const std::optional<Element> own = convert_element(number, wanted.element);
    if (!own) {
      throw Error(error_code::array_does_not_fit, name_,
                  fmt::format("has {}, which does not fit {}, which is {}", number.to_string(),
                              array.name(), wanted.name));
    }
    for (size_t byte = 0; byte < size_of(wanted.element); ++byte) {
      converted_.push_back(static_cast<uint8_t>(own->bits >> (8 * byte)));
    }
  }
  taken_ = std::string();
}

void ValueFile::begin(const SymbolArray& array) {
  description_ = array.name() + " is " + describe_array(array);
  slab_size_ = array.slab_size();
  if (format_ == Format::raw || (format_ == Format::either && !start_.starts_with(npy_magic))) {
    expected_size_ = array.size();
    return;
  }
  npy_ = read_npy_header(as_bytes(start_), name_);
  start_used_ = start_.size() - npy_->elements.size();
  expected_size_ = saturated_product(element_count(npy_->shape), npy_->type.size);
  if (is_number_for(array, *npy_)) {
    fill_with_number(array);
    return;
  }
  if (allows_conversion_ && has_shape(array, npy_->shape) && is_convertible(*npy_, array.type())) {
    convert_numbers(array);
    return;
  }
  check_fit(array);
  if (npy_->is_column_major || !is_laid_out_alike(array.type(), npy_->type)) {
    npy_->elements = take(expected_size_);
    converted_ = from_npy_elements(array.type(), *npy_, name_);
    taken_ = std::string();
  }
}

// The room grows only as the bytes come, since a header may promise any number of them.
Bytes ValueFile::take(uint64_t size) {
  constexpr uint64_t least_room = uint64_t{1} << 20;
  uint64_t done = 0;
  while (done < size) {
    if (done == taken_.size()) {
      taken_.resize(std::min(size, std::max(2 * done, least_room)));
    }
    const std::span room = std::span(taken_).first(std::min(size, taken_.size())).subspan(done);
    const size_t early = start_.copy(room.data(), room.size(), start_used_);
    start_used_ += early;
    const size_t count = early != 0 ? early : stream_->read(room);
    done += count;
    taken_size_ += count;
    if (count == 0) {
      check_size();
    }
  }
  return as_bytes(taken_).first(size);
}

Bytes ValueFile::slab(uint64_t index) {
  if (!converted_.empty()) {
    return Bytes(converted_).subspan((index * slab_size_) % converted_.size(), slab_size_);
  }
  while (taken_size_ <= index * slab_size_) {
    take(slab_size_);
  }
  return as_bytes(taken_).first(slab_size_);
}

void ValueFile::check_size() const {
  if (npy_) {
    check_npy_size(*npy_, taken_size_, name_);
  } else if (taken_size_ != expected_size_) {
    throw Error(error_code::array_does_not_fit, name_,
                fmt::format("has {}, but {}, which takes {}", counted(taken_size_, "byte"),
                            description_, expected_size_));
  }
}

void ValueFile::finish() {
  taken_size_ += start_.size() - start_used_;
  taken_.resize(Sink::piece_size);
  while (const size_t count = stream_->read(taken_)) {
    taken_size_ += count;
    if (taken_size_ > max_array_size) {
      throw Error(name_, "it is longer than the limit of 16 GiB");
    }
  }
  check_size();
}

}  // namespace limn::rundir
