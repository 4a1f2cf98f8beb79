#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>

#include <map>

#include "arithmetic_builder.h"
#include "launch/compiler.h"
#include "launch/library.h"

namespace limn::ir {

// Writes calls of the functions in `launch::hook`, and numbers the places that they tell of.
class Hooks {
 public:
  Hooks(mlir::ModuleOp module, const launch::CompileRequest& request,
        launch::CompiledKernel& kernel)
      : module_(module), request_(request), kernel_(kernel) {}

  mlir::ModuleOp module() const { return module_; }
  const launch::CompileRequest& request() const { return request_; }
  launch::CompiledKernel& kernel() const { return kernel_; }

  engine::Site site_of(mlir::Location location);

  // Returns the builder's site as an operand.
  mlir::Value site(ArithmeticBuilder& builder);

  // Scalars are passed as their bits. The result, if it `has_result`, is an i64.
  mlir::Value call(ArithmeticBuilder& builder, std::string_view hook, mlir::ValueRange operands,
                   bool has_result = false);

  void call_if(ArithmeticBuilder& builder, mlir::Value condition, std::string_view hook,
               mlir::ValueRange operands);

 private:
  mlir::ModuleOp module_;
  const launch::CompileRequest& request_;
  launch::CompiledKernel& kernel_;
  std::map<engine::Place, engine::Site> sites_;
  llvm::DenseMap<std::pair<llvm::StringRef, mlir::Type>, mlir::func::FuncOp> declarations_;
};

// A location says that its op is an atomic. Unlike an attribute, it goes along with the loads and
// stores that the op becomes.
mlir::Location as_atomic(mlir::Location location);
bool is_atomic(mlir::Location location);

// The kernel's own `memref.alloc`s have it. They are what the adapter loads into.
constexpr llvm::StringLiteral load_buffer_key = "limn.load_buffer";

// Returns whether it calls a function of libdevice.
bool is_library_call(mlir::Operation* op);

// These are the steps of a launch, in their order.

// Returns whether one program may wait for another. It marks the atomics.
bool find_waits(Hooks& hooks);

// Has each `while` loop that has no effect tell where it is. Else the passes would take it to end,
// and remove it.
void keep_idle_loops(Hooks& hooks);

// Replaces the ops that only a launch can run. It comes before the loops are made.
mlir::LogicalResult add_launch_ops(Hooks& hooks);

// Has all accesses checked, and all values marked as in the engine. It comes after that.
mlir::LogicalResult add_checks(Hooks& hooks);

}  // namespace limn::ir
