#pragma once

#include <deque>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "summary/records/record.h"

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

  // These return none if it has not been added.
  Index find_variable(Handle handle) const;
  Index find_function(Handle handle) const;
  bool has_function(Handle handle) const { return find_function(handle) != none; }

  // The index in its function's body of the loop or the region that a compiler's node became.
  void name_part(Handle handle, Index index) { part_indexes_[handle] = index; }
  Index find_part(Handle handle) const;

  // The next `add_variable` of the handle makes another.
  void forget_variable(Handle handle) { variable_indexes_.erase(handle); }

  // One that the source does not have. Merging follows pointers through it, and then drops it.
  Index add_hidden_variable(Index function);

  // The function that stands for all that C++ does before `main`. It is left out while it is empty.
  Index add_initializers_function();

  Variable& variable(Index index) { return variables_[index]; }
  Function& function(Index index) { return functions_[index]; }

  // A member may have a handle by which it is found again.
  Index add_member(Member member, Handle handle = nullptr);
  Index find_member(Handle handle) const;

  // Returns the member path that ends with this step.
  Index add_step(MemberStep step);
  const MemberStep& step(Index index) const { return unit_.steps[index]; }

  Index add_path(const std::string& path);
  std::string path(Index index) const { return index != none ? unit_.paths[index] : ""; }
  void add_type(DataType type);
  void add_module(const std::string& name);
  void add_initializer(Assignment assignment);
  void add_overrider(Index base, Index overrider);

  // Notes that the unit refers to this linkage name, if it is one, in a way that it does not list.
  void add_unlisted(std::string symbol);

  // Does that for each word of some assembly.
  void add_assembly(std::string_view text);

  // Notes that the compiler counts the function as used. If the summary ends up with no use of it,
  // it has missed one.
  void expect_use(Index function) { expected_uses_.push_back(function); }

  Unit finish() &&;

 private:
  void add_missed_uses();

  Unit unit_;
  std::deque<Variable> variables_;
  std::deque<Function> functions_;
  std::unordered_map<Handle, Index> variable_indexes_;
  std::unordered_map<Handle, Index> function_indexes_;
  std::unordered_map<Handle, Index> part_indexes_;
  std::unordered_map<Handle, Index> member_indexes_;
  std::map<std::tuple<Index, Index, uint8_t>, Index> step_indexes_;
  std::map<std::string, Index, std::less<>> path_indexes_;
  std::set<std::string> unlisted_;
  std::vector<Index> expected_uses_;
};

Member whole_member(std::string type, bool holds_pointers);
Member base_member(std::string type, bool holds_pointers);

// Among members, a structure without a name is told from others by its first members' names, as in
// `struct (unnamed){x,y}`.
bool is_unnamed_structure(std::string_view type);
std::string with_member_names(std::string type, const std::vector<std::string>& names);

// Constants are spelled alike for all compilers. Long ones end in `...`.
std::string float_text(double number, bool is_single);
std::string string_text(std::string_view bytes);
std::string shortened(std::string text);

// Whether a C or C++ function of this name is no more than a hint or a part of the language.
bool is_language_support(std::string_view name);

}  // namespace limn::summary
