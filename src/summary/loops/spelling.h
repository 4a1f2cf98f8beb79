#pragma once

#include "summary/loops/replay/history.h"

// Paths, numbers and places, as the source would write them.
namespace limn::summary::loops {

// `solver.c:12`
std::string text_of(const Program& program, const Site& site);
SourceLine line_of(const Program& program, const Site& site);

// `chunk%tiles%field%density0` or `grid->cells`: without subscripts.
std::string name_of(const Program& program, const Path* path, bool is_fortran);

// Returns the path by which the replayed function knows what an event touches.
const Path* named_path_of(const Program& program, const Event& event, Time loop_start);

// Returns whether the path is a variable itself, as the source sees it, and no member or target.
bool is_whole_variable(const Program& program, const Path* path);

std::string_view name_of_reduction(Op operation, bool is_fortran);

// Writes what a clause just above a loop can say. These give nothing if the source has no way to.
class Speller {
 public:
  // All outlive it.
  Speller(const Program& program, const History& history, const LoopRun& loop);

  bool can_name(Symbol symbol) const { return text_of_symbol(symbol).has_value(); }
  std::optional<std::string> text_of(const Polynomial& value) const;

  // It has the subscripts on the way to the last pointer or member.
  std::optional<std::string> text_of(const Path* path) const;

 private:
  std::optional<std::string> text_of_symbol(Symbol symbol) const;
  std::optional<std::string> text_of_term(const Polynomial::Term& term) const;
  std::optional<std::string> text_of_subscripts(const Step& element) const;

  const Program& program_;
  const History& history_;
  const LoopRun& loop_;
  bool is_fortran_;
};

}  // namespace limn::summary::loops
