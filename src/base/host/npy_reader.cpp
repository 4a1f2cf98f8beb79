#include "base/host/npy_reader.h"

#include <fmt/format.h>

#include <charconv>
#include <set>

#include "base/core/cursor.h"
#include "base/host/array_text.h"
#include "base/host/error.h"
#include "base/host/text.h"

namespace limn {
namespace {

constexpr size_t max_depth = 32;
constexpr uint64_t max_element_size = UINT32_MAX;

// Reads the dictionary in a header. NumPy writes only strings, numbers, tuples and lists there.
class HeaderReader {
 public:
  HeaderReader(std::string_view text, const std::string& name) : rest_(text), name_(name) {}

  NpyArray read() {
    NpyArray array;
    std::set<std::string_view> keys;
    read_items('{', '}', [&] {
      const std::string_view key = read_string();
      expect(':');
      keys.insert(key);
      if (key == "descr") {
        array.type = read_type(0);
      } else if (key == "shape") {
        array.shape = read_shape();
      } else if (key == "fortran_order") {
        array.is_column_major = read_boolean();
      } else {
        refuse("the key '" + std::string(key) + "' is unknown");
      }
    });
    if (keys.size() != 3) {
      refuse("it lacks one of 'descr', 'fortran_order' and 'shape'");
    }
    return array;
  }

 private:
  [[noreturn]] void refuse(const std::string& problem) const {
    throw Error(name_, fmt::format("its .npy header cannot be read: {}", problem));
  }

  bool take(std::string_view text) {
    rest_ = trimmed(rest_);
    const bool is_next = rest_.starts_with(text);
    rest_.remove_prefix(is_next ? text.size() : 0);
    return is_next;
  }

  bool take(char mark) { return take({&mark, 1}); }

  void expect(char mark) {
    if (!take(mark)) {
      refuse(std::string("expected ") + mark + " before `" + std::string(rest_.substr(0, 20)) +
             "`");
    }
  }

  void read_items(char open, char close, FunctionRef<void()> read_item) {
    expect(open);
    while (!take(close)) {
      read_item();
      if (!take(',')) {
        expect(close);
        return;
      }
    }
  }

  bool read_boolean() {
    const bool is_true = take("True");
    if (!is_true && !take("False")) {
      refuse("'fortran_order' is neither True nor False");
    }
    return is_true;
  }

  std::string_view read_string() {
    char quote = '"';
    if (!take(quote)) {
      quote = '\'';
      expect(quote);
    }
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(text.size());
    expect(quote);
    return text;
  }

  uint64_t take_number(std::string_view& text) const {
    uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc()) {
      refuse("expected a size at `" + std::string(text.substr(0, 20)) + "`");
    }
    text = {end, text.end()};
    return number;
  }

  std::vector<uint64_t> read_shape() {
    std::vector<uint64_t> shape;
    read_items('(', ')', [&] {
      shape.push_back(take_number(rest_));
      take('L');  // Python 2's mark of a long integer.
    });
    return shape;
  }

  // Such as `<f4`.
  NpyType read_code() {
    const std::string_view code = read_string();
    std::string_view rest = code.substr(std::min(code.find_first_not_of("<>|="), code.size()));
    if (rest.empty() || !std::string_view("biufcV").contains(rest[0])) {
      throw Error(name_, fmt::format("its elements are '{}', which are not numbers", code));
    }
    NpyType type{.kind = rest[0], .order = code[0] == '>' ? ByteOrder::big : ByteOrder::little};
    rest.remove_prefix(1);
    type.size = take_number(rest);
    if (!rest.empty() || (type.kind == 'b' && type.size != 1)) {
      refuse("'" + std::string(code) + "' is not a type");
    }
    return type;
  }

  // Padding is a field with no name.
  void read_field(NpyType& record, size_t depth) {
    NpyField field{.offset = record.size};
    expect('(');
    field.name = read_string();
    expect(',');
    field.type = read_type(depth + 1);
    if (take(',')) {
      field.shape = read_shape();
    }
    expect(')');
    const uint64_t size = saturated_product(element_count(field.shape), field.type.size);
    record.size += std::min(size, max_element_size + 1);
    if (!field.name.empty()) {
      record.fields.push_back(std::move(field));
    }
  }

  NpyType read_type(size_t depth) {
    if (depth > max_depth) {
      refuse(fmt::format("its records nest more than {} deep", max_depth));
    }
    NpyType type;
    if (trimmed(rest_).starts_with('[')) {
      read_items('[', ']', [&] { read_field(type, depth); });
    } else {
      type = read_code();
    }
    if (type.size > max_element_size) {
      refuse("an element is larger than 4 GiB");
    }
    return type;
  }

  std::string_view rest_;
  const std::string& name_;
};

}  // namespace

NpyArray read_npy_header(Bytes start, const std::string& name) {
  if (!as_text(start).starts_with(npy_magic)) {
    throw Error(fmt::format("{}{}", name,
                            as_text(start).starts_with("PK\3\4")
                                ? ": is an .npz archive; save one array with numpy.save"
                                : ": is not a .npy file; save it with numpy.save"));
  }
  Cursor cursor(start, ByteOrder::little, npy_magic.size());
  const unsigned version = cursor.u8();
  cursor.skip(1);
  if (!cursor.failed() && (version < 1 || version > 3)) {
    throw Error(name, fmt::format(".npy version {}; 1 to 3 are supported", version));
  }
  const uint32_t header_size = version == 1 ? cursor.u16() : cursor.u32();
  if (header_size > max_npy_header_size) {
    throw Error(name, "its header is longer than the limit of 1 MiB");
  }
  const Bytes header = cursor.bytes(header_size);
  if (cursor.failed()) {
    throw Error(name, "the file is cut short within its header");
  }
  NpyArray array = HeaderReader(as_text(header), name).read();
  array.elements = cursor.bytes(cursor.remaining());
  return array;
}

void check_npy_size(const NpyArray& array, uint64_t size, const std::string& name) {
  const uint64_t wanted = saturated_product(element_count(array.shape), array.type.size);
  if (size != wanted) {
    throw Error(name, fmt::format("{} {} takes {}, but the file has {} after its header",
                                  array.type.describe(), python_tuple(array.shape),
                                  counted(wanted, "byte"), size));
  }
}

NpyArray read_npy(Bytes file, const std::string& name) {
  NpyArray array = read_npy_header(file, name);
  check_npy_size(array, array.elements.size(), name);
  return array;
}

}  // namespace limn
