#pragma once

#include <optional>

#include "base/failure.h"
#include "debug/cpu.h"
#include "limn/debug.hpp"
#include "symbolize/frame_text.h"

namespace limn::debug {

// Why the process is about to die.
struct Crash {
  enum class Kind : uint8_t { signal, exception, panic };

  Kind kind = Kind::signal;
  std::string_view name;     // The signal's, or the exception's type's; empty if there is none.
  std::string_view message;  // The signal's cause, the exception's `what()`, the panic's text.
  std::string_view message_prefix;
  std::optional<Address> fault_address;
  symbolize::FrameText position;  // Of a panic.

  // The stack is walked from `start`, unless a trace was recorded earlier.
  const cpu::Frame* start = nullptr;
  const limn_backtrace* recorded = nullptr;
  size_t own_count = 0;  // As in `Trace`.
};

// The thread that crashed.
struct ThreadInfo {
  int process = 0;
  int thread = 0;
  FixedString<16> name;

  static ThreadInfo of_this_thread();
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

// Those that the handler was last installed with; nothing if it never was.
std::optional<CrashOptions> installed_options();
void set_installed_options(const CrashOptions& options);

}  // namespace limn::debug
