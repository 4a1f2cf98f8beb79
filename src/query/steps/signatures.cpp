#include "query/steps/signatures.h"

#include <map>
#include <set>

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

std::vector<std::vector<SourceLocation>> tell_overloads_apart(
    Run& run, std::span<const std::optional<TileId>> runners) {
  std::vector<std::vector<SourceLocation>> frames(runners.size());
  std::vector<std::vector<std::string_view>> signatures(runners.size());
  std::map<std::string_view, std::set<std::string_view>> by_name;
  for (const trace::Site& site : run.catalog().sites()) {
    const std::optional<TileId>& runner = runners[site.id];
    if (!runner) {
      continue;
    }
    frames[site.id] = site.place->frames;
    signatures[site.id] = signatures_of(run, *runner, site);
    for (size_t depth = 0; depth < frames[site.id].size(); ++depth) {
      by_name[frames[site.id][depth].function].insert(signatures[site.id][depth]);
    }
  }
  for (size_t id = 0; id < frames.size(); ++id) {
    for (size_t depth = 0; depth < frames[id].size(); ++depth) {
      std::string_view& name = frames[id][depth].function;
      name = by_name[name].size() > 1 ? signatures[id][depth] : name;
    }
  }
  return frames;
}

}  // namespace limn::query
