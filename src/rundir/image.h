#pragma once

#include <atomic>

#include "base/core/function_ref.h"
#include "base/core/sink.h"
#include "rundir/directory.h"
#include "rundir/paged_memory.h"

namespace limn::rundir {

// The memory of all tiles: each kernel's file, and the pages in which a tile differs from that.
// Tiles that are named have a kernel. Throws `Error`.
class Image {
 public:
  // `traced` is what the run that was traced started from.
  enum class Moment : uint8_t { initial, final, traced };

  // New contents for a part of some tiles' data.
  class Patch {
   public:
    // Returns the addresses that it changes, which are empty on a tile that it leaves alone.
    virtual Range range_on(uint32_t tile) const = 0;

    // It is asked once for each tile that it changes, in their order. The bytes last until the next
    // call.
    virtual Bytes bytes_for(uint32_t tile) = 0;

   protected:
    ~Patch() = default;
  };

  // Without the check of its file's hash, an image is safe to read, but may be another run's.
  enum class Check : uint8_t { hash, none };

  // The directory outlives it.
  Image(const Directory& directory, Moment moment, Check check = Check::hash);

  const KernelFile& kernel(uint16_t id) const { return kernels_[id]; }

  // The tile's stack and data, to be changed. Offsets count from `KernelFile::writable.start`.
  // Several threads may each open tiles of their own.
  PagedMemory& open(uint32_t tile);

  // Returns whether the tile has all those addresses. Constants can be read too.
  bool read(uint32_t tile, Address address, std::span<uint8_t> out) const;

  // Does the same without a copy: `take` gets the bytes in order, in pieces that are as long as
  // they can be.
  bool visit(uint32_t tile, Range range, FunctionRef<void(Bytes)> take) const;

  // Returns whether bytes that `visit` gave are those of the mapped file.
  bool is_in_file(Bytes bytes) const;

  // What is saved has the patches applied, each over those before it.
  void save(Sink& out, std::span<Patch* const> patches = {}) const;

  // In a file they are in this order, and then their contents are.
  struct PagePlace {
    uint32_t tile = 0;
    uint32_t index = 0;

    auto operator<=>(const PagePlace&) const = default;
  };

  // These are the steps of `save`, for an image of which several processes each have some tiles.
  std::vector<PagePlace> list_pages(Range tiles, std::span<Patch* const> patches = {}) const;
  static void save_list(std::span<const PagePlace> places, Sink& out);
  void save_pages(std::span<const PagePlace> places, Sink& out,
                  std::span<Patch* const> patches = {}) const;

 private:
  struct PatchedBytes {
    size_t offset = 0;
    Bytes bytes;
  };

  void load(Bytes file, const std::string& path);
  const KernelFile& kernel_on(uint32_t tile) const { return kernels_[grid_.kernel_on(tile)]; }
  std::span<const PagePlace> stored_places(uint32_t tile) const;
  Bytes stored_page(const PagePlace& place) const;
  Range offsets_of(const Patch& patch, uint32_t tile) const;
  std::vector<uint32_t> pages_to_save(uint32_t tile, std::span<Patch* const> patches) const;
  void visit_data(uint32_t tile, Range offsets, FunctionRef<void(Bytes)> take) const;
  std::vector<PatchedBytes> changes_to(uint32_t tile, std::span<Patch* const> patches) const;
  void save_page(uint32_t tile, size_t index, std::span<const PatchedBytes> changes,
                 Sink& out) const;

  const Grid& grid_;
  std::vector<KernelFile> kernels_;
  Bytes file_;
  std::vector<PagePlace> places_;
  Bytes pages_;
  mutable std::atomic<size_t> pages_read_ = 0;
  Arena arena_;
  std::vector<PagedMemory> tiles_;
};

}  // namespace limn::rundir
