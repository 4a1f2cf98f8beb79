#include "symbolize/process/backtrace_targets.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/core/path.h"
#include "object/elf.h"
#include "symbolize/process/return_sites.h"
#include "symbolize/query.h"

namespace limn::symbolize {
namespace {

// The kernel keeps no sizes, and prints the distance to the next symbol. After the last symbol of
// a module's section, that distance depends on how the module was loaded.
bool has_kernel_size(const Module& module, const Symbols::Entry& symbol, uint64_t size) {
  const Address start = symbol.range.begin;
  const object::Section* section = module.program().loaded_section_at(start);
  const Address end = section != nullptr ? section->range().end : symbol.range.end;
  const std::span<const Symbols::Entry> all = module.symbols().table().entries();
  const auto next = std::ranges::upper_bound(
      all, start, {}, [](const Symbols::Entry& each) { return each.range.begin; });
  const bool is_last = next == all.end() || next->range.begin >= end;
  return is_last ? size >= symbol.range.size() : size == next->range.begin - start;
}

// A file is loaded at the start of a page, so an address keeps its last 12 bits.
bool fits_frame(const Module& module, const Symbols::Entry& symbol, const BacktraceLine& line) {
  constexpr uint64_t smallest_page = 4096;
  if (line.format == BacktraceLine::Format::kernel) {
    return has_kernel_size(module, symbol, line.symbol_size);
  }
  // A Thumb function's symbol, from which glibc counts, is one more than its address.
  const uint64_t excess =
      (line.run_time_address - line.offset - symbol.range.begin) % smallest_page;
  return line.offset <= symbol.range.size() &&
         excess <= (module.program().machine == object::elf::machine::arm ? 1 : 0);
}

std::expected<Address, Error> address_in_symbol(const Module& module, const BacktraceLine& line) {
  ScratchList<const Symbols::Entry*> symbols(module.arena());
  module.symbols().find_exact(line.symbol, symbols);
  const auto fits = [&](const Symbols::Entry* each) { return fits_frame(module, *each, line); };
  const auto count = std::ranges::count_if(symbols, fits);
  if (count == 1) {
    return (*std::ranges::find_if(symbols, fits))->range.begin + line.offset;
  }
  const std::string_view file = base_name(module.program().path);
  if (count > 1) {
    return std::unexpected(Error(fmt::format("{} functions in {} are called {} and fit the frame",
                                             count, file, line.symbol)));
  }
  if (symbols.empty()) {
    return std::unexpected(Error(
        fmt::format("{} has no symbol {}; it is stripped or another build", file, line.symbol)));
  }
  return std::unexpected(Error(fmt::format(
      "{} has another size or place in {}, which must be another build", line.symbol, file)));
}

std::expected<Address, Error> address_of_frame(const Module& module, const BacktraceLine& line) {
  if (!line.symbol.empty()) {
    return address_in_symbol(module, line);
  }
  // Only the file knows a PE's preferred base. A backtrace's offsets lack that base if the file
  // had been moved when the backtrace was written.
  const object::ObjectFile& file = module.program();
  const bool lacks_base = file.format == object::Format::pe && line.offset < file.image_base();
  return line.offset + (lacks_base ? file.image_base() : 0);
}

}  // namespace

// The frame after a signal's trampoline was interrupted. Most trampolines are in the vDSO, where
// glibc finds their names. Any other address that follows no call was put there by a crash handler,
// or else shows that this machine has another build at the frame's path.
void BacktraceTargets::adjust_glibc_frame(const BacktraceLine& line, Target& target) {
  const Module* module = target.place.module;
  const Address address = target.place.address;
  const bool is_trampoline = line.symbol.contains("sigreturn") ||
                             (module != nullptr && is_signal_trampoline(*module, address));
  if (std::exchange(follows_signal_, is_trampoline) || is_trampoline || module == nullptr) {
    return;
  }
  if (may_follow_call(*module, address)) {
    target.place.address -= address != 0 ? 1 : 0;
  } else if (!files_.is_chosen(*target.binary)) {
    target.binary = nullptr;
    target.place = {};
    target.problem = Error(fmt::format(
        "the address follows no call in {}, which may be another build; name the file that ran",
        line.module));
  }
}

// The first frame of an Arm kernel's trace repeats the program counter above it. An offset of 0 is
// a pointer to a function.
void BacktraceTargets::adjust_kernel_frame(const BacktraceLine& line, Target& target) {
  if (line.is_program_counter) {
    kernel_fault_ = target.place;
  }
  const bool is_fault =
      target.place.module == kernel_fault_.module && target.place.address == kernel_fault_.address;
  if (target.binary != nullptr && !is_fault && line.offset != 0) {
    --target.place.address;
  }
}

Target BacktraceTargets::find(const BacktraceLine& line) {
  Target target{.shown_address = line.offset, .mapped_file = line.module};
  const BacktraceFiles::Found& binary = files_.find(line);
  const std::expected<Address, Error> address =
      binary ? address_of_frame((*binary)->module(), line) : std::unexpected(binary.error());
  if (address) {
    target.binary = *binary;
    target.place = {.module = &(*binary)->module(), .address = *address};
  } else {
    target.problem = address.error();
  }
  if (line.format == BacktraceLine::Format::glibc) {
    adjust_glibc_frame(line, target);
  } else if (line.format == BacktraceLine::Format::kernel) {
    adjust_kernel_frame(line, target);
  }
  if (target.binary != nullptr && !line.symbol.empty()) {
    const ShownAddress shown = show_address(target.place.module->program(), target.place.address);
    target.shown_address = shown.address + (*address - target.place.address);
    target.shown_section = shown.section;
  }
  return target;
}

}  // namespace limn::symbolize
