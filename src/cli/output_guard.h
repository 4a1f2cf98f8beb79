#pragma once

#include <span>
#include <string>

namespace limn::cli {

// A slip in `-o` must not cost the user a file. Throws `InputError` if writing `path` would replace
// one of the `inputs`, a binary, a source file, or what a run directory needs.
void check_may_replace(const std::string& path, std::span<const std::string> inputs = {});

// Throws `InputError` if one output would replace another.
void check_are_distinct(std::span<const std::string> outputs);

}  // namespace limn::cli
