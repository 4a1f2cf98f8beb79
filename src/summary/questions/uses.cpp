#include "summary/questions/uses.h"

#include <algorithm>
#include <map>
#include <optional>

#include "summary/questions/doubts.h"

namespace limn::summary {
namespace {

// Tells which accesses are uses of some data.
class UseMatcher {
 public:
  UseMatcher(const Program& program, const NamedData& data)
      : program_(program),
        data_(data),
        structures_(program),
        shares_bytes_(program.variables.size()) {
    for (Index index = 0; index < shares_bytes_.size() && data.variable != none; ++index) {
      shares_bytes_[index] = index == data.variable || program.overlap(index, data.variable);
    }
  }

  bool shares_bytes(Index variable) const { return variable != none && shares_bytes_[variable]; }

  std::optional<Use> match(const Access& access) {
    if (data_.variable == none) {
      return match_in_type(access);
    }
    if (!shares_bytes(access.variable)) {
      return std::nullopt;
    }
    if (data_.steps.empty()) {
      return Use{.is_indirect = access.depth != 0};
    }
    return access.variable == data_.variable ? match_in_variable(access) : perhaps(access, true);
  }

  // Returns whether a pointer to the type's member, or to an object with it, has been lost.
  bool escapes_in_type() {
    const Index owner = structures_.owner_of(member());
    for (Index index = 0; index < program_.members.size(); ++index) {
      if (program_.members[index].escapes &&
          (index == member() || structures_.contains(structures_.structure_within(index), owner))) {
        return true;
      }
    }
    return std::ranges::any_of(program_.variables, [&](const Variable& variable) {
      return variable.has(Attribute::escapes) && has_within(variable.type, owner);
    });
  }

 private:
  bool has_within(std::string_view type, Index inner) {
    return std::ranges::any_of(structures_.find_behind(type),
                               [&](Index each) { return structures_.contains(each, inner); });
  }

  // Returns whether the variable has the owner, but is used as a type that it does not have: that
  // of another language, or of `c_f_pointer`.
  bool is_seen_as_other(const Access& access, const MemberStep& first, Index owner) {
    if (access.variable == none || access.depth != 0) {
      return false;
    }
    const std::string_view type = program_.variables[access.variable].type;
    const Index seen_as = structures_.owner_of(first.member);
    return has_within(type, owner) && !has_within(type, seen_as) &&
           !structures_.contains(seen_as, owner);
  }

  Index member() const { return data_.steps.back().member; }
  const Member& member_at(const MemberStep& step) const { return program_.members[step.member]; }
  bool is_whole(const MemberStep& step) const {
    return member_at(step).kind == Member::Kind::whole;
  }

  int own_depth_of(const MemberStep& step) const {
    return step.depth + (member_at(step).is_reference ? 1 : 0);
  }

  static std::optional<Use> perhaps(const Access& access, bool is_so, bool is_indirect = false) {
    if (!is_so || access.kind == Access::Kind::mention) {
      return std::nullopt;
    }
    return Use{.is_certain = false, .is_indirect = is_indirect};
  }

  // A call's effects on a linked structure lose their members when they are many.
  bool may_be_widened(const Access& access, Index structure) const {
    return access.is_certain && access.callee != none &&
           program_.functions[access.callee].has_summary() && structures_.is_linked(structure);
  }

  Use by_whole(const Access& access, const MemberStep& whole) const {
    const bool is_known = !may_be_widened(access, structures_.owner_of(whole.member));
    return {.is_certain = is_known, .is_by_whole = is_known};
  }

  bool starts_with(std::vector<MemberStep> path, std::vector<MemberStep> start) const {
    const auto is_implied = [&](const MemberStep& step) {
      return member_at(step).kind != Member::Kind::plain;
    };
    const auto are_same = [](const MemberStep& left, const MemberStep& right) {
      return left.member == right.member && left.depth == right.depth;
    };
    std::erase_if(path, is_implied);
    std::erase_if(start, is_implied);
    return std::ranges::mismatch(start, path, are_same).in1 == start.end();
  }

  std::optional<Use> match_in_variable(const Access& access) {
    const std::vector<MemberStep> steps = steps_of(program_, access.members);
    const MemberStep& wanted = data_.steps.back();
    const int depth = steps.empty() ? program_.variables[access.variable].own_depth()
                                    : own_depth_of(steps.back());
    const bool is_indirect = (access.is_beyond && depth >= own_depth_of(wanted)) ||
                             (!steps.empty() && steps.back().depth > own_depth_of(wanted));
    if ((!access.is_beyond && depth < wanted.depth) ||
        !structures_.may_overlap(data_.steps, steps, wanted.depth)) {
      return std::nullopt;
    }
    if (starts_with(steps, data_.steps) && member_at(wanted).kind == Member::Kind::plain) {
      return Use{.is_indirect = is_indirect};
    }
    const bool is_by_whole = !steps.empty() && is_whole(steps.back()) && !access.is_beyond &&
                             steps.back().depth == wanted.depth && starts_with(data_.steps, steps);
    if (is_by_whole && access.kind != Access::Kind::mention) {
      return by_whole(access, steps.back());
    }
    return perhaps(access, !is_indirect || member_at(wanted).holds_pointers, is_indirect);
  }

  // Returns whether the last members are in a union with the owner, or behind a cast from it.
  bool overlays(const std::vector<MemberStep>& steps, Index owner) {
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
      const Index type = structures_.owner_of(step->member);
      const bool is_shared = member_at(*step).is_in_union || is_whole(*step);
      if (step->depth != steps.back().depth || (type == owner && !is_shared)) {
        return false;
      }
      if (is_shared && structures_.contains(type, owner)) {
        return true;
      }
    }
    return false;
  }

  // The access names no member of the owner. Where a function with a summary does so through a
  // pointer, that has an access of its own.
  bool may_reach(const Access& access, std::string_view type, Index owner) {
    const bool is_by_library =
        access.callee != none && !program_.functions[access.callee].has_summary();
    if (access.is_beyond ? access.is_certain && !is_by_library : access.is_to_pointer) {
      return false;
    }
    return std::ranges::any_of(structures_.find_behind(type), [&](Index structure) {
      if (access.is_beyond && !access.is_certain) {
        return structures_.leads_to(structure, owner);
      }
      return !may_be_widened(access, structure) && structures_.contains(structure, owner);
    });
  }

  std::optional<Use> match_in_type(const Access& access) {
    const std::vector<MemberStep> steps = steps_of(program_, access.members);
    const Index owner = structures_.owner_of(member());
    if (steps.empty()) {
      return perhaps(access,
                     access.variable != none &&
                         may_reach(access, program_.variables[access.variable].type, owner));
    }
    const MemberStep& last = steps.back();
    if (const auto own = std::ranges::find(steps, member(), &MemberStep::member);
        own != steps.end()) {
      return Use{.is_indirect = access.is_beyond || last.depth > own_depth_of(*own)};
    }
    if (is_whole(last) && !access.is_beyond && access.kind != Access::Kind::mention &&
        structures_.contains(structures_.owner_of(last.member), owner)) {
      return by_whole(access, steps.back());
    }
    return perhaps(access, (!access.is_beyond && overlays(steps, owner)) ||
                               is_seen_as_other(access, steps[0], owner) ||
                               may_reach(access, member_at(last).type, owner));
  }

  const Program& program_;
  const NamedData& data_;
  Structures structures_;
  std::vector<bool> shares_bytes_;  // By variable.
};

// A line has one use of each kind, for each of the variables that share the data's bytes.
class UseList {
 public:
  UseList(const Program& program, bool is_of_type) : program_(program), is_of_type_(is_of_type) {}

  void add(Use use) {
    const Access& access = *use.access;
    const auto [found, is_new] = uses_.try_emplace(
        {access.line, is_of_type_ ? none : access.variable, access.kind, use.is_indirect}, use);
    Use& kept = found->second;
    if (rank_of(use) < rank_of(kept)) {
      use.names = std::move(kept.names);
      kept = std::move(use);
    }
    if (access.variable != none && access.members != none) {
      const Variable& variable = program_.variables[access.variable];
      const std::string text =
          path_text(program_, steps_of(program_, access.members), variable.own_depth());
      if (!text.empty()) {
        kept.names.insert(variable.name + text);
      }
    }
  }

  void move_to(std::vector<Use>& all) {
    for (auto& [key, use] : std::exchange(uses_, {})) {
      all.push_back(std::move(use));
    }
  }

 private:
  static std::tuple<bool, bool, Index, Index> rank_of(const Use& use) {
    return {!use.is_certain, use.is_by_whole, use.access->pointer + 1, use.access->callee + 1};
  }

  const Program& program_;
  bool is_of_type_;
  std::map<std::tuple<uint32_t, Index, Access::Kind, bool>, Use> uses_;
};

void add_variable_gaps(const Program& program, const UseMatcher& matcher, Gaps& gaps,
                       const Gaps& guesses) {
  const MissingCode missing(program);
  Doubted doubted;
  bool escapes = false;
  for (Index index = 0; index < program.variables.size(); ++index) {
    if (const ProgramVariable& each = program.variables[index]; matcher.shares_bytes(index)) {
      doubted[doubt_of(each, missing)].insert(program.full_name_of(each));
      escapes = escapes || each.has(Attribute::escapes);
    }
  }
  if (escapes) {
    gaps.emplace_back("its address, or one that it holds, gets where it is not followed");
  }
  gaps.insert(gaps.end(), guesses.begin(), guesses.end());
  add_doubts(doubted, missing, gaps, "use it");
}

void add_type_gaps(const Program& program, UseMatcher& matcher, Gaps& gaps, const Gaps& guesses) {
  if (matcher.escapes_in_type()) {
    gaps.emplace_back("its address, or that of an object with it, gets where it is not followed");
  }
  gaps.insert(gaps.end(), guesses.begin(), guesses.end());
  const MissingCode missing(program);
  if (!missing.linked_in.empty() || !missing.in_libraries.empty()) {
    add_doubts({{Doubt::missing_code, {}}}, missing, gaps, "use it");
  }
  std::set<std::string> sources;
  for (const File& file : program.files) {
    if (file.lacks_members()) {
      sources.insert(file.source);
    }
  }
  if (!sources.empty()) {
    gaps.push_back("summaries before version 3 lack members; compile again: " + some_of(sources));
  }
}

}  // namespace

UsesAnswer uses_of(const Program& program, const NamedData& data) {
  std::vector<Index> functions(program.functions.size());
  std::ranges::generate(functions, [index = Index{0}]() mutable { return index++; });
  sort_functions(program, functions);
  UseMatcher matcher(program, data);
  UseList list(program, data.variable == none);
  UsesAnswer answer;
  std::set<std::string> guessed_at;
  for (const Index index : functions) {
    const Function& function = program.functions[index];
    // gfortran makes a procedure that frees each type's components, whether it is needed or not.
    if (data.variable == none && function.has(Attribute::system) &&
        function.has(Attribute::not_called) && function.name.ends_with("%final")) {
      continue;
    }
    const auto add = [&](const Access& access) {
      if (std::optional<Use> use = matcher.match(access)) {
        use->function = index;
        use->access = &access;
        use->is_certain = use->is_certain && access.is_certain;
        list.add(std::move(*use));
        if (!access.is_certain) {
          guessed_at.insert(place_text(program, function, access.line));
        }
      }
    };
    std::ranges::for_each(function.body.accesses, add);
    std::ranges::for_each(function.body.nameless_accesses, add);
    list.move_to(answer.uses);
  }
  Gaps guesses;
  if (!guessed_at.empty()) {
    guesses.push_back("it is passed to code without a summary, or through a function pointer, at " +
                      some_of(guessed_at));
  }
  if (data.variable != none) {
    add_variable_gaps(program, matcher, answer.gaps, guesses);
  } else {
    add_type_gaps(program, matcher, answer.gaps, guesses);
  }
  add_program_gaps(program, answer.gaps);
  return answer;
}

}  // namespace limn::summary
