#pragma once

#include <optional>

#include "base/core/failure.h"
#include "debug/native.h"
#include "debug/trace.h"
#include "limn/debug.hpp"
#include "symbolize/frame_text.h"

namespace limn::debug {

// An exception that is nested in the uncaught one, or in an earlier cause.
struct NestedCause {
  std::string_view type;
  std::string_view message;
  std::optional<Trace> throw_site;
};

// Why the process is about to die.
struct Crash {
  enum class Kind : uint8_t { signal, exception, panic };

  Kind kind = Kind::signal;
  std::string_view name;     // The signal's, or the exception's type's; empty if there is none.
  std::string_view message;  // The signal's cause, the exception's `what()`, the panic's text.
  std::string_view message_prefix;
  std::optional<Address> fault_address;
  SourceLocation position;  // Of a panic.

  const cpu::Frame* start = nullptr;  // Where the stack is walked from.
  size_t own_count = 0;               // As in `Trace`.

  std::optional<Trace> throw_site;
  std::span<const NestedCause> causes;  // From the outermost to the first.
  bool has_more_causes = false;

  bool lacks_throw_site() const { return kind == Kind::exception && !name.empty() && !throw_site; }
};

// What a report has besides its first line.
struct ReportParts {
  bool has_addresses = true;  // Before anything is resolved, so that they are never lost.
  bool has_frames = true;
};

// Writes a report, with no heap and within time limits. The caller holds the turn.
void report(const Crash& crash, const CrashOptions& options, ReportParts parts = {});

// Writes only the first line, for a thread that does not hold the turn.
void write_headline(const Crash& crash, int descriptor);

}  // namespace limn::debug
