// The outliner's part for places.

#include <clang/AST/DeclOpenMP.h>

#include "clang/outline/outliner.h"

namespace limn::summary::clang_plugin {

using clang::dyn_cast;
using clang::Expr;
using clang::isa;

void Outliner::add_place(const Expr& expression) {
  const Expr& bare = *expression.IgnoreParens();
  const auto* unary = dyn_cast<clang::UnaryOperator>(&bare);
  const auto* conversion = dyn_cast<clang::CastExpr>(&bare);
  const auto* member = dyn_cast<clang::MemberExpr>(&bare);
  const auto* field =
      member != nullptr ? dyn_cast<clang::FieldDecl>(member->getMemberDecl()) : nullptr;
  if (out_.is_too_deep()) {
    add_all(Op::target, {&bare});
  } else if (const auto* name = dyn_cast<clang::DeclRefExpr>(&bare)) {
    add_named(*name->getDecl());
  } else if (field != nullptr) {
    const Expr& base = *member->getBase();
    const auto object = [&] { member->isArrow() ? add_all(Op::target, {&base}) : add_place(base); };
    add_referent([&] { add_member(*field, object); }, field->getType());
  } else if (member != nullptr) {
    add_named(*member->getMemberDecl());
  } else if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(&bare);
             element != nullptr && element->getBase()->getType()->isPointerType()) {
    add_element([&] { add(element->getBase()); }, [&] { add(element->getIdx()); }, bare.getType());
  } else if (unary != nullptr && unary->getOpcode() == clang::UO_Deref) {
    add_shaped([&] { add_all(Op::target, {unary->getSubExpr()}); }, bare.getType());
  } else if (conversion != nullptr && bare.isGLValue()) {
    add_place(*conversion->getSubExpr());
  } else if (const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(&bare)) {
    add_temporary(*temporary->getSubExpr());
  } else if (const auto* literal = dyn_cast<clang::CompoundLiteralExpr>(&bare)) {
    add_temporary(*literal->getInitializer());
  } else if (!bare.isGLValue()) {
    add_temporary(bare);
  } else if (isa<clang::StringLiteral, clang::PredefinedExpr>(bare)) {
    const Node target = out_.open(Op::target);
    out_.add(Op::allocation);
  } else if (element != nullptr || (unary != nullptr && !unary->isIncrementDecrementOp())) {
    // It is a part of a vector or of a complex number.
    const Node part = out_.open(Op::member, shares_bytes, ".part");
    add_place(element != nullptr ? *element->getBase() : *unary->getSubExpr());
  } else {
    // For all the rest, the same code that writes a value gives the address.
    const Node target = out_.open(Op::target);
    add_value(bare);
  }
}

void Outliner::add_named(const clang::ValueDecl& decl) {
  const auto* variable = dyn_cast<clang::VarDecl>(&decl);
  const auto* binding = dyn_cast<clang::BindingDecl>(&decl);
  if (const auto captured = captures_.find(&decl); captured != captures_.end()) {
    add_referent([&] { add_member(*captured->second, [&] { add_own_object(); }, decl.getName()); },
                 captured->second->getType());
  } else if (binding != nullptr && binding->getHoldingVar() == nullptr &&
             binding->getBinding() != nullptr) {
    add_place(*binding->getBinding());
  } else if (isa<clang::OMPCapturedExprDecl>(decl) && variable->hasInit()) {
    add_place(*variable->getInit());
  } else if (variable == nullptr ||
             (variable->hasGlobalStorage() && !variable->getType().isConstQualified() &&
              entities_.unit().find_variable(variable->getCanonicalDecl()) == none)) {
    const Node target = out_.open(Op::target);
    out_.add(Op::varying);
  } else {
    add_referent([&] { out_.add(Op::variable, out_.slot_of(variable->getCanonicalDecl())); },
                 variable->getType());
  }
}

// A reference stands for its target, and anything else for itself.
void Outliner::add_referent(const Writer& place, clang::QualType type) {
  const auto target = [&] {
    const Node node = out_.open(Op::target);
    const Node load = out_.open(Op::load, kind_of(type));
    place();
  };
  add_shaped(type->isReferenceType() ? Writer(target) : place, type.getNonReferenceType());
}

void Outliner::add_member(const clang::FieldDecl& field, const Writer& object,
                          llvm::StringRef name) {
  const bool is_apart =
      !field.getParent()->isUnion() && !field.isBitField() && !field.getParent()->isInvalidDecl();
  const int64_t offset =
      is_apart ? context_.toCharUnitsFromBits(context_.getFieldOffset(&field)).getQuantity()
               : shares_bytes;
  name = name.empty() ? field.getName() : name;
  const Node member = out_.open(Op::member, offset, name.empty() ? "." : name);
  object();
}

void Outliner::add_own_object() {
  const Node target = out_.open(Op::target);
  out_.load_slot(object_slot_, loaded::pointer);
}

void Outliner::add_this() {
  if (captured_this_ == nullptr) {
    out_.load_slot(object_slot_, loaded::pointer);
    return;
  }
  const bool is_copied = !captured_this_->getType()->isPointerType();
  const Node node = is_copied ? out_.open(Op::address) : out_.open(Op::load, loaded::pointer);
  add_member(*captured_this_, [&] { add_own_object(); }, "this");
}

void Outliner::add_element(const Writer& pointer, const Writer& index, clang::QualType type) {
  const auto element = [&] {
    const Node node = out_.open(Op::element);
    {
      const Node target = out_.open(Op::target);
      pointer();
    }
    index();
    add_size(type);
  };
  add_shaped(element, type);
}

void Outliner::add_length(const clang::ArrayType& array) {
  if (const auto* fixed = dyn_cast<clang::ConstantArrayType>(&array)) {
    out_.add(Op::integer, fixed->getSExtSize());
  } else if (const auto* sized = dyn_cast<clang::VariableArrayType>(&array);
             sized != nullptr && sized->getSizeExpr() != nullptr) {
    out_.load_slot(out_.slot_of(sized->getSizeExpr()));
  } else {
    out_.add(Op::varying);
  }
}

// A length is worked out where the array's type is written, and stays as it was then.
void Outliner::add_lengths(clang::QualType type) {
  const Node block = out_.open(Op::block);
  while (!type.isNull() && type->isVariablyModifiedType()) {
    const clang::ArrayType* array = context_.getAsArrayType(type);
    const auto* sized = clang::dyn_cast_or_null<clang::VariableArrayType>(array);
    if (sized != nullptr && sized->getSizeExpr() != nullptr &&
        measured_.insert(sized->getSizeExpr()).second) {
      out_.assign_slot(out_.slot_of(sized->getSizeExpr()), [&] { add(sized->getSizeExpr()); });
    }
    type = array != nullptr ? array->getElementType() : type->getPointeeType();
  }
}

void Outliner::add_shaped(const Writer& place, clang::QualType type) {
  const clang::ArrayType* array = context_.getAsArrayType(type);
  if (array == nullptr) {
    place();
    return;
  }
  const Node shaped = out_.open(Op::shaped);
  place();
  out_.add(Op::integer);
  add_size(array->getElementType());
  const Node dimension = out_.open(Op::dimension);
  out_.add(Op::integer);
  add_last_index(*array);
  out_.add(Op::integer, 1);
}

void Outliner::add_last_index(const clang::ArrayType& array) {
  const Node difference = out_.open(Op::subtract);
  add_length(array);
  out_.add(Op::integer, 1);
}

void Outliner::add_size(clang::QualType type) {
  if (const clang::ArrayType* array = context_.getAsArrayType(type)) {
    const Node product = out_.open(Op::multiply);
    add_length(*array);
    add_size(array->getElementType());
  } else if (type->isIncompleteType() || type->isFunctionType() || type->isSizelessType()) {
    out_.add(Op::integer, 1);
  } else {
    out_.add(Op::integer, context_.getTypeSizeInChars(type).getQuantity());
  }
}

// Loads or assigns an object. An array has that done to each element.
void Outliner::add_access(const Writer& place, clang::QualType type, Op access) {
  const clang::ArrayType* array = context_.getAsArrayType(type);
  if (array == nullptr) {
    const Node node = out_.open(access, access == Op::load ? kind_of(type) : 0);
    place();
    if (access == Op::assign) {
      out_.add(Op::varying);
    }
    return;
  }
  const auto start = [&] {
    const Node address = out_.open(Op::address);
    add_shaped(place, type);
  };
  out_.count([&] { out_.add(Op::integer); }, [&] { add_last_index(*array); },
             [&](int64_t counter) {
               const clang::QualType element = array->getElementType();
               add_access([&] { add_element(start, [&] { out_.load_slot(counter); }, element); },
                          element, access);
             });
}

}  // namespace limn::summary::clang_plugin
