#include "launch/checks/tensors.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/host/array_text.h"
#include "base/host/error.h"
#include "base/host/npy.h"
#include "base/host/text.h"
#include "launch/ttir/type.h"

namespace limn::engine {
namespace {

uint64_t magnitude(int64_t number) {
  return number < 0 ? -static_cast<uint64_t>(number) : number;
}

// Returns the indexes of the element at an offset, if it is one of a tensor without reversed axes.
std::optional<std::vector<uint64_t>> indexes_at(const Tensor& tensor, int64_t offset) {
  std::vector<size_t> axes = numbers_below(tensor.shape.size());
  std::ranges::sort(axes, std::greater(), [&](size_t axis) { return tensor.strides[axis]; });
  std::vector<uint64_t> indexes(axes.size());
  for (const size_t axis : axes) {
    if (const int64_t stride = tensor.strides[axis]; stride > 0 && offset > 0) {
      indexes[axis] = std::min<uint64_t>(offset / stride, tensor.shape[axis] - 1);
      offset -= static_cast<int64_t>(indexes[axis]) * stride;
    }
  }
  const bool is_element = offset >= 0 && std::cmp_less(offset, tensor.element_size);
  return is_element && element_count(tensor.shape) != 0 ? std::optional(indexes) : std::nullopt;
}

}  // namespace

// Axes that overlap or adjoin what is within them make one block with it.
void Tensors::find_blocks(Entry& entry) {
  const Tensor& tensor = entry.tensor;
  if (element_count(tensor.shape) == 0) {
    return;
  }
  std::vector<Axis> axes;
  for (size_t axis = 0; axis < tensor.shape.size(); ++axis) {
    const auto last = static_cast<int64_t>(tensor.shape[axis] - 1);
    entry.lowest += std::min<int64_t>(last * tensor.strides[axis], 0);
    axes.push_back({.length = tensor.shape[axis], .stride = magnitude(tensor.strides[axis])});
  }
  std::ranges::sort(axes, {}, &Axis::stride);
  uint64_t extent = entry.block_size = tensor.element_size;
  for (const Axis& axis : axes) {
    if (axis.length == 1) {
      continue;
    }
    const bool joins = axis.stride < extent || (axis.stride == extent && entry.axes.empty());
    extent += (axis.length - 1) * axis.stride;
    if (joins) {
      entry.axes.clear();
      entry.block_size = extent;
    } else {
      entry.axes.insert(entry.axes.begin(), axis);
    }
  }
}

Pointer Tensors::add(Tensor tensor) {
  if (entries_.size() > max_tensors) {
    throw Error(fmt::format("a kernel can reach at most {} tensors", max_tensors));
  }
  find_blocks(entries_.emplace_back(Entry{.tensor = std::move(tensor)}));
  first_allocation_ = entries_.size();
  return make_pointer(entries_.size() - 1, 0);
}

void Tensors::add_allocations(std::vector<Tensor> allocations) {
  const size_t first = entries_.size();
  std::ranges::sort(allocations, {}, &Tensor::start);
  for (Tensor& each : allocations) {
    add(std::move(each));
  }
  first_allocation_ = first;
}

Address Tensors::address_of(Pointer pointer) const {
  const uint32_t number = tensor_of(pointer);
  return (number < count() ? entries_[number].tensor.start : 0) + offset_of(pointer);
}

// An address just past an allocation still belongs to it.
Pointer Tensors::pointer_to(Address address) const {
  const auto allocations = std::span(entries_).subspan(first_allocation_);
  const auto after = std::ranges::upper_bound(allocations, address, {},
                                              [](const Entry& each) { return each.tensor.start; });
  if (after != allocations.begin() && address <= (after - 1)->tensor.allocation.end) {
    const Entry& entry = *(after - 1);
    return make_pointer(&entry - entries_.data(),
                        static_cast<int64_t>(address - entry.tensor.start));
  }
  return make_pointer(no_tensor,
                      std::clamp(static_cast<int64_t>(address), -farthest_offset, farthest_offset));
}

bool Tensors::holds(Pointer pointer, uint64_t size, bool is_strict) const {
  if (tensor_of(pointer) >= count()) {
    return false;
  }
  const Entry& entry = entries_[tensor_of(pointer)];
  const Address address = entry.tensor.start + offset_of(pointer);
  if (!entry.tensor.allocation.contains(address) || size > entry.tensor.allocation.end - address) {
    return false;
  }
  if (!is_strict) {
    return true;
  }
  uint64_t rest = offset_of(pointer) - entry.lowest;
  for (const Axis& axis : entry.axes) {
    rest -= std::min(rest / axis.stride, axis.length - 1) * axis.stride;
  }
  return rest < entry.block_size && size <= entry.block_size - rest;
}

std::string Tensors::describe_element(Pointer pointer) const {
  const Tensor& tensor = entries_[tensor_of(pointer)].tensor;
  const int64_t offset = offset_of(pointer);
  if (is_lost(pointer)) {
    return "an element 2^48 bytes or more from the start of " +
           (tensor.name.empty() ? "an allocation" : tensor.name);
  }
  if (tensor.name.empty()) {
    return fmt::format("byte {} of an allocation", offset);
  }
  if (const auto indexes = indexes_at(tensor, offset); indexes && indexes->size() > 1) {
    return fmt::format("element {} of {}", bracketed(*indexes), tensor.name);
  }
  const auto size = static_cast<int64_t>(tensor.element_size);
  const int64_t element = (offset >= 0 ? offset : offset - size + 1) / size;
  return fmt::format("element {} of {}", element, tensor.name);
}

std::string Tensors::describe_stray(Pointer pointer) const {
  if (tensor_of(pointer) == 0 || tensor_of(pointer) >= count()) {
    return is_lost(pointer)
               ? "an address of more than 48 bits"
               : fmt::format("the address {:#x}, which is in no tensor", address_of(pointer));
  }
  const Entry& entry = entries_[tensor_of(pointer)];
  const Tensor& tensor = entry.tensor;
  std::string text = describe_element(pointer);
  if (entry.axes.empty() && entry.lowest == 0) {
    const std::string shape = tensor.shape.size() > 1 ? " as " + python_tuple(tensor.shape) : "";
    return fmt::format("{}, which has {}{}", text, entry.block_size / tensor.element_size, shape);
  }
  std::vector<int64_t> strides = tensor.strides;
  for (int64_t& stride : strides) {
    stride /= static_cast<int64_t>(tensor.element_size);
  }
  return fmt::format("{}, which is outside that view of shape {} and strides {}", text,
                     python_tuple(tensor.shape), bracketed(strides));
}

}  // namespace limn::engine
