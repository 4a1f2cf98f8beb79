#pragma once

#include "launch/ttir/locations.h"
#include "limn/device/print.h"

namespace limn::engine {

// What a print's record says of the line that made it.
class RecordSite {
 public:
  RecordSite(const Place& place, std::string_view prefix)
      : text_(std::string(place.file).append(1, '\0').append(prefix)), line_(place.line) {}

  limn_detail_call call_on(limn_print_buffer* pool, uint32_t core) const {
    const auto size = static_cast<limn_word>(text_.size());
    return {.buffer = pool,
            .core = core,
            .site = limn_detail_hash(text_.data(), size, line_),
            .line = line_,
            .text_size = size,
            .text = text_.data()};
  }

 private:
  std::string text_;
  uint32_t line_;
};

}  // namespace limn::engine
