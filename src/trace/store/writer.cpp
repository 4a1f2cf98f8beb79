#include "trace/store/writer.h"

#include "trace/store/blocks.h"

namespace limn::trace {
namespace {

constexpr size_t most_jobs = 3;
constexpr size_t steps_in_a_job = max_chunk_steps;

}  // namespace

Writer::Writer(Sink& sink, std::string_view id) : sink_(sink) {
  const std::string header = file_header(id);
  sink.write(header);
  size_ = header.size();
  thread_ = std::thread([this] { work(); });
}

Writer::~Writer() {
  {
    const std::scoped_lock lock(mutex_);
    is_closing_ = true;
  }
  has_changed_.notify_all();
  thread_.join();
}

Writer::Lane& Writer::lane_of(TileId tile) {
  Lane& lane = lanes_[tile];
  lane.tile = tile;
  return lane;
}

// A busy tile gets memory that has been used before, so that its next chunk costs no page faults.
void Writer::make_room(Lane& lane) {
  if (gathered_ > most_gathered) {
    hand_over_all();
    return;
  }
  hand_over(std::array{&lane});
  const std::scoped_lock lock(mutex_);
  if (!spares_.empty()) {
    lane.steps = std::move(spares_.back());
    spares_.pop_back();
  }
}

void Writer::hand_over(std::span<Lane* const> lanes) {
  Job job{.news = catalog_.take_news()};
  for (Lane* lane : lanes) {
    gathered_ -= (lane->steps.entries.size() * words_of_an_entry) + lane->steps.values.size();
    job.chunks.emplace_back(lane, std::exchange(lane->steps, {}));
  }
  std::unique_lock lock(mutex_);
  has_changed_.wait(lock, [&] { return jobs_.size() < most_jobs; });
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  jobs_.push_back(std::move(job));
  has_changed_.notify_all();
}

void Writer::hand_over_all() {
  std::vector<Lane*> lanes;
  size_t steps = 0;
  for (auto& [tile, lane] : lanes_) {
    if (!lane.steps.entries.empty()) {
      lanes.push_back(&lane);
      steps += lane.steps.entries.size();
    }
    if (steps >= steps_in_a_job) {
      hand_over(std::exchange(lanes, {}));
      steps = 0;
    }
  }
  hand_over(lanes);
}

void Writer::flush() {
  hand_over_all();
  std::unique_lock lock(mutex_);
  has_changed_.wait(lock, [&] { return jobs_.empty(); });
  if (failure_) {
    std::rethrow_exception(failure_);
  }
}

void Writer::finish() {
  flush();
  sink_.write(index_.end_of_store(size_));
}

void Writer::write(Job& job, ChunkEncoder& encoder) {
  std::string out;
  if (!job.news.empty()) {
    append_block(out, BlockKind::catalog, "", job.news);
  }
  for (auto& [lane, steps] : job.chunks) {
    encoder.begin(lane->tile, lane->progress);
    const uint64_t* values = steps.values.data();
    for (const auto [site, time, is_hidden] : steps.entries) {
      encoder.add(*site, time, is_hidden, values);
      values += site->columns.size();
    }
    encoder.finish().append_block_to(out);
  }
  sink_.write(out);
  Cursor cursor(as_bytes(out), ByteOrder::little);
  for (uint64_t start = 0; const auto block = read_block(cursor); start = cursor.offset()) {
    index_.add(BlockNote::of(*block).value_or(BlockNote()), size_ + start);
  }
  size_ += out.size();
}

// After a failure nothing more is written, so that the store has no hole.
void Writer::work() {
  ChunkEncoder encoder;
  std::unique_lock lock(mutex_);
  while (true) {
    has_changed_.wait(lock, [&] { return !jobs_.empty() || is_closing_; });
    if (jobs_.empty()) {
      return;
    }
    Job& job = jobs_.front();
    std::exception_ptr failure = failure_;
    lock.unlock();
    try {
      if (!failure) {
        write(job, encoder);
      }
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure;
    if (job.chunks.size() == 1 && spares_.size() < most_jobs) {
      RawSteps& spare = spares_.emplace_back(std::move(job.chunks[0].second));
      spare.entries.clear();
      spare.values.clear();
    }
    jobs_.pop_front();
    has_changed_.notify_all();
  }
}

}  // namespace limn::trace
