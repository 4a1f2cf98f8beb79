#pragma once

#include "summary/link/library.h"

// What is known of the routines of MPI, OpenMP and OpenACC, in C and in Fortran.
namespace limn::summary {

struct RuntimeRoutine {
  LibraryWork work = LibraryWork::host_only;  // It is `other` for one that a device can call.
  // A letter for each argument, of which the last counts for all further ones: `-` untouched, `r`
  // read, `w` written, `u` updated. Without letters, what it does to them is guessed.
  std::string_view uses;
};

// Returns null if the function is no such routine, or one that is not known here.
const RuntimeRoutine* find_runtime_routine(const Function& function);

}  // namespace limn::summary
