// Headers, symbols, notes, compressed sections and relocations, and then all that is built on them.

#include "debuginfo/from_binary/code_map.h"
#include "harness.h"
#include "object/coff.h"
#include "object/pe.h"
#include "symbolize/explain.h"
#include "symbolize/folded.h"
#include "symbolize/gpu_code.h"
#include "symbolize/query.h"

using namespace limn;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  fuzz::Harness harness;
  if (object::coff::is_object({data, size})) {
    const auto sections = object::coff::read_sections(harness.arena, {data, size}, "input");
    fuzz::require(!sections || (*sections)->is_relocatable);
  }
  const auto file = object::read_object(harness.arena, {data, size}, "/nonexistent/input");
  if (file && (*file)->format == object::Format::pe) {
    object::pe::for_each_import(**file, [](const object::Symbol& /*symbol*/) {});
  }
  const auto opened = file ? symbolize::Module::open(harness.environment, **file, {})
                           : std::unexpected(file.error());
  if (!opened) {
    return 0;
  }
  const symbolize::Module& module = **opened;
  ScratchList<symbolize::FrameView> frames(harness.arena);
  ScratchList<symbolize::FrameView> others(harness.arena);
  const symbolize::FoldedFunctions folded(module);
  for (const debuginfo::CodeMap::Piece& piece : debuginfo::map_code(module).pieces) {
    fuzz::require(module.resolve(piece.range.begin, frames) > piece.range.begin);
    symbolize::explain_missing(module, piece.range.begin, frames);
    folded.find(piece.range.begin, frames, others);
  }
  const symbolize::GpuCode gpu_code(module, symbolize::demangle_with_runtime);
  gpu_code.list_archs();
  ScratchList<Address> addresses(harness.arena);
  if (symbolize::find_named(module, "step+4", addresses)) {
    symbolize::show_address(module.program(), addresses[0]);
  }
  return 0;
}
