#include "cli/terminal/console.h"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <set>
#include <string>

#include "base/host/error.h"
#include "base/host/interruption.h"
#include "cli/overwritten_files.h"
#include "cli/terminal/client.h"
#include "cli/terminal/hints.h"

namespace limn::cli {
namespace {

constexpr size_t most_warnings = 100;

struct Console {
  std::mutex mutex;
  std::string_view program;
  bool has_failed = false;
  std::set<std::string, std::less<>> warnings;
  std::set<std::string, std::less<>> notes;
};

Console& console() {
  static Console instance;
  return instance;
}

struct MessageKind {
  std::string_view name;
  Ink ink;
  std::string_view label;
};

constexpr MessageKind error_message{"error", Ink::error, ""};
constexpr MessageKind warning_message{"warning", Ink::warning, " warning:"};
constexpr MessageKind note_message{"note", Ink::faint, " note:"};
constexpr MessageKind status_message{"status", Ink::faint, ""};

void print_line(const MessageKind& kind, const Error& message) {
  if (has_client()) {
    tell_client(kind.name, message);
    return;
  }
  const Palette palette = message_palette();
  std::string line;
  palette.append(line, kind.ink, std::string(console().program).append(":").append(kind.label));
  line += ' ';
  append_printable(line, with_hint(message));
  line += '\n';
  print_formatted(line);
}

}  // namespace

Error usage_error(std::string message) {
  return {error_code::wrong_usage, std::move(message)};
}

Error already_reported() {
  return {error_code::already_reported, "the file is corrupt"};
}

int run_program(std::string_view name, const std::function<void()>& body) {
  console().program = name;
  Output::clean_up_on_signals();
  report_cut_files(name);
  watch_client();
  // A parent may have left it ignored, and then no child's exit code could be learnt.
  std::signal(SIGCHLD, SIG_DFL);
  try {
    body();
  } catch (const Error& error) {
    if (error.code != error_code::already_reported && error.code != error_code::cancelled) {
      report_error(error);
    }
    if (error.code == error_code::wrong_usage) {
      return exit_wrong_usage;
    }
    console().has_failed = true;
  } catch (const std::bad_alloc&) {
    report_error({error_code::out_of_memory, "out of memory"});
  }
  Interruption::end_program_if_requested();
  return console().has_failed ? exit_bad_input : exit_success;
}

void print_error(std::string_view message) {
  report_error(Error(std::string(message)));
}

void report_error(Error error) {
  error.hint = hint_for(error.code);
  const std::scoped_lock lock(console().mutex);
  console().has_failed = true;
  print_line(error_message, error);
}

void print_status(std::string_view message) {
  const std::scoped_lock lock(console().mutex);
  print_line(status_message, Error(std::string(message)));
}

void print_verbatim(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\n\t"), text.size());
    append_printable(safe, text.substr(0, end));
    safe += text.substr(end, 1);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  print_formatted(safe);
}

void print_formatted(std::string_view text) {
  if (has_client()) {
    tell_client("text", Error(std::string(text)));
  } else {
    std::fwrite(text.data(), 1, text.size(), stderr);
  }
}

Palette message_palette() {
  return Palette(isatty(STDERR_FILENO) == 1 && allows_colour());
}

void check_is_no_layout(const std::string& path) {
  if (std::error_code error;
      path.ends_with(".toml") && std::filesystem::is_regular_file(path, error)) {
    throw Error(
        path,
        fmt::format(
            "is a layout; `limn run {} --trace -o DIR` makes the directory that this command reads",
            path));
  }
}

void print_warning(std::string_view message) {
  const std::scoped_lock lock(console().mutex);
  auto& warnings = console().warnings;
  if (warnings.size() <= most_warnings && warnings.emplace(message).second) {
    const bool is_shown = warnings.size() <= most_warnings;
    print_line(warning_message,
               Error(is_shown ? std::string(message) : "further warnings are left out"));
  }
}

void print_note_once(std::string_view subject, std::string_view message) {
  const std::scoped_lock lock(console().mutex);
  if (console().notes.emplace(message).second) {
    print_line(note_message, Error(fmt::format("{}: {}", subject, message)));
  }
}

bool wants_colour(const Output& output) {
  return output.is_terminal() && allows_colour();
}

Palette palette_for(const Output& output) {
  return Palette(wants_colour(output));
}

}  // namespace limn::cli
