#include "summary/loops/overlaps.h"

#include <fmt/format.h>

#include <algorithm>

#include "summary/loops/replay/indexing.h"

namespace limn::summary::loops {
namespace {

using OverlapKind = Overlaps::Overlap::Kind;
using StepNames = std::span<const std::string_view>;

constexpr std::string_view star = "*";

// These bound one search.
constexpr size_t most_pairs = 2000;
constexpr size_t most_steps = 12;

const Path* array_of(const Path* path) {
  return path->is(Step::Kind::element) ? path->parent : path;
}

std::optional<Polynomial> position_of(const Path* path) {
  if (!path->is(Step::Kind::element)) {
    return 0;
  }
  const std::optional<Subscript> flat = flattened(path->step->subscripts);
  return flat ? std::optional(flat->first) : std::nullopt;
}

OverlapKind kind_for(const std::optional<Polynomial>& distance) {
  if (distance == 0) {
    return OverlapKind::same_start;
  }
  return distance && distance->constant() ? OverlapKind::shifted : OverlapKind::apart_by_unknown;
}

}  // namespace

Overlaps::Overlaps(Outlines& outlines)
    : outlines_(outlines), program_(outlines.program()), callers_(list_callers(program_)) {
  for (Index function = 0; function < program_.functions.size(); ++function) {
    for (const Access& access : program_.functions[function].body.accesses) {
      const Variable& variable = program_.variables[access.variable];
      if (access.kind == Access::Kind::write && variable.host != function) {
        writers_[access.variable].insert(function);
      }
    }
  }
  for (const Assignment& assignment : program_.initializers) {
    for (const Source& source : assignment.value.sources) {
      if (source.is_pointer && source.depth == 0) {
        initial_values_.links.push_back(
            {.from = {assignment.variable, {star}}, .to = {source.variable}});
      }
    }
  }
}

Overlaps::Name Overlaps::name_of(const Path* path) {
  Name name{.variable = path->root.variable};
  for (const Path* each : path->object->chain()) {
    if (each->parent != nullptr) {
      name.steps.push_back(each->is(Step::Kind::target) ? star : each->step->name);
    }
  }
  return name;
}

const std::vector<Overlaps::Moment>& Overlaps::moments_of(Index function) {
  const auto [found, is_new] = surveys_.try_emplace(function);
  Survey& survey = found->second;
  if (is_new) {
    survey.history = replay(outlines_, function, Following::small_callees);
  }
  if (!is_new || survey.history == nullptr) {
    return survey.moments;
  }
  for (const Binding& binding : survey.history->bindings) {
    Moment& moment = survey.moments.emplace_back(binding.site, binding.callee);
    for (const Binding::Pointer& pointer : binding.pointers) {
      Link link{
          .from = pointer.holder != nullptr ? name_of(pointer.holder) : Name{pointer.parameter},
          .to = name_of(pointer.target),
          .holder = pointer.holder,
          .target = pointer.target,
          .is_section = pointer.is_in_descriptor};
      if (!pointer.is_copy) {
        link.from.steps.push_back(star);
      }
      if (pointer.is_in_descriptor) {
        link.from.steps.insert(link.from.steps.end(), {".data", star});
      }
      const bool is_unmoved = link.from == link.to && position_of(link.target) == 0;
      if (link.from.variable != none && link.to.variable != none && !is_unmoved) {
        moment.links.push_back(std::move(link));
      }
    }
  }
  return survey.moments;
}

// A function that is given a structure may set its pointers, whichever variable it is in.
const Overlaps::Moments& Overlaps::moments_of_member(std::string_view member) {
  const auto [found, is_new] = members_moments_.try_emplace(member);
  const std::string word = is_new ? fmt::format("'{}'", member) : "";
  const auto sets_it = [&](const Link& link) { return contains(link.from.steps, member); };
  for (Index function = 0; is_new && function < program_.functions.size(); ++function) {
    if (!program_.functions[function].body.outline.text.contains(word)) {
      continue;
    }
    for (const Moment& moment : moments_of(function)) {
      if (std::ranges::any_of(moment.links, sets_it)) {
        found->second.push_back(&moment);
      }
    }
  }
  return found->second;
}

const Overlaps::Moments& Overlaps::moments_of_variable(Index index) {
  const auto [found, is_new] = variables_moments_.try_emplace(index);
  Moments& moments = found->second;
  if (!is_new) {
    return moments;
  }
  const Variable& variable = program_.variables[index];
  std::set<Index> functions = writers_[index];
  if (variable.host != none) {
    functions.insert(variable.host);
  }
  if (variable.host != none && variable.has(Attribute::dummy)) {
    functions.insert(callers_[variable.host].begin(), callers_[variable.host].end());
  }
  const auto names_it = [&](const Link& link) { return link.from.variable == index; };
  for (const Index function : functions) {
    for (const Moment& moment : moments_of(function)) {
      if (std::ranges::any_of(moment.links, names_it)) {
        moments.push_back(&moment);
      }
    }
  }
  if (std::ranges::any_of(initial_values_.links, names_it)) {
    moments.push_back(&initial_values_);
  }
  return moments;
}

Overlaps::Moments Overlaps::moments_about(const Name& name) {
  if (!contains(name.steps, star)) {
    return {};
  }
  Moments moments = moments_of_variable(name.variable);
  const auto last = std::ranges::find(name.steps.rbegin(), name.steps.rend(), star) + 1;
  const auto member = std::find_if(last, name.steps.rend(),
                                   [](std::string_view step) { return !step.starts_with('.'); });
  if (member != name.steps.rend() && *member != star && *last != ".vector") {
    std::ranges::copy(moments_of_member(*member), std::back_inserter(moments));
  }
  return moments;
}

// Changes the name to what its memory was called before the moment. Returns the link that did so.
const Overlaps::Link* Overlaps::follow(const Moment& moment, Name& name) const {
  for (const Link& link : moment.links) {
    StepNames from = link.from.steps;
    // A parameter's target may be any structure that has these members.
    const bool sets_member = link.from.variable != name.variable && from.size() > 2 &&
                             from[0] == star &&
                             program_.variables[link.from.variable].has(Attribute::dummy);
    if (!sets_member && link.from.variable != name.variable) {
      continue;
    }
    from = from.subspan(sets_member ? 1 : 0);
    const auto start =
        sets_member ? std::ranges::search(name.steps, from).begin() : name.steps.begin();
    if (std::ranges::mismatch(from, StepNames(start, name.steps.end())).in1 != from.end()) {
      continue;
    }
    Name to = link.to;
    if (sets_member && to.variable == link.from.variable && !to.steps.empty()) {
      to = {.variable = name.variable, .steps = {name.steps.begin(), start}};
      to.steps.insert(to.steps.end(), link.to.steps.begin() + 1, link.to.steps.end());
    }
    to.steps.insert(to.steps.end(), start + static_cast<ptrdiff_t>(from.size()), name.steps.end());
    name = std::move(to);
    return &link;
  }
  return nullptr;
}

// Returns nothing if the moment has no bearing on them, or keeps them apart.
std::optional<Overlaps::Pair> Overlaps::before(const Moment& moment, Pair pair) const {
  const Link* one = follow(moment, pair.left);
  const Link* other = follow(moment, pair.right);
  if ((one == nullptr && other == nullptr) ||
      std::max(pair.left.steps.size(), pair.right.steps.size()) > most_steps) {
    return std::nullopt;
  }
  const auto position_by = [](const Link* link, const Name& name) -> std::optional<Polynomial> {
    if (link == nullptr || name.steps.size() > link->to.steps.size()) {
      return 0;
    }
    // An initial value's place in its array is not known, nor are the strides of a section.
    return link->target == nullptr || link->is_section ? std::nullopt : position_of(link->target);
  };
  const bool is_of_one_array = one != nullptr && other != nullptr && one->to == other->to &&
                               one->target != nullptr && other->target != nullptr;
  if (is_of_one_array && one->target != other->target &&
      (array_of(one->target) != array_of(other->target) ||
       pair.left.steps.size() > one->to.steps.size())) {
    return std::nullopt;
  }
  std::optional<Polynomial> left = position_by(one, pair.left);
  std::optional<Polynomial> right = position_by(other, pair.right);
  OverlapKind kind = kind_for(left && right ? std::optional(*left - *right) : std::nullopt);
  if (is_of_one_array && (one->is_section || other->is_section)) {
    left = position_of(one->target);
    right = position_of(other->target);
    kind = left && right && (*left - *right).constant() ? OverlapKind::shifted : kind;
  }
  pair.overlap = {.kind = std::max(pair.overlap.kind, kind), .site = moment.site};
  return pair;
}

bool Overlaps::share_memory(const Name& left, const Name& right) {
  if (left.variable != right.variable) {
    return false;
  }
  const auto [one, other] = std::ranges::mismatch(left.steps, right.steps);
  const StepNames rest = one != left.steps.end() ? StepNames(one, left.steps.end())
                                                 : StepNames(other, right.steps.end());
  return (one == left.steps.end() || other == right.steps.end()) && !contains(rest, star);
}

// Returns all that the memory may have been called. Most pairs have none in common, and need no
// search.
const std::vector<Overlaps::Name>& Overlaps::earlier_names_of(const Name& name) {
  const auto [found, is_new] = earlier_names_.try_emplace(name, 1, name);
  std::vector<Name>& names = found->second;
  std::set<Name> seen = {name};
  for (size_t done = 0; is_new && done < names.size() && done < most_pairs; ++done) {
    for (const Moment* moment : moments_about(names[done])) {
      Name earlier = names[done];
      if (follow(*moment, earlier) != nullptr && earlier.steps.size() <= most_steps &&
          seen.insert(earlier).second) {
        names.push_back(std::move(earlier));
      }
    }
  }
  return names;
}

std::optional<Overlaps::Overlap> Overlaps::search(Pair start) {
  std::optional<Overlap> worst;
  std::set<std::tuple<Name, Name, OverlapKind>> seen;
  std::vector<Pair> pairs = {std::move(start)};
  for (size_t done = 0; done < pairs.size() && done < most_pairs; ++done) {
    const Pair pair = pairs[done];
    if (done != 0 && share_memory(pair.left, pair.right)) {
      Overlap overlap = pair.overlap;
      overlap.kind = pair.left == pair.right ? overlap.kind : OverlapKind::shifted;
      worst = !worst || overlap.kind > worst->kind ? overlap : worst;
      continue;
    }
    for (const Name* name : {&pair.left, &pair.right}) {
      for (const Moment* moment : moments_about(*name)) {
        std::optional<Pair> earlier = before(*moment, pair);
        if (earlier && seen.emplace(earlier->left, earlier->right, earlier->overlap.kind).second) {
          pairs.push_back(std::move(*earlier));
        }
      }
    }
  }
  return worst;
}

// Rows that a loop sets a fixed distance apart are left to the assumption that they do not overlap.
std::optional<Site> Overlaps::find_shared_rows(const Path* path) {
  if (path->root.variable == none) {
    return std::nullopt;
  }
  for (const Name& name : earlier_names_of(name_of(path->storage))) {
    for (const Moment* moment : moments_about(name)) {
      std::set<const Path*> targets;
      for (const Link& link : moment->links) {
        if (link.holder == nullptr || !link.holder->is(Step::Kind::element) || link.from != name) {
          continue;
        }
        const bool is_same_for_all = !link.holder->step->subscripts.back().first.constant() &&
                                     link.target->birth < link.holder->birth;
        if (!targets.insert(array_of(link.target)).second || is_same_for_all) {
          return moment->site;
        }
      }
    }
  }
  return std::nullopt;
}

std::optional<Overlaps::Overlap> Overlaps::find(const Path* left, const Path* right) {
  if (left->root.variable == none || right->root.variable == none) {
    return std::nullopt;
  }
  const auto [found, is_new] = found_.try_emplace({name_of(left), name_of(right)});
  const auto& [one, other] = found->first;
  const auto is_shared = [&](const Name& name) {
    return std::ranges::any_of(earlier_names_of(other),
                               [&](const Name& each) { return share_memory(name, each); });
  };
  if (is_new && std::ranges::any_of(earlier_names_of(one), is_shared)) {
    found->second = search({.left = one, .right = other});
  }
  return found->second;
}

}  // namespace limn::summary::loops
