#pragma once

#include <optional>
#include <tuple>
#include <utility>

#include "shared/unit_builder.h"

namespace limn::summary {

// How deep a plugin follows statements and expressions within each other.
constexpr size_t max_nesting = 2000;

// The memory that an expression may name.
struct Place {
  struct Target {
    Index variable = none;
    uint8_t depth = 0;
    Index members = none;
  };

  std::vector<Target> targets;
  Handle temporary = nullptr;  // A compiler's own variable, which stands for what it was given.
  Index member = none;         // The last that was named, if it has no targets to keep that.
};

// Returns whether two of a body's lines are in one file.
inline bool are_in_one_file(uint32_t left, uint32_t right) {
  return left >> line_bits == right >> line_bits;
}

Value constant_value(std::string text);
Value function_value(Index function);

// The result of an operation on both.
Value combined(Value left, const Value& right);

// What is left of it in a type that holds no pointers.
Value as_number(Value value);

bool has_pointers(const Value& value);

Place joined(Place left, const Place& right);
Place dereference(const Value& pointer);

// Gathers what a function does, as a plugin walks it in the order of evaluation.
class BodyBuilder {
 public:
  // With no function, it is for the initial values of static variables, and keeps no accesses.
  BodyBuilder(UnitBuilder& unit, Index function);

  // What follows is on this line. Returns the line before.
  uint32_t move_to(uint32_t line) { return std::exchange(line_, line != 0 ? line : line_); }
  uint32_t line() const { return line_; }

  // Returns the body's number for a line of a file that is included in the function; 0 if it has
  // none left.
  uint32_t included_line(const std::string& path, uint32_t number);

  // Returns the file that one of the body's lines is in, and the line's number there.
  std::pair<std::string, uint32_t> source_of(uint32_t line) const;

  // Returns false if the nesting is too deep, and then `leave` is not to be called.
  bool enter();
  void leave() { --nesting_; }

  void add_parameter(Index variable) { body_.parameters.push_back(variable); }
  void mark_as_entry() { unit_.function(function_).attributes.add(Attribute::entry); }
  void use_module(const std::string& name);

  // What the variable's name stands for.
  Place place_of(Index variable);

  // These leave their argument as it is if the member is none.
  Place member_of(Place place, Index member);
  Value narrowed(Value pointer, Index member);

  // Returns the result of arithmetic on a pointer, which may lead to other members.
  Value shifted(Value pointer);

  // Returns where the pointers in the place lead, without reading them.
  Place target_of(Place place) const;

  Value load(const Place& place, bool holds_pointers);
  void store(const Place& place, const Value& value);

  // These note the address as taken, or do not.
  Value take_address(const Place& place, bool holds_pointers = false);
  Value refer_to(const Place& place);

  // Gives a variable its first value, or a reference its target.
  void initialize(Index variable, const Value& value);

  // A list in braces is a constant for as long as its elements are.
  void add_element(std::optional<Value>& list, const Value& element);
  void bind(const Place& place, const Value& value);
  void access(const Place& place, Access::Kind kind);

  // Gives its result, which is derived from all its arguments.
  Value add_call(Call call, bool returns_pointers = false);

  // Returns its index.
  size_t add_allocation(Allocation::Kind kind, Index variable);
  Allocation& allocation(size_t index) { return body_.allocations[index]; }
  bool has_allocation_on_line() const {
    return !body_.allocations.empty() && body_.allocations.back().line == line_;
  }

  // What the function returns.
  Place result();

  // `va_start` and `va_copy`, by the name of the built-in and with the lists' addresses.
  void start_argument_list(std::string_view builtin, const std::vector<Value>& arguments);

  // An object that has no name, and in which pointers are followed.
  Place add_object();

  // The pointers in the value are followed no further, as when they become numbers.
  void lose(const Value& value);
  Value unknown_pointer();

  // Loses the pointers that are in the place, as in a union that is used as a number. It may then
  // hold unknown ones.
  void lose_contents(const Place& place);

  // A place that loses the pointers which are stored in it, and gives unknown ones.
  Place unknown_holder();

  // How much has been gathered.
  struct Mark {
    size_t accesses = 0;
    size_t calls = 0;
    size_t allocations = 0;
  };

  Mark mark() const {
    return {body_.accesses.size(), body_.calls.size(), body_.allocations.size()};
  }

  // Before the last things that are on this line or below it.
  Mark mark_before(uint32_t line) const;

  // Says that what has been gathered is no part of a coming loop, though it may have its line.
  void end_statement() { statement_end_ = mark(); }

  // What has come since `header` sets the loop up, and counts as a part of it. The outline knows
  // loops and regions by the compiler's `node`.
  void open_loop(Handle node, Mark header);
  void open_loop(Handle node) { open_loop(node, mark()); }
  void open_array_statement(Handle node);
  bool is_in_array_statement() const { return loop_ != none && loop().is_array_statement; }
  const Loop& loop() const { return body_.loops[loop_]; }
  void close_loop(uint32_t last_line = 0);

  // A directive within one of the same line is a part of it, as the `for` of `parallel for`.
  void open_region(Handle node, bool is_acc, const std::string& directive);
  void close_region();
  uint32_t region_line() const { return body_.regions[open_regions_.back().index].line; }

  // Adds to what the function has, since its initializers may come in several parts.
  void finish() &&;

 private:
  struct OpenRegion {
    size_t index = 0;
    size_t parts = 1;
  };

  void note_line();
  void add_access(Place::Target target, Access::Kind kind);
  Place::Target deeper(Place::Target target) const;
  Index elsewhere();

  // Makes an object of a temporary, as code that gets its address needs.
  Place materialize(const Place& place);
  std::string constant_text(const Value& value);

  UnitBuilder& unit_;
  Index function_;
  Body body_;
  uint32_t line_ = 0;
  size_t nesting_ = 0;
  Index loop_ = none;
  std::vector<OpenRegion> open_regions_;
  std::set<uint32_t> lines_;
  std::set<std::tuple<uint32_t, Index, Access::Kind, uint8_t, Index, Index>> accesses_;
  std::unordered_map<Handle, Value> temporaries_;
  std::unordered_map<Handle, Place> materialized_;
  Index elsewhere_ = none;
  Index nameless_ = none;  // It stands for all the objects that no variable leads to.
  Mark statement_end_;
};

// Keeps a builder on a line, and one level deeper, for as long as it lives.
class Nested {
 public:
  Nested(BodyBuilder& body, uint32_t line)
      : body_(body), has_entered_(body.enter()), outer_line_(body.move_to(line)) {}
  ~Nested();
  Nested(const Nested&) = delete;
  Nested& operator=(const Nested&) = delete;

  bool is_too_deep() const { return !has_entered_; }

 private:
  BodyBuilder& body_;
  bool has_entered_;
  uint32_t outer_line_;
};

}  // namespace limn::summary
