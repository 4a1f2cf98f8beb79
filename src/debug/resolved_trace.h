#pragma once

#include <memory>
#include <vector>

#include "debug/sites.h"

namespace limn::debug {

class SymbolCache;

// A trace resolved with the symbols that the whole process shares, and keeps for later traces.
class ResolvedTrace {
 public:
  ResolvedTrace(const limn_backtrace& raw, bool is_full);

  Sites& sites() { return sites_; }

 private:
  Trace trace_;
  std::vector<Site> storage_;
  Sites sites_;
  std::shared_ptr<SymbolCache> cache_;
  // Those of libraries that another thread may unload.
  std::vector<std::shared_ptr<const ImageSymbols>> held_;
};

}  // namespace limn::debug
