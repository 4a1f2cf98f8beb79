#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>

#include <unordered_set>

#include "clang/versions.h"
#include "shared/body_builder.h"

namespace limn::summary::clang_plugin {

// The unit's functions, variables and types, from Clang's declarations.
class Entities {
 public:
  Entities(clang::ASTContext& context, const std::string& source);
  ~Entities();

  clang::ASTContext& context() { return context_; }
  UnitBuilder& unit() { return unit_; }

  Index variable(const clang::VarDecl& any_declaration);
  Index function(const clang::FunctionDecl& any_declaration);
  Index this_of(const clang::CXXMethodDecl& method);

  // One of the C++ runtime's, which the source does not declare.
  Index runtime_function(const char* name);

  // The compiler's own variables are not entities.
  static bool is_temporary(const clang::VarDecl& decl);

  std::string linkage_name_of(const clang::NamedDecl& decl);
  bool is_in_system_header(const clang::Decl& decl) const;
  bool holds_pointers(clang::QualType type);
  std::string text_of(clang::QualType type);

  // What has been added so far, with its index.
  const std::vector<std::pair<const clang::VarDecl*, Index>>& static_variables() const {
    return static_variables_;
  }
  const std::vector<std::pair<const clang::FunctionDecl*, Index>>& functions() const {
    return functions_;
  }

 private:
  struct Mangler;

  void describe(Entity& entity, const clang::DeclaratorDecl& decl);
  void note_unlisted_uses(const clang::FunctionDecl& decl, Index index);
  uint8_t reach_of(clang::QualType type);
  std::string scoped_name_of(const clang::NamedDecl& decl);
  std::string own_name_of(const clang::NamedDecl& decl);
  std::string function_text_of(const clang::FunctionType& type);
  const std::string& structure_name_of(const clang::TagDecl& decl);
  void list_structure(const clang::RecordDecl& decl, const std::string& name);

  clang::ASTContext& context_;
  UnitBuilder unit_;
  std::unique_ptr<Mangler> mangler_;
  std::vector<std::pair<const clang::VarDecl*, Index>> static_variables_;
  std::vector<std::pair<const clang::FunctionDecl*, Index>> functions_;
  std::unordered_map<const clang::TagDecl*, std::string> structure_names_;
  std::unordered_map<const clang::FunctionType*, std::string> abbreviations_;
  std::unordered_map<const clang::RecordDecl*, bool> holds_pointers_;
  size_t type_nesting_ = 0;
};

// Of the type or its elements; null if it is trivial.
const clang::CXXDestructorDecl* destructor_of(clang::QualType type);

// A lambda's own object does not count as a parameter.
bool has_this(const clang::CXXMethodDecl& method);

// A lambda without captures has two more functions, which turn it into a pointer.
bool converts_lambda(const clang::FunctionDecl& function);

// Returns the body that such a function stands for; null if a generic lambda has none for it.
const clang::FunctionDecl* lambda_converted_by(const clang::FunctionDecl& function);

// Whether this declaration has a body that is compiled in this unit, and is the source's own.
bool has_own_body(const clang::FunctionDecl& function);

bool is_virtual_method(const clang::Decl& decl);

// The function that a declaration is within; null if there is none.
const clang::FunctionDecl* function_around(const clang::Decl& decl);

}  // namespace limn::summary::clang_plugin
