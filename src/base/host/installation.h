#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Limn's own files, which a program in `bin` finds relative to itself. Throws `Error`.
namespace limn {

enum class Installed : uint8_t { libraries, data };

// An absolute path. `name` is within `lib` or `share`.
std::string installed_path(Installed where, std::string_view name);

// Puts the version of the LLVM that Limn was built with in the place of each `{0}`. Debian has that
// version in the names of programs, packages and folders.
std::string with_llvm_version(std::string_view pattern);

// Says that a part is missing, and names the Debian `package` that building it needs.
[[noreturn]] void refuse_missing_part(const std::string& cause, std::string_view package);

// Loads one of the modules, which hold what is too slow to load for every command, and finds a
// function in it. Modules stay loaded.
void* find_in_module(const std::string& module, const char* symbol, std::string_view package);

}  // namespace limn
