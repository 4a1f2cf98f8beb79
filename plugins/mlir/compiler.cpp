// The module that `limn launch` loads: from a kernel's text to code in this process.

#include "launch/compiler.h"

#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/ExecutionEngine/ExecutionEngine.h>
#include <mlir/ExecutionEngine/OptUtils.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h>

#include "checks/hooks.h"
#include "ir_text.h"
#include "kernel_attributes.h"
#include "launch/library.h"
#include "passes.h"
#include "signature.h"
#include "source_place.h"

namespace limn::ir {
namespace {

using namespace mlir;

// The code generator calls these where the processor has no instruction.
constexpr std::array helper_functions = {"__truncsfbf2", "__truncdfbf2"};

class KernelCompiler {
 public:
  KernelCompiler(const launch::CompileRequest& request, launch::CompiledKernel& kernel)
      : request_(request), kernel_(kernel) {
    DialectRegistry registry;
    register_dialects(registry);
    registerBuiltinDialectTranslation(registry);
    registerLLVMDialectTranslation(registry);
    context_.appendDialectRegistry(registry);
    context_.allowUnregisteredDialects();
    context_.printOpOnDiagnostic(false);
    context_.getDiagEngine().registerHandler([this](Diagnostic& diagnostic) {
      const std::string message = describe(diagnostic.getLocation()) + ": " + diagnostic.str();
      if (diagnostic.getSeverity() == DiagnosticSeverity::Error) {
        kernel_.errors.push_back(message);
      } else if (diagnostic.getSeverity() == DiagnosticSeverity::Warning) {
        kernel_.warnings.push_back(message);
      }
    });
  }

  LogicalResult compile() {
    if (failed(parse()) || failed(choose_kernel())) {
      return failure();
    }
    Hooks hooks(*module_, request_, kernel_);
    hooks.site_of(find_kernel(*module_, kernel_.name)[0].getLoc());
    if (failed(add_debug_ops(hooks)) || failed(check_ops())) {
      return failure();
    }
    SmallVector<std::pair<std::string, hivm::FunctionCore>> entries;
    for (const func::FuncOp function : find_kernel(*module_, kernel_.name)) {
      entries.emplace_back(func::FuncOp(function).getName().str(), cores_of(function));
    }
    if (failed(lower(hooks)) || failed(generate_code())) {
      return failure();
    }
    return failure(llvm::any_of(
        entries, [&](const auto& each) { return failed(find_entry(each.first, each.second)); }));
  }

 private:
  std::string describe(Location location) const {
    const SourcePlace place = source_place_of(location);
    return place.line == 0
               ? request_.path
               : place.file + ":" + std::to_string(place.line) + ":" + std::to_string(place.column);
  }

  LogicalResult refuse(llvm::Error error) {
    return emitError(UnknownLoc::get(&context_), llvm::toString(std::move(error)));
  }

  LogicalResult parse() {
    if (is_nested_too_deeply(request_.text)) {
      return emitError(UnknownLoc::get(&context_), "its brackets are nested more than ")
             << max_nesting << " deep";
    }
    module_ = parseSourceString<ModuleOp>(in_known_syntax(request_.text, context_), &context_,
                                          request_.path);
    return success(static_cast<bool>(module_));
  }

  // The other functions become private, so the inliner removes those that it does not call.
  LogicalResult choose_kernel() {
    SmallVector<func::FuncOp> own = find_kernel(*module_, request_.kernel);
    for (const func::FuncOp function : own) {
      adapt_triton_shared(function);
    }
    const auto parameters = own.empty() ? std::nullopt : parameters_of(own[0]);
    if (!parameters) {
      return failure();
    }
    kernel_.name = kernel_name_of(own[0]).str();
    kernel_.parameters = *parameters;
    if (own.back().getFunctionType() != own[0].getFunctionType()) {
      return own.back().emitError("the kernel's halves have different parameters");
    }
    for (func::FuncOp function : module_->getOps<func::FuncOp>()) {
      llvm::is_contained(own, function) ? function.setPublic() : function.setPrivate();
    }
    return success();
  }

  LogicalResult add_debug_ops(Hooks& hooks) {
    PassManager adding(&context_);
    add_debug_op_passes(adding);
    if (failed(adding.run(*module_))) {
      return failure();
    }
    module_->walk([&](hivm::DebugOp debug) { kernel_.has_prints |= !debug.isAssert(); });
    keep_idle_loops(hooks);
    // The two halves of all programs would share one workspace, so only one may be under way.
    kernel_.may_wait = find_waits(hooks);
    PassManager placing(&context_);
    add_core_passes(placing,
                    {.prints = request_.prints, .splits = request_.splits && !kernel_.may_wait});
    return placing.run(*module_);
  }

  LogicalResult check_op(Operation* op) {
    if (isa<LLVM::InlineAsmOp>(op)) {
      return op->emitError("inline assembly cannot run on the CPU");
    }
    if (is_device_function(op) || is_library_call(op)) {
      return success();
    }
    auto call = dyn_cast<func::CallOp>(op);
    if (call && !call.getCallee().starts_with(launch::hook::at_place) &&
        module_->lookupSymbol<func::FuncOp>(call.getCallee()).isDeclaration()) {
      return call.emitError("@") << call.getCallee() << " has no body, so it cannot run here";
    }
    return op->isRegistered() ? success()
                              : op->emitError("Limn cannot run the op '") << op->getName() << "'";
  }

  LogicalResult check_ops() {
    return failure(
        module_->walk([&](Operation* op) -> WalkResult { return check_op(op); }).wasInterrupted());
  }

  LogicalResult lower(Hooks& hooks) {
    PassManager to_loops(&context_);
    add_loop_passes(to_loops, /*guards_divisions=*/false);
    PassManager to_llvm(&context_);
    add_lowering_to_llvm(to_llvm);
    if (failed(add_launch_ops(hooks)) || failed(to_loops.run(*module_)) ||
        failed(add_checks(hooks)) || failed(to_llvm.run(*module_))) {
      return failure();
    }
    // LLVM would take the marks before a block from `malloc` to be outside it.
    SymbolTable symbols(*module_);
    for (const auto& [name, hook] :
         {std::pair("malloc", launch::hook::allocate), {"free", launch::hook::release}}) {
      if (Operation* function = symbols.lookup(name);
          function != nullptr && failed(symbols.rename(function, hook))) {
        return failure();
      }
    }
    return success();
  }

  llvm::orc::SymbolMap runtime_symbols(llvm::orc::MangleAndInterner& intern) {
    SmallVector<StringRef> names(helper_functions.begin(), helper_functions.end());
    for (LLVM::LLVMFuncOp function : module_->getOps<LLVM::LLVMFuncOp>()) {
      if (function.isExternal()) {
        names.push_back(function.getName());
      }
    }
    llvm::orc::SymbolMap symbols;
    for (const StringRef name : names) {
      if (void* address = request_.find_function(name)) {
        symbols[intern(name)] = {llvm::orc::ExecutorAddr::fromPtr(address),
                                 llvm::JITSymbolFlags::Exported};
      }
    }
    return symbols;
  }

  LogicalResult generate_code() {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    auto host = llvm::orc::JITTargetMachineBuilder::detectHost();
    auto machine = host ? host->createTargetMachine() : host.takeError();
    if (!machine) {
      return refuse(machine.takeError());
    }
    const auto optimise = makeOptimizingTransformer(1, 0, machine->get());
    auto engine =
        ExecutionEngine::create(*module_, {.transformer = optimise,
                                           .jitCodeGenOptLevel = llvm::CodeGenOptLevel::Less,
                                           .enableGDBNotificationListener = false,
                                           .enablePerfNotificationListener = false});
    if (!engine) {
      return refuse(engine.takeError());
    }
    engine_ = std::move(*engine);
    engine_->registerSymbols(
        [&](llvm::orc::MangleAndInterner intern) { return runtime_symbols(intern); });
    kernel_.code = engine_;
    return success();
  }

  LogicalResult find_entry(StringRef name, hivm::FunctionCore core) {
    auto entry = engine_->lookupPacked(name);
    if (!entry) {
      return refuse(entry.takeError());
    }
    if (core == hivm::FunctionCore::MIX) {
      kernel_.whole = *entry;
    } else {
      (core == hivm::FunctionCore::AIC ? kernel_.cube : kernel_.vector) = *entry;
    }
    return success();
  }

  const launch::CompileRequest& request_;
  launch::CompiledKernel& kernel_;
  // Without threads, the process can fork afterwards.
  MLIRContext context_{MLIRContext::Threading::DISABLED};
  OwningOpRef<ModuleOp> module_;
  std::shared_ptr<ExecutionEngine> engine_;
};

}  // namespace
}  // namespace limn::ir

extern "C" __attribute__((visibility("default"))) limn::launch::Compile limn_compile_kernel;

void limn_compile_kernel(const limn::launch::CompileRequest& request,
                         limn::launch::CompiledKernel& kernel) {
  if (mlir::failed(limn::ir::KernelCompiler(request, kernel).compile()) && kernel.errors.empty()) {
    kernel.errors.push_back(request.path + ": cannot be compiled");
  }
}
