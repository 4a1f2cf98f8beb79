#include "query/prints/print_parts.h"

#include <set>

#include "base/host/array_text.h"
#include "base/host/element.h"
#include "print/argument_text.h"
#include "print/record_text.h"

namespace limn::query {
namespace {

constexpr size_t most_finite_parts = 256;

class PrintSplitter {
 public:
  explicit PrintSplitter(const PrintRecord& record) : record_(record) {}

  std::vector<PrintPart> split() {
    if (print::may_have_compounds(record_)) {
      split_arguments();
    } else {
      print::append_values(text_, record_, /*is_full=*/false, Palette());
      text_.erase(text_.find_last_not_of('\n') + 1);
      if (record_.kind() == PrintRecord::Kind::tensor && record_.size() != 0) {
        split_tensor();
      } else if (record_.size() == 1) {
        add_value(0, 0, text_of(0).size());
      }
    }
    add_text(text_.size());
    return std::move(parts_);
  }

 private:
  std::string text_of(size_t index) const {
    return std::string(ElementText(record_[index], record_.is_hex()).view());
  }

  void add_text(size_t end) {
    if (end > done_) {
      parts_.push_back({.text = text_.substr(done_, end - done_)});
    }
  }

  void add_value(size_t index, size_t start, size_t size) {
    add_text(start);
    parts_.push_back({.text = text_.substr(start, size), .value = index});
    done_ = start + size;
  }

  void split_arguments() {
    std::vector<print::ValueSpan> spans;
    print::append_arguments(text_, record_, /*is_for_terminal=*/true, &spans);
    for (const print::ValueSpan& span : spans) {
      add_value(span.value, span.start, span.size);
    }
  }

  // After the line with the shape there are only elements and punctuation.
  void split_tensor() {
    const std::vector<int32_t> shape = record_.shape();
    std::set<size_t> shown;
    std::string unused;
    append_array(unused, std::vector<uint64_t>(shape.begin(), shape.end()), 0, /*is_full=*/false,
                 [&](std::string& /*text*/, size_t index) { shown.insert(index); });
    size_t place = text_.find('\n');
    for (const size_t index : shown) {
      const std::string element = text_of(index);
      place = text_.find(element, place);
      if (shown.size() <= most_finite_parts || !is_finite(record_[index])) {
        add_value(index, place, element.size());
      }
      place += element.size();
    }
  }

  const PrintRecord& record_;
  std::string text_;
  size_t done_ = 0;
  std::vector<PrintPart> parts_;
};

}  // namespace

std::vector<PrintPart> split_print(const PrintRecord& record) {
  return PrintSplitter(record).split();
}

}  // namespace limn::query
