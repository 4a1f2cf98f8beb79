#include "symbolize/index/checked_file.h"

#include <algorithm>

namespace limn::symbolize::index {

CheckedFile::CheckedFile(Bytes bytes, std::span<std::atomic<bool>> checked)
    : bytes_(bytes), checked_(checked) {
  Cursor header(bytes, ByteOrder::little, magic.size() + sizeof format_version);
  flags_ = header.u32();
  provenance_ = {.layout = header.u64(), .stamps = header.u64(), .contents = header.u64()};
  starts_[0] = header_size;
  for (uint64_t& end : std::span(starts_).subspan(1)) {
    end = header.u64();
  }
}

Expected<const CheckedFile*> CheckedFile::open(Arena& arena, Bytes bytes) {
  if (!is_index(bytes) || bytes.size() < header_size) {
    return fail("is no index, or is cut short");
  }
  const uint32_t version = Cursor(bytes, ByteOrder::little, magic.size()).u32();
  if (version != format_version) {
    return fail("is an index of version ", version, ", and only ", format_version,
                " is supported; make it again");
  }
  const auto checked = arena.make_array<std::atomic<bool>>((bytes.size() / page_size) + 1);
  const CheckedFile* file = arena.make<CheckedFile>(bytes, checked);
  if (arena.exhausted()) {
    return out_of_memory();
  }
  const uint64_t end = file->starts_.back();
  const uint64_t pages = (end + page_size - 1) / page_size;
  if (!std::ranges::is_sorted(file->starts_) || end > bytes.size() ||
      bytes.size() - end != pages * sizeof(uint32_t) || !file->check(0)) {
    return fail("the index is damaged or cut short; make it again");
  }
  return file;
}

bool CheckedFile::check(uint64_t page) const {
  const uint64_t end = starts_.back();
  const Bytes own = bytes_.subspan(page * page_size, std::min(page_size, end - (page * page_size)));
  const bool is_sound =
      checksum_of(own) == Cursor(bytes_, ByteOrder::little, end + (page * sizeof(uint32_t))).u32();
  checked_[page].store(is_sound, std::memory_order_relaxed);
  return is_sound;
}

bool CheckedFile::are_all_pages_sound() const {
  for (uint64_t page = 0; page * page_size < starts_.back(); ++page) {
    if (!check(page)) {
      return false;
    }
  }
  return true;
}

std::optional<std::string_view> CheckedFile::string_at(Part part, uint64_t offset) const {
  constexpr uint64_t longest_length = 5;
  Cursor length = read(part, offset, longest_length);
  const uint64_t size = length.uleb();
  Cursor text = read(part, offset + length.offset(), size);
  const Bytes bytes = text.bytes(size);
  return length.failed() || text.failed() ? std::nullopt : std::optional(as_text(bytes));
}

}  // namespace limn::symbolize::index
