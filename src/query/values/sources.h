#pragma once

#include "query/steps/user_code.h"
#include "query/values/makers.h"
#include "query/values/place_names.h"

namespace limn::query {

// A value, and the moment at which it is where it says.
struct Held {
  Moment moment;
  Value value;
};

// What a value turns out to be, once its copies through registers, messages and a function's own
// stack have been passed.
struct Source {
  enum class Kind : uint8_t {
    variable,   // It was loaded from one. `held` is that load.
    operation,  // `maker` computed it.
    library,    // A library function computed it. `maker` is the last step that did so.
    number,     // Nothing more is known, or it is a constant.
  };

  Kind kind = Kind::number;
  Held held;
  std::optional<Maker> maker;
  arch::Operation operation = arch::Operation::other;
  std::vector<std::optional<Value>> terms;  // Those of an operation; a constant is missing.
  std::string doubt;                        // Why it may be another, or why nothing more is known.
};

// Finds the sources of values. It is for one thread, and throws `Error`.
class Sources {
 public:
  // The session outlives it.
  explicit Sources(Session& session)
      : run_(session.run()), makers_(run_), names_(session), user_code_(run_.user_code()) {}

  // A load from `own` is passed too, since it is an earlier value of the variable being explained.
  Source find(Held held, const std::optional<Held>& own = std::nullopt);

  // Goes on from a store or any other maker.
  Source find_from(Maker maker, const std::optional<Held>& own = std::nullopt);

  Run& run() { return run_; }
  Makers& makers() { return makers_; }
  PlaceNames& names() { return names_; }

 private:
  std::optional<Held> pass(Maker& maker, Source& source);
  Source end_without_maker(Source source, std::optional<Maker> in_library);
  Source follow(Held held, const std::optional<Held>& own, Source source,
                const trace::Site* loader);

  Run& run_;
  Makers makers_;
  PlaceNames names_;
  const UserCode& user_code_;
};

}  // namespace limn::query
