#pragma once

#include <string>
#include <string_view>

namespace limn {

// Loads one of Limn's own modules, which hold what is too slow to load for every command, and finds
// a function in it. Modules are in `../lib/limn` from the running program, and stay loaded.
// Throws `InputError`, which names the Debian `package` that building the module needs.
void* find_in_module(const std::string& module, const char* symbol, std::string_view package);

}  // namespace limn
