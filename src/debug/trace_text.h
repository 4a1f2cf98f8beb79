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

void write_omission(Sink& out, uint64_t count, const Palette& palette);

}  // namespace limn::debug
