#include "rundir/image.h"

#include <fmt/format.h>

#include <array>

#include "base/core/cursor.h"
#include "base/core/system.h"
#include "base/host/error.h"
#include "base/host/write_behind.h"

namespace limn::rundir {
namespace {

constexpr std::string_view magic = "LIMNIMAG";
constexpr uint32_t image_version = 1;

static_assert(host_order == ByteOrder::little, "numbers are written as they are in memory");

bool holds(const KernelFile::Part& part, Range range) {
  return part.range.contains(range.begin) && range.size() <= part.range.end - range.begin;
}

}  // namespace

Image::Image(const Directory& directory, Moment moment, Check check)
    : grid_(directory.grid()), tiles_(grid_.tile_count()) {
  directory.check_is_built();
  for (const Manifest::Kernel& kernel : directory.manifest().kernels) {
    Arena arena;
    const std::string path = directory.path_of(kernel.elf);
    const auto file = object::read_object(arena, directory.read(kernel.elf), path);
    if (!file) {
      throw error_in(path, file.error());
    }
    kernels_.emplace_back(**file);
  }
  const std::string_view start = moment == Moment::traced ? traced_image_name : initial_image_name;
  const std::string_view name = moment == Moment::final ? final_image_name : start;
  if (directory.manifest().has(name)) {
    load(check == Check::hash ? directory.read(name) : directory.read_unchecked(name),
         directory.path_of(name));
  }
}

void Image::load(Bytes file, const std::string& path) {
  Cursor cursor(file, ByteOrder::little);
  if (as_text(cursor.bytes(magic.size())) != magic) {
    throw Error(path, "is not a memory image");
  }
  if (const uint32_t version = cursor.u32(); version != image_version) {
    throw Error(path, fmt::format("format version {}; this Limn reads version 1", version));
  }
  const uint32_t stated_page_size = cursor.u32();
  const uint64_t count = cursor.u64();
  if (cursor.failed() || stated_page_size != page_size ||
      saturated_product(count, sizeof(PagePlace) + page_size) != cursor.remaining()) {
    throw Error(path, "its size is not what its header says");
  }
  for (uint64_t page = 0; page < count; ++page) {
    const PagePlace place{.tile = cursor.u32(), .index = cursor.u32()};
    const bool exists = place.tile < grid_.tile_count() &&
                        grid_.kernel_on(place.tile) != Grid::no_kernel &&
                        place.index < kernel_on(place.tile).writable.bytes.size() / page_size;
    if (!exists || (!places_.empty() && place <= places_.back())) {
      throw Error(path,
                  fmt::format("page {} is out of order, or is not one of this build's", page));
    }
    places_.push_back(place);
  }
  file_ = file;
  pages_ = cursor.bytes(cursor.remaining());
}

std::span<const Image::PagePlace> Image::stored_places(uint32_t tile) const {
  return std::ranges::equal_range(places_, tile, {}, &PagePlace::tile);
}

// The file leaves memory now and then, or the pages that are copied from it would count twice.
Bytes Image::stored_page(const PagePlace& place) const {
  constexpr size_t pages_between_evictions = 16384;
  if (++pages_read_ % pages_between_evictions == 0) {
    system::evict_file_pages(file_);
  }
  return pages_.subspan((&place - places_.data()) * page_size, page_size);
}

PagedMemory& Image::open(uint32_t tile) {
  PagedMemory& memory = tiles_[tile];
  if (!memory.exists()) {
    memory = PagedMemory(arena_, kernel_on(tile).writable.bytes);
    for (const PagePlace& place : stored_places(tile)) {
      memory.write(size_t{place.index} * page_size, stored_page(place));
    }
  }
  return memory;
}

// Pages that follow each other in the tile mostly do so in the file too.
void Image::visit_data(uint32_t tile, Range offsets, FunctionRef<void(Bytes)> take) const {
  const PagePlace first{.tile = tile, .index = static_cast<uint32_t>(offsets.begin / page_size)};
  auto stored = std::ranges::lower_bound(places_, first);
  const auto bytes_at = [&](size_t offset) {
    if (tiles_[tile].exists()) {
      return tiles_[tile].readable(offset);
    }
    const PagePlace wanted{.tile = tile, .index = static_cast<uint32_t>(offset / page_size)};
    return stored != places_.end() && *stored == wanted
               ? &stored_page(*stored++)[offset % page_size]
               : &kernel_on(tile).writable.bytes[offset];
  };
  Bytes run;
  PagedMemory::for_each_piece(offsets.begin, offsets.size(), [&](size_t done, size_t size) {
    const uint8_t* bytes = bytes_at(offsets.begin + done);
    if (!run.empty() && bytes != run.data() + run.size()) {
      take(std::exchange(run, {}));
    }
    run = {bytes - run.size(), run.size() + size};
  });
  take(run);
}

bool Image::visit(uint32_t tile, Range range, FunctionRef<void(Bytes)> take) const {
  const KernelFile& kernel = kernel_on(tile);
  if (holds(kernel.fixed, range)) {
    take(Bytes(kernel.fixed.bytes).subspan(range.begin - kernel.fixed.start, range.size()));
    return true;
  }
  if (!holds(kernel.writable, range)) {
    return false;
  }
  visit_data(tile, {range.begin - kernel.writable.start, range.end - kernel.writable.start}, take);
  return true;
}

bool Image::is_in_file(Bytes bytes) const {
  return std::less_equal()(file_.data(), bytes.data()) &&
         std::less()(bytes.data(), file_.data() + file_.size());
}

bool Image::read(uint32_t tile, Address address, std::span<uint8_t> out) const {
  auto next = out.begin();
  return visit(tile, {address, address + out.size()},
               [&](Bytes piece) { next = std::ranges::copy(piece, next).out; });
}

Range Image::offsets_of(const Patch& patch, uint32_t tile) const {
  const Range range = patch.range_on(tile);
  if (range.empty()) {
    return {};
  }
  const KernelFile::Part& part = kernel_on(tile).writable;
  if (!holds(part, range)) {
    throw Error(fmt::format("{:#x} is outside the data of tile {}", range.begin,
                            rect_of_tile(tile, grid_.width()).describe()));
  }
  return {.begin = range.begin - part.start, .end = range.end - part.start};
}

std::vector<uint32_t> Image::pages_to_save(uint32_t tile, std::span<Patch* const> patches) const {
  std::vector<uint32_t> indexes;
  if (!tiles_[tile].exists()) {
    std::ranges::transform(stored_places(tile), std::back_inserter(indexes), &PagePlace::index);
  }
  const std::span<uint8_t* const> pages = tiles_[tile].own_pages();
  for (uint32_t index = 0; index < pages.size(); ++index) {
    if (pages[index] != nullptr) {
      indexes.push_back(index);
    }
  }
  for (const Patch* patch : patches) {
    const Range offsets = offsets_of(*patch, tile);
    for (size_t index = offsets.begin / page_size; index * page_size < offsets.end; ++index) {
      indexes.push_back(index);
    }
  }
  std::ranges::sort(indexes);
  indexes.erase(std::ranges::unique(indexes).begin(), indexes.end());
  return indexes;
}

std::vector<Image::PatchedBytes> Image::changes_to(uint32_t tile,
                                                   std::span<Patch* const> patches) const {
  std::vector<PatchedBytes> changes;
  for (Patch* patch : patches) {
    if (const Range offsets = offsets_of(*patch, tile); !offsets.empty()) {
      changes.push_back({.offset = offsets.begin, .bytes = patch->bytes_for(tile)});
    }
  }
  return changes;
}

// The last change lies over the others, so a page that it fills needs nothing else.
void Image::save_page(uint32_t tile, size_t index, std::span<const PatchedBytes> changes,
                      Sink& out) const {
  const Range offsets{index * page_size, (index + 1) * page_size};
  const auto part_within = [&](const PatchedBytes& change) {
    return Range{std::max(offsets.begin, change.offset),
                 std::min(offsets.end, change.offset + change.bytes.size())};
  };
  if (!changes.empty() && part_within(changes.back()) == offsets) {
    const PatchedBytes& last = changes.back();
    out += as_text(last.bytes.subspan(offsets.begin - last.offset, offsets.size()));
    return;
  }
  std::array<uint8_t, page_size> page{};
  visit_data(tile, offsets, [&](Bytes bytes) { std::ranges::copy(bytes, page.begin()); });
  for (const PatchedBytes& change : changes) {
    if (const Range part = part_within(change); !part.empty()) {
      std::copy_n(&change.bytes[part.begin - change.offset], part.size(),
                  &page[part.begin - offsets.begin]);
    }
  }
  out += as_text(page);
}

std::vector<Image::PagePlace> Image::list_pages(Range tiles,
                                                std::span<Patch* const> patches) const {
  std::vector<PagePlace> places;
  for (uint32_t tile = tiles.begin; tile < tiles.end; ++tile) {
    for (const uint32_t index : pages_to_save(tile, patches)) {
      places.push_back({.tile = tile, .index = index});
    }
  }
  return places;
}

void Image::save_list(std::span<const PagePlace> places, Sink& out) {
  const std::array<uint32_t, 2> fields = {image_version, page_size};
  const std::array<uint64_t, 1> count = {places.size()};
  out.write(std::string(magic).append(text_of<uint32_t>(fields)).append(text_of<uint64_t>(count)));
  out.write(text_of<PagePlace>(places));
}

void Image::save_pages(std::span<const PagePlace> places, Sink& out,
                       std::span<Patch* const> patches) const {
  std::vector<PatchedBytes> changes;
  std::optional<uint32_t> changed_tile;
  for (const auto [tile, index] : places) {
    if (std::exchange(changed_tile, tile) != tile) {
      changes = changes_to(tile, patches);
    }
    save_page(tile, index, changes, out);
  }
}

void Image::save(Sink& out, std::span<Patch* const> patches) const {
  const std::vector<PagePlace> places = list_pages({.end = tiles_.size()}, patches);
  WriteBehind file(out);
  save_list(places, file);
  save_pages(places, file, patches);
  file.finish();
}

}  // namespace limn::rundir
