#include "passes.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/UB/IR/UBOps.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassRegistry.h>
#include <mlir/Transforms/Passes.h>

#include <array>

namespace limn::ir {
namespace {

using namespace mlir;

struct PassInfo {
  const char* name;
  const char* description;
  Rewrite* rewrite = nullptr;
  void (*add_passes)(OpPassManager&) = nullptr;
};

constexpr std::array pass_infos = {
    PassInfo{"adapt-triton-kernel", "Turn Triton's calls into hfusion.print and hfusion.assert",
             adapt_triton_kernel},
    PassInfo{"convert-hfusion-to-hivm", "Turn prints, asserts and matrix products into hivm ops",
             convert_hfusion_to_hivm},
    PassInfo{"hivm-inline-fixpipe", "Move a printed product out of the accumulator",
             inline_fixpipe},
    PassInfo{"hivm-insert-nz2nd-for-debug", "Move a product's printed input to a workspace",
             insert_nz2nd},
    PassInfo{"hivm-split-mix-kernel", "Split a mixed kernel into a cube and a vector function",
             split_mix_kernel},
    PassInfo{"hivm-insert-init-and-finish-for-debug", "Add init_debug and finish_debug",
             insert_init_and_finish},
    PassInfo{"convert-hivm-to-std", "Turn prints, asserts and flags into library calls",
             convert_hivm_to_std},
    PassInfo{"convert-hivm-to-llvm", "Lower to LLVM, with a weak library", nullptr,
             add_lowering_to_llvm},
    PassInfo{"limn-check-attributes", "Refuse or report the attributes that no pass obeys",
             check_kernel_attributes},
    PassInfo{"limn-obey-marks", "Turn the marks that change values into arithmetic", obey_marks},
    PassInfo{"limn-adapt-reductions", "Give reductions the seeds and precision of the device",
             adapt_reductions},
    PassInfo{"limn-structure-control-flow", "Turn affine loops and branches into scf ops", nullptr,
             add_structuring},
    PassInfo{"limn-remove-prints", "Remove the prints, and keep the asserts", remove_prints},
    PassInfo{"limn-expand-device-functions", "Give loops to scans, sorts, gathers and histograms",
             expand_device_functions},
    PassInfo{"limn-convert-hivm-to-linalg", "Give the hivm data ops their meaning on a CPU",
             convert_hivm_to_linalg},
    PassInfo{
        "limn-lower-to-loops", "Turn tensors and linalg ops into buffers and loops", nullptr,
        [](OpPassManager& passes) { add_lowering_to_loops(passes, /*guards_divisions=*/true); }},
};

class RewritePass : public PassWrapper<RewritePass, OperationPass<ModuleOp>> {
 public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RewritePass)

  explicit RewritePass(PassInfo info) : info_(info) {}

  StringRef getArgument() const override { return info_.name; }
  StringRef getName() const override { return info_.name; }
  StringRef getDescription() const override { return info_.description; }

  void getDependentDialects(DialectRegistry& registry) const override {
    registry.insert<arith::ArithDialect, bufferization::BufferizationDialect, func::FuncDialect,
                    hfusion::HfusionDialect, hivm::HivmDialect, linalg::LinalgDialect,
                    LLVM::LLVMDialect, memref::MemRefDialect, memref_ext::MemRefExtDialect,
                    scf::SCFDialect, tensor::TensorDialect, ub::UBDialect>();
    inner_passes().getDependentDialects(registry);
  }

 private:
  OpPassManager inner_passes() const {
    OpPassManager passes(ModuleOp::getOperationName());
    if (info_.add_passes != nullptr) {
      info_.add_passes(passes);
    }
    return passes;
  }

  void runOnOperation() override {
    OpPassManager passes = inner_passes();
    if (failed(info_.rewrite != nullptr ? info_.rewrite(getOperation())
                                        : runPipeline(passes, getOperation()))) {
      signalPassFailure();
    }
  }

  PassInfo info_;
};

struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  Option<bool> prints{*this, "print", llvm::cl::desc("Keep the prints"), llvm::cl::init(true)};
  Option<bool> splits{*this, "split", llvm::cl::desc("Split mixed kernels"), llvm::cl::init(true)};
};

}  // namespace

std::unique_ptr<Pass> make_pass(Rewrite* rewrite) {
  const auto* found = llvm::find_if(pass_infos, [&](auto each) { return each.rewrite == rewrite; });
  return std::make_unique<RewritePass>(
      found != pass_infos.end() ? *found : PassInfo{"limn-step", "", rewrite});
}

void add_debug_op_passes(OpPassManager& passes) {
  // What the kernel does not call cannot stop it.
  passes.addPass(createSymbolDCEPass());
  passes.addPass(make_pass(check_kernel_attributes));
  passes.addPass(make_pass(adapt_triton_kernel));
  // The split looks into no call.
  passes.addPass(createInlinerPass({}, [](OpPassManager& /*none*/) {}));
  passes.addPass(make_pass(obey_marks));
  passes.addPass(make_pass(adapt_reductions));
  add_structuring(passes);
  passes.addPass(make_pass(convert_hfusion_to_hivm));
}

void add_core_passes(OpPassManager& passes, PipelineChoice choice) {
  if (!choice.prints) {
    passes.addPass(make_pass(remove_prints));
  }
  passes.addPass(make_pass(inline_fixpipe));
  passes.addPass(make_pass(insert_nz2nd));
  if (choice.splits) {
    passes.addPass(make_pass(split_mix_kernel));
  }
  passes.addPass(make_pass(insert_init_and_finish));
}

void add_loop_passes(OpPassManager& passes, bool guards_divisions) {
  passes.addPass(make_pass(expand_device_functions));
  passes.addPass(make_pass(convert_hivm_to_std));
  passes.addPass(make_pass(convert_hivm_to_linalg));
  add_lowering_to_loops(passes, guards_divisions);
}

void register_passes() {
  for (const PassInfo& info : pass_infos) {
    registerPass([info] { return std::make_unique<RewritePass>(info); });
  }
  const PassPipelineRegistration<PipelineOptions> pipeline(
      "limn-triton-pipeline", "Lower a Triton kernel, with its prints and asserts, to LLVM",
      [](OpPassManager& passes, const PipelineOptions& options) {
        add_debug_op_passes(passes);
        add_core_passes(passes, {.prints = options.prints, .splits = options.splits});
        add_loop_passes(passes, /*guards_divisions=*/true);
        add_lowering_to_llvm(passes);
      });
}

}  // namespace limn::ir
