#pragma once

#include <set>

#include "object/object_file.h"
#include "summary/records/inputs.h"

// What a binary's own tables tell of the code around its summaries, for ELF and for PE.
namespace limn::summary {

bool is_shared_library(const object::ObjectFile& file);

// Returns whether the file has a `main` that none of its units has.
bool has_main_without_record(const object::ObjectFile& file, std::span<const Unit> units);

// Returns the sources, or else descriptions, of the code that may run and is in none of the units.
std::set<std::string> code_without_record(const object::ObjectFile& file,
                                          std::span<const Unit> units, const std::string& name);

// Adds the names that it asks of other libraries, and those that it offers them.
void add_imports_and_exports(const object::ObjectFile& file, Inputs& inputs);

}  // namespace limn::summary
