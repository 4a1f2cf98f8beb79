#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "symbolize/module.h"

namespace limn::cli {

// A variable or parameter, as a FRAME query reports it. HWASan asks, to name what a bad access hit.
struct FrameLocal {
  std::string_view function;
  std::string_view name;
  symbolize::FrameView definition;
  std::optional<int64_t> frame_offset;
  std::optional<uint64_t> size;
  std::optional<uint64_t> tag_offset;
};

// Returns all locals of the function at `address` and of the calls inlined into it, in scope or
// not.
std::vector<FrameLocal> find_frame_locals(const symbolize::Module& module, Address address);

}  // namespace limn::cli
