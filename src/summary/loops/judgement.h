#pragma once

#include "summary/loops/overlaps.h"

// Whether a loop's iterations may run in any order, and what each needs its own copy of.
namespace limn::summary::loops {

enum class Parallel : uint8_t { yes, no, unknown };

// What keeps two iterations in order.
struct Dependence {
  enum class Kind : uint8_t {
    flow,    // The later reads what the earlier writes.
    anti,    // The later overwrites what the earlier reads.
    output,  // Both write it.
    exit,    // The earlier may end the loop.
    order,   // Both call what keeps a state, as output does.
  };

  Kind kind = Kind::flow;
  std::string variable;  // For an `order`, the callee's name.
  Site earlier;
  Site later;
  std::string note;                // It may say more.
  bool is_of_index = false;        // The loop's step changes it.
  bool is_scratch_scalar = false;  // Each iteration writes it before it reads it.
};

// Such as `a is written at x.c:3, and read at x.c:4 in a later iteration`.
std::string describe(const Program& program, const Dependence& dependence);

std::string_view name_of(Parallel parallel);
std::string_view name_of(Dependence::Kind kind);

struct Doubt {
  Site site;
  std::string reason;
};

// A storage of which the iterations cannot share one.
struct Scoping {
  enum class Role : uint8_t { is_private, last_private, reduction };

  Role role = Role::is_private;
  const Path* path = nullptr;  // One of the accesses to it.
  std::string name;
  Op operation = Op::block;  // A reduction's.
  bool is_array = false;
  Site site;  // Where it is written.
};

struct Judgement {
  std::vector<Dependence> dependences;
  std::vector<Doubt> doubts;
  std::vector<std::string> assumptions;
  std::vector<Scoping> scopings;

  Parallel parallel() const;
};

// A directive that is there already may have dealt with some accesses.
enum class Protection : uint8_t { none, exclusive, own_copy };

struct JudgingContext {
  const Program& program;
  const History& history;
  Overlaps& overlaps;
  std::function<Protection(const Event&)> protection_of;  // It may be empty.
};

Judgement judge(const JudgingContext& context, const LoopRun& loop);

}  // namespace limn::summary::loops
