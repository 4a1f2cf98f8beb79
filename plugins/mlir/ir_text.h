#pragma once

#include <llvm/ADT/StringRef.h>
#include <mlir/IR/MLIRContext.h>

#include <string>

// What is done to the text of IR before MLIR's parser gets it.
namespace limn::ir {

// The parser recurses without a limit.
constexpr size_t max_nesting = 256;
bool is_nested_too_deeply(llvm::StringRef text);

// Versions of MLIR differ in the syntax of ops and attributes. Returns the text with those that
// the parser refuses in a form that it takes: an op in the generic form, with each keyword as an
// attribute, and an attribute as a string. Lines keep their numbers. What this does not help stays
// as it is.
std::string in_known_syntax(std::string text, mlir::MLIRContext& context);

}  // namespace limn::ir
