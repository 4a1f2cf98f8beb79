#include "layout/build.h"

#include <fmt/format.h>

#include <mutex>
#include <set>

#include "base/host/error.h"
#include "base/host/parallel.h"
#include "base/host/text.h"
#include "base/json/text_pool.h"
#include "debuginfo/listing.h"
#include "debuginfo/model/write_json.h"
#include "layout/compiler.h"
#include "layout/ir_dump.h"
#include "layout/kernel_info.h"
#include "rundir/hash.h"

namespace limn::layout {
namespace {

using rundir::Writer;
using Clock = std::filesystem::file_time_type::clock;

// Each tile has a list of compile ids: one, or none.
debuginfo::TileMap map_tiles(const Layout& layout) {
  debuginfo::TileMap map;
  for (size_t id = 0; id < layout.kernels.size(); ++id) {
    map.kinds.push_back({.compile_ids = {fmt::to_string(id)}, .json = fmt::format("[\"{}\"]", id)});
  }
  map.kinds.push_back({.json = "[]"});
  const rundir::GridSettings& grid = layout.grid.settings();
  map.columns.assign(grid.width, std::vector<uint32_t>(grid.height, layout.kernels.size()));
  for (size_t id = 0; id < layout.kernels.size(); ++id) {
    for (const TileRect& rect : layout.kernels[id].rects) {
      for (uint32_t x = rect.x; x < rect.x + rect.width; ++x) {
        std::fill_n(&map.columns[x][rect.y], rect.height, id);
      }
    }
  }
  return map;
}

class Builder {
 public:
  Builder(const Layout& layout, bool dumps_ir, const rundir::Update& update)
      : layout_(layout),
        dumps_ir_(dumps_ir),
        update_(update),
        manifest_{
            .layout = layout.path, .recipe = recipe_of(layout, dumps_ir), .grid = layout.grid},
        sources_(update.staging()) {
    for (const KernelPlan& kernel : layout.kernels) {
      compilers_.emplace_back(toolchain_, layout, kernel);
    }
  }

  rundir::Manifest run(const BuildListener& listener) {
    for (size_t id = 0; id < layout_.kernels.size(); ++id) {
      update_.make_folder(folder_of(id));
    }
    compile_all(listener);
    for (size_t id = 0; id < layout_.kernels.size(); ++id) {
      Interruption::throw_if_requested();
      add_kernel(id);
    }
    write_shared_files();
    Interruption::throw_if_requested();
    return std::move(manifest_);
  }

 private:
  std::string folder_of(size_t id) const { return layout_.kernels[id].name() + "_artefacts/"; }
  std::string stem_of(size_t id) const {
    return fmt::format("{}{}", layout_.kernels[id].name(), id);
  }
  std::string elf_of(size_t id) const { return folder_of(id) + stem_of(id) + ".elf"; }

  [[noreturn]] void refuse(size_t id) const {
    const KernelPlan& kernel = layout_.kernels[id];
    const std::string advice = compilers_[id].advice();
    throw Error(error_code::cannot_compile,
                fmt::format("{} could not be built for {}{}", kernel.sources[0].filename().string(),
                            describe_tiles(kernel.rects, 2), advice.empty() ? "" : ": " + advice));
  }

  // Kernels after one that has failed are skipped, so the first failure is the same every time.
  void compile_all(const BuildListener& listener) {
    std::mutex mutex;
    size_t compiled = 0;
    std::atomic<size_t> first_failure = compilers_.size();
    run_in_parallel(compilers_.size(), [&](size_t id, size_t /*worker*/) {
      if (id > first_failure || Interruption::is_requested()) {
        return;
      }
      const bool is_built = compilers_[id].build(update_.staging() / elf_of(id));
      const std::scoped_lock lock(mutex);
      first_failure = is_built ? first_failure.load() : std::min(first_failure.load(), id);
      listener.on_progress(++compiled);
    });
    Interruption::throw_if_requested();
    std::set<std::string_view> said = {""};
    for (size_t id = 0; id < compilers_.size(); ++id) {
      if (said.insert(compilers_[id].messages()).second) {
        listener.on_compiler_messages(compilers_[id].messages());
      }
      if (id == first_failure) {
        refuse(id);
      }
    }
  }

  void write_ir(size_t id, debuginfo::Kernel& kernel) {
    const std::string text = compilers_[id].dump_ir();
    for (const PassDump& dump : split_ir_dump(text, stem_of(id))) {
      update_.write(folder_of(id) + dump.file_name, Writer::dump_ir, manifest_,
                    [&](Sink& out) { out.write(dump.text); });
      kernel.ir_passes->push_back({.id = std::ssize(*kernel.ir_passes),
                                   .name = pool_.keep(dump.name),
                                   .file = pool_.keep(dump.file_name)});
    }
  }

  void write_debug_info(std::string_view name, const debuginfo::Document& document) {
    update_.write(name, Writer::build, manifest_,
                  [&](Sink& out) { debuginfo::write_json(document, {}, out); });
  }

  // The compiler may then have read either version.
  bool was_saved_meanwhile(const std::string& path) const {
    std::error_code error;
    const Clock::time_point time = std::filesystem::last_write_time(path, error);
    return time > start_ && time <= Clock::now();
  }

  void add_kernel(size_t id) {
    const KernelPlan& plan = layout_.kernels[id];
    manifest_.kernels.push_back({.name = plan.name(), .elf = elf_of(id), .rects = plan.rects});
    update_.add(elf_of(id), Writer::build, manifest_);
    for (const std::string& input : compilers_[id].inputs()) {
      const std::string hash = rundir::hash_file(input);
      manifest_.inputs[input] = was_saved_meanwhile(input) ? "" : hash;
    }
    KernelInfo& info = infos_.emplace_back(describe_kernel(update_.staging() / elf_of(id), plan,
                                                           layout_.grid.settings().memory,
                                                           compilers_[id].inputs(), sources_));
    info.debug_info.ucid = pool_.keep(fmt::to_string(id));
    if (dumps_ir_) {
      write_ir(id, info.debug_info);
    }
    write_debug_info(folder_of(id) + stem_of(id) + "_debuginfo.json", info.debug_info);
  }

  void write_shared_files() {
    debuginfo::Layout whole{.map = map_tiles(layout_)};
    std::vector<const debuginfo::Kernel*> kernels;
    rundir::MemoryMap map;
    std::string identity = manifest_.recipe;
    for (size_t id = 0; id < infos_.size(); ++id) {
      whole.kernels.emplace_back(fmt::to_string(id), infos_[id].debug_info);
      kernels.push_back(&infos_[id].debug_info);
      map.push_back(infos_[id].map);
      identity += manifest_.files[elf_of(id)].hash;
    }
    manifest_.build_id = rundir::hash_text(identity);
    write_debug_info(rundir::debuginfo_name, std::move(whole));
    update_.write(rundir::listing_name, Writer::build, manifest_,
                  [&](Sink& out) { debuginfo::write_listing_json(kernels, sources_, out); });
    update_.write(rundir::map_name, Writer::build, manifest_,
                  [&](Sink& out) { out.write(rundir::memory_map_json(map)); });
  }

  Clock::time_point start_ = Clock::now();
  const Layout& layout_;
  bool dumps_ir_;
  const rundir::Update& update_;
  Toolchain toolchain_;
  std::vector<Compiler> compilers_;
  rundir::Manifest manifest_;
  debuginfo::SourceFiles sources_;
  TextPool pool_;
  std::vector<KernelInfo> infos_;
};

}  // namespace

std::string recipe_of(const Layout& layout, bool dumps_ir) {
  const rundir::GridSettings& grid = layout.grid.settings();
  std::string text;
  JsonWriter json(text);
  json.string(LIMN_VERSION).string(layout.folder.native()).boolean(dumps_ir);
  write_numbers(json, std::array{grid.width, grid.height, grid.queue_depth, grid.link_latency,
                                 grid.memory, grid.print_buffer});
  for (const KernelPlan& kernel : layout.kernels) {
    for (const std::filesystem::path& source : kernel.sources) {
      json.string(source.native());
    }
    for (const auto& [name, value] : kernel.parameters) {
      json.key(name).string(value);
    }
    for (const std::string& flag : kernel.flags) {
      json.string(flag);
    }
    write_rects(json, kernel.rects);
  }
  return rundir::hash_text(text);
}

rundir::Manifest build(const Layout& layout, bool dumps_ir, const rundir::Update& update,
                       const BuildListener& listener) {
  return Builder(layout, dumps_ir, update).run(listener);
}

}  // namespace limn::layout
