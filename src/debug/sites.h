#pragma once

#include "debug/image_symbols.h"
#include "debug/trace.h"

namespace limn::debug {

// One address of a trace, with what has been found out about it so far.
struct Site {
  Address address = 0;
  const ImageSymbols* symbols = nullptr;  // Null if it is in no image.
  std::span<const ResolvedFrame> frames;  // Never empty.
  bool is_runtime = false;                // Known without resolving it.
  bool is_signal_return = false;

  Address offset() const { return symbols != nullptr ? address - symbols->image().bias : 0; }
  std::string_view module() const { return symbols != nullptr ? symbols->image().path : ""; }
  std::string_view build_id() const { return symbols != nullptr ? symbols->build_id() : ""; }
};

// Gives the symbols of the image that holds an address of the trace, or null.
using FindSymbols = FunctionRef<const ImageSymbols*(Address)>;

// The sites of a trace. They can be shown at any moment, so resolving may be broken off.
class Sites {
 public:
  // `storage` has room for all the trace's addresses.
  Sites(const Trace& trace, std::span<Site> storage, bool is_full);

  // Resolves what will be shown. The runtime's libraries come last, since their debug files are
  // slow to read, and are not opened at all for frames that are left out.
  void resolve(FindSymbols find);

  // Those to show, with only the frames to show. Call it after `resolve`, finished or not.
  std::span<const Site> shown();

  const Trace& trace() const { return trace_; }

  // Whether the trace's omitted frames came just before `site`.
  bool follows_gap(const Site& site) const {
    return trace_.omitted != 0 && &site == all_.data() + trace_.gap;
  }

 private:
  std::span<Site> choose() const;

  const Trace& trace_;
  std::span<Site> all_;
  bool is_full_;
};

// Finds images without the heap or a lock, and keeps their symbols in an arena.
class ArenaSymbols {
 public:
  explicit ArenaSymbols(Arena& arena) : known_(arena) {}

  void resolve(Sites& sites);

 private:
  const ImageSymbols* find(const Image& image);

  ArenaList<const ImageSymbols*> known_;
};

}  // namespace limn::debug
