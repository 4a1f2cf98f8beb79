#pragma once

#include <functional>
#include <string_view>

#include "base/core/palette.h"
#include "base/host/error.h"
#include "base/host/output.h"

// Messages on standard error, and exit codes. Any thread may print.
namespace limn::cli {

constexpr int exit_success = 0;
constexpr int exit_bad_input = 1;
constexpr int exit_wrong_usage = 2;

// Returns the error for a mistake on the command line, which ends the command with exit code 2.
Error usage_error(std::string message);

// Returns the error that ends the command with exit code 1 and no message, since one was printed.
Error already_reported();

// Runs a program's body, and turns what it throws into a message and an exit code. The code is 1
// too if the body printed an error and went on.
int run_program(std::string_view name, const std::function<void()>& body);

void print_error(std::string_view message);

// Prints the error with the hint for its code.
void report_error(Error error);

// Says what has been done.
void print_status(std::string_view message);

// Passes on another program's messages. Only line breaks and tabs stay control characters.
void print_verbatim(std::string_view text);

// For whole lines that are safe for a terminal already, in the colours of `message_palette`.
void print_formatted(std::string_view text);
Palette message_palette();

// Throws `Error` for a layout that was given where its run directory is wanted.
void check_is_no_layout(const std::string& path);

// Each warning is printed once, and only the first hundred.
void print_warning(std::string_view message);

// Says something about `subject`, unless the same was said of an earlier subject.
void print_note_once(std::string_view subject, std::string_view message);

// Colour is for terminals, unless NO_COLOR says otherwise.
bool wants_colour(const Output& output);
Palette palette_for(const Output& output);

}  // namespace limn::cli
