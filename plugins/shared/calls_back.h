#pragma once

#include <unordered_set>
#include <vector>

namespace limn::summary {

// The user's functions that one of a system header reaches by way of others: `std::sort` calls a
// comparison, and `std::make_unique` a constructor. A `Decl` is the same for all the declarations
// of a function, and `references_of` gives those that it calls or names.
template <typename Decl, typename ReferencesOf, typename IsUsers>
std::vector<Decl> find_calls_back(Decl function, ReferencesOf references_of, IsUsers is_users) {
  std::vector<Decl> found;
  std::unordered_set<Decl> seen = {function};
  std::vector<Decl> open = {function};
  while (!open.empty()) {
    const Decl next = open.back();
    open.pop_back();
    for (const Decl each : references_of(next)) {
      if (seen.insert(each).second) {
        (is_users(each) ? found : open).push_back(each);
      }
    }
  }
  return found;
}

}  // namespace limn::summary
