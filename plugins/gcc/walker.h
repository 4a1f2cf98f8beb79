#pragma once

#include "gcc/entities.h"
#include "gcc/fortran_bounds.h"

namespace limn::summary::gcc {

// Goes through the GENERIC trees of one function, or of a static variable's initial value.
class Walker {
 public:
  Walker(Entities& entities, Index function);
  virtual ~Walker() = default;
  Walker(const Walker&) = delete;
  Walker& operator=(const Walker&) = delete;

  void walk_function(tree function);
  void walk_initial_value(Index variable, tree value);

  BodyBuilder& body() { return body_; }

 protected:
  Value evaluate(tree node);
  Place locate(tree node);
  uint32_t line_of(tree node);
  Entities& entities() { return entities_; }
  tree function() const { return function_; }
  const Definitions& definitions() const { return definitions_; }

  // The arguments of a CALL_EXPR, or of C++'s AGGR_INIT_EXPR.
  static std::vector<tree> arguments_of(tree call);
  static tree callee_of(tree call);

  // Goes through the statements that the function has had moved into `part`.
  void walk_part(tree part);

  // The function's own parameter that a part's variable stands for; any other is itself.
  tree parameter_behind(tree decl) const;

  // Returns the place of an object that is read or written with all its members.
  Place locate_whole(tree node);

  // These are C's and C++'s.
  virtual Value evaluate_choice(tree node);
  virtual void end_function() {}
  virtual Place locate_component(tree node);
  virtual Place locate_variable(tree decl);
  virtual Value read(tree node);
  virtual Value take_address(tree object);
  virtual Value follow_conversion(tree conversion, Value value);
  virtual Value assign(tree node);
  virtual Value call(tree node);
  virtual Value walk_statements(tree list);
  virtual void walk_endless_loop(tree loop) {
    walk_loop(loop, nullptr, nullptr, LOOP_EXPR_BODY(loop));
  }
  virtual void close_loop() { body_.close_loop(); }
  virtual uint32_t line_of_directive_loop(tree condition, uint32_t /*outer_line*/) {
    return line_of(condition);
  }
  virtual uint32_t line_of_directive(tree /*directive*/, std::string_view /*name*/) { return 0; }

  // In directives.cpp. They return whether it was OpenMP's or OpenACC's.
  bool walk_directive(tree node);
  bool add_runtime_directive(std::string_view function);

 private:
  Value evaluate_node(tree node);
  Value evaluate_once(tree node);
  Value evaluate_operands(tree node);
  Value evaluate_list(tree constructor);
  Value follow_arithmetic(tree node, Value value);
  void note_definition(tree assignment);
  void read_bounds_again(tree expression);
  Value evaluate_all(const std::vector<tree>& nodes);
  std::optional<Value> pass_support_call(tree call, tree callee);
  Value construct_elements(tree initializer);
  void add_variant_calls(tree callee, const Call& call);
  Value update(tree object);
  void declare(tree decl);
  void walk_cleanup(tree owner, tree cleanup, tree variable);
  void walk_do_loop(tree loop);
  void walk_loop(tree loop, tree condition, tree step, tree body);
  void walk_assembly(tree statement);
  void walk_clauses(tree clauses);
  void walk_directive_loops(tree directive);
  std::vector<Argument> evaluate_arguments(tree call, tree callee);

  Entities& entities_;
  BodyBuilder body_;
  Index index_;  // The function's.
  tree function_ = nullptr;
  std::string path_;
  std::optional<BodyBuilder::Mark> loop_header_;  // Of the `for` that comes next.
  bool keeps_line_ = false;
  bool skips_system_code_ = false;
  bool continues_directive_ = false;  // The next directive is a part of a combined one.
  Definitions definitions_;
  std::unordered_map<tree, Value> evaluated_;  // Nodes that a tree may have several times.
};

}  // namespace limn::summary::gcc
