#pragma once

#include <atomic>
#include <functional>
#include <thread>
#include <vector>

#include "symbolize/module.h"

namespace limn::symbolize {

// Decompresses a module's debug sections on other threads, so that they are ready, or nearly, when
// the lookups reach them. This is the only part of the symbolizer that needs threads.
class ReadAhead {
 public:
  enum class Extent : uint8_t {
    // All but the entries. A lookup decompresses those itself, only as far as its unit.
    beside_lookups,
    // For a caller that will ask about the whole module.
    everything,
  };

  ReadAhead(const Module& module, Extent extent);

  // Stops after the present piece. What is left undone is done by whoever needs it.
  ~ReadAhead();
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;

 private:
  void start(std::function<void()> work);
  void decompress_others(const dwarf::File& file) const;
  void provide_for_entries(const dwarf::File& file) const;
  void index_units(const dwarf::UnitIndex& units) const;
  bool is_stopping() const { return is_stopping_.load(std::memory_order_relaxed); }

  std::atomic<bool> is_stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace limn::symbolize
