#include "checks/guarded_floats.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace limn::checks {
namespace {

constexpr const char* pin_text = "# limn: pinned";
constexpr unsigned widest_pinned_float = 64;

llvm::InlineAsm* pin_for(llvm::Type* type, bool has_effects) {
  auto* signature = llvm::FunctionType::get(type, type, /*isVarArg=*/false);
  return llvm::InlineAsm::get(signature, pin_text, "=r,0", has_effects);
}

// Since LLVM 20 the optimiser turns such a call into an intrinsic, which it may run ahead.
bool becomes_logarithm(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  if (LLVM_VERSION_MAJOR < 20 || callee == nullptr || call->arg_size() != 1) {
    return false;
  }
  llvm::StringRef name = callee->getName();
  name.consume_back("f");
  return name == "log" || name == "log2" || name == "log10";
}

// Returns null if the operation may run ahead of its test.
llvm::Use* operand_to_pin(llvm::Instruction& instruction) {
  if (!instruction.getType()->isFPOrFPVectorTy()) {
    return nullptr;
  }
  if (instruction.getOpcode() == llvm::Instruction::FDiv ||
      instruction.getOpcode() == llvm::Instruction::FRem) {
    return &instruction.getOperandUse(1);
  }
  // Any other narrowing ends a calculation that the optimiser may do in the narrow type.
  if (llvm::isa<llvm::FPTruncInst>(instruction) &&
      llvm::isa<llvm::LoadInst>(instruction.getOperand(0))) {
    return &instruction.getOperandUse(0);
  }
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  namespace id = llvm::Intrinsic;
  const bool is_partial =
      call != nullptr &&
      llvm::is_contained({id::sqrt, id::pow, id::powi, id::exp, id::exp2, id::exp10, id::log,
                          id::log2, id::log10, id::sin, id::cos, id::tan},
                         call->getIntrinsicID());
  return is_partial || becomes_logarithm(instruction) ? &instruction.getOperandUse(0) : nullptr;
}

std::vector<llvm::CallInst*> pins_in(llvm::Function& function) {
  std::vector<llvm::CallInst*> pins;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call != nullptr && call->isInlineAsm() &&
        llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString() == pin_text) {
      pins.push_back(call);
    }
  }
  return pins;
}

void unpin(llvm::CallInst& pin) {
  pin.replaceAllUsesWith(pin.getArgOperand(0));
  pin.eraseFromParent();
}

// Returns whether folding the operation would hide the NaN or the infinity that it makes.
bool has_constant_outside_domain(const llvm::CallInst& pin) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantFP>(pin.getArgOperand(0));
  return constant != nullptr && llvm::any_of(pin.users(), [&](const llvm::User* user) {
           const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(user);
           const llvm::Intrinsic::ID id = call != nullptr ? call->getIntrinsicID() : 0;
           const bool is_logarithm = id == llvm::Intrinsic::log || id == llvm::Intrinsic::log2 ||
                                     id == llvm::Intrinsic::log10;
           return constant->isZero()
                      ? is_logarithm || llvm::isa<llvm::BinaryOperator>(user)
                      : constant->isNegative() && (is_logarithm || id == llvm::Intrinsic::sqrt);
         });
}

// The optimiser has already moved the pins that no test guards out of their loops.
bool holds_operation_in_loop(const llvm::CallInst& pin, const llvm::Loop* loop) {
  if (loop == nullptr || !loop->isLoopInvariant(pin.getArgOperand(0))) {
    return false;
  }
  return llvm::any_of(pin.users(), [&](const llvm::User* user) {
    return llvm::all_of(user->operands(), [&](const llvm::Value* operand) {
      return operand == &pin || loop->isLoopInvariant(operand);
    });
  });
}

}  // namespace

void pin_guarded_floats(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    llvm::Use* operand = operand_to_pin(instruction);
    if (operand == nullptr || llvm::isa<llvm::Constant>(operand->get())) {
      continue;
    }
    llvm::IRBuilder<> builder(&instruction);
    llvm::CallInst* pin = builder.CreateCall(
        pin_for(operand->get()->getType(), /*has_effects=*/false), operand->get());
    pin->setDoesNotThrow();
    pin->setDoesNotAccessMemory();
    pin->addFnAttr(llvm::Attribute::WillReturn);
    operand->set(pin);
  }
}

void unpin_constants(llvm::Function& function) {
  for (llvm::CallInst* pin : pins_in(function)) {
    if (llvm::isa<llvm::Constant>(pin->getArgOperand(0)) && !has_constant_outside_domain(*pin)) {
      unpin(*pin);
    }
  }
}

void unpin_floats(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  for (llvm::CallInst* pin : pins_in(function)) {
    const bool fits_registers = !pin->getType()->isVectorTy() &&
                                pin->getType()->getPrimitiveSizeInBits() <= widest_pinned_float;
    if (fits_registers && (has_constant_outside_domain(*pin) ||
                           holds_operation_in_loop(*pin, loops.getLoopFor(pin->getParent())))) {
      pin->setCalledOperand(pin_for(pin->getType(), /*has_effects=*/true));
    } else {
      unpin(*pin);
    }
  }
}

}  // namespace limn::checks
