#pragma once

#include "summary/loops/replay/history.h"

// Turns an index, as a compiler has worked it out, back into a subscript for each dimension of the
// array that it falls in.
namespace limn::summary::loops {

// An array as some code sees it.
struct Shape {
  struct Dimension {
    Polynomial lower;
    std::optional<Polynomial> extent;
    Polynomial stride;
  };

  std::vector<Dimension> dimensions;  // The fastest comes first.
  Polynomial offset;
  Polynomial element_size;  // It is 0 for a descriptor's.
  bool is_section =
      false;  // A descriptor has it, so each dimension stays within one of the whole's.
  bool is_scattered = false;  // It is a copy of elements that have gaps between them.
};

// A term of an index that is a subscript of the source times a factor.
struct Spelled {
  Polynomial subscript;
  Polynomial factor;
};

struct Indexing {
  Polynomial index;
  std::vector<Spelled> terms;
  Polynomial size;               // An element's.
  const Shape* shape = nullptr;  // It is null if the code sees only a pointer.
  bool is_lost = false;          // It may be anywhere in the array.
};

// Returns the path of an element of the array that starts at `start`.
const Path* index_into(History& history, const Path* start, const Indexing& indexing, Time now);

// Returns the first and last elements' positions, if the subscripts leave no gaps between them.
std::optional<Subscript> flattened(std::span<const Subscript> subscripts);

// Returns how many elements the first is after the second, if both are in one array.
std::optional<Polynomial> distance_between(const Path* first, const Path* second);

// Returns whether the elements have one size and the arrays one shape, but for the slowest extent.
bool have_same_shape(const Step& left, const Step& right);
bool have_same_size(const Step& left, const Step& right);

}  // namespace limn::summary::loops
