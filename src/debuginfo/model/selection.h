#pragma once

#include <span>
#include <string>
#include <vector>

#include "debuginfo/model/model.h"
#include "debuginfo/model/path_map.h"

namespace limn::debuginfo {

// Which part of a program is wanted, and how its paths are to be spelled.
struct Selection {
  std::vector<std::string> functions;  // All of them if empty.
  PathMap paths;

  // For the names in frames, which have no parameters, so overloads are not told apart.
  static Selection of_frames(std::span<const std::string> names);

  // A name selects a function with or without its outer scopes and its template arguments.
  bool wants(std::string_view name, std::string_view linkage_name = "") const;

  // Throws `Error` for a name that selects none of `all`, and suggests what was meant.
  void check_against(
      std::span<const Function> all, std::string_view path,
      std::string_view cure = " of its own; if it was inlined, name its caller") const;
};

// Adds one for each name in the instructions' frames, so also for those that are only inlined.
void list_function_names(const Kernel& kernel, std::vector<Function>& functions);

// Finds the function that an address is in.
class FunctionFinder {
 public:
  explicit FunctionFinder(const Kernel& kernel);

  // Returns null if the kernel lists none there. The second form lowers `limit` to an address up to
  // which the answer stays the same.
  const Function* find(const Place& place) const;
  const Function* find(const Place& place, Address& limit) const;

 private:
  const Function* find_exactly(const Place& place, Address& limit) const;

  std::vector<std::pair<CodeRange, const Function*>> ranges_;
};

// Applies the selection to what was read from the JSON file at `path`.
void apply_selection(const Selection& selection, std::string_view path, Document& document);

}  // namespace limn::debuginfo
