#pragma once

#include "launch/compiler.h"
#include "launch/engine/schedule.h"

// Lets the engine run a kernel that MLIR has compiled. It is for a process of its own.
namespace limn::launch {

// It is told how far the launch has got, since the compiled code may crash or never end.
class Witness {
 public:
  virtual ~Witness() = default;

  virtual void note_place(uint32_t program, engine::Site site) = 0;
  [[noreturn]] virtual void end(const engine::Outcome& outcome) = 0;
};

// Returns a kernel whose one step runs a whole program. Both arguments must outlive it. Throws
// `Error` if it calls a function that Limn does not have.
engine::Kernel as_engine_kernel(const CompiledKernel& kernel, Witness& witness);

// Returns null for a name that is not the runtime's.
void* find_runtime_function(std::string_view name);

}  // namespace limn::launch
