#include "summary/loops/check/findings.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/host/stable_sort.h"
#include "base/host/text.h"
#include "summary/loops/check/mappings.h"
#include "summary/loops/check/parallel_loops.h"
#include "summary/loops/spelling.h"
#include "summary/questions/questions.h"

namespace limn::summary::loops {
namespace {

// Returns the functions that have directives or lead to some: `main` first, then what nothing
// calls.
std::vector<Index> find_starts(const Program& program) {
  const std::vector<std::vector<Index>> callers = list_callers(program);
  std::vector<Index> starts;
  std::vector<bool> is_listed(program.functions.size());
  const auto add = [&](Index function) {
    if (!is_listed[function]) {
      is_listed[function] = true;
      starts.push_back(function);
    }
  };
  for (Index function = 0; function < program.functions.size(); ++function) {
    if (!program.functions[function].body.regions.empty()) {
      add(function);
    }
  }
  for (size_t done = 0; done < starts.size();) {
    std::ranges::for_each(callers[starts[done++]], add);
  }
  sort_stably(starts, [&](Index each) {
    return std::pair(!program.functions[each].has(Attribute::main), !callers[each].empty());
  });
  return starts;
}

bool has_device_directives(const Program& program) {
  return std::ranges::any_of(program.functions, [](const Function& function) {
    return std::ranges::any_of(function.body.regions, [](const Region& each) {
      return each.is_acc || each.directive.starts_with("target");
    });
  });
}

}  // namespace

std::string_view name_of(Finding::Kind kind) {
  constexpr std::array names = {
      "not-mapped", "missing-routine", "missing-private", "missing-reduction",
      "race",       "missing-update",  "needless-copy"};
  return names[std::to_underlying(kind)];
}

void Findings::add(const Site& site, Finding::Kind kind, std::string name, std::string message) {
  const SourceLine line = line_of(program_, site);
  findings_.try_emplace({line.path, line.number, kind, name},
                        Finding{.file = std::string(line.path),
                                .line = line.number,
                                .kind = kind,
                                .function = site.function,
                                .names = {name},
                                .message = std::move(message)});
}

void Findings::add_to_list(const Site& site, Finding::Kind kind, const std::string& name,
                           const std::string& message) {
  lists_[{site, kind, message}].insert(name);
}

void Findings::add_unjudged(const Site& loop) {
  unjudged_.insert(text_of(program_, loop));
}

std::vector<Finding> Findings::sorted() const {
  std::vector<Finding> all;
  all.reserve(findings_.size() + lists_.size());
  for (const auto& [key, finding] : findings_) {
    all.push_back(finding);
  }
  for (const auto& [key, names] : lists_) {
    const auto& [site, kind, message] = key;
    const SourceLine line = line_of(program_, site);
    all.push_back({.file = std::string(line.path),
                   .line = line.number,
                   .kind = kind,
                   .function = site.function,
                   .names = {names.begin(), names.end()},
                   .message = message + ": " + joined(names, ", ")});
  }
  sort_stably(all, [](const Finding& each) { return std::pair(each.file, each.line); });
  return all;
}

PortCheck check_port(const Program& program) {
  Outlines outlines(program);
  Overlaps overlaps(outlines);
  PortCheck result{.gaps = program.gaps};
  Findings findings(program);
  std::set<std::string> outdated;
  for (Index index = 0; index < program.functions.size(); ++index) {
    const ProgramFunction& function = program.functions[index];
    if (function.body.regions.empty()) {
      continue;
    }
    result.directive_count += function.body.regions.size();
    if (const std::unique_ptr<History> history =
            replay(outlines, index, Following::callees_in_loops)) {
      check_parallel_loops({.program = program, .history = *history, .overlaps = overlaps},
                           findings);
    } else if (function.file != none) {
      outdated.insert(program.files[function.file].source);
    }
  }
  MappingCheck mappings(program, findings);
  for (const Index start :
       has_device_directives(program) ? find_starts(program) : std::vector<Index>()) {
    if (mappings.has_been_through(start)) {
      continue;
    }
    if (const std::unique_ptr<History> history = replay(outlines, start, Following::all_callees)) {
      mappings.go_through(*history);
    }
  }
  mappings.finish(result.gaps);
  if (!outdated.empty()) {
    result.gaps.push_back("these sources' summaries are too old to check; compile them again: " +
                          some_of(outdated));
  }
  if (!findings.unjudged_loops().empty()) {
    result.gaps.push_back("whether their iterations conflict is not known for the loops at " +
                          some_of(findings.unjudged_loops()));
  }
  result.findings = findings.sorted();
  return result;
}

}  // namespace limn::summary::loops
