#pragma once

#include <span>
#include <string_view>

#include "base/core/system.h"
#include "object/environment.h"
#include "object/object_file.h"

namespace limn::object {

constexpr std::string_view debug_file_suffix = ".debug";

// `FOLDER/.build-id/ab/cdef.debug`, or that with another suffix. The id is not empty.
inline system::Path path_by_build_id(std::string_view folder, Bytes build_id,
                                     std::string_view suffix = debug_file_suffix) {
  return system::Path::of(folder, "/.build-id/", HexBytes{build_id.first(1)}, "/",
                          HexBytes{build_id.subspan(1)}, suffix);
}

// A place where a debug file was looked for in vain.
struct Attempt {
  std::string_view path;
  std::string_view problem;  // Empty if nothing is there.
};

struct DebugFileSearch {
  const ObjectFile* found = nullptr;
  std::span<const Attempt> attempts;
};

// Finds the separate debug file of `program`: by build id in the debug folders, by the name in
// `.gnu_debuglink` where GDB would look, by its own name with the suffix, then through the fetcher.
// A file counts only if its build id, or else its checksum, is the one that the program expects.
// That of a Mach-O file is in a dSYM bundle near it or in a debug folder.
DebugFileSearch find_debug_file(const Environment& environment, const ObjectFile& program);

// Finds the file into which dwz moved the DWARF that `file` shares with other programs.
// There are no attempts if `file` names none.
DebugFileSearch find_supplementary_file(const Environment& environment, const ObjectFile& file);

}  // namespace limn::object
