#include <llvm/ADT/TypeSwitch.h>
#include <mlir/IR/DialectImplementation.h>

#include "dialects.h"

namespace limn {
namespace {

// NOLINTBEGIN(readability-identifier-naming): TableGen makes these names.
mlir::ParseResult parseWord(mlir::AsmParser& parser, std::string& word) {
  return parser.parseKeywordOrString(&word);
}

void printWord(mlir::AsmPrinter& printer, llvm::StringRef word) {
  printer.printKeywordOrString(word);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace
}  // namespace limn

#include "hacc_dialect.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "hacc_attributes.cpp.inc"

void limn::hacc::HaccDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "hacc_attributes.cpp.inc"
      >();
}
