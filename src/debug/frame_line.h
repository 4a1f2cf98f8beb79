#pragma once

#include "base/core/bytes.h"
#include "base/core/sink.h"
#include "limn/debug.hpp"
#include "symbolize/frame_text.h"

namespace limn::debug {

// Where an address is, in a form that outlasts the process.
struct Origin {
  Address address = 0;
  std::string_view module;  // Empty if it is in none.
  Address offset = 0;
  std::string_view build_id;
};

// `(/srv/app+0x1139) (BuildId: 3f2a)`, as the sanitizers write it and `limn symbolize` reads it.
void write_origin(Sink& out, const Origin& origin, const Palette& palette);

// `Parser::where at parse.cpp:13:16`. A frame that has no name always gets its origin.
void write_frame(Sink& out, SourceLocation frame, const Origin& origin,
                 const TraceOptions& options);

// `main.cpp:3:21: panic:`
void write_panic_label(Sink& out, SourceLocation position, const Palette& palette);

// A space, the prefix and the message, if there is one; and the line's end.
void write_message(Sink& out, std::string_view prefix, std::string_view message);

// What a panic says, from the arguments of `limn_detail_panic`.
struct PanicText {
  PanicText(const char* condition, const char* text, size_t size);

  std::string_view prefix;
  std::string_view message;
};

}  // namespace limn::debug
