// Calls of libdevice.

#include "launch/engine/libdevice.h"

#include <cstring>

#include "launch/lowering/lanes.h"
#include "launch/lowering/lowering.h"

namespace limn::engine {
namespace {

Values lower_library_call(Lowering& lowering, const Op& op, const Values& operands) {
  const std::string symbol = unquoted(op.attribute("symbol"));
  const std::optional<LibraryFunction> function = LibraryFunction::find(symbol);
  lowering.require(function.has_value(), "Limn does not have the function " + symbol);
  const Value result = lowering.make(lowering.result_type(op).with(operands[0].type.shape));
  lowering.require(operands.size() <= LibraryFunction::max_operands &&
                   result.type.scalar != Scalar::pointer);
  std::vector<Scalar> scalars;
  for (const Value& each : operands) {
    lowering.require(each.lanes == result.lanes);
    scalars.push_back(each.type.scalar);
  }
  lowering.emit(operands, {result}, [=](Frame& frame) {
    for (uint64_t lane = 0; lane < result.lanes; ++lane) {
      LibraryFunction::Bits bits{};
      for (size_t index = 0; index < operands.size(); ++index) {
        bits[index] = frame.bits_at(operands[index], lane);
      }
      const uint64_t own = (*function)(scalars, bits, result.type.scalar);
      std::memcpy(frame.lanes(result) + (lane * result.lane_size), &own, result.lane_size);
    }
    pass_marks_on(frame, result, operands);
  });
  return {result};
}

}  // namespace

std::vector<Rule> libdevice_rules() {
  return {{"tt.extern_elementwise", 1, lower_library_call}};
}

}  // namespace limn::engine
