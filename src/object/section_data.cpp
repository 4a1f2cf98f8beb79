#include "object/section_data.h"

#include <algorithm>
#include <utility>

#include "base/core/arena_list.h"
#include "base/core/system.h"
#include "object/relocate.h"

namespace limn::object {
namespace {

// How much memory is asked for, or given up, at a time.
constexpr uint64_t memory_step = uint64_t{2} << 20;

bool is_called(const Section& section, std::string_view name) {
  return section.name == name ||
         (section.name.starts_with(".z") && section.name.substr(2) == name.substr(1));
}

Expected<SectionData*> made(SectionData* data) {
  if (data == nullptr) {
    return out_of_memory();
  }
  return data;
}

Expected<SectionData*> open_one(const Environment& environment, const ObjectFile& file,
                                const Section& section) {
  Arena& arena = environment.arena;
  if (section.compression == Compression::none || section.size == 0) {
    return made(arena.make<SectionData>(section.name, section.plain_bytes()));
  }
  const std::span<uint8_t> output = arena.make_array<uint8_t>(section.size);
  if (output.empty()) {
    return fail(section.name, ": no memory for its ", section.size, " bytes");
  }
  const Expected<Decompressor*> decompressor =
      environment.decompressors.start(section.compression, arena, section.stored, output);
  if (!decompressor) {
    return fail(section.name, ": ", decompressor.error());
  }
  return made(arena.make<SectionData>(environment, file, section, **decompressor, output));
}

// An object file has a section of one name for each group, and its DWARF is not yet relocated.
Expected<SectionData*> open_joined(const Environment& environment, const ObjectFile& file,
                                   std::span<const Section* const> parts) {
  uint64_t size = 0;
  uint64_t stored_size = 0;
  for (const Section* part : parts) {
    size += part->size;
    stored_size += part->stored.size();
  }
  if (stored_size > file.bytes.size()) {
    return fail(parts[0]->name, ": corrupt: the sections of this name overlap");
  }
  const std::span<uint8_t> joined = environment.arena.make_array<uint8_t>(size);
  if (joined.size() != size) {
    return out_of_memory();
  }
  uint64_t offset = 0;
  for (const Section* part : parts) {
    const Expected<SectionData*> data = open_one(environment, file, *part);
    if (!data) {
      return data;
    }
    std::ranges::copy((*data)->all(), joined.subspan(offset).begin());
    offset += part->size;
  }
  if (file.placed) {
    if (const Expected<void> done = relocate(environment.arena, file, parts, joined); !done) {
      return std::unexpected(done.error());
    }
  }
  return made(environment.arena.make<SectionData>(parts[0]->name, joined));
}

}  // namespace

SectionData::SectionData(std::string_view name, Bytes contents)
    : name_(name), contents_(contents), ready_(contents.size()) {}

SectionData::SectionData(const Environment& environment, const ObjectFile& file,
                         const Section& section, Decompressor& decompressor, Bytes output)
    : name_(section.name),
      contents_(output),
      ready_(0),
      environment_(&environment),
      file_(&file),
      input_(section.stored),
      decompressor_(&decompressor) {}

Expected<SectionData*> SectionData::open(const Environment& environment, const ObjectFile& file,
                                         std::string_view name) {
  ScratchList<const Section*> parts(environment.arena);
  for (const Section& section : file.sections) {
    if (is_called(section, name) && !section.stored.empty()) {
      parts.push_back(&section);
    }
  }
  if (parts.empty()) {
    return made(environment.arena.make<SectionData>(environment.arena.copy(name), Bytes()));
  }
  if (parts.size() == 1 && !has_relocations(file, *parts[0])) {
    return open_one(environment, file, *parts[0]);
  }
  return open_joined(environment, file, parts.items());
}

void SectionData::decompress_piece() {
  if (is_corrupt() || pending() == 0) {
    return;
  }
  if (provided_.load(std::memory_order_relaxed) < progress_.produced + piece_size) {
    system::provide_pages(
        contents_.subspan(progress_.produced, std::min(piece_size, size() - progress_.produced)));
  }
  if (is_releasing_) {
    blocks_->note_progress(*decompressor_, progress_.produced);
  }
  if (const Expected<void> moved = advance(*decompressor_, size(), progress_); !moved) {
    fault_ = environment_->arena.copy(Failure::of(name_, ": ", moved.error()).view());
    is_corrupt_.store(true, std::memory_order_release);
    return;
  }
  // The last byte counts as ready only once the checksum has been seen.
  ready_.store(progress_.finished ? size() : std::min(progress_.produced, size() - 1),
               std::memory_order_release);
  if (file_->is_mapped && (progress_.consumed - evicted_ >= memory_step || progress_.finished)) {
    system::evict_file_pages(input_.subspan(evicted_, progress_.consumed - evicted_));
    evicted_ = progress_.consumed;
  }
}

bool SectionData::work_ahead() {
  const Locked locked(lock_);
  decompress_piece();
  return !is_corrupt() && pending() != 0;
}

void SectionData::begin_releasing() {
  const Locked locked(lock_);
  if (pending() > ReleasableBlocks::block_size && blocks_ == nullptr) {
    blocks_ = environment_->arena.make<ReleasableBlocks>(environment_->arena, contents_);
    is_releasing_ = blocks_ != nullptr;
  }
}

void SectionData::release_before(uint64_t end) {
  const Locked locked(lock_);
  if (is_releasing_) {
    blocks_->release_before(std::min(end, size() - pending()));
  }
}

void SectionData::end_releasing() {
  const Locked locked(lock_);
  if (std::exchange(is_releasing_, false)) {
    blocks_->release_all_before(size() - pending());
    if (file_->is_mapped) {
      system::evict_file_pages(input_);
    }
  }
}

bool SectionData::provide_ahead() {
  const uint64_t ready = size() - pending();
  const uint64_t start = std::max(provided_.load(std::memory_order_relaxed), ready);
  if (ready == 0 || start >= std::min(size(), ready + (2 * memory_step))) {
    return false;
  }
  const Bytes part = contents_.subspan(start, std::min(memory_step, size() - start));
  system::provide_pages(part);
  provided_.store(start + part.size(), std::memory_order_relaxed);
  return true;
}

// While another thread decompresses, this one only watches how far it has come: the bytes that it
// wants may be ready long before that thread lets go for good.
Bytes SectionData::decompress_through(uint64_t end) {
  end = std::min(end, size());
  while (ready_.load(std::memory_order_acquire) < end) {
    if (is_corrupt()) {
      if (!was_reported_.exchange(true)) {
        environment_->reporter.report(Severity::error, file_->path, fault_);
      }
      break;
    }
    if (lock_.try_lock()) {
      decompress_piece();
      lock_.unlock();
    } else {
      lock_.wait_for_unlock();
    }
  }
  return contents_.first(ready_.load(std::memory_order_acquire));
}

}  // namespace limn::object
