// The library's prints and asserts. docs/mlir.md has their parameters.

#include <cstring>

#include "base/host/element.h"
#include "launch/compiled/program.h"
#include "launch/engine/record_site.h"

namespace limn::launch {
namespace {

// What every print and assert is given.
struct DebugCall {
  const char* prefix;
  uint64_t prefix_size;
  uint64_t value;  // A scalar's bits, or the address of a memref.
  uint32_t is_hex;
  const char* file;
  uint32_t line;
};

void record_array(limn_detail_call& call, const DebugFunction& function, const DebugCall& given,
                  Buffers& buffers) {
  const size_t size = size_of(function.type);
  const MemRef array(std::bit_cast<const void*>(given.value), *function.rank);
  const Buffers::Lanes& lanes = buffers.read(array, size, /*is_atomic=*/false);
  if (function.is_assert) {
    for (size_t lane = 0; lane < lanes.marks.size(); ++lane) {
      if (constexpr uint64_t zero = 0; std::memcmp(&lanes.values[lane * size], &zero, size) == 0) {
        limn_detail_fail_assert(&call, lane);
        break;
      }
    }
    return;
  }
  // A record's tensor has at least one dimension.
  limn_detail_tensor tensor{.type = std::to_underlying(function.type),
                            .rank = std::max(*function.rank, 1U),
                            .shape = {1}};
  std::ranges::copy(lanes.shape, tensor.shape);
  limn_detail_print_tensor(&call, given.is_hex != 0 ? LIMN_DETAIL_TENSOR_HEX : LIMN_DETAIL_TENSOR,
                           &tensor, limn_detail_data_at(lanes.values.data()));
}

void record(const DebugFunction& function, const DebugCall& given, Program& program) {
  const engine::Job& job = program.frame.job();
  if (function.is_assert && !job.checks.asserts) {
    return;
  }
  const engine::RecordSite site({.file = given.file, .line = given.line},
                                {given.prefix, given.prefix_size});
  limn_detail_call call = site.call_on(job.prints, this_core().number);
  if (function.rank) {
    record_array(call, function, given, program.buffers);
  } else if (!function.is_assert) {
    limn_detail_print_value(&call, given.is_hex != 0 ? LIMN_DETAIL_VALUE_HEX : LIMN_DETAIL_VALUE,
                            std::to_underlying(function.type), given.value);
  } else if (given.value == 0) {
    limn_detail_fail_assert(&call, UINT64_MAX);
  }
}

// Only its name tells a function its kind, rank and type, so there is one for each such number.
constexpr size_t shape_count = max_printed_rank + 2;
constexpr size_t type_count = library_type_names.size();

size_t number_of(const DebugFunction& function) {
  const size_t shape = function.rank ? *function.rank + 1 : 0;
  return ((((function.is_assert ? shape_count : 0) + shape) * type_count) +
          std::to_underlying(function.type)) -
         1;
}

[[gnu::noinline]] void record_numbered(size_t number, const DebugCall& given) {
  const size_t shape = number / type_count % shape_count;
  const DebugFunction function{
      .is_assert = number >= shape_count * type_count,
      .rank = shape != 0 ? std::optional<uint32_t>(shape - 1) : std::nullopt,
      .type = static_cast<ElementType>((number % type_count) + 1)};
  act_at(this_core().site, [&](Program& program) { record(function, given, program); });
}

template <size_t Number>
void debug_function(const char* prefix, uint64_t prefix_size, uint64_t value, uint32_t is_hex,
                    const char* file, uint32_t line) {
  record_numbered(Number, {prefix, prefix_size, value, is_hex, file, line});
}

template <size_t... Numbers>
constexpr auto list_debug_functions(std::index_sequence<Numbers...> /*numbers*/) {
  return std::array<decltype(&debug_function<0>), sizeof...(Numbers)>{debug_function<Numbers>...};
}

}  // namespace

void* find_debug_function(std::string_view name) {
  static constexpr auto functions =
      list_debug_functions(std::make_index_sequence<2 * shape_count * type_count>());
  const std::optional<DebugFunction> function = DebugFunction::named(name);
  return function ? reinterpret_cast<void*>(functions[number_of(*function)]) : nullptr;
}

}  // namespace limn::launch
