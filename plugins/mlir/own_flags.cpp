#include "own_flags.h"

#include <mlir/Dialect/SCF/IR/SCF.h>

#include "value_flow.h"

namespace limn::ir {
namespace {

using namespace mlir;

// The outermost; null if there is none.
Operation* loop_around(Operation* first, Operation* second) {
  Operation* loop = nullptr;
  for (Operation* each = first->getParentOp(); each != nullptr; each = each->getParentOp()) {
    if (isa<scf::ForOp, scf::WhileOp>(each) && each->isAncestor(second)) {
      loop = each;
    }
  }
  return loop;
}

}  // namespace

OwnFlags::OwnFlags(func::FuncOp function) {
  for_each_statement(function, [&](Operation* op) {
    const size_t place = places_.size();
    places_[op] = place;
    if (isa<hivm::SyncBlockSetOp, hivm::SyncBlockWaitOp>(op)) {
      (isa<hivm::SyncBlockSetOp>(op) ? sets_ : waits_)
          .push_back({place, op->getAttrOfType<IntegerAttr>("flag").getInt(), core_of(op)});
    }
  });
}

bool OwnFlags::overtakes_text() const {
  return llvm::any_of(waits_, [&](const Flag& wait) {
    return llvm::none_of(sets_, [&](const Flag& set) {
      return set.number == wait.number && set.core != wait.core && set.place < wait.place;
    });
  });
}

bool OwnFlags::passes(Core setter, Span sets, Span waits) const {
  return llvm::any_of(sets_, [&](const Flag& set) {
    const auto takes_it = [&](const Flag& wait) {
      return wait.number == set.number && wait.core != setter && waits.holds(wait.place);
    };
    return set.core == setter && sets.holds(set.place) && llvm::any_of(waits_, takes_it);
  });
}

// A loop's last statement ends its last region.
OwnFlags::Span OwnFlags::span_of(Operation* loop) const {
  return {places_.at(loop), places_.at(&loop->getRegions().back().back().back())};
}

bool OwnFlags::orders(Core core, Operation* own, Operation* others) const {
  const bool is_first = places_.at(own) < places_.at(others);
  const Core first_core = is_first ? core : other_than(core);
  const size_t first = places_.at(is_first ? own : others);
  const size_t second = places_.at(is_first ? others : own);
  if (!passes(first_core, {first, second}, {first, second})) {
    return false;
  }
  Operation* loop = loop_around(own, others);
  if (loop == nullptr) {
    return true;
  }
  // The answer comes in this turn or in the next.
  const Span body = span_of(loop);
  const Span rest = {second, body.before};
  return passes(other_than(first_core), rest, rest) ||
         passes(other_than(first_core), rest, {body.after, first});
}

}  // namespace limn::ir
