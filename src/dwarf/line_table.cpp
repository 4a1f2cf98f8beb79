#include "dwarf/line_table.h"

#include <algorithm>

#include "base/search.h"
#include "dwarf/line_program.h"

namespace limn::dwarf {

LineTable::LineTable(const File& file, const Unit* unit, uint64_t offset) {
  const Expected<LineHeader> header = read_line_header(file, unit, offset);
  if (!header) {
    file.warn(SectionId::line, offset, header.error());
    return;
  }
  files_ = header->files;
  if (const Expected<void> done = LineProgram(file, *header).run(*this); !done) {
    file.warn(SectionId::line, offset, done.error());
  }
}

LineRow LineTable::find(const Sequences::Item& sequence, Address address, Address& limit) const {
  const auto offsets = row_offsets_.subspan(sequence.value.first_row, sequence.value.row_count);
  const size_t next = count_up_to(offsets, address - sequence.range.begin);
  if (next < offsets.size()) {
    limit = std::min(limit, sequence.range.begin + offsets[next]);
  }
  const size_t row = sequence.value.first_row + next - 1;
  return {.position = row_positions_[row],
          .inlined_call = row_calls_.empty() ? nullptr : numbered(row_calls_[row])};
}

}  // namespace limn::dwarf
