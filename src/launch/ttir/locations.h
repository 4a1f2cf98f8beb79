#pragma once

#include <optional>

#include "launch/ttir/syntax.h"

namespace limn::engine {

struct Place {
  std::string file;
  uint32_t line = 0;

  auto operator<=>(const Place&) const = default;
};

inline bool is_in_tritons_library(std::string_view file) {
  constexpr std::string_view folder = "/triton/language/";
  // NOLINTNEXTLINE(readability-container-contains): the MLIR passes are C++20.
  return file.starts_with(folder.substr(1)) || file.find(folder) != std::string_view::npos;
}

// Returns the innermost place of a `loc(...)` that is not in Triton's own library.
std::optional<Place> find_users_place(const Module& module, std::string_view location);

// Returns whether its innermost place is in that library.
bool is_from_tritons_library(const Module& module, std::string_view location);

// Returns the name that a location gives to a value; empty if it gives none.
std::string find_name(const Module& module, std::string_view location);

}  // namespace limn::engine
