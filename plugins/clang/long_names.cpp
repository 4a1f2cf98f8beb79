#include "clang/long_names.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Mangle.h>

#include "clang/versions.h"
#include "shared/long_names.h"

namespace limn::summary::clang_plugin {
namespace {

// Counts the types and values that a name spells out, and stops when there are too many.
class PartCounter {
 public:
  bool is_over() const { return count_ > most_parts_of_name; }

  void add(llvm::ArrayRef<clang::TemplateArgument> arguments) {
    for (const clang::TemplateArgument& argument : arguments) {
      if (argument.getKind() == clang::TemplateArgument::Pack) {
        add(argument.getPackAsArray());
      } else if (argument.getKind() == clang::TemplateArgument::Type) {
        add(argument.getAsType());
      } else if (argument.getKind() == clang::TemplateArgument::Declaration) {
        add(*argument.getAsDecl());
      } else {
        add(argument.getNonTypeTemplateArgumentType());
      }
    }
  }

 private:
  void add(clang::QualType type) {
    if (++count_ > most_parts_of_name || type.isNull()) {
      return;
    }
    type = type.getCanonicalType().getAtomicUnqualifiedType();
    if (const clang::TagDecl* tag = type->getAsTagDecl()) {
      add(*tag);
    } else if (const auto* function = type->getAs<clang::FunctionProtoType>()) {
      add(function->getReturnType());
      for (const clang::QualType parameter : function->getParamTypes()) {
        add(parameter);
      }
    } else if (const clang::ArrayType* array = type->getAsArrayTypeUnsafe()) {
      add(array->getElementType());
    } else if (!type->getPointeeType().isNull()) {
      add(type->getPointeeType());
    }
    if (const auto* member = type->getAs<clang::MemberPointerType>()) {
      if (const clang::CXXRecordDecl* owner = member->getMostRecentCXXRecordDecl()) {
        add(*owner);
      }
    }
  }

  void add(const clang::Decl& decl) {
    if (const auto* record = clang::dyn_cast<clang::ClassTemplateSpecializationDecl>(&decl)) {
      add(record->getTemplateArgs().asArray());
    } else if (const auto* function = clang::dyn_cast<clang::FunctionDecl>(&decl)) {
      add(function->getType());
      if (const clang::TemplateArgumentList* arguments =
              function->getTemplateSpecializationArgs()) {
        add(arguments->asArray());
      }
    }
    if (!decl.getDeclContext()->isTranslationUnit()) {
      add(*clang::Decl::castFromDeclContext(decl.getDeclContext()));
    }
  }

  int count_ = 0;
};

std::string mangled_type_of(const clang::RecordDecl& record) {
  clang::ASTContext& context = record.getASTContext();
  const std::unique_ptr<clang::MangleContext> mangler(context.createMangleContext());
  std::string text;
  llvm::raw_string_ostream out(text);
  mangler->mangleCanonicalTypeName(type_of_record(record), out);
  llvm::StringRef type = text;
  type.consume_front("_ZTS");
  return type.str();
}

}  // namespace

std::string name_with_arguments(const clang::TagDecl& decl) {
  if (const auto* instance = clang::dyn_cast<clang::ClassTemplateSpecializationDecl>(&decl)) {
    PartCounter parts;
    parts.add(instance->getTemplateArgs().asArray());
    if (parts.is_over()) {
      return abbreviated_instance(decl.getName(), mangled_type_of(*instance));
    }
  }
  std::string name;
  llvm::raw_string_ostream out(name);
  decl.getNameForDiagnostic(out, decl.getASTContext().getPrintingPolicy(), /*Qualified=*/false);
  return name;
}

}  // namespace limn::summary::clang_plugin
