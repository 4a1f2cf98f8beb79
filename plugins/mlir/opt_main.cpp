#include <mlir/IR/DialectRegistry.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>
#include <mlir/Transforms/Passes.h>

#include "passes.h"

int main(int argc, char** argv) {
  mlir::DialectRegistry registry;
  limn::ir::register_dialects(registry);
  limn::ir::register_passes();
  mlir::registerTransformsPasses();
  return mlir::asMainReturnCode(mlir::MlirOptMain(
      argc, argv,
      "Lowers Triton's prints and asserts\n\n"
      "  limn-opt kernel.ttadapter.mlir --adapt-triton-kernel --convert-hfusion-to-hivm\n"
      "  limn-opt kernel.ttadapter.mlir --limn-triton-pipeline\n",
      registry));
}
