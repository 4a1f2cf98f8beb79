#include "summary/questions/member_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/host/error.h"
#include "base/host/text.h"
#include "summary/questions/questions.h"

namespace limn::summary {
namespace {

struct MemberQuery {
  std::string file;  // With its colon.
  std::string head;  // A variable or a type.
  std::vector<std::string> members;
  bool is_of_type = false;
};

MemberQuery parse_member_query(std::string_view text) {
  MemberQuery query;
  const size_t colon = text.find(':');
  if (colon != std::string_view::npos && !text.substr(colon).starts_with("::") &&
      text.find_first_of("([") > colon) {
    query.file = text.substr(0, colon + 1);
    text.remove_prefix(colon + 1);
  }
  std::string* part = &query.head;
  int subscripts = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool is_arrow = text.substr(at).starts_with("->");
    subscripts += text[at] == '(' || text[at] == '[' ? 1 : 0;
    if (subscripts > 0) {
      subscripts -= text[at] == ')' || text[at] == ']' ? 1 : 0;
    } else if (is_arrow || text[at] == '%' || text[at] == '.') {
      part = &query.members.emplace_back();
      at += is_arrow ? 1 : 0;
    } else {
      *part += text[at];
    }
  }
  if (const size_t scope = query.head.rfind("::");
      query.members.empty() && scope != std::string::npos) {
    query.members = {query.head.substr(scope + 2)};
    query.head.resize(scope);
    query.is_of_type = true;
  }
  return query;
}

std::string type_member_text(const Member& member) {
  return fmt::format("{}{}{}", without_keyword(member.owner),
                     member.is_fortran ? "%" : "::", member.name);
}

bool is_called(const Member& member, std::string_view name) {
  return !name.empty() && member.name == (member.is_fortran ? lower_case(name) : name);
}

class MemberFinder {
 public:
  MemberFinder(const Program& program, MemberQuery query)
      : program_(program), structures_(program), query_(std::move(query)) {}

  std::vector<NamedData> find() {
    std::vector<NamedData> found = query_.is_of_type ? std::vector<NamedData>() : in_variables();
    return found.empty() ? in_types() : found;
  }

  // Says which member was not found, if the rest of the name was.
  const std::string& problem() const { return problem_; }

 private:
  // Returns the member, after the bases and the unnamed members that it is within.
  std::vector<Index> find_member(Index structure, std::string_view name) const {
    std::vector<std::pair<Index, std::vector<Index>>> open = {{structure, {}}};
    std::set<Index> seen = {structure};
    for (size_t done = 0; done < open.size(); ++done) {
      for (const Index index : structures_.members_of(open[done].first)) {
        const Member& member = program_.members[index];
        const Index within = structures_.structure_within(index);
        const bool is_open = member.name.empty() || member.kind == Member::Kind::base;
        std::vector<Index> way = open[done].second;
        if (member.kind == Member::Kind::plain || member.is_fortran) {
          way.push_back(index);
        }
        if (is_called(member, name)) {
          return way;
        }
        if (is_open && within != none && seen.insert(within).second) {
          open.emplace_back(within, std::move(way));
        }
      }
    }
    return {};
  }

  void note_problem(Index structure, std::string_view name) {
    std::set<std::string> names;
    for (const Index index : structures_.members_of(structure)) {
      names.insert(program_.members[index].name);
    }
    names.erase("");
    if (!names.empty()) {
      problem_ = fmt::format("{} has no member '{}'; it has {}", structures_.name_of(structure),
                             name, some_of(names));
    }
  }

  // The depth is that of the structure. Returns nothing if it lacks one of the members.
  std::vector<MemberStep> follow(Index structure, int depth) {
    std::vector<MemberStep> steps;
    for (const std::string& name : query_.members) {
      const std::vector<Index> way =
          structure != none ? find_member(structure, trimmed(name)) : std::vector<Index>();
      if (way.empty()) {
        if (structure != none) {
          note_problem(structure, name);
        }
        return {};
      }
      if (depth > deepest) {
        std::erase_if(steps, [](const MemberStep& step) { return step.depth == deepest; });
        depth = deepest;
      }
      for (const Index member : way) {
        steps.push_back({.member = member, .depth = static_cast<uint8_t>(depth)});
      }
      structure = structures_.structure_behind(way.back());
      depth += structures_.shape_of_member(way.back()).pointers;
    }
    return steps;
  }

  std::vector<NamedData> in_variables() {
    std::vector<NamedData> found;
    for (const Index index : match_variables(program_, query_.file + query_.head)) {
      const Variable& variable = program_.variables[index];
      const uint8_t depth = std::max(shape_of(variable.type).pointers, variable.own_depth());
      for (const Index structure : structures_.find_behind(variable.type)) {
        if (std::vector<MemberStep> steps = follow(structure, depth); !steps.empty()) {
          std::string text = path_text(program_, steps, variable.own_depth());
          found.push_back({index, std::move(steps), std::move(text)});
          break;
        }
      }
    }
    return found;
  }

  bool is_named_type(Index structure) const {
    const std::string_view name = without_keyword(structures_.name_of(structure));
    const std::string_view wanted = trimmed(query_.head);
    if (structures_.name_of(structure).starts_with("derived ")) {
      // Its name lacks its module.
      return name == lower_case(wanted.substr(wanted.rfind(':') + 1));
    }
    const std::string plain = without_template_arguments(name);
    return name == wanted || plain == wanted || structures_.name_of(structure) == wanted ||
           ends_with_part(name, wanted, "::") || ends_with_part(plain, wanted, "::");
  }

  std::vector<NamedData> in_types() {
    std::vector<NamedData> found;
    std::set<Index> seen;
    for (Index structure = 0; structure < structures_.size() && !query_.head.empty(); ++structure) {
      const std::vector<MemberStep> steps =
          is_named_type(structure) ? follow(structure, 0) : std::vector<MemberStep>();
      if (!steps.empty() && seen.insert(steps.back().member).second) {
        found.push_back({.steps = {steps.back()},
                         .member_text = type_member_text(program_.members[steps.back().member])});
      }
    }
    return found;
  }

  const Program& program_;
  Structures structures_;
  MemberQuery query_;
  std::string problem_;
};

[[noreturn]] void refuse_data(const Program& program, std::string_view name, bool is_of_member) {
  if (is_of_member && std::ranges::any_of(program.files, &File::lacks_members)) {
    throw Error(fmt::format(
        "the summary has no variable or member '{}'; summaries before version 3 lack members, so "
        "compile again",
        name));
  }
  std::set<std::string> similar;
  for (const Member& member : program.members) {
    if (is_called(member, name)) {
      similar.insert(type_member_text(member));
    }
  }
  if (!similar.empty()) {
    throw Error(fmt::format("the summary has no variable '{}'; it has {}", name, some_of(similar)));
  }
  refuse_variable(program, name);
}

}  // namespace

std::vector<NamedData> find_data(const Program& program, std::string_view name) {
  name = trimmed(name);
  std::vector<NamedData> found;
  for (const Index variable : match_variables(program, name)) {
    found.push_back({.variable = variable});
  }
  MemberQuery query = parse_member_query(name);
  const bool is_of_member = !query.members.empty();
  if (found.empty() && is_of_member) {
    MemberFinder finder(program, std::move(query));
    found = finder.find();
    if (found.empty() && !finder.problem().empty()) {
      throw Error(finder.problem());
    }
  }
  if (found.empty()) {
    refuse_data(program, name, is_of_member);
  }
  return found;
}

}  // namespace limn::summary
