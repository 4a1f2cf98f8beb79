#pragma once

#include <set>

#include "trace/program.h"

namespace limn::trace {

// Finds out whether a log is of the programs that were given, or of another build.
class FitCheck {
 public:
  // Unless it `tolerates` a misfit, it throws `Error`.
  explicit FitCheck(bool tolerates) : tolerates_(tolerates) {}

  void check(const std::string& log, const Record& record, std::span<Program* const> programs);

  // Returns warnings.
  std::vector<std::string> finish();

 private:
  void note_misfit(const std::string& problem);

  bool tolerates_;
  std::string first_misfit_;
  std::set<Address> misfits_;
  std::set<Address> inside_;
  std::set<Address> outside_;
  std::set<Address> before_start_;
  std::string first_outside_;
};

}  // namespace limn::trace
