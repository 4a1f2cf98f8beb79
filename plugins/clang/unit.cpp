#include "clang/unit.h"

#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>

#include "clang/walker.h"
#include "shared/calls_back.h"
#include "shared/record_writer.h"

namespace limn::summary::clang_plugin {
namespace {

using clang::dyn_cast;
using clang::FunctionDecl;
using clang::isa;

// The function that a node calls or names; null if there is none.
const FunctionDecl* function_in(const clang::Stmt& node) {
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(&node)) {
    return dyn_cast<FunctionDecl>(name->getDecl());
  }
  if (const auto* member = dyn_cast<clang::MemberExpr>(&node)) {
    return dyn_cast<FunctionDecl>(member->getMemberDecl());
  }
  if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(&node)) {
    return construction->getConstructor();
  }
  return nullptr;
}

// What a function of a system header calls or names, without a look at what it does.
std::vector<const FunctionDecl*> references_of(const FunctionDecl& function) {
  std::vector<const FunctionDecl*> found;
  std::vector<const clang::Stmt*> open = {function.getBody()};
  if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&function)) {
    for (const clang::CXXCtorInitializer* initializer : constructor->inits()) {
      open.push_back(initializer->getInit());
    }
  }
  if (const auto* destructor = dyn_cast<clang::CXXDestructorDecl>(&function)) {
    for (const clang::FieldDecl* field : destructor->getParent()->fields()) {
      found.push_back(destructor_of(field->getType()));
    }
    for (const clang::CXXBaseSpecifier& base : destructor->getParent()->bases()) {
      found.push_back(destructor_of(base.getType()));
    }
  }
  while (!open.empty()) {
    const clang::Stmt* node = open.back();
    open.pop_back();
    if (node == nullptr) {
      continue;
    }
    found.push_back(function_in(*node));
    if (const auto* deletion = dyn_cast<clang::CXXDeleteExpr>(node)) {
      found.push_back(destructor_of(deletion->getDestroyedType()));
    }
    if (!isa<clang::UnaryExprOrTypeTraitExpr, clang::CXXNoexceptExpr, clang::LambdaExpr>(node)) {
      open.insert(open.end(), node->child_begin(), node->child_end());
    }
  }
  std::erase_if(found, [](const FunctionDecl* each) {
    return each == nullptr || each->isTrivial() || each->isDependentContext();
  });
  for (const FunctionDecl*& each : found) {
    each = each->getCanonicalDecl();
  }
  return found;
}

class Summarizer {
 public:
  Summarizer(clang::ASTContext& context, const std::string& source, bool wants_system_functions)
      : entities_(context, source), wants_system_functions_(wants_system_functions) {}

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
    return write_record(std::move(entities_.unit()).finish());
  }

 private:
  bool is_wanted(const clang::Decl& decl) const {
    return wants_system_functions_ ||
           (decl.getLocation().isValid() && !entities_.is_in_system_header(decl));
  }

  static bool has_own_body(const FunctionDecl& function) {
    return function.doesThisDeclarationHaveABody() && !function.isTrivial() &&
           !converts_lambda(function) &&
           function.getTemplateSpecializationKind() != clang::TSK_ExplicitInstantiationDeclaration;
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
      }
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
    if (!has_own_body(function)) {
      return;
    }
    if (is_wanted(function)) {
      walker_for(index).walk_function(function);
    } else if (entities_.unit().language() == Language::cxx) {
      add_calls_back(function, index);
    }
  }

  void add_calls_back(const FunctionDecl& function, Index index) {
    const auto references_in = [&](const FunctionDecl* each) -> const auto& {
      const auto [found, is_new] = references_.try_emplace(each);
      const FunctionDecl* definition = is_new ? each->getDefinition() : nullptr;
      if (definition != nullptr && has_own_body(*definition)) {
        found->second = references_of(*definition);
      }
      return found->second;
    };
    const auto is_users = [&](const FunctionDecl* each) {
      const FunctionDecl* definition = each->getDefinition();
      return is_wanted(definition != nullptr ? *definition : *each) && each->getBuiltinID() == 0;
    };
    for (const auto* each : find_calls_back(function.getCanonicalDecl(), references_in, is_users)) {
      const Index callee = entities_.function(*each);
      entities_.unit().function(index).calls_back.push_back(callee);
    }
  }

  Entities entities_;
  bool wants_system_functions_;
  std::unordered_map<const FunctionDecl*, std::vector<const FunctionDecl*>> references_;
};

}  // namespace

std::string summarize(clang::ASTContext& context, const std::string& source,
                      bool wants_system_functions) {
  return Summarizer(context, source, wants_system_functions).summarize();
}

}  // namespace limn::summary::clang_plugin
