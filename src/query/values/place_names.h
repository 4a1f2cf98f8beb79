#pragma once

#include "query/session.h"
#include "query/values/value.h"

namespace limn::query {

// Gives the places of values the names that the source has for them. It is for one thread.
class PlaceNames {
 public:
  struct Named {
    std::string name;
    std::optional<ElementType> type;  // It is set if the value is just one number of the variable.
  };

  // The session outlives it.
  explicit PlaceNames(Session& session) : session_(session) {}

  // Returns a name such as `c[1][2]` for a value in a global variable or on the stack, or in a
  // register that is a local variable. Throws `Error`.
  std::optional<Named> find(const Moment& moment, const Value& value);

  bool is_global(TileId tile, Address address);

  // Returns whether the address is near the tile's stack pointer.
  bool is_on_stack(const Moment& moment, Address address);

 private:
  std::optional<Named> find_local(const Moment& moment, const Value& value);

  Session& session_;
  std::map<TileId, Range> stacks_;
};

}  // namespace limn::query
