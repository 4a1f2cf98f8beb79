#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "limn/element.hpp"

// The names of the functions that lowered kernels call. The passes write them and the runtime reads
// them. docs/mlir.md has their parameters.
namespace limn::launch {

constexpr int64_t max_printed_rank = 8;
constexpr uint64_t flag_count = 16;
constexpr uint32_t cube_core = 0;
constexpr uint32_t vector_core = 1;

// MLIR puts it before the name of the function that takes memrefs by their addresses.
constexpr std::string_view interface_prefix = "_mlir_ciface_";

// `limn launch` adds calls of these, so that its kernels have the checks of src/launch/engine. Each
// parameter and result is an i64, and a `site` is an index into the kernel's places. A buffer is
// given by its base, which for an argument is an `engine::Pointer`, and an element's index.
namespace hook {
constexpr std::string_view at_place = "limn_at_place";  // site
constexpr std::string_view load = "limn_load";          // base, index, size, is_atomic, site
constexpr std::string_view store = "limn_store";        // as `load`, then bits and a mark
constexpr std::string_view copy = "limn_copy";          // from, to, rank, size, is_atomic, site
constexpr std::string_view allocate = "limn_allocate";  // size
constexpr std::string_view release = "limn_release";    // base
constexpr std::string_view mark_buffer = "limn_mark_buffer";    // base, count, mark
constexpr std::string_view refuse_use = "limn_refuse_use";      // mark, site
constexpr std::string_view refuse_index = "limn_refuse_index";  // index, length, axis, site
constexpr std::string_view address_of = "limn_address_of";      // base
constexpr std::string_view pointer_to = "limn_pointer_to";      // address
constexpr std::string_view compute = "limn_compute";            // a call's number, four operands
constexpr std::string_view barrier = "limn_barrier";            // site
}  // namespace hook

// In the order of `ElementType`.
constexpr std::array<std::string_view, 13> library_type_names = {
    "bool",    "int8_t",   "uint8_t", "int16_t",    "uint16_t", "int32_t", "uint32_t",
    "int64_t", "uint64_t", "half",    "bfloat16_t", "float",    "double"};

struct DebugFunction {
  bool is_assert = false;
  std::optional<uint32_t> rank;  // Nothing for a scalar.
  ElementType type = ElementType::boolean;
  bool is_global = false;

  // Such as `print_2d_float_ubuf`.
  std::string name() const {
    std::string text = is_assert ? "assert_" : "print_";
    text += rank ? std::to_string(*rank) + "d_" : "scalar_";
    text += library_type_names[static_cast<size_t>(type) - 1];
    return text + (is_global ? "_gm" : "_ubuf");
  }

  static std::optional<DebugFunction> named(std::string_view name) {
    DebugFunction function{.is_assert = name.starts_with("assert_"),
                           .is_global = name.ends_with("_gm")};
    const std::string_view shape = name.substr(name.find('_') + 1);
    if (!shape.empty() && shape[0] >= '0' && shape[0] <= '0' + max_printed_rank) {
      function.rank = shape[0] - '0';
    }
    for (size_t index = 0; index < library_type_names.size(); ++index) {
      function.type = static_cast<ElementType>(index + 1);
      if (function.name() == name) {
        return function;
      }
    }
    return std::nullopt;
  }
};

inline bool is_library_function(std::string_view name) {
  return name == "init_debug" || name == "finish_debug" || name == "sync_block_set" ||
         name == "sync_block_wait" || DebugFunction::named(name).has_value();
}

}  // namespace limn::launch
