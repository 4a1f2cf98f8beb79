#pragma once

#include <span>

#include "summary/program.h"

// Finds what a user has named: by its source name with any of its scopes, or by its linkage name,
// and with `FILE:` before it if need be. Fortran's match in any letter case. All matches are given,
// in the order of their places. These throw `Error` if there is none.
namespace limn::summary {

std::vector<Index> find_functions(const Program& program, std::string_view name);

// `/NAME/` is all of a common block. This one returns nothing if there is no match, and
// `refuse_variable` then throws the error.
std::vector<Index> match_variables(const Program& program, std::string_view name);
[[noreturn]] void refuse_variable(const Program& program, std::string_view name);

// A function, or one of its loops.
struct Code {
  Index function = none;
  Index loop = none;
};

// A function's name, or `FILE:LINE` for the loop that starts there or else the innermost around it.
std::vector<Code> find_code(const Program& program, std::string_view name);

// `Grid<int>::at` is also `Grid::at`. An operator's own brackets stay.
std::string without_template_arguments(std::string_view name);

// Returns the functions' names without template arguments, each once and in order.
std::vector<std::string> plain_names_of(const Program& program, std::span<const Index> functions);

// Sorts by file, line and name.
void sort_functions(const Program& program, std::vector<Index>& functions);
void sort_variables(const Program& program, std::vector<Index>& variables);

}  // namespace limn::summary
