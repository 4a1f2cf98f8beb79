#include "print/buffer_image.h"

#include <algorithm>
#include <cstring>

namespace limn::print {

// A kernel may have written on since the header was copied, or over the header. So the copy goes as
// far as there is anything.
BufferImage::BufferImage(const limn_print_buffer& header, Bytes bytes, std::string place)
    : header_(header), place_(std::move(place)) {
  const size_t available =
      std::min(bytes.size() / word_size, size_t{LIMN_DETAIL_RESERVE_SIZE} + header.capacity);
  size_ = std::min(available, LIMN_DETAIL_RESERVE_SIZE + records_size());
  if (size_ < available &&
      std::ranges::any_of(bytes.subspan(size_ * word_size, word_size), std::identity())) {
    size_ = available;
  }
  words_ = std::make_unique_for_overwrite<uint32_t[]>(size_);  // NOLINT(modernize-avoid-c-arrays)
  std::copy_n(bytes.data(), size_ * word_size, reinterpret_cast<uint8_t*>(words_.get()));
}

size_t BufferImage::records_size() const {
  const bool has_end = header_.used > header_.capacity && header_.end != 0;
  return std::min(has_end ? header_.end - 1 : header_.used, header_.capacity);
}

bool has_sound_header(const limn_print_buffer& header) {
  return header.magic[0] == LIMN_DETAIL_MAGIC_0 && header.magic[1] == LIMN_DETAIL_MAGIC_1 &&
         header.check == limn_detail_header_check(&header);
}

}  // namespace limn::print
