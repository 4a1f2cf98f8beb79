// The judge's part for storages that may be the same memory under different names.

#include <fmt/format.h>

#include "base/host/text.h"
#include "summary/loops/judge.h"
#include "summary/loops/scoping.h"

namespace limn::summary::loops {
namespace {

// `a`, `a or b`, `a, b or c`
std::string listed(const std::set<std::string>& names) {
  const std::vector<std::string> all(names.begin(), names.end());
  const std::string first = joined(std::span(all).first(all.size() - 1), ", ");
  return first.empty() ? all.back() : first + " or " + all.back();
}

}  // namespace

// Returns whether a pointer that is not restricted may lead to it, as far as the function shows.
bool Judge::is_open(const Event& event, const Path* pointer) const {
  const Path* target = event.path->last_target;
  if (target != nullptr) {
    const bool is_newer = target->step->is_fresh && target->step->version >= pointer->step->version;
    return !target->step->is_restricted && !is_newer;
  }
  if (event.path->root.variable == none) {
    return false;
  }
  const Variable& variable = program_.variables[event.path->root.variable];
  return variable.has(Attribute::saved)
             ? has_elements(event.path) || variable.has(Attribute::address_taken)
             : variable.has(Attribute::address_taken) && pointer->step->version != 0;
}

bool Judge::may_overlap_unseen(const Event& one, const Event& other) const {
  const auto leads_to = [&](const Event& from, const Event& to) {
    const Path* pointer = from.path->last_target;
    return pointer != nullptr && !pointer->step->is_restricted && !pointer->step->is_fresh &&
           is_open(to, pointer);
  };
  return leads_to(one, other) || leads_to(other, one);
}

// One event stands for each object. A pointer on the way to other data is not data itself.
Accesses Judge::objects_among(const Accesses& accesses, bool wants_writes) const {
  std::map<Index, const Event*> objects;
  for (const Event* each : accesses) {
    const auto is_behind = [&](const auto& other) {
      return other.second[0]->path->storage->parent == each->path->object;
    };
    if ((is_write(each) || !wants_writes) && !each->path->step->is_bookkeeping() &&
        std::ranges::none_of(storages_, is_behind)) {
      objects.emplace(each->path->object->id, each);
    }
  }
  Accesses all;
  all.reserve(objects.size());
  for (const auto& [id, each] : objects) {
    all.push_back(each);
  }
  return all;
}

void Judge::judge_overlap(const Event& write, const Accesses& writes, const Event& other,
                          const Accesses& others, std::set<std::string>& assumed) {
  const Index left = write.path->root.variable;
  const Index right = other.path->root.variable;
  if (is_behind_nameless_pointer(program_, other.path)) {
    doubt(other.site, "it reads through a pointer that is not followed");
    return;
  }
  if (left != none && right != none && left != right && write.path->last_target == nullptr &&
      other.path->last_target == nullptr && program_.overlap(left, right)) {
    doubt(write.site, fmt::format("{} shares its bytes with {}", name_in(write), name_in(other)));
    return;
  }
  if (may_overlap_unseen(write, other)) {
    assumed.insert(name_in(other));
  }
  const std::optional<Overlaps::Overlap> overlap = context_.overlaps.find(write.path, other.path);
  if (!overlap) {
    return;
  }
  const std::string note = fmt::format("{} and {} are one array after {}", name_in(write),
                                       name_in(other), text_of(program_, overlap->site));
  const bool is_scoped = contains(judgement_.scopings, write.path->storage,
                                  [](const Scoping& each) { return each.path->storage; });
  const bool are_plain =
      write.path->object == write.path->storage && other.path->object == other.path->storage;
  if (overlap->kind == Overlaps::Overlap::Kind::same_start && are_plain && !is_scoped) {
    report(find_conflict(writes, others), note);
    report(find_conflict(others, writes), note);
  } else if (overlap->kind == Overlaps::Overlap::Kind::apart_by_unknown &&
             !may_overlap_unseen(write, other)) {
    judgement_.assumptions.push_back(
        fmt::format("{} and {} are different parts of the array that {} gives them", name_in(write),
                    name_in(other), text_of(program_, overlap->site)));
  } else {
    doubt(write.site, fmt::format("{} and {} may overlap, after {}", name_in(write), name_in(other),
                                  text_of(program_, overlap->site)));
  }
}

void Judge::judge_overlaps() {
  std::map<const Accesses*, Accesses> objects;
  for (const auto& [id, accesses] : storages_) {
    objects[&accesses] = objects_among(accesses, /*wants_writes=*/false);
  }
  std::set<std::pair<std::string, std::string>> listed_pairs;
  for (const Accesses* writes : written_) {
    for (const Event* write : objects_among(*writes, /*wants_writes=*/true)) {
      std::set<std::string> assumed;
      for (const auto& [id, others] : storages_) {
        for (const Event* other : &others != writes ? objects[&others] : Accesses()) {
          judge_overlap(*write, *writes, *other, others, assumed);
        }
      }
      const std::string name = name_in(*write);
      std::erase_if(assumed, [&](const std::string& other) {
        return !listed_pairs.emplace(std::min(name, other), std::max(name, other)).second;
      });
      if (!assumed.empty()) {
        judgement_.assumptions.push_back(
            fmt::format("{} does not overlap {}", name, listed(assumed)));
      }
    }
  }
}

}  // namespace limn::summary::loops
