#include "cli/stand_ins/frame_locals.h"

#include "dwarf/entry.h"
#include "dwarf/locations.h"
#include "dwarf/names.h"
#include "dwarf/operations.h"

namespace limn::cli {
namespace {

using dwarf::Attribute;
using dwarf::EntryRef;
using dwarf::Tag;

constexpr auto llvm_tag_offset = static_cast<Attribute>(0x3e03);

// Returns nothing if a bound is known only at run time.
std::optional<uint64_t> count_array_elements(EntryRef array) {
  std::optional<uint64_t> total = 1;
  dwarf::for_each_child(array, [&](EntryRef child, Tag tag) {
    if (tag != Tag::subrange_type) {
      return;
    }
    std::optional<uint64_t> count = find_field(child, Attribute::count).constant();
    if (const auto upper = find_field(child, Attribute::upper_bound).constant()) {
      const uint64_t usual_lower = dwarf::is_fortran(array.unit->language()) ? 1 : 0;
      count =
          *upper + 1 - find_field(child, Attribute::lower_bound).constant().value_or(usual_lower);
    }
    total = total && count ? std::optional(*total * *count) : std::nullopt;
  });
  return total;
}

// Returns nothing for a type whose size follows from the type that it refers to.
std::optional<uint64_t> own_size_of_type(EntryRef type) {
  if (const auto size = find_field(type, Attribute::byte_size).constant()) {
    return size;
  }
  const uint64_t word = type.unit->encoding().address_size;
  switch (tag_of(type)) {
    case Tag::pointer_type:
    case Tag::reference_type:
    case Tag::rvalue_reference_type:
      return word;
    case Tag::pointer_to_member_type:
      return tag_of(find_field(type, Attribute::type).reference()) == Tag::subroutine_type
                 ? 2 * word
                 : word;
    default:
      return std::nullopt;
  }
}

std::optional<uint64_t> size_of_local(EntryRef local) {
  // Damaged types may refer to each other in a circle.
  constexpr int longest_chain = 64;
  EntryRef type = find_inherited_field(local, Attribute::type).reference();
  uint64_t count = 1;
  for (int step = 0; type && step < longest_chain; ++step) {
    if (const std::optional<uint64_t> size = own_size_of_type(type)) {
      return count * *size;
    }
    const auto elements = tag_of(type) == Tag::array_type ? count_array_elements(type) : 1;
    if (!elements) {
      break;
    }
    count *= *elements;
    const EntryRef in_type_unit = find_field(type, Attribute::signature).reference();
    type = in_type_unit ? in_type_unit : find_field(type, Attribute::type).reference();
  }
  return std::nullopt;
}

// Returns the operation that adds an offset to the register which is the function's frame base.
uint8_t frame_register_operation(EntryRef function) {
  namespace operation = dwarf::operation;
  const Bytes base = find_field(function, Attribute::frame_base).value.bytes;
  const bool is_register =
      !base.empty() && base[0] >= operation::first_register && base[0] <= operation::last_register;
  return is_register ? base[0] - operation::first_register + operation::first_base_register
                     : operation::fbreg;
}

// Takes the first location that is in the frame, or that the frame holds the address of.
std::optional<int64_t> frame_offset_of(EntryRef local, uint8_t register_operation) {
  const dwarf::Field location = find_field(local, Attribute::location);
  std::optional<int64_t> found;
  if (!location) {
    return found;
  }
  dwarf::for_each_expression(*location.unit, location.value, [&](Bytes expression) {
    Cursor cursor(expression, location.unit->file().order());
    const uint8_t code = cursor.u8();
    const int64_t offset = cursor.sleb();
    const bool is_plain =
        cursor.at_end() || (cursor.u8() == dwarf::operation::deref && cursor.at_end());
    if (!found && is_plain && !cursor.failed() &&
        (code == dwarf::operation::fbreg || code == register_operation)) {
      found = offset;
    }
  });
  return found;
}

}  // namespace

std::vector<FrameLocal> find_frame_locals(const symbolize::Module& module, Address address) {
  Address limit = 0;
  const symbolize::Location location = module.locator().locate(address, limit);
  std::vector<FrameLocal> locals;
  if (location.function == nullptr) {
    return locals;
  }
  const EntryRef function = location.function->value->entry();
  const uint8_t register_operation = frame_register_operation(function);
  std::vector<std::string_view> owners;  // For each depth, the function that its entries are in.
  dwarf::EntryReader reader(function);
  while (reader.next()) {
    const EntryRef entry = reader.entry();
    owners.resize(reader.depth());
    const bool starts_function = owners.empty() || reader.tag() == Tag::inlined_subroutine;
    const std::string_view owner = starts_function ? read_names(entry).name : owners.back();
    owners.push_back(owner);
    if (reader.tag() == Tag::variable || reader.tag() == Tag::formal_parameter) {
      locals.push_back({.function = owner,
                        .name = read_names(entry).name,
                        .definition = symbolize::definition_of(entry),
                        .frame_offset = frame_offset_of(entry, register_operation),
                        .size = size_of_local(entry),
                        .tag_offset = find_field(entry, llvm_tag_offset).constant()});
    }
  }
  return locals;
}

}  // namespace limn::cli
