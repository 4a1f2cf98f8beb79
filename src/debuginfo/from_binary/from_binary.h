#pragma once

#include "debuginfo/model/model.h"
#include "debuginfo/model/selection.h"
#include "symbolize/module.h"

namespace limn::debuginfo {

// The debug info of one ELF file, or of a program's cubins for one GPU. The modules must outlive
// the kernel, and no other thread may read their units during the call. Throws `Error`, and warns
// through the modules' reporter.
Kernel kernel_from_binary(std::span<const symbolize::Module* const> modules,
                          const Selection& selection);

}  // namespace limn::debuginfo
