#pragma once

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include "clang/entities.h"

namespace clang {
class OMPExecutableDirective;
}

namespace limn::summary::clang_plugin {

// Goes through the syntax tree of one function, or of a static variable's initial value.
class Walker {
 public:
  // It hears of the classes that a function declares, lambdas among them.
  using ClassListener = std::function<void(const clang::CXXRecordDecl& record)>;

  Walker(Entities& entities, Index function, ClassListener on_class);

  void walk_function(const clang::FunctionDecl& function);

  // With no function, it must be a constant. Else it is part of that function's work.
  void walk_static_variable(const clang::VarDecl& variable);

 private:
  uint32_t line_of(clang::SourceLocation location);
  std::optional<Value> constant_of(const clang::Expr& expression);

  // In walker.cpp: statements.
  void walk(const clang::Stmt* statement);
  void walk_node(const clang::Stmt& statement);
  void walk_children(const clang::Stmt& statement);
  void walk_loop(const clang::Stmt& loop, std::initializer_list<const clang::Stmt*> parts);
  void walk_return(const clang::ReturnStmt& exit);
  void walk_reduction(const clang::Expr* operation);
  void walk_do_loop(const clang::DoStmt& loop);
  void walk_if(const clang::IfStmt& choice);
  void walk_assembly(const clang::AsmStmt& statement);
  void walk_directive(const clang::OMPExecutableDirective& directive);
  void declare(const clang::Decl& decl);
  void initialize(const clang::VarDecl& variable);
  void walk_initializers(const clang::CXXConstructorDecl& constructor);
  void walk_members_destruction(const clang::CXXDestructorDecl& destructor);

  // In expressions.cpp. `evaluate` gives a value, or the address of a glvalue.
  Value evaluate(const clang::Expr* expression);
  Value evaluate_node(const clang::Expr& expression);
  Value evaluate_object(const clang::Expr& expression);
  Value evaluate_atomic(const clang::AtomicExpr& atomic);
  Value make_closure(const clang::LambdaExpr& lambda);
  Value evaluate_block(const clang::CompoundStmt& block);
  bool gives_pointers(const clang::Expr& expression);
  Value evaluate_children(const clang::Expr& expression);
  Value evaluate_cast(const clang::CastExpr& cast);
  Value evaluate_unary(const clang::UnaryOperator& operation);
  Value evaluate_binary(const clang::BinaryOperator& operation);
  Value evaluate_choice(const clang::AbstractConditionalOperator& choice);
  Value evaluate_list(const clang::InitListExpr& list);
  Value read(const clang::Expr& expression);
  Value address_of_function(const clang::FunctionDecl& function);
  Value this_value();
  Value member_of_this(const clang::FieldDecl& field);
  Place locate(const clang::Expr& expression);
  Place locate_whole(const clang::Expr& expression);
  Place locate_node(const clang::Expr& expression);
  Place locate_name(const clang::ValueDecl& decl);
  Place locate_member(const clang::MemberExpr& member);
  Place locate_element(const clang::ArraySubscriptExpr& element);
  std::pair<Place, Value> change(const clang::Expr& operation);

  // In calls.cpp.
  Value call(const clang::CallExpr& expression);
  Value construct(const clang::Expr* initializer, const Value& object);
  void destroy(clang::QualType type, const Value& object, bool may_be_derived = false);
  Value allocate(const clang::CXXNewExpr& expression);
  void deallocate(const clang::CXXDeleteExpr& expression);
  void add_throw(const clang::CXXThrowExpr& expression);
  std::optional<Value> pass_support_call(const clang::CallExpr& expression);
  void add_arguments(Call& call, const clang::CallExpr& expression);
  void add_argument(Call& call, const clang::Expr& argument, clang::QualType parameter);
  void add_call(const clang::FunctionDecl& callee, std::vector<Argument> arguments);

  Entities& entities_;
  BodyBuilder body_;
  ClassListener on_class_;
  std::string path_;
  const clang::FunctionDecl* function_ = nullptr;
  bool keeps_line_ = false;  // Within a default argument.
  std::unordered_map<const clang::Expr*, Value> opaque_values_;
};

}  // namespace limn::summary::clang_plugin
