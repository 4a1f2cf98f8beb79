#pragma once

#include <cstdint>
#include <string_view>

// The C runtime's file descriptors.
namespace limn::debug {

constexpr int standard_error = 2;

// Errors are ignored: there is nowhere left to report them.
void write_fully(int descriptor, std::string_view text);

bool is_terminal(int descriptor);

// Whether it is a terminal that is known to understand escape codes.
bool shows_colour(int descriptor);

// Tells its file from the one that a later descriptor of that number has.
uint64_t identity_of(int descriptor);

}  // namespace limn::debug
