#pragma once

#include "gcc/entities.h"
#include "shared/outline_builder.h"

namespace limn::summary::gcc {

// Returns the value of a variable that is a constant number, or else null.
inline tree fixed_number_of(tree node) {
  tree initial = VAR_P(node) && TREE_READONLY(node) ? DECL_INITIAL(node) : nullptr;
  const bool is_number =
      initial != nullptr && (TREE_CODE(initial) == INTEGER_CST || TREE_CODE(initial) == REAL_CST);
  return is_number ? initial : nullptr;
}

// Turns one function's GENERIC trees into its outline. Each `add_` method writes exactly one node.
class Outliner {
 public:
  Outliner(Entities& entities, Index index, tree function);

  Outline outline() &&;

 private:
  using Node = OutlineBuilder::Node;
  using Writer = OutlineBuilder::Writer;

  // In outline.cpp: statements.
  void add(tree node);
  void add_here(tree node);
  void add_all(Op op, std::initializer_list<tree> parts);
  void add_statements(const std::vector<tree>& statements);
  bool add_if_statement(tree node);
  void add_scope(tree scope);
  void add_declaration(tree decl);
  void add_jump(tree node);
  void add_switch(tree node);
  void add_return(tree value);
  void add_loop(tree node, tree condition, tree body, tree step);
  void add_do_loop(tree node);
  void add_shared_slots();
  void add_renamed_variables();

  // In values.cpp.
  void add_value(tree node);
  bool add_if_arithmetic(tree node);
  void add_integer(tree constant, bool is_signed);
  void add_summand(tree node);
  void add_conversion(tree node);
  void add_comparison(tree node);
  void add_compared(tree node);
  void add_choice(tree node);
  void add_opaque(tree node);
  void add_saved(tree node);
  void add_update(tree node);
  void add_assignment(const Writer& place, tree type, tree value);
  void add_initialization(const Writer& place, tree type, tree constructor);
  void add_load(tree node);
  int64_t kind_of(tree type) const;

  // In places.cpp.
  void add_place(tree node);
  void add_variable(tree decl);
  void add_temporary_object(tree node);
  void add_member(tree field, const Writer& object);
  void add_element(tree node);
  void add_pointer_sum(tree node);
  void add_shaped(const Writer& place, tree type);
  void add_size(tree type);
  void add_each_element(const Writer& place, tree type, Op access);
  void add_access(const Writer& place, tree type, Op access);

  // In descriptors.cpp: Fortran's arrays whose bounds are kept beside them.
  bool add_if_description(tree node);
  bool add_if_described_data(tree node);
  void add_bound(const Writer& descriptor, const std::string& name);
  void add_described_array(const Writer& descriptor, tree type);
  void add_packed(tree pointer);
  void add_each_described(const Writer& descriptor, tree type, Op access);

  // In fortran_loops.cpp.
  void add_endless_loop(tree loop);

  // In callees.cpp.
  void add_call(tree node);
  bool add_if_builtin(tree node, tree callee, const std::vector<tree>& arguments);
  void add_intrinsic(tree callee, const std::vector<tree>& arguments);
  bool add_if_io_parameter(tree assignment);
  void add_pointed_to(tree pointer, Op access);
  OutlineBuilder::Bytes bytes_at(tree pointer);

  // In clauses.cpp.
  bool add_if_directive(tree node);
  void add_clause(tree clause);
  void add_directive_loop(tree directive, int level);
  void add_atomic(tree node);

  Entities& entities_;
  OutlineBuilder out_;
  tree function_;
  std::string path_;
  int64_t return_label_;
  LoopExits exits_;
  std::unordered_set<tree> evaluated_;    // Nodes that a tree may have several times.
  std::vector<tree> shared_;              // Temporaries that a host shares with what it contains.
  std::map<int64_t, tree> used_globals_;  // By slot.
};

}  // namespace limn::summary::gcc
