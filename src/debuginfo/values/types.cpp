#include "debuginfo/values/types.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/host/element.h"
#include "dwarf/entry.h"
#include "dwarf/names.h"

namespace limn::debuginfo {
namespace {

using dwarf::Attribute;
using dwarf::EntryRef;
using dwarf::find_field;
using dwarf::Tag;

enum class BaseEncoding : uint8_t {
  boolean = 0x02,
  complex_floating = 0x03,
  floating = 0x04,
  signed_integer = 0x05,
  signed_character = 0x06,
  unsigned_integer = 0x07,
  unsigned_character = 0x08,
  unicode_character = 0x10,
};

constexpr uint64_t column_major = 1;
constexpr size_t max_dimensions = 64;

bool is_qualifier(Tag tag) {
  return tag == Tag::const_type || tag == Tag::volatile_type || tag == Tag::restrict_type ||
         tag == Tag::atomic_type || tag == Tag::immutable_type;
}

// The format's short name for a number, such as `sp` or `u8`; empty if it has none.
std::string_view short_name(EntryRef type) {
  const std::optional<ElementType> element = number_type_of(type);
  if (!element || is_complex(type)) {
    return "";
  }
  switch (*element) {
    case ElementType::i16:
      return "xp";
    case ElementType::f16:
      return "hp";
    case ElementType::f32:
      return "sp";
    case ElementType::f64:
      return "dp";
    default:
      return name_of(*element);
  }
}

BaseEncoding encoding_of(EntryRef type) {
  return static_cast<BaseEncoding>(find_field(type, Attribute::encoding).value.number);
}

uint64_t extent_of(EntryRef subrange, bool is_fortran) {
  if (const std::optional<uint64_t> count = find_field(subrange, Attribute::count).constant()) {
    return *count == ~uint64_t{0} ? 0 : *count;
  }
  const dwarf::Field lower = find_field(subrange, Attribute::lower_bound);
  const std::optional<uint64_t> upper = find_field(subrange, Attribute::upper_bound).constant();
  if (!upper || (lower && !lower.constant())) {
    return 0;
  }
  // An empty array ends at -1, which a 32-bit target writes in 32 bits.
  const uint64_t extent = *upper - lower.constant().value_or(is_fortran ? 1 : 0) + 1;
  return subrange.unit->encoding().address_size < 8 ? static_cast<uint32_t>(extent) : extent;
}

void add_extents(EntryRef array, std::vector<uint64_t>& extents) {
  const bool is_fortran = dwarf::is_fortran(array.unit->language());
  const auto first = static_cast<ptrdiff_t>(extents.size());
  dwarf::for_each_child(array, [&](EntryRef child, Tag tag) {
    if (tag == Tag::subrange_type && extents.size() < max_dimensions) {
      extents.push_back(extent_of(child, is_fortran));
    }
  });
  const uint64_t usual_order = is_fortran ? column_major : 0;
  if (find_field(array, Attribute::ordering).constant().value_or(usual_order) == column_major) {
    std::reverse(extents.begin() + first, extents.end());
  }
}

void add_fortran_bounds(EntryRef array, std::vector<int64_t>& bounds) {
  dwarf::for_each_child(array, [&](EntryRef child, Tag tag) {
    if (tag == Tag::subrange_type && bounds.size() < max_dimensions) {
      const uint64_t bound = find_field(child, Attribute::lower_bound).constant().value_or(1);
      bounds.insert(bounds.begin(), static_cast<int64_t>(bound));
    }
  });
}

// Spells a type as C would. C writes pointers, arrays and functions around the variable's name, so
// each step wraps the `declarator` that it was given.
class TypeSpeller {
 public:
  explicit TypeSpeller(const dwarf::Scopes& scopes) : scopes_(scopes) {}

  std::string spell(EntryRef type, const std::string& declarator = "") {
    if (!type || ++steps_ > dwarf::max_reference_chain) {
      return joined(type ? "..." : "void", declarator);
    }
    const Tag tag = dwarf::tag_of(type);
    // Rust names even its pointers.
    if (!dwarf::read_names(type).name.empty()) {
      ScratchText name(type.unit->file().arena());
      if (tag == Tag::base_type) {
        name.add(dwarf::read_names(type).name);
      } else {
        dwarf::add_qualified_name(scopes_, type, name);
      }
      return joined(std::string(name.view()), declarator);
    }
    return spell_unnamed(type, tag, declarator);
  }

 private:
  static std::string joined(const std::string& name, const std::string& declarator) {
    return declarator.empty() ? name : name + " " + declarator;
  }

  static std::string bracketed(const std::string& declarator) {
    return declarator.starts_with('*') || declarator.starts_with('&') ? "(" + declarator + ")"
                                                                      : declarator;
  }

  std::string spell_unnamed(EntryRef type, Tag tag, const std::string& declarator) {
    switch (tag) {
      case Tag::pointer_type:
        return spell(type_of(type), "*" + declarator);
      case Tag::reference_type:
        return spell(type_of(type), "&" + declarator);
      case Tag::rvalue_reference_type:
        return spell(type_of(type), "&&" + declarator);
      case Tag::pointer_to_member_type:
        return spell(type_of(type),
                     "(" + spell(find_field(type, Attribute::containing_type).reference()) + "::*" +
                         declarator + ")");
      case Tag::array_type:
        return spell(type_of(type), bracketed(declarator) + extents_text(type));
      case Tag::subroutine_type:
        return spell(type_of(type), bracketed(declarator) + parameters_text(type));
      case Tag::string_type:
        return joined(
            fmt::format("character({})", find_field(type, Attribute::byte_size).value.number),
            declarator);
      case Tag::enumeration_type:
        return joined("(unnamed enum)", declarator);
      case Tag::union_type:
        return joined("(unnamed union)", declarator);
      default:
        return is_qualifier(tag) ? spell_qualified(type, tag, declarator)
                                 : joined("(unnamed struct)", declarator);
    }
  }

  std::string spell_qualified(EntryRef type, Tag tag, const std::string& declarator) {
    const EntryRef inner = type_of(type);
    if (tag != Tag::const_type && tag != Tag::volatile_type) {
      return spell(inner, declarator);
    }
    const std::string word = tag == Tag::const_type ? "const" : "volatile";
    if (dwarf::tag_of(inner) == Tag::pointer_type) {
      return spell(inner, joined(word, declarator));
    }
    return word + " " + spell(inner, declarator);
  }

  static std::string extents_text(EntryRef array) {
    std::vector<uint64_t> extents;
    add_extents(array, extents);
    std::string text;
    for (const uint64_t extent : extents) {
      text += "[" + (extent == 0 ? "" : fmt::to_string(extent)) + "]";
    }
    return text;
  }

  std::string parameters_text(EntryRef function) {
    std::string text;
    dwarf::for_each_child(function, [&](EntryRef child, Tag tag) {
      if (tag == Tag::formal_parameter || tag == Tag::unspecified_parameters) {
        text += text.empty() ? "" : ", ";
        text += tag == Tag::formal_parameter ? spell(type_of(child)) : "...";
      }
    });
    return "(" + text + ")";
  }

  const dwarf::Scopes& scopes_;
  uint32_t steps_ = 0;
};

}  // namespace

bool is_complex(EntryRef type) {
  return encoding_of(type) == BaseEncoding::complex_floating;
}

std::optional<ElementType> number_type_of(EntryRef type) {
  using enum ElementType;
  const uint64_t size = find_field(type, Attribute::byte_size).constant().value_or(0);
  const auto of_size = [&](std::initializer_list<ElementType> types, uint64_t wanted) {
    const auto* found = std::ranges::find(types, wanted, size_of);
    return found != types.end() ? std::optional(*found) : std::nullopt;
  };
  const std::string_view name = find_field(type, Attribute::name).string();
  switch (encoding_of(type)) {
    case BaseEncoding::boolean:
      return of_size({boolean}, size);
    case BaseEncoding::complex_floating:
      return of_size({f32, f64}, size / 2);
    case BaseEncoding::floating:
      return of_size({name.contains("bf16") || name.contains("bfloat") ? bf16 : f16, f32, f64},
                     size);
    case BaseEncoding::signed_integer:
    case BaseEncoding::signed_character:
      return of_size({i8, i16, i32, i64}, size);
    case BaseEncoding::unsigned_integer:
    case BaseEncoding::unsigned_character:
    case BaseEncoding::unicode_character:
      return of_size({u8, u16, u32, u64}, size);
  }
  return std::nullopt;
}

TypeShape describe_type(const dwarf::Scopes& scopes, EntryRef type) {
  TypeShape shape;
  EntryRef alias;  // The typedef that the source used for the element type.
  std::optional<uint64_t> array_size;
  for (uint32_t step = 0; type; ++step) {
    const Tag tag = dwarf::tag_of(type);
    if (step == dwarf::max_reference_chain) {
      dwarf::warn_of_cycle(type);
      return {.element = "?"};
    }
    if (tag == Tag::array_type) {
      add_extents(type, shape.extents);
      if (dwarf::is_fortran(type.unit->language())) {
        add_fortran_bounds(type, shape.lower_bounds);
      }
      array_size = find_field(type, Attribute::byte_size).constant();
      alias = {};
    } else if (tag == Tag::typedef_name) {
      alias = alias ? alias : type;
    } else if (!is_qualifier(tag)) {
      shape.entry = type;
      shape.element = tag == Tag::base_type ? short_name(type) : "";
      break;
    }
    type = type_of(type);
  }
  // A vector of three has room for four.
  const uint64_t size = find_field(shape.entry, Attribute::byte_size).constant().value_or(0);
  if (!shape.extents.empty() && shape.extents.back() == 3 && size != 0 && array_size == 4 * size) {
    shape.extents.back() = 4;
  }
  if (shape.element.empty()) {
    shape.element = TypeSpeller(scopes).spell(alias ? alias : type);
  }
  return shape;
}

}  // namespace limn::debuginfo
