#pragma once

#include "view/answer_pack.h"

namespace limn::view {

// Counts how many things of each kind there are, and how many of them an export has.
class Tallies {
 public:
  // `what` names the kind in the plural, as `steps`.
  void add(const std::string& what, uint64_t all, uint64_t kept);

  // Counts the tiles, and the kernels' code, sources and names. Steps bring those along, so only
  // the finished pack can tell which it has. Throws `Error`.
  void add_shared(query::Session& session, const AnswerPack& pack);

  // Returns a note such as `3 of 10 steps` for each kind of which some are left out.
  std::vector<std::string> notes() const;

 private:
  struct Tally {
    uint64_t all = 0;
    uint64_t kept = 0;
  };

  void add_kernel(query::KernelCode& code, size_t kernel, const AnswerPack& pack);

  std::map<std::string, Tally> tallies_;
};

}  // namespace limn::view
