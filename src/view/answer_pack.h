#pragma once

#include "view/routes.h"

namespace limn::view {

// The answers that an exported page carries, up to a size. They come in batches, each of which is
// compressed by itself and goes in whole or not at all. A batch is a line of base64; unpacked, it
// has a line for each answer: the request's key as a JSON string, a tab, and the answer.
class AnswerPack {
 public:
  AnswerPack(Subject& subject, size_t room) : subject_(subject), room_(room) {}

  // Into the open batch, unless the pack has it. Returns whether it is an answer, and no refusal.
  bool add(const Request& request);

  // Returns whether the open batch had room.
  bool close_batch();

  // A batch has been dropped for lack of room.
  bool has_overflowed() const { return has_overflowed_; }

  const std::string& text() const { return text_; }
  size_t room() const { return room_; }

 private:
  Subject& subject_;
  size_t room_;
  std::string text_;
  std::string batch_;
  std::map<std::string, bool> keys_;  // With what `add` returns.
  std::vector<std::string> batch_keys_;
  bool has_overflowed_ = false;
};

}  // namespace limn::view
