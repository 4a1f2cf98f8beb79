#include "checks/hooks.h"

#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/SCF/IR/SCF.h>

#include "source_place.h"

namespace limn::ir {

using namespace mlir;

engine::Site Hooks::site_of(Location location) {
  const SourcePlace found = source_place_of(location);
  if (found.line == 0 && !sites_.empty()) {
    return 0;
  }
  const engine::Place place{.file = found.line != 0 ? found.file : request_.path,
                            .line = found.line};
  const auto [entry, is_new] = sites_.emplace(place, sites_.size());
  if (is_new) {
    kernel_.places.push_back(place);
  }
  return entry->second;
}

Value Hooks::site(ArithmeticBuilder& builder) {
  return builder.integer(site_of(builder.getLoc()));
}

Value Hooks::call(ArithmeticBuilder& builder, std::string_view hook, ValueRange operands,
                  bool has_result) {
  SmallVector<Value> words;
  bool has_memrefs = false;
  for (const Value each : operands) {
    const bool is_memref = isa<MemRefType>(each.getType());
    words.push_back(is_memref ? each : builder.bits_of(each));
    has_memrefs = has_memrefs || is_memref;
  }
  const SmallVector<Type> results(has_result ? 1 : 0, builder.getI64Type());
  const FunctionType type = builder.getFunctionType(ValueRange(words).getTypes(), results);
  func::FuncOp& callee = declarations_[{hook, type}];
  if (!callee) {
    OpBuilder top(module_.getBodyRegion());
    const std::string name = std::string(hook) + "." + std::to_string(declarations_.size());
    callee = top.create<func::FuncOp>(module_.getLoc(), name, type);
    callee.setPrivate();
    if (has_memrefs) {
      callee->setAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName(), top.getUnitAttr());
    }
  }
  auto call = builder.create<func::CallOp>(callee, words);
  return has_result ? call.getResult(0) : Value();
}

void Hooks::call_if(ArithmeticBuilder& builder, Value condition, std::string_view hook,
                    ValueRange operands) {
  auto branch = builder.create<scf::IfOp>(condition, /*withElseRegion=*/false);
  ArithmeticBuilder inner(branch.thenYield());
  call(inner, hook, operands);
}

Location as_atomic(Location location) {
  MLIRContext* context = location.getContext();
  return FusedLoc::get(context, {location}, StringAttr::get(context, "atomic"));
}

bool is_atomic(Location location) {
  const auto fused = dyn_cast<FusedLoc>(location);
  return fused && fused.getMetadata() == StringAttr::get(location.getContext(), "atomic");
}

bool is_library_call(Operation* op) {
  auto call = dyn_cast<func::CallOp>(op);
  const auto is_number = [](Type type) { return type.isIntOrFloat(); };
  return call &&
         (call.getCallee().starts_with("__hmf_") || call.getCallee().starts_with("__nv_")) &&
         call.getNumResults() == 1 && is_number(call.getResult(0).getType()) &&
         call.getNumOperands() >= 1 && call.getNumOperands() <= 4 &&
         llvm::all_of(call.getOperandTypes(), is_number);
}

}  // namespace limn::ir
