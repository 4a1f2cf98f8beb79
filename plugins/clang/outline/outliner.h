#pragma once

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include "clang/entities.h"
#include "shared/outline_builder.h"

namespace clang {
class OMPClause;
class OMPExecutableDirective;
}  // namespace clang

namespace limn::summary::clang_plugin {

// Turns one function's syntax tree into its outline. Each `add_` method writes exactly one node.
class Outliner {
 public:
  Outliner(Entities& entities, const clang::FunctionDecl& function);

  Outline outline() &&;

 private:
  using Node = OutlineBuilder::Node;
  using Writer = OutlineBuilder::Writer;

  // In outline.cpp: statements. For a glvalue, `add` writes its address.
  void add(const clang::Stmt* statement);
  void add_all(Op op, std::initializer_list<const clang::Stmt*> parts);
  void add_statement(const clang::Stmt& statement);
  void add_jump_or_label(const clang::Stmt& statement);
  void add_block(llvm::ArrayRef<clang::Stmt*> statements);
  void add_declarations(const clang::DeclStmt& statement);
  void add_loop(const clang::Stmt& loop, std::initializer_list<const clang::Stmt*> start,
                const clang::Stmt* condition, std::initializer_list<const clang::Stmt*> body,
                const clang::Stmt* step);
  void add_do_loop(const clang::DoStmt& loop);
  void add_if(const clang::IfStmt& choice);
  void add_switch(const clang::SwitchStmt& choice);
  void add_return(const clang::ReturnStmt& exit);
  void add_initializers(const clang::CXXConstructorDecl& constructor);
  void add_members_destruction(const clang::CXXRecordDecl& record);
  void add_destruction(const Writer& place, clang::QualType type);
  void move_to(clang::SourceLocation location);

  // In values.cpp.
  void add_value(const clang::Expr& expression);
  bool add_if_constant(const clang::Expr& expression);
  void add_value_in(const clang::Expr& place);
  void add_cast(const clang::CastExpr& cast);
  void add_unary(const clang::UnaryOperator& operation);
  void add_binary(const clang::BinaryOperator& operation);
  void add_operation(clang::BinaryOperatorKind kind, clang::QualType type, const Writer& left,
                     const clang::Expr* right);
  void add_change(const clang::Expr& operation);
  bool may_lose_bits(const clang::Expr& update, clang::QualType type) const;
  void add_load(const Writer& place, clang::QualType type);
  void add_other(const clang::Expr& expression);

  // In places.cpp.
  void add_place(const clang::Expr& expression);
  void add_named(const clang::ValueDecl& decl);
  void add_referent(const Writer& place, clang::QualType type);
  void add_member(const clang::FieldDecl& field, const Writer& object, llvm::StringRef name = "");
  void add_own_object();
  void add_element(const Writer& pointer, const Writer& index, clang::QualType type);
  void add_shaped(const Writer& place, clang::QualType type);
  void add_length(const clang::ArrayType& array);
  void add_lengths(clang::QualType type);
  void add_last_index(const clang::ArrayType& array);
  void add_size(clang::QualType type);
  void add_access(const Writer& place, clang::QualType type, Op access);
  void add_this();

  // In objects.cpp: calls, and the making of objects.
  void add_call(const clang::CallExpr& call);
  bool add_if_builtin(const clang::CallExpr& call);
  Node open_call(const clang::FunctionDecl& callee);
  void add_initialization(const Writer& place, clang::QualType type,
                          const clang::Expr* initializer);
  void add_construction(const Writer& place, clang::QualType type,
                        const clang::CXXConstructExpr& construction);
  void add_list(const Writer& place, clang::QualType type, const clang::InitListExpr& list);
  void add_closure(const Writer& place, const clang::LambdaExpr& lambda);
  void add_temporary(const clang::Expr& initializer);
  void add_new(const clang::CXXNewExpr& expression);

  // In clauses.cpp.
  void add_directive(const clang::OMPExecutableDirective& directive);
  void add_clauses(const clang::OMPClause& clause);

  Entities& entities_;
  clang::ASTContext& context_;
  const clang::FunctionDecl& function_;
  OutlineBuilder out_;
  std::string path_;
  int64_t return_label_;
  LoopExits exits_;
  int64_t object_slot_ = 0;  // That of `this`, or of the pointer to a lambda's closure.
  llvm::DenseMap<const clang::ValueDecl*, clang::FieldDecl*> captures_;
  clang::FieldDecl* captured_this_ = nullptr;
  std::unordered_set<const clang::Expr*> measured_;  // The lengths that have their slots.
};

// Returns the bits of a `load` of the type.
int64_t kind_of(clang::QualType type);

}  // namespace limn::summary::clang_plugin
