#pragma once

#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include "summary/record.h"

namespace limn::summary {

// A compiler's own node for a declaration.
using Handle = const void*;

constexpr size_t longest_constant = 200;

// The tables of a unit, as a plugin fills them. References to entities stay valid.
class UnitBuilder {
 public:
  UnitBuilder(Language language, std::string compiler, const std::string& source);

  Language language() const { return unit_.language; }

  // The flag says that it is new, and is yet to be described.
  std::pair<Index, bool> add_variable(Handle handle);
  std::pair<Index, bool> add_function(Handle handle);

  // The next `add_variable` of the handle makes another.
  void forget_variable(Handle handle) { variable_indexes_.erase(handle); }

  // One that the source does not have. Merging follows pointers through it, and then drops it.
  Index add_hidden_variable(Index function);

  // The function that stands for all that C++ does before `main`. It is left out while it is empty.
  Index add_initializers_function();

  Variable& variable(Index index) { return variables_[index]; }
  Function& function(Index index) { return functions_[index]; }

  Index add_path(const std::string& path);
  std::string path(Index index) const { return index != none ? unit_.paths[index] : ""; }
  void add_type(DataType type);
  void add_module(const std::string& name);
  void add_initializer(Assignment assignment);
  void add_overrider(Index base, Index overrider);

  Unit finish() &&;

 private:
  Unit unit_;
  std::deque<Variable> variables_;
  std::deque<Function> functions_;
  std::unordered_map<Handle, Index> variable_indexes_;
  std::unordered_map<Handle, Index> function_indexes_;
  std::map<std::string, Index, std::less<>> path_indexes_;
};

// Constants are spelled alike for all compilers. Long ones end in `...`.
std::string float_text(double number, bool is_single);
std::string string_text(std::string_view bytes);
std::string shortened(std::string text);

// Whether a C or C++ function of this name is no more than a hint or a part of the language.
bool is_language_support(std::string_view name);

}  // namespace limn::summary
