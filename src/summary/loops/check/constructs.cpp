#include "summary/loops/check/constructs.h"

#include <algorithm>

#include "summary/link/library_names.h"

namespace limn::summary::loops {

bool is_compute_construct(const DirectiveRun& directive) {
  if (is_acc(directive)) {
    return directive.has_word("parallel") || directive.has_word("kernels") ||
           directive.has_word("serial");
  }
  return directive.has_word("target") && !directive.has_word("data") &&
         !directive.has_word("update");
}

bool starts_threads(const DirectiveRun& directive) {
  return directive.has_word("parallel") || directive.has_word("teams") ||
         directive.has_word("kernels");
}

bool shares_iterations(const History& history, const DirectiveRun& directive) {
  const auto has = [&](std::string_view clause) {
    return directive.find_clause(clause) != nullptr;
  };
  if (!has("collapse") || has("seq") || has("auto") || has("safelen")) {
    return false;
  }
  // In `kernels`, the compiler decides for itself unless it is told.
  const DirectiveRun* compute = find_around(history, directive.parent, is_compute_construct);
  return !is_acc(directive) || compute == nullptr || compute->has_word("parallel") ||
         (compute->has_word("kernels") && has("independent"));
}

// Fortran's clauses may name an array by its descriptor.
bool names_object(const Clause& clause, const Path* path) {
  if (clause.path == nullptr) {
    return false;
  }
  const Path* named = clause.path->object;
  const Path* own = path->object;
  if (own->storage != named->storage && own->storage->parent != nullptr &&
      own->storage->parent->step->name == ".data") {
    return own->storage->parent->parent == named;
  }
  if (own->storage != named->storage) {
    return own->storage->parent == named && path->last_target->step->is_reference;
  }
  return own->is_within(named) || named->is_within(own);
}

bool is_privatized(const History& history, Index directive, const Path* path) {
  const auto privatizes = [&](const DirectiveRun& each) {
    // One copy for a whole target region is still shared by its threads.
    return each.name != "omp target" &&
           std::ranges::any_of(each.clauses, [&](const Clause& clause) {
             return is_one_of(clause.name, {"private", "firstprivate", "lastprivate", "reduction",
                                            "in_reduction", "linear"}) &&
                    names_object(clause, path);
           });
  };
  return find_around(history, directive, privatizes) != nullptr;
}

const DirectiveRun* find_around(const History& history, Index directive,
                                const std::function<bool(const DirectiveRun&)>& test) {
  for (; directive != none; directive = history.directives[directive].parent) {
    if (test(history.directives[directive])) {
      return &history.directives[directive];
    }
  }
  return nullptr;
}

bool is_mapping(const Clause& clause) {
  return clause.path != nullptr && (clause.name.contains("copy") || clause.name == "create");
}

bool copies_in(const Clause& clause) {
  return clause.name.ends_with("copy") || clause.name.ends_with("copyin");
}

bool copies_out(const Clause& clause) {
  return clause.name.ends_with("copy") || clause.name.ends_with("copyout");
}

bool is_data_clause(const Clause& clause) {
  return is_mapping(clause) || clause.name == "present" || clause.name == "deviceptr";
}

bool moves_data(const Function& function) {
  return !function.has(Attribute::defined) &&
         std::ranges::any_of(Words{"copy", "create", "update", "map_data", "associate", "alloc"},
                             [&](std::string_view word) {
                               return (function.name.starts_with("acc_") ||
                                       function.name.starts_with("omp_target")) &&
                                      function.name.contains(word);
                             });
}

}  // namespace limn::summary::loops
