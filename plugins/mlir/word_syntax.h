#pragma once

#include <mlir/IR/DialectImplementation.h>

// This is `custom<Word>`, for the attributes that are one word.
namespace limn {

// NOLINTBEGIN(readability-identifier-naming): TableGen makes these names.
inline mlir::ParseResult parseWord(mlir::AsmParser& parser, std::string& word) {
  return parser.parseKeywordOrString(&word);
}

inline void printWord(mlir::AsmPrinter& printer, llvm::StringRef word) {
  printer.printKeywordOrString(word);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace limn
