// Branches, loops and calls, and the ops that tell a program where it is.

#include "launch/lowering/lanes.h"
#include "launch/lowering/lowering.h"

namespace limn::engine {
namespace {

// Returns values that can be assigned to, which start as the given ones.
Values make_variables(Builder& builder, std::span<const Value> first_values) {
  Values variables;
  for (const Value& each : first_values) {
    variables.push_back(builder.make(each.type));
  }
  builder.assign(variables, {first_values.begin(), first_values.end()});
  return variables;
}

Values lower_if(Lowering& lowering, const Op& op, const Values& operands) {
  const Values results = lowering.make_results(op);
  const Builder::Label otherwise = lowering.make_label();
  const Builder::Label end = lowering.make_label();
  lowering.jump_unless(operands[0], otherwise);
  lowering.assign(results, lowering.lower_region(op, 0, {}));
  lowering.jump(end);
  lowering.put_label(otherwise);
  lowering.assign(results, op.regions.size() > 1 ? lowering.lower_region(op, 1, {}) : Values());
  lowering.put_label(end);
  return results;
}

// The counter has 64 bits, so that it does not wrap at the end of its type's range.
Values lower_for(Lowering& lowering, const Op& op, const Values& operands) {
  const Sign sign = op.has_word("unsigned") ? Sign::is_unsigned : Sign::is_signed;
  const Value counter =
      make_variables(lowering, Values{resize_integer(lowering, operands[0], Scalar::i64, sign)})[0];
  const Value end = resize_integer(lowering, operands[1], Scalar::i64, sign);
  const Value stride = resize_integer(lowering, operands[2], Scalar::i64, sign);
  const Values carried = make_variables(lowering, std::span(operands).subspan(3));
  const Builder::Label start = lowering.make_label();
  const Builder::Label done = lowering.make_label();
  lowering.put_label(start);
  const Loop is_below = sign == Sign::is_signed ? loop_of<uint8_t, int64_t, int64_t>(std::less())
                                                : loop_of<uint8_t, uint64_t, uint64_t>(std::less());
  lowering.jump_unless(map(lowering, is_below, Scalar::i1, {counter, end}), done);
  Values arguments = carried;
  arguments.insert(arguments.begin(),
                   resize_integer(lowering, counter, operands[0].type.scalar, sign));
  lowering.assign(carried, lowering.lower_region(op, 0, arguments));
  const Loop add = loop_of<uint64_t, uint64_t, uint64_t>(std::plus());
  lowering.assign({counter}, {map(lowering, add, Scalar::i64, {counter, stride})});
  lowering.jump(start);
  lowering.put_label(done);
  return carried;
}

Values lower_while(Lowering& lowering, const Op& op, const Values& operands) {
  const Values carried = make_variables(lowering, operands);
  const Builder::Label start = lowering.make_label();
  const Builder::Label done = lowering.make_label();
  lowering.put_label(start);
  const Values tested = lowering.lower_region(op, 0, carried);
  lowering.require(!tested.empty(), "the loop has no condition");
  const Values results = make_variables(lowering, std::span(tested).subspan(1));
  lowering.jump_unless(tested[0], done);
  lowering.assign(carried, lowering.lower_region(op, 1, results));
  lowering.repeat(start);
  lowering.put_label(done);
  return results;
}

Values lower_call(Lowering& lowering, const Op& op, const Values& operands) {
  return lowering.call(lowering.function_called(op.symbol), operands);
}

Values lower_grid_question(Lowering& lowering, const Op& op, const Values& /*operands*/) {
  const size_t axis = op.words.empty() ? 3 : std::string_view("xyz").find(op.words[0].text);
  lowering.require(axis < 3, "the axis must be x, y or z");
  const bool asks_for_id = op.name == "tt.get_program_id";
  const Value result = lowering.make({.scalar = Scalar::i32});
  lowering.emit({}, {result}, [=](Frame& frame) {
    const GridPoint& grid = frame.job().grid;
    *frame.lanes<uint32_t>(result) =
        (asks_for_id ? program_id_of(frame.program(), grid) : grid)[axis];
  });
  return {result};
}

// A program's lanes run in step here, so a barrier has nothing to wait for.
Values lower_nothing(Lowering& /*lowering*/, const Op& /*op*/, const Values& /*operands*/) {
  return {};
}

Values refuse_assembly(Lowering& lowering, const Op& /*op*/, const Values& /*operands*/) {
  lowering.refuse("inline assembly cannot run on the CPU");
}

}  // namespace

std::vector<Rule> control_rules() {
  return {{"scf.if", 1, lower_if},
          {"scf.for", 3, lower_for},
          {"scf.while", 0, lower_while},
          {"tt.call", 0, lower_call},
          {"tt.get_program_id", 0, lower_grid_question},
          {"tt.get_num_programs", 0, lower_grid_question},
          {"gpu.barrier", 0, lower_nothing},
          {"ttg.barrier", 0, lower_nothing},
          {"ttg.local_barrier", 0, lower_nothing},
          {"llvm.intr.assume", 0, lower_nothing},
          {"tt.elementwise_inline_asm", 0, refuse_assembly}};
}

}  // namespace limn::engine
