#pragma once

#include <unordered_map>

#include "trace/store/record.h"

namespace limn::trace {

// Finds the traps of one core whose log does not mark them: it goes where its instruction cannot.
class ExitCache {
 public:
  // The sink outlives it.
  explicit ExitCache(RecordSink& sink) : sink_(sink) {}

  // Returns whether there was a trap between the record and the instruction at `next`.
  bool is_diverted(const Record& record, Address next) {
    return next != record.address + record.size && exits_of(record).excludes(next);
  }

  const Exits& exits_of(const Record& record) {
    const auto [entry, is_new] = entries_.try_emplace(record.address);
    Entry& known = entry->second;
    if (is_new || known.bits != record.bits) {
      known = {.bits = record.bits, .exits = sink_.exits_of(record)};
    }
    return known.exits;
  }

 private:
  struct Entry {
    std::optional<uint32_t> bits;
    Exits exits;
  };

  RecordSink& sink_;
  std::unordered_map<Address, Entry> entries_;
};

}  // namespace limn::trace
