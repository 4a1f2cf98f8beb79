#include "arch/soft_floats.h"

#include <algorithm>
#include <array>

#include "arch/assembly.h"

namespace limn::arch {
namespace {

using NamedType = std::pair<std::string_view, ElementType>;

constexpr auto routine_operations = std::to_array<NamedOperation>({{"add", Operation::add},
                                                                   {"sub", Operation::subtract},
                                                                   {"rsub", Operation::subtract},
                                                                   {"mul", Operation::multiply},
                                                                   {"div", Operation::divide},
                                                                   {"neg", Operation::negate}});

std::optional<ElementType> type_among(std::span<const NamedType> table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &NamedType::first);
  return found != table.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<SoftFloatRoutine> make_routine(std::optional<Operation> operation,
                                             std::optional<ElementType> input,
                                             std::optional<ElementType> result) {
  if (!operation || !input || !result) {
    return std::nullopt;
  }
  return SoftFloatRoutine{.operation = *operation, .input = *input, .result = *result};
}

// `adddf3`, `negsf2`, `extendsfdf2`, `floatunsidf` or `fixdfsi`
std::optional<SoftFloatRoutine> gnu_routine_called(std::string_view name) {
  using enum ElementType;
  constexpr auto floats =
      std::to_array<NamedType>({{"hf", f16}, {"bf", bf16}, {"sf", f32}, {"df", f64}});
  constexpr auto signed_types = std::to_array<NamedType>({{"si", i32}, {"di", i64}});
  constexpr auto unsigned_types = std::to_array<NamedType>({{"si", u32}, {"di", u64}});
  constexpr size_t shortest = 5;
  name.remove_suffix(name.ends_with('2') || name.ends_with('3') ? 1 : 0);
  if (name.size() < shortest) {
    return std::nullopt;
  }
  const std::string_view last = name.substr(name.size() - 2);
  const std::string_view before = name.substr(name.size() - 4, 2);
  const std::string_view stem = name.substr(0, name.size() - 4);
  const auto& integers = stem.contains("un") ? unsigned_types : signed_types;
  if (stem == "extend" || stem == "trunc") {
    return make_routine(Operation::convert, type_among(floats, before), type_among(floats, last));
  }
  if (stem == "float" || stem == "floatun") {
    return make_routine(Operation::convert, type_among(integers, before), type_among(floats, last));
  }
  if (stem == "fix" || stem == "fixuns") {
    return make_routine(Operation::convert, type_among(floats, before), type_among(integers, last));
  }
  return make_routine(operation_called(routine_operations, name.substr(0, name.size() - 2)),
                      type_among(floats, last), type_among(floats, last));
}

// `dadd`, `frsub`, `f2d` or `d2uiz`
std::optional<SoftFloatRoutine> arm_routine_called(std::string_view name) {
  using enum ElementType;
  constexpr auto types = std::to_array<NamedType>(
      {{"h", f16}, {"f", f32}, {"d", f64}, {"i", i32}, {"ui", u32}, {"l", i64}, {"ul", u64}});
  if (const size_t to = name.find('2'); to != std::string_view::npos) {
    name.remove_suffix(name.ends_with('z') ? 1 : 0);
    return make_routine(Operation::convert, type_among(types, name.substr(0, to)),
                        type_among(types, name.substr(to + 1)));
  }
  if (!name.starts_with('f') && !name.starts_with('d')) {
    return std::nullopt;
  }
  const std::optional<ElementType> type = type_among(types, name.substr(0, 1));
  std::optional<SoftFloatRoutine> routine =
      make_routine(operation_called(routine_operations, name.substr(1)), type, type);
  if (routine) {
    routine->swaps_terms = name.ends_with("rsub");
  }
  return routine;
}

}  // namespace

std::optional<SoftFloatRoutine> soft_float_routine_called(std::string_view name) {
  constexpr std::string_view arm_prefix = "__aeabi_";
  if (name == "__gnu_h2f_ieee" || name == "__gnu_f2h_ieee") {
    return arm_routine_called(name.contains("h2f") ? "h2f" : "f2h");
  }
  if (name.starts_with(arm_prefix)) {
    return arm_routine_called(name.substr(arm_prefix.size()));
  }
  return name.starts_with("__") ? gnu_routine_called(name.substr(2)) : std::nullopt;
}

}  // namespace limn::arch
