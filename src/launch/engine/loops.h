#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

// Loops over lanes. On x86-64 each is compiled twice, and the one for AVX2 is taken where the
// processor has that.
namespace limn::engine {

#ifdef __x86_64__
// Every processor with these two has F16C too.
inline bool has_wide_vectors() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

template <auto Function, typename Result, typename... Arguments>
[[gnu::target("avx2,fma"), gnu::flatten]] Result with_wide_vectors(Arguments... arguments) {
  return Function(arguments...);
}

template <auto Function, typename Result, typename... Arguments>
auto choose_version(Result (* /*plain*/)(Arguments...)) {
  return has_wide_vectors() ? &with_wide_vectors<Function, Result, Arguments...> : Function;
}

// Returns the fastest version of a function.
template <auto Function>
auto vectorised() {
  return choose_version<Function>(Function);
}
#else
template <auto Function>
auto vectorised() {
  return Function;
}
#endif

// The result shares no memory with an operand.
using Loop = void (*)(void* result, const void* const* operands, size_t lanes);

template <typename Lane, typename Result, typename... Operands>
void map_typed(Result* __restrict result, size_t lanes, const Operands*... operands) {
  for (size_t lane = 0; lane < lanes; ++lane) {
    result[lane] = static_cast<Result>(Lane()(operands[lane]...));
  }
}

template <typename Lane, typename Result, typename... Operands>
void map_lanes(void* result, const void* const* operands, size_t lanes) {
  [&]<size_t... Index>(std::index_sequence<Index...> /*indexes*/) {
    map_typed<Lane>(static_cast<Result*>(result), lanes,
                    static_cast<const Operands*>(operands[Index])...);
  }(std::index_sequence_for<Operands...>());
}

// Returns the loop that applies a function without captures to each lane.
template <typename Result, typename... Operands, typename Lane>
Loop loop_of(Lane /*function*/) {
  return vectorised<&map_lanes<Lane, Result, Operands...>>();
}

// Returns what `choose` does for an unsigned number of that many bytes.
template <typename Choose>
auto for_lane_size(size_t size, Choose choose) {
  switch (size) {
    case 1:  // NOLINT(bugprone-branch-clone): their types differ.
      return choose(uint8_t());
    case 2:
      return choose(uint16_t());
    case 4:
      return choose(uint32_t());
    default:
      return choose(uint64_t());
  }
}

}  // namespace limn::engine
