#pragma once

#include <span>

#include "cli/command.h"

// All of `limn`'s commands, for the parser, for completion and for the manual page.
namespace limn::cli {

constexpr std::string_view limn_summary = "Limn shows compiled code as the source it came from.";

std::vector<std::unique_ptr<Command>> make_commands();

// A command whose name has two words is in one of these.
std::vector<Usage> families();

// The spellings in `Parameter::names`.
std::vector<std::string> names_of(const Parameter& parameter);

// completion.cpp: a line for each word that the last of `words` may become, with a tab and its
// help. Nothing if it is the name of a file, which the shell knows better.
std::string complete(std::span<const Usage> usages, std::span<const std::string> words);

// manual_page.cpp: limn(1), in roff.
std::string manual_page(std::span<const Usage> usages);

}  // namespace limn::cli
