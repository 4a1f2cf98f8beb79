#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

// What a compiler says about one translation unit. The plugins are built from this as C++17.
//
// Memory is known only by the variable that leads to it. A *depth* counts the pointers on the way:
// 0 is the variable itself or a part of it, 1 what it points to, and so on. `deepest` also
// stands for anything further. A *member path* narrows that down, by naming the members that are
// passed at each depth. Where it names none, any part of the object may be meant.
namespace limn::summary {

// How deep functions may be within each other.
constexpr size_t most_hosts = 256;

using Index = uint32_t;
constexpr Index none = UINT32_MAX;

constexpr uint8_t deepest = 4;

// The numbers of all these enumerations are stored.
enum class Language : uint8_t { c, cxx, fortran };

enum class Linkage : uint8_t { local, internal, weak, external };

enum class Attribute : uint8_t {
  // PASO's.
  address_taken,
  alias,
  assigned,
  called,
  can_recompile,
  common,
  constant,
  never_changed,
  dummy,
  external,
  fortran_pointer,
  file_global,
  from_library,
  global_init,
  has_info,
  declared_inline,
  inlineable,
  in_module,
  intrinsic,
  main,
  not_called,
  acc,
  omp,
  // Limn's own.
  on_device,
  saved,  // It has static storage.
  system,
  is_virtual,
  abstract,
  reference,  // Its name stands for what it points to.
  partial,
  escapes,  // A pointer to it, or one that it holds, gets where it is not followed.
  at_exit,
  // These are not shown.
  defined,
  hidden,  // The compiler has added it.
  plain_pointer,
  never_inlined,
  method,  // Its first parameter is `this`.
  constructor,
  // These are shown too.
  exported,        // The dynamic linker can find it.
  unlisted,        // The program refers to it in some way that the summary does not list.
  kept,            // An object of the C++ library has a virtual method that calls it.
  builtin,         // The program defines it, but a compiler knows its name as a library function's.
  entry,           // It shares its statements with other entries of a Fortran procedure.
  thread_private,  // Each thread has its own: it is `threadprivate` or `thread_local`.
};

struct Attributes {
  uint64_t bits = 0;

  bool has(Attribute attribute) const { return (bits & mask_of(attribute)) != 0; }
  void add(Attribute attribute, bool is_so = true) { bits |= is_so ? mask_of(attribute) : 0; }
  void remove(Attribute attribute) { bits &= ~mask_of(attribute); }

 private:
  static uint64_t mask_of(Attribute attribute) {
    return uint64_t{1} << static_cast<uint8_t>(attribute);
  }
};

// A member of a structure, a union, a class or a derived type.
struct Member {
  // A `whole` stands for all of its owner, as when that is copied or is cast to another type.
  enum class Kind : uint8_t { plain, base, whole };

  std::string owner;  // The type that has it.
  std::string name;   // It is empty for an unnamed union, or for a base class.
  std::string type;
  std::vector<std::string> bounds;  // As a variable's.
  uint64_t size = 0;
  Kind kind = Kind::plain;
  bool is_in_union = false;
  bool holds_pointers = false;
  bool is_reference = false;  // Its name stands for what it points to, as a Fortran pointer's does.
  bool is_fortran = false;

  // From merging, and not stored: a pointer to it gets where it is not told from other members.
  bool escapes = false;
};

// A member path is known by the index of its last step, and `none` is the empty one.
struct MemberStep {
  Index before = none;
  Index member = none;  // None for arithmetic on a pointer, which may leave the member before.
  uint8_t depth = 0;
};

// A variable that a value comes from.
struct Source {
  Index variable = none;
  bool is_pointer = false;
  uint8_t depth = 0;     // The depth of what the value points to; 0 for the variable's own address.
  Index members = none;  // The member path of what it points to.
};

struct Value {
  enum class Kind : uint8_t { expression, constant, variable, function };

  Kind kind = Kind::expression;
  std::string constant;
  std::vector<Source> sources;   // The kind `variable` has just one.
  std::vector<Index> functions;  // Those whose addresses it has.
};

struct Assignment {
  Index variable = none;
  uint8_t depth = 0;
  uint32_t line = 0;
  Value value;
  Index members = none;
};

struct Access {
  // A mention takes the address, or asks for an array's bounds.
  enum class Kind : uint8_t { read, write, mention };

  Index variable = none;
  Kind kind = Kind::read;
  uint8_t depth = 0;
  uint32_t line = 0;
  Index loop = none;  // The innermost.
  Index members = none;

  // Merging sets these. They are not stored.
  Index callee = none;   // It is this function's work, on an argument.
  Index pointer = none;  // It is made through this variable.
  bool is_certain = true;
  bool is_beyond = false;  // It is to what the last of its members, or else its variable, leads to.
  bool is_to_pointer = false;  // It is to a pointer on the way to the data, and not to the data.
};

struct Argument {
  Value value;
  // By the prototype.
  bool is_read_only = false;
  bool is_reference = false;
  bool leads_to_pointers = false;  // It is the address of something that holds some.
};

struct Call {
  enum class Kind : uint8_t { direct, is_virtual, pointer };

  Kind kind = Kind::direct;
  Index callee = none;  // None for a pointer.
  Value pointer;
  uint32_t line = 0;
  Index loop = none;
  Attributes attributes;
  std::vector<Argument> arguments;
  Index result = none;  // A hidden variable, if the result may hold pointers.

  // Merging sets these. They are not stored.
  std::vector<Index> candidates;  // What an indirect call may reach.
  bool is_by_library = false;     // A library makes it, with unknown arguments.
};

struct Loop {
  uint32_t line = 0;
  uint32_t last_line = 0;
  Index parent = none;
  bool is_array_statement = false;  // PASO does not count it as a loop.
};

struct Region {
  bool is_acc = false;
  std::string directive;
  uint32_t line = 0;
  uint32_t last_line = 0;
};

// Memory that the compiler takes from the heap, though the source has no call for it.
struct Allocation {
  enum class Kind : uint8_t { automatic_array, temporary, reallocation };

  Kind kind = Kind::temporary;
  Index variable = none;  // None for a temporary.
  uint32_t line = 0;
  Index loop = none;
};

// A line of a body is in its function's own file, or in one that is included there. The bits above
// these then count from 1 through the body's `included`.
constexpr uint32_t line_bits = 24;

// A line, and its innermost loop.
using Position = std::pair<uint32_t, Index>;

// A function's statements and expressions in their order, as `outline_format.h` describes them. The
// text is parsed only for a question about loops, and is empty in a record before version 3.
struct Outline {
  std::string text;
  std::vector<Index> variables;  // By slot; none for a compiler's own.
  std::vector<Index> functions;
};

struct Body {
  uint32_t size = 0;
  std::vector<Index> parameters;
  Index result = none;             // A hidden variable that is given the pointers which it returns.
  Index further_arguments = none;  // A hidden parameter for all that `...` stands for.
  std::vector<Call> calls;
  std::vector<Access> accesses;
  std::vector<Assignment> assignments;
  std::vector<Loop> loops;
  std::vector<Region> regions;
  std::vector<Allocation> allocations;
  std::vector<Index> included;  // Paths.
  std::vector<std::string> modules_used;
  Outline outline;

  // From merging, and not stored: the accesses through pointers whose targets are not all known.
  std::vector<Position> unfollowed;
  // From merging too: the accesses to members of what no variable leads to, such as a call's
  // result.
  std::vector<Access> nameless_accesses;
};

// What functions and variables have in common.
struct Entity {
  std::string name;          // The source's, with C++'s scopes.
  std::string linkage_name;  // Empty for a local variable.
  std::string alias_of;      // A linkage name.
  std::string module;
  std::string type;
  Index path = none;
  uint32_t line = 0;
  Index host = none;  // The function that it is in.
  Linkage linkage = Linkage::local;
  Attributes attributes;

  bool has(Attribute attribute) const { return attributes.has(attribute); }
};

struct Variable : Entity {
  std::string initial;      // The text of its default value.
  uint8_t reach = deepest;  // The greatest depth that its type has.
  // These place a member of a common block or an equivalence, whose linkage name is the block's.
  std::string block;
  uint64_t offset = 0;
  uint64_t size = 0;
  std::vector<std::string> bounds;  // For each dimension of a Fortran array: `1:9`, `0:n` or `:`.

  // That of what its name stands for.
  uint8_t own_depth() const {
    return has(Attribute::reference) || has(Attribute::fortran_pointer) ? 1 : 0;
  }

  // It stands for memory of which nothing is known.
  bool is_elsewhere() const { return has(Attribute::hidden) && has(Attribute::saved); }
};

struct Function : Entity {
  Body body;
  std::vector<Index> overriders;
  std::vector<Index> calls_back;  // The user's functions that one of a system header reaches.
};

struct DataType {
  std::string name;
  uint64_t size = 0;
  std::string structure;
};

struct Unit {
  Language language = Language::c;
  std::string compiler;
  std::vector<std::string> paths;  // The first is the main source.
  std::vector<DataType> types;
  std::vector<Member> members;  // All those of each structure that it has any of.
  std::vector<MemberStep> steps;
  std::vector<std::string> modules;
  std::vector<Variable> variables;
  std::vector<Function> functions;  // Also those that are only declared, if they are used.
  std::vector<Assignment> initializers;
  // The linkage names of what it refers to in ways that it does not list: in assembly, in the
  // functions of system headers, or in what the compiler works out itself.
  std::vector<std::string> unlisted_symbols;

  // From reading, and not stored: its record's version. The first leaves uses out unannounced, and
  // the second lacks members and the compiler's own allocations.
  uint32_t version = 0;
};

}  // namespace limn::summary
