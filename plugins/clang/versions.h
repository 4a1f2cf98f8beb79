#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/Version.h>

#include <string>

// What differs between Clang 19 and 22.
namespace limn::summary::clang_plugin {

inline clang::QualType type_of_record(const clang::RecordDecl& record) {
#if CLANG_VERSION_MAJOR >= 22
  return record.getASTContext().getCanonicalTagType(&record);
#else
  return record.getASTContext().getRecordType(&record);
#endif
}

inline unsigned width_of_bit_field(const clang::FieldDecl& field) {
#if CLANG_VERSION_MAJOR >= 20
  return field.getBitWidthValue();
#else
  return field.getBitWidthValue(field.getASTContext());
#endif
}

inline std::string text_of_assembly(const clang::FileScopeAsmDecl& assembly) {
#if CLANG_VERSION_MAJOR >= 21
  return assembly.getAsmString();
#else
  return assembly.getAsmString()->getString().str();
#endif
}

// OpenMP 6 spells some directives anew, and Clang then has no name for them unless it gets a
// version.
inline std::string name_of_directive(const clang::OMPExecutableDirective& directive) {
#if CLANG_VERSION_MAJOR >= 21
  return getOpenMPDirectiveName(directive.getDirectiveKind(), llvm::omp::FallbackVersion).str();
#else
  return getOpenMPDirectiveName(directive.getDirectiveKind()).str();
#endif
}

// Returns whether it is a `break` or a `continue` that names its loop.
inline bool names_its_loop([[maybe_unused]] const clang::Stmt& statement) {
#if CLANG_VERSION_MAJOR >= 22
  const auto* jump = clang::dyn_cast<clang::LoopControlStmt>(&statement);
  return jump != nullptr && jump->hasLabelTarget();
#else
  return false;
#endif
}

// Returns whether LLVM's optimiser or its code generator knows the symbol, and so may add calls
// to it.
bool is_library_builtin(llvm::StringRef symbol, const llvm::Triple& target);

}  // namespace limn::summary::clang_plugin
