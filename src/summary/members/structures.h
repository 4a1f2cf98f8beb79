#pragma once

#include <span>
#include <unordered_map>
#include <unordered_set>

#include "summary/program.h"

namespace limn::summary {

// What the text of a type says about the structure that it is or leads to.
struct TypeShape {
  std::string_view structure;  // Such as `struct cell`. It is empty if there is none.
  uint8_t pointers = 0;        // How many are on the way.
  bool is_array = false;
};

TypeShape shape_of(std::string_view type);

// `struct grid::Cell` is `grid::Cell`.
std::string_view without_keyword(std::string_view structure);

// How the program's structures are made of each other. Each is known by an index, and `none` is
// related to no other. One without members, such as a class of the C++ library, is *opaque*, and is
// taken to hold what its template arguments name.
class Structures {
 public:
  // The program outlives it.
  explicit Structures(const Program& program);

  size_t size() const { return all_.size(); }
  std::string_view name_of(Index structure) const { return all_[structure].name; }
  std::span<const Index> members_of(Index structure) const { return all_[structure].members; }
  Index whole_of(Index structure) const { return all_[structure].whole; }
  bool is_opaque(Index structure) const { return all_[structure].members.empty(); }

  // Returns whether objects of it may lead to each other, as those of a list do.
  bool is_linked(Index structure) const { return structure != none && all_[structure].is_linked; }

  // Returns those that a type may be or lead to. Only the text of an unnamed one fits several.
  std::vector<Index> find_behind(std::string_view type);

  Index owner_of(Index member) const { return members_[member].owner; }
  Index structure_behind(Index member) const { return members_[member].structure; }
  const TypeShape& shape_of_member(Index member) const { return members_[member].shape; }

  // Returns the structure that is within the member's own bytes, if there is one.
  Index structure_within(Index member) const {
    return members_[member].shape.pointers == 0 ? members_[member].structure : none;
  }

  // Each is also true of a structure and itself.
  bool derives_from(Index derived, Index base) { return is_related(Tie::base, derived, base); }
  bool contains(Index outer, Index inner) { return is_related(Tie::within, outer, inner); }
  bool leads_to(Index outer, Index inner) { return is_related(Tie::pointer, outer, inner); }

  // Returns whether two member paths may name the same bytes, at each depth up to `depth`.
  bool may_overlap(std::span<const MemberStep> left, std::span<const MemberStep> right,
                   uint8_t depth);

 private:
  // How closely one structure has another. Each kind includes those before it.
  enum class Tie : uint8_t { base, within, pointer };

  struct Structure {
    std::string_view name;
    std::vector<Index> members;
    Index whole = none;
    std::vector<std::pair<Index, Tie>> holders;
    bool is_linked = true;
  };

  struct MemberTypes {
    Index owner = none;
    Index structure = none;
    TypeShape shape;
  };

  Index add(std::string_view name);
  void tie_template_arguments(Index structure);
  void find_linked();
  bool is_related(Tie tie, Index outer, Index inner);
  bool segments_overlap(std::span<const Index> left, std::span<const Index> right);

  const Program& program_;
  std::vector<Structure> all_;
  std::vector<MemberTypes> members_;
  std::unordered_map<std::string_view, Index> indexes_;
  std::unordered_multimap<std::string_view, Index> by_identifier_;
  std::unordered_map<uint64_t, std::unordered_set<Index>> holders_;  // By structure and tie.
};

// Returns the path's steps from the first to the last, without its arithmetic.
std::vector<MemberStep> steps_of(const Program& program, Index path);

// Returns a path as a language has it after a variable: `%tiles%field`, `.origin.x` or `->x`. What
// is not known of it is `...`. The depth is that of what the variable's name stands for.
std::string path_text(const Program& program, std::span<const MemberStep> steps, uint8_t depth);

}  // namespace limn::summary
