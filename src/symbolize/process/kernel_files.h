#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

namespace limn::symbolize {

// Returns the name by which a kernel's log refers to the file: `snd_hda` for `snd-hda.ko.xz`, and
// `vmlinux` for `vmlinux-6.1.0`. It is empty if the file is neither a module nor a kernel.
std::string kernel_module_name(std::string_view path);

// Returns the paths of the kernels and modules anywhere under the folders, by those names.
std::multimap<std::string, std::string> list_kernel_files(std::span<const std::string> folders);

}  // namespace limn::symbolize
