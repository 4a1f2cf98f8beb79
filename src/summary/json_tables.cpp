#include "summary/json_tables.h"

#include <algorithm>

namespace limn::summary {
namespace {

// A list is shared if both it and the list of its calls are longer than this.
constexpr size_t most_repeated = 16;

void add_caller(std::vector<Index>& callers, Index caller) {
  if (callers.empty() || callers.back() != caller) {
    callers.push_back(caller);
  }
}

}  // namespace

CandidateLists::CandidateLists(const Program& program)
    : by_function_(program.functions.size()), callers_(program.functions.size()) {
  find_lists(program);
  find_callers(program);
}

void CandidateLists::find_lists(const Program& program) {
  const auto is_less = [](const Call* left, const Call* right) {
    return left->candidates < right->candidates;
  };
  std::map<const Call*, std::vector<const Call*>, decltype(is_less)> alike;
  for (const Function& function : program.functions) {
    for (const Call& call : function.body.calls) {
      if (call.candidates.size() > most_repeated) {
        alike[&call].push_back(&call);
      }
    }
  }
  for (const auto& [first, calls] : alike) {
    if (calls.size() <= most_repeated) {
      continue;
    }
    for (const Call* call : calls) {
      by_call_[call] = lists_.size();
    }
    for (const Index function : first->candidates) {
      by_function_[function].push_back(lists_.size());
    }
    lists_.push_back({.functions = &first->candidates});
  }
}

void CandidateLists::find_callers(const Program& program) {
  for (Index caller = 0; caller < program.functions.size(); ++caller) {
    for (const Call& call : program.functions[caller].body.calls) {
      const Index list = list_of(call);
      if (list != none) {
        add_caller(lists_[list].callers, caller);
      } else {
        for_each_target(call, [&](Index target) { add_caller(callers_[target], caller); });
      }
      if (call.callee != none && (list != none || program.names_abstract(call))) {
        add_caller(callers_[call.callee], caller);
      }
    }
  }
}

Index CandidateLists::list_of(const Call& call) const {
  const auto found = by_call_.find(&call);
  return found != by_call_.end() ? found->second : none;
}

std::vector<Index> number_used_paths(const Program& program) {
  std::vector<Index> numbers(program.steps.size(), none);
  const auto mark = [&](const Access& access) {
    for (Index path = access.members; path != none && numbers[path] == none;
         path = program.steps[path].before) {
      numbers[path] = 0;
    }
  };
  for (const Function& function : program.functions) {
    std::ranges::for_each(function.body.accesses, mark);
    std::ranges::for_each(function.body.nameless_accesses, mark);
  }
  Index count = 0;
  for (Index& number : numbers) {
    number = number != none ? count++ : none;
  }
  return numbers;
}

}  // namespace limn::summary
