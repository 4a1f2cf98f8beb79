// The walker's part for values and places.

#include <clang/AST/DeclOpenMP.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "clang/members.h"
#include "clang/walker.h"

namespace limn::summary::clang_plugin {
namespace {

using clang::cast;
using clang::dyn_cast;
using clang::Expr;
using clang::isa;

// Whether it is made of literals and constants alone. It gives up after a few hundred nodes, since
// it is asked about each part of a long expression.
bool is_plain_constant(const clang::Stmt* node, int& budget) {
  if (--budget < 0) {
    return false;
  }
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(node)) {
    const auto* variable = dyn_cast<clang::VarDecl>(name->getDecl());
    if (variable == nullptr || isa<clang::ParmVarDecl>(variable)) {
      return isa<clang::EnumConstantDecl>(name->getDecl());
    }
    return variable->getType().isConstQualified() && variable->getType()->isArithmeticType();
  }
  if (isa<clang::IntegerLiteral, clang::FloatingLiteral, clang::CharacterLiteral,
          clang::CXXBoolLiteralExpr, clang::CXXNullPtrLiteralExpr, clang::GNUNullExpr,
          clang::UnaryExprOrTypeTraitExpr, clang::OffsetOfExpr, clang::ConstantExpr,
          clang::TypeTraitExpr, clang::CXXNoexceptExpr, clang::SizeOfPackExpr,
          clang::ImplicitValueInitExpr, clang::CXXScalarValueInitExpr>(node)) {
    return true;
  }
  return isa<clang::ParenExpr, clang::CastExpr, clang::UnaryOperator, clang::BinaryOperator,
             clang::SubstNonTypeTemplateParmExpr>(node) &&
         llvm::all_of(node->children(),
                      [&](const clang::Stmt* child) { return is_plain_constant(child, budget); });
}

std::string text_of(const llvm::APFloat& number) {
  llvm::APFloat wide = number;
  bool is_rounded = false;
  wide.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &is_rounded);
  return float_text(wide.convertToDouble(),
                    llvm::APFloat::getSizeInBits(number.getSemantics()) <= 32);
}

bool is_false(const Value& constant) {
  return constant.constant == "0" || constant.constant == "false";
}

// The initial value of a constant pointer, which GCC puts in its place; null for anything else.
const Expr* fixed_pointer_of(const Expr& expression, clang::ASTContext& context) {
  const auto* name = dyn_cast<clang::DeclRefExpr>(expression.IgnoreParens());
  const auto* variable = name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  if (variable == nullptr || isa<clang::ParmVarDecl>(variable) ||
      !variable->getType()->isPointerType() || !variable->getType().isConstQualified() ||
      variable->getType().isVolatileQualified()) {
    return nullptr;
  }
  const Expr* initial = variable->getAnyInitializer();
  return initial != nullptr && initial->isConstantInitializer(context, /*ForRef=*/false) ? initial
                                                                                         : nullptr;
}

}  // namespace

std::optional<Value> Walker::constant_of(const Expr& expression) {
  if (const auto* text = dyn_cast<clang::StringLiteral>(expression.IgnoreParenCasts())) {
    return constant_value(string_text(text->getBytes()));
  }
  if (const auto* name = dyn_cast<clang::PredefinedExpr>(expression.IgnoreParenCasts())) {
    return name->getFunctionName() != nullptr ? constant_of(*name->getFunctionName())
                                              : std::nullopt;
  }
  int budget = 256;
  Expr::EvalResult result;
  if (expression.isGLValue() || !expression.getType()->isScalarType() ||
      !is_plain_constant(&expression, budget) ||
      !expression.EvaluateAsRValue(result, entities_.context()) || result.HasSideEffects) {
    return std::nullopt;
  }
  if (result.Val.isInt() && expression.getType()->isBooleanType()) {
    return constant_value(result.Val.getInt().isZero() ? "false" : "true");
  }
  if (result.Val.isInt()) {
    return constant_value(llvm::toString(result.Val.getInt(), 10));
  }
  if (result.Val.isFloat()) {
    return constant_value(text_of(result.Val.getFloat()));
  }
  return result.Val.isLValue() && result.Val.isNullPointer() ? std::optional(constant_value("0"))
                                                             : std::nullopt;
}

Value Walker::evaluate(const Expr* expression) {
  if (expression == nullptr || expression->isValueDependent()) {
    return {};
  }
  if (std::optional<Value> constant = constant_of(*expression)) {
    return std::move(*constant);
  }
  expression = expression->IgnoreParens();
  const auto* name = dyn_cast<clang::DeclRefExpr>(expression);
  if (name != nullptr && isa<clang::FunctionDecl>(name->getDecl())) {
    return address_of_function(*cast<clang::FunctionDecl>(name->getDecl()));
  }
  // `*pointer` is a function too, and has the same address.
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(expression);
      unary != nullptr && unary->getType()->isFunctionType()) {
    return evaluate(unary->getSubExpr());
  }
  const Nested nested(body_, line_of(expression->getExprLoc()));
  if (nested.is_too_deep()) {
    return {};
  }
  if (!expression->isGLValue()) {
    return evaluate_node(*expression);
  }
  return body_.take_address(locate(*expression), entities_.holds_pointers(expression->getType()));
}

bool Walker::gives_pointers(const Expr& expression) {
  return expression.isGLValue() || entities_.holds_pointers(expression.getType());
}

Value Walker::address_of_function(const clang::FunctionDecl& function) {
  const Index index = entities_.function(function);
  entities_.unit().function(index).attributes.add(Attribute::address_taken);
  return function_value(index);
}

// Within a lambda, it is that of the method around.
Value Walker::this_value() {
  const auto* method = clang::dyn_cast_or_null<clang::CXXMethodDecl>(function_);
  while (method != nullptr && method->getParent()->isLambda()) {
    method = clang::dyn_cast_or_null<clang::CXXMethodDecl>(function_around(*method));
  }
  if (method == nullptr || !method->isImplicitObjectMemberFunction()) {
    return {};
  }
  return body_.load(body_.place_of(entities_.this_of(*method)), /*holds_pointers=*/true);
}

Value Walker::member_of_this(const clang::FieldDecl& field) {
  return body_.narrowed(this_value(), member_of(entities_, field));
}

Value Walker::evaluate_node(const Expr& expression) {
  if (const auto* conversion = dyn_cast<clang::CastExpr>(&expression)) {
    return evaluate_cast(*conversion);
  }
  if (const auto* operation = dyn_cast<clang::UnaryOperator>(&expression)) {
    return evaluate_unary(*operation);
  }
  if (const auto* operation = dyn_cast<clang::BinaryOperator>(&expression)) {
    return evaluate_binary(*operation);
  }
  if (const auto* choice = dyn_cast<clang::AbstractConditionalOperator>(&expression)) {
    return evaluate_choice(*choice);
  }
  if (const auto* list = dyn_cast<clang::InitListExpr>(&expression)) {
    return evaluate_list(*list);
  }
  if (const auto* invocation = dyn_cast<clang::CallExpr>(&expression)) {
    return call(*invocation);
  }
  if (const auto* block = dyn_cast<clang::StmtExpr>(&expression)) {
    return evaluate_block(*block->getSubStmt());
  }
  if (const auto* next = dyn_cast<clang::VAArgExpr>(&expression)) {
    return body_.load(dereference(evaluate(next->getSubExpr())), gives_pointers(*next));
  }
  if (isa<clang::CXXThisExpr>(expression)) {
    return this_value();
  }
  if (const auto* opaque = dyn_cast<clang::OpaqueValueExpr>(&expression)) {
    if (!opaque_values_.contains(opaque)) {
      Value value = evaluate(opaque->getSourceExpr());
      opaque_values_[opaque] = std::move(value);
    }
    return opaque_values_[opaque];
  }
  if (isa<clang::CXXDefaultArgExpr, clang::CXXDefaultInitExpr>(expression)) {
    const llvm::SaveAndRestore keep(keeps_line_, true);
    const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(&expression);
    return evaluate(argument != nullptr ? argument->getExpr()
                                        : cast<clang::CXXDefaultInitExpr>(expression).getExpr());
  }
  if (const auto* whole = dyn_cast<clang::FullExpr>(&expression)) {
    return isa<clang::ConstantExpr>(whole) ? Value() : evaluate(whole->getSubExpr());
  }
  return evaluate_object(expression);
}

// Those that C++ makes and destroys objects with, and all the rest.
Value Walker::evaluate_object(const Expr& expression) {
  if (isa<clang::CXXConstructExpr, clang::CXXInheritedCtorInitExpr>(expression)) {
    return construct(&expression, {});
  }
  if (const auto* temporary = dyn_cast<clang::CXXBindTemporaryExpr>(&expression)) {
    Value value = evaluate(temporary->getSubExpr());
    destroy(temporary->getType(), {});
    return value;
  }
  if (const auto* allocation = dyn_cast<clang::CXXNewExpr>(&expression)) {
    return allocate(*allocation);
  }
  if (const auto* deletion = dyn_cast<clang::CXXDeleteExpr>(&expression)) {
    deallocate(*deletion);
    return {};
  }
  if (const auto* raising = dyn_cast<clang::CXXThrowExpr>(&expression)) {
    add_throw(*raising);
    return {};
  }
  if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&expression)) {
    return make_closure(*lambda);
  }
  if (const auto* atomic = dyn_cast<clang::AtomicExpr>(&expression)) {
    return evaluate_atomic(*atomic);
  }
  const auto* size = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(&expression);
  const bool is_unevaluated =
      isa<clang::CXXNoexceptExpr>(expression) ||
      (size != nullptr &&
       !(size->isArgumentType() && size->getArgumentType()->isVariableArrayType()));
  return is_unevaluated ? Value() : evaluate_children(expression);
}

Value Walker::make_closure(const clang::LambdaExpr& lambda) {
  on_class_(*lambda.getLambdaClass());
  const auto* initializer = lambda.capture_init_begin();
  for (const clang::LambdaCapture& capture : lambda.captures()) {
    const Expr* own = *initializer++;
    if (lambda.isInitCapture(&capture) && isa<clang::VarDecl>(capture.getCapturedVar())) {
      body_.initialize(entities_.variable(*cast<clang::VarDecl>(capture.getCapturedVar())),
                       evaluate(own));
    } else {
      evaluate(own);
    }
  }
  return {};
}

// `({ ... })` has the value of its last statement.
Value Walker::evaluate_block(const clang::CompoundStmt& block) {
  Value value;
  for (const clang::Stmt* statement : block.body()) {
    if (statement == block.body_back() && isa<Expr>(statement)) {
      value = evaluate(cast<Expr>(statement));
    } else {
      walk(statement);
    }
  }
  return value;
}

Value Walker::evaluate_children(const Expr& expression) {
  Value value;
  for (const clang::Stmt* child : expression.children()) {
    if (const auto* operand = clang::dyn_cast_or_null<Expr>(child)) {
      value = combined(std::move(value), evaluate(operand));
    } else {
      walk(child);
    }
  }
  return gives_pointers(expression) ? value : as_number(std::move(value));
}

Value Walker::read(const Expr& expression) {
  if (const Expr* fixed = fixed_pointer_of(expression, entities_.context())) {
    const llvm::SaveAndRestore keep(keeps_line_, true);
    return evaluate(fixed);
  }
  return body_.load(locate_whole(expression), entities_.holds_pointers(expression.getType()));
}

Value Walker::evaluate_cast(const clang::CastExpr& cast) {
  const Expr& operand = *cast.getSubExpr();
  if (cast.getCastKind() == clang::CK_LValueToRValue ||
      cast.getCastKind() == clang::CK_LValueToRValueBitCast) {
    return read(operand);
  }
  if (cast.getCastKind() == clang::CK_ToVoid) {
    walk(&operand);
    return {};
  }
  Value value = evaluate(&operand);
  // A pointer is not followed while it is a number.
  if (cast.getCastKind() == clang::CK_PointerToIntegral) {
    body_.lose(value);
  } else if (cast.getCastKind() == clang::CK_IntegralToPointer) {
    value = combined(std::move(value), body_.unknown_pointer());
  } else if (cast.getCastKind() == clang::CK_BitCast) {
    value =
        body_.narrowed(std::move(value), whole_of(entities_, operand.getType()->getPointeeType()));
  }
  return entities_.holds_pointers(cast.getType()) ? value : as_number(std::move(value));
}

// An assignment, an increment or a decrement. Gives what is changed, and its new value.
std::pair<Place, Value> Walker::change(const Expr& operation) {
  const auto* binary = dyn_cast<clang::BinaryOperator>(&operation);
  Value value = binary != nullptr ? evaluate(binary->getRHS()) : Value();
  const Expr& object =
      binary != nullptr ? *binary->getLHS() : *cast<clang::UnaryOperator>(operation).getSubExpr();
  Place place = locate_whole(object);
  if (binary == nullptr || binary->isCompoundAssignmentOp()) {
    value =
        combined(body_.load(place, object.getType()->isPointerType()), as_number(std::move(value)));
    value = body_.shifted(std::move(value));
  }
  body_.store(place, value);
  return {std::move(place), std::move(value)};
}

Value Walker::evaluate_unary(const clang::UnaryOperator& operation) {
  if (operation.isIncrementDecrementOp()) {
    return change(operation).second;
  }
  const bool keeps_value =
      operation.getOpcode() == clang::UO_AddrOf || operation.getOpcode() == clang::UO_Deref;
  return keeps_value ? evaluate(operation.getSubExpr()) : evaluate_children(operation);
}

Value Walker::evaluate_binary(const clang::BinaryOperator& operation) {
  if (operation.isAssignmentOp()) {
    return change(operation).second;
  }
  if (operation.isCommaOp()) {
    walk(operation.getLHS());
    return evaluate(operation.getRHS());
  }
  // What a constant rules out is left out, as GCC does.
  const std::optional<Value> left =
      operation.isLogicalOp() ? constant_of(*operation.getLHS()) : std::nullopt;
  if (left && is_false(*left) == (operation.getOpcode() == clang::BO_LAnd)) {
    return constant_value(is_false(*left) ? "0" : "1");
  }
  return operation.getType()->isPointerType() ? body_.shifted(evaluate_children(operation))
                                              : evaluate_children(operation);
}

Value Walker::evaluate_choice(const clang::AbstractConditionalOperator& choice) {
  const std::optional<Value> condition = constant_of(*choice.getCond());
  if (condition && !choice.getType()->isVoidType()) {
    return evaluate(is_false(*condition) ? choice.getFalseExpr() : choice.getTrueExpr());
  }
  evaluate(choice.getCond());
  Value first = evaluate(choice.getTrueExpr());
  return combined(std::move(first), evaluate(choice.getFalseExpr()));
}

Value Walker::evaluate_list(const clang::InitListExpr& list) {
  llvm::ArrayRef<Expr*> elements = list.inits();
  if (list.getType()->isScalarType() && elements.size() == 1) {
    return evaluate(elements[0]);
  }
  while (!elements.empty() &&
         clang::isa_and_nonnull<clang::ImplicitValueInitExpr>(elements.back())) {
    elements = elements.drop_back();
  }
  std::optional<Value> value;
  for (const Expr* element : elements) {
    const bool adds_nothing =
        value && value->constant.size() > longest_constant && element != nullptr &&
        isa<clang::IntegerLiteral, clang::FloatingLiteral>(element->IgnoreImpCasts());
    if (!adds_nothing) {
      body_.add_element(value, evaluate(element));
    }
  }
  evaluate(list.getArrayFiller());
  return value.value_or(constant_value("{}"));
}

Place Walker::locate(const Expr& expression) {
  const Expr& bare = *expression.IgnoreParens();
  const Nested nested(body_, isa<clang::DeclRefExpr>(bare) ? 0 : line_of(bare.getExprLoc()));
  if (nested.is_too_deep()) {
    return {};
  }
  if (bare.isGLValue()) {
    return locate_node(bare);
  }
  body_.bind({{}, &bare}, evaluate(&bare));
  return {{}, &bare};
}

// Returns the place of an object that is read or written with all its members.
Place Walker::locate_whole(const Expr& expression) {
  Place place = locate(expression);
  return place.targets.empty()
             ? place
             : body_.member_of(std::move(place), whole_of(entities_, expression.getType()));
}

Place Walker::locate_name(const clang::ValueDecl& decl) {
  if (const auto* binding = dyn_cast<clang::BindingDecl>(&decl)) {
    const clang::VarDecl* holder = binding->getHoldingVar();
    if (holder != nullptr && holder->hasInit()) {
      return locate_name(*binding->getDecomposedDecl());
    }
    return binding->getBinding() != nullptr ? locate(*binding->getBinding()) : Place();
  }
  const auto* variable = dyn_cast<clang::VarDecl>(&decl);
  if (variable == nullptr) {
    return {};
  }
  // It stands for an expression in one of OpenMP's clauses.
  if (isa<clang::OMPCapturedExprDecl>(variable) && variable->hasInit()) {
    return locate(*variable->getInit());
  }
  if (!Entities::is_temporary(*variable)) {
    if (variable->hasGlobalStorage()) {
      list_members_behind(entities_, variable->getType());
    }
    return body_.place_of(entities_.variable(*variable));
  }
  const Place itself{{}, variable};
  return variable->getType()->isReferenceType() ? dereference(body_.refer_to(itself)) : itself;
}

Place Walker::locate_member(const clang::MemberExpr& member) {
  const clang::ValueDecl& decl = *member.getMemberDecl();
  if (isa<clang::VarDecl>(decl)) {
    walk(member.getBase());
    return locate_name(decl);
  }
  const Place object =
      member.isArrow() ? dereference(evaluate(member.getBase())) : locate(*member.getBase());
  const auto* field = dyn_cast<clang::FieldDecl>(&decl);
  if (field != nullptr && field->getParent()->isUnion() && decl.getType()->isIntegerType()) {
    const clang::ASTContext& context = entities_.context();
    if (context.getTypeSize(decl.getType()) == context.getTypeSize(context.VoidPtrTy) &&
        entities_.holds_pointers(type_of_record(*field->getParent()))) {
      body_.lose_contents(object);
    }
  }
  const Place part =
      field != nullptr ? body_.member_of(object, member_of(entities_, *field)) : object;
  return decl.getType()->isReferenceType() ? dereference(body_.load(part, true)) : part;
}

// To index an array is not to take its address.
Place Walker::locate_element(const clang::ArraySubscriptExpr& element) {
  const auto* decay = dyn_cast<clang::ImplicitCastExpr>(element.getBase());
  const Expr& base = decay != nullptr && decay->getCastKind() == clang::CK_ArrayToPointerDecay
                         ? *decay->getSubExpr()
                         : *element.getBase();
  if (!base.getType()->isPointerType()) {
    Place array = locate(base);
    evaluate(element.getIdx());
    return array;
  }
  const Value pointer = evaluate(&base);
  const bool is_first = evaluate(element.getIdx()).constant == "0";
  return dereference(is_first ? pointer : body_.shifted(pointer));
}

Place Walker::locate_node(const Expr& expression) {
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(&expression)) {
    return locate_name(*name->getDecl());
  }
  if (const auto* member = dyn_cast<clang::MemberExpr>(&expression)) {
    return locate_member(*member);
  }
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(&expression)) {
    return locate_element(*element);
  }
  if (const auto* conversion = dyn_cast<clang::CastExpr>(&expression)) {
    const Expr& operand = *conversion->getSubExpr();
    return conversion->getCastKind() == clang::CK_LValueBitCast ? locate_whole(operand)
                                                                : locate(operand);
  }
  if (const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(&expression)) {
    return locate(*temporary->getSubExpr());
  }
  if (const auto* whole = dyn_cast<clang::FullExpr>(&expression)) {
    return locate(*whole->getSubExpr());
  }
  if (const auto* literal = dyn_cast<clang::CompoundLiteralExpr>(&expression)) {
    return locate(*literal->getInitializer());
  }
  if (const auto* section = dyn_cast<clang::ArraySectionExpr>(&expression)) {
    return locate(*section->getBase()->IgnoreImpCasts());
  }
  const auto* unary = dyn_cast<clang::UnaryOperator>(&expression);
  const auto* binary = dyn_cast<clang::BinaryOperator>(&expression);
  if ((unary != nullptr && unary->isIncrementDecrementOp()) ||
      (binary != nullptr && binary->isAssignmentOp())) {
    return change(expression).first;
  }
  if (unary != nullptr && unary->getOpcode() != clang::UO_Deref) {
    return locate(*unary->getSubExpr());
  }
  if (binary != nullptr && binary->isPtrMemOp()) {
    evaluate(binary->getRHS());
    const clang::QualType type = binary->getLHS()->getType();
    const Index whole = whole_of(entities_, type->isPointerType() ? type->getPointeeType() : type);
    return dereference(body_.narrowed(evaluate(binary->getLHS()), whole));
  }
  // For all the rest, the same code that evaluates a value gives the address.
  return dereference(evaluate_node(expression));
}

}  // namespace limn::summary::clang_plugin
