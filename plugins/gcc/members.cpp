#include "gcc/members.h"

#include "gcc/cxx.h"
#include "gcc/fortran_bounds.h"
#include "gcc/outline/array_shape.h"

namespace limn::summary::gcc {
namespace {

bool is_structure(tree type) {
  return RECORD_OR_UNION_TYPE_P(type);
}

tree key_of(tree field) {
  return DECL_NAME(field) != nullptr ? DECL_NAME(field) : field;
}

std::vector<tree> fields_of(tree type) {
  std::vector<tree> fields;
  for (tree field = TYPE_FIELDS(type); field != nullptr; field = DECL_CHAIN(field)) {
    if (TREE_CODE(field) == FIELD_DECL) {
      fields.push_back(field);
    }
  }
  return fields;
}

bool is_in_namespace(tree decl) {
  tree scope = DECL_CONTEXT(decl);
  while (scope != nullptr && TREE_CODE(scope) != NAMESPACE_DECL) {
    scope = TYPE_P(scope) ? TYPE_CONTEXT(scope) : DECL_CONTEXT(scope);
  }
  return scope != nullptr && name_of(scope) != "::";
}

std::vector<tree> bases_of(tree type) {
  std::vector<tree> bases;
  tree all = TYPE_BINFO(type);
  for (unsigned index = 0; all != nullptr && index < BINFO_N_BASE_BINFOS(all); ++index) {
    bases.push_back(BINFO_TYPE(BINFO_BASE_BINFO(all, index)));
  }
  return bases;
}

}  // namespace

// It is without the arrays and the pointers on the way.
tree Members::object_type_of(tree type) const {
  const bool is_fortran = unit_.language() == Language::fortran;
  while (type != nullptr) {
    if (POINTER_TYPE_P(type) || TREE_CODE(type) == ARRAY_TYPE) {
      type = TREE_TYPE(type);
    } else if (is_fortran && is_class_container(type)) {
      type = TREE_TYPE(TYPE_FIELDS(type));
    } else if (is_fortran && is_descriptor(type)) {
      type = element_type_of(type);
    } else {
      break;
    }
  }
  return type;
}

std::string Members::text_of(tree type) {
  std::string text = types_.text_of(type);
  tree object = object_type_of(type);
  if (!is_unnamed_structure(text) || object == nullptr || !is_structure(object)) {
    return text;
  }
  std::vector<std::string> names;
  for (tree field : fields_of(object)) {
    names.emplace_back(name_of(field));
  }
  return with_member_names(std::move(text), names);
}

Member Members::describe(tree field) {
  tree type = DECL_BIT_FIELD_TYPE(field) != nullptr ? DECL_BIT_FIELD_TYPE(field) : TREE_TYPE(field);
  Member member;
  member.name = name_of(field);
  member.type = text_of(type);
  member.size = std::max<HOST_WIDE_INT>(int_size_in_bytes(type), 0);
  member.holds_pointers = types_.holds_pointers(type);
  member.is_reference = TREE_CODE(type) == REFERENCE_TYPE;
  if (unit_.language() == Language::fortran) {
    member.is_reference = is_fortran_pointer(type);
    member.bounds = bounds_of(type);
    // An extended type starts with a component that has its parent's name.
    const bool is_parent = field == TYPE_FIELDS(DECL_CONTEXT(field)) &&
                           TREE_CODE(type) == RECORD_TYPE && name_of_type(type) == member.name;
    member.kind = is_parent ? Member::Kind::base : Member::Kind::plain;
  }
  return member;
}

void Members::list(tree type, Structure& structure) {
  const bool is_fortran = unit_.language() == Language::fortran;
  const std::string owner = text_of(type);
  const auto add = [&](Member member) {
    member.owner = owner;
    member.is_in_union = TREE_CODE(type) != RECORD_TYPE && member.kind == Member::Kind::plain;
    member.is_fortran = is_fortran;
    return unit_.add_member(std::move(member));
  };
  structure.whole = add(whole_member(owner, types_.holds_pointers(type)));
  for (tree base : is_fortran ? std::vector<tree>() : bases_of(type)) {
    add(base_member(text_of(base), types_.holds_pointers(base)));
    find_structure(base);
  }
  for (tree field : fields_of(type)) {
    if (is_fortran ? starts_with(name_of(field), "_") : DECL_ARTIFICIAL(field) != 0) {
      continue;
    }
    structure.members[key_of(field)] = add(describe(field));
    const bool is_pointer = POINTER_TYPE_P(strip_array_types(TREE_TYPE(field)));
    if (is_fortran || !is_pointer) {
      list_behind(TREE_TYPE(field));
    }
  }
}

const Members::Structure* Members::find_structure(tree type) {
  if (type == nullptr || !is_structure(type) || !COMPLETE_TYPE_P(type)) {
    return nullptr;
  }
  tree main = TYPE_MAIN_VARIANT(type);
  const auto [found, is_new] = structures_.try_emplace(main);
  Structure& structure = found->second;
  if (!is_new) {
    return &structure;
  }
  kept_.push_back(main);
  bool is_opaque = is_lambda(main);
  if (unit_.language() == Language::fortran) {
    is_opaque = is_descriptor(main) || is_class_container(main) || name_of_type(main).empty() ||
                starts_with(name_of_type(main), "_");
  } else if (tree stub = TYPE_STUB_DECL(main); stub != nullptr && !is_opaque) {
    is_opaque = is_in_system_header(DECL_SOURCE_LOCATION(stub)) && is_in_namespace(stub);
  }
  if (!is_opaque) {
    // C gives an unnamed structure's typedef only to a variant of it.
    types_.text_of(type);
    list(main, structure);
  }
  return &structure;
}

Index Members::member_of(tree component) {
  tree field = operand(component, 1);
  if (TREE_CODE(field) != FIELD_DECL) {
    return none;
  }
  for (tree type : {TREE_TYPE(operand(component, 0)), DECL_CONTEXT(field)}) {
    if (const Structure* structure = find_structure(type)) {
      const auto found = structure->members.find(key_of(field));
      if (found != structure->members.end()) {
        return found->second;
      }
    }
  }
  return none;
}

Index Members::whole_of(tree type) {
  const Structure* structure = type != nullptr ? find_structure(strip_array_types(type)) : nullptr;
  return structure != nullptr ? structure->whole : none;
}

void Members::list_behind(tree type) {
  find_structure(object_type_of(type));
}

}  // namespace limn::summary::gcc
