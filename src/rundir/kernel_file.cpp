#include "rundir/kernel_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/host/error.h"
#include "base/host/text.h"
#include "object/elf.h"
#include "rundir/grid.h"

namespace limn::rundir {
namespace {

constexpr Address stack_top = 0x10000000;
constexpr Range fixed_area = {.begin = 0x10000, .end = 0x10000 + max_tile_memory};
constexpr Range writable_area = {.begin = stack_top - max_tile_memory,
                                 .end = stack_top + max_tile_memory};

bool takes_memory(const object::Section& section) {
  return section.is_loaded && section.size != 0;
}

bool lies_in(const object::Section& section, Range area) {
  return area.contains(section.address) && section.size <= area.end - section.address;
}

void widen(Range& range, Range more) {
  range = range.empty() ? more
                        : Range{std::min(range.begin, more.begin), std::max(range.end, more.end)};
}

void check_apart(const object::ObjectFile& file) {
  std::map<Address, const object::Section*> by_end;
  for (const object::Section& section : file.sections) {
    const auto next = by_end.upper_bound(section.address);
    if (takes_memory(section) && next != by_end.end() &&
        next->second->address < section.range().end) {
      throw Error(std::string(file.path),
                  fmt::format("{} overlaps {}", section.name, next->second->name));
    }
    if (takes_memory(section)) {
      by_end[section.range().end] = &section;
    }
  }
}

void fill(KernelFile::Part& part, const object::ObjectFile& file) {
  part.start = part.range.begin / page_size * page_size;
  part.bytes.resize(align_up(part.range.end - part.start, page_size));
  for (const object::Section& section : file.sections) {
    if (takes_memory(section) && lies_in(section, part.range)) {
      std::copy_n(section.stored.begin(), std::min<uint64_t>(section.stored.size(), section.size),
                  &part.bytes[section.address - part.start]);
    }
  }
}

}  // namespace

KernelFile::KernelFile(const object::ObjectFile& file) : entry(file.entry) {
  const std::string path(file.path);
  if (file.machine != object::elf::machine::riscv || file.address_size != 4) {
    throw Error(path, "a tile runs only 32-bit RISC-V code");
  }
  for (const object::Section& section : file.sections) {
    if (!takes_memory(section)) {
      continue;
    }
    if (!lies_in(section, fixed_area) && (section.is_code || !lies_in(section, writable_area))) {
      throw Error(path, fmt::format("{}, with {} at {}, is outside a tile's memory", section.name,
                                    counted(section.size, "byte"), to_hex(section.address)));
    }
    widen(lies_in(section, fixed_area) ? fixed.range : writable.range, section.range());
    if (section.is_code) {
      widen(code, section.range());
    }
  }
  check_apart(file);
  stack = {.begin = writable.range.begin, .end = stack_top};
  if (!code.contains(entry) || stack.empty() || writable.range.end < stack_top) {
    throw Error(path, "it was not linked with Limn's linker script");
  }
  // The C library reads a string that ends there a word at a time.
  fixed.range.end = align_up(fixed.range.end, sizeof(uint32_t));
  writable.range.end = align_up(writable.range.end, sizeof(uint32_t));
  fill(fixed, file);
  fill(writable, file);
}

uint64_t data_size_of(const object::ObjectFile& file) {
  Address end = stack_top;
  for (const object::Section& section : file.sections) {
    end = takes_memory(section) ? std::max(end, section.range().end) : end;
  }
  return end - stack_top;
}

}  // namespace limn::rundir
