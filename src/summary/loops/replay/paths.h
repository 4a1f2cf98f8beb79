#pragma once

#include <deque>
#include <map>

#include "summary/loops/algebra/polynomial.h"
#include "summary/program.h"
#include "summary/records/outline_format.h"

// A *path* names memory: a variable, and the members, elements and pointers that lead on from it.
// Its *object* is the same without subscripts, and its *storage* is the start of its object, up to
// the last pointer. Paths with different storages are different memory, unless pointers overlap.
namespace limn::summary::loops {

// One subscript, or a range of them. It counts from 0.
struct Subscript {
  Polynomial first;
  Polynomial last;
  std::optional<Polynomial> extent;
  Polynomial lower_bound;            // What the source calls the first element.
  std::optional<Polynomial> stride;  // In elements, as the code that made it has it.
  bool may_overflow = false;         // It may rightly reach beyond its extent, into the next rows.

  auto operator<=>(const Subscript&) const = default;
};

struct Step {
  enum class Kind : uint8_t { root, member, target, element };

  Kind kind = Kind::root;

  std::string_view name;  // A member's.
  int64_t offset = 0;

  Time version = 0;  // When a target's pointer last changed.
  bool is_restricted = false;
  bool is_reference = false;
  bool is_fresh = false;  // The target was allocated then.

  std::vector<Subscript> subscripts;  // The slowest comes first.
  Polynomial size;                    // An element's, in bytes; 0 stands for whatever others say.

  bool is_hidden_member() const { return kind == Kind::member && name.starts_with('.'); }

  // Returns whether it only says where data is, as a descriptor's members do.
  bool is_bookkeeping() const { return is_hidden_member() && offset != shares_bytes; }

  auto operator<=>(const Step&) const = default;
};

// A variable during one of its lives.
struct Root {
  enum class Kind : uint8_t {
    variable,
    temporary,
    given,  // The compiler's own, but it has its value from outside the replay.
    heap,
  };

  Kind kind = Kind::temporary;
  Index variable = none;
  Time birth = 0;
  bool is_callees = false;  // It belongs to a function that the replayed one calls.
  std::string_view name;    // The replayed function's, if that is not the variable's own.
};

// Equal paths are the same object in memory, so that pointers to them can be compared.
struct Path {
  Index id = 0;
  const Path* parent = nullptr;
  const Step* step = nullptr;
  Root root;
  const Path* start = nullptr;  // The root's own path.
  const Path* object = nullptr;
  const Path* storage = nullptr;
  const Path* last_target = nullptr;  // It may be null.
  Time birth = 0;                     // That of its youngest subscript or pointer.

  bool is(Step::Kind kind) const { return step->kind == kind; }
  bool is_within(const Path* outer) const;

  // The root's own comes first, and this one last.
  std::vector<const Path*> chain() const;
};

class Paths {
 public:
  const Path* add_root(Root root);
  const Path* extend(const Path* parent, Step step);

  const Path* member(const Path* parent, std::string_view name, int64_t offset = 0) {
    return extend(parent, {.kind = Step::Kind::member, .name = name, .offset = offset});
  }

  // Returns the path that has `onto` where this one has its ancestor `from`.
  const Path* moved(const Path* path, const Path* from, const Path* onto);

  const Path& operator[](Index id) const { return paths_[id]; }
  size_t size() const { return paths_.size(); }

 private:
  std::deque<Path> paths_;
  std::map<std::pair<Index, Step>, const Path*> children_;
};

// From a member of this name on, memory is seen as another type, which may reach beyond it.
constexpr std::string_view cast_member = ".cast";

// Returns the last part of the path that is such a member, after its last pointer; or else null.
const Path* cast_in(const Path* path);

// Returns whether two objects with one storage may share bytes.
bool may_share_bytes(const Path* left, const Path* right);

}  // namespace limn::summary::loops
