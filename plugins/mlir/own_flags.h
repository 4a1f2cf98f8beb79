#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include "cores.h"

namespace limn::ir {

// The order that a mixed kernel's own `sync_block` ops put its two cores in, judged by their places
// in the text. A set or a wait under a condition is trusted to run.
class OwnFlags {
 public:
  explicit OwnFlags(mlir::func::FuncOp function);

  // Whether a wait stands before all of its flag's sets. The text is then no order in which the
  // kernel could run, and holding the cores to it would hang them.
  bool overtakes_text() const;

  // Whether two statements, the first of them `core`'s and the second the other core's, always run
  // in the order of the text. In a loop, each comes after the other too.
  bool orders(Core core, mlir::Operation* own, mlir::Operation* others) const;

 private:
  struct Flag {
    size_t place = 0;
    int64_t number = 0;
    Core core = Core::either;
  };

  struct Span {
    size_t after = 0;
    size_t before = 0;
    bool holds(size_t place) const { return after < place && place < before; }
  };

  bool passes(Core setter, Span sets, Span waits) const;
  Span span_of(mlir::Operation* loop) const;

  llvm::DenseMap<mlir::Operation*, size_t> places_;
  llvm::SmallVector<Flag> sets_;
  llvm::SmallVector<Flag> waits_;
};

}  // namespace limn::ir
