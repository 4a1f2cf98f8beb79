#include "launch/checks/races.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace limn::engine {

void RaceDetector::switch_to(Thread& thread) {
  thread_ = &thread;
  if (thread.segment == 0) {
    thread.segment = order_.add({});
  }
  order_.look_from(thread.segment, /*follows_last=*/false);
}

// A loop's accesses are alike, so they share an entry.
void RaceDetector::begin(Site site, Kind kind) {
  uint32_t& last = last_accesses_[(uint64_t{site} << 8) | std::to_underlying(kind)];
  if (accesses_[last].segment != thread_->segment) {
    last = accesses_.size();
    accesses_.push_back(
        {.program = thread_->program, .site = site, .kind = kind, .segment = thread_->segment});
  }
  current_ = last;
  thread_->has_news = thread_->has_news || kind != Kind::atomic;
}

RaceDetector::Cell& RaceDetector::cell_at(Address address) {
  const uint64_t index = address >> std::countr_zero(granule_);
  if (index / cells_in_a_page != last_page_number_) {
    last_page_number_ = index / cells_in_a_page;
    std::unique_ptr<Page>& page = pages_[last_page_number_];
    if (page == nullptr) {
      page = std::make_unique<Page>();
    }
    last_page_ = page.get();
  }
  return (*last_page_)[index % cells_in_a_page];
}

bool RaceDetector::is_unordered(uint32_t access) {
  const Access& earlier = accesses_[access];
  return access != 0 && earlier.program != thread_->program &&
         !order_.comes_before(earlier.segment);
}

// This and `write` return the access that the current one races with, or 0. It is enough for a read
// to come after either of two writes of one value.
uint32_t RaceDetector::read(Cell& cell) {
  const bool is_other =
      cell.readers[0] != 0 && accesses_[cell.readers[0]].program != thread_->program;
  cell.readers[is_other ? 1 : 0] = current_;
  const bool follows_rewrite = cell.rewriter != 0 && !is_unordered(cell.rewriter);
  return !follows_rewrite && is_unordered(cell.writer) ? cell.writer : 0;
}

// A write that keeps the value matters only if another changes it, just as a read does.
uint32_t RaceDetector::write(Cell& cell, bool keeps_value) {
  const bool is_atomic = accesses_[current_].kind == Kind::atomic;
  const bool was_atomic = accesses_[cell.writer].kind == Kind::atomic;
  if (keeps_value && cell.writer == 0) {
    return read(cell);
  }
  if (keeps_value && !was_atomic) {
    cell.rewriter = current_;
    return 0;
  }
  const uint32_t writer = is_atomic && was_atomic ? 0 : cell.writer;
  for (const uint32_t earlier : {writer, cell.rewriter, cell.readers[0], cell.readers[1]}) {
    if (is_unordered(earlier)) {
      return earlier;
    }
  }
  // The atomics of other programs must still come after a plain write.
  if (!is_atomic) {
    cell = {};
  } else if (!was_atomic && cell.writer != 0) {
    cell.readers = {cell.writer, cell.rewriter};
  }
  cell.writer = current_;
  cell.rewriter = 0;
  return 0;
}

std::optional<RaceDetector::Race> RaceDetector::touch(Range bytes, const std::byte* values) {
  const bool is_read = accesses_[current_].kind == Kind::read;
  for (Address address = bytes.begin; address < bytes.end; address += granule_) {
    Cell& cell = cell_at(address);
    const bool keeps_value =
        values != nullptr && std::memcmp(std::bit_cast<const void*>(address),
                                         &values[address - bytes.begin], granule_) == 0;
    if (const uint32_t earlier = is_read ? read(cell) : write(cell, keeps_value)) {
      return Race{.address = address, .earlier = accesses_[earlier]};
    }
  }
  return std::nullopt;
}

// A program that only polls adds no node, or a wait that never ends would fill the memory.
void RaceDetector::synchronise(std::span<const Range> ranges, bool acquires, bool releases,
                               bool has_changed) {
  releases = releases && (has_changed || thread_->has_news);
  std::vector<Order::Node> before = {thread_->segment};
  for (const Range& range : ranges) {
    for (Address address = range.begin; address < range.end; address += granule_) {
      if (const Order::Node node = cell_at(address).released; node != 0 && node != before.back()) {
        before.push_back(node);
      }
    }
  }
  const auto is_known = [&](Order::Node node) { return order_.comes_before(node); };
  if (!releases && (!acquires || std::ranges::all_of(before, is_known))) {
    return;
  }
  Order::Node joined = order_.add(before);
  if (releases) {
    for (const Range& range : ranges) {
      for (Address address = range.begin; address < range.end; address += granule_) {
        cell_at(address).released = joined;
      }
    }
    thread_->has_news = false;
  }
  joined = acquires ? joined : thread_->segment;
  thread_->segment = order_.add({&joined, 1});
  order_.look_from(thread_->segment, /*follows_last=*/true);
}

}  // namespace limn::engine
