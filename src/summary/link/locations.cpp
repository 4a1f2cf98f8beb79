#include "summary/link/locations.h"

namespace limn::summary {

Index Locations::add(Location location) {
  if (location.variable == none) {
    location = {};
  }
  location.members = paths_.before_depth(location.members, location.depth + 1);
  const auto make = [&] {
    nodes_.push_back({.location = location});
    return static_cast<Index>(nodes_.size() - 1);
  };
  if (location.members != none || location.variable == none) {
    return numbers_.find_or_make(key_of(location.variable, location.members, location.depth), make);
  }
  Index& number = plain_numbers_[location.variable][location.depth];
  number = number != unknown ? number : make();
  return number;
}

Index Locations::deeper(Index location) {
  if (nodes_[location].deeper == none) {
    const auto [variable, depth, members] = nodes_[location].location;
    const Index found =
        depth < deepest
            ? add({variable, static_cast<uint8_t>(depth + 1), paths_.of_pointer(members, depth)})
            : object_of(location);
    nodes_[location].deeper = found;
  }
  return nodes_[location].deeper;
}

Index Locations::holder_of(Index location) {
  if (nodes_[location].holder == none) {
    const auto [variable, depth, members] = nodes_[location].location;
    const Index found = add({variable, static_cast<uint8_t>(depth - 1), members});
    nodes_[location].holder = found;
  }
  return nodes_[location].holder;
}

Index Locations::plainly_meant_by(Index location) {
  return nodes_[location].location.depth == 0
             ? location
             : part_of(deeper(plainly_meant_by(holder_of(location))), location);
}

Index Locations::part_of(Index object, Index part) {
  const Location own = nodes_[part].location;
  if (paths_.before_depth(own.members, own.depth) == own.members) {
    return object;
  }
  return parts_.find_or_make(key_of(object, own.members, own.depth), [&] {
    const auto [variable, depth, members] = nodes_[object].location;
    return add({variable, depth, paths_.graft(members, depth, own.members, own.depth)});
  });
}

Index Locations::object_of(Index location) {
  const auto [variable, depth, members] = nodes_[location].location;
  return add({variable, depth, paths_.before_depth(members, depth)});
}

Index Locations::through(Index argument, uint8_t depth, Index members) {
  if (depth == 1 && members == none) {
    return argument;
  }
  return composed_.find_or_make(key_of(argument, members, depth), [&] {
    Location found = nodes_[argument].location;
    if (depth == 0) {
      return found.depth != 0 ? holder_of(argument) : argument;
    }
    for (uint8_t each = 1; each <= depth; ++each) {
      if (each > 1 && found.depth == deepest) {
        found.members = paths_.before_depth(found.members, deepest);
      } else if (each > 1) {
        ++found.depth;
      }
      found.members = paths_.graft(found.members, found.depth, members, each);
    }
    return add(found);
  });
}

}  // namespace limn::summary
