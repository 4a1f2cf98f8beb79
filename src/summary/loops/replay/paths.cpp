#include "summary/loops/replay/paths.h"

#include <algorithm>

namespace limn::summary::loops {

bool Path::is_within(const Path* outer) const {
  const Path* path = this;
  while (path != nullptr && path != outer) {
    path = path->parent;
  }
  return path != nullptr;
}

std::vector<const Path*> Path::chain() const {
  std::vector<const Path*> all;
  for (const Path* path = this; path != nullptr; path = path->parent) {
    all.push_back(path);
  }
  std::ranges::reverse(all);
  return all;
}

const Path* Paths::add_root(Root root) {
  static const Step start;
  Path& path = paths_.emplace_back();
  path = {.id = static_cast<Index>(paths_.size() - 1),
          .step = &start,
          .root = root,
          .start = &path,
          .object = &path,
          .storage = &path};
  return &path;
}

const Path* Paths::extend(const Path* parent, Step step) {
  const auto [found, is_new] = children_.try_emplace({parent->id, std::move(step)});
  if (!is_new) {
    return found->second;
  }
  const Step& own = found->first.second;
  Path& path = paths_.emplace_back(*parent);
  found->second = &path;
  path.id = paths_.size() - 1;
  path.parent = parent;
  path.step = &own;
  path.birth = std::max(path.birth, own.version);
  for (const Subscript& each : own.subscripts) {
    path.birth = std::max({path.birth, each.first.birth(), each.last.birth()});
  }
  if (own.kind != Step::Kind::element) {
    path.object =
        extend(parent->object, {.kind = own.kind, .name = own.name, .offset = own.offset});
  }
  if (own.kind == Step::Kind::target) {
    path.storage = path.object;
    path.last_target = &path;
  }
  return &path;
}

const Path* Paths::moved(const Path* path, const Path* from, const Path* onto) {
  return path == from ? onto : extend(moved(path->parent, from, onto), *path->step);
}

const Path* cast_in(const Path* path) {
  while (path != nullptr && path != path->last_target && path->step->name != cast_member) {
    path = path->parent;
  }
  return path != nullptr && path->step->name == cast_member ? path : nullptr;
}

bool may_share_bytes(const Path* left, const Path* right) {
  const std::vector<const Path*> one = left->chain();
  const std::vector<const Path*> other = right->chain();
  const auto [first, second] = std::ranges::mismatch(one, other);
  if (first == one.end() || second == other.end()) {
    return true;
  }
  // Another language, or another structure with the same start, may have other names for members.
  const Step& mine = *(*first)->step;
  const Step& theirs = *(*second)->step;
  return mine.offset == shares_bytes || theirs.offset == shares_bytes ||
         (mine.offset == theirs.offset && !mine.is_hidden_member() && !theirs.is_hidden_member());
}

}  // namespace limn::summary::loops
