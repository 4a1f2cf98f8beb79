#include "print/export.h"

#include "base/host/element.h"
#include "base/host/npy.h"
#include "print/argument_text.h"
#include "print/record_text.h"
#include "print/tensor_text.h"

namespace limn::print {
namespace {

using Kind = PrintRecord::Kind;

bool is_array(const PrintRecord& record) {
  const auto is_negative = [](int32_t length) { return length < 0; };
  return (record.kind() == Kind::value && !record.arguments()[0].is_string()) ||
         (record.kind() == Kind::tensor && std::ranges::none_of(record.shape(), is_negative));
}

std::string describe(const PrintRecord& record) {
  std::string text = label_of(record, Palette());
  if (record.kind() == Kind::value) {
    text += describe_type(record.arguments()[0]);
  } else if (record.kind() == Kind::tensor) {
    text += describe_tensor(record);
  }
  return "`" + text + "`";
}

}  // namespace

std::expected<Stack, std::string> plan_stack(Records records) {
  if (records.empty()) {
    return std::unexpected("no record is selected");
  }
  const PrintRecord& first = records.front();
  for (const PrintRecord& record : records) {
    if (!is_array(record)) {
      return std::unexpected(describe(record) + " is neither a tensor, a vector nor a number");
    }
    if (record.prefix() != first.prefix() || element_type_of(record) != element_type_of(first) ||
        record.shape() != first.shape()) {
      return std::unexpected(describe(first) + " and " + describe(record) +
                             " do not make one array");
    }
  }
  const std::vector<int32_t> shape = first.shape();
  Stack stack{.type = element_type_of(first), .shape = {shape.begin(), shape.end()}};
  if (records.size() > 1) {
    stack.shape.insert(stack.shape.begin(), records.size());
  }
  return stack;
}

void write_npy_elements(Records records, Sink& out) {
  std::string piece;
  for (const PrintRecord& record : records) {
    for (size_t index = 0, count = record.size(); index < count; ++index) {
      append_npy_element(piece, record[index]);
    }
    if (piece.size() >= piece_size) {
      out.write(std::exchange(piece, ""));
    }
  }
  out.write(piece);
}

void write_npy(const Stack& stack, Records records, Sink& out) {
  out.write(npy_header(NpyType::of(stack.type), stack.shape));
  write_npy_elements(records, out);
}

}  // namespace limn::print
