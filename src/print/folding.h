#pragma once

#include "print/decoder.h"

namespace limn::print {

using Numbers = std::span<const uint32_t>;

// Gets the records in the order in which they are shown.
class EntryWriter {
 public:
  virtual void begin_cores(Numbers cores) = 0;
  virtual void write(const PrintRecord& record, Numbers lanes) = 0;

 protected:
  ~EntryWriter() = default;
};

// `records` are ordered by core. If they are folded, cores whose lanes each printed the same come
// as one, and so do records of different lanes that are alike.
void for_each_entry(Records records, bool folds, EntryWriter& writer);

}  // namespace limn::print
