#include "checks/unset_values.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

namespace limn::checks {
namespace {

// Returns the instructions before which the variable comes into being. Unoptimised code has no
// marks of lifetimes, but its debug info is at the declaration. Nor has a variable whose
// declaration could be jumped over, which then starts with its function.
std::vector<llvm::Instruction*> starts_of(llvm::AllocaInst& slot) {
  if (!slot.isStaticAlloca()) {
    return {slot.getNextNode()};
  }
  std::vector<llvm::Instruction*> starts;
  for (llvm::User* user : slot.users()) {
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(user);
    if (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::lifetime_start) {
      starts.push_back(call->getNextNode());
    }
  }
  if (starts.empty()) {
    for (llvm::DbgVariableRecord* record : llvm::findDVRDeclares(&slot)) {
      starts.push_back(record->getMarker()->MarkedInstr);
    }
  }
  if (starts.empty()) {
    starts.push_back(&*slot.getParent()->getFirstNonPHIOrDbgOrAlloca());
  }
  return starts;
}

// Unoptimised code would otherwise have a mark for each `int i = 0`.
bool is_set_at_once(const llvm::AllocaInst& slot, const llvm::Instruction& start) {
  const auto size = slot.getAllocationSize(slot.getDataLayout());
  for (const llvm::Instruction* next = &start; next != nullptr; next = next->getNextNode()) {
    if (!llvm::is_contained(next->operands(), &slot)) {
      continue;
    }
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(next);
    return store != nullptr && store->getValueOperand() != &slot &&
           size == slot.getDataLayout().getTypeStoreSize(store->getValueOperand()->getType());
  }
  return false;
}

// Returns an integer of any width that is made of the 32 bits.
llvm::Value* spread(llvm::IRBuilder<>& builder, llvm::Value* word, llvm::Type* type) {
  llvm::Value* low = builder.CreateZExtOrTrunc(word, type);
  llvm::Value* all = low;
  for (unsigned shift = 32; shift < type->getIntegerBitWidth(); shift += 32) {
    all = builder.CreateOr(all, builder.CreateShl(low, shift));
  }
  return all;
}

}  // namespace

void UnsetValues::fill_declarations(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    const llvm::DILocalVariable* declared = slot != nullptr ? name_slot(*slot) : nullptr;
    if (declared == nullptr || declared->isParameter()) {
      continue;
    }
    const Variable variable = variable_of(*slot);
    for (llvm::Instruction* start : starts_of(*slot)) {
      if (is_set_at_once(*slot, *start)) {
        continue;
      }
      llvm::IRBuilder<> builder(start);
      llvm::CallInst* mark = mark_unset_register(builder, variable);
      variables_[mark->getCalledOperand()] = variable;
      builder.CreateMemSet(slot, builder.CreateTrunc(mark, builder.getInt8Ty()),
                           size_of(builder, *slot), slot->getAlign());
    }
  }
}

llvm::CallInst* UnsetValues::mark_behind(llvm::Value* value) const {
  if (auto* cut = llvm::dyn_cast<llvm::TruncInst>(value)) {
    value = cut->getOperand(0);
  }
  auto* call = llvm::dyn_cast<llvm::CallInst>(value);
  return call != nullptr && variables_.contains(call->getCalledOperand()) ? call : nullptr;
}

void UnsetValues::hide_repeated_bytes(llvm::Function& function) const {
  namespace pattern = llvm::PatternMatch;
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    llvm::Value* byte = nullptr;
    const llvm::APInt* factor = nullptr;
    const auto repetition =
        pattern::m_Mul(pattern::m_ZExt(pattern::m_Value(byte)), pattern::m_APInt(factor));
    if (!pattern::match(&instruction, repetition) || mark_behind(byte) == nullptr ||
        !instruction.getType()->isIntegerTy()) {
      continue;
    }
    llvm::IRBuilder<> builder(&instruction);
    instruction.replaceAllUsesWith(spread(builder, mark_behind(byte), instruction.getType()));
    instruction.eraseFromParent();
  }
}

void UnsetValues::mark_fills(llvm::Function& function) const {
  llvm::SmallVector<llvm::WeakTrackingVH> bytes;
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* fill = llvm::dyn_cast<llvm::MemSetInst>(&instruction);
    const llvm::CallInst* mark = fill != nullptr ? mark_behind(fill->getValue()) : nullptr;
    if (mark == nullptr) {
      continue;
    }
    llvm::IRBuilder<> builder(fill);
    mark_unset_memory(builder, fill->getDest(), fill->getLength(),
                      variables_.at(mark->getCalledOperand()));
    bytes.emplace_back(fill->getValue());
    fill->eraseFromParent();
  }
  llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(bytes);
}

}  // namespace limn::checks
