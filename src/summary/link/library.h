#pragma once

#include "summary/link/effects.h"
#include "summary/link/flow.h"
#include "summary/program.h"

// What is known of the C, C++ and Fortran libraries' functions, which have no summaries.
namespace limn::summary {

// What a callee does with the memory that an argument leads to. For one that is null or not known,
// it is a guess.
Effects presumed_effects(const ProgramFunction* callee, const Call& call, size_t index);

// Returns how many bytes one of the system's functions may touch through an argument that has no
// type, as `memset` does; 0 for any other argument.
uint64_t bytes_touched(const ProgramFunction& callee, const Call& call, size_t index);

// The pointers that a system's function returns or keeps. Any other result is its own.
std::vector<Flow> library_flows(const Function& callee, const Call& call);

// Returns whether one of the C++ library's functions may keep or use the pointers within an
// argument, in a way that its flows do not tell: `std::make_unique` passes them on, and `std::any`
// holds them.
bool may_keep_pointers(const ProgramFunction& callee, const Call& call, size_t index);

enum class LibraryWork : uint8_t { other, input_output, allocation, exit, host_only };

LibraryWork work_of(const Function& function);

// Returns whether it is a method of `std::function`, or of a class that is like it.
bool wraps_a_function(const Function& function);

// Returns whether it may call a function that it is given.
bool calls_its_arguments(const Function& function);

}  // namespace limn::summary
