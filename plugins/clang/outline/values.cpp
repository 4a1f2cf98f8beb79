// The outliner's part for values.

#include "clang/outline/outliner.h"

namespace limn::summary::clang_plugin {
namespace {

using clang::cast;
using clang::dyn_cast;
using clang::Expr;
using clang::isa;

// Arithmetic in a narrower type is meant to wrap around.
constexpr unsigned narrowest_exact = 32;

bool is_narrow(clang::QualType type, const clang::ASTContext& context) {
  return type->isIntegerType() && !type->isBooleanType() &&
         context.getIntWidth(type) < narrowest_exact;
}

bool changes_size_of_target(clang::QualType from, clang::QualType to,
                            const clang::ASTContext& context) {
  if (!from->isPointerType() || !to->isPointerType() || to->isVoidPointerType()) {
    return false;
  }
  const auto size_behind = [&](clang::QualType pointer) {
    return context.getTypeSizeInCharsIfKnown(context.getBaseElementType(pointer->getPointeeType()));
  };
  return size_behind(from) != size_behind(to);
}

Op operation_of(clang::BinaryOperatorKind kind) {
  switch (kind) {
    case clang::BO_Add:
      return Op::add;
    case clang::BO_Sub:
      return Op::subtract;
    case clang::BO_Mul:
      return Op::multiply;
    case clang::BO_Div:
      return Op::divide;
    case clang::BO_Rem:
      return Op::remainder;
    case clang::BO_And:
      return Op::bit_and;
    case clang::BO_Or:
      return Op::bit_or;
    case clang::BO_Xor:
      return Op::bit_xor;
    case clang::BO_LAnd:
      return Op::both;
    case clang::BO_LOr:
      return Op::either;
    case clang::BO_LT:
    case clang::BO_GT:
      return Op::less;
    case clang::BO_LE:
    case clang::BO_GE:
      return Op::at_most;
    case clang::BO_EQ:
    case clang::BO_NE:
      return Op::equal;
    case clang::BO_Comma:
      return Op::block;
    default:
      return Op::opaque;
  }
}

}  // namespace

int64_t kind_of(clang::QualType type) {
  if (type->isReferenceType()) {
    return loaded::pointer | loaded::reference;
  }
  if (type->isPointerType()) {
    return loaded::pointer | (type.isRestrictQualified() ? loaded::restricted : 0);
  }
  if (type->isRecordType()) {
    return loaded::aggregate;
  }
  return type->isIntegralOrEnumerationType() ? 0 : loaded::other;
}

bool Outliner::add_if_constant(const Expr& expression) {
  const auto* conversion = dyn_cast<clang::ImplicitCastExpr>(&expression);
  const auto* name = dyn_cast<clang::DeclRefExpr>(
      conversion != nullptr ? conversion->getSubExpr()->IgnoreParens() : &expression);
  const bool may_be_constant =
      isa<clang::IntegerLiteral, clang::CharacterLiteral, clang::CXXBoolLiteralExpr,
          clang::UnaryExprOrTypeTraitExpr, clang::ConstantExpr, clang::OffsetOfExpr,
          clang::SizeOfPackExpr, clang::TypeTraitExpr>(expression) ||
      (name != nullptr &&
       (name->getType().isConstQualified() || isa<clang::EnumConstantDecl>(name->getDecl())));
  Expr::EvalResult result;
  if (!may_be_constant || !expression.getType()->isArithmeticType() ||
      !expression.EvaluateAsRValue(result, context_) || result.HasSideEffects) {
    return false;
  }
  if (result.Val.isInt() && result.Val.getInt().isRepresentableByInt64()) {
    out_.add(Op::integer, result.Val.getInt().getExtValue());
  } else {
    out_.add(Op::varying);
  }
  return true;
}

void Outliner::add_value(const Expr& expression) {
  if (add_if_constant(expression)) {
    return;
  }
  if (const auto* conversion = dyn_cast<clang::CastExpr>(&expression)) {
    add_cast(*conversion);
  } else if (const auto* unary = dyn_cast<clang::UnaryOperator>(&expression)) {
    add_unary(*unary);
  } else if (const auto* binary = dyn_cast<clang::BinaryOperator>(&expression)) {
    add_binary(*binary);
  } else if (const auto* choice = dyn_cast<clang::ConditionalOperator>(&expression)) {
    add_all(Op::choice, {choice->getCond(), choice->getTrueExpr(), choice->getFalseExpr()});
  } else if (const auto* call = dyn_cast<clang::CallExpr>(&expression)) {
    add_call(*call);
  } else if (isa<clang::CXXConstructExpr, clang::InitListExpr, clang::LambdaExpr,
                 clang::CXXBindTemporaryExpr>(expression)) {
    add_load([&] { add_temporary(expression); }, expression.getType());
  } else if (isa<clang::CXXThisExpr>(expression)) {
    add_this();
  } else {
    add_other(expression);
  }
}

void Outliner::add_other(const Expr& expression) {
  if (const auto* whole = dyn_cast<clang::FullExpr>(&expression)) {
    add(whole->getSubExpr());
  } else if (const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(&expression)) {
    add(argument->getExpr());
  } else if (const auto* initial = dyn_cast<clang::CXXDefaultInitExpr>(&expression)) {
    add(initial->getExpr());
  } else if (const auto* parameter = dyn_cast<clang::SubstNonTypeTemplateParmExpr>(&expression)) {
    add(parameter->getReplacement());
  } else if (const auto* rewritten = dyn_cast<clang::CXXRewrittenBinaryOperator>(&expression)) {
    add(rewritten->getSemanticForm());
  } else if (const auto* block = dyn_cast<clang::StmtExpr>(&expression)) {
    add(block->getSubStmt());
  } else if (const auto* allocation = dyn_cast<clang::CXXNewExpr>(&expression)) {
    add_new(*allocation);
  } else if (const auto* deletion = dyn_cast<clang::CXXDeleteExpr>(&expression)) {
    const Node block = out_.open(Op::block);
    add(deletion->getArgument());
    add_destruction([&] { add_all(Op::target, {deletion->getArgument()}); },
                    deletion->getDestroyedType());
  } else if (isa<clang::CXXThrowExpr>(expression)) {
    out_.add(Op::stop);
  } else if (isa<clang::MemberExpr>(expression) && expression.getType()->isScalarType()) {
    add_load([&] { add_place(expression); }, expression.getType());
  } else if (expression.children().empty() || isa<clang::UnaryExprOrTypeTraitExpr>(expression)) {
    out_.add(Op::varying);
  } else {
    out_.add(Op::unknown, 0, "a construct that is not followed");
  }
}

void Outliner::add_load(const Writer& place, clang::QualType type) {
  if (type.isVolatileQualified() || type->isAtomicType()) {
    out_.add(Op::unknown, 0, "a volatile or atomic object");
  } else {
    add_access(place, type, Op::load);
  }
}

// In C++, a choice between two variables is itself a place.
void Outliner::add_value_in(const Expr& place) {
  const auto* choice = dyn_cast<clang::ConditionalOperator>(place.IgnoreParens());
  if (choice == nullptr || out_.is_too_deep() || !choice->getTrueExpr()->isGLValue() ||
      !choice->getFalseExpr()->isGLValue()) {
    add_load([&] { add_place(place); }, place.getType());
    return;
  }
  const Node node = out_.open(Op::choice);
  add(choice->getCond());
  add_value_in(*choice->getTrueExpr());
  add_value_in(*choice->getFalseExpr());
}

void Outliner::add_cast(const clang::CastExpr& cast) {
  const Expr& operand = *cast.getSubExpr();
  switch (cast.getCastKind()) {
    case clang::CK_LValueToRValue:
      add_value_in(operand);
      return;
    case clang::CK_IntegralToBoolean:
    case clang::CK_PointerToBoolean: {
      const Node negation = out_.open(Op::negation);
      const Node comparison = out_.open(Op::equal);
      add(&operand);
      out_.add(Op::integer);
      return;
    }
    case clang::CK_FunctionToPointerDecay:
    case clang::CK_BuiltinFnToFnPtr:
      out_.add(Op::varying);
      return;
    default:
      break;
  }
  const clang::QualType from = operand.getType();
  const clang::QualType to = cast.getType();
  const bool changes_kind =
      !to->isVoidType() && from->isIntegralOrEnumerationType() != to->isIntegralOrEnumerationType();
  const bool may_cut = !changes_kind && is_narrow(to, context_) && !from->isBooleanType() &&
                       !context_.hasSameUnqualifiedType(from, to);
  if (changes_kind || may_cut) {
    add_all(Op::opaque, {&operand});
  } else if (cast.getCastKind() == clang::CK_BitCast &&
             changes_size_of_target(from, to, context_)) {
    add_all(Op::cast, {&operand});
  } else if (from->isSignedIntegerType() && to->isUnsignedIntegerType()) {
    add_all(Op::widen, {&operand});
  } else {
    add(&operand);
  }
}

void Outliner::add_unary(const clang::UnaryOperator& operation) {
  const Expr* operand = operation.getSubExpr();
  switch (operation.getOpcode()) {
    case clang::UO_AddrOf:
    case clang::UO_Plus:
    case clang::UO_Extension:
      add(operand);
      break;
    case clang::UO_Minus: {
      const Node difference = out_.open(Op::subtract);
      out_.add(Op::integer);
      add(operand);
      break;
    }
    case clang::UO_LNot:
      add_all(Op::negation, {operand});
      break;
    default:
      if (operation.isIncrementDecrementOp()) {
        add_change(operation);
      } else {
        add_all(Op::opaque, {operand});
      }
  }
}

void Outliner::add_binary(const clang::BinaryOperator& operation) {
  const clang::BinaryOperatorKind kind = operation.getOpcode();
  const Expr* left = operation.getLHS();
  const Expr* right = operation.getRHS();
  if (operation.isAssignmentOp()) {
    add_change(operation);
    return;
  }
  const bool has_pointer_last = kind == clang::BO_Add && right->getType()->isPointerType();
  if (kind == clang::BO_GT || kind == clang::BO_GE || has_pointer_last) {
    std::swap(left, right);
  }
  const Node outer = out_.open(kind == clang::BO_NE ? Op::negation : Op::block);
  if (kind == clang::BO_Sub && right->getType()->isPointerType()) {
    add_all(Op::opaque, {left, right});
  } else {
    add_operation(kind, operation.getType(), [&] { add(left); }, right);
  }
}

// Without a right operand, it is 1.
void Outliner::add_operation(clang::BinaryOperatorKind kind, clang::QualType type,
                             const Writer& left, const Expr* right) {
  const auto add_right = [&] { right != nullptr ? add(right) : out_.add(Op::integer, 1); };
  if (type->isPointerType() && (kind == clang::BO_Add || kind == clang::BO_Sub)) {
    const auto index = [&] {
      const Node sum = out_.open(operation_of(kind));
      out_.add(Op::integer);
      add_right();
    };
    const Node address = out_.open(Op::address);
    add_element(left, index, type->getPointeeType());
    return;
  }
  const auto* shift = kind == clang::BO_Shl
                          ? dyn_cast<clang::IntegerLiteral>(right->IgnoreParenImpCasts())
                          : nullptr;
  const bool multiplies = shift != nullptr && shift->getValue().ult(narrowest_exact);
  const bool compares_unsigned =
      clang::BinaryOperator::isRelationalOp(kind) && right->getType()->isUnsignedIntegerType();
  const Node node =
      out_.open(multiplies ? Op::multiply : operation_of(kind), compares_unsigned ? 1 : 0);
  left();
  if (multiplies) {
    out_.add(Op::integer, int64_t{1} << shift->getValue().getZExtValue());
  } else {
    add_right();
  }
}

// An assignment, an increment or a decrement. A glvalue gives the address of what it changes.
void Outliner::add_change(const Expr& operation) {
  const auto* binary = dyn_cast<clang::BinaryOperator>(&operation);
  const auto* unary = dyn_cast<clang::UnaryOperator>(&operation);
  const Expr& object = binary != nullptr ? *binary->getLHS() : *unary->getSubExpr();
  const clang::QualType type = object.getType();
  move_to(operation.getExprLoc());
  const Node block = out_.open(Op::block);
  const int64_t address = out_.add_temporary();
  const bool is_plain = !object.HasSideEffects(context_);
  if (!is_plain) {
    out_.assign_slot(address, [&] { add(&object); });
  }
  const auto place = [&] {
    if (is_plain) {
      add_place(object);
    } else {
      const Node target = out_.open(Op::target);
      out_.load_slot(address, loaded::pointer);
    }
  };
  const bool gives_old = unary != nullptr && unary->isPostfix();
  const int64_t old = gives_old ? out_.add_temporary() : 0;
  const auto add_old = [&] {
    gives_old ? out_.load_slot(old, kind_of(type)) : add_load(place, type);
  };
  if (gives_old) {
    out_.assign_slot(old, [&] { add_load(place, type); });
  }
  {
    const Node assignment = out_.open(Op::assign);
    place();
    if (binary != nullptr && !binary->isCompoundAssignmentOp()) {
      add(binary->getRHS());
    } else {
      const Node wrapped = out_.open(may_lose_bits(operation, type) ? Op::opaque : Op::block);
      if (binary != nullptr) {
        add_operation(clang::BinaryOperator::getOpForCompoundAssignment(binary->getOpcode()), type,
                      add_old, binary->getRHS());
      } else {
        add_operation(unary->isIncrementOp() ? clang::BO_Add : clang::BO_Sub, type, add_old,
                      nullptr);
      }
    }
  }
  if (operation.isGLValue()) {
    const Node result = out_.open(Op::address);
    place();
  } else if (gives_old) {
    add_old();
  }
}

// The result of an update is converted back to the object's type.
bool Outliner::may_lose_bits(const Expr& update, clang::QualType type) const {
  const auto* compound = dyn_cast<clang::CompoundAssignOperator>(&update);
  return is_narrow(type, context_) || type->isBooleanType() ||
         (compound != nullptr && type->isIntegerType() &&
          !compound->getComputationResultType()->isIntegerType());
}

}  // namespace limn::summary::clang_plugin
