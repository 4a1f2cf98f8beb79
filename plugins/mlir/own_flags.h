#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <map>

#include "cores.h"

namespace limn::ir {

// What a mixed kernel's own `sync_block` ops are sure to do to the order of its two cores.
class OwnFlags {
 public:
  explicit OwnFlags(mlir::func::FuncOp function);

  // Whether a statement lies between a wait and the first of its sets. The core that waits is not
  // there yet when the other passes, so the two cannot meet at it.
  bool is_overtaken(mlir::Operation* op) const;

  // Whether two statements, the first of them `core`'s and the second the other core's, always run
  // in the order of the text. In a loop, each comes after the other too.
  bool orders(Core core, mlir::Operation* own, mlir::Operation* others) const;

 private:
  struct Flag {
    llvm::SmallVector<mlir::Operation*> sets;
    llvm::SmallVector<mlir::Operation*> waits;
  };

  bool is_before(mlir::Operation* first, mlir::Operation* second) const {
    return places_.at(first) < places_.at(second);
  }

  // Of the setter's flags that have one set and then one wait, in a block that holds both `first`
  // and `second`. Only there does a wait take the set of the same turn.
  bool has_pair(Core setter, mlir::Operation* first, mlir::Operation* second,
                llvm::function_ref<bool(mlir::Operation* set, mlir::Operation* wait)> fits) const;

  llvm::DenseMap<mlir::Operation*, size_t> places_;
  std::map<std::pair<Core, int64_t>, Flag> flags_;  // By their setter and number.
};

}  // namespace limn::ir
