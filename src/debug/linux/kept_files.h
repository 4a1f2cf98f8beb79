#pragma once

#include "base/core/arena.h"
#include "debug/image_file.h"

// After `chroot`, or in a sandbox, the files that the process was loaded from can no longer be
// opened. So they are mapped beforehand. That costs address space, and neither memory nor a
// descriptor.
namespace limn::debug {

// Keeps the files of the program and of each loaded library that has a build id, and the debug
// files that the system has for them. A program that links Limn keeps its own from its start. Calls
// must not overlap.
void keep_loaded_files();

// Null if none was kept.
const object::ObjectFile* open_kept_file(Arena& arena, const ImageCopy& image);

}  // namespace limn::debug
