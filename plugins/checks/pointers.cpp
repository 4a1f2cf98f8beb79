#include "checks/pointers.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <optional>

#include "checks/marks.h"

namespace limn::checks {
namespace {

// A pointer that is a known number of bytes from the start of a stack slot or a global variable.
struct Place {
  llvm::Value* variable = nullptr;
  int64_t offset = 0;

  // Returns nothing if the variable's size is not known here.
  std::optional<bool> holds(uint64_t access_size) const {
    const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(variable);
    const uint64_t size = slot != nullptr
                              ? variable_of(*slot).size
                              : variable_of(*llvm::cast<llvm::GlobalVariable>(variable)).size;
    if (size == 0) {
      return std::nullopt;
    }
    return offset >= 0 && offset + access_size <= size;
  }
};

std::optional<Place> place_of(llvm::Value* pointer, const llvm::DataLayout& layout) {
  if (!pointer->getType()->isPointerTy()) {
    return std::nullopt;
  }
  llvm::APInt offset(layout.getIndexTypeSizeInBits(pointer->getType()), 0);
  llvm::Value* base =
      pointer->stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true);
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(base);
  if (llvm::isa<llvm::AllocaInst>(base) || (global != nullptr && has_bounds(*global))) {
    return Place{.variable = base, .offset = offset.getSExtValue()};
  }
  return std::nullopt;
}

// Returns how many bytes are read or written, if the use is an access's address and that is known.
std::optional<uint64_t> access_size_of(const llvm::Use& use, const llvm::DataLayout& layout) {
  const llvm::User* user = use.getUser();
  if (llvm::isa<llvm::LoadInst>(user)) {
    return layout.getTypeStoreSize(user->getType());
  }
  if (llvm::isa<llvm::StoreInst>(user) &&
      use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex()) {
    return layout.getTypeStoreSize(user->getOperand(0)->getType());
  }
  const auto* copy = llvm::dyn_cast<llvm::MemIntrinsic>(user);
  const auto* length =
      copy != nullptr ? llvm::dyn_cast<llvm::ConstantInt>(copy->getLength()) : nullptr;
  return length != nullptr ? std::optional(length->getZExtValue()) : std::nullopt;
}

// Assembly and most intrinsics need their operands as they are. A constant offset is looked at
// where its result is used.
bool takes_marks(const llvm::Instruction& user) {
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&user)) {
    return !call->isInlineAsm() &&
           (!llvm::isa<llvm::IntrinsicInst>(call) || llvm::isa<llvm::MemIntrinsic>(call));
  }
  const auto* offset = llvm::dyn_cast<llvm::GetElementPtrInst>(&user);
  return offset == nullptr || !offset->hasAllConstantIndices();
}

llvm::Instruction* point_before(const llvm::Use& use) {
  auto* phi = llvm::dyn_cast<llvm::PHINode>(use.getUser());
  return phi != nullptr ? phi->getIncomingBlock(use)->getTerminator()
                        : llvm::cast<llvm::Instruction>(use.getUser());
}

// A phi may name one block twice, and must then have one value for it.
void replace_use(llvm::Use& use, llvm::Value* value) {
  if (auto* phi = llvm::dyn_cast<llvm::PHINode>(use.getUser())) {
    phi->setIncomingValueForBlock(phi->getIncomingBlock(use), value);
  } else {
    use.set(value);
  }
}

llvm::Value* add_offset(llvm::IRBuilder<>& builder, llvm::Value* start, int64_t offset) {
  return offset == 0 ? start : builder.CreatePtrAdd(start, builder.getInt32(offset));
}

class PointerMarker {
 public:
  explicit PointerMarker(llvm::Function& function)
      : layout_(function.getDataLayout()), dominators_(function), loops_(dominators_) {}

  void visit(llvm::Instruction& user) {
    if (!takes_marks(user) || !dominators_.isReachableFromEntry(user.getParent())) {
      return;
    }
    for (llvm::Use& use : user.operands()) {
      auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(use.get());
      if (const std::optional<Place> place = place_of(use.get(), layout_)) {
        mark(use, *place);
      } else if (expression != nullptr && expression->getType()->isIntegerTy()) {
        llvm::Instruction* arithmetic = expression->getAsInstruction();
        llvm::Instruction* point = point_before(use);
        arithmetic->insertInto(point->getParent(), point->getIterator());
        replace_use(use, arithmetic);
        visit(*arithmetic);
      }
    }
  }

 private:
  void mark(llvm::Use& use, const Place& place) {
    const std::optional<uint64_t> size = access_size_of(use, layout_);
    // Marking the plain accesses to a variable of another source would cost an instruction each.
    const bool is_first_element = place.offset == 0 && llvm::isa<llvm::Constant>(place.variable) &&
                                  !llvm::isa<llvm::CallBase>(use.getUser());
    if (size && place.holds(*size).value_or(is_first_element)) {
      return;
    }
    llvm::IRBuilder<> builder(point_before(use));
    llvm::Instruction* start = start_before(outside_loops(point_before(use), place), place);
    replace_use(use, add_offset(builder, start, place.offset));
  }

  // The code generator steps through an array only if its start is the same in the whole loop.
  llvm::Instruction* outside_loops(llvm::Instruction* point, const Place& place) const {
    const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(place.variable);
    if (slot != nullptr && !slot->isStaticAlloca()) {
      return llvm::cast<llvm::Instruction>(place.variable)->getNextNode();
    }
    const llvm::Loop* loop = loops_.getLoopFor(point->getParent());
    if (loop == nullptr || point->getFunction()->hasOptNone()) {
      return point;
    }
    const llvm::BasicBlock* header = loop->getOutermostLoop()->getHeader();
    return dominators_.getNode(header)->getIDom()->getBlock()->getTerminator();
  }

  // A block has one mark for each variable. Unoptimised code keeps no value from line to line.
  llvm::Instruction* start_before(llvm::Instruction* point, const Place& place) {
    llvm::Instruction*& start = starts_[{place.variable, point->getParent()}];
    if (start == nullptr || point->getFunction()->hasOptNone() || point->comesBefore(start)) {
      llvm::IRBuilder<> builder(point);
      start = llvm::cast<llvm::Instruction>(mark_pointer(builder, *place.variable));
    }
    return start;
  }

  const llvm::DataLayout& layout_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::DenseMap<std::pair<llvm::Value*, llvm::BasicBlock*>, llvm::Instruction*> starts_;
};

void mark_pointers_within(llvm::GlobalVariable& holder, llvm::Constant& value, uint64_t offset) {
  const llvm::DataLayout& layout = holder.getDataLayout();
  if (const std::optional<Place> place = place_of(&value, layout)) {
    mark_stored_pointer(holder, offset, *llvm::cast<llvm::GlobalVariable>(place->variable));
  }
  if (!llvm::isa<llvm::ConstantAggregate>(value)) {
    return;
  }
  auto* structure = llvm::dyn_cast<llvm::StructType>(value.getType());
  for (unsigned index = 0; index < value.getNumOperands(); ++index) {
    llvm::Constant* part = value.getAggregateElement(index);
    const uint64_t start = structure != nullptr
                               ? layout.getStructLayout(structure)->getElementOffset(index)
                               : layout.getTypeAllocSize(part->getType()) * index;
    mark_pointers_within(holder, *part, offset + start);
  }
}

}  // namespace

void keep_overruns(llvm::Function& function) {
  const llvm::DataLayout& layout = function.getDataLayout();
  for (llvm::Instruction& user : llvm::instructions(function)) {
    for (llvm::Use& use : user.operands()) {
      const std::optional<uint64_t> size = access_size_of(use, layout);
      const std::optional<Place> place = size ? place_of(use.get(), layout) : std::nullopt;
      if (place && !place->holds(*size).value_or(true)) {
        llvm::IRBuilder<> builder(&user);
        use.set(add_offset(builder, mark_pointer(builder, *place->variable), place->offset));
      }
    }
  }
}

void mark_pointers(llvm::Function& function) {
  std::vector<llvm::Instruction*> users;
  for (llvm::Instruction& user : llvm::instructions(function)) {
    users.push_back(&user);
  }
  PointerMarker marker(function);
  for (llvm::Instruction* user : users) {
    marker.visit(*user);
  }
}

void keep_callers_of_library(llvm::Function& function) {
  static const llvm::TargetLibraryInfoImpl library{llvm::Triple()};
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    if (callee == nullptr || !callee->isDeclaration() || call->isMustTailCall()) {
      continue;
    }
    if (llvm::LibFunc known{};
        callee->isIntrinsic() || library.getLibFunc(callee->getName(), known)) {
      call->setTailCall(false);
    }
  }
}

void mark_stored_pointers(llvm::Module& module) {
  std::vector<llvm::GlobalVariable*> holders;
  for (llvm::GlobalVariable& global : module.globals()) {
    if (global.hasDefinitiveInitializer() && !global.isThreadLocal() &&
        !global.isDeclarationForLinker() && !global.getName().starts_with("llvm.")) {
      holders.push_back(&global);
    }
  }
  for (llvm::GlobalVariable* holder : holders) {
    mark_pointers_within(*holder, *holder->getInitializer(), 0);
  }
}

}  // namespace limn::checks
