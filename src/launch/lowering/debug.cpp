// Prints, which go into Limn's print buffers, and asserts.

#include <algorithm>

#include "base/host/text.h"
#include "launch/engine/record_site.h"
#include "launch/lowering/casts.h"
#include "launch/lowering/lanes.h"
#include "launch/lowering/lowering.h"
#include "launch/lowering/shapes.h"

namespace limn::engine {
namespace {

limn_word print_type_of(Scalar scalar, bool is_signed) {
  constexpr std::array<limn_word, 4> integers = {LIMN_TYPE_I8, LIMN_TYPE_I16, LIMN_TYPE_I32,
                                                 LIMN_TYPE_I64};
  constexpr std::array<limn_word, 4> floats = {LIMN_TYPE_F16, LIMN_TYPE_BF16, LIMN_TYPE_F32,
                                               LIMN_TYPE_F64};
  if (scalar == Scalar::i1 || scalar == Scalar::pointer) {
    return scalar == Scalar::i1 ? LIMN_TYPE_BOOL : LIMN_TYPE_POINTER64;
  }
  const auto past = [&](Scalar first) {
    return static_cast<size_t>(scalar) - static_cast<size_t>(first);
  };
  return is_float(scalar) ? floats[past(Scalar::f16)]
                          : integers[past(Scalar::i8)] + (is_signed ? 0 : 1);
}

// A tensor's lanes are not used by being printed: a mask may yet leave them out.
void print_value(Frame& frame, const RecordSite& site, const Value& value, limn_word type,
                 bool is_hex) {
  limn_detail_call call = site.call_on(frame.job().prints, frame.program());
  if (value.type.shape.empty()) {
    frame.check_use(frame.marked(value), nullptr, "prints");
    limn_detail_print_value(&call, is_hex ? LIMN_DETAIL_VALUE_HEX : LIMN_DETAIL_VALUE, type,
                            frame.bits_at(value));
    return;
  }
  limn_detail_tensor tensor{.type = type, .rank = static_cast<limn_word>(value.type.shape.size())};
  std::ranges::copy(value.type.shape, tensor.shape);
  limn_detail_print_tensor(&call, is_hex ? LIMN_DETAIL_TENSOR_HEX : LIMN_DETAIL_TENSOR, &tensor,
                           limn_detail_data_at(frame.lanes(value)));
}

// An 8-bit float is printed as the `f32` that it equals. A record has at most 8 axes.
Value as_printed(Lowering& lowering, Value value) {
  if (value.type.scalar == Scalar::pointer) {
    value = to_addresses(lowering, value);
  } else if (is_float(value.type.scalar) && value.lane_size == 1) {
    value = resize_float(lowering, value, Scalar::f32);
  }
  return value.type.shape.size() > LIMN_DETAIL_MAX_RANK ? reshape(lowering, value, {value.lanes})
                                                        : value;
}

// Each operand becomes one record. `isSigned` is written as `array<i32: 1, 0>`.
Values lower_print(Lowering& lowering, const Op& op, const Values& operands) {
  lowering.kernel().has_prints = true;
  const RecordSite site(lowering.place(), op.strings.empty() ? "" : op.strings[0]);
  const bool is_hex = op.attribute("hex") == "true";
  std::string_view signs = op.attribute("isSigned");
  for (const Value& operand : operands) {
    signs.remove_prefix(signs.find_first_of(":,") + 1);
    const Value value = as_printed(lowering, operand);
    const Scalar scalar =
        operand.type.scalar == Scalar::pointer ? Scalar::pointer : value.type.scalar;
    const limn_word type = print_type_of(scalar, !trimmed(signs).starts_with('0'));
    lowering.emit({value}, {}, [=](Frame& frame) {
      if (frame.job().prints != nullptr) {
        print_value(frame, site, value, type, is_hex);
      }
    });
  }
  if (operands.empty()) {
    lowering.emit({}, {}, [=](Frame& frame) {
      limn_detail_call call = site.call_on(frame.job().prints, frame.program());
      limn_detail_print_format(&call, 0, 0, nullptr);
    });
  }
  return {};
}

Values lower_assert(Lowering& lowering, const Op& op, const Values& operands) {
  const Value& condition = operands[0];
  lowering.require(condition.type.scalar == Scalar::i1);
  const std::string message = op.strings.empty() ? "" : op.strings[0];
  const RecordSite site(lowering.place(), message);
  lowering.emit({condition}, {}, [=](Frame& frame) {
    const size_t lane = std::string_view(frame.lanes<char>(condition), condition.lanes).find('\0');
    if (lane == std::string_view::npos || !frame.job().checks.asserts) {
      return;
    }
    // Only the lane that fails is used: Triton's checks for overflow take no mask.
    std::vector<uint8_t> mask(condition.lanes);
    mask[lane] = 1;
    frame.check_use(frame.marked(condition), mask.data(), "asserts");
    if (frame.job().prints != nullptr) {
      limn_detail_call call = site.call_on(frame.job().prints, frame.program());
      limn_detail_fail_assert(&call, condition.type.shape.empty() ? UINT64_MAX : lane);
    }
    throw frame.make_finding("asserts", condition.type.shape, lane,
                             "assertion failed" + (message.empty() ? "" : ": " + message));
  });
  return {};
}

}  // namespace

std::vector<Rule> debug_rules() {
  return {{"tt.print", 0, lower_print}, {"tt.assert", 1, lower_assert}};
}

}  // namespace limn::engine
