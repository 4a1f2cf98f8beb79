#pragma once

#include <string_view>

#include "dwarf/package.h"
#include "dwarf/unit.h"

namespace limn::dwarf {

// Finds the units that `-gsplit-dwarf` left outside a program: in a package, or in `.dwo` files.
class SplitUnits {
 public:
  // `package_path` is empty unless the user named a package.
  SplitUnits(const File& file, std::string_view program_path, std::string_view package_path)
      : file_(&file), program_path_(program_path), package_path_(package_path) {}

  // Null, with a warning, if the unit is missing or from another build.
  const Unit* find(const Unit& skeleton) const;

 private:
  const Package* open_package() const;

  const File* file_;
  std::string_view program_path_;
  std::string_view package_path_;
  Lazy<const Package*> package_;
};

}  // namespace limn::dwarf
