#pragma once

#include <mlir/IR/Location.h>

#include <string>

namespace limn::ir {

struct SourcePlace {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
};

// The innermost, if the code was inlined. It is empty if the location has no file.
inline SourcePlace source_place_of(mlir::Location location) {
  const auto found = location->findInstanceOf<mlir::FileLineColLoc>();
  return found ? SourcePlace{found.getFilename().str(), found.getLine(), found.getColumn()}
               : SourcePlace();
}

}  // namespace limn::ir
