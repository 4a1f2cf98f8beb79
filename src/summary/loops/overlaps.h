#pragma once

#include "summary/loops/replay/history.h"

namespace limn::summary::loops {

// Looks through the program for an assignment or a call that makes two objects the same memory. It
// follows pointers back through the moments at which they were set, both at once, so that swapping
// two is not mistaken for an overlap. That it finds none proves nothing.
class Overlaps {
 public:
  struct Overlap {
    enum class Kind : uint8_t {
      same_start,
      apart_by_unknown,  // They are parts of one array, whose distance is no number.
      shifted,
    };

    Kind kind = Kind::same_start;
    Site site;
  };

  // The outlines outlive it.
  explicit Overlaps(Outlines& outlines);

  // Returns the worst kind that it finds.
  std::optional<Overlap> find(const Path* left, const Path* right);

  // Returns where two of the pointers on the way to it are seen to be given the same array.
  std::optional<Site> find_shared_rows(const Path* path);

 private:
  // An object's name, which is the same in every replay. A step is a member's name, or `*`.
  struct Name {
    Index variable = none;
    std::vector<std::string_view> steps;

    auto operator<=>(const Name&) const = default;
  };

  struct Link {
    Name from;
    Name to;
    const Path* holder = nullptr;  // It is null for a parameter.
    const Path* target = nullptr;  // It is null for a static variable's initial value.
    bool is_section = false;
  };

  struct Moment {
    Site site;
    Index callee = none;
    std::vector<Link> links;
  };

  using Moments = std::vector<const Moment*>;

  struct Survey {
    std::unique_ptr<History> history;
    std::vector<Moment> moments;
  };

  struct Pair {
    Name left;
    Name right;
    Overlap overlap;
  };

  static Name name_of(const Path* path);
  const std::vector<Moment>& moments_of(Index function);
  const Moments& moments_of_member(std::string_view member);
  const Moments& moments_of_variable(Index index);
  Moments moments_about(const Name& name);
  const Link* follow(const Moment& moment, Name& name) const;
  std::optional<Pair> before(const Moment& moment, Pair pair) const;
  static bool share_memory(const Name& left, const Name& right);
  const std::vector<Name>& earlier_names_of(const Name& name);
  std::optional<Overlap> search(Pair start);

  Outlines& outlines_;
  const Program& program_;
  std::vector<std::vector<Index>> callers_;
  std::map<Index, std::set<Index>> writers_;  // By static variable.
  Moment initial_values_;
  std::map<Index, Survey> surveys_;
  std::map<std::string_view, Moments> members_moments_;
  std::map<Index, Moments> variables_moments_;
  std::map<Name, std::vector<Name>> earlier_names_;
  std::map<std::pair<Name, Name>, std::optional<Overlap>> found_;
};

}  // namespace limn::summary::loops
