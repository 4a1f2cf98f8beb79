#include "symbolize/index/opening.h"

#include <algorithm>

#include "symbolize/index/description.h"
#include "symbolize/index/freshness.h"
#include "symbolize/index/places.h"
#include "symbolize/index/reader.h"

namespace limn::symbolize::index {
namespace {

struct FoundIndex {
  const CheckedFile* file = nullptr;
  std::string path;
};

// Returns null for the index of another build.
Expected<const CheckedFile*> open_for(Arena& arena, const std::string& path, Bytes build_id) {
  const Expected<Bytes> bytes = arena.map_file(path.c_str());
  const Expected<const CheckedFile*> file =
      bytes ? CheckedFile::open(arena, *bytes) : std::unexpected(bytes.error());
  const Expected<object::ObjectFile*> binary =
      file ? read_description(arena, **file) : std::unexpected(file.error());
  if (!binary) {
    return std::unexpected(binary.error());
  }
  return std::ranges::equal((*binary)->build_id, build_id) ? *file : nullptr;
}

std::vector<FoundIndex> find_indexes(const object::Environment& environment,
                                     const object::ObjectFile& program) {
  std::vector<FoundIndex> found;
  for (std::string& path : list_places(program.path, program.build_id, environment.debug_folders)) {
    if (system::stamp_of(path.c_str()) == system::FileStamp()) {
      continue;
    }
    const Expected<const CheckedFile*> file = open_for(environment.arena, path, program.build_id);
    if (!file) {
      environment.reporter.report(Severity::warning, path, file.error().view());
    } else if (*file != nullptr) {
      found.push_back({.file = *file, .path = std::move(path)});
    }
  }
  return found;
}

}  // namespace

Expected<const Module*> open_alone(const object::Environment& environment, Bytes bytes,
                                   std::string_view path, Module::Options options) {
  Arena& arena = environment.arena;
  const Expected<const CheckedFile*> file = CheckedFile::open(arena, bytes);
  const Expected<object::ObjectFile*> program =
      file ? read_description(arena, **file) : std::unexpected(file.error());
  if (!program) {
    return std::unexpected(program.error());
  }
  (*program)->path = arena.copy(path);
  options.source = arena.make<Reader>(environment, **file, path, /*has_dwarf_beside=*/false);
  options.reads_dwarf = false;
  return Module::open(environment, **program, options);
}

Expected<const Module*> open_with_any(const object::Environment& environment,
                                      const object::ObjectFile& program, Module::Options options) {
  const std::vector<FoundIndex> found = find_indexes(environment, program);
  object::Environment search = environment;
  const auto is_whole = [&](const FoundIndex& each) {
    return !each.file->has(is_partial) && is_fresh(*each.file, {.program = &program});
  };
  search.fetcher = std::ranges::any_of(found, is_whole) ? nullptr : environment.fetcher;
  const Module::Files files = Module::find_files(search, program);
  const FoundIndex* best = nullptr;
  for (const FoundIndex& each : found) {
    if ((best == nullptr || best->file->has(is_partial)) && is_fresh(*each.file, files)) {
      best = &each;
    }
  }
  if (best != nullptr) {
    options.source = environment.arena.make<Reader>(environment, *best->file, best->path,
                                                    files.debug != nullptr);
  }
  return Module::open(environment, files, options);
}

}  // namespace limn::symbolize::index
