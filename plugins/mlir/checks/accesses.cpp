// Has a kernel's loops go through the runtime for each access to an argument, and check their own
// buffers themselves. src/launch/compiled/buffers.h says where a buffer's marks are.

#include <llvm/ADT/PostOrderIterator.h>
#include <mlir/Conversion/AffineToStandard/AffineToStandard.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Utils/StaticValueUtils.h>
#include <mlir/IR/RegionGraphTraits.h>
#include <mlir/Pass/Pass.h>

#include "checks/value_marks.h"
#include "divisions.h"
#include "launch/engine/marks.h"
#include "passes.h"
#include "value_flow.h"
#include "versions.h"

namespace limn::ir {
namespace {

using namespace mlir;

enum class Memory : uint8_t {
  unknown,   // The runtime tells an argument from the rest.
  marked,    // The program has allocated it.
  unmarked,  // It is a constant, or a workspace.
};

Memory memory_behind(Value memref) {
  const SetVector<Value> buffers = buffers_of(memref);
  if (llvm::all_of(buffers, [](Value each) { return each.getDefiningOp<memref::AllocOp>(); })) {
    return Memory::marked;
  }
  const auto is_global = [](Value each) { return each.getDefiningOp<memref::GetGlobalOp>(); };
  return llvm::all_of(buffers, is_global) ? Memory::unmarked : Memory::unknown;
}

// A load or a store.
struct ElementAccess {
  explicit ElementAccess(Operation* op)
      : stored(isa<memref::StoreOp>(op) ? op->getOperand(0) : Value()),
        memref(op->getOperand(stored ? 1 : 0)),
        indexes(op->getOperands().drop_front(stored ? 2 : 1)) {}

  Value stored;
  Value memref;
  ValueRange indexes;
};

Value element_size_of(ArithmeticBuilder& builder, Value memref) {
  const Type type = getElementTypeOrSelf(memref);
  return builder.integer(
      type.isIndex() ? 8 : llvm::PowerOf2Ceil((type.getIntOrFloatBitWidth() + 7) / 8));
}

bool is_always_below(Value index, int64_t length) {
  scf::ForOp loop = scf::getForInductionVarOwner(index);
  const std::optional<int64_t> least = getConstantIntValue(loop ? loop.getLowerBound() : index);
  const std::optional<int64_t> end = loop ? getConstantIntValue(loop.getUpperBound()) : least;
  return least && end && *least >= 0 && (loop ? *end <= length : *end < length);
}

class CheckWriter {
 public:
  explicit CheckWriter(Hooks& hooks) : hooks_(hooks) {}

  // It must see the loops and branches as `scf` has them.
  void check_own_buffers(Operation* op) {
    ArithmeticBuilder builder(op);
    if (auto slice = dyn_cast<memref::SubViewOp>(op)) {
      if (memory_behind(slice.getSource()) != Memory::unknown) {
        check_slice(builder, slice);
      }
    } else if (isa<memref::LoadOp, memref::StoreOp>(op)) {
      const ElementAccess access(op);
      memories_[op] = memory_behind(access.memref);
      for (size_t axis = 0; memories_[op] != Memory::unknown && axis < access.indexes.size();
           ++axis) {
        check_index(builder, access.memref, axis, access.indexes[axis], builder.integer(1, 1));
      }
    }
  }

  void check_accesses(func::FuncOp function) {
    ValueMarks marks(hooks_, function);
    SmallVector<Operation*> ops;
    for (Block* block : llvm::ReversePostOrderTraversal<Block*>(&function.front())) {
      llvm::append_range(ops, llvm::make_pointer_range(*block));
    }
    for (Operation* op : ops) {
      if (isa<memref::LoadOp, memref::StoreOp>(op)) {
        check_element(op, marks);
      } else if (auto copy = dyn_cast<memref::CopyOp>(op)) {
        replace_copy(copy);
      } else {
        marks.visit(op);
        if (auto allocation = dyn_cast<memref::AllocOp>(op)) {
          mark_buffer(allocation, marks.are_on());
        }
      }
    }
  }

  // The CPU has neither libdevice nor 8-bit floats.
  void replace_computed(Operation* op) {
    const auto is_8_bits = [](Type type) {
      return isa<FloatType>(type) && type.getIntOrFloatBitWidth() == 8;
    };
    const bool converts =
        isa<arith::ExtFOp, arith::TruncFOp>(op) &&
        (is_8_bits(op->getOperand(0).getType()) || is_8_bits(op->getResult(0).getType()));
    if (!converts && !is_library_call(op)) {
      return;
    }
    ArithmeticBuilder builder(op);
    std::vector<launch::ComputedCall>& calls = hooks_.kernel().computed_calls;
    SmallVector<Value> operands = {builder.integer(calls.size())};
    launch::ComputedCall& call = calls.emplace_back();
    call.name = converts ? "" : cast<func::CallOp>(op).getCallee().str();
    call.site = hooks_.site_of(op->getLoc());
    llvm::append_range(operands, op->getOperands());
    operands.resize(5, operands[0]);
    for (const Value each : llvm::concat<const Value>(SmallVector<Value>(op->getOperands()),
                                                      SmallVector<Value>(op->getResults()))) {
      llvm::raw_string_ostream(call.types.emplace_back()) << each.getType();
    }
    replace_result(builder, op, hooks_.call(builder, launch::hook::compute, operands, true));
  }

 private:
  static void replace_result(ArithmeticBuilder& builder, Operation* op, Value bits) {
    op->getResult(0).replaceAllUsesWith(builder.from_bits(bits, op->getResult(0).getType()));
    op->erase();
  }

  void check_index(ArithmeticBuilder& builder, Value memref, size_t axis, Value index,
                   Value is_reached) {
    if (is_always_below(index, cast<MemRefType>(memref.getType()).getDimSize(axis))) {
      return;
    }
    const Value length = builder.createOrFold<memref::DimOp>(memref, axis);
    const Value is_outside = builder.add<arith::CmpIOp>(arith::CmpIPredicate::uge, index, length);
    hooks_.call_if(builder, builder.add<arith::AndIOp>(is_reached, is_outside),
                   launch::hook::refuse_index,
                   {index, length, builder.integer(axis), hooks_.site(builder)});
  }

  // A mask that leaves out all lanes gives an empty slice, which may be anywhere.
  void check_slice(ArithmeticBuilder& builder, memref::SubViewOp slice) {
    const auto ranges = getOrCreateRanges(slice, builder, builder.getLoc());
    const Value one = builder.add<arith::ConstantIndexOp>(1);
    Value has_lanes = builder.integer(1, 1);
    for (const auto& range : ranges) {
      has_lanes = builder.add<arith::AndIOp>(
          has_lanes,
          builder.add<arith::CmpIOp>(arith::CmpIPredicate::sge, range.size.get<Value>(), one));
    }
    for (const auto& [axis, range] : llvm::enumerate(ranges)) {
      const Value first = range.offset.get<Value>();
      const Value steps = builder.createOrFold<arith::SubIOp>(range.size.get<Value>(), one);
      const Value last = builder.createOrFold<arith::AddIOp>(
          first, builder.createOrFold<arith::MulIOp>(steps, range.stride.get<Value>()));
      check_index(builder, slice.getSource(), axis, first, has_lanes);
      check_index(builder, slice.getSource(), axis, last, has_lanes);
    }
  }

  static Value base_of(ArithmeticBuilder& builder, Value memref) {
    return builder.add<memref::ExtractAlignedPointerAsIndexOp>(memref);
  }

  // Returns the element's number, from the base on.
  static Value number_of(ArithmeticBuilder& builder, const ElementAccess& access) {
    auto layout = builder.create<memref::ExtractStridedMetadataOp>(access.memref);
    Value number = layout.getOffset();
    for (const auto [index, stride] : llvm::zip(access.indexes, layout.getStrides())) {
      number = builder.add<arith::AddIOp>(number, builder.add<arith::MulIOp>(index, stride));
    }
    return builder.bits_of(number);
  }

  static Value address_of_mark(ArithmeticBuilder& builder, const ElementAccess& access) {
    const Type pointer = LLVM::LLVMPointerType::get(builder.getContext());
    const Value base =
        builder.add<LLVM::IntToPtrOp>(pointer, builder.bits_of(base_of(builder, access.memref)));
    const Value back = builder.add<arith::SubIOp>(builder.integer(-1), number_of(builder, access));
    return builder.add<LLVM::GEPOp>(pointer, builder.getI32Type(), base, ValueRange(back));
  }

  void check_element(Operation* op, ValueMarks& marks) {
    ArithmeticBuilder builder(op);
    const ElementAccess access(op);
    marks.check_uses(builder, access.indexes);
    const Memory memory = memories_.lookup(op);
    if (memory == Memory::marked && marks.are_on() && access.stored) {
      builder.create<LLVM::StoreOp>(marks.of(builder, access.stored),
                                    address_of_mark(builder, access));
    } else if (memory == Memory::marked && marks.are_on()) {
      marks.set(op->getResult(0),
                builder.add<LLVM::LoadOp>(builder.getI32Type(), address_of_mark(builder, access)));
    }
    if (memory != Memory::unknown) {
      return;
    }
    SmallVector<Value> operands = {base_of(builder, access.memref), number_of(builder, access),
                                   element_size_of(builder, access.memref),
                                   builder.integer(is_atomic(op->getLoc()) ? 1 : 0),
                                   hooks_.site(builder)};
    if (access.stored) {
      operands.append({access.stored, marks.of(builder, access.stored)});
      hooks_.call(builder, launch::hook::store, operands);
      op->erase();
    } else {
      replace_result(builder, op, hooks_.call(builder, launch::hook::load, operands, true));
    }
  }

  void replace_copy(memref::CopyOp copy) {
    ArithmeticBuilder builder(copy);
    const auto type = cast<MemRefType>(copy.getSource().getType());
    const auto as_any = [&](Value memref) {
      return builder.createOrFold<memref::CastOp>(any_memref_like(type), memref);
    };
    hooks_.call(builder, launch::hook::copy,
                {as_any(copy.getSource()), as_any(copy.getTarget()),
                 builder.integer(type.getRank()), element_size_of(builder, copy.getSource()),
                 builder.integer(is_atomic(copy.getLoc()) ? 1 : 0), hooks_.site(builder)});
    copy.erase();
  }

  // The runtime aligns it already. Any more would move its base away from its marks.
  void mark_buffer(memref::AllocOp allocation, bool has_marks) {
    allocation.removeAlignmentAttr();
    ArithmeticBuilder builder(allocation);
    builder.setInsertionPointAfter(allocation);
    Value count = builder.add<arith::ConstantIndexOp>(1);
    for (int64_t axis = 0; axis < allocation.getType().getRank(); ++axis) {
      count = builder.createOrFold<arith::MulIOp>(
          count, builder.createOrFold<memref::DimOp>(allocation, axis));
    }
    const bool is_undefined =
        has_marks && hooks_.request().checks.uninitialised && allocation->hasAttr(load_buffer_key);
    const engine::Mark mark =
        is_undefined ? make_mark(engine::Flaw::masked_off, hooks_.site_of(allocation.getLoc())) : 0;
    hooks_.call(builder, launch::hook::mark_buffer,
                {base_of(builder, allocation), count, builder.integer(mark)});
  }

  Hooks& hooks_;
  DenseMap<Operation*, Memory> memories_;
};

// The checks know only what an adapter makes.
LogicalResult check_is_plain(Operation* op) {
  const bool touches = isa<memref::LoadOp, memref::StoreOp, memref::CopyOp, memref::AllocOp>(op);
  for (const Type each : llvm::concat<const Type>(SmallVector<Type>(op->getOperandTypes()),
                                                  SmallVector<Type>(op->getResultTypes()))) {
    const auto type = dyn_cast<MemRefType>(each);
    const bool is_plain = type && is_strided(type) && type.getElementType().isIntOrIndexOrFloat() &&
                          (type.getElementType().isIndex() || type.getElementTypeBitWidth() <= 64);
    if (touches && isa<BaseMemRefType>(each) && !is_plain) {
      return op->emitOpError("cannot run here with the type ") << each;
    }
  }
  return success();
}

LogicalResult run_pass(ModuleOp module, std::unique_ptr<Pass> pass) {
  PassManager passes(module.getContext());
  passes.addPass(std::move(pass));
  return passes.run(module);
}

}  // namespace

LogicalResult add_checks(Hooks& hooks) {
  ModuleOp module = hooks.module();
  if (failed(run_pass(module, createLowerAffinePass())) ||
      module.walk([](Operation* op) -> WalkResult { return check_is_plain(op); })
          .wasInterrupted()) {
    return failure();
  }
  CheckWriter writer(hooks);
  module.walk([&](Operation* op) { writer.check_own_buffers(op); });
  if (failed(run_pass(module, make_scf_to_cf_pass()))) {
    return failure();
  }
  for (func::FuncOp function : llvm::to_vector(module.getOps<func::FuncOp>())) {
    if (!function.isDeclaration()) {
      writer.check_accesses(function);
    }
  }
  module.walk([&](Operation* op) {
    if (divides_integers(op)) {
      guard_division(op);
    } else {
      writer.replace_computed(op);
    }
  });
  return success();
}

}  // namespace limn::ir
