#pragma once

#include "launch/arguments.h"
#include "limn/device/print.h"

// Runs a kernel's programs one after another, and is the library that they call. It is for a
// process of its own, which it ends.
namespace limn::launch {

// How far the launch has got. It is in shared memory, so it outlasts a crash.
struct Progress {
  enum class Ending : uint8_t { none, finished, bad_access, zero_divisor, deadlock, out_of_memory };
  static constexpr uint32_t nowhere = UINT32_MAX;

  Ending ending = Ending::none;
  uint32_t core = 0;         // As the print buffers count them.
  uint32_t place = nowhere;  // The last that this core has passed.
  uint64_t detail = 0;       // The address, the flag, or the size that was wanted.
};

struct Launch {
  const CompiledKernel& kernel;
  const Arguments& arguments;
  GridPoint grid;

  uint64_t program_count() const { return uint64_t{grid[0]} * grid[1] * grid[2]; }
  uint32_t cores_of_a_program() const { return kernel.cube && kernel.vector ? 2 : 1; }
};

[[noreturn]] void run_programs(const Launch& launch, limn_print_buffer* pool, Progress& progress);

// Null for a name that is not the runtime's.
void* find_runtime_function(std::string_view name);

}  // namespace limn::launch
