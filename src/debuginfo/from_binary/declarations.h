#pragma once

#include <mutex>
#include <unordered_map>
#include <vector>

#include "base/json/text_pool.h"
#include "debuginfo/from_binary/entry_set.h"
#include "debuginfo/model/model.h"
#include "symbolize/module.h"

namespace limn::debuginfo {

// Reads a program's variables. Of the local ones, it takes those of the functions whose code is
// shown, since only they can hold a variable in a register.
class DeclarationReader {
 public:
  // In a whole program, static variables also count in functions that have no code, being inlined
  // everywhere.
  DeclarationReader(const symbolize::Module& module, TextPool& pool, bool is_whole_program)
      : module_(module), pool_(pool), is_whole_program_(is_whole_program) {}

  // Reads a unit while its entries are at hand, with a guess at which of its functions are shown.
  // Any thread may call it.
  void read_early(const dwarf::Unit& unit, EntrySet shown);

  // Returns the variables at fixed addresses, in address order, then those in registers. It reads
  // again the units for which the guess was wrong.
  std::vector<Declaration> finish(const EntrySet& shown);

 private:
  struct UnitResult {
    EntrySet shown;
    std::vector<size_t*> counts;  // Those in `distinct_` that it has added to.
  };

  // These two tell long texts by where they are, so they may take equal declarations for different.
  struct Hash {
    size_t operator()(const Declaration& declaration) const;
  };
  struct IsSame {
    bool operator()(const Declaration& left, const Declaration& right) const;
  };

  const symbolize::Module& module_;
  TextPool& pool_;
  bool is_whole_program_;
  std::mutex mutex_;  // It guards the next two.
  // Many units repeat the variables of the same inline functions. Each is here with its count.
  std::unordered_map<Declaration, size_t, Hash, IsSame> distinct_;
  std::map<const dwarf::Unit*, UnitResult> units_;
};

}  // namespace limn::debuginfo
