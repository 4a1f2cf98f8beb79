#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace limn::cli {

// Raw bytes may happen to start as another kind of file does.
enum class Contents : uint8_t { formatted, raw };

// A slip in `-o` must not cost the user a file. Throws `InputError` if writing `path` would replace
// one of the `inputs`, a binary, a source file, or what a run directory needs.
void check_may_replace(const std::string& path, std::span<const std::string> inputs = {},
                       Contents contents = Contents::formatted);

// Throws `InputError` if one output would replace another.
void check_are_distinct(std::span<const std::string> outputs);

}  // namespace limn::cli
