#include "view/answer_pack.h"

#include <zlib.h>

#include "view/picture.h"

namespace limn::view {
namespace {

// In zlib's format, which a browser's `DecompressionStream` calls deflate.
std::vector<uint8_t> compressed(std::string_view text) {
  uLongf size = compressBound(text.size());
  std::vector<uint8_t> bytes(size);
  if (compress(bytes.data(), &size, as_bytes(text).data(), text.size()) != Z_OK) {
    throw std::bad_alloc();
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace

bool AnswerPack::add(const Request& request) {
  const auto [entry, is_new] = keys_.try_emplace(request.key());
  if (is_new) {
    const Answer given = answer(subject_, request);
    entry->second = given.status == Answer::Status::given;
    batch_keys_.push_back(entry->first);
    append_json_string(batch_, entry->first);
    batch_.append("\t").append(given.json).append("\n");
  }
  return entry->second;
}

bool AnswerPack::close_batch() {
  const std::string line = batch_.empty() ? "" : as_base64(compressed(batch_)) + '\n';
  const bool fits = text_.size() + line.size() <= room_;
  if (fits) {
    text_ += line;
  } else {
    has_overflowed_ = true;
    for (const std::string& key : batch_keys_) {
      keys_.erase(key);
    }
  }
  batch_.clear();
  batch_keys_.clear();
  return fits;
}

}  // namespace limn::view
