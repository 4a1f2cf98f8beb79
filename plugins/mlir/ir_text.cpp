#include "ir_text.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <algorithm>

namespace limn::ir {
namespace {

using llvm::StringRef;

// Visits each such op from its name to the end of its line, where that is in no string or comment.
void for_each_op(std::string& text, StringRef name, llvm::function_ref<void(StringRef)> visit) {
  const StringRef all = text;
  for (size_t at = all.find(name); at != StringRef::npos; at = all.find(name, at + 1)) {
    const size_t line_start = all.find_last_of("\r\n", at) + 1;
    const StringRef before = all.slice(line_start, at);
    const size_t line_end = std::min(all.find_first_of("\r\n", at), all.size());
    if (before.count('"') % 2 == 0 && !before.contains("//")) {
      visit(all.slice(at, line_end));
    }
    at = line_end - 1;
  }
}

}  // namespace

bool is_nested_too_deeply(StringRef text) {
  size_t depth = 0;
  bool is_in_string = false;
  for (size_t at = 0; at < text.size() && depth <= max_nesting; ++at) {
    const char each = text[at];
    if (is_in_string) {
      at += each == '\\' ? 1 : 0;
      is_in_string = each != '"' && each != '\n';
    } else if (text.substr(at).starts_with("//")) {
      at = std::min(text.find('\n', at), text.size());
    } else if (text.substr(at).starts_with("->")) {
      ++at;
    } else if (StringRef("([{<").contains(each)) {
      ++depth;
    } else if (StringRef(")]}>").contains(each) && depth != 0) {
      --depth;
    } else {
      is_in_string = each == '"';
    }
  }
  return depth > max_nesting;
}

void respell_newer_ops(std::string& text) {
  const auto start_of = [&](StringRef part) { return text.begin() + (part.data() - text.data()); };
  const auto blank = [&](StringRef part) { std::fill_n(start_of(part), part.size(), ' '); };
  // `: memref<4xf32> to tensor<4xf32>` was `: memref<4xf32>`.
  for_each_op(text, "bufferization.to_tensor ", [&](StringRef op) {
    const StringRef rest = op.substr(op.find(" to tensor<"));
    blank(rest.take_front(rest.find('>') + 1));
  });
  for_each_op(text, "bufferization.to_buffer ", [&](StringRef op) {
    std::ranges::copy(StringRef("bufferization.to_memref"), start_of(op));
  });
  // `: tensor<4xf32> to memref<4xf32>` was `: memref<4xf32>`.
  for_each_op(text, "bufferization.to_memref ", [&](StringRef op) {
    const StringRef rest = op.substr(op.find(" tensor<"));
    const size_t end = rest.find(" memref<");
    blank(rest.take_front(end != StringRef::npos ? end : 0));
  });
  // It had only the generic form, and is no more than a hint.
  for_each_op(text, "llvm.intr.assume %", blank);
}

}  // namespace limn::ir
