#include "launch/arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/host/array_text.h"
#include "base/host/element.h"
#include "base/host/error.h"
#include "base/host/npy.h"
#include "base/host/strides.h"
#include "base/host/text.h"
#include "launch/element_parser.h"

namespace limn::launch {
namespace {

using Role = KernelParameter::Role;

constexpr uint64_t scratch_size = uint64_t{64} << 20;
constexpr std::string_view zeros_word = "zeros:";

bool fits_shape(const KernelParameter& parameter, const Array& array) {
  return std::ranges::equal(
      parameter.shape, parameter.shape_for(array.shape),
      [](int64_t wanted, uint64_t given) { return wanted < 0 || std::cmp_equal(wanted, given); });
}

}  // namespace

std::string Arguments::Argument::title() const {
  if (number.empty()) {
    return "the workspace";
  }
  return "argument " + number + " (" + (parameter.name.empty() ? "" : parameter.name + ": ") +
         parameter.type_text + ")";
}

Arguments::Arguments(const CompiledKernel& kernel, std::span<const std::string> words)
    : kernel_name_(kernel.name) {
  size_t own_count = 0;
  for (const KernelParameter& parameter : kernel.parameters) {
    Argument& argument = arguments_.emplace_back(parameter);
    if (parameter.role == Role::own) {
      argument.number = fmt::to_string(own_count++);
    } else if (parameter.role == Role::scratch) {
      argument.array = make_zeros(ElementType::u8, {scratch_size});
    }
  }
  if (own_count != words.size()) {
    throw Error(fmt::format("{} takes {}, not {}{}", kernel.name, counted(own_count, "argument"),
                            words.size(), list_parameters()));
  }
  auto word = words.begin();
  for (Argument& argument : arguments_) {
    try {
      if (!argument.number.empty()) {
        read(argument, *word++);
      }
    } catch (const Error& error) {
      throw Error(error.code, fmt::format("{}: {}", argument.title(), error.message));
    }
  }
}

std::string Arguments::list_parameters() const {
  std::vector<std::string> texts;
  for (const Argument& each : arguments_) {
    if (!each.number.empty()) {
      const std::string& name = each.parameter.name;
      texts.push_back((name.empty() ? "" : name + ": ") + each.parameter.type_text);
    }
  }
  return texts.empty() ? "" : ": (" + joined(texts, ", ") + ")";
}

void Arguments::read(Argument& argument, const std::string& word) {
  const KernelParameter& parameter = argument.parameter;
  if (!parameter.is_array) {
    const std::optional<Element> number = parse_element(parameter.element, word);
    if (!number) {
      throw Error(fmt::format("'{}' is not a number of that type", word));
    }
    argument.bits = number->bits;
    return;
  }
  if (parse_element(ElementType::f64, word)) {
    throw Error(fmt::format("takes a .npy file, or zeros:SHAPE, not the number {}", word));
  }
  if (word.starts_with(zeros_word)) {
    const std::string sizes = word.substr(zeros_word.size());
    const auto shape = parse_shape(sizes);
    if (!shape) {
      throw Error(fmt::format("'{}' is not a shape, such as 64 or 32x48", sizes));
    }
    argument.array = make_zeros(parameter.element, *shape);
  } else {
    argument.array = load_array(word, parameter.element);
  }
  if (!fits_shape(parameter, *argument.array)) {
    throw Error(fmt::format("{} has the shape {}", word, python_tuple(argument.array->shape)));
  }
}

const Array& Arguments::array_named(std::string_view name) const {
  for (const Argument& each : arguments_) {
    if (each.number.empty() || name.empty() ||
        (each.number != name && each.parameter.name != name)) {
      continue;
    }
    if (!each.array) {
      throw Error(fmt::format("{} is not an array, so it cannot be saved", each.title()));
    }
    return *each.array;
  }
  throw Error(fmt::format("{} has no argument '{}'; they count from 0{}", kernel_name_, name,
                          list_parameters()));
}

engine::Tensor Arguments::Argument::tensor() const {
  const auto start = reinterpret_cast<Address>(array->memory.bytes().data());
  const uint64_t size = size_of(array->type);
  const std::vector<uint64_t> strides = row_major_strides(array->shape, size);
  const std::string named = parameter.name.empty() ? "" : " (" + parameter.name + ")";
  return {.name = number.empty() ? title() : "argument " + number + named,
          .start = start,
          .allocation = {.begin = start, .end = start + array->memory.bytes().size()},
          .element_size = size,
          .shape = array->shape,
          .strides = {strides.begin(), strides.end()}};
}

void Arguments::add_to(engine::Job& job) const {
  std::vector<engine::Tensor> allocations;
  for (const Argument& each : arguments_) {
    job.arguments.push_back(each.array ? job.tensors.add(allocations.emplace_back(each.tensor()))
                                       : each.bits);
  }
  job.tensors.add_allocations(std::move(allocations));
}

}  // namespace limn::launch
