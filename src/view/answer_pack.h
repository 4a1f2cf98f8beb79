#pragma once

#include <chrono>
#include <map>

#include "protocol/protocol.h"

namespace limn::view {

// The answers that an exported page carries, up to a size. They come in batches, each of which is
// compressed by itself and goes in whole or not at all. A batch is a line of base64; unpacked, it
// has a line for each answer: the request's key as a JSON string, a tab, and the answer.
class AnswerPack {
 public:
  AnswerPack(query::Session& session, protocol::HintFor hint_for, size_t room)
      : session_(session), options_{.hint_for = hint_for, .wants_links = true}, room_(room) {}

  // Puts the answer and all that it needs into the open batch.
  void add(const protocol::Request& request);

  // Also puts in the answer's extras, and theirs. Returns the answer's leads.
  std::vector<protocol::Request> add_fully(const protocol::Request& request);

  // Returns whether the open batch had room.
  bool close_batch();

  // An origin can go through millions of steps, so after some time they are left out.
  bool is_out_of_time() const;

  // The next ones tell what the pack has, while no batch is open.
  bool has(const protocol::Request& request) const { return extras_.contains(request.key()); }

  // Returns whether it has the answer with its extras, and theirs.
  bool has_fully(const protocol::Request& request) const;

  // Returns whether it has any page of a request, which is given without one.
  bool has_page_of(const protocol::Request& request) const;

  size_t count_of(const std::string& name) const;

  // The pages of steps are in the order that they came.
  const std::vector<protocol::Request>& step_pages() const { return step_pages_; }

  const std::string& text() const { return text_; }
  size_t room() const { return room_; }

 private:
  std::vector<protocol::Link> ask_and_add(const protocol::Request& request);

  query::Session& session_;
  protocol::Options options_;
  size_t room_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::string text_;
  // For the key of each answer that it has, the keys of that answer's extras.
  std::map<std::string, std::vector<std::string>> extras_;
  std::map<std::string, size_t> counts_;
  std::vector<protocol::Request> step_pages_;
  std::string batch_;
  std::vector<protocol::Request> batch_requests_;
};

}  // namespace limn::view
