#pragma once

#include "debuginfo/from_binary/declarations.h"
#include "debuginfo/model/selection.h"

namespace limn::debuginfo {

// While this lives, the survey may give up the memory of a module's compressed entries, location
// lists and line programs, and its end gives up all of that. They are most of a large library's
// debug info, and what is needed of them later is decompressed again. No other thread may use the
// module's units meanwhile.
class ReleasingSections {
 public:
  explicit ReleasingSections(const symbolize::Module& module);
  ~ReleasingSections();
  ReleasingSections(const ReleasingSections&) = delete;
  ReleasingSections& operator=(const ReleasingSections&) = delete;

 private:
  const dwarf::File& file_;
};

// Goes through a module's units once, in the file's order, and reads all that a kernel will need of
// each: its tables, the names in its code, and its variables, which go to `declarations`. Returns
// the entries of the functions that are marked as a program's main one.
EntrySet survey_units(const symbolize::Module& module, const Selection& selection,
                      DeclarationReader& declarations);

}  // namespace limn::debuginfo
