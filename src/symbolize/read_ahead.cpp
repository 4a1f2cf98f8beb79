#include "symbolize/read_ahead.h"

#include <algorithm>
#include <array>
#include <system_error>

namespace limn::symbolize {
namespace {

// Less than this is done before a thread has started.
constexpr uint64_t least_worthwhile_size = uint64_t{512} << 10;

using enum dwarf::SectionId;
constexpr std::array entries = {info};
// The small ones first, since every lookup needs them before it needs a name.
constexpr std::array others = {abbrev, line_str, addr, str_offsets, rnglists, ranges, line, str};

bool is_worthwhile(const dwarf::File& file, std::span<const dwarf::SectionId> ids) {
  uint64_t pending = 0;
  for (const dwarf::SectionId id : ids) {
    pending += file.section(id).data().pending();
  }
  return pending >= least_worthwhile_size;
}

}  // namespace

ReadAhead::ReadAhead(const Module& module, Extent extent) {
  if (std::thread::hardware_concurrency() < 2) {
    return;
  }
  const dwarf::File& file = module.units().file();
  const bool takes_entries = extent == Extent::everything && is_worthwhile(file, entries);
  if (takes_entries) {
    start([this, &file] { decompress(file, entries); });
  }
  if (takes_entries || is_worthwhile(file, others)) {
    start([this, &module, takes_entries] {
      decompress(module.units().file(), others);
      if (takes_entries) {
        index_units(module.units());
      }
    });
  }
}

void ReadAhead::start(std::function<void()> work) {
  try {
    threads_.emplace_back(std::move(work));
  } catch (const std::system_error&) {
    return;  // The system allows no more threads, so the lookups do this work themselves.
  }
}

void ReadAhead::decompress(const dwarf::File& file, std::span<const dwarf::SectionId> ids) const {
  for (const dwarf::SectionId id : ids) {
    while (!is_stopping() && file.section(id).data().work_ahead()) {
    }
  }
}

// While the entries are decompressed, lookups soon all wait for a late unit and leave the other
// cores idle. That time goes into the tables of the units that are ready.
void ReadAhead::index_units(const dwarf::UnitIndex& units) const {
  std::vector<const dwarf::CodeUnit*> in_order;
  for (const auto& item : units.quick().items()) {
    in_order.push_back(item.value);
  }
  std::ranges::sort(in_order, {}, &dwarf::CodeUnit::offset);
  for (const dwarf::CodeUnit* unit : in_order) {
    if (is_stopping() || units.file().section(info).data().pending() == 0) {
      return;
    }
    unit->functions();
    unit->lines();
  }
}

ReadAhead::~ReadAhead() {
  is_stopping_ = true;
  for (std::thread& thread : threads_) {
    thread.join();
  }
}

}  // namespace limn::symbolize
