#include "debug/image.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/core/path.h"
#include "debug/linux/own_memory.h"
#include "object/elf.h"

namespace limn::debug {
namespace {

using SegmentHeader = ElfW(Phdr);
using Segments = std::span<const SegmentHeader>;

Segments segments_of(const Image& image) {
  return {reinterpret_cast<const SegmentHeader*>(image.segment_headers.data()),
          image.segment_headers.size() / sizeof(SegmentHeader)};
}

Range range_of(const SegmentHeader& segment, Address bias) {
  return {.begin = bias + segment.p_vaddr, .end = bias + segment.p_vaddr + segment.p_memsz};
}

Range find_segment(const Image& image, Address address, uint32_t flags) {
  for (const SegmentHeader& segment : segments_of(image)) {
    const Range range = range_of(segment, image.bias);
    if (segment.p_type == PT_LOAD && (segment.p_flags & flags) == flags &&
        range.contains(address)) {
      return range;
    }
  }
  return {};
}

Image describe(Address bias, Segments segments) {
  Image image{.range = {.begin = ~Address{0}},
              .bias = bias,
              .segment_headers = {reinterpret_cast<const uint8_t*>(segments.data()),
                                  segments.size_bytes()}};
  for (const SegmentHeader& segment : segments) {
    const Range range = range_of(segment, bias);
    if (segment.p_type == PT_LOAD) {
      image.range = {.begin = std::min(image.range.begin, range.begin),
                     .end = std::max(image.range.end, range.end)};
    } else if (segment.p_type == PT_GNU_EH_FRAME) {
      image.frame_index = range.begin;
    } else if (segment.p_type == PT_NOTE && image.build_id.empty()) {
      image.build_id =
          object::elf::read_build_id(Cursor(own_bytes(range), host_order), segment.p_align);
    }
  }
  return image;
}

#ifdef LIMN_HAVE_DL_FIND_OBJECT

// `record` is null if no image holds the address.
struct Found {
  const link_map* record = nullptr;
  Address start = 0;
};

Found ask_loader(Address address) {
  dl_find_object answer;
  if (_dl_find_object(own_pointer<void>(address), &answer) != 0) {
    return {};
  }
  return {.record = answer.dlfo_link_map,
          .start = reinterpret_cast<Address>(answer.dlfo_map_start)};
}

const link_map* program_record() {
  return ask_loader(getauxval(AT_ENTRY)).record;
}

// The loader lists what it loaded at start-up before all else, and itself somewhere among those.
// That part of the list never changes, so it can be read without the lock.
bool is_permanent_record(const void* wanted) {
  if (wanted == ask_loader(reinterpret_cast<Address>(&ask_loader)).record) {
    return true;
  }
  const Address loader = getauxval(AT_BASE);
  for (const link_map* record = program_record(); record != nullptr; record = record->l_next) {
    if (record == wanted || loader == 0 || record->l_addr == loader) {
      return record == wanted;
    }
  }
  return false;
}

// A library's first mapping starts with its ELF header. Its bias is worked out from there too,
// since ThreadSanitizer cannot see that the loader's record was published safely.
std::optional<Image> describe_library(const Found& found) {
  const auto has_header = [](Address start) {
    return as_text(own_bytes({.begin = start, .end = start + SELFMAG})) == object::elf::magic;
  };
  Address start = found.start;
  if (!has_header(start)) {
    // For a file that the kernel mapped with holes, glibc gives only the one segment.
    start = found.record->l_addr;
    if (!is_readable(start) || !has_header(start)) {
      return std::nullopt;
    }
  }
  const auto* header = own_pointer<const ElfW(Ehdr)>(start);
  const Segments segments(own_pointer<const SegmentHeader>(start + header->e_phoff),
                          header->e_phnum);
  const auto first = std::ranges::find(segments, PT_LOAD, &SegmentHeader::p_type);
  if (first == segments.end()) {
    return std::nullopt;
  }
  return describe(start - (first->p_vaddr - first->p_offset), segments);
}

std::optional<Image> describe(const Found& found) {
  if (found.record == nullptr) {
    return std::nullopt;
  }
  std::optional<Image> image =
      found.record != program_record()
          ? describe_library(found)
          : describe(found.record->l_addr,
                     {own_pointer<const SegmentHeader>(getauxval(AT_PHDR)), getauxval(AT_PHNUM)});
  if (image) {
    image->loader_record = found.record;
  }
  return image;
}

#endif

}  // namespace

#ifdef LIMN_HAVE_DL_FIND_OBJECT

std::optional<Image> find_image(Address address) {
  return describe(ask_loader(address));
}

std::optional<Image> find_permanent_image(Address address) {
  const Found found = ask_loader(address);
  return found.record != nullptr && is_permanent_record(found.record) ? describe(found)
                                                                      : std::nullopt;
}

bool Image::is_permanent() const {
  return loader_record != nullptr && is_permanent_record(loader_record);
}

#else

std::optional<Image> find_image(Address address) {
  std::optional<Image> found;
  with_image(address, [&](const Image& image, uint64_t /*unloads*/) { found = image; });
  return found;
}

std::optional<Image> find_permanent_image(Address address) {
  std::optional<Image> found;
  with_image(address, [&](const Image& image, uint64_t /*unloads*/) {
    found = image.is_permanent() ? std::optional(image) : std::nullopt;
  });
  return found;
}

bool Image::is_permanent() const {
  return is_program();
}

#endif

void with_image(Address address, FunctionRef<void(const Image&, uint64_t)> visit) {
  auto try_image = [&](const dl_phdr_info& info) {
    Image image = describe(info.dlpi_addr, {info.dlpi_phdr, info.dlpi_phnum});
    image.known_name = info.dlpi_name;
    if (image.range.contains(address)) {
      visit(image, info.dlpi_subs);
    }
    return image.range.contains(address);
  };
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* context) {
        return (*static_cast<decltype(try_image)*>(context))(*info) ? 1 : 0;
      },
      &try_image);
}

bool Image::is_program() const {
  return range.contains(getauxval(AT_ENTRY));
}

bool Image::is_runtime() const {
  constexpr auto runtimes = std::to_array<std::string_view>(
      {"libc.so", "libc-2.", "libm.so", "libpthread.so", "libpthread-2.", "ld-linux", "ld-musl-",
       "libc.musl-", "linux-vdso.so", "libgcc_s.so", "libstdc++.so", "libc++.so", "libc++abi.so",
       "libunwind.so", "libasan.so", "libtsan.so", "libubsan.so", "liblimn-preload.so"});
  const std::string_view file = base_name(name());
  return std::ranges::any_of(runtimes,
                             [&](std::string_view each) { return file.starts_with(each); });
}

std::string_view Image::name() const {
  const auto* record = static_cast<const link_map*>(loader_record);
  const char* text = record != nullptr ? record->l_name : known_name;
  return text == nullptr || is_program() ? "" : text;
}

Range Image::segment_at(Address address) const {
  return find_segment(*this, address, PF_R);
}

Range Image::code_at(Address address) const {
  return find_segment(*this, address, PF_R | PF_X);
}

bool is_program_entry(Address address) {
  constexpr uint64_t longest_entry = 64;
  return address - getauxval(AT_ENTRY) < longest_entry;
}

bool is_program_static() {
  const Segments segments(own_pointer<const SegmentHeader>(getauxval(AT_PHDR)),
                          getauxval(AT_PHNUM));
  return std::ranges::find(segments, PT_INTERP, &SegmentHeader::p_type) == segments.end();
}

}  // namespace limn::debug
