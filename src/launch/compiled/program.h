#pragma once

#include "base/core/function_ref.h"
#include "launch/compiled/buffers.h"
#include "launch/compiled/core_pair.h"
#include "launch/compiled/coroutine.h"
#include "launch/compiled/runtime.h"
#include "launch/engine/libdevice.h"

// What the functions that a compiled kernel calls must know. They have no parameter for it.
namespace limn::launch {

struct ComputedFunction {
  std::optional<engine::LibraryFunction> function;  // Without one, it converts a float.
  std::vector<engine::Scalar> operands;
  engine::Scalar result = engine::Scalar::f32;
};

struct LaunchState {
  const CompiledKernel& kernel;
  std::vector<ComputedFunction> functions;
  Witness& witness;
  uint64_t arrivals = 0;  // It counts those of all programs at all barriers.
  bool has_one_ended = false;
};

struct Program {
  Program(LaunchState& all, engine::Frame& own) : launch(all), frame(own), buffers(own) {}

  LaunchState& launch;
  engine::Frame& frame;
  Buffers buffers;
  CorePair pair;
  uint64_t barriers = 0;
  std::optional<Coroutine> coroutine;  // Only a program that may wait for another has one.
};

struct Core {
  Program* program = nullptr;
  uint32_t number = 0;  // As the print buffers count them.
  engine::Site site = 0;
};

// Returns the core whose code this thread runs.
Core& this_core();

// Notes where this core is, and does some work for it. No exception can pass through compiled
// code, so a finding ends the process here.
void act_at(engine::Site site, FunctionRef<void(Program&)> work);

// These return null for a name that is not theirs.
void* find_hook(std::string_view name);
void* find_debug_function(std::string_view name);

}  // namespace limn::launch
