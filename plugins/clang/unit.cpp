#include "clang/unit.h"

#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>

#include "clang/system_headers.h"
#include "clang/walker.h"
#include "shared/record_writer.h"

namespace limn::summary::clang_plugin {
namespace {

using clang::dyn_cast;
using clang::FunctionDecl;

class Summarizer {
 public:
  Summarizer(clang::ASTContext& context, const std::string& source, bool wants_system_functions)
      : entities_(context, source), system_(entities_, wants_system_functions) {}

  std::string summarize() && {
    add_members(*entities_.context().getTranslationUnitDecl());
    // Each of these may add to the others.
    size_t variables_done = 0;
    size_t functions_done = 0;
    while (variables_done < entities_.static_variables().size() ||
           functions_done < entities_.functions().size()) {
      if (variables_done < entities_.static_variables().size()) {
        walk_variable(*entities_.static_variables()[variables_done++].first);
      } else {
        const auto [decl, index] = entities_.functions()[functions_done++];
        walk_function(*decl, index);
      }
    }
    system_.mark_kept_functions();
    add_unreached_uses();
    return write_record(std::move(entities_.unit()).finish());
  }

 private:
  bool is_wanted(const clang::Decl& decl) const { return system_.is_wanted(decl); }

  // A function that is only declared is not in the unit unless the summary has a use of it.
  void add_unreached_uses() {
    for (const FunctionDecl* function : used_declarations_) {
      if (!entities_.unit().has_function(function->getCanonicalDecl())) {
        entities_.unit().add_unlisted(entities_.linkage_name_of(*function));
      }
    }
  }

  // What a precompiled header has is left there unless it is used.
  void add_members(const clang::DeclContext& scope) {
    for (const clang::Decl* decl : scope.noload_decls()) {
      if (is_wanted(*decl)) {
        add(*decl);
      }
    }
  }

  template <typename Template>
  void add_instances(const Template& pattern) {
    for (const clang::Decl* instance : pattern.specializations()) {
      add(*instance);
    }
  }

  void add(const clang::Decl& decl) {
    if (const auto* pattern = dyn_cast<clang::FunctionTemplateDecl>(&decl)) {
      add_instances(*pattern);
    } else if (const auto* pattern = dyn_cast<clang::ClassTemplateDecl>(&decl)) {
      add_instances(*pattern);
    } else if (const auto* befriended = dyn_cast<clang::FriendDecl>(&decl)) {
      if (clang::isa_and_nonnull<FunctionDecl>(befriended->getFriendDecl())) {
        add(*befriended->getFriendDecl());
      }
    } else if (decl.isTemplated()) {
      return;
    } else if (const auto* function = dyn_cast<FunctionDecl>(&decl)) {
      if (has_own_body(*function) || function->hasDefiningAttr()) {
        entities_.function(*function);
      } else if (function->isUsed() && !function->hasBody() && !function->isTrivial() &&
                 !is_virtual_method(*function)) {
        used_declarations_.push_back(function);
      }
    } else if (const auto* assembly = dyn_cast<clang::FileScopeAsmDecl>(&decl)) {
      entities_.unit().add_assembly(text_of_assembly(*assembly));
    } else if (const auto* variable = dyn_cast<clang::VarDecl>(&decl)) {
      if (variable->isThisDeclarationADefinition() != clang::VarDecl::DeclarationOnly &&
          !Entities::is_temporary(*variable)) {
        entities_.variable(*variable);
      }
    } else if (const auto* scope = dyn_cast<clang::DeclContext>(&decl)) {
      add_members(*scope);
    }
  }

  Walker walker_for(Index function) {
    return {entities_, function, [this](const clang::CXXRecordDecl& record) { add(record); }};
  }

  void walk_variable(const clang::VarDecl& variable) {
    if (!variable.hasInit() || !is_wanted(variable) || variable.getInit()->isValueDependent()) {
      return;
    }
    const bool is_constant = variable.hasConstantInitialization();
    if (is_constant && variable.getType().isDestructedType() == clang::QualType::DK_none) {
      walker_for(none).walk_static_variable(variable);
    } else if (!variable.isStaticLocal()) {
      walker_for(entities_.unit().add_initializers_function()).walk_static_variable(variable);
    }
  }

  void walk_function(const FunctionDecl& function, Index index) {
    if (!is_wanted(function)) {
      system_.add_calls_back(function.getCanonicalDecl(), index);
    } else if (has_own_body(function)) {
      walker_for(index).walk_function(function);
    }
  }

  Entities entities_;
  SystemHeaders system_;
  std::vector<const FunctionDecl*> used_declarations_;
};

}  // namespace

std::string summarize(clang::ASTContext& context, const std::string& source,
                      bool wants_system_functions) {
  return Summarizer(context, source, wants_system_functions).summarize();
}

}  // namespace limn::summary::clang_plugin
