// Gives loops to the functions and ops that an adapter leaves to the device's compiler.

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Utils/StaticValueUtils.h>

#include "arithmetic_builder.h"
#include "passes.h"

namespace limn::ir {
namespace {

using namespace mlir;

using Indexes = SmallVector<Value>;

ArrayRef<int64_t> shape_of(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getShape();
}

bool is_static_tensor(Type type) {
  const auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && tensor.hasStaticShape() && tensor.getRank() > 0;
}

bool are_integers(TypeRange types) {
  return llvm::all_of(types,
                      [](Type each) { return getElementTypeOrSelf(each).isSignlessInteger(); });
}

// A call of `triton_gather_out_to_ub`, `triton_scatter_ub_to_out` or `triton_index_put`. Each moves
// a block's lanes from or to global memory, at the indexes of one axis.
struct IndexedTransfer {
  Value memory;
  Value indexes;
  bool stores = false;
  Value boundary;
  Value axis;
  ValueRange strides;
  ValueRange ends;
  ValueRange starts;
};

// Its functions return failure if the op's operands are not those that they know.
class Expander : ArithmeticBuilder {
 public:
  explicit Expander(Operation* op) : ArithmeticBuilder(op), op_(op), given_(op->getOperands()) {}

  LogicalResult sum() { return scan<arith::AddFOp, arith::AddIOp>(); }
  LogicalResult product() { return scan<arith::MulFOp, arith::MulIOp>(); }

  // Its operands are the source, the indexes and the axis.
  LogicalResult gather() {
    if (!has_tensor_result() || given_.size() != 3 || !is_static_tensor(given_[1].getType()) ||
        !are_integers(given_[1].getType()) || shape_of(given_[1]) != shape_of(op_->getResult(0)) ||
        shape_of(given_[0]).size() != shape_of(given_[1]).size()) {
      return failure();
    }
    const std::optional<size_t> axis = axis_of(given_[0], getConstantIntValue(given_[2]));
    return !axis ? failure()
                 : finish(for_each_lane(given_[1], blank_result(),
                                        [&](const Indexes& at, Value result) {
                                          Indexes from = at;
                                          from[*axis] = to_index(extract(given_[1], at));
                                          return insert(extract(given_[0], from), result, at);
                                        }));
  }

  // Its operands are the values, the axis, and whether they fall. A value's place is the count of
  // those that come before it, and a NaN is the largest.
  LogicalResult sort() {
    if (!has_tensor_result() || given_.size() != 3 || !given_[2].getType().isInteger(1)) {
      return failure();
    }
    const Value values = given_[0];
    const std::optional<size_t> axis = axis_of(values, getConstantIntValue(given_[1]));
    return !axis ? failure()
                 : finish(for_each_lane(values, blank_result(), [&](Indexes at, Value result) {
                     const Value own = extract(values, at);
                     const int64_t length = shape_of(values)[*axis];
                     const Value place =
                         for_each_index({length}, index(0), [&](Indexes other_place, Value count) {
                           Indexes other_at = at;
                           other_at[*axis] = other_place[0];
                           const Value other = extract(values, other_at);
                           const Value comes_first = add<arith::SelectOp>(
                               is_below(other_place[0], at[*axis]), negated(is_below(own, other)),
                               is_below(other, own));
                           return add<arith::AddIOp>(
                               count, add<arith::SelectOp>(comes_first, index(1), index(0)));
                         });
                     at[*axis] = add<arith::SelectOp>(
                         given_[2], add<arith::SubIOp>(index(length - 1), place), place);
                     return insert(own, result, at);
                   }));
  }

  LogicalResult histogram() {
    if (!has_tensor_result()) {
      return failure();
    }
    const Value length = index(shape_of(op_->getResult(0))[0]);
    return finish(for_each_lane(given_[0], blank_result(), [&](const Indexes& at, Value counts) {
      const Value bin = to_index(extract(given_[0], at));
      return change_if(is_within(bin, length), counts, [&] {
        const Value count = extract(counts, {bin});
        const Value one = add<arith::ConstantOp>(getOneAttr(count.getType()));
        return insert(add<arith::AddIOp>(count, one), counts, {bin});
      });
    }));
  }

  // A last operand may be the value of the lanes that are left out.
  LogicalResult gather_from_memory() {
    const size_t rank = rank_of_operand(1);
    if (rank == 0 || given_.size() < 4 + (3 * rank) || op_->getNumResults() != 1) {
      return failure();
    }
    const ValueRange other = given_.drop_front(4 + (3 * rank));
    return transfer({.memory = given_[0],
                     .indexes = given_[1],
                     .boundary = given_[2],
                     .axis = given_[3],
                     .strides = given_.slice(4, rank),
                     .ends = given_.slice(4 + rank, rank),
                     .starts = given_.slice(4 + (2 * rank), rank)},
                    blank_result(other.empty() ? Value() : other[0]));
  }

  LogicalResult scatter_to_memory() {
    const size_t rank = rank_of_operand(1);
    if (rank == 0 || given_.size() != 5 + (3 * rank)) {
      return failure();
    }
    return transfer({.memory = given_[0],
                     .indexes = given_[2],
                     .stores = true,
                     .boundary = given_[3],
                     .axis = given_[4],
                     .strides = given_.slice(5, rank),
                     .ends = given_.slice(5 + rank, rank),
                     .starts = given_.take_back(rank)},
                    given_[1]);
  }

  LogicalResult put_in_memory() {
    const size_t rank = rank_of_operand(2);
    if (rank < 2 || given_.size() != 5 + (3 * rank)) {
      return failure();
    }
    return transfer({.memory = given_[0],
                     .indexes = given_[1],
                     .stores = true,
                     .boundary = given_[4],
                     .axis = given_[3],
                     .strides = given_.take_back(rank),
                     .ends = given_.slice(5, rank),
                     .starts = given_.slice(5 + rank, rank)},
                    given_[2]);
  }

 private:
  using LoopBody = function_ref<Value(Indexes at, Value carried)>;

  Value index(int64_t number) { return add<arith::ConstantIndexOp>(number); }
  Value to_index(Value number) { return add<arith::IndexCastOp>(getIndexType(), number); }
  Value extract(Value tensor, const Indexes& at) { return add<tensor::ExtractOp>(tensor, at); }
  Value negated(Value truth) { return add<arith::XOrIOp>(truth, add<arith::ConstantIntOp>(1, 1)); }

  Value insert(Value lane, Value tensor, const Indexes& at) {
    return add<tensor::InsertOp>(lane, tensor, at);
  }

  Value is_within(Value number, Value length) {
    return add<arith::AndIOp>(negated(is_below(number, index(0))), is_below(number, length));
  }

  Value is_below(Value left, Value right) {
    if (!isa<FloatType>(left.getType())) {
      return add<arith::CmpIOp>(arith::CmpIPredicate::slt, left, right);
    }
    return add<arith::AndIOp>(add<arith::CmpFOp>(arith::CmpFPredicate::ULT, left, right),
                              negated(is_nan(left)));
  }

  bool has_tensor_result() const {
    return op_->getNumResults() == 1 && is_static_tensor(op_->getResult(0).getType()) &&
           rank_of_operand(0) != 0;
  }

  size_t rank_of_operand(size_t place) const {
    const bool is_tensor = place < given_.size() && is_static_tensor(given_[place].getType());
    return is_tensor ? shape_of(given_[place]).size() : 0;
  }

  static std::optional<size_t> axis_of(Value tensor, std::optional<int64_t> given) {
    const auto rank = static_cast<int64_t>(shape_of(tensor).size());
    return given && *given >= -rank && *given < rank ? std::optional((*given + rank) % rank)
                                                     : std::nullopt;
  }

  // Its lanes are `lane`, or else 0.
  Value blank_result(Value lane = {}) {
    const auto type = cast<ShapedType>(op_->getResult(0).getType());
    lane = lane ? lane : add<arith::ConstantOp>(getZeroAttr(type.getElementType()));
    const Value empty = add<tensor::EmptyOp>(type.getShape(), type.getElementType());
    return create<linalg::FillOp>(lane, empty).getResult(0);
  }

  // Returns what the last round has carried.
  Value for_each_index(ArrayRef<int64_t> shape, Value carried, LoopBody body, Indexes at = {}) {
    if (shape.empty()) {
      return body(at, carried);
    }
    auto loop = create<scf::ForOp>(index(0), index(shape[0]), index(1), carried);
    const InsertionGuard guard(*this);
    setInsertionPointToStart(loop.getBody());
    at.push_back(loop.getInductionVar());
    create<scf::YieldOp>(for_each_index(shape.drop_front(), loop.getRegionIterArg(0), body, at));
    return loop.getResult(0);
  }

  Value for_each_lane(Value tensor, Value carried, LoopBody body) {
    return for_each_index(shape_of(tensor), carried, body);
  }

  Value change_if(Value condition, Value unchanged, function_ref<Value()> change) {
    auto branch = create<scf::IfOp>(unchanged.getType(), condition, /*withElseRegion=*/true);
    const InsertionGuard guard(*this);
    setInsertionPointToStart(branch.thenBlock());
    create<scf::YieldOp>(change());
    setInsertionPointToStart(branch.elseBlock());
    create<scf::YieldOp>(unchanged);
    return branch.getResult(0);
  }

  LogicalResult finish(Value result) {
    if (op_->getNumResults() != 0) {
      if (result.getType() != op_->getResult(0).getType()) {
        return failure();
      }
      op_->getResult(0).replaceAllUsesWith(result);
    }
    op_->erase();
    return success();
  }

  // Ascend's operands are the values, the axis, and whether it runs backwards. triton-shared's
  // axis is an attribute.
  template <typename OnFloats, typename OnIntegers>
  LogicalResult scan() {
    if (!has_tensor_result() || given_.size() < 2) {
      return failure();
    }
    const auto named = op_->getAttrOfType<IntegerAttr>("axis");
    const std::optional<size_t> axis = axis_of(
        given_[0], named ? named.getValue().getSExtValue() : getConstantIntValue(given_[1]));
    const auto is_reversed = given_.size() > 2 ? getConstantIntValue(given_[2]) : 0;
    if (!axis || !is_reversed) {
      return failure();
    }
    SmallVector<int64_t> rounds(shape_of(given_[0]));
    const int64_t last = --rounds[*axis];
    const Value result =
        for_each_index(rounds, widen_to_f32(given_[0]), [&](Indexes from, Value all) {
          from[*axis] =
              *is_reversed != 0 ? add<arith::SubIOp>(index(last), from[*axis]) : from[*axis];
          Indexes to = from;
          to[*axis] = add<arith::AddIOp>(from[*axis], index(*is_reversed != 0 ? -1 : 1));
          const Value earlier = extract(all, from);
          const Value later = extract(all, to);
          return insert(isa<FloatType>(later.getType()) ? add<OnFloats>(earlier, later)
                                                        : add<OnIntegers>(earlier, later),
                        all, to);
        });
    const Type type = given_[0].getType();
    return finish(result.getType() == type ? result : add<arith::TruncFOp>(type, result));
  }

  // Indexes of one axis are those of `triton_index_put`, which adds no start to them. A lane is
  // left out if its index is beyond the boundary, or it is beyond an axis's end.
  LogicalResult transfer(const IndexedTransfer& call, Value block) {
    const auto memory = dyn_cast<MemRefType>(call.memory.getType());
    const std::optional<size_t> axis = axis_of(block, getConstantIntValue(call.axis));
    if (!memory || memory.getRank() != 1 || !axis || !is_static_tensor(call.indexes.getType()) ||
        memory.getElementType() != getElementTypeOrSelf(block)) {
      return failure();
    }
    const bool has_one_for_each = shape_of(call.indexes) == shape_of(block);
    if (!has_one_for_each && shape_of(call.indexes) != shape_of(block).slice(*axis, 1)) {
      return failure();
    }
    return finish(for_each_lane(block, block, [&](const Indexes& at, Value lanes) {
      const Value chosen =
          to_index(extract(call.indexes, has_one_for_each ? at : Indexes{at[*axis]}));
      Value is_on = is_within(chosen, to_index(call.boundary));
      Value element = index(0);
      for (size_t each = 0; each < at.size(); ++each) {
        const Value start = to_index(call.starts[each]);
        is_on = add<arith::AndIOp>(
            is_on, is_below(add<arith::AddIOp>(start, at[each]), to_index(call.ends[each])));
        Value place = each == *axis ? chosen : at[each];
        place = each != *axis || has_one_for_each ? add<arith::AddIOp>(start, place) : place;
        element =
            add<arith::AddIOp>(element, add<arith::MulIOp>(place, to_index(call.strides[each])));
      }
      return change_if(is_on, lanes, [&] {
        if (!call.stores) {
          return insert(add<memref::LoadOp>(call.memory, element), lanes, at);
        }
        create<memref::StoreOp>(extract(lanes, at), call.memory, element);
        return lanes;
      });
    }));
  }

  Operation* op_;
  ValueRange given_;
};

using Expansion = LogicalResult (Expander::*)();

// The adapter numbers the declarations of one function.
Expansion find_expansion(Operation* op) {
  auto call = dyn_cast<func::CallOp>(op);
  return StringSwitch<Expansion>(call ? call.getCallee().rtrim("_0123456789")
                                      : op->getName().getStringRef())
      .Cases("triton_cumsum", "ttx.cumsum", &Expander::sum)
      .Case("triton_cumprod", &Expander::product)
      .Case("triton_gather", &Expander::gather)
      .Case("triton_sort", &Expander::sort)
      .Case("hfusion.histogram", &Expander::histogram)
      .Cases("triton_gather_out_to_ub", "triton__gather_out_to_ub", &Expander::gather_from_memory)
      .Case("triton_scatter_ub_to_out", &Expander::scatter_to_memory)
      .Case("triton_index_put", &Expander::put_in_memory)
      .Default(nullptr);
}

}  // namespace

bool is_device_function(Operation* op) {
  return find_expansion(op) != nullptr;
}

LogicalResult expand_device_functions(ModuleOp module) {
  const WalkResult result = module.walk([](Operation* op) -> WalkResult {
    const Expansion expand = find_expansion(op);
    if (expand != nullptr && failed((Expander(op).*expand)())) {
      return op->emitError("Limn does not know this function with such operands");
    }
    return success();
  });
  for (func::FuncOp function : llvm::make_early_inc_range(module.getOps<func::FuncOp>())) {
    if (function.isDeclaration() && function.getName().starts_with("triton_") &&
        function.symbolKnownUseEmpty(module)) {
      function.erase();
    }
  }
  return failure(result.wasInterrupted());
}

}  // namespace limn::ir
