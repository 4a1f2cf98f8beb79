#include "dwarf/line_program.h"

#include <algorithm>
#include <bit>

#include "dwarf/limits.h"
#include "object/elf.h"

namespace limn::dwarf {
namespace {

enum class Standard : uint8_t {
  extended = 0,
  copy = 1,
  advance_pc = 2,
  advance_line = 3,
  set_file = 4,
  set_column = 5,
  negate_stmt = 6,
  const_add_pc = 8,
  fixed_advance_pc = 9,
  set_epilogue_begin = 11,
};

enum class Extended : uint8_t {
  end_sequence = 1,
  set_address = 2,
  set_discriminator = 4,
  cuda_inlined_call = 0x90,
};

}  // namespace

LineProgram::LineProgram(const File& file, const LineHeader& header)
    : file_(file),
      header_(header),
      is_cuda_(file.object().machine == object::elf::machine::cuda),
      buckets_(file.arena()),
      offsets_(file.arena()),
      positions_(file.arena()),
      epilogues_(file.arena()),
      sequences_(file.arena()),
      cuda_rows_(file.arena()),
      calls_(file.arena()),
      row_calls_(file.arena()) {
  for (unsigned opcode = header.opcode_base; opcode < steps_.size(); ++opcode) {
    const unsigned adjusted = opcode - header.opcode_base;
    steps_[opcode] = {.address = adjusted / header.line_range * header.instruction_size,
                      .line = header.line_base + static_cast<int>(adjusted % header.line_range)};
  }
}

void LineProgram::open_sequence() {
  is_open_ = true;
  is_kept_ = file_.object().code_section_at(address_) != nullptr;
  sequence_.range.begin = address_;
  sequence_.value = {.first_row = static_cast<uint32_t>(offsets_.size()), .opening = position_};
}

void LineProgram::close_sequence(Address end) {
  if (!is_open_) {
    return;
  }
  is_open_ = false;
  sequence_.range.end = end;
  sequence_.value.row_count = offsets_.size() - sequence_.value.first_row;
  if (sequence_.value.row_count != 0 && !sequence_.range.empty()) {
    add_buckets();
    sequences_.push_back(sequence_);
  }
}

// There is one more bucket than the code needs, so that each has a next one to end its search.
void LineProgram::add_buckets() {
  constexpr uint64_t rows_per_bucket = 4;
  LineSequence& rows = sequence_.value;
  const uint64_t last_offset = sequence_.range.size() - 1;
  rows.first_bucket = buckets_.size();
  rows.bucket_shift = std::min<uint32_t>(
      63, std::bit_width(last_offset / ((rows.row_count / rows_per_bucket) + 1)));
  uint32_t row = rows.first_row;
  for (uint64_t bucket = 0; bucket <= last_offset >> rows.bucket_shift; ++bucket) {
    while (row + 1 < offsets_.size() && offsets_[row + 1] <= bucket << rows.bucket_shift) {
      ++row;
    }
    buckets_.push_back(row);
  }
  buckets_.push_back(offsets_.size() - 1);
}

inline void LineProgram::add_row() {
  if (!is_open_) [[unlikely]] {
    open_sequence();
  }
  if (is_kept_) {
    const uint64_t offset = address_ - sequence_.range.begin;
    is_damaged_ = is_damaged_ || offset > UINT32_MAX;
    if (offsets_.size() == sequence_.value.first_row || offsets_.back() != offset) {
      offsets_.push_back(offset);
    }
    positions_.truncate(offsets_.size() - 1);
    positions_.push_back(position_);
    if (begins_epilogue_) [[unlikely]] {
      epilogues_.push_back(address_);
    }
    if (is_cuda_) [[unlikely]] {
      cuda_state_.position = position_;
      cuda_rows_.push_back(cuda_state_);
      row_calls_.truncate(offsets_.size() - 1);
      row_calls_.push_back(cuda_state_.call);
    }
  }
  position_.discriminator = 0;
  begins_epilogue_ = false;
}

void LineProgram::end_sequence() {
  close_sequence(address_);
  address_ = 0;
  begins_epilogue_ = false;
  position_ = {.file = 1, .line = 1};
  cuda_state_ = {};
  cuda_rows_.clear();
}

// Addresses only grow within a sequence, but an assembler that sets each one may wander into
// another section, or into discarded code. That ends the sequence.
void LineProgram::set_address(Address address) {
  if (is_open_ && (address < address_ || address - sequence_.range.begin > UINT32_MAX)) {
    close_sequence(address_);
  }
  address_ = address;
}

// The operands are the caller's row, counted from 1 in this sequence, and the callee's name.
void LineProgram::set_cuda_call(Cursor& operands) {
  const uint64_t caller_row = operands.uleb();
  const uint64_t name = header_.cuda_names_base + operands.uleb();
  cuda_state_ = {};
  if (caller_row == 0 || !is_kept_) {
    return;
  }
  if (caller_row > cuda_rows_.size() || cuda_rows_[caller_row - 1].depth >= max_entry_depth) {
    is_damaged_ = true;
    return;
  }
  const CudaRow& caller = cuda_rows_[caller_row - 1];
  calls_.push_back({.callee = file_.section(SectionId::str).string_at(name).value_or(""),
                    .position = caller.position,
                    .outer = caller.call});
  cuda_state_ = {.call = static_cast<uint32_t>(calls_.size()), .depth = caller.depth + 1};
}

void LineProgram::run_extended(Cursor& cursor) {
  Cursor operands = cursor.take(cursor.uleb());
  switch (static_cast<Extended>(operands.u8())) {
    case Extended::end_sequence:
      end_sequence();
      break;
    case Extended::set_address:
      set_address(operands.sized(operands.remaining()));
      break;
    case Extended::set_discriminator:
      position_.discriminator = operands.uleb();
      break;
    case Extended::cuda_inlined_call:
      if (is_cuda_) {
        set_cuda_call(operands);
      }
      break;
  }
}

inline void LineProgram::run_standard(Cursor& cursor, uint8_t opcode) {
  switch (static_cast<Standard>(opcode)) {
    case Standard::extended:
      run_extended(cursor);
      return;
    case Standard::copy:
      add_row();
      return;
    case Standard::advance_pc:
      set_address(address_ + (cursor.uleb() * header_.instruction_size));
      return;
    case Standard::advance_line:
      position_.line += static_cast<uint32_t>(cursor.sleb());
      return;
    case Standard::set_file:
      position_.file = cursor.uleb();
      return;
    case Standard::set_column:
      position_.column = cursor.uleb();
      return;
    case Standard::negate_stmt:
      return;
    case Standard::const_add_pc:
      address_ += steps_.back().address;
      return;
    case Standard::fixed_advance_pc:
      address_ += cursor.u16();
      return;
    case Standard::set_epilogue_begin:
      begins_epilogue_ = true;
      return;
  }
  for (unsigned count = header_.operand_counts[opcode - 1]; count > 0; --count) {
    cursor.uleb();
  }
}

Expected<void> LineProgram::run(LineTable& table) {
  Cursor cursor = header_.program;
  while (!cursor.at_end() && !is_damaged_) {
    const uint8_t opcode = cursor.u8();
    if (opcode >= header_.opcode_base) {
      address_ += steps_[opcode].address;
      position_.line += static_cast<uint32_t>(steps_[opcode].line);
      add_row();
    } else {
      run_standard(cursor, opcode);
    }
  }
  table.buckets_ = buckets_.keep();
  table.row_offsets_ = offsets_.keep();
  table.row_positions_ = positions_.keep();
  std::ranges::sort(epilogues_);
  table.epilogues_ = epilogues_.keep();
  table.calls_ = calls_.keep();
  table.row_calls_ = row_calls_.keep();
  if (file_.arena().exhausted()) {
    return out_of_memory();
  }
  table.sequences_ = LineTable::Sequences(sequences_);
  if (is_damaged_) {
    return fail("the line program is damaged before ", Hex{cursor.offset()});
  }
  if (cursor.failed() || is_open_) {
    return fail("the line program ends in the middle of a sequence");
  }
  return {};
}

}  // namespace limn::dwarf
