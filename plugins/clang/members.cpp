#include "clang/members.h"

namespace limn::summary::clang_plugin {
namespace {

// It is without the arrays and the pointers on the way.
const clang::RecordDecl* structure_behind(clang::QualType type) {
  const clang::Type* bare = type.getNonReferenceType()->getBaseElementTypeUnsafe();
  while (bare->isPointerType()) {
    bare = bare->getPointeeType()->getBaseElementTypeUnsafe();
  }
  const clang::RecordDecl* record = bare->getAsRecordDecl();
  return record != nullptr ? record->getDefinition() : nullptr;
}

std::string member_type_text(Entities& entities, clang::QualType type) {
  std::string text = entities.text_of(type);
  const clang::RecordDecl* record = structure_behind(type);
  if (!is_unnamed_structure(text) || record == nullptr) {
    return text;
  }
  std::vector<std::string> names;
  for (const clang::FieldDecl* field : record->fields()) {
    names.push_back(field->getNameAsString());
  }
  return with_member_names(std::move(text), names);
}

Member describe_field(Entities& entities, const clang::FieldDecl& field) {
  const clang::QualType type = field.getType();
  Member member{.name = field.getNameAsString(),
                .type = member_type_text(entities, type),
                .is_in_union = field.getParent()->isUnion(),
                .holds_pointers = entities.holds_pointers(type),
                .is_reference = type->isReferenceType()};
  if (!type->isIncompleteType() && type->isConstantSizeType()) {
    member.size = entities.context().getTypeSizeInChars(type).getQuantity();
  }
  return member;
}

bool is_opaque_class(Entities& entities, const clang::RecordDecl& record) {
  return record.isLambda() || record.isDependentType() || record.isInvalidDecl() ||
         (entities.is_in_system_header(record) &&
          record.getEnclosingNamespaceContext()->isNamespace());
}

// Returns the member that stands for the whole.
Index list_structure_members(Entities& entities, const clang::RecordDecl* record) {
  UnitBuilder& unit = entities.unit();
  if (record == nullptr || is_opaque_class(entities, *record)) {
    return none;
  }
  if (const Index whole = unit.find_member(record); whole != none) {
    return whole;
  }
  const clang::QualType type = type_of_record(*record);
  const std::string owner = member_type_text(entities, type);
  const auto add = [&](Member member, Handle handle) {
    member.owner = owner;
    return unit.add_member(std::move(member), handle);
  };
  const Index whole = add(whole_member(owner, entities.holds_pointers(type)), record);
  if (const auto* derived = clang::dyn_cast<clang::CXXRecordDecl>(record)) {
    for (const clang::CXXBaseSpecifier& base : derived->bases()) {
      add(base_member(member_type_text(entities, base.getType()),
                      entities.holds_pointers(base.getType())),
          nullptr);
      whole_of(entities, base.getType());
    }
  }
  for (const clang::FieldDecl* field : record->fields()) {
    add(describe_field(entities, *field), field);
    whole_of(entities, field->getType());
  }
  return whole;
}

}  // namespace

Index member_of(Entities& entities, const clang::FieldDecl& field) {
  list_structure_members(entities, field.getParent());
  return entities.unit().find_member(&field);
}

Index whole_of(Entities& entities, clang::QualType type) {
  const bool is_structure = !type.isNull() && type->getBaseElementTypeUnsafe()->isRecordType();
  return is_structure ? list_structure_members(entities, structure_behind(type)) : none;
}

void list_members_behind(Entities& entities, clang::QualType type) {
  list_structure_members(entities, structure_behind(type));
}

}  // namespace limn::summary::clang_plugin
