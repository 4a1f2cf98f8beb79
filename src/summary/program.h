#pragma once

#include <string_view>

#include "summary/records/record.h"

// The units of a program, merged. Every index is now into the program's own tables.
namespace limn::summary {

struct File {
  std::string name;  // The object's.
  std::string source;
  std::string library;
  std::string compiler;
  Language language = Language::c;
  std::vector<std::string> modules;
  uint32_t version = 0;  // Its record's.

  bool is_outdated() const { return version == 1; }
  bool lacks_members() const { return version < 3; }
};

// Where an entity is in the JSON.
struct Listed {
  Index file = none;  // None if no summary defines it.
  std::string key;
};

// NOLINTBEGIN(misc-multiple-inheritance): both bases are plain data.
struct ProgramVariable : Variable, Listed {};

struct ProgramFunction : Function, Listed {
  std::vector<Index> locals;  // Without the parameters.

  bool has_summary() const { return has(Attribute::defined) && !has(Attribute::alias); }
  bool is_of_cxx_library() const {
    return has(Attribute::system) && linkage_name.starts_with("_Z");
  }
};
// NOLINTEND(misc-multiple-inheritance)

struct SourceLine {
  std::string_view path;
  uint32_t number = 0;
};

// After `merge`, an access has the depth 1 if it is through a pointer that the source follows, and
// else 0. A direct call's candidates are what a callee without a summary may call back.
struct Program {
  std::vector<File> files;
  std::vector<std::string> paths;
  std::vector<DataType> types;
  std::vector<Member> members;
  std::vector<MemberStep> steps;
  std::vector<ProgramVariable> variables;
  std::vector<ProgramFunction> functions;
  std::vector<Assignment> initializers;
  std::vector<std::string> gaps;          // What is known to be missing from it.
  std::vector<std::string> unsummarized;  // Sources that are linked in, but have no record.

  std::string_view path_of(const Entity& entity) const {
    return entity.path != none ? std::string_view(paths[entity.path]) : "";
  }

  // Returns the file and the number of one of the lines in a function's body.
  SourceLine source_line(const Function& function, uint32_t line) const;

  // With its module, its Fortran host or its function before it.
  std::string full_name_of(const Entity& entity) const;

  bool is_fortran(const Listed& entity) const {
    return entity.file != none && files[entity.file].language == Language::fortran;
  }

  // Returns whether the access changes the variable, as opposed to what a plain pointer points to.
  bool modifies(const Access& access) const;

  // Returns whether a function reaches it without a parameter, though it is not its own.
  bool is_nonlocal(Index variable, Index function) const;

  // Returns whether it is a call of a pure virtual method or a deferred binding, which it never
  // reaches.
  bool names_abstract(const Call& call) const {
    return call.kind == Call::Kind::is_virtual && functions[call.callee].has(Attribute::abstract);
  }

  // Returns whether they share bytes of a common block or an equivalence.
  bool overlap(Index left, Index right) const;
};

// Returns whether `loop` is `outer` or within it. Everything is within no loop.
bool is_within(const Body& body, Index loop, Index outer);

// Each function that the call may reach.
template <typename Visit>
void for_each_target(const Call& call, Visit visit) {
  if (call.kind == Call::Kind::direct) {
    visit(call.callee);
  }
  for (const Index candidate : call.candidates) {
    visit(candidate);
  }
}

// Each function that may get the call's arguments, and `none` if there may be others.
template <typename Visit>
void for_each_callee(const Call& call, Visit visit) {
  if (call.kind == Call::Kind::direct) {
    visit(call.callee);
    return;
  }
  for (const Index candidate : call.candidates) {
    visit(candidate);
  }
  if (call.kind == Call::Kind::pointer || call.candidates.empty()) {
    visit(none);
  }
}

// Returns the method and all that override it, directly or not, in the order of their indexes.
std::vector<Index> with_overriders(const Program& program, Index method);

// For each function, those that may call it, once each and in order.
std::vector<std::vector<Index>> list_callers(const Program& program);

std::string_view name_of(Language language);
std::string_view name_of(Allocation::Kind kind);
std::string_view name_of(Member::Kind kind);

// In the JSON. Those that are not shown have none.
std::string_view name_of(Attribute attribute);
constexpr size_t attribute_count = static_cast<size_t>(Attribute::thread_private) + 1;

}  // namespace limn::summary
