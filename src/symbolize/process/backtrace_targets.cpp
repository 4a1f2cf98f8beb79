#include "symbolize/process/backtrace_targets.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/core/path.h"
#include "object/elf.h"
#include "symbolize/name_match.h"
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
  if (symbols.empty() && has_parameters(line.symbol)) {
    module.symbols().find(line.symbol, symbols);  // Many crash handlers demangle glibc's lines.
  }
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

// Tools differ over versions, clones, leading underscores, and a sanitizer's interceptors.
std::string stem_of(std::string_view name) {
  constexpr std::string_view interceptor = "interceptor_";
  const std::string readable =
      readable_name(name.contains('(') ? name : without_clone_suffix(name));
  std::string_view stem = identifier_of(readable);
  stem.remove_prefix(std::min(stem.find_first_not_of('_'), stem.size()));
  stem.remove_prefix(stem.starts_with(interceptor) ? interceptor.size() : 0);
  return std::string(stem);
}

// The log's name may be that of any symbol of the function, or of a call that is inlined there.
bool has_other_function(const Module& module, Address address, std::string_view name) {
  const std::string wanted = stem_of(name);
  ScratchList<FrameView> frames(module.arena());
  module.resolve(address, frames);
  const object::SymbolTable& table = module.symbols().table();
  const Symbols::Entry* symbol = table.find(address);
  const auto is_symbol = [&](const Symbols::Entry& each) { return stem_of(each.name) == wanted; };
  const auto is_frame = [&](const FrameView& each) {
    return each.function != nullptr && stem_of(module.names().full(*each.function)) == wanted;
  };
  return !frames.empty() && std::ranges::none_of(frames, is_frame) &&
         (symbol == nullptr ||
          std::ranges::none_of(table.starting_at(symbol->range.begin), is_symbol));
}

// In x86-64's C library the trampoline has no exported name, and starts at a multiple of 16. Any
// other function there that a program's own code has called has one.
bool looks_like_trampoline(const BacktraceLine& line) {
  const std::string_view file = base_name(line.module);
  return line.symbol.empty() && line.offset % 16 == 0 &&
         (file.starts_with("libc.so") || file.starts_with("libpthread.so"));
}

void refuse(Target& target, const std::string& cause) {
  target.binary = nullptr;
  target.place = {};
  target.problem = Error(cause + ", which may be another build; name the file that ran");
}

}  // namespace

// Without a build id, only the frame itself can show that the file is another build. A sanitizer
// has moved each return address back, by a byte or by an instruction.
void BacktraceTargets::check_frame_without_build_id(const BacktraceLine& line, Target& target) {
  const Module& module = *target.place.module;
  const Address address = target.place.address;
  const bool is_trampoline = is_signal_trampoline(module, address + 1);
  const bool needs_call = !std::exchange(follows_signal_, is_trampoline) && !is_trampoline &&
                          line.is_within_call && !files_.is_chosen(*target.binary);
  const Address step = module.program().machine == object::elf::machine::aarch64 ? 4 : 1;
  if (!line.function.empty() && has_other_function(module, address, line.function)) {
    refuse(target, fmt::format("the address is not within {} in {}", line.function, line.module));
  } else if (needs_call && !may_follow_call(module, address + step)) {
    refuse(target, fmt::format("the address is at no call in {}", line.module));
  }
}

// The frame after a signal's trampoline was interrupted. Most trampolines are in the vDSO, where
// glibc finds their names. Any other address that follows no call was put there by a crash handler,
// or else shows that this machine has another build at the frame's path.
void BacktraceTargets::adjust_glibc_frame(const BacktraceLine& line, Target& target) {
  const Module* module = target.place.module;
  const Address address = target.place.address;
  const bool is_trampoline = line.symbol.contains("sigreturn") ||
                             (module != nullptr && is_signal_trampoline(*module, address));
  const bool was_interrupted = std::exchange(follows_signal_, is_trampoline);
  if (module != nullptr && !was_interrupted && !is_trampoline) {
    if (may_follow_call(*module, address)) {
      target.place.address -= address != 0 ? 1 : 0;
    } else if (!files_.is_chosen(*target.binary)) {
      refuse(target, fmt::format("the address follows no call in {}", line.module));
    }
  }
  if (target.binary == nullptr && !is_trampoline) {
    follows_signal_ = looks_like_trampoline(line);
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
  } else if (target.binary != nullptr && line.build_id.empty()) {
    check_frame_without_build_id(line, target);
  }
  if (target.binary != nullptr && !line.symbol.empty()) {
    const ShownAddress shown = show_address(target.place.module->program(), target.place.address);
    target.shown_address = shown.address + (*address - target.place.address);
    target.shown_section = shown.section;
  }
  return target;
}

}  // namespace limn::symbolize
