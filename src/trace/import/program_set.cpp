#include "trace/import/program_set.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/host/error.h"
#include "base/host/stream_input.h"
#include "debuginfo/from_binary/from_binary.h"
#include "debuginfo/model/read_json.h"

namespace limn::trace {

namespace {

namespace fs = std::filesystem;

bool is_position_independent(const object::ObjectFile& file) {
  constexpr size_t offset_of_type = 16;
  constexpr uint16_t shared_object = 3;
  return file.format == object::Format::elf &&
         Cursor(file.bytes, file.order, offset_of_type).u16() == shared_object;
}

}  // namespace

ProgramSet::ProgramSet(std::span<const ProgramChoice> choices) {
  for (const ProgramChoice& choice : choices) {
    File& file = files_.emplace_back(File{.choice = choice});
    if (std::error_code error; fs::is_directory(choice.path, error)) {
      file.choice.path = fs::path(choice.path) / rundir::debuginfo_name;
      if (rundir::has_manifest(choice.path)) {
        file.choice.path = file.directory.emplace(choice.path).path_of(rundir::debuginfo_name);
      }
      if (file.directory && file.directory->manifest().is_imported) {
        throw Error(choice.path,
                    "holds an import; name the programs or the build that it was made with");
      }
    }
    Arena arena;
    const std::string_view contents = as_text(map_input(arena, file.choice.path));
    if (debuginfo::looks_like_json(contents)) {
      open_json(file, contents);
    } else {
      open_binary(file);
    }
    for (const auto& [id, program] : file.programs) {
      if (processor_->is_known() && program.processor() != *processor_) {
        throw Error(choice.path, "is for another processor than the programs before it");
      }
      processor_ = &program.processor();
    }
  }
}

void ProgramSet::open_binary(File& file) {
  const std::string& path = file.choice.path;
  auto session = symbolize::Session::open(path, {});
  if (!session) {
    throw Error(session.error());
  }
  file.session = std::move(*session);
  const symbolize::Module* module = &file.session->module();
  if (module->program().placed) {
    throw Error(path, "is not linked, so it has no addresses to match a log's");
  }
  const Address base = module->program().image_base();
  const bool is_placed = file.choice.load_address || !is_position_independent(module->program());
  file.programs.try_emplace(
      "", debuginfo::kernel_from_binary({&module, 1}, {}), path,
      is_placed ? std::optional(file.choice.load_address.value_or(base) - base) : std::nullopt,
      module);
}

void ProgramSet::open_json(File& file, std::string_view contents) {
  debuginfo::Document document = debuginfo::read_json(contents, file.choice.path);
  const auto add = [&](const std::string& id, debuginfo::Kernel& kernel) {
    file.programs.try_emplace(id, std::move(kernel), file.choice.path,
                              file.choice.load_address.value_or(0));
  };
  if (auto* layout = std::get_if<debuginfo::Layout>(&document)) {
    file.map = std::move(layout->map);
    for (auto& [id, kernel] : layout->kernels) {
      add(id, kernel);
    }
  } else {
    add("", std::get<debuginfo::Kernel>(document));
  }
}

// The first program is the one that was run, and any others are libraries or other cores'.
void ProgramSet::note_start_of_code(Address address) {
  if (!files_.empty() && files_[0].session) {
    files_[0].programs.at("").place_by_start_of_code(address);
  }
}

std::optional<uint32_t> ProgramSet::grid_width() const {
  for (const File& file : files_) {
    if (file.map && !file.map->columns.empty()) {
      return file.map->columns.size();
    }
  }
  return std::nullopt;
}

std::vector<Program*> ProgramSet::assign(std::optional<uint32_t> core, TileId tile) {
  std::vector<Program*> programs;
  for (File& file : files_) {
    if (!file.choice.cores.empty() && !core) {
      throw Error(file.choice.path,
                  "the log gives places, not numbers of cores, so only a layout's debug info can "
                  "choose among programs");
    }
    if (!file.choice.cores.empty() && !file.choice.cores.contains(*core)) {
      continue;
    }
    const std::vector<std::string> only_id = {""};
    for (const std::string& id :
         file.map ? file.map->compile_ids(tile.x, tile.y) : std::span(only_id)) {
      // A tile has one kernel. Any further program on it is a library.
      if (programs.empty()) {
        file.tiles[id].push_back(tile);
      }
      programs.push_back(&file.programs.at(id));
    }
  }
  return programs;
}

void ProgramSet::add_to(rundir::Manifest& manifest, const rundir::Update& update) const {
  const auto copy = [&](const std::string& path, const std::string& name) {
    update.write(name, rundir::Writer::import, manifest, [&](Sink& out) {
      Arena arena;
      out.write(as_text(map_input(arena, path)));
    });
  };
  for (size_t index = 0; index < files_.size(); ++index) {
    const File& file = files_[index];
    const std::string stem = fmt::format("program{}", index);
    std::string name = stem + (file.session ? ".elf" : "_debuginfo.json");
    name = file.map && !manifest.has(rundir::debuginfo_name) ? rundir::debuginfo_name : name;
    copy(file.choice.path, name);
    if (file.session) {
      add_kernel(file, "", stem, manifest);
      const symbolize::Module::Files& files = file.session->module().files();
      if (files.debug != nullptr && files.debug != files.program) {
        copy(std::string(files.debug->path), name.append(object::debug_file_suffix));
      }
    }
    for (size_t id = 0; file.directory && id < file.directory->manifest().kernels.size(); ++id) {
      const std::string own_stem = fmt::format("{}_{}", stem, id);
      copy(file.directory->path_of(file.directory->manifest().kernels[id].elf), own_stem + ".elf");
      add_kernel(file, fmt::to_string(id), own_stem, manifest);
    }
  }
}

void ProgramSet::add_kernel(const File& file, const std::string& id, const std::string& stem,
                            rundir::Manifest& manifest) {
  if (manifest.kernels.size() == rundir::max_kernels || !file.programs.contains(id)) {
    return;
  }
  std::vector<uint32_t> tiles;
  if (const auto found = file.tiles.find(id); found != file.tiles.end()) {
    for (const TileId tile : found->second) {
      tiles.push_back(manifest.grid.index_of(tile.x, tile.y));
    }
  }
  std::ranges::sort(tiles);
  manifest.kernels.push_back({.name = stem,
                              .elf = stem + ".elf",
                              .load_offset = file.programs.at(id).load_offset(),
                              .rects = rects_of_tiles(tiles, manifest.grid.width())});
}

}  // namespace limn::trace
