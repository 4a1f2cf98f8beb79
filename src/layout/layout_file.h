#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "rundir/grid.h"

// A layout says which kernels go on which tiles. docs/layouts.md describes the file.
namespace limn::layout {

// Macros, with their text.
using Parameters = std::map<std::string, std::string>;

// One program. Its compile id is its index in the layout.
struct KernelPlan {
  std::vector<std::filesystem::path> sources;  // Absolute. The first names the kernel.
  Parameters parameters;
  std::vector<std::string> flags;
  std::vector<TileRect> rects;

  std::string name() const { return sources[0].stem(); }
};

struct Layout {
  std::filesystem::path path;    // Absolute.
  std::filesystem::path folder;  // Absolute. Paths in flags start from here.
  rundir::Grid grid;
  std::vector<KernelPlan> kernels;
};

// What the command line adds to every kernel. It wins over the file.
struct Overrides {
  Parameters parameters;
  std::vector<std::string> flags;
};

// Why a parameter cannot be a macro; empty if it can.
std::string check_parameter(std::string_view name, std::string_view text);

// Throws `Error`, which starts with `path` and the line.
Layout read_layout(std::string_view contents, const std::string& path, const Overrides& overrides);

}  // namespace limn::layout
