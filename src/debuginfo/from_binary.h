#pragma once

#include "debuginfo/model.h"
#include "debuginfo/selection.h"
#include "symbolize/module.h"

namespace limn::debuginfo {

// The debug info of an ELF file. `module` must outlive the kernel. Throws `InputError`.
Kernel kernel_from_binary(const symbolize::Module& module, const Selection& selection);

}  // namespace limn::debuginfo
