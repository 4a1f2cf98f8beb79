// The outliner's part for statements.

#include "clang/outline/outline.h"

#include <clang/AST/Attr.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/SourceManager.h>

#include "clang/outline/outliner.h"

namespace limn::summary::clang_plugin {

using clang::dyn_cast;
using clang::isa;
using clang::Stmt;

Outliner::Outliner(Entities& entities, const clang::FunctionDecl& function)
    : entities_(entities),
      context_(entities.context()),
      function_(function),
      out_(entities.unit()),
      return_label_(out_.add_label()) {
  const Function& described = entities.unit().function(entities.function(function));
  path_ = entities.unit().path(described.path);
  out_.move_to(described.line);
}

Outline Outliner::outline() && {
  {
    const Node function = out_.open(Op::function);
    {
      const Node parameters = out_.open(Op::block);
      const auto* method = dyn_cast<clang::CXXMethodDecl>(&function_);
      if (method != nullptr && method->isImplicitObjectMemberFunction()) {
        object_slot_ =
            has_this(*method) ? out_.add_slot(entities_.this_of(*method)) : out_.add_temporary();
        out_.add(Op::variable, object_slot_);
        if (method->getParent()->isLambda()) {
          method->getParent()->getCaptureFields(captures_, captured_this_);
        }
      }
      for (const clang::ParmVarDecl* parameter : function_.parameters()) {
        out_.add(Op::variable, out_.slot_of(parameter->getCanonicalDecl()));
      }
    }
    {
      const Node body = out_.open(Op::block);
      for (const clang::ParmVarDecl* parameter : function_.parameters()) {
        if (parameter->getType()->isVariablyModifiedType()) {
          add_lengths(parameter->getType());
        }
      }
      if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&function_)) {
        add_initializers(*constructor);
      }
      add(function_.getBody());
      out_.add(Op::label, return_label_);
      if (const auto* destructor = dyn_cast<clang::CXXDestructorDecl>(&function_)) {
        add_members_destruction(*destructor->getParent());
      }
    }
    out_.add(Op::block);
  }
  return std::move(out_).finish();
}

void Outliner::add_initializers(const clang::CXXConstructorDecl& constructor) {
  const Node block = out_.open(Op::block);
  for (const clang::CXXCtorInitializer* each : constructor.inits()) {
    const clang::FieldDecl* field = each->getAnyMember();
    const Writer object = [&] { add_own_object(); };
    const Writer member = [&] { add_member(*field, object); };
    add_initialization(field != nullptr ? member : object,
                       field != nullptr ? field->getType() : each->getInit()->getType(),
                       each->getInit());
  }
}

void Outliner::add_members_destruction(const clang::CXXRecordDecl& record) {
  const Node block = out_.open(Op::block);
  const Writer object = [&] { add_own_object(); };
  for (const clang::FieldDecl* field : record.fields()) {
    if (!record.isUnion()) {
      add_destruction([&] { add_member(*field, object); }, field->getType());
    }
  }
  for (const clang::CXXBaseSpecifier& base : record.bases()) {
    add_destruction(object, base.getType());
  }
}

void Outliner::add_destruction(const Writer& place, clang::QualType type) {
  const clang::CXXDestructorDecl* destructor = destructor_of(type);
  if (destructor == nullptr) {
    out_.add(Op::block);
    return;
  }
  const Node call = open_call(*destructor);
  const Node address = out_.open(Op::address);
  place();
}

// What another file has counts as being where it is used.
void Outliner::move_to(clang::SourceLocation location) {
  const clang::PresumedLoc place = context_.getSourceManager().getPresumedLoc(location);
  out_.move_to(place.isValid() && place.getFilename() == path_ ? place.getLine() : 0);
}

void Outliner::add(const Stmt* statement) {
  const auto* expression = clang::dyn_cast_or_null<clang::Expr>(statement);
  if (statement == nullptr) {
    out_.add(Op::block);
  } else if (out_.is_too_deep() || (expression != nullptr && expression->isValueDependent())) {
    out_.add(Op::unknown, 0, "code that is nested too deeply");
  } else if (expression == nullptr) {
    move_to(statement->getBeginLoc());
    add_statement(*statement);
  } else if (expression->isGLValue()) {
    const Node address = out_.open(Op::address);
    add_place(*expression);
  } else {
    add_value(*expression->IgnoreParens());
  }
}

void Outliner::add_all(Op op, std::initializer_list<const Stmt*> parts) {
  const Node node = out_.open(op);
  for (const Stmt* part : parts) {
    add(part);
  }
}

void Outliner::add_statement(const Stmt& statement) {
  if (const auto* block = dyn_cast<clang::CompoundStmt>(&statement)) {
    add_block({block->body_begin(), block->body_end()});
  } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(&statement)) {
    add_declarations(*declarations);
  } else if (const auto* loop = dyn_cast<clang::ForStmt>(&statement);
             loop != nullptr && loop->getConditionVariable() == nullptr) {
    add_loop(*loop, {loop->getInit()}, loop->getCond(), {loop->getBody()}, loop->getInc());
  } else if (const auto* loop = dyn_cast<clang::WhileStmt>(&statement);
             loop != nullptr && loop->getConditionVariable() == nullptr) {
    add_loop(*loop, {}, loop->getCond(), {loop->getBody()}, nullptr);
  } else if (const auto* loop = dyn_cast<clang::CXXForRangeStmt>(&statement)) {
    add_loop(*loop,
             {loop->getInit(), loop->getRangeStmt(), loop->getBeginStmt(), loop->getEndStmt()},
             loop->getCond(), {loop->getLoopVarStmt(), loop->getBody()}, loop->getInc());
  } else if (const auto* loop = dyn_cast<clang::DoStmt>(&statement)) {
    add_do_loop(*loop);
  } else if (const auto* choice = dyn_cast<clang::IfStmt>(&statement)) {
    add_if(*choice);
  } else if (const auto* choice = dyn_cast<clang::SwitchStmt>(&statement)) {
    add_switch(*choice);
  } else if (const auto* exit = dyn_cast<clang::ReturnStmt>(&statement)) {
    add_return(*exit);
  } else if (const auto* directive = dyn_cast<clang::OMPExecutableDirective>(&statement)) {
    add_directive(*directive);
  } else {
    add_jump_or_label(statement);
  }
}

void Outliner::add_jump_or_label(const Stmt& statement) {
  if (names_its_loop(statement)) {
    out_.add(Op::unknown, 0, "a jump whose target is not followed");
  } else if (isa<clang::BreakStmt, clang::ContinueStmt>(statement)) {
    out_.add(Op::jump, isa<clang::BreakStmt>(statement) ? exits_.end : exits_.next);
  } else if (const auto* jump = dyn_cast<clang::GotoStmt>(&statement)) {
    out_.add(Op::jump, out_.label_of(jump->getLabel()->getStmt()));
  } else if (isa<clang::LabelStmt, clang::SwitchCase>(statement)) {
    const auto* label = dyn_cast<clang::LabelStmt>(&statement);
    const Node block = out_.open(Op::block);
    out_.add(Op::label, out_.label_of(&statement));
    add(label != nullptr ? label->getSubStmt()
                         : clang::cast<clang::SwitchCase>(statement).getSubStmt());
  } else if (const auto* attributed = dyn_cast<clang::AttributedStmt>(&statement)) {
    add(attributed->getSubStmt());
  } else if (const auto* captured = dyn_cast<clang::CapturedStmt>(&statement)) {
    add(captured->getCapturedStmt());
  } else if (isa<clang::NullStmt>(statement)) {
    out_.add(Op::block);
  } else {
    const char* what =
        isa<clang::AsmStmt>(statement) ? "assembly" : "a construct that is not followed";
    const Node unknown = out_.open(Op::unknown, 0, what);
    for (const Stmt* child : statement.children()) {
      add(child);
    }
  }
}

// The objects that it declares are destroyed however it is left.
void Outliner::add_block(llvm::ArrayRef<Stmt*> statements) {
  std::vector<const clang::VarDecl*> objects;
  for (const Stmt* statement : statements) {
    if (const auto* declarations = dyn_cast<clang::DeclStmt>(statement)) {
      for (const clang::Decl* decl : declarations->decls()) {
        const auto* variable = dyn_cast<clang::VarDecl>(decl);
        if (variable != nullptr && variable->hasLocalStorage() &&
            !variable->getType()->isReferenceType() &&
            destructor_of(variable->getType()) != nullptr) {
          objects.push_back(variable);
        }
      }
    }
  }
  const Node cleanup = out_.open(objects.empty() ? Op::block : Op::cleanup);
  {
    const Node block = out_.open(Op::block);
    for (const Stmt* statement : statements) {
      move_to(statement->getBeginLoc());
      add(statement);
    }
  }
  if (!objects.empty()) {
    const Node block = out_.open(Op::block);
    for (const clang::VarDecl* each : objects) {
      add_destruction([&] { out_.add(Op::variable, out_.slot_of(each)); }, each->getType());
    }
  }
}

void Outliner::add_declarations(const clang::DeclStmt& statement) {
  const Node block = out_.open(Op::block);
  for (const clang::Decl* decl : statement.decls()) {
    const auto* variable = dyn_cast<clang::VarDecl>(decl);
    if (variable == nullptr || !variable->hasLocalStorage()) {
      if (variable != nullptr && variable->hasInit() && !variable->hasConstantInitialization()) {
        out_.add(Op::unknown, 0, "a static variable's initialisation");
      }
      continue;
    }
    if (variable->hasAttr<clang::CleanupAttr>()) {
      out_.add(Op::unknown, 0, "a variable with a cleanup function");
    }
    if (variable->getType()->isVariablyModifiedType()) {
      add_lengths(variable->getType());
    }
    const int64_t slot = out_.slot_of(variable);
    out_.add(Op::declare, slot);
    if (variable->hasInit()) {
      add_initialization([&] { out_.add(Op::variable, slot); }, variable->getType(),
                         variable->getInit());
    }
  }
}

void Outliner::add_loop(const Stmt& loop, std::initializer_list<const Stmt*> start,
                        const Stmt* condition, std::initializer_list<const Stmt*> body,
                        const Stmt* step) {
  const Node block = out_.open(Op::block);
  add_all(Op::block, start);
  const LoopExits outer = std::exchange(exits_, {out_.add_label(), out_.add_label()});
  {
    const Node node = out_.open(Op::loop, out_.number_of_part(&loop));
    if (condition != nullptr) {
      add(condition);
    } else {
      out_.add(Op::integer, 1);
    }
    {
      const Node iteration = out_.open(Op::block);
      for (const Stmt* part : body) {
        move_to(part->getBeginLoc());
        add(part);
      }
      out_.add(Op::label, exits_.next);
    }
    move_to(loop.getBeginLoc());
    add(step);
  }
  out_.add(Op::label, std::exchange(exits_, outer).end);
}

// `do ... while (0)` only wraps a macro, and is no loop.
void Outliner::add_do_loop(const clang::DoStmt& loop) {
  const LoopExits outer = std::exchange(exits_, {out_.add_label(), out_.add_label()});
  const auto add_iteration = [&] {
    const Node iteration = out_.open(Op::block);
    add(loop.getBody());
    out_.add(Op::label, exits_.next);
    const Node choice = out_.open(Op::choice);
    add(loop.getCond());
    out_.add(Op::block);
    out_.add(Op::jump, exits_.end);
  };
  const Node block = out_.open(Op::block);
  if (bool is_true = true;
      loop.getCond()->EvaluateAsBooleanCondition(is_true, context_) && !is_true) {
    add_iteration();
  } else {
    const Node node = out_.open(Op::loop, out_.number_of_part(&loop));
    out_.add(Op::integer, 1);
    add_iteration();
    out_.add(Op::block);
  }
  out_.add(Op::label, std::exchange(exits_, outer).end);
}

void Outliner::add_if(const clang::IfStmt& choice) {
  const Node block = out_.open(Op::block);
  add(choice.getInit());
  add(choice.getConditionVariableDeclStmt());
  if (const auto chosen = choice.getNondiscardedCase(context_)) {
    add(*chosen);
  } else {
    add_all(Op::choice, {choice.getCond(), choice.getThen(), choice.getElse()});
  }
}

void Outliner::add_switch(const clang::SwitchStmt& choice) {
  const Node block = out_.open(Op::block);
  add_all(Op::block, {choice.getInit(), choice.getConditionVariableDeclStmt()});
  add_all(Op::opaque, {choice.getCond()});
  const int64_t outer_end = std::exchange(exits_.end, out_.add_label());
  int64_t otherwise = exits_.end;
  for (const clang::SwitchCase* each = choice.getSwitchCaseList(); each != nullptr;
       each = each->getNextSwitchCase()) {
    const int64_t label = out_.label_of(static_cast<const Stmt*>(each));
    if (isa<clang::DefaultStmt>(each)) {
      otherwise = label;
    } else {
      out_.may_jump_to(label);
    }
  }
  out_.add(Op::jump, otherwise);
  add(choice.getBody());
  out_.add(Op::label, std::exchange(exits_.end, outer_end));
}

void Outliner::add_return(const clang::ReturnStmt& exit) {
  const Node block = out_.open(Op::block);
  if (exit.getRetValue() != nullptr) {
    add_initialization([&] { out_.add(Op::result); }, function_.getReturnType(),
                       exit.getRetValue());
  }
  out_.add(Op::jump, return_label_);
}

void add_outline(Entities& entities, const clang::FunctionDecl& function) {
  Outline outline = Outliner(entities, function).outline();
  entities.unit().function(entities.function(function)).body.outline = std::move(outline);
}

}  // namespace limn::summary::clang_plugin
