#pragma once

#include "cli/command.h"
#include "print/decoder.h"

namespace limn::cli {

// The options that choose among printed records.
class PrintFilter {
 public:
  void add_to(Usage& usage);

  // Throws `UsageError`.
  std::vector<PrintRecord> apply(print::Records records) const;

 private:
  std::vector<std::string> cores_;
  std::vector<std::string> lanes_;
  std::vector<std::string> prefixes_;
  std::vector<std::string> lines_;
  std::vector<std::string> positions_;
};

}  // namespace limn::cli
