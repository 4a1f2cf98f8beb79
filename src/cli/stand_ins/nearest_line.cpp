#include "cli/stand_ins/nearest_line.h"

namespace limn::cli {

// An answer says where it ends but not where it starts, so this steps back a byte at a time. Code
// at line 0 comes in runs of a few instructions.
bool move_to_nearest_line(const symbolize::Module& module, Address address,
                          symbolize::Frames& frames) {
  constexpr Address farthest = 16 << 10;
  if (frames.empty() || frames[0].line != 0 || frames[0].file.path.empty()) {
    return false;
  }
  ScratchList<symbolize::FrameView> earlier(frames.arena());
  for (Address distance = 1; distance <= farthest && distance <= address; ++distance) {
    module.resolve(address - distance, earlier);
    if (earlier.empty() || earlier.back().function_start != frames.back().function_start) {
      return false;
    }
    if (earlier[0].line != 0) {
      frames[0].file = earlier[0].file;
      frames[0].line = earlier[0].line;
      frames[0].column = earlier[0].column;
      frames[0].discriminator = earlier[0].discriminator;
      return true;
    }
  }
  return false;
}

}  // namespace limn::cli
