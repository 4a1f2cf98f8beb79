#include "trace/program.h"

#include <algorithm>
#include <ranges>

#include "base/host/text.h"

namespace limn::trace {
namespace {

constexpr size_t longest_line = 300;

}  // namespace

Program::Program(debuginfo::Kernel kernel, const std::string& origin,
                 std::optional<Address> load_offset, const symbolize::Module* module)
    : kernel_(std::move(kernel)),
      origin_(origin),
      load_offset_(load_offset),
      module_(module),
      disk_(origin),
      batches_(kernel_.instructions->batch_count()) {
  for (size_t index = 0; module == nullptr && index < batches_.size(); ++index) {
    load(index);
  }
}

const debuginfo::Batch& Program::load(size_t index) {
  if (batches_[index] == nullptr) {
    batches_[index] = std::make_unique<debuginfo::Batch>();
    kernel_.instructions->read(index, *batches_[index]);
    for (const debuginfo::Instruction& instruction : batches_[index]->instructions) {
      by_address_.try_emplace(instruction.place.address, &instruction);
    }
  }
  return *batches_[index];
}

bool Program::has_code_of(const Record& record, Address in_file) {
  const debuginfo::Instruction* first = find_in_file(in_file);
  const std::optional<uint32_t> logged = record.bits ? record.bits : record.leading_bytes;
  const size_t size = first != nullptr ? std::min(first->bytes.size(), sizeof(uint32_t)) : 0;
  return logged && size > 1 &&
         Cursor(first->bytes, ByteOrder::little).sized(size) == low_bytes(*logged, size);
}

// A loader moves a program by whole pages. The first instruction that runs in a function is its
// first, and a log with no names shows the entry point by its bits.
void Program::place_by(const Record& record) {
  constexpr Address page_size = 4096;
  if (load_offset_) {
    return;
  }
  const Address entry = module_->program().entry;
  const bool may_be_entry = record.function.empty() && has_code_of(record, entry);
  const std::optional<Address> in_file = may_be_entry ? entry : address_of(record.function);
  if (in_file && (record.address - *in_file) % page_size == 0) {
    load_offset_ = record.address - *in_file;
  } else if (find_in_file(record.address) != nullptr) {
    load_offset_ = 0;
  }
}

void Program::place_by_start_of_code(Address address) {
  if (load_offset_) {
    return;
  }
  const std::span<const object::Segment> segments = module_->program().segments;
  const auto code = std::ranges::find_if(segments, &object::Segment::is_code);
  // A library that is given too is not what the log speaks of, and has no entry point.
  if (code != segments.end() && module_->program().entry != 0) {
    load_offset_ = address - code->address;
  }
}

std::optional<Address> Program::address_of(std::string_view symbol) const {
  if (module_ == nullptr || symbol.empty()) {
    return std::nullopt;
  }
  ScratchList<const symbolize::Symbols::Entry*> symbols(module_->arena());
  module_->symbols().find_exact(symbol, symbols);
  return symbols.size() == 1 ? std::optional(symbols[0]->range.begin + load_offset())
                             : std::nullopt;
}

std::vector<uint8_t> Program::code_at(Address address) {
  constexpr size_t longest_instruction = 15;
  std::vector<uint8_t> code;
  for (const debuginfo::Instruction* next = find(address);
       next != nullptr && !next->bytes.empty() && code.size() < longest_instruction;
       next = find(address + code.size())) {
    code.insert(code.end(), next->bytes.begin(), next->bytes.end());
  }
  return code;
}

const debuginfo::Instruction* Program::find(Address address) {
  return load_offset_ ? find_in_file(address - *load_offset_) : nullptr;
}

const debuginfo::Instruction* Program::find_in_file(Address address) {
  if (module_ != nullptr) {
    // Its batches are in order, and the search loads the batch that would have the address.
    std::ranges::partition_point(std::views::iota(size_t{0}, batches_.size()), [&](size_t index) {
      const std::vector<debuginfo::Instruction>& instructions = load(index).instructions;
      return instructions.empty() || instructions.front().place.address <= address;
    });
  }
  const auto found = by_address_.find(address);
  return found != by_address_.end() ? found->second : nullptr;
}

bool Program::splits_instruction(Address address) {
  if (!load_offset_ || find(address) != nullptr) {
    return false;
  }
  const auto next = by_address_.upper_bound(address - load_offset());
  if (next == by_address_.begin()) {
    return false;
  }
  const auto& [start, instruction] = *std::prev(next);
  return address - load_offset() - start < instruction->size / kernel_.address_unit();
}

bool Program::is_elsewhere(std::string_view function, Address address) const {
  if (module_ == nullptr || function.empty()) {
    return false;
  }
  ScratchList<const symbolize::Symbols::Entry*> symbols(module_->arena());
  module_->symbols().find_exact(function, symbols);
  const auto holds = [&](const auto* symbol) {
    return symbol->range.contains(address - load_offset());
  };
  return !symbols.empty() && std::ranges::none_of(symbols, holds);
}

SourcePlace Program::place_of(const debuginfo::Instruction& instruction) {
  SourcePlace place;
  place.frames.assign(instruction.chain.frames.begin(), instruction.chain.frames.end());
  if (place.frames.empty()) {
    if (const debuginfo::Function* function = finder_.find(instruction.place)) {
      place.frames.push_back({.function = function->name});
    }
    return place;
  }
  const SourceLocation& innermost = place.frames[0];
  const bool is_embedded = kernel_.source_lines && kernel_.source_lines->contains(innermost.file);
  const auto lines =
      is_embedded ? std::span<const debuginfo::SourceLine>(kernel_.source_lines->at(innermost.file))
                  : disk_.lines_of(innermost.file);
  place.line_text =
      trimmed(debuginfo::find_line(lines, innermost.line).value_or("")).substr(0, longest_line);
  return place;
}

}  // namespace limn::trace
