#pragma once

#include <deque>

#include "debuginfo/model/selection.h"
#include "rundir/directory.h"
#include "sim/program.h"
#include "sim/record/trace_choice.h"
#include "trace/site_maker.h"
#include "trace/store/brief_steps.h"

namespace limn::sim {

// One op of one kernel, with what is unusual about a step of it.
struct SiteKey {
  enum Trait : uint8_t {
    starts_tile = 1 << 0,  // All registers are known to be 0.
    starts_task = 1 << 1,  // The runner has put the task's entry in `a0`.
    has_message = 1 << 2,
    is_boxed = 1 << 3,  // It writes 8 bytes, which hold a narrower float.
    has_faulted = 1 << 4,
  };

  uint32_t kernel = 0;
  uint32_t op = 0;
  uint32_t traits = 0;

  auto operator<=>(const SiteKey&) const = default;
};

// The sites of a run's trace. All but those of faults are made before the run, from the code alone,
// so that they have the same numbers whatever the threads and ranks do.
class TraceSites {
 public:
  // The arguments outlive it. Throws `Error`.
  TraceSites(const rundir::Directory& directory, const std::deque<Program>& programs,
             TraceChoice choice);

  bool is_chosen(uint32_t tile) const;
  uint32_t kernel_on(uint32_t tile) const { return grid_.kernel_on(tile); }
  uint32_t grid_width() const { return grid_.width(); }

  // How many steps a chunk has. It is fewer on large grids, where each tile holds that many.
  uint32_t chunk_steps() const { return chunk_steps_; }

  std::span<const trace::BriefSite> of_kernel(uint32_t kernel) const {
    return kernels_[kernel].sites;
  }

  // Returns an index in those, which is the op's own if there is no site with these traits.
  uint32_t find(const SiteKey& key) const;

  // No tile may be running meanwhile.
  void add(const SiteKey& key);

  // Returns a block with what has been added to the catalog since the last call, if anything has.
  std::string take_news();

 private:
  struct Kernel {
    std::optional<trace::Program> source;  // It cannot be moved here, so it is made here.
    std::vector<trace::BriefSite> sites;
    std::vector<uint32_t> with_message;  // By op.
    std::map<SiteKey, uint32_t> others;
  };

  void load_debug_info(const rundir::Directory& directory);
  void add_kernel(uint32_t kernel);
  trace::BriefSite make_site(const SiteKey& key);

  const rundir::Grid& grid_;
  const std::deque<Program>& programs_;
  TraceChoice choice_;
  debuginfo::Selection selection_;
  uint32_t chunk_steps_ = 0;
  std::deque<Kernel> kernels_;
  trace::Catalog catalog_;
  trace::SiteMaker maker_{catalog_};
  std::array<trace::RegisterId, riscv::register_count> register_ids_{};
};

// Returns whether all 8 bytes of the op's register are its result.
inline bool writes_double(const Op& op) {
  return is_float_register(op.rd) && op.format == double_format;
}

}  // namespace limn::sim
