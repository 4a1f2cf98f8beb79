// The walker's part for calls, also those that C++ makes without their being written.

#include "clang/members.h"
#include "clang/walker.h"

namespace limn::summary::clang_plugin {
namespace {

using clang::dyn_cast;
using clang::Expr;
using clang::isa;

const char* const throw_name = "__cxa_throw";

bool is_temporary_object(const Expr& expression) {
  const Expr* bare = expression.IgnoreParenImpCasts();
  const auto* name = dyn_cast<clang::DeclRefExpr>(bare);
  const auto* variable = name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  return expression.isGLValue() &&
         (!bare->isGLValue() || (variable != nullptr && Entities::is_temporary(*variable) &&
                                 !variable->getType()->isReferenceType()));
}

const clang::FunctionProtoType* prototype_of(const clang::CallExpr& call) {
  const clang::FunctionDecl* callee = call.getDirectCallee();
  clang::QualType type = callee != nullptr ? callee->getType() : call.getCallee()->getType();
  type = type->isPointerType() ? type->getPointeeType() : type;
  return type->getAs<clang::FunctionProtoType>();
}

clang::QualType parameter_of(const clang::FunctionProtoType* prototype, size_t index) {
  return prototype != nullptr && index < prototype->getNumParams() ? prototype->getParamType(index)
                                                                   : clang::QualType();
}

// The object that a method is called on; null for a plain function.
const Expr* object_of(const clang::CallExpr& call) {
  if (const auto* member_call = dyn_cast<clang::CXXMemberCallExpr>(&call)) {
    return member_call->getImplicitObjectArgument();
  }
  const auto* method = clang::dyn_cast_or_null<clang::CXXMethodDecl>(call.getDirectCallee());
  return isa<clang::CXXOperatorCallExpr>(call) && method != nullptr ? call.getArg(0) : nullptr;
}

// Without the object.
llvm::ArrayRef<const Expr*> arguments_of(const clang::CallExpr& call) {
  const bool starts_with_object =
      isa<clang::CXXOperatorCallExpr>(call) && object_of(call) != nullptr;
  return llvm::ArrayRef(call.getArgs(), call.getNumArgs()).drop_front(starts_with_object ? 1 : 0);
}

// Null if that is known only when it runs.
const clang::FunctionDecl* known_target_of(const clang::CallExpr& call,
                                           const clang::FunctionDecl& callee) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&callee);
  const auto* member = dyn_cast<clang::MemberExpr>(call.getCallee()->IgnoreParens());
  if (method == nullptr || !method->isVirtual() || (member != nullptr && member->hasQualifier())) {
    return &callee;
  }
  return method->getDevirtualizedMethod(object_of(call), /*IsAppleKext=*/false);
}

// An initializer's result is made in the object itself, so no temporary is destroyed.
const Expr* without_temporary(const Expr* initializer) {
  const Expr* inner = nullptr;
  if (const auto* cleanups = dyn_cast<clang::ExprWithCleanups>(initializer)) {
    inner = cleanups->getSubExpr();
  } else if (const auto* temporary = dyn_cast<clang::CXXBindTemporaryExpr>(initializer)) {
    inner = temporary->getSubExpr();
  } else if (const auto* conversion = dyn_cast<clang::CastExpr>(initializer);
             conversion != nullptr && conversion->isPRValue() &&
             conversion->getSubExpr()->isPRValue() && conversion->getType()->isRecordType()) {
    inner = conversion->getSubExpr();
  }
  return inner != nullptr ? without_temporary(inner) : initializer;
}

}  // namespace

void Walker::add_argument(Call& call, const Expr& argument, clang::QualType parameter) {
  const bool is_to_constant = !parameter.isNull() && !parameter->getPointeeType().isNull() &&
                              parameter->getPointeeType().isConstQualified();
  const clang::QualType target =
      argument.isGLValue() ? argument.getType() : argument.getType()->getPointeeType();
  call.arguments.push_back({evaluate(&argument), is_to_constant || is_temporary_object(argument),
                            argument.isGLValue(),
                            !target.isNull() && entities_.holds_pointers(target)});
}

void Walker::add_call(const clang::FunctionDecl& callee, std::vector<Argument> arguments) {
  Call added;
  added.callee = entities_.function(callee);
  added.arguments = std::move(arguments);
  body_.add_call(std::move(added));
}

// An operand is a value or the address of one. The old value is left at the first address by a load
// or a comparison, and at the second by an exchange.
Value Walker::evaluate_atomic(const clang::AtomicExpr& atomic) {
  const clang::QualType type = atomic.getValueType();
  const bool holds_pointers = entities_.holds_pointers(type);
  const bool is_load = atomic.getOpAsString().contains("load");
  const Place object = dereference(evaluate(atomic.getPtr()));
  const Value old = body_.load(object, holds_pointers);
  Value stored;
  size_t addresses = 0;
  for (const Expr* operand :
       llvm::ArrayRef(atomic.getSubExprs(), atomic.getNumSubExprs()).drop_front()) {
    Value value = evaluate(operand);
    const clang::QualType target = operand->getType()->getPointeeType();
    if (!target.isNull() && !entities_.context().hasSameUnqualifiedType(operand->getType(), type)) {
      const Place place = dereference(value);
      const bool gets_old = ++addresses == (is_load || atomic.isCmpXChg() ? 1 : 2);
      value = !gets_old || atomic.isCmpXChg() ? body_.load(place, holds_pointers) : Value();
      if (gets_old) {
        body_.store(place, old);
      }
    }
    stored = combined(std::move(stored), value);
  }
  if (!is_load) {
    body_.store(object, stored);
  }
  const Value result = combined(old, stored);
  return gives_pointers(atomic) ? result : as_number(result);
}

// What looks like a call, but calls nothing. Nothing if this is not such.
std::optional<Value> Walker::pass_support_call(const clang::CallExpr& expression) {
  const clang::FunctionDecl* callee = expression.getDirectCallee();
  if (expression.isUnevaluatedBuiltinCall(entities_.context()) ||
      isa<clang::CXXPseudoDestructorExpr>(expression.getCallee()->IgnoreParens())) {
    return Value();
  }
  if (callee == nullptr) {
    return std::nullopt;
  }
  if (is_language_support(callee->getNameAsString())) {
    Value all;
    std::vector<Value> values;
    for (const Expr* argument : expression.arguments()) {
      all = combined(std::move(all), values.emplace_back(evaluate(argument)));
    }
    body_.start_argument_list(callee->getNameAsString(), values);
    return all;
  }
  const Expr* object = object_of(expression);
  if (object != nullptr && converts_lambda(*callee)) {
    evaluate(object);
    const clang::FunctionDecl* body = lambda_converted_by(*callee);
    return body != nullptr ? address_of_function(*body) : Value();
  }
  if (object == nullptr || !callee->isTrivial()) {
    return std::nullopt;
  }
  // A plain structure is assigned or destroyed.
  const llvm::ArrayRef<const Expr*> arguments = arguments_of(expression);
  const Value value = arguments.empty() ? Value() : read(*arguments[0]);
  const Place place = object->isGLValue() ? locate(*object) : dereference(evaluate(object));
  if (!arguments.empty()) {
    const Index whole = place.targets.empty() ? none : whole_of(entities_, arguments[0]->getType());
    body_.store(body_.member_of(place, whole), value);
  }
  return body_.refer_to(place);
}

void Walker::add_arguments(Call& call, const clang::CallExpr& expression) {
  const auto* method = clang::dyn_cast_or_null<clang::CXXMethodDecl>(expression.getDirectCallee());
  const Expr* object = object_of(expression);
  if (object != nullptr && (method == nullptr || has_this(*method))) {
    add_argument(call, *object, method != nullptr ? method->getThisType() : clang::QualType());
  } else {
    walk(object);
  }
  // A static method may be called on an object too.
  if (const auto* member =
          dyn_cast<clang::MemberExpr>(expression.getCallee()->IgnoreParenImpCasts());
      member != nullptr && object == nullptr && method != nullptr) {
    walk(member->getBase());
  }
  const llvm::ArrayRef<const Expr*> arguments = arguments_of(expression);
  for (size_t index = 0; index < arguments.size(); ++index) {
    add_argument(call, *arguments[index], parameter_of(prototype_of(expression), index));
  }
}

Value Walker::call(const clang::CallExpr& expression) {
  if (std::optional<Value> value = pass_support_call(expression)) {
    return std::move(*value);
  }
  const clang::FunctionDecl* callee = expression.getDirectCallee();
  Call added;
  if (callee == nullptr) {
    const auto* through = dyn_cast<clang::BinaryOperator>(expression.getCallee()->IgnoreParens());
    added.kind = Call::Kind::pointer;
    added.pointer = evaluate(through != nullptr && through->isPtrMemOp() ? through->getRHS()
                                                                         : expression.getCallee());
  }
  add_arguments(added, expression);
  if (callee != nullptr) {
    const clang::FunctionDecl* target = known_target_of(expression, *callee);
    added.kind = target != nullptr ? Call::Kind::direct : Call::Kind::is_virtual;
    added.callee = entities_.function(target != nullptr ? *target : *callee);
  }
  return body_.add_call(std::move(added), gives_pointers(expression));
}

// Gives the value that a trivial copy has, or a temporary: that is made if there is no `object`.
Value Walker::construct(const Expr* initializer, const Value& object) {
  if (initializer == nullptr) {
    return {};
  }
  initializer = without_temporary(initializer);
  if (const auto* inherited = dyn_cast<clang::CXXInheritedCtorInitExpr>(initializer)) {
    add_call(*inherited->getConstructor(), {{object}});
    return {};
  }
  const auto* construction = dyn_cast<clang::CXXConstructExpr>(initializer);
  if (construction == nullptr) {
    return evaluate(initializer);
  }
  const clang::CXXConstructorDecl& constructor = *construction->getConstructor();
  if (constructor.isTrivial() || construction->isElidable()) {
    return construction->getNumArgs() != 0 ? read(*construction->getArg(0)) : Value();
  }
  const bool is_temporary = object.sources.empty() && gives_pointers(*construction);
  const Place temporary = is_temporary ? body_.add_object() : Place();
  Call added;
  added.callee = entities_.function(constructor);
  added.arguments.push_back({is_temporary ? body_.refer_to(temporary) : object});
  for (unsigned index = 0; index < construction->getNumArgs(); ++index) {
    add_argument(added, *construction->getArg(index),
                 parameter_of(constructor.getType()->getAs<clang::FunctionProtoType>(), index));
  }
  const Value derived = body_.add_call(std::move(added));
  return is_temporary ? combined(derived, body_.load(temporary, /*holds_pointers=*/true)) : Value();
}

void Walker::destroy(clang::QualType type, const Value& object, bool may_be_derived) {
  const clang::CXXDestructorDecl* destructor = destructor_of(type);
  if (destructor == nullptr) {
    return;
  }
  Call added;
  added.kind =
      may_be_derived && destructor->isVirtual() ? Call::Kind::is_virtual : Call::Kind::direct;
  added.callee = entities_.function(*destructor);
  added.arguments.push_back({object});
  body_.add_call(std::move(added));
}

Value Walker::allocate(const clang::CXXNewExpr& expression) {
  Call added;
  added.arguments.push_back({as_number(evaluate(expression.getArraySize().value_or(nullptr)))});
  for (const Expr* placement : expression.placement_arguments()) {
    added.arguments.push_back({evaluate(placement)});
  }
  added.callee = entities_.function(*expression.getOperatorNew());
  Value object = body_.add_call(std::move(added), /*returns_pointers=*/true);
  if (const Value value = construct(expression.getInitializer(), object); has_pointers(value)) {
    body_.bind(dereference(object), value);
  }
  return object;
}

void Walker::deallocate(const clang::CXXDeleteExpr& expression) {
  const Value object = evaluate(expression.getArgument());
  destroy(expression.getDestroyedType(), object, /*may_be_derived=*/!expression.isArrayForm());
  if (expression.getOperatorDelete() != nullptr) {
    add_call(*expression.getOperatorDelete(), {{object}});
  }
}

void Walker::add_throw(const clang::CXXThrowExpr& expression) {
  const Expr* thrown = expression.getSubExpr();
  body_.lose(construct(thrown, {}));
  Call added;
  // The runtime destroys the exception.
  if (const auto* destructor = thrown != nullptr ? destructor_of(thrown->getType()) : nullptr) {
    added.arguments.push_back({address_of_function(*destructor)});
  }
  added.callee = entities_.runtime_function(throw_name);
  body_.add_call(std::move(added));
}

}  // namespace limn::summary::clang_plugin
