#include "own_flags.h"

#include <mlir/Dialect/SCF/IR/SCF.h>

#include "value_flow.h"

namespace limn::ir {
namespace {

using namespace mlir;

bool share_a_loop(Operation* first, Operation* second) {
  for (Operation* each = first->getParentOp(); each != nullptr; each = each->getParentOp()) {
    if (isa<scf::ForOp, scf::WhileOp>(each) && each->isAncestor(second)) {
      return true;
    }
  }
  return false;
}

}  // namespace

OwnFlags::OwnFlags(func::FuncOp function) {
  for_each_statement(function, [&](Operation* op) {
    places_.try_emplace(op, places_.size());
    if (auto set = dyn_cast<hivm::SyncBlockSetOp>(op)) {
      flags_[{core_of(op), set.getFlag()}].sets.push_back(op);
    } else if (auto wait = dyn_cast<hivm::SyncBlockWaitOp>(op)) {
      flags_[{other_than(core_of(op)), wait.getFlag()}].waits.push_back(op);
    }
  });
}

// A wait under a condition is taken to be for an earlier turn's set.
bool OwnFlags::is_overtaken(Operation* op) const {
  if (!places_.contains(op)) {
    return false;
  }
  for (const Flag& flag : llvm::make_second_range(flags_)) {
    const auto has_begun = [&](Operation* wait) {
      return !wait->getParentOfType<scf::IfOp>() && is_before(wait, op);
    };
    if (!flag.sets.empty() && is_before(op, flag.sets[0]) && llvm::any_of(flag.waits, has_begun)) {
      return true;
    }
  }
  return false;
}

bool OwnFlags::has_pair(Core setter, Operation* first, Operation* second,
                        function_ref<bool(Operation*, Operation*)> fits) const {
  return llvm::any_of(flags_, [&](const auto& entry) {
    const auto& [sets, waits] = entry.second;
    if (entry.first.first != setter || sets.size() != 1 || waits.size() != 1) {
      return false;
    }
    Block* block = sets[0]->getBlock();
    return waits[0]->getBlock() == block && is_before(sets[0], waits[0]) &&
           block->findAncestorOpInBlock(*first) != nullptr &&
           block->findAncestorOpInBlock(*second) != nullptr && fits(sets[0], waits[0]);
  });
}

bool OwnFlags::orders(Core core, Operation* own, Operation* others) const {
  if (is_before(others, own)) {
    return orders(other_than(core), others, own);
  }
  const auto is_between = [&](Operation* set, Operation* wait) {
    return is_before(own, set) && is_before(wait, others);
  };
  const auto is_after = [&](Operation* set, Operation* /*wait*/) { return is_before(others, set); };
  return has_pair(core, own, others, is_between) &&
         (!share_a_loop(own, others) || has_pair(other_than(core), own, others, is_after));
}

}  // namespace limn::ir
