#pragma once

#include "launch/compiler.h"
#include "launch/engine/kernel.h"

namespace limn::launch {

struct LoadedKernel {
  CompiledKernel compiled;             // For Triton's own IR, it only describes the parameters.
  std::optional<engine::Kernel> ttir;  // Without it, MLIR has compiled the kernel.
};

// Takes Triton's own IR, or what an adapter has made of it. Throws `Error`.
LoadedKernel load_kernel(CompileRequest request);

}  // namespace limn::launch
