#pragma once

#include "gcc/gcc.h"

// What the trees lack, from the text of the source.
namespace limn::summary::gcc {

// The modules of a procedure's `use ..., only:` statements. gfortran tells no hook of one that
// names only types and constants, so they are read from the source.
std::vector<std::string> modules_used_in_part(tree procedure);

// Returns the names that `use ..., local => own` gives in a procedure and its hosts, by own name.
std::map<std::string, std::string> names_given_by_use(tree procedure);

// The line at which the nearest such statement starts, at `line` or above it; 0 if there is none.
uint32_t find_directive(const std::string& path, uint32_t line, std::string_view name);
uint32_t find_concurrent_loop(const std::string& path, uint32_t line);

// The line that ends a `do`, all of whose statements have been seen; 0 if it is not one.
uint32_t find_end_of_loop(const std::string& path, const Loop& loop);

bool is_in_submodule_statement(location_t location);

// The first `do` below `line`; 0 if there is none.
uint32_t find_next_loop(const std::string& path, uint32_t line);

}  // namespace limn::summary::gcc
