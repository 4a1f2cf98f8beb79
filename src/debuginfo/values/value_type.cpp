#include "debuginfo/values/value_type.h"

#include <algorithm>
#include <tuple>

#include "base/host/array_text.h"
#include "base/host/element.h"
#include "base/host/text.h"
#include "debuginfo/values/types.h"
#include "dwarf/entry.h"

namespace limn::debuginfo {
namespace {

using dwarf::Attribute;
using dwarf::EntryRef;
using dwarf::find_field;
using dwarf::Tag;
using TypeKind = ValueType::Kind;

// Types that each hold two of the one before would otherwise grow without bound.
constexpr size_t max_members = 4096;

std::optional<uint64_t> constant_of(EntryRef entry, Attribute name) {
  return find_field(entry, name).constant();
}

void make_number(ValueType& type, ElementType element) {
  type.kind = TypeKind::number;
  type.element = element;
  type.size = size_of(element);
  type.members.clear();
  type.name = is_pointer(element) ? type.name : name_of(element);
}

void make_complex(ValueType& type) {
  type.kind = TypeKind::complex;
  type.size *= 2;
  type.name = "complex " + type.name;
}

// Structures that only wrap a number or an array count as that.
void unwrap(ValueType& type) {
  if (type.name == "limn_half" || type.name == "limn_bfloat16") {
    make_number(type, type.name == "limn_half" ? ElementType::f16 : ElementType::bf16);
    return;
  }
  if (type.members.size() == 2 && type.members[0].name == "__re_" &&
      (type.members[0].type.name == "f32" || type.members[0].type.name == "f64")) {
    make_number(type, type.members[0].type.element);
    make_complex(type);
    return;
  }
  const bool is_std_array = type.members.size() == 1 && (type.members[0].name == "__elems_" ||
                                                         type.members[0].name == "_M_elems");
  if (is_std_array && type.members[0].type.whole_size() == type.size) {
    ValueType inner = std::move(type.members[0].type);
    inner.shape.insert(inner.shape.begin(), type.shape.begin(), type.shape.end());
    type = std::move(inner);
  }
}

// DWARF 4 counts a bit-field's place from the structure's start. The older way, which Clang still
// uses, counts from the highest bit of the word that holds it.
std::optional<uint64_t> bit_place_of(EntryRef member, uint64_t bit_count, uint64_t word_size) {
  if (const std::optional<uint64_t> place = constant_of(member, Attribute::data_bit_offset)) {
    return place;
  }
  const dwarf::Field location = find_field(member, Attribute::data_member_location);
  if (location && !location.constant()) {
    return std::nullopt;
  }
  const uint64_t start = 8 * location.constant().value_or(0);
  const std::optional<uint64_t> from_top = constant_of(member, Attribute::bit_offset);
  const uint64_t word_bits = 8 * constant_of(member, Attribute::byte_size).value_or(word_size);
  return from_top ? start + word_bits - *from_top - bit_count : start;
}

class TypeReader {
 public:
  explicit TypeReader(const dwarf::Scopes& scopes) : scopes_(scopes) {}

  ValueType read(EntryRef entry, size_t depth) {
    const TypeShape shape = describe_type(scopes_, entry);
    ValueType type{.name = shape.element,
                   .size = constant_of(shape.entry, Attribute::byte_size).value_or(0),
                   .shape = shape.extents,
                   .lower_bounds = shape.lower_bounds};
    if (!shape.entry || depth == max_type_depth) {
      return type;
    }
    switch (const Tag tag = dwarf::tag_of(shape.entry)) {
      case Tag::base_type:
        read_number(shape.entry, type);
        break;
      case Tag::pointer_type:
      case Tag::reference_type:
      case Tag::rvalue_reference_type:
        make_number(type, shape.entry.unit->encoding().address_size == 8 ? ElementType::pointer64
                                                                         : ElementType::pointer32);
        type.pointer_entry = shape.entry;
        break;
      case Tag::enumeration_type:
        read_enumeration(shape.entry, type, depth);
        break;
      case Tag::structure_type:
      case Tag::class_type:
      case Tag::union_type:
        type.kind = tag == Tag::union_type ? TypeKind::overlay : TypeKind::structure;
        read_members(shape.entry, type, depth);
        break;
      default:
        break;
    }
    return type;
  }

 private:
  static void read_number(EntryRef entry, ValueType& type) {
    const std::optional<ElementType> element = number_type_of(entry);
    if (!element) {
      return;
    }
    make_number(type, *element);
    if (is_complex(entry)) {
      make_complex(type);
    }
  }

  void read_enumeration(EntryRef entry, ValueType& type, size_t depth) {
    const ValueType number = read(type_of(entry), depth + 1);
    if (number.kind != TypeKind::number || number.size != type.size) {
      return;
    }
    type.kind = TypeKind::enumeration;
    type.element = number.element;
    const uint64_t mask = UINT64_MAX >> (64 - (8 * type.size));
    dwarf::for_each_child(entry, [&](EntryRef child, Tag tag) {
      if (tag == Tag::enumerator) {
        type.enumerators.emplace_back(
            find_field(child, Attribute::name).string(),
            find_field(child, Attribute::const_value).value.number & mask);
      }
    });
  }

  void read_members(EntryRef entry, ValueType& type, size_t depth) {
    bool is_whole = true;
    dwarf::for_each_child(entry, [&](EntryRef child, Tag tag) {
      const bool is_static = static_cast<bool>(find_field(child, Attribute::declaration));
      if ((tag == Tag::member || tag == Tag::inheritance) && !is_static && is_whole) {
        is_whole = ++member_count_ <= max_members && add_member(child, type, depth);
      }
    });
    if (!is_whole || type.members.empty()) {
      type.kind = TypeKind::bytes;
      type.members.clear();
    }
    unwrap(type);
  }

  // The members of a base class or an anonymous structure are added as the type's own, as the
  // source uses them.
  bool add_member(EntryRef entry, ValueType& type, size_t depth) {
    Member member{
        .name = std::string(find_field(entry, Attribute::name).string()),
        .bit_count = static_cast<uint32_t>(constant_of(entry, Attribute::bit_size).value_or(0)),
        .type = read(type_of(entry), depth + 1)};
    const std::optional<uint64_t> place = bit_place_of(entry, member.bit_count, member.type.size);
    member.offset = place.value_or(0) / 8;
    member.first_bit = place.value_or(0) % 8;
    if (!place || !member.fits_in(type.size)) {
      return false;
    }
    if (!member.name.empty()) {
      add_distinct(type, std::move(member));
      return true;
    }
    for (Member& inner : member.type.members) {
      inner.offset += member.offset;
      add_distinct(type, std::move(inner));
    }
    return true;
  }

  // A class may reuse a name of its base's.
  static void add_distinct(ValueType& type, Member member) {
    while (std::ranges::find(type.members, member.name, &Member::name) != type.members.end()) {
      member.name += '_';
    }
    // An empty class takes no bytes of its own, though it has a size.
    if (member.type.whole_size() == 0 ||
        (member.type.kind == TypeKind::bytes && member.type.size == 1)) {
      return;
    }
    const Member* last = type.members.empty() ? nullptr : &type.members.back();
    if (member.bit_count != 0 ||
        (last != nullptr && member.offset < last->offset + last->type.whole_size())) {
      type.kind = TypeKind::overlay;
    }
    type.members.push_back(std::move(member));
  }

  const dwarf::Scopes& scopes_;
  size_t member_count_ = 0;
};

}  // namespace

uint64_t ValueType::whole_size() const {
  return saturated_product(element_count(shape), size);
}

std::string ValueType::describe() const {
  return shape.empty() ? name : name + bracketed(shape);
}

bool ValueType::operator==(const ValueType& other) const {
  const auto meaning_of = [](const ValueType& type) {
    return std::tie(type.kind, type.name, type.size, type.shape, type.element, type.members,
                    type.enumerators);
  };
  return meaning_of(*this) == meaning_of(other);
}

bool Member::fits_in(uint64_t size) const {
  if (bit_count == 0) {
    return fits(offset, type.whole_size(), size);
  }
  const bool is_integer = (type.kind == TypeKind::number || type.kind == TypeKind::enumeration) &&
                          type.shape.empty() && !is_float(type.element);
  return is_integer && first_bit < 8 && bit_count <= 8 * type.size &&
         fits(offset, (first_bit + bit_count + 7) / 8, size);
}

ValueType read_value_type(const dwarf::Scopes& scopes, EntryRef type) {
  return TypeReader(scopes).read(type, 0);
}

}  // namespace limn::debuginfo
