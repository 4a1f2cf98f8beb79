#include "query/code/kernels.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/core/path.h"
#include "base/host/text.h"
#include "debuginfo/from_binary/from_binary.h"
#include "debuginfo/model/read_json.h"
#include "debuginfo/model/read_tile_map.h"
#include "query/code/traced_kernel.h"
#include "query/steps/step_text.h"

namespace limn::query {
namespace {

debuginfo::Document read_document(const rundir::Directory& directory, std::string_view name) {
  return debuginfo::read_json(as_text(directory.read(name)), directory.path_of(name));
}

// Returns a name such as `heat.c`, with the compile id if the layout has that name twice.
std::string name_among(const debuginfo::Layout& layout, const std::string& id,
                       const debuginfo::Kernel& kernel) {
  const std::string_view name = base_name(kernel.source_file);
  const auto has_name = [&](const auto& other) {
    return base_name(other.second.source_file) == name;
  };
  return std::string(name) + (std::ranges::count_if(layout.kernels, has_name) > 1 ? " #" + id : "");
}

Placement place_kernels(const debuginfo::TileMap& map, const std::map<std::string, size_t>& indexes,
                        const std::string& path) {
  Placement placement{.width = static_cast<uint32_t>(map.columns.size())};
  for (const std::vector<uint32_t>& column : map.columns) {
    placement.height = std::max<uint32_t>(placement.height, column.size());
  }
  if (uint64_t{placement.width} * placement.height > debuginfo::max_tiles) {
    throw Error(path,
                fmt::format("its grid has more than {}", counted(debuginfo::max_tiles, "tile")));
  }
  for (const debuginfo::TileMap::Kind& kind : map.kinds) {
    std::ranges::transform(kind.compile_ids, std::back_inserter(placement.kinds.emplace_back()),
                           [&](const std::string& id) { return indexes.at(id); });
  }
  placement.tiles.assign(size_t{placement.width} * placement.height, placement.kinds.size());
  placement.kinds.emplace_back();
  for (uint32_t x = 0; x < placement.width; ++x) {
    for (uint32_t y = 0; y < map.columns[x].size(); ++y) {
      placement.tiles[(y * placement.width) + x] = map.columns[x][y];
    }
  }
  return placement.tiles.empty() ? Placement() : placement;
}

bool is_on_same_line(const debuginfo::Instruction& instruction, const trace::Site& site) {
  const std::span<const debuginfo::Frame> frames = instruction.chain.frames;
  const std::vector<SourceLocation>& traced = site.place->frames;
  if (frames.empty() || traced.empty()) {
    return frames.empty() && instruction.assembly == site.text;
  }
  return frames[0].line == traced[0].line && frames[0].function == traced[0].function;
}

}  // namespace

Kernels::Kernels(DebugInfoFile& file, bool takes_remaps) {
  KernelCode::Setting setting{.origin = file.path, .takes_remaps = takes_remaps};
  if (file.modules.empty()) {
    add_document(std::move(file.document), setting);
    return;
  }
  setting.name = base_name(file.path);
  setting.elf = file.path;
  setting.open_module = [module = file.modules[0]] { return module; };
  kernels_.emplace_back(std::get<debuginfo::Kernel>(std::move(file.document)), std::move(setting));
}

Kernels::Kernels(const rundir::Directory& built) {
  const std::string path = built.path_of(rundir::debuginfo_name);
  add_document(read_document(built, rundir::debuginfo_name), {.origin = path}, &built);
  const rundir::GridSettings& grid = built.grid().settings();
  if (placement_.width != grid.width || placement_.height != grid.height ||
      kernels_.size() != built.manifest().kernels.size()) {
    throw Error(path, "its tiles are not those of the manifest");
  }
}

Kernels::Kernels(const Run& imported) {
  const rundir::Directory& directory = imported.directory();
  std::vector<size_t> everywhere;
  for (const rundir::Manifest::Kernel& each : directory.manifest().kernels) {
    const symbolize::Module* module =
        &programs_.emplace_back(directory.open_kernel(size()))->module();
    debuginfo::Kernel kernel = debuginfo::kernel_from_binary({&module, 1}, {});
    const std::string name(kernel.source_file.empty() ? each.name : base_name(kernel.source_file));
    if (each.rects.empty()) {
      everywhere.push_back(size());
    }
    kernels_.emplace_back(std::move(kernel),
                          KernelCode::Setting{.name = name,
                                              .origin = directory.path_of(each.elf),
                                              .elf = directory.path_of(each.elf),
                                              .open_module = [module] { return module; },
                                              .load_offset = each.load_offset});
  }
  for (const auto& [name, file] : directory.manifest().files) {
    if (!name.ends_with("debuginfo.json")) {
      continue;
    }
    debuginfo::Document document = read_document(directory, name);
    // The manifest does not say which tiles a kernel's JSON is for, so it is offered on all.
    if (std::holds_alternative<debuginfo::Kernel>(document)) {
      everywhere.push_back(size());
    }
    add_document(std::move(document), {.origin = directory.path_of(name)});
  }
  TracedKernel traced(imported.catalog());
  traced_instructions_ = std::move(traced.by_site);
  everywhere.push_back(size());
  kernels_.emplace_back(
      std::move(traced.kernel),
      KernelCode::Setting{.name = "as traced", .origin = directory.path_of(rundir::trace_name)});
  place_imported(imported, everywhere);
}

void Kernels::add_document(debuginfo::Document document, const KernelCode::Setting& common,
                           const rundir::Directory* built) {
  if (auto* kernel = std::get_if<debuginfo::Kernel>(&document)) {
    KernelCode::Setting setting = common;
    setting.name = base_name(kernel->source_file.empty() ? common.origin : kernel->source_file);
    kernels_.emplace_back(std::move(*kernel), std::move(setting));
    return;
  }
  auto& layout = std::get<debuginfo::Layout>(document);
  if (layout.kernels.empty()) {
    throw Error(common.origin, "has no kernels");
  }
  std::ranges::sort(layout.kernels, {},
                    [](const auto& each) { return std::pair(each.first.size(), each.first); });
  std::map<std::string, size_t> indexes;
  for (const auto& [id, kernel] : layout.kernels) {
    const size_t index = size();
    KernelCode::Setting setting = common;
    setting.name = name_among(layout, id, kernel);
    if (built != nullptr && index < built->manifest().kernels.size()) {
      setting.elf = built->path_of(built->manifest().kernels[index].elf);
      setting.open_module = [this, built, index] {
        return &built_programs_.get(index, [&] { return built->open_kernel(index); })->module();
      };
    }
    indexes[id] = index;
    kernels_.emplace_back(kernel, std::move(setting));
  }
  placement_ = place_kernels(layout.map, indexes, common.origin);
}

void Kernels::place_imported(const Run& run, std::span<const size_t> everywhere) {
  const rundir::Grid& grid = run.directory().grid();
  const Placement of_layout =
      std::exchange(placement_, {.width = grid.width(), .height = grid.settings().height});
  std::map<std::vector<size_t>, uint32_t> kinds;
  for (uint32_t index = 0; index < grid.tile_count(); ++index) {
    const TileId tile = placement_.tile_at(index);
    std::vector<size_t> own;
    if (tile.x < of_layout.width && tile.y < of_layout.height) {
      own = of_layout.kernels_on(tile);
    }
    if (grid.kernel_on(index) != rundir::Grid::no_kernel) {
      own.push_back(grid.kernel_on(index));
    }
    if (run.trace_of(tile) != nullptr && run.trace_of(tile)->step_count() != 0) {
      own.insert(own.end(), everywhere.begin(), everywhere.end());
    }
    const auto [kind, is_new] = kinds.try_emplace(own, kinds.size());
    if (is_new) {
      placement_.kinds.push_back(own);
    }
    placement_.tiles.push_back(kind->second);
  }
}

std::optional<InstructionId> Kernels::find_in_kernel(size_t kernel, const trace::Site& site) {
  if (!traced_instructions_.empty() && kernel + 1 == kernels_.size()) {
    return traced_instructions_[site.id];
  }
  KernelCode& code = kernels_[kernel];
  const auto id = code.index().find({.address = site.address - code.setting().load_offset});
  // Programs from JSON files may share addresses.
  const bool is_certain = !code.setting().elf.empty();
  return id && (is_certain || is_on_same_line(*code.index().instruction(*id), site)) ? id
                                                                                     : std::nullopt;
}

std::optional<CodePlace> Kernels::find_code(TileId tile, const trace::Site& site) {
  for (const size_t kernel : placement_.kernels_on(tile)) {
    if (const std::optional<InstructionId> id = find_in_kernel(kernel, site)) {
      return CodePlace{.kernel = kernel, .instruction = *id};
    }
  }
  return std::nullopt;
}

std::string Kernels::name_task(TileId tile, uint64_t task) const {
  for (const size_t index : placement_.kernels_on(tile)) {
    const debuginfo::Kernel& kernel = kernels_[index].kernel();
    const uint64_t handler = task - trace::first_handler_task;
    if (task >= trace::first_handler_task && handler < kernel.handlers.size()) {
      return fmt::format("handler {}", kernel.handlers[handler].name);
    }
    const auto own =
        std::ranges::find(kernel.tasks, static_cast<int64_t>(task), &debuginfo::Task::id);
    if (own != kernel.tasks.end()) {
      return fmt::format("task {}", own->name);
    }
  }
  return describe_task(task);
}

bool Kernels::has_read(const std::string& path) {
  return std::ranges::any_of(kernels_, [&](KernelCode& kernel) { return kernel.has_read(path); });
}

bool Kernels::is_intact() const {
  return std::ranges::all_of(programs_,
                             [](const auto& program) { return !program->is_overwritten(); });
}

}  // namespace limn::query
