#pragma once

#include <mlir/IR/Location.h>

#include <string>

#include "launch/ttir/locations.h"

namespace limn::ir {

struct SourcePlace {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
};

// Returns the innermost that is not in Triton's own library, or else the innermost. It is empty if
// the location has no file.
inline SourcePlace source_place_of(mlir::Location location) {
  auto found = location->findInstanceOf<mlir::FileLineColLoc>();
  location->walk([&](mlir::Location part) {
    const auto each = mlir::dyn_cast<mlir::FileLineColLoc>(part);
    if (!each || engine::is_in_tritons_library(each.getFilename().strref())) {
      return mlir::WalkResult::advance();
    }
    found = each;
    return mlir::WalkResult::interrupt();
  });
  return found ? SourcePlace{found.getFilename().str(), found.getLine(), found.getColumn()}
               : SourcePlace();
}

}  // namespace limn::ir
