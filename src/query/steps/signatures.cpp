#include "query/steps/signatures.h"

namespace limn::query {

// The tile may have the site in a library, where its own file has other code.
std::vector<std::string_view> signatures_of(Run& run, TileId tile, const trace::Site& site) {
  std::vector<std::string_view> names;
  std::ranges::transform(site.place->frames, std::back_inserter(names), &SourceLocation::function);
  const TileProgram program = run.program_of(tile);
  if (program.module == nullptr) {
    return names;
  }
  ScratchList<symbolize::FrameView> views(program.module->arena());
  program.module->resolve(site.address - program.load_offset, views);
  const symbolize::FunctionNames& known = program.module->names();
  for (size_t index = 0; views.size() == names.size() && index < names.size(); ++index) {
    const symbolize::FunctionName* function = views[index].function;
    if (function != nullptr && known.qualified(*function) == names[index]) {
      names[index] = known.full(*function);
    }
  }
  return names;
}

}  // namespace limn::query
