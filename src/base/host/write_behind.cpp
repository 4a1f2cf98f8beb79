#include "base/host/write_behind.h"

namespace limn {

void WriteBehind::wait() {
  if (writing_.valid()) {
    writing_.get();
  }
}

void WriteBehind::write(std::string_view text) {
  constexpr size_t block_size = size_t{2} << 20;
  while (filling_.size() + text.size() >= block_size) {
    const size_t room = block_size - filling_.size();
    filling_ += text.substr(0, room);
    text.remove_prefix(room);
    wait();
    leaving_.swap(filling_);
    filling_.clear();
    writing_ = std::async([this] { out_.write(leaving_); });
  }
  filling_ += text;
}

void WriteBehind::finish() {
  wait();
  out_.write(filling_);
}

}  // namespace limn
