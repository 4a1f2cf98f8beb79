#include "print/tensor_text.h"

#include "base/element.h"
#include "print/record_layout.h"

namespace limn::print {
namespace {

// NumPy's choices, which people know.
constexpr size_t most_elements_in_full = 1000;
constexpr size_t edge_length = 3;
constexpr size_t line_width = 100;

// The texts are made first, to find their width, and then laid out.
class TensorText {
 public:
  TensorText(const PrintRecord& tensor, size_t indent, bool is_full)
      : tensor_(tensor),
        shape_(tensor.shape()),
        indent_(indent),
        elides_(!is_full && tensor.size() > most_elements_in_full) {
    collect(0, 0);
  }

  void append_to(std::string& out) {
    out.append(indent_, ' ');
    lay_out(out, 0);
    out += '\n';
  }

 private:
  bool is_elided(size_t axis) const {
    return elides_ && static_cast<size_t>(shape_[axis]) > 2 * edge_length;
  }

  size_t next_shown(size_t axis, size_t index) const {
    return is_elided(axis) && index + 1 == edge_length ? shape_[axis] - edge_length : index + 1;
  }

  void collect(size_t axis, size_t outer_index) {
    const auto length = static_cast<size_t>(shape_[axis]);
    for (size_t index = 0; index < length; index = next_shown(axis, index)) {
      if (axis + 1 < shape_.size()) {
        collect(axis + 1, (outer_index * length) + index);
        continue;
      }
      const ElementText text(tensor_[(outer_index * length) + index], tensor_.is_hex());
      texts_ += static_cast<char>(text.view().size());
      texts_ += text.view();
      width_ = std::max(width_, text.view().size());
    }
  }

  void separate(std::string& out, size_t axis, size_t items_before) const {
    const size_t margin = indent_ + axis + 1;
    const size_t inner_axes = shape_.size() - 1 - axis;
    const size_t items_per_line = std::max<size_t>(1, (line_width - margin) / (width_ + 2));
    if (inner_axes == 0 && (items_before % items_per_line != 0 || is_elided(axis))) {
      out += ", ";
      return;
    }
    out += inner_axes > 1 ? ",\n\n" : ",\n";
    out.append(margin, ' ');
  }

  void lay_out(std::string& out, size_t axis) {
    out += '[';
    const auto length = static_cast<size_t>(shape_[axis]);
    for (size_t index = 0; index < length; index = next_shown(axis, index)) {
      if (index != 0) {
        separate(out, axis, index);
      }
      if (is_elided(axis) && index == length - edge_length) {
        out += "...";
        separate(out, axis, index);
      }
      if (axis + 1 < shape_.size()) {
        lay_out(out, axis + 1);
        continue;
      }
      const auto size = static_cast<size_t>(static_cast<uint8_t>(texts_[taken_]));
      out.append(width_ - size, ' ').append(texts_, taken_ + 1, size);
      taken_ += 1 + size;
    }
    out += ']';
  }

  const PrintRecord& tensor_;
  std::vector<int32_t> shape_;
  size_t indent_;
  bool elides_;
  std::string texts_;  // Each follows its size.
  size_t taken_ = 0;
  size_t width_ = 0;
};

}  // namespace

std::string describe_tensor(const PrintRecord& tensor) {
  return std::string(name_of(element_type_of(tensor))) + bracketed(tensor.shape());
}

std::vector<uint64_t> coordinates_of(const PrintRecord& tensor, size_t index) {
  const std::vector<int32_t> shape = tensor.shape();
  std::vector<uint64_t> coordinates(shape.size());
  for (size_t axis = shape.size(); axis-- > 0;) {
    coordinates[axis] = index % shape[axis];
    index /= shape[axis];
  }
  return coordinates;
}

void append_tensor(std::string& out, const PrintRecord& tensor, size_t indent, bool is_full) {
  if (tensor.size() != 0) {
    TensorText(tensor, indent, is_full).append_to(out);
  }
}

}  // namespace limn::print
