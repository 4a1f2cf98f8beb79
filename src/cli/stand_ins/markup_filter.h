#pragma once

#include "base/host/output.h"
#include "cli/stand_ins/llvm_format.h"
#include "symbolize/process/binary_cache.h"

namespace limn::cli {

// Copies standard input with its symbolizer markup replaced, as `llvm-symbolizer --filter-markup`
// does. `format` decides how names and paths are spelled.
void filter_llvm_markup(const LlvmFormat& format, symbolize::BinaryCache& binaries, Sink& output);

}  // namespace limn::cli
