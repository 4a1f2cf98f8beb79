#pragma once

#include "gcc/walker.h"

namespace limn::summary::gcc {

// Sees through what gfortran has added to the source by the time that there are trees: the pointers
// and descriptors of arguments and arrays, the loops of array syntax, and the run-time library.
class FortranWalker final : public Walker {
 public:
  using Walker::Walker;

 protected:
  Place locate_variable(tree decl) override;
  Place locate_component(tree node) override;
  Value read(tree node) override;
  Value take_address(tree object) override;
  Value follow_conversion(tree conversion, Value value) override;
  Value evaluate_choice(tree node) override;
  void end_function() override;
  Value assign(tree node) override;
  Value call(tree node) override;
  Value walk_statements(tree list) override;
  void walk_endless_loop(tree loop) override;
  void close_loop() override;
  uint32_t line_of_directive_loop(tree condition, uint32_t outer_line) override;
  uint32_t line_of_directive(tree directive, std::string_view name) override;

 private:
  uint32_t first_line_within(tree node);
  Value associate(tree object, const Value& target);
  void set_io_parameter(tree field, const Value& value);
  std::optional<Value> pass_runtime_call(std::string_view name, const std::vector<tree>& arguments);
  void copy(tree to, tree source);
  void add_users_transfer(const std::vector<tree>& arguments);
  void walk_array_statement(tree loop);
  void walk_entries(tree master);
  void access_arguments(const Call& call);
  Index binding_called_by(tree address);
  bool is_associate_name(tree object);

  // Calls a search of the source with the line's file and number, and returns the line it finds.
  template <typename Search>
  uint32_t search_source(uint32_t line, Search search);

  // In fortran_allocations.cpp.
  void note_allocate(tree statement, tree next);
  void note_allocation(tree assignment);
  bool takes_over_result(tree object, tree value);
  void note_release(tree address);
  void add_statement_call(const std::string& name);
  Index owner_of(tree object);

  // The internal unit and the namelist of the coming `read` or `write`.
  Place io_buffer_;
  Place io_namelist_;

  uint32_t last_closed_line_ = 0;  // The first line of the loop that ended last.
  std::set<std::pair<uint32_t, Index>>
      statements_;  // The calls of `allocate` and the like, by line.
  tree allocate_statement_ = nullptr;
  std::unordered_map<tree, size_t> new_memory_;  // The allocations that temporaries point to.
  std::unordered_set<tree> shaped_arrays_;       // Those whose bounds may be worked out on entry.
};

// Notes which procedures a derived type's table binds, if the variable is such a table.
void add_bindings(Entities& entities, tree table);

}  // namespace limn::summary::gcc
