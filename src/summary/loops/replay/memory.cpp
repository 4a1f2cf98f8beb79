#include "summary/loops/replay/memory.h"

#include <algorithm>
#include <ranges>

namespace limn::summary::loops {
namespace {

std::pair<Index, Index> key_of(const Path* path) {
  return {path->start->id, path->id};
}

std::pair<Index, Index> key_of_cell(const Cell* cell) {
  return key_of(cell->path);
}

template <typename Cells>
auto cells_of_root(Cells& cells, const Path* path) {
  return std::ranges::equal_range(cells, path->start->id, {},
                                  [](const Cell* cell) { return cell->path->start->id; });
}

// A write to a member of a union changes all the others too.
const Path* object_changed_by(const Path* path) {
  const Path* changed = path->object;
  for (const Path* each = changed; each != path->storage; each = each->parent) {
    changed = each->step->offset == shares_bytes ? each->parent : changed;
  }
  return changed;
}

// Returns whether they are two elements of a row, at places that are known.
bool are_other_elements(const Path* left, const Path* right) {
  const auto is_fixed = [](const Path* path) {
    return path->is(Step::Kind::element) && path->step->subscripts.size() == 1 &&
           path->step->subscripts[0].first.constant();
  };
  return left->parent == right->parent && is_fixed(left) && is_fixed(right) &&
         left->step->size == right->step->size &&
         left->step->subscripts[0].first != right->step->subscripts[0].first;
}

bool is_behind_open_pointer(const Path* path) {
  return path->last_target != nullptr && !path->last_target->step->is_restricted &&
         !path->last_target->step->is_fresh;
}

bool is_same(const Value& left, const Value& right) {
  return left.kind == right.kind && left.number == right.number &&
         left.place.path == right.place.path && left.time == right.time &&
         left.allocation == right.allocation;
}

}  // namespace

const Cell* Memory::find(const State& state, const Path* path) {
  const auto found = std::ranges::lower_bound(state.cells, key_of(path), {}, key_of_cell);
  return found != state.cells.end() && (*found)->path == path ? *found : nullptr;
}

bool Memory::is_changed_by(const Changes& changes, const Path* path) const {
  const Variable* variable =
      path->root.variable != none ? &program_.variables[path->root.variable] : nullptr;
  const bool is_static = variable != nullptr && variable->has(Attribute::saved);
  const bool is_open = path->last_target != nullptr
                           ? !path->last_target->step->is_restricted
                           : history_.exposed.contains(path->start->id) ||
                                 (variable != nullptr && variable->has(Attribute::escapes));
  return changes.has_all || (changes.has_heap && is_open) || (changes.has_statics && is_static);
}

Time Memory::version_of(const Path* path) const {
  Time version = std::max({path->birth, path->root.birth, all_version_});
  for (const Path* object = path->object; object != nullptr; object = object->parent) {
    if (const auto found = versions_.find(object); found != versions_.end()) {
      version = std::max(version, found->second);
    }
  }
  version = std::max(version, is_changed_by({.has_heap = true}, path) ? heap_version_ : 0);
  return std::max(version, is_changed_by({.has_statics = true}, path) ? statics_version_ : 0);
}

Value Memory::unknown_value_at(const Path* path, int64_t kind) {
  if ((kind & loaded::pointer) != 0) {
    // An array of pointers has one version for all its elements.
    const Path* target =
        history_.paths.extend(path, {.kind = Step::Kind::target,
                                     .version = version_of(path->object),
                                     .is_restricted = (kind & loaded::restricted) != 0,
                                     .is_reference = (kind & loaded::reference) != 0});
    return Value::pointer_to({.path = target});
  }
  if (kind == loaded::aggregate) {
    return {.kind = Value::Kind::aggregate, .place = {.path = path}, .time = now_};
  }
  if (kind != 0) {
    return {};
  }
  Polynomial number = history_.symbols.loaded(path->id, version_of(path));
  if (path->root.variable != none && !path->root.is_callees && !path->step->is_hidden_member()) {
    loaded_numbers_.insert(number.as_symbol());
  }
  return Value::of(std::move(number));
}

std::vector<Symbol> Memory::outdated_numbers() const {
  std::vector<Symbol> outdated;
  std::ranges::copy_if(loaded_numbers_, std::back_inserter(outdated), [&](Symbol each) {
    return version_of(&history_.paths[history_.symbols.definition_of(each).origin]) >
           birth_of(each);
  });
  return outdated;
}

bool Memory::may_have_new_owner(const Path* path) const {
  const Path* target = path->last_target;
  return target != nullptr && target->step->is_restricted &&
         target->parent->step->is_hidden_member() &&
         version_of(target->parent->object) > target->step->version;
}

const Path* Memory::original_of(const State& state, const Path* path) {
  for (const Path* outer = path; !outer->is(Step::Kind::target) && outer->parent != nullptr;) {
    outer = outer->parent;
    const Cell* cell = find(state, outer);
    if (cell != nullptr && cell->value.kind == Value::Kind::aggregate) {
      const Path* original = history_.paths.moved(path, outer, cell->value.place.path);
      return version_of(original) <= cell->value.time ? original : nullptr;
    }
  }
  return nullptr;
}

void Memory::expose(const Value& pointer) {
  if (pointer.kind == Value::Kind::pointer && pointer.place.path->last_target == nullptr) {
    history_.exposed.insert(pointer.place.path->start->id);
  }
}

// Forgets what a write to the path may change.
void Memory::touch(State& state, const Path* path, bool is_exact) {
  const Path* object = object_changed_by(path);
  versions_[object] = tick();
  if (changes_ != nullptr && (changes_->paths.empty() || changes_->paths.back() != path)) {
    changes_->paths.push_back(path);
  }
  const auto is_affected = [&](const Cell* cell) {
    if (is_exact && are_other_elements(cell->path, path)) {
      return false;
    }
    const Path* other = cell->path->object;
    return other->is_within(object) ||
           (object->is_within(other) && other->storage == object->storage);
  };
  const auto cells = cells_of_root(state.cells, path);
  const auto dropped = std::ranges::remove_if(cells, is_affected);
  state.cells.erase(dropped.begin(), dropped.end());
}

void Memory::put(State& state, const Path* path, Value value) {
  const auto at = std::ranges::lower_bound(state.cells, key_of(path), {}, key_of_cell);
  state.cells.insert(at, &cells_.emplace_back(path, std::move(value), now_));
}

void Memory::copy_cells(State& state, const Path* to, const Value& aggregate) {
  const Path* from = aggregate.place.path;
  const auto cells = cells_of_root(state.cells, from);
  for (const Cell* cell : std::vector<const Cell*>(cells.begin(), cells.end())) {
    if (cell->path->is_within(from) && cell->path->storage == from->storage &&
        cell->time <= aggregate.time) {
      Value value = cell->value;
      value.place.held_since = std::min(value.place.held_since, cell->time);
      put(state, history_.paths.moved(cell->path, from, to), std::move(value));
    }
  }
}

void Memory::store(State& state, const Path* path, Value value) {
  touch(state, path, /*is_exact=*/true);
  if (path->root.variable != none && program_.variables[path->root.variable].size != 0) {
    // It is in a common block or an equivalence, whose other names may share its bytes.
    for (const Index other : shared_roots_) {
      const Path* root = &history_.paths[other];
      if (root != path->start && program_.overlap(root->root.variable, path->root.variable)) {
        touch(state, root);
      }
    }
  }
  if (is_behind_open_pointer(path)) {
    for (const Index root : history_.exposed) {
      touch(state, &history_.paths[root]);
    }
  }
  if (path->last_target != nullptr || path->root.kind == Root::Kind::variable) {
    if (path->last_target != nullptr ||
        program_.variables[path->root.variable].has(Attribute::saved)) {
      expose(value);
    }
    // New memory is named after the first variable that leads to it.
    if (value.kind == Value::Kind::allocation && allocations_[value.allocation] == nullptr) {
      allocations_[value.allocation] = history_.paths.extend(
          path, {.kind = Step::Kind::target, .version = value.time, .is_fresh = true});
    }
  }
  if (value.kind == Value::Kind::aggregate) {
    copy_cells(state, path, value);
  }
  if (find(state, path) == nullptr &&
      (value.kind != Value::Kind::unknown || !value.accumulations.empty())) {
    put(state, path, std::move(value));
  }
}

void Memory::expose_pointers(const State& state, const Changes& changes) {
  for (const Path* path : changes.paths) {
    const Cell* cell = find(state, path);
    if (cell != nullptr && path->root.variable != none && !path->root.is_callees) {
      expose(cell->value);
    }
  }
}

std::vector<std::pair<const Path*, Polynomial>> Memory::known_numbers(const State& state) {
  std::vector<std::pair<const Path*, Polynomial>> numbers;
  for (const Cell* cell : state.cells) {
    if (cell->value.kind == Value::Kind::integer && cell->path->root.variable != none) {
      numbers.emplace_back(cell->path, cell->value.number);
    }
  }
  return numbers;
}

void Memory::forget(State& state, const Changes& changes) {
  expose_pointers(state, changes);
  for (const Path* path : changes.paths) {
    touch(state, path);
  }
  if (!changes.has_heap && !changes.has_statics && !changes.has_all) {
    return;
  }
  tick();
  heap_version_ = changes.has_heap ? now_ : heap_version_;
  statics_version_ = changes.has_statics ? now_ : statics_version_;
  all_version_ = changes.has_all ? now_ : all_version_;
  std::erase_if(state.cells, [&](const Cell* cell) { return is_changed_by(changes, cell->path); });
  if (changes_ != nullptr) {
    changes_->has_heap |= changes.has_heap;
    changes_->has_statics |= changes.has_statics;
    changes_->has_all |= changes.has_all;
  }
}

void Memory::drop_since(State& state, Time time, const Path* kept) {
  std::erase_if(state.cells, [&](const Cell* cell) {
    return cell->path->root.birth >= time && (kept == nullptr || cell->path->start != kept->start);
  });
}

bool Memory::has_cells(const State& state, const Path* root) {
  return !cells_of_root(state.cells, root).empty();
}

Value Memory::merged(const Value& left, const Value& right) {
  if (is_same(left, right)) {
    Value value = left;
    value.accumulations.clear();
    return value;
  }
  if (left.kind == Value::Kind::integer && right.kind == left.kind) {
    return Value::of(history_.symbols.add(
        now_, {.kind = Definition::Kind::one_of, .parts = {left.number, right.number}}));
  }
  // A null pointer leads nowhere, so only the other counts.
  const auto is_null = [](const Value& value) {
    return value.kind == Value::Kind::integer && value.number == 0;
  };
  if (is_null(left) || is_null(right)) {
    return merged(is_null(left) ? right : left, is_null(left) ? right : left);
  }
  // Two values of one pointer are some value of it, as after an array may have been allocated anew.
  const Path* one = left.kind == Value::Kind::pointer ? left.place.path : nullptr;
  const Path* other = right.kind == Value::Kind::pointer ? right.place.path : nullptr;
  if (one != nullptr && other != nullptr && one->is(Step::Kind::target) &&
      other->is(Step::Kind::target) && one->parent == other->parent) {
    Step step = *(one->step->is_fresh ? other : one)->step;
    step.version = now_;
    step.is_fresh = false;
    const Path* either = history_.paths.extend(one->parent, std::move(step));
    return Value::pointer_to(
        {.path = either, .spelled = left.place.spelled == one ? either : nullptr});
  }
  expose(left);
  expose(right);
  return {};
}

void Memory::merge(State& state, const State& other) {
  std::vector<const Cell*> kept;
  std::vector<const Path*> lost;
  tick();
  for (const Cell* cell : state.cells) {
    const Cell* theirs = find(other, cell->path);
    Value value =
        theirs != nullptr && theirs != cell ? merged(cell->value, theirs->value) : Value();
    if (theirs == cell) {
      kept.push_back(cell);
    } else if (value.kind != Value::Kind::unknown) {
      kept.push_back(&cells_.emplace_back(cell->path, std::move(value), now_));
    } else {
      lost.push_back(cell->path);
      expose(cell->value);
    }
  }
  for (const Cell* cell : other.cells) {
    if (find(state, cell->path) == nullptr) {
      lost.push_back(cell->path);
      expose(cell->value);
    }
  }
  for (const Path* path : lost) {
    versions_[path->object] = now_;
  }
  state.cells = std::move(kept);
}

const Path* Memory::add_root(Root root) {
  const Path* path = history_.paths.add_root(root);
  if (root.variable != none) {
    const Variable& variable = program_.variables[root.variable];
    if (variable.size != 0) {
      shared_roots_.push_back(path->id);
    }
  }
  return path;
}

Value Memory::allocate() {
  allocations_.push_back(nullptr);
  return {.kind = Value::Kind::allocation,
          .time = tick(),
          .allocation = static_cast<Index>(allocations_.size() - 1)};
}

Place Memory::place_of(const Value& allocation) {
  const Path*& path = allocations_[allocation.allocation];
  if (path == nullptr) {
    path = history_.paths.add_root({.kind = Root::Kind::heap, .birth = allocation.time});
  }
  return {.path = path, .spelled = path};
}

void Memory::note_pointers(const State& state, const Site& site) {
  Binding binding{.site = site};
  for (const Cell* cell : state.cells) {
    const Value& value = cell->value;
    const Path* target =
        value.kind == Value::Kind::allocation ? allocations_[value.allocation] : value.place.path;
    if (target != nullptr && cell->path->root.variable != none &&
        (!cell->path->root.is_callees || cell->path->last_target != nullptr)) {
      binding.pointers.push_back({.holder = cell->path, .target = target});
    }
  }
  if (!binding.pointers.empty() && binding.pointers != noted_) {
    noted_ = binding.pointers;
    history_.bindings.push_back(std::move(binding));
  }
}

}  // namespace limn::summary::loops
