#pragma once

#include <deque>

#include "query/code/debug_info_file.h"
#include "query/code/kernel_code.h"
#include "query/steps/run.h"

namespace limn::query {

// Says which kernels are on each tile. A lone kernel has no grid.
struct Placement {
  uint32_t width = 0;
  uint32_t height = 0;
  std::vector<std::vector<size_t>> kinds;  // Lists of kernels.
  std::vector<uint32_t> tiles;             // Each tile's kind.

  bool has_grid() const { return !tiles.empty(); }
  uint32_t index_of(TileId tile) const { return (tile.y * width) + tile.x; }
  TileId tile_at(uint32_t index) const {
    return {.y = static_cast<uint16_t>(index / width), .x = static_cast<uint16_t>(index % width)};
  }
  const std::vector<size_t>& kernels_on(TileId tile) const { return kinds[tiles[index_of(tile)]]; }
};

struct CodePlace {
  size_t kernel = 0;
  InstructionId instruction = 0;
};

// The kernels of a session, and the tiles that they are on. The first ones are those of a run
// directory's manifest, in its order. Any thread may use it, and its calls throw `Error`.
class Kernels {
 public:
  // The file, the directory or the run outlives this object. The file's document is moved here.
  Kernels(DebugInfoFile& file, bool takes_remaps);
  explicit Kernels(const rundir::Directory& built);
  explicit Kernels(const Run& imported);

  size_t size() const { return kernels_.size(); }
  KernelCode& operator[](size_t index) { return kernels_[index]; }
  const Placement& placement() const { return placement_; }

  // These find the instruction that a trace's site is.
  std::optional<InstructionId> find_in_kernel(size_t kernel, const trace::Site& site);
  std::optional<CodePlace> find_code(TileId tile, const trace::Site& site);

  // Returns `task receive`, or `task 1` if the debug info has no name for it.
  std::string name_task(TileId tile, uint64_t task) const;

  // Returns whether any kernel has read the file.
  bool has_read(const std::string& path);

  // Returns whether the programs that it has opened are as they were.
  bool is_intact() const;

 private:
  void add_document(debuginfo::Document document, const KernelCode::Setting& common,
                    const rundir::Directory* built = nullptr);
  void place_imported(const Run& run, std::span<const size_t> everywhere);

  std::vector<std::unique_ptr<symbolize::Session>> programs_;
  Memo<size_t, std::unique_ptr<symbolize::Session>> built_programs_;
  std::deque<KernelCode> kernels_;
  Placement placement_;
  std::vector<InstructionId> traced_instructions_;  // By site, in an import's last kernel.
};

}  // namespace limn::query
