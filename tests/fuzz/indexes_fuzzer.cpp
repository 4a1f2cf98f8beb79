// An index. The input has no checksums, and gets the right ones, so that changes reach the reader.

#include "harness.h"
#include "symbolize/explain.h"
#include "symbolize/folded.h"
#include "symbolize/index/format.h"
#include "symbolize/index/opening.h"
#include "symbolize/query.h"
#include "symbolize/variable_index.h"

using namespace limn;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  fuzz::Harness harness;
  std::string sealed(as_text({data, size}));
  symbolize::index::seal(sealed);
  const std::vector<uint8_t> bytes(sealed.begin(), sealed.end());
  const auto opened = symbolize::index::open_alone(harness.environment, bytes, "input", {});
  if (!opened) {
    return 0;
  }
  const symbolize::Module& module = **opened;
  const symbolize::FoldedFunctions folded(module);
  const symbolize::VariableIndex variables(module);
  ScratchList<symbolize::FrameView> frames(harness.arena);
  ScratchList<symbolize::FrameView> others(harness.arena);
  Address address = 0;
  for (int row = 0; row < 100; ++row) {
    const Address limit = module.resolve(address, frames);
    symbolize::explain_missing(module, address, frames);
    folded.find(address, frames, others);
    variables.find(address);
    if (!frames.empty()) {
      module.start_of(frames[0]);
    }
    for (const symbolize::FrameView& frame : frames) {
      if (frame.function != nullptr) {
        module.names().qualified(*frame.function);
      }
    }
    address = limit;
  }
  ScratchList<Address> named(harness.arena);
  fuzz::require(!symbolize::find_named(module, "step+4", named) || !named.empty());
  return 0;
}
