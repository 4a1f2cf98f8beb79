#pragma once

#include "base/sink.h"
#include "debug/sites.h"
#include "limn/debug.hpp"

namespace limn::debug {

// Where an address is, in a form that outlasts the process.
struct Origin {
  Address address = 0;
  std::string_view module;  // Empty if it is in none.
  Address offset = 0;
  std::string_view build_id;
};

inline Origin origin_of(const Site& site) {
  return {.address = site.address,
          .module = site.module(),
          .offset = site.offset(),
          .build_id = site.build_id()};
}

// `(/srv/app+0x1139) (BuildId: 3f2a)`, as the sanitizers write it and `limn symbolize` reads it.
void write_origin(Sink& out, const Origin& origin, const Palette& palette);

// `Parser::where at parse.cpp:13:16`. A frame that has no name always gets its origin.
void write_frame(Sink& out, symbolize::FrameText frame, const Origin& origin, bool adds_origin,
                 const Palette& palette);

// The numbered frames, and a last line if some are missing.
void write_frames(Sink& out, Sites& sites, const TraceOptions& options);

void write_omission(Sink& out, uint64_t count, const Palette& palette);

}  // namespace limn::debug
