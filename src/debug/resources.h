#pragma once

// Running out of descriptors or of address space is a common way to die, and resolving needs both.
namespace limn::debug {

// Sets address space aside for a report.
void reserve_address_space();

// Gives that back, and frees a descriptor if none is free, but not `kept`. For a dying process.
void free_resources_for_report(int kept);

// Whether a file could be opened and a little memory mapped now.
bool has_resources();

}  // namespace limn::debug
