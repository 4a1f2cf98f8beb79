#include "dwarf/entry_reader.h"

namespace limn::dwarf {

void EntryReader::skip_rare_form(Form form) {
  read_value(cursor_, form, unit_->encoding());
}

bool EntryReader::finish() {
  if (cursor_.failed()) {
    unit_->warn(offset_, Failure::of("the entry passes the end of its unit"));
  }
  is_done_ = true;
  return false;
}

bool EntryReader::refuse(uint64_t code) {
  if (abbreviation_ == nullptr) {
    unit_->warn(offset_, Failure::of("the entry has the unknown abbreviation code ", code));
  } else {
    unit_->warn(offset_, Failure::of("entries nest more than ", max_entry_depth, " deep"));
  }
  cursor_.fail();
  is_done_ = true;
  return false;
}

}  // namespace limn::dwarf
