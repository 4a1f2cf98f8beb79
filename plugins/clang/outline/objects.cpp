// The outliner's part for calls, and for the making of objects.

#include <clang/Basic/Builtins.h>

#include "clang/outline/outliner.h"

namespace limn::summary::clang_plugin {

using clang::dyn_cast;
using clang::Expr;
using clang::isa;

Outliner::Node Outliner::open_call(const clang::FunctionDecl& callee) {
  const Index function = entities_.unit().find_function(callee.getCanonicalDecl());
  return function != none ? out_.open(Op::call, out_.number_of_callee(function))
                          : out_.open(Op::unknown, 0, "a call that the compiler adds");
}

bool Outliner::add_if_builtin(const clang::CallExpr& call) {
  const unsigned builtin = call.getBuiltinCallee();
  if (builtin == 0) {
    return false;
  }
  llvm::StringRef name = call.getDirectCallee()->getName();
  name.consume_front("__builtin_");
  const auto bytes_at = [&](const Expr* pointer) {
    const clang::QualType type = pointer->IgnoreParenCasts()->getType();
    const clang::QualType element =
        context_.getBaseElementType(type->isPointerType() ? type->getPointeeType() : type);
    const int64_t size =
        element->isIncompleteType() ? 1 : context_.getTypeSizeInChars(element).getQuantity();
    return OutlineBuilder::Bytes{[this, pointer] { add(pointer); }, std::max<int64_t>(size, 1)};
  };
  const bool allocates = llvm::is_contained({"malloc", "calloc", "realloc", "alloca"}, name);
  if (llvm::is_contained({"memset", "memcpy", "memmove"}, name) && call.getNumArgs() == 3) {
    const auto from = name != "memset" ? std::optional(bytes_at(call.getArg(1))) : std::nullopt;
    const Node block = out_.open(Op::block);
    add(from ? nullptr : call.getArg(1));
    out_.move_bytes(bytes_at(call.getArg(0)), from, [&] { add(call.getArg(2)); });
  } else if (llvm::is_contained({"expect", "assume_aligned", "move", "forward", "addressof"},
                                name)) {
    add(call.getArg(0));
  } else if (allocates || name == "free" ||
             (context_.BuiltinInfo.isConst(builtin) && !name.starts_with("fm"))) {
    const Node node = out_.open(allocates ? Op::allocation : Op::opaque);
    for (const Expr* argument : call.arguments()) {
      add(argument);
    }
  } else {
    return false;
  }
  return true;
}

void Outliner::add_call(const clang::CallExpr& call) {
  move_to(call.getExprLoc());
  if (add_if_builtin(call)) {
    return;
  }
  const clang::FunctionDecl* callee = call.getDirectCallee();
  const auto* method = clang::dyn_cast_or_null<clang::CXXMethodDecl>(callee);
  const auto* member_call = dyn_cast<clang::CXXMemberCallExpr>(&call);
  std::vector<const Expr*> arguments(call.arg_begin(), call.arg_end());
  if (member_call != nullptr) {
    arguments.insert(arguments.begin(), member_call->getImplicitObjectArgument());
  }
  const Node block = out_.open(Op::block);
  if (method != nullptr && method->isTrivial() && arguments.size() == 2) {
    const Node assignment = out_.open(Op::assign);
    add_all(Op::target, {arguments[0]});
    add_load([&] { add_place(*arguments[1]); }, arguments[1]->getType());
    return;
  }
  if (method != nullptr && method->isVirtual() && !arguments.empty()) {
    const auto* member = dyn_cast<clang::MemberExpr>(call.getCallee()->IgnoreParens());
    if (member == nullptr || !member->hasQualifier()) {
      callee = method->getDevirtualizedMethod(arguments[0], /*IsAppleKext=*/false);
    }
  }
  {
    const Node node =
        callee != nullptr ? open_call(*callee) : out_.open(Op::unknown, 0, "an indirect call");
    for (const Expr* argument : arguments) {
      add(argument);
    }
  }
  if (callee != nullptr && callee->isNoReturn()) {
    out_.add(Op::stop);
  }
}

void Outliner::add_initialization(const Writer& place, clang::QualType type,
                                  const Expr* initializer) {
  const Expr* bare = initializer->IgnoreParens();
  const auto* construction = dyn_cast<clang::CXXConstructExpr>(bare);
  const auto* conversion = dyn_cast<clang::CastExpr>(bare);
  if (type->isReferenceType() || out_.is_too_deep() || type->isVoidType()) {
    const Node assignment = out_.open(Op::assign);
    place();
    add(bare);
  } else if (const auto* whole = dyn_cast<clang::ExprWithCleanups>(bare)) {
    add_initialization(place, type, whole->getSubExpr());
  } else if (const auto* temporary = dyn_cast<clang::CXXBindTemporaryExpr>(bare)) {
    add_initialization(place, type, temporary->getSubExpr());
  } else if (conversion != nullptr && type->isRecordType() &&
             conversion->getSubExpr()->isPRValue() &&
             conversion->getSubExpr()->getType()->isRecordType()) {
    add_initialization(place, type, conversion->getSubExpr());
  } else if (const auto* list = dyn_cast<clang::InitListExpr>(bare)) {
    add_list(place, type, *list);
  } else if (const auto* lambda = dyn_cast<clang::LambdaExpr>(bare)) {
    add_closure(place, *lambda);
  } else if (construction != nullptr) {
    add_construction(place, type, *construction);
  } else if (type->isArrayType()) {
    const Node block = out_.open(Op::block);
    add(isa<clang::StringLiteral>(bare) ? nullptr : bare);
    add_access(place, type, Op::assign);
  } else {
    const Node assignment = out_.open(Op::assign);
    place();
    add(bare);
  }
}

void Outliner::add_construction(const Writer& place, clang::QualType type,
                                const clang::CXXConstructExpr& construction) {
  const clang::CXXConstructorDecl& constructor = *construction.getConstructor();
  if (!constructor.isTrivial() && !construction.isElidable()) {
    const Node call = open_call(constructor);
    {
      const Node address = out_.open(Op::address);
      place();
    }
    for (const Expr* argument : construction.arguments()) {
      add(argument);
    }
  } else if (construction.getNumArgs() != 0 && !type->isArrayType()) {
    const Node assignment = out_.open(Op::assign);
    place();
    add_load([&] { add_place(*construction.getArg(0)); }, type);
  } else if (construction.requiresZeroInitialization()) {
    add_access(place, type, Op::assign);
  } else {
    out_.add(Op::block);
  }
}

void Outliner::add_list(const Writer& place, clang::QualType type,
                        const clang::InitListExpr& list) {
  if (list.getNumInits() == 1 && (type->isScalarType() || list.isTransparent())) {
    add_initialization(place, type, list.getInit(0));
    return;
  }
  if (const clang::ArrayType* array = context_.getAsArrayType(type);
      array != nullptr && array->getElementType()->isPointerType() &&
      list.getNumInits() <= most_listed_pointers) {
    const auto start = [&] {
      const Node address = out_.open(Op::address);
      add_shaped(place, type);
    };
    const Node block = out_.open(Op::block);
    add_access(place, type, Op::assign);
    for (unsigned index = 0; index < list.getNumInits(); ++index) {
      const Node assignment = out_.open(Op::assign);
      add_element(start, [&] { out_.add(Op::integer, index); }, array->getElementType());
      add(list.getInit(index));
    }
    return;
  }
  const clang::RecordDecl* record = type->getAsRecordDecl();
  const auto* derived = type->getAsCXXRecordDecl();
  std::vector<const clang::FieldDecl*> fields;
  if (record != nullptr && !record->isUnion() &&
      (derived == nullptr || derived->getNumBases() == 0)) {
    fields.assign(record->field_begin(), record->field_end());
  }
  const Node block = out_.open(Op::block);
  const int64_t copy = out_.add_temporary();
  const bool has_members = record != nullptr && fields.size() == list.getNumInits();
  out_.add(Op::declare, copy);
  for (unsigned index = 0; index < list.getNumInits(); ++index) {
    const Expr* element = list.getInit(index);
    if (has_members && element != nullptr) {
      const auto member = [&] {
        add_member(*fields[index], [&] { out_.add(Op::variable, copy); });
      };
      add_initialization(member, fields[index]->getType(), element);
    } else if (element != nullptr &&
               !isa<clang::IntegerLiteral, clang::FloatingLiteral>(element->IgnoreImpCasts())) {
      add_all(Op::opaque, {element});
    }
  }
  if (has_members) {
    const Node assignment = out_.open(Op::assign);
    place();
    out_.load_slot(copy, loaded::aggregate);
  } else {
    add_access(place, type, Op::assign);
  }
}

void Outliner::add_closure(const Writer& place, const clang::LambdaExpr& lambda) {
  const Node block = out_.open(Op::block);
  const auto* initializer = lambda.capture_init_begin();
  const auto* capture = lambda.capture_begin();
  for (const clang::FieldDecl* field : lambda.getLambdaClass()->fields()) {
    const llvm::StringRef name =
        capture->capturesVariable() ? capture->getCapturedVar()->getName() : "this";
    if (*initializer != nullptr) {
      add_initialization([&] { add_member(*field, place, name); }, field->getType(), *initializer);
    }
    ++initializer;
    ++capture;
  }
}

// Its destructor runs later, but what that touches is the same.
void Outliner::add_temporary(const Expr& initializer) {
  const int64_t slot = out_.add_temporary();
  const auto place = [&] { out_.add(Op::variable, slot); };
  const Node target = out_.open(Op::target);
  const Node block = out_.open(Op::block);
  out_.add(Op::declare, slot);
  add_initialization(place, initializer.getType(), &initializer);
  add_destruction(place, initializer.getType());
  const Node address = out_.open(Op::address);
  place();
}

void Outliner::add_new(const clang::CXXNewExpr& expression) {
  if (expression.getNumPlacementArgs() != 0 || expression.getOperatorNew()->hasBody()) {
    out_.add(Op::unknown, 0, "a `new` with its own way to find memory");
    return;
  }
  const Node block = out_.open(Op::block);
  const int64_t slot = out_.add_temporary();
  out_.assign_slot(slot,
                   [&] { add_all(Op::allocation, {expression.getArraySize().value_or(nullptr)}); });
  if (expression.hasInitializer()) {
    const auto place = [&] {
      const Node target = out_.open(Op::target);
      out_.load_slot(slot, loaded::pointer);
    };
    add_initialization(place, expression.getAllocatedType(), expression.getInitializer());
  }
  out_.load_slot(slot, loaded::pointer);
}

}  // namespace limn::summary::clang_plugin
