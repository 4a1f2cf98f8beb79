#pragma once

#include "query/steps/user_code.h"
#include "query/values/makers.h"
#include "query/values/origin.h"

namespace limn::query {

// Makes origins. It is for one thread, and throws `Error`.
class Tracer {
 public:
  struct Result {
    Origin origin;
    bool is_constant = false;  // The value was written out in the program, and never computed.
    bool is_initial = false;   // The program started with it in a variable.
    // The last hop that has a NaN, or else the last of all.
    std::optional<size_t> last_of_kind;
  };

  // The run outlives it.
  explicit Tracer(Run& run) : run_(run), makers_(run), user_code_(run.user_code()) {}

  Result follow(const AskedValue& asked);
  Result follow_from(std::optional<Maker> maker);

  Makers& makers() { return makers_; }

 private:
  class Hops;

  std::optional<Value> find_source(Maker& maker);
  bool is_built_from_constants(const Maker& maker, size_t depth);
  Hop make_hop(Maker maker);

  Run& run_;
  Makers makers_;
  const UserCode& user_code_;
};

}  // namespace limn::query
