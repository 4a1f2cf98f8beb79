#include "kernel_reader.h"

#include <mlir/Parser/Parser.h>

namespace limn::ir {
namespace {

using namespace mlir;

// MLIR's parser recurses without a limit.
bool is_nested_too_deeply(StringRef text) {
  size_t depth = 0;
  bool is_in_string = false;
  for (size_t at = 0; at < text.size() && depth <= launch::max_kernel_nesting; ++at) {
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
  return depth > launch::max_kernel_nesting;
}

// From MLIR 20 on, `to_tensor` also spells out its result's type. Blanks keep the columns.
void blank_newer_syntax(std::string& text) {
  constexpr StringLiteral op = "bufferization.to_tensor ";
  for (size_t at = text.find(op); at != std::string::npos; at = text.find(op, at + 1)) {
    const StringRef line = StringRef(text).slice(at, text.find('\n', at));
    const size_t start = line.find(" to tensor<");
    const size_t end = line.find('>', start);
    if (end != StringRef::npos) {
      std::fill_n(text.begin() + at + start, end + 1 - start, ' ');
    }
  }
}

}  // namespace

OwningOpRef<ModuleOp> read_kernel_file(MLIRContext& context,
                                       const launch::CompileRequest& request) {
  if (is_nested_too_deeply(request.text)) {
    emitError(UnknownLoc::get(&context), "its brackets are nested more than ")
        << launch::max_kernel_nesting << " deep";
    return nullptr;
  }
  std::string text = request.text;
  blank_newer_syntax(text);
  return parseSourceString<ModuleOp>(text, &context, request.path);
}

}  // namespace limn::ir
