#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

// What is done to the text of IR before MLIR 19's parser gets it.
namespace limn::ir {

// The parser recurses without a limit.
constexpr size_t max_nesting = 256;
bool is_nested_too_deeply(llvm::StringRef text);

// Respells the ops that later versions spell otherwise. All else keeps its line and column.
void respell_newer_ops(std::string& text);

}  // namespace limn::ir
