#include <llvm/Support/CommandLine.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/ToolOutputFile.h>
#include <mlir/IR/DialectRegistry.h>
#include <mlir/Support/FileUtilities.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>
#include <mlir/Transforms/Passes.h>

#include "ir_text.h"
#include "passes.h"

namespace {

int report(const llvm::Twine& message) {
  llvm::errs() << "limn-opt: " << message << "\n";
  return EXIT_FAILURE;
}

int optimise(const std::string& input_path, const std::string& output_path,
             mlir::DialectRegistry& registry) {
  std::string error;
  const auto input = mlir::openInputFile(input_path, &error);
  if (!input) {
    return report(error);
  }
  llvm::StringRef contents = input->getBuffer();
  contents.consume_front("\xef\xbb\xbf");
  std::string text = contents.str();
  const bool is_bytecode = contents.starts_with("ML\xefR");
  if (!is_bytecode) {
    if (limn::ir::is_nested_too_deeply(text)) {
      return report(input_path + ": its brackets are nested more than " +
                    llvm::Twine(limn::ir::max_nesting) + " deep");
    }
    mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
    text = limn::ir::in_known_syntax(text, context);
  }
  // The output is opened last, so a failure leaves a file that is there as it was.
  std::string result;
  llvm::raw_string_ostream stream(result);
  if (failed(MlirOptMain(stream,
                         llvm::MemoryBuffer::getMemBuffer(text, input->getBufferIdentifier()),
                         registry, mlir::MlirOptMainConfig::createFromCLOptions()))) {
    return EXIT_FAILURE;
  }
  const auto output = mlir::openOutputFile(output_path, &error);
  if (!output) {
    return report(error);
  }
  output->os() << result;
  output->keep();
  return EXIT_SUCCESS;
}

}  // namespace

int main(int argc, char** argv) {
  mlir::DialectRegistry registry;
  limn::ir::register_dialects(registry);
  limn::ir::register_passes();
  mlir::registerTransformsPasses();
  llvm::cl::SetVersionPrinter(
      [](llvm::raw_ostream& output) { output << "limn-opt " LIMN_VERSION "\n"; });
  const auto [input, output] = mlir::registerAndParseCLIOptions(
      argc, argv,
      "Lowers Triton's prints and asserts\n\n"
      "  limn-opt kernel.ttadapter.mlir --adapt-triton-kernel --convert-hfusion-to-hivm\n"
      "  limn-opt kernel.ttadapter.mlir --limn-triton-pipeline\n",
      registry);
  if (mlir::MlirOptMainConfig::createFromCLOptions().shouldShowDialects()) {
    return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, input, output, registry));
  }
  const llvm::InitLLVM llvm(argc, argv);
  return optimise(input, output, registry);
}
