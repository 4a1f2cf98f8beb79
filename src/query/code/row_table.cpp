#include "query/code/row_table.h"

#include <algorithm>
#include <utility>

namespace limn::query {

void RowTable::add(debuginfo::ListingRow::Kind kind) {
  using enum debuginfo::ListingRow::Kind;
  next_.has_function |= kind == function ? 1 : 0;
  next_.has_block |= kind == block ? 1 : 0;
  next_.sources += kind == source ? 1 : 0;
  if (kind != instruction) {
    return;
  }
  for (const Layout layout : {Layout::plain, Layout::interleaved}) {
    const auto index = static_cast<size_t>(layout);
    if (leads_.size() % instructions_between_marks == 0) {
      marks_[index].push_back(sizes_[index]);
    }
    sizes_[index] += next_.row_count(layout);
  }
  leads_.push_back(std::exchange(next_, {}));
}

RowTable::Row RowTable::at(Layout layout, size_t row) const {
  using enum debuginfo::ListingRow::Kind;
  const std::vector<size_t>& marks = marks_[static_cast<size_t>(layout)];
  const size_t mark = std::ranges::upper_bound(marks, row) - marks.begin() - 1;
  auto id = static_cast<InstructionId>(mark * instructions_between_marks);
  size_t offset = row - marks[mark];
  while (offset >= leads_[id].row_count(layout)) {
    offset -= leads_[id++].row_count(layout);
  }
  const Lead lead = leads_[id];
  if (offset < lead.has_function) {
    return {.kind = function, .instruction = id};
  }
  if (offset < size_t{lead.has_function} + lead.has_block) {
    return {.kind = block, .instruction = id};
  }
  const auto rows_after = static_cast<uint32_t>(lead.row_count(layout) - 1 - offset);
  return rows_after == 0 ? Row{.kind = instruction, .instruction = id}
                         : Row{.kind = source, .instruction = id, .frame = rows_after - 1};
}

size_t RowTable::first_row_of(Layout layout, uint64_t instruction) const {
  if (instruction >= leads_.size()) {
    return size(layout);
  }
  const size_t mark = instruction / instructions_between_marks;
  size_t row = marks_[static_cast<size_t>(layout)][mark];
  for (size_t id = mark * instructions_between_marks; id < instruction; ++id) {
    row += leads_[id].row_count(layout);
  }
  return row;
}

}  // namespace limn::query
