#pragma once

#include "base/host/element.h"
#include "cli/command.h"

namespace limn::cli {

// The options that say how far two floats may differ.
class ToleranceInput {
 public:
  void add_to(Usage& usage);

  bool is_given() const { return !absolute_.empty() || !relative_.empty(); }
  Tolerance parse() const;

 private:
  std::string absolute_;
  std::string relative_;
};

}  // namespace limn::cli
