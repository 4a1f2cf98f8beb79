// Turns the ops that need a runtime into calls. src/launch/library.h has their names and arguments.

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/IR/ImplicitLocOpBuilder.h>
#include <mlir/IR/TypeUtilities.h>

#include "arithmetic_builder.h"
#include "element_types.h"
#include "launch/library.h"
#include "passes.h"
#include "source_place.h"
#include "value_flow.h"
#include "versions.h"

namespace limn::ir {
namespace {

using namespace mlir;

constexpr llvm::StringLiteral finished_key = "finishInserted";

bool is_in_global_memory(Value value) {
  if (isa<TensorType>(value.getType())) {
    return value.getDefiningOp<hivm::Nz2NdOp>() != nullptr;
  }
  const auto type = dyn_cast<MemRefType>(value.getType());
  if (!type) {
    return true;
  }
  const auto space = dyn_cast_if_present<hivm::AddressSpaceAttr>(type.getMemorySpace());
  return space ? space.getValue() == hivm::AddressSpace::gm
               : llvm::none_of(buffers_of(value), is_local);
}

// Folding turns the memref of a loaded tensor back into its buffer. Bufferization then sees no
// read, and would let another op compute in that buffer before a late print.
void keep_printed_tensors(func::FuncOp function) {
  const WalkResult search = function.walk([](hivm::DebugOp debug) {
    return isa<TensorType>(debug.getValue().getType()) ? WalkResult::interrupt()
                                                       : WalkResult::advance();
  });
  if (search.wasInterrupted()) {
    function.walk([](bufferization::ToTensorOp load) { load.setWritable(false); });
  }
}

class CallWriter {
 public:
  explicit CallWriter(ModuleOp module)
      : module_(module), symbols_(module), builder_(module.getLoc(), module.getContext()) {}

  LogicalResult replace(Operation* op) {
    builder_.setInsertionPoint(op);
    builder_.setLoc(op->getLoc());
    if (auto debug = dyn_cast<hivm::DebugOp>(op)) {
      add_debug(debug);
    } else if (isa<hivm::SyncBlockSetOp, hivm::SyncBlockWaitOp>(op)) {
      add_flag(op);
    } else {
      call(op->getName().stripDialect().drop_front(std::strlen("hir.")), {});
    }
    op->erase();
    return failure(has_failed_);
  }

 private:
  Value constant(uint64_t number, unsigned width) {
    return builder_.create<arith::ConstantIntOp>(number, width);
  }

  // It ends with a NUL.
  Value address_of(StringRef stem, StringRef text) {
    auto& own = texts_[stem];
    LLVM::GlobalOp& global = own[text];
    if (!global) {
      OpBuilder top(module_.getBodyRegion());
      const std::string bytes = text.str() + '\0';
      global = top.create<LLVM::GlobalOp>(
          builder_.getLoc(), LLVM::LLVMArrayType::get(top.getI8Type(), bytes.size()),
          /*isConstant=*/true, LLVM::Linkage::Private, (stem + Twine(own.size() - 1)).str(),
          top.getStringAttr(bytes));
      symbols_.insert(global);
    }
    return builder_.create<LLVM::AddressOfOp>(global).getResult();
  }

  void call(StringRef name, ValueRange arguments) {
    const FunctionType type = builder_.getFunctionType(arguments.getTypes(), {});
    if (symbols_.lookup(name) == nullptr) {
      OpBuilder top(module_.getBodyRegion());
      auto declaration = top.create<func::FuncOp>(builder_.getLoc(), name, type);
      declaration.setPrivate();
      declaration->setAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName(), top.getUnitAttr());
      symbols_.insert(declaration);
    }
    auto callee = symbols_.lookup<func::FuncOp>(name);
    if (!callee || callee.getFunctionType() != type) {
      builder_.emitError("the library's function for this would have the name of @") << name;
      has_failed_ = true;
      return;
    }
    builder_.create<func::CallOp>(callee, arguments);
  }

  Value as_any_memref(Value array) {
    const auto type = cast<ShapedType>(array.getType());
    if (isa<TensorType>(type)) {
      const auto own = MemRefType::get(type.getShape(), type.getElementType(),
                                       any_memref_like(type).getLayout());
      array = builder_.create<ToBufferOp>(own, array, /*read_only=*/true);
    }
    const Attribute space = cast<MemRefType>(array.getType()).getMemorySpace();
    array = builder_.createOrFold<memref::CastOp>(any_memref_like(type, space), array);
    return space ? builder_.create<memref::MemorySpaceCastOp>(any_memref_like(type), array) : array;
  }

  void add_debug(hivm::DebugOp debug) {
    const Value value = debug.getValue();
    const auto array = dyn_cast<ShapedType>(value.getType());
    const launch::DebugFunction function{
        .is_assert = debug.isAssert(),
        .rank = array ? std::optional<uint32_t>(array.getRank()) : std::nullopt,
        .type = *element_type_of(getElementTypeOrSelf(value), debug.getIsUnsigned()),
        .is_global = is_in_global_memory(value)};
    const SourcePlace place = source_place_of(debug.getLoc());
    const Value prefix = address_of("_debug_prefix_", debug.getPrefix());
    const Value size = constant(debug.getPrefix().size(), 64);
    const Value shown = array ? as_any_memref(value) : ArithmeticBuilder(debug).bits_of(value);
    const Value is_hex = constant(debug.getHex() ? 1 : 0, 32);
    const Value file = address_of("_debug_file_", place.file);
    call(function.name(), {prefix, size, shown, is_hex, file, constant(place.line, 32)});
  }

  void add_flag(Operation* op) {
    const bool is_cube =
        op->getAttrOfType<hivm::CoreTypeAttr>("core").getValue() == hivm::CoreType::CUBE;
    const Value core = constant(is_cube ? launch::cube_core : launch::vector_core, 32);
    const Value flag = constant(op->getAttrOfType<IntegerAttr>("flag").getInt(), 32);
    call(isa<hivm::SyncBlockSetOp>(op) ? "sync_block_set" : "sync_block_wait", {core, flag});
  }

  ModuleOp module_;
  SymbolTable symbols_;
  ImplicitLocOpBuilder builder_;
  llvm::StringMap<llvm::StringMap<LLVM::GlobalOp>> texts_;
  bool has_failed_ = false;
};

}  // namespace

LogicalResult insert_init_and_finish(ModuleOp module) {
  for (func::FuncOp function : module.getOps<func::FuncOp>()) {
    OpBuilder builder(function);
    bool has_debug = false;
    function.walk([&](hivm::DebugOp debug) {
      has_debug = true;
      if (!debug->hasAttr(finished_key)) {
        debug->setAttr(finished_key, builder.getI32IntegerAttr(0));
        builder.setInsertionPointAfter(debug);
        builder.create<hivm::FinishDebugOp>(debug.getLoc());
      }
    });
    if (has_debug && function.getOps<hivm::InitDebugOp>().empty()) {
      builder.setInsertionPointToStart(&function.front());
      builder.create<hivm::InitDebugOp>(function.getLoc());
    }
  }
  return success();
}

LogicalResult convert_hivm_to_std(ModuleOp module) {
  for (const func::FuncOp function : module.getOps<func::FuncOp>()) {
    keep_printed_tensors(function);
  }
  CallWriter writer(module);
  const WalkResult result = module.walk([&](Operation* op) -> WalkResult {
    const bool needs_runtime = isa<hivm::DebugOp, hivm::InitDebugOp, hivm::FinishDebugOp,
                                   hivm::SyncBlockSetOp, hivm::SyncBlockWaitOp>(op);
    return needs_runtime ? writer.replace(op) : success();
  });
  return failure(result.wasInterrupted());
}

}  // namespace limn::ir
