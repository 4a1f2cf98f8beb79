// The pass that marks a kernel for the runner's checks. docs/architecture.md tells how they work.

#include <llvm/Passes/PassBuilder.h>
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include <functional>
#include <memory>

#include "checks/guarded_floats.h"
#include "checks/pointers.h"
#include "checks/unset_values.h"

namespace limn::checks {
namespace {

// NOLINTBEGIN(readability-identifier-naming): LLVM has the names of a pass's members.
struct MarkForChecks : llvm::PassInfoMixin<MarkForChecks> {
  static llvm::StringRef name() { return "MarkForChecks"; }
  static bool isRequired() { return true; }

  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& /*cache*/) const {
    change(module);
    return llvm::PreservedAnalyses::none();
  }

  std::function<void(llvm::Module&)> change;
};
// NOLINTEND(readability-identifier-naming)

bool is_compiled(const llvm::Function& function) {
  return !function.isDeclaration() && !function.hasFnAttribute(llvm::Attribute::Naked);
}

void prepare(llvm::Module& module, UnsetValues& unset) {
  for (llvm::Function& function : llvm::make_filter_range(module, is_compiled)) {
    unset.fill_declarations(function);
    if (!function.hasOptNone()) {
      pin_guarded_floats(function);
    }
  }
}

void finish(llvm::Module& module, const UnsetValues& unset, bool is_optimised) {
  for (llvm::Function& function : llvm::make_filter_range(module, is_compiled)) {
    unset.mark_fills(function);
    unpin_floats(function);
    mark_pointers(function);
    keep_callers_of_library(function);
  }
  mark_stored_pointers(module);
  mark_unit(module, is_optimised);
}

// LLVM has no place for a pass just before or after the ones that erase an overrun or an unset
// value, so the callbacks around each pass do that work. They change no control flow, and add
// nothing that touches memory, so what LLVM knows of the function stays true.
void surround_passes(llvm::PassInstrumentationCallbacks& callbacks,
                     const std::shared_ptr<UnsetValues>& unset) {
  const auto function_in = [](const llvm::Any& unit) -> llvm::Function& {
    return *const_cast<llvm::Function*>(llvm::any_cast<const llvm::Function*>(unit));
  };
  callbacks.registerBeforeNonSkippedPassCallback([=](llvm::StringRef pass, const llvm::Any& unit) {
    if (pass == "SROAPass" || pass == "InstCombinePass") {
      keep_overruns(function_in(unit));
      unpin_constants(function_in(unit));
    }
  });
  callbacks.registerAfterPassCallback(
      [=](llvm::StringRef pass, const llvm::Any& unit, const llvm::PreservedAnalyses& /*kept*/) {
        if (pass == "SROAPass") {
          unset->hide_repeated_bytes(function_in(unit));
        }
      });
}

void add_passes(llvm::PassBuilder& builder) {
  const auto unset = std::make_shared<UnsetValues>();
  builder.registerPipelineStartEPCallback([=](llvm::ModulePassManager& passes,
                                              llvm::OptimizationLevel /*level*/) {
    passes.addPass(MarkForChecks{.change = [=](llvm::Module& module) { prepare(module, *unset); }});
  });
  // Since LLVM 20 it is also told the phase of link-time optimisation.
  builder.registerOptimizerLastEPCallback(
      [=](llvm::ModulePassManager& passes, llvm::OptimizationLevel level, auto... /*phase*/) {
        const bool is_optimised = level != llvm::OptimizationLevel::O0;
        passes.addPass(MarkForChecks{
            .change = [=](llvm::Module& module) { finish(module, *unset, is_optimised); }});
      });
  surround_passes(*builder.getPassInstrumentationCallbacks(), unset);
}

}  // namespace
}  // namespace limn::checks

// NOLINTNEXTLINE(readability-identifier-naming): LLVM looks for this name.
extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "limn-checks", LIMN_VERSION, limn::checks::add_passes};
}
