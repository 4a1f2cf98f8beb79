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
    start([this, &file] {
      while (!is_stopping() && file.section(info).data().work_ahead()) {
      }
    });
  }
  if (takes_entries || is_worthwhile(file, others)) {
    start([this, &module, takes_entries] {
      decompress_others(module.units().file());
      if (takes_entries) {
        module.symbols().table();
        index_units(module.units());
      } else {
        provide_for_entries(module.units().file());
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

// A lookup reads the small sections whole. In the large ones it goes about as far as its unit is
// into the entries, so they advance side by side. Clearing pages takes the system a third as long
// as decompressing takes to fill them, so this thread first does that for the one on the entries.
void ReadAhead::decompress_others(const dwarf::File& file) const {
  const auto urgency = [&](dwarf::SectionId id) {
    const object::SectionData& data = file.section(id).data();
    if (data.pending() == 0 || data.is_corrupt()) {
      return 0.0;
    }
    return id == line || id == str ? static_cast<double>(data.pending()) / data.size() : 2.0;
  };
  while (!is_stopping()) {
    const dwarf::SectionId next = std::ranges::max(others, {}, urgency);
    if (urgency(next) == 0) {
      return;
    }
    if (!file.section(info).data().provide_ahead()) {
      file.section(next).data().work_ahead();
    }
  }
}

// Goes on for as long as some lookup keeps decompressing the entries.
void ReadAhead::provide_for_entries(const dwarf::File& file) const {
  object::SectionData& data = file.section(info).data();
  for (int idle_turns = 0; idle_turns < 20 && data.pending() != 0 && !is_stopping(); ++idle_turns) {
    if (data.provide_ahead()) {
      idle_turns = 0;
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(500));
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
  in_order.erase(std::ranges::unique(in_order).begin(), in_order.end());
  for (const dwarf::CodeUnit* unit : in_order) {
    if (is_stopping() || units.file().section(info).data().pending() == 0) {
      return;
    }
    units.file().section(info).data().provide_ahead();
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
