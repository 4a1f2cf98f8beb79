#include "sim/grid/machine.h"

#include <ranges>

#include "base/host/interruption.h"
#include "base/host/string_sink.h"
#include "base/host/write_behind.h"
#include "sim/report/tile_end.h"

namespace limn::sim {
namespace {

// Work counts in instructions. A round is long enough to be worth its exchange, and short enough
// that no region waits long for a letter.
constexpr uint64_t work_of_a_round = 1 << 16;
// An exchange between ranks takes longer, and so does a chunk of a trace that ends a round late.
constexpr uint64_t work_of_a_long_round = 1 << 18;
// If rounds have less than this on average, handing them to other threads costs more than it saves.
constexpr uint64_t least_shared_work = 1 << 10;
constexpr uint64_t rounds_in_average = 16;
constexpr uint64_t work_between_looks_at_clock = 1 << 20;

uint32_t count_kernels_on(const rundir::Grid& grid, Range tiles) {
  uint32_t count = 0;
  for (uint32_t tile = tiles.begin; tile < tiles.end; ++tile) {
    count += grid.kernel_on(tile) != rundir::Grid::no_kernel ? 1 : 0;
  }
  return count;
}

// Divides the tiles so that each part has as many kernels as the others.
std::vector<Range> divide_tiles(const rundir::Grid& grid, Range tiles, size_t count) {
  const uint64_t total = count_kernels_on(grid, tiles);
  std::vector<Range> parts;
  uint64_t tile = tiles.begin;
  for (uint64_t passed = 0; parts.size() < count;) {
    Range& part = parts.emplace_back(Range{.begin = tile});
    for (; passed < total * parts.size() / count; ++tile) {
      passed += grid.kernel_on(tile) != rundir::Grid::no_kernel ? 1 : 0;
    }
    part.end = parts.size() == count ? tiles.end : tile;
  }
  return parts;
}

std::vector<Range> divide_among_threads(const rundir::Grid& grid, Range band, size_t threads) {
  return divide_tiles(grid, band, std::clamp<size_t>(count_kernels_on(grid, band), 1, threads));
}

size_t part_with(std::span<const Range> parts, uint32_t tile) {
  return std::ranges::upper_bound(parts, tile, {}, &Range::end) - parts.begin();
}

}  // namespace

void Machine::Standing::add(const Standing& other) {
  instructions += other.instructions;
  earliest = std::min(earliest, other.earliest);
  ended_tiles += other.ended_tiles;
  tiles_at_limit += other.tiles_at_limit;
  is_busy = is_busy || other.is_busy;
  has_choosing_tiles = has_choosing_tiles || other.has_choosing_tiles;
  halt = std::max(halt, other.halt);
}

Machine::Machine(const rundir::Directory& directory, const std::deque<Program>& programs,
                 Options options, Cluster& cluster, TraceSites* sites)
    : options_(std::move(options)),
      cluster_(cluster),
      sites_(sites),
      image_(directory, rundir::Image::Moment::initial),
      bands_(
          divide_tiles(directory.grid(), {.end = directory.grid().tile_count()}, cluster.size())),
      region_tiles_(
          divide_among_threads(directory.grid(), bands_[cluster.rank()], options_.threads)),
      has_writing_job_(sites != nullptr && cluster.size() == 1 &&
                       region_tiles_.size() < options_.threads),
      crew_(region_tiles_.size() + (has_writing_job_ ? 1 : 0)),
      progress_{.tiles = count_kernels_on(directory.grid(), {.end = bands_.back().end})} {
  const Region::Shared shared{.grid = directory.grid(),
                              .programs = programs,
                              .options = options_,
                              .image = image_,
                              .sites = sites};
  for (const Range tiles : region_tiles_) {
    Region& region = regions_.emplace_back(shared, tiles);
    if (has_writing_job_) {
      region.recorder()->leave_compressing(true);
    }
  }
}

void Machine::write_left_chunks() {
  std::string blocks;
  for (const trace::EncodedChunk& chunk : std::exchange(left_chunks_, {})) {
    chunk.append_block_to(blocks);
  }
  trace_file_->write(blocks);
}

void Machine::run_regions() {
  jobs_.clear();
  for (size_t index = 0; index < regions_.size(); ++index) {
    if (regions_[index].has_work()) {
      jobs_.push_back(index);
    }
  }
  const bool is_long = cluster_.size() > 1 || sites_ != nullptr;
  Region::Round round{.most_work = is_long ? work_of_a_long_round : work_of_a_round,
                      .has_idle_region = jobs_.size() < regions_.size()};
  if (!left_chunks_.empty()) {
    jobs_.push_back(regions_.size());
  }
  const auto run_job = [&](size_t job) {
    if (job < regions_.size()) {
      regions_[job].run_round(round);
    } else {
      write_left_chunks();
    }
  };
  if (jobs_.size() > 1 && average_work_ >= least_shared_work) {
    crew_.run(jobs_, run_job);
  } else {
    std::ranges::for_each(jobs_, run_job);
  }
  const uint64_t before = std::exchange(work_, 0);
  for (const Region& region : regions_) {
    work_ += region.work();
  }
  last_rounds_work_ = work_ - before;
  average_work_ =
      ((average_work_ * (rounds_in_average - 1)) + last_rounds_work_) / rounds_in_average;
}

void Machine::post(const Letter& letter) {
  regions_[part_with(region_tiles_, letter.tile)].inbox().push_back(letter);
}

// A message has the standing, the count of its letters, the letters, and for the first rank the
// trace's blocks.
Machine::Standing Machine::exchange(const Standing& own,
                                    std::span<const std::vector<Letter>> letters,
                                    const std::string& blocks) {
  std::vector<std::string> messages;
  for (const std::vector<Letter>& batch : letters) {
    const std::array<uint64_t, 1> size = {batch.size() * sizeof(Letter)};
    messages.emplace_back(text_of<Standing>({&own, 1}))
        .append(text_of<uint64_t>(size))
        .append(text_of<Letter>(batch));
  }
  messages[0] += blocks;
  Standing all;
  for (const std::string& message : cluster_.exchange(std::move(messages))) {
    Cursor cursor(as_bytes(message), host_order);
    all.add(items_in<Standing>(as_text(cursor.bytes(sizeof(Standing)))).at(0));
    for (const Letter& letter : items_in<Letter>(as_text(cursor.bytes(cursor.u64())))) {
      post(letter);
    }
    if (!cursor.at_end()) {
      trace_file_->write(as_text(cursor.bytes(cursor.remaining())));
    }
  }
  return all;
}

// Passes on the round's letters and blocks, and returns how all ranks stand.
Machine::Standing Machine::settle(bool looks_at_all_tiles, Halt halt) {
  Standing own{.halt = halt};
  std::vector<std::vector<Letter>> letters(cluster_.size() > 1 ? cluster_.size() : 0);
  std::string blocks;
  for (Region& region : regions_) {
    Fabric& fabric = region.fabric();
    const bool is_busy = fabric.has_ready() || !fabric.letters().empty();
    own.add({.instructions = region.instructions(),
             .earliest = is_busy && !looks_at_all_tiles ? 0 : fabric.earliest_action(),
             .ended_tiles = region.ended_tiles(),
             .tiles_at_limit = region.tiles_at_limit(),
             .is_busy = is_busy,
             .has_choosing_tiles = fabric.earliest_choice() != never});
    for (const Letter& letter : fabric.letters()) {
      if (bands_[cluster_.rank()].contains(letter.tile)) {
        post(letter);
      } else {
        letters[part_with(bands_, letter.tile)].push_back(letter);
      }
    }
    fabric.letters().clear();
    if (Recorder* recorder = region.recorder()) {
      blocks += recorder->take_blocks();
      std::ranges::move(recorder->take_chunks(), std::back_inserter(left_chunks_));
    }
  }
  if (cluster_.size() > 1) {
    return exchange(own, letters, blocks);
  }
  if (!blocks.empty()) {
    trace_file_->write(blocks);
  }
  return own;
}

// A round counts as work too, since one rank may have nothing to do in it.
Halt Machine::look_at_clock(const ProgressListener& on_progress) {
  next_look_at_clock_ -= std::min(next_look_at_clock_, last_rounds_work_ + least_shared_work);
  if (next_look_at_clock_ != 0) {
    return Halt::nothing_ready;
  }
  next_look_at_clock_ = work_between_looks_at_clock;
  progress_.elapsed = std::chrono::steady_clock::now() - start_;
  on_progress(progress_);
  if (Interruption::is_requested()) {
    return Halt::interruption;
  }
  const bool is_late =
      options_.time_limit != Seconds::zero() && progress_.elapsed >= options_.time_limit;
  return is_late ? Halt::time_limit : Halt::nothing_ready;
}

// Tiles that are choosing can go on once all others wait. In case some never do, the times of all
// are looked at now and then, which takes longer on a large grid.
Halt Machine::run(Sink& trace_file, const ProgressListener& on_progress) {
  trace_file_ = &trace_file;
  if (sites_ != nullptr) {
    trace_file.write(sites_->take_news());
  }
  start_ = std::chrono::steady_clock::now();
  const uint64_t rounds_between_looks = 16 + (progress_.tiles / 256);
  Standing all{.is_busy = true};
  const auto is_done = [&] { return !all.is_busy && !all.has_choosing_tiles; };
  for (uint64_t round = 1; !is_done() && all.halt == Halt::nothing_ready; ++round) {
    run_regions();
    all = settle(all.has_choosing_tiles && round % rounds_between_looks == 0,
                 look_at_clock(on_progress));
    progress_.instructions = all.instructions;
    progress_.ended_tiles = all.ended_tiles;
    progress_.tiles_at_limit = all.tiles_at_limit;
    for (size_t index = 0; all.has_choosing_tiles && index < regions_.size(); ++index) {
      regions_[index].fabric().set_horizon(all.earliest);
    }
  }
  for (Region& region : regions_) {
    region.read_letters();
    if (is_done()) {
      region.end_idle_tiles();
    }
  }
  if (sites_ != nullptr) {
    finish_trace();
  }
  return is_done() ? Halt::nothing_ready : all.halt;
}

void Machine::finish_trace() {
  std::set<SiteKey> faults;
  for (Region& region : regions_) {
    std::ranges::move(region.recorder()->take_chunks(), std::back_inserter(left_chunks_));
    region.recorder()->leave_compressing(false);
    for (const Tile& tile : region.fabric().tiles()) {
      if (const std::optional<SiteKey> key = region.recorder()->site_of_fault(tile)) {
        faults.insert(*key);
      }
    }
  }
  write_left_chunks();
  const std::vector<SiteKey> own(faults.begin(), faults.end());
  for (const std::string& keys : cluster_.share(std::string(text_of<SiteKey>(own)))) {
    std::ranges::copy(items_in<SiteKey>(keys), std::inserter(faults, faults.end()));
  }
  for (const SiteKey& key : faults) {
    sites_->add(key);
  }
  trace_file_->write(sites_->take_news());

  std::vector<size_t> all_regions;
  std::ranges::copy(std::views::iota(size_t{0}, regions_.size()), std::back_inserter(all_regions));
  crew_.run(all_regions, [&](size_t index) {
    for (Tile& tile : regions_[index].fabric().tiles()) {
      if (tile.log != nullptr) {
        regions_[index].recorder()->finish(tile);
      }
    }
  });
  const auto write_blocks = [&](Sink& out) {
    for (Region& region : regions_) {
      out.write(region.recorder()->take_blocks());
    }
  };
  cluster_.gather(write_blocks, *trace_file_);
}

std::string Machine::gather_ends() {
  const auto write_ends = [&](Sink& out) {
    for (Region& region : regions_) {
      for (const Tile& tile : region.fabric().tiles()) {
        if (tile.state != Tile::State::absent) {
          write_tile_end(describe_end(tile, region.fabric(), region.stacks()), out);
        }
      }
    }
  };
  StringSink ends;
  cluster_.gather(write_ends, ends);
  return std::move(ends.text);
}

void Machine::save_memory(Sink& out) const {
  using Place = rundir::Image::PagePlace;
  const std::vector<Place> own = image_.list_pages(bands_[cluster_.rank()]);
  StringSink places;
  cluster_.gather([&](Sink& list) { list.write(text_of<Place>(own)); }, places);
  WriteBehind file(out);
  rundir::Image::save_list(items_in<Place>(places.text), file);
  cluster_.gather([&](Sink& pages) { image_.save_pages(own, pages); }, file);
  file.finish();
}

}  // namespace limn::sim
