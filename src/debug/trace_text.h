#pragma once

#include "debug/frame_line.h"
#include "debug/sites.h"
#include "limn/debug.hpp"

namespace limn::debug {

inline Origin origin_of(const Site& site) {
  return {.address = site.address,
          .module = site.module(),
          .offset = site.offset(),
          .build_id = site.build_id()};
}

// The numbered frames, and a last line if some are missing.
void write_frames(Sink& out, Sites& sites, const TraceOptions& options);

// Resolves a captured trace, and writes its frames. It needs a side stack.
void write_without_heap(Sink& out, const Trace& trace, ArenaSymbols& symbols,
                        const TraceOptions& options);

// A line in parentheses, among or in the place of frames.
void write_remark(Sink& out, std::string_view remark, const Palette& palette);

void write_omission(Sink& out, uint64_t count, const Palette& palette);

}  // namespace limn::debug
