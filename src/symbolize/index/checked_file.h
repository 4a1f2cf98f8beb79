#pragma once

#include <atomic>
#include <optional>

#include "base/core/cursor.h"
#include "object/environment.h"
#include "symbolize/index/format.h"

namespace limn::symbolize::index {

// What tells whether an index is still that of the files at hand; see freshness.h.
struct Provenance {
  uint64_t layout = 0;
  uint64_t stamps = 0;
  uint64_t contents = 0;
};

// An index's bytes. It hands out only those whose pages have the right checksums. Any thread may
// use it.
class CheckedFile {
 public:
  static bool is_index(Bytes bytes) { return as_text(bytes).starts_with(magic); }

  static Expected<const CheckedFile*> open(Arena& arena, Bytes bytes);

  CheckedFile(Bytes bytes, std::span<std::atomic<bool>> checked);

  bool has(HeaderFlag flag) const { return (flags_ & flag) != 0; }
  const Provenance& provenance() const { return provenance_; }
  uint64_t size_of(Part part) const { return starts_[part + 1] - starts_[part]; }

  // Returns a cursor for so many bytes of a part, or for as many as it has. The cursor has failed
  // if they are damaged, or start beyond the part.
  Cursor read(Part part, uint64_t offset, uint64_t size) const {
    if (offset > size_of(part)) [[unlikely]] {
      return failed_cursor();
    }
    const uint64_t start = starts_[part] + offset;
    const uint64_t end = start + std::min(size, size_of(part) - offset);
    for (uint64_t page = start / page_size; page * page_size < end; ++page) {
      if (!checked_[page].load(std::memory_order_relaxed) && !check(page)) [[unlikely]] {
        return failed_cursor();
      }
    }
    return {bytes_.subspan(start, end - start), ByteOrder::little};
  }

  // Reads the whole file.
  bool are_all_pages_sound() const;

  // Returns nothing if the text is damaged.
  std::optional<std::string_view> string_at(Part part, uint64_t offset) const;

 private:
  static Cursor failed_cursor() { return {Bytes(), ByteOrder::little, 1}; }
  bool check(uint64_t page) const;

  Bytes bytes_;
  std::span<std::atomic<bool>> checked_;  // By page.
  uint32_t flags_ = 0;
  Provenance provenance_;
  std::array<uint64_t, part_count + 1> starts_{};  // The last is where the checksums start.
};

}  // namespace limn::symbolize::index
