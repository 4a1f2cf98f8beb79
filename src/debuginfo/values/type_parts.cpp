#include "debuginfo/values/type_parts.h"

#include <algorithm>

#include "base/host/element.h"

namespace limn::debuginfo {
namespace {

void append_indexes(std::string& path, std::span<const uint64_t> shape, uint64_t element) {
  const size_t start = path.size();
  for (size_t axis = shape.size(); axis-- != 0;) {
    const uint64_t length = std::max<uint64_t>(shape[axis], 1);
    path.insert(start, "[" + std::to_string(axis == 0 ? element : element % length) + "]");
    element /= length;
  }
}

void append_fortran_indexes(std::string& path, const ValueType& type, uint64_t element) {
  for (size_t axis = type.shape.size(); axis-- != 0;) {
    const uint64_t length = std::max<uint64_t>(type.shape[axis], 1);
    const uint64_t index = type.lower_bounds[axis] + (axis == 0 ? element : element % length);
    path += axis + 1 == type.shape.size() ? '(' : ',';
    path += std::to_string(static_cast<int64_t>(index));
    element /= length;
  }
  path += ')';
}

}  // namespace

void append_subscripts(std::string& path, const ValueType& type, uint64_t element) {
  if (type.is_fortran_array()) {
    append_fortran_indexes(path, type, element);
  } else {
    append_indexes(path, type.shape, element);
  }
}

TypePart part_at(const ValueType& type, uint64_t offset, std::string* path) {
  using enum ValueType::Kind;
  const uint64_t inner = offset % std::max<uint64_t>(type.size, 1);
  const uint64_t start = offset - inner;
  const auto append = [&](const std::string& text) {
    if (path != nullptr) {
      *path += text;
    }
  };
  if (path != nullptr) {
    append_subscripts(*path, type, offset / std::max<uint64_t>(type.size, 1));
  }
  if (type.kind == number || type.kind == enumeration) {
    return {.offset = start, .type = type.element};
  }
  if (type.kind == complex) {
    const bool is_second = inner >= size_of(type.element);
    append(is_second ? ".imag" : ".real");
    return {.offset = start + (is_second ? size_of(type.element) : 0), .type = type.element};
  }
  const auto member = std::ranges::find_if(type.members, [&](const Member& each) {
    return inner - each.offset < each.type.whole_size() && inner >= each.offset;
  });
  const auto shares_bytes = [&](const Member& other) {
    return other.bit_count != 0 ? &other == &*member
                                : &other != &*member && inner >= other.offset &&
                                      inner - other.offset < other.type.whole_size();
  };
  if (member == type.members.end() ||
      (type.kind == overlay && std::ranges::any_of(type.members, shares_bytes))) {
    append(inner != 0 ? "+" + std::to_string(inner) : "");
    return {.offset = offset, .is_raw = true};
  }
  append(path != nullptr ? "." + member->name : "");
  TypePart part = part_at(member->type, inner - member->offset, path);
  part.offset += start + member->offset;
  return part;
}

}  // namespace limn::debuginfo
