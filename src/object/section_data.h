#pragma once

#include <atomic>
#include <string_view>

#include "base/core/lock.h"
#include "object/environment.h"
#include "object/object_file.h"
#include "object/releasable_blocks.h"

namespace limn::object {

// A section's contents, decompressed only as far as anyone has asked. Any thread may use it.
class SectionData {
 public:
  // Contents that are ready as they are.
  SectionData(std::string_view name, Bytes contents);
  SectionData(const Environment& environment, const ObjectFile& file, const Section& section,
              Decompressor& decompressor, Bytes output);

  // The contents of the sections called `name` (or `.z` and the rest), joined and relocated.
  // They are empty if the file has none.
  static Expected<SectionData*> open(const Environment& environment, const ObjectFile& file,
                                     std::string_view name);

  std::string_view name() const { return name_; }
  uint64_t size() const { return contents_.size(); }
  uint64_t pending() const { return size() - ready_.load(std::memory_order_relaxed); }

  // The contents from the start to at least `end`, or to the section's end. They are shorter only
  // if the compressed data is corrupt, which is reported once, as an error.
  Bytes through(uint64_t end) {
    const uint64_t ready = ready_.load(std::memory_order_acquire);
    if (ready >= end || ready == size()) [[likely]] {
      return contents_.first(ready);
    }
    return decompress_through(end);
  }

  Bytes all() { return through(size()); }

  // Decompresses the next piece, for a thread that works ahead of the readers. A fault is kept
  // until a reader gets that far. Returns whether there is more to do.
  bool work_ahead();

  // Gets the memory for the next few pieces ready, for a thread that helps the one decompressing.
  // One thread at most may call it. Returns whether there was anything to do.
  bool provide_ahead();

  // These three are for a caller that goes through the section once. Between the first and the
  // last, `release_before` gives up the memory of contents that were compressed, and the last gives
  // up all of it. Nobody may have kept a part of the contents, or be reading them during a call.
  void begin_releasing();
  void release_before(uint64_t end);
  void end_releasing();

  // Returns whether a part of the contents must be copied to be kept.
  bool is_releasing() const { return is_releasing_; }

  // Brings back what has been released of these bytes. Those who read such a section call it first.
  void restore(uint64_t begin, uint64_t end) {
    if (blocks_ != nullptr) {
      blocks_->restore(begin, end);
    }
  }

  bool is_corrupt() const { return is_corrupt_.load(std::memory_order_acquire); }

 private:
  Bytes decompress_through(uint64_t end);
  void decompress_piece();

  std::string_view name_;
  Bytes contents_;
  std::atomic<uint64_t> ready_;
  std::atomic<bool> is_corrupt_ = false;
  std::atomic<bool> was_reported_ = false;

  Lock lock_;
  const Environment* environment_ = nullptr;
  const ObjectFile* file_ = nullptr;
  Bytes input_;
  Decompressor* decompressor_ = nullptr;
  Decompressor::Progress progress_;
  uint64_t evicted_ = 0;
  std::atomic<uint64_t> provided_ = 0;
  std::string_view fault_;
  ReleasableBlocks* blocks_ = nullptr;
  bool is_releasing_ = false;
};

}  // namespace limn::object
