#pragma once

#include "summary/loops/dependence.h"
#include "summary/loops/judgement.h"
#include "summary/loops/spelling.h"

namespace limn::summary::loops {

using TestResult = DependenceTest::Result;
using Accesses = std::vector<const Event*>;

// The worst that a test says of some accesses, and the two that it says it of.
struct Conflict {
  TestResult result = TestResult::never;
  const Event* earlier = nullptr;
  const Event* later = nullptr;
};

inline bool is_write(const Event* event) {
  return event->kind == Event::Kind::write;
}

// Returns whether the loop is an array statement, or one that the compiler has made within one.
bool is_of_array_statement(const Program& program, const History& history, const LoopRun& loop);

// Makes the judgement of one loop.
class Judge {
 public:
  Judge(const JudgingContext& context, const LoopRun& loop)
      : context_(context),
        program_(context.program),
        history_(context.history),
        loop_(loop),
        is_fortran_(program_.is_fortran(program_.functions[history_.function])),
        is_array_statement_(is_of_array_statement(program_, history_, loop)),
        speller_(program_, history_, loop),
        test_(history_, loop, [this](Symbol symbol) { return speller_.can_name(symbol); }) {}

  Judgement judge() &&;

 private:
  // In judge.cpp.
  std::string name_in(const Event& event) const;
  Protection protection_of(const Event& event) const;
  void doubt(const Site& site, std::string reason);
  void add_dependence(Dependence dependence);
  void note_hindrance(const Event& event);
  bool is_settled_by_name(const Event& access);
  void gather();
  void judge_counting();
  static Dependence::Kind kind_of(const Conflict& conflict);
  bool is_worth_testing(const Event* earlier, const Event* later, bool are_one_storage) const;
  Conflict find_conflict(const Accesses& first, const Accesses& second);
  void report(const Conflict& conflict, const std::string& note);
  void judge_storage(const Accesses& accesses);

  // In judge_overlaps.cpp.
  bool is_open(const Event& event, const Path* pointer) const;
  bool may_overlap_unseen(const Event& one, const Event& other) const;
  Accesses objects_among(const Accesses& accesses, bool wants_writes) const;
  void judge_overlap(const Event& write, const Accesses& writes, const Event& other,
                     const Accesses& others, std::set<std::string>& assumed);
  void judge_overlaps();

  const JudgingContext& context_;
  const Program& program_;
  const History& history_;
  const LoopRun& loop_;
  bool is_fortran_;
  bool is_array_statement_;
  Speller speller_;
  DependenceTest test_;
  size_t test_count_ = 0;
  std::map<Index, Accesses> storages_;  // By id.
  std::vector<const Accesses*> written_;
  Judgement judgement_;
};

}  // namespace limn::summary::loops
