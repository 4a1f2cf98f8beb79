// Most of these treat each 16 bytes of a 32-byte register alike.

#include "arch/processors/x86_64/shuffles.h"

#include <utility>

namespace limn::arch {
namespace {

using Pick = std::pair<size_t, size_t>;  // A term, and one of its lanes.

constexpr size_t half_size = 16;

std::optional<X86Shuffle> fixed_shuffle(std::string_view name, size_t size) {
  const bool has_doubles = name.ends_with("pd") || name.ends_with("qdq");
  const size_t lane_size = has_doubles ? 8 : 4;
  const size_t count = half_size / lane_size;
  if (name.starts_with("unpck") || (name.starts_with("punpck") && name.ends_with("dq"))) {
    const size_t start = name.contains("ckh") ? count / 2 : 0;
    return X86Shuffle{Shuffle::of_lanes(size, lane_size, [&](size_t lane) {
      return Pick(lane % 2, lane - (lane % count) + start + (lane % count / 2));
    })};
  }
  if (name == "movshdup" || name == "movsldup") {
    const size_t odd = name == "movshdup" ? 1 : 0;
    return X86Shuffle{
        Shuffle::of_lanes(size, 4, [&](size_t lane) { return Pick(0, lane - (lane % 2) + odd); }),
        1};
  }
  if (name == "movhlps" || name == "movlhps") {
    const bool is_high = name == "movhlps";
    return X86Shuffle{Shuffle::of_lanes(
        size, 8, [&](size_t lane) { return is_high ? Pick(1 - lane, 1) : Pick(lane, 0); })};
  }
  return std::nullopt;
}

std::optional<X86Shuffle> chosen_shuffle(std::string_view name, size_t size, uint64_t choice) {
  const auto field = [&](size_t index, size_t bits) {
    return choice >> (index * bits) & ((1U << bits) - 1);
  };
  if (name == "shufps" || name == "pshufd" || name == "permilps") {
    const bool has_two = name == "shufps";
    return X86Shuffle{Shuffle::of_lanes(size, 4,
                                        [&](size_t lane) {
                                          return Pick(has_two ? lane % 4 / 2 : 0,
                                                      lane - (lane % 4) + field(lane % 4, 2));
                                        }),
                      has_two ? 2U : 1U};
  }
  if (name == "shufpd" || name == "permilpd") {
    const bool has_two = name == "shufpd";
    return X86Shuffle{Shuffle::of_lanes(size, 8,
                                        [&](size_t lane) {
                                          return Pick(has_two ? lane % 2 : 0,
                                                      lane - (lane % 2) + field(lane, 1));
                                        }),
                      has_two ? 2U : 1U};
  }
  if (name == "permpd" || name == "permq") {
    return X86Shuffle{
        Shuffle::of_lanes(size, 8, [&](size_t lane) { return Pick(0, field(lane, 2)); }), 1};
  }
  if (name == "blendps" || name == "blendpd" || name == "pblendd") {
    return X86Shuffle{Shuffle::of_lanes(size, name == "blendpd" ? 8 : 4,
                                        [&](size_t lane) { return Pick(field(lane, 1), lane); })};
  }
  constexpr uint64_t clears_a_half = 0x88;
  if (name.starts_with("perm2") && name.ends_with("128") && (choice & clears_a_half) == 0) {
    return X86Shuffle{Shuffle::of_lanes(size, half_size, [&](size_t half) {
      return Pick(field(half, 4) / 2 % 2, field(half, 4) % 2);
    })};
  }
  if (name.starts_with("insert") && name.ends_with("128")) {
    return X86Shuffle{Shuffle::of_lanes(size, half_size, [&](size_t half) {
      return half == choice % 2 ? Pick(1, 0) : Pick(0, half);
    })};
  }
  return std::nullopt;
}

}  // namespace

std::optional<X86Shuffle> x86_shuffle_of(std::string_view name, size_t size,
                                         std::optional<int64_t> immediate) {
  return immediate ? chosen_shuffle(name, size, static_cast<uint8_t>(*immediate))
                   : fixed_shuffle(name, size);
}

}  // namespace limn::arch
