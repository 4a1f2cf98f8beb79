#pragma once

#include "summary/program.h"

// What is known of the C, C++ and Fortran libraries' functions, which have no summaries.
namespace limn::summary {

enum class ArgumentUse : uint8_t { unknown, untouched, read, written, updated };

// What the function does with the memory that an argument points to.
ArgumentUse use_of_argument(const Function& function, size_t index);

enum class LibraryWork : uint8_t { other, input_output, allocation, exit };

LibraryWork work_of(const Function& function);

}  // namespace limn::summary
