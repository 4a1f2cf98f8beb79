// Hooks the summary into the compiler. loader.cpp has checked that it is the right one.

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

#include "clang/unit.h"
#include "shared/record_writer.h"

namespace limn::summary::clang_plugin {
namespace {

// A device's code goes where no one would look for the section.
bool makes_host_object(const clang::CompilerInstance& compiler) {
  using namespace clang::frontend;
  const ActionKind action = compiler.getFrontendOpts().ProgramAction;
  const clang::LangOptions& language = compiler.getLangOpts();
  const llvm::Triple& target = compiler.getTarget().getTriple();
  return (action == EmitObj || action == EmitAssembly || action == EmitBC || action == EmitLLVM) &&
         (target.isOSBinFormatELF() || target.isOSBinFormatCOFF()) && !target.isNVPTX() &&
         !target.isSPIR() && language.CUDAIsDevice == 0 && language.OpenMPIsTargetDevice == 0 &&
         language.ObjC == 0;
}

class Consumer final : public clang::ASTConsumer {
 public:
  Consumer(clang::CompilerInstance& compiler, bool wants_system_functions)
      : compiler_(compiler), wants_system_functions_(wants_system_functions) {}

  // It comes before the code generator's, which takes the record as one more top-level `asm`.
  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (compiler_.getDiagnostics().hasErrorOccurred() || !makes_host_object(compiler_)) {
      return;
    }
    // A file that has been preprocessed names its source on its first line.
    const clang::SourceManager& sources = context.getSourceManager();
    const clang::SourceLocation end = sources.getLocForEndOfFile(sources.getMainFileID());
    const bool is_preprocessed = compiler_.getFrontendOpts().Inputs[0].isPreprocessed();
    const std::string source = sources.getPresumedLoc(end, is_preprocessed).getFilename();
    const bool is_coff = compiler_.getTarget().getTriple().isOSBinFormatCOFF();
    const std::string assembly = as_assembly(summarize(context, source, wants_system_functions_),
                                             is_coff ? ObjectFormat::coff : ObjectFormat::elf);
    const clang::QualType type = context.getStringLiteralArrayType(context.CharTy, assembly.size());
    auto* text = clang::StringLiteral::Create(context, assembly, clang::StringLiteralKind::Ordinary,
                                              /*Pascal=*/false, type, end);
    auto* decl =
        clang::FileScopeAsmDecl::Create(context, context.getTranslationUnitDecl(), text, end, end);
    compiler_.getASTConsumer().HandleTopLevelDecl(clang::DeclGroupRef(decl));
  }

 private:
  clang::CompilerInstance& compiler_;
  bool wants_system_functions_;
};

class Action final : public clang::PluginASTAction {
 public:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    return std::make_unique<Consumer>(compiler, wants_system_functions_);
  }

  bool ParseArgs(const clang::CompilerInstance& compiler,
                 const std::vector<std::string>& arguments) override {
    clang::DiagnosticsEngine& diagnostics = compiler.getDiagnostics();
    for (const std::string& argument : arguments) {
      if (argument != "system-headers") {
        diagnostics.Report(diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                                       "limn: the plugin has no argument '%0'"))
            << argument;
        return false;
      }
      wants_system_functions_ = true;
    }
    return true;
  }

  ActionType getActionType() override { return AddBeforeMainAction; }

 private:
  bool wants_system_functions_ = false;
};

const clang::FrontendPluginRegistry::Add<Action> registration(
    "limn_summary", "Adds a summary of the source to the object");

}  // namespace
}  // namespace limn::summary::clang_plugin
