#pragma once

#include <set>

#include "summary/questions/questions.h"

namespace limn::query {

// A function or a variable that one function has to do with.
struct Relation {
  summary::Index other = summary::none;
  summary::Index user = summary::none;  // The function that has the calls or the accesses.
  std::set<uint32_t> lines;
  std::string_view note;
};

// Limn's own device code is left out.
struct Relations {
  std::vector<Relation> callers;
  std::vector<Relation> callees;
  std::vector<Relation> reads;  // Variables with static storage.
  std::vector<Relation> writes;
  summary::Gaps gaps;
};

Relations relations_of(const summary::Program& program, summary::Index function);

// The functions that use one variable.
struct VariableUsers {
  std::vector<Relation> readers;
  std::vector<Relation> writers;
  summary::Gaps gaps;
};

VariableUsers users_of(const summary::Program& program, summary::Index variable);

}  // namespace limn::query
