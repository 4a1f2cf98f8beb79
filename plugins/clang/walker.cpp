#include "clang/walker.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/OpenMPClause.h>
#include <clang/AST/StmtOpenACC.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/SaveAndRestore.h>

#include "clang/members.h"
#include "clang/outline/outline.h"

namespace limn::summary::clang_plugin {

using clang::dyn_cast;
using clang::Stmt;

Walker::Walker(Entities& entities, Index function, ClassListener on_class)
    : entities_(entities), body_(entities.unit(), function), on_class_(std::move(on_class)) {
  if (function != none) {
    path_ = entities.unit().path(entities.unit().function(function).path);
  }
}

// What another file has before the function counts as being where it is used.
uint32_t Walker::line_of(clang::SourceLocation location) {
  const clang::SourceManager& sources = entities_.context().getSourceManager();
  const clang::PresumedLoc place = sources.getPresumedLoc(location);
  if (keeps_line_ || place.isInvalid()) {
    return 0;
  }
  if (place.getFilename() == path_) {
    return place.getLine();
  }
  const clang::SourceLocation expanded = sources.getExpansionLoc(location);
  const bool is_included = function_ != nullptr && function_->getLocation().isValid() &&
                           !sources.isInSystemHeader(expanded) &&
                           sources.isBeforeInTranslationUnit(
                               sources.getExpansionLoc(function_->getLocation()), expanded);
  return is_included ? body_.included_line(place.getFilename(), place.getLine()) : 0;
}

void Walker::walk_function(const clang::FunctionDecl& function) {
  function_ = &function;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  if (method != nullptr && has_this(*method)) {
    body_.add_parameter(entities_.this_of(*method));
  }
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    body_.add_parameter(entities_.variable(*parameter));
    list_members_behind(entities_, parameter->getType());
  }
  if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&function)) {
    walk_initializers(*constructor);
  }
  walk(function.getBody());
  if (const auto* destructor = dyn_cast<clang::CXXDestructorDecl>(&function)) {
    walk_members_destruction(*destructor);
  }
  std::move(body_).finish();
  add_outline(entities_, function);
}

void Walker::walk_static_variable(const clang::VarDecl& variable) {
  body_.move_to(path_.empty() ? entities_.unit().variable(entities_.variable(variable)).line
                              : line_of(variable.getLocation()));
  initialize(variable);
  std::move(body_).finish();
}

void Walker::walk_initializers(const clang::CXXConstructorDecl& constructor) {
  for (const clang::CXXCtorInitializer* initializer : constructor.inits()) {
    const Nested nested(body_,
                        initializer->isWritten() ? line_of(initializer->getSourceLocation()) : 0);
    const clang::FieldDecl* field = initializer->getAnyMember();
    const Value object = field != nullptr ? member_of_this(*field) : this_value();
    const Value value = construct(initializer->getInit(), object);
    if (!clang::isa<clang::CXXConstructExpr>(initializer->getInit()) || !value.sources.empty()) {
      body_.store(dereference(object), value);
    }
  }
}

void Walker::walk_members_destruction(const clang::CXXDestructorDecl& destructor) {
  const clang::CXXRecordDecl& record = *destructor.getParent();
  for (const clang::FieldDecl* field : record.fields()) {
    if (!record.isUnion() && destructor_of(field->getType()) != nullptr) {
      destroy(field->getType(), member_of_this(*field));
    }
  }
  for (const clang::CXXBaseSpecifier& base : record.bases()) {
    if (destructor_of(base.getType()) != nullptr) {
      destroy(base.getType(), this_value());
    }
  }
}

void Walker::initialize(const clang::VarDecl& variable) {
  const clang::Expr* initializer = variable.getInit();
  if (Entities::is_temporary(variable)) {
    body_.bind({{}, &variable}, evaluate(initializer));
    return;
  }
  const Index index = entities_.variable(variable);
  list_members_behind(entities_, variable.getType());
  const auto* construction = initializer != nullptr
                                 ? dyn_cast<clang::CXXConstructExpr>(initializer->IgnoreImplicit())
                                 : nullptr;
  const bool is_object = !variable.getType()->isReferenceType();
  const auto address = [&] { return body_.take_address(body_.place_of(index)); };
  if (construction != nullptr && is_object && !construction->getConstructor()->isTrivial()) {
    construct(construction, address());
  } else if (initializer != nullptr &&
             (construction == nullptr || construction->getNumArgs() != 0)) {
    body_.initialize(index, construct(initializer, {}));
  }
  if (is_object && !variable.hasGlobalStorage() && destructor_of(variable.getType()) != nullptr) {
    destroy(variable.getType(), address());
  }
  if (const auto* cleanup = variable.getAttr<clang::CleanupAttr>()) {
    add_call(*cleanup->getFunctionDecl(), {{address()}});
  }
}

void Walker::declare(const clang::Decl& decl) {
  if (const auto* record = dyn_cast<clang::CXXRecordDecl>(&decl)) {
    on_class_(*record);
  }
  const auto* variable = dyn_cast<clang::VarDecl>(&decl);
  if (variable == nullptr || variable->hasExternalStorage()) {
    return;
  }
  const Nested nested(body_, line_of(variable->getLocation()));
  for (const auto* array = entities_.context().getAsVariableArrayType(variable->getType());
       array != nullptr;
       array = entities_.context().getAsVariableArrayType(array->getElementType())) {
    evaluate(array->getSizeExpr());
  }
  if (variable->getType()->isVariableArrayType()) {
    body_.add_allocation(Allocation::Kind::automatic_array, entities_.variable(*variable));
  }
  // A constant is given to a static variable before the program starts.
  if (variable->hasGlobalStorage() && !Entities::is_temporary(*variable) &&
      (!variable->hasInit() || variable->hasConstantInitialization())) {
    entities_.variable(*variable);
  } else {
    initialize(*variable);
  }
  // The parts of an object that is like a tuple come from calls of `get`.
  if (const auto* whole = dyn_cast<clang::DecompositionDecl>(variable)) {
    for (const clang::BindingDecl* part : whole->bindings()) {
      walk(part->getHoldingVar() != nullptr ? part->getHoldingVar()->getInit() : nullptr);
    }
  }
}

void Walker::walk(const Stmt* statement) {
  if (statement == nullptr) {
    return;
  }
  if (const auto* expression = dyn_cast<clang::Expr>(statement)) {
    if (expression->isGLValue()) {
      locate(*expression);
    } else {
      evaluate(expression);
    }
    return;
  }
  if (const Nested nested(body_, line_of(statement->getBeginLoc())); !nested.is_too_deep()) {
    walk_node(*statement);
  }
}

void Walker::walk_children(const Stmt& statement) {
  for (const Stmt* child : statement.children()) {
    walk(child);
  }
}

void Walker::walk_node(const Stmt& statement) {
  if (const auto* declarations = dyn_cast<clang::DeclStmt>(&statement)) {
    for (const clang::Decl* decl : declarations->decls()) {
      declare(*decl);
    }
  } else if (const auto* loop = dyn_cast<clang::ForStmt>(&statement)) {
    walk_loop(statement, {loop->getInit(), loop->getConditionVariableDeclStmt(), loop->getCond(),
                          loop->getInc(), loop->getBody()});
  } else if (const auto* loop = dyn_cast<clang::WhileStmt>(&statement)) {
    walk_loop(statement, {loop->getConditionVariableDeclStmt(), loop->getCond(), loop->getBody()});
  } else if (const auto* loop = dyn_cast<clang::DoStmt>(&statement)) {
    walk_do_loop(*loop);
  } else if (const auto* loop = dyn_cast<clang::CXXForRangeStmt>(&statement)) {
    walk_loop(statement,
              {loop->getInit(), loop->getRangeStmt(), loop->getBeginStmt(), loop->getEndStmt(),
               loop->getCond(), loop->getInc(), loop->getLoopVarStmt(), loop->getBody()});
  } else if (const auto* choice = dyn_cast<clang::IfStmt>(&statement)) {
    walk_if(*choice);
  } else if (const auto* handler = dyn_cast<clang::CXXCatchStmt>(&statement)) {
    if (handler->getExceptionDecl() != nullptr) {
      declare(*handler->getExceptionDecl());
    }
    walk(handler->getHandlerBlock());
  } else if (const auto* exit = dyn_cast<clang::ReturnStmt>(&statement)) {
    walk_return(*exit);
  } else if (const auto* assembly = dyn_cast<clang::AsmStmt>(&statement)) {
    walk_assembly(*assembly);
  } else if (const auto* directive = dyn_cast<clang::OMPExecutableDirective>(&statement)) {
    walk_directive(*directive);
  } else if (const auto* captured = dyn_cast<clang::CapturedStmt>(&statement)) {
    walk(captured->getCapturedStmt());
  } else if (const auto* construct = dyn_cast<clang::OpenACCConstructStmt>(&statement)) {
    std::string name;
    llvm::raw_string_ostream(name) << construct->getDirectiveKind();
    body_.open_region(&statement, /*is_acc=*/true, name);
    walk_children(statement);
    body_.close_region();
  } else {
    walk_children(statement);
  }
}

void Walker::walk_loop(const Stmt& loop, std::initializer_list<const Stmt*> parts) {
  body_.open_loop(&loop);
  for (const Stmt* part : parts) {
    walk(part);
  }
  body_.close_loop();
}

void Walker::walk_return(const clang::ReturnStmt& exit) {
  const Value value = construct(exit.getRetValue(), {});
  if (has_pointers(value) || !value.functions.empty()) {
    body_.bind(body_.result(), value);
  }
}

// `do ... while (0)` only wraps a macro.
void Walker::walk_do_loop(const clang::DoStmt& loop) {
  const std::optional<Value> condition = constant_of(*loop.getCond());
  if (condition && (condition->constant == "0" || condition->constant == "false")) {
    walk(loop.getBody());
  } else {
    walk_loop(loop, {loop.getBody(), loop.getCond()});
  }
}

void Walker::walk_if(const clang::IfStmt& choice) {
  if (const auto chosen = choice.getNondiscardedCase(entities_.context())) {
    walk(choice.getInit());
    walk(*chosen);
  } else {
    walk_children(choice);
  }
}

// Assembly may do anything with the pointers that it gets, and may give any.
void Walker::walk_assembly(const clang::AsmStmt& statement) {
  entities_.unit().add_assembly(statement.generateAsmString(entities_.context()));
  for (const clang::Expr* input : statement.inputs()) {
    body_.lose(input->isGLValue() ? read(*input) : evaluate(input));
  }
  for (unsigned index = 0; index < statement.getNumOutputs(); ++index) {
    const Place place = locate_whole(*statement.getOutputExpr(index));
    const bool is_pointer = statement.getOutputExpr(index)->getType()->isPointerType();
    if (statement.isOutputPlusConstraint(index)) {
      body_.lose(body_.load(place, is_pointer));
    }
    body_.store(place, is_pointer ? body_.unknown_pointer() : Value());
  }
}

// That of a `declare reduction` has the form of a call of the declaration.
void Walker::walk_reduction(const clang::Expr* operation) {
  const auto* call = clang::dyn_cast_or_null<clang::CallExpr>(operation);
  const auto* callee =
      call != nullptr ? dyn_cast<clang::OpaqueValueExpr>(call->getCallee()) : nullptr;
  if (callee == nullptr || callee->getSourceExpr() == nullptr) {
    return;
  }
  const auto* name = dyn_cast<clang::DeclRefExpr>(callee->getSourceExpr()->IgnoreImpCasts());
  if (const auto* reduction =
          name != nullptr ? dyn_cast<clang::OMPDeclareReductionDecl>(name->getDecl()) : nullptr) {
    const llvm::SaveAndRestore keep(keeps_line_, true);
    walk(reduction->getInitializer());
    walk(reduction->getCombiner());
  }
}

void Walker::walk_directive(const clang::OMPExecutableDirective& directive) {
  body_.open_region(&directive, /*is_acc=*/false, name_of_directive(directive));
  for (const clang::OMPClause* clause : directive.clauses()) {
    for (const Stmt* child : clause->children()) {
      const auto* expression = clang::dyn_cast_or_null<clang::Expr>(child);
      if (clause->isImplicit() || expression == nullptr) {
        continue;
      }
      if (expression->isGLValue()) {
        body_.refer_to(locate(*expression));
      } else {
        evaluate(expression);
      }
    }
    const auto walk_reductions = [&](const auto* reduction) {
      if (reduction != nullptr) {
        llvm::for_each(reduction->reduction_ops(), [&](const auto* each) { walk_reduction(each); });
      }
    };
    walk_reductions(dyn_cast<clang::OMPReductionClause>(clause));
    walk_reductions(dyn_cast<clang::OMPTaskReductionClause>(clause));
    walk_reductions(dyn_cast<clang::OMPInReductionClause>(clause));
  }
  if (directive.hasAssociatedStmt()) {
    walk(directive.getRawStmt());
  }
  body_.close_region();
}

}  // namespace limn::summary::clang_plugin
