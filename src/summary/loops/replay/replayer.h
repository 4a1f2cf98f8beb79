#pragma once

#include "summary/loops/replay/memory.h"

namespace limn::summary::loops {

// Makes a history. `history.h` says what a replay is.
class Replayer {
 public:
  Replayer(Outlines& outlines, History& history, Following following);

  void replay(const ParsedOutline& outline);

 private:
  // A way that has jumped, and waits for its label.
  struct Jump {
    int64_t label = 0;
    State state;
    Site site;
    Time time = 0;
  };

  // One call of a function.
  struct Frame {
    Index function = none;
    const ParsedOutline* outline = nullptr;
    Time start = 0;
    std::vector<const Path*> slots;
    std::unordered_map<Index, const Path*> variables;
    const Path* result = nullptr;
    std::vector<Jump> jumps;
    std::map<int64_t, Time> passed_labels;
  };

  // In statements.cpp. A node whose value is not `wanted` stands as a statement.
  Value run(const Node& node, bool is_wanted = true);
  Value run_statement(const Node& node, bool is_wanted);
  Value run_block(const Node& block, bool is_wanted);
  Value run_choice(const Node& choice, bool is_wanted);
  void run_jump(const Node& jump);
  void run_label(const Node& label);
  void run_cleanup(const Node& node);
  void run_directive(const Node& node);
  Site site_in_body(Index function, uint32_t line) const;
  void enter_scope(const Polynomial& truth);
  void merge(State other);
  void merge_sure_writes(const State& other, const Scope* common);

  // In loops.cpp.
  struct Induction {
    const Path* path = nullptr;
    Value first;
    Value second;
  };
  void run_loop(const Node& node);
  Changes rehearse(std::initializer_list<const Node*> nodes);
  std::vector<Induction> find_inductions(const Changes& by_step, const Changes& by_body,
                                         Time start);
  std::optional<Value> after_iterations(const Induction& induction, const Polynomial& count);
  void start_inductions(const Node& step, std::vector<Induction> inductions, LoopRun& loop);
  bool compares_index(const Node& test, const LoopRun& loop);
  bool starts_index(const LoopRun& loop);
  void enter_loop(const Node& condition, LoopRun& loop);
  void leave_loop(LoopRun& loop, State before);

  // In values.cpp.
  Value evaluate(const Node& node);
  Value evaluate_arithmetic(const Node& node);
  Value combine(Op op, const Value& left, const Value& right);
  Value evaluate_logic(const Node& node);
  Value compare(Op op, const Value& left, const Value& right);
  Value evaluate_opaque(const Node& node);
  Polynomial number_of(const Value& value);
  bool is_not_negative(const Value& value) const;
  Polynomial truth_of(const Value& value);

  // In accesses.cpp.
  Value load(const Place& place, int64_t kind);
  Value respelled(Value pointer, const Place& holder, const Cell* cell, int64_t kind);
  Value assign(const Node& node, bool is_wanted);
  void store(const Place& place, Value value, bool is_wanted = false);
  void add_sure_write(SureWrite write);
  Index find_cover(const Path* path) const;

  // In places.cpp.
  Place locate(const Node& node);
  Place locate_variable(int64_t slot);
  const Path* add_root(Index variable, Time birth);
  const Path* root_of_variable(Index index);
  Place target_of(const Value& pointer);
  Place member_of(const Place& place, std::string_view name, int64_t offset = 0);
  Place locate_element(const Node& node);
  Place element_of(const Place& array, Indexing indexing);
  Polynomial evaluate_index(const Node& node, std::vector<Spelled>& terms);
  Place locate_shaped(const Node& node);
  Place locate_described(const Node& node);
  Place packed(Place array);

  // In calls.cpp.
  Value call(const Node& node);
  std::optional<std::string_view> reason_to_skip(Index callee, const ParsedOutline* outline);
  Index innermost_own_loop() const;
  Index host_array_named(const Function& function, std::string_view word) const;
  Value run_callee(Index callee, const ParsedOutline& outline, std::vector<Value> arguments);
  Frame& enter_frame(Index function, const ParsedOutline& outline);
  void skip_callee(Index callee, std::span<const Value> arguments);
  void run_unknown(const Node& node);
  void lose(std::span<const Value> arguments, bool reaches_statics = true);
  void guess(const Value& argument, bool reads, bool writes);
  void note_arguments(Index callee, const ParsedOutline* outline, std::span<const Value> arguments);

  // In libraries.cpp. They return nothing if they do not know the callee.
  std::optional<Value> call_known(Index callee, std::string_view name,
                                  std::span<const Value> arguments);
  bool is_modelled(Index callee) const;
  Value call_library(Index callee, std::span<const Value> arguments);
  std::optional<Value> call_mathematics(std::string_view name, std::span<const Value> arguments);
  std::optional<Value> call_container(Index callee, std::span<const Value> arguments);
  std::optional<Value> call_iterator(std::string_view name, std::span<const Value> arguments);

  // These return null while events are not recorded.
  Event* add_event(Event::Kind kind, Index subject = none, std::string_view what = "");
  Event* add_access(Event::Kind kind, const Place& place);

  Frame& frame() { return frames_.back(); }
  const Outline& tables() { return program_.functions[frame().function].body.outline; }
  Polynomial new_symbol() { return history_.symbols.add(memory_.now()); }

  const Program& program_;
  Outlines& outlines_;
  History& history_;
  Following following_;
  Memory memory_;
  State state_;
  std::deque<Frame> frames_;
  std::unordered_map<Index, const Path*> outer_variables_;                  // Those of no frame.
  std::map<std::pair<Index, std::string_view>, const Path*> shared_slots_;  // By host and word.
  std::deque<Shape> shapes_;
  std::deque<SureWrite> sure_writes_;
  Site site_;
  std::vector<Index> open_loops_;
  Index directive_ = none;
  size_t depth_ = 0;
  std::vector<Index> declared_;  // The variables that have been declared since a loop last started.
  size_t branch_depth_ = 0;      // Within the innermost loop.
  size_t work_ = 0;              // The nodes that have been run since a limit last started.
  Index last_hindrance_ = none;  // The last event that decides the loops around it.

  // A *rehearsal* finds what a loop changes. It records no events, and takes both ways of a branch.
  Changes* rehearsal_ = nullptr;
  bool is_muted_ = false;
  const Node* loop_test_ = nullptr;  // That of the loop which was entered last.
};

}  // namespace limn::summary::loops
