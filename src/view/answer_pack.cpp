#include "view/answer_pack.h"

#include <zlib.h>

#include <deque>

#include "protocol/json/base64.h"
#include "query/inquiry.h"

namespace limn::view {
namespace {

using protocol::Link;
using protocol::Request;

constexpr std::chrono::seconds longest_time{30};

// Returns zlib's format, which a browser's `DecompressionStream` calls deflate.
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

bool AnswerPack::is_out_of_time() const {
  return std::chrono::steady_clock::now() - start_ > longest_time;
}

std::vector<Link> AnswerPack::ask_and_add(const Request& request) {
  const query::Inquiry inquiry(
      [&](uint64_t /*steps_read*/) { return request.name() != "origin" || !is_out_of_time(); });
  protocol::Answer given = protocol::answer(session_, request, options_);
  const bool was_cancelled = given.error && given.error->code == error_code::cancelled;
  if (!was_cancelled && !has(request)) {
    std::vector<std::string>& extras = extras_[request.key()];
    for (const Link& link : given.links) {
      if (link.kind == Link::Kind::extra) {
        extras.push_back(link.request.key());
      }
    }
    batch_requests_.push_back(request);
    append_json_string(batch_, request.key());
    batch_.append("\t").append(given.json).append("\n");
  }
  return std::move(given.links);
}

void AnswerPack::add(const Request& request) {
  for (std::deque<Request> needed = {request}; !needed.empty(); needed.pop_front()) {
    if (has(needed.front())) {
      continue;
    }
    for (Link& link : ask_and_add(needed.front())) {
      if (link.kind == Link::Kind::needed) {
        needed.push_back(std::move(link.request));
      }
    }
  }
}

// An answer that the pack has is asked for again, since its leads are not kept.
std::vector<Request> AnswerPack::add_fully(const Request& request) {
  std::vector<Request> leads;
  std::deque<Request> wanted = {request};
  for (bool is_first = true; !wanted.empty(); wanted.pop_front(), is_first = false) {
    for (Link& link : ask_and_add(wanted.front())) {
      if (link.kind == Link::Kind::needed) {
        add(link.request);
      } else if (link.kind == Link::Kind::extra) {
        wanted.push_back(std::move(link.request));
      } else if (is_first) {
        leads.push_back(std::move(link.request));
      }
    }
  }
  return leads;
}

bool AnswerPack::close_batch() {
  const std::string line = batch_.empty() ? "" : protocol::as_base64(compressed(batch_)) + '\n';
  const bool fits = text_.size() + line.size() <= room_;
  text_ += fits ? line : "";
  for (const Request& request : batch_requests_) {
    if (!fits) {
      extras_.erase(request.key());
      continue;
    }
    ++counts_[request.name()];
    if (request.name() == "steps") {
      step_pages_.push_back(request);
    }
  }
  batch_.clear();
  batch_requests_.clear();
  return fits;
}

bool AnswerPack::has_fully(const Request& request) const {
  for (std::deque<std::string> wanted = {request.key()}; !wanted.empty(); wanted.pop_front()) {
    const auto found = extras_.find(wanted.front());
    if (found == extras_.end()) {
      return false;
    }
    wanted.insert(wanted.end(), found->second.begin(), found->second.end());
  }
  return true;
}

// A key has its parameters by name, so this holds where `page` is the last, as in `source`.
bool AnswerPack::has_page_of(const Request& request) const {
  const std::string start = request.with("page", "").key();
  const auto found = extras_.lower_bound(start);
  return found != extras_.end() && found->first.starts_with(start);
}

size_t AnswerPack::count_of(const std::string& name) const {
  const auto found = counts_.find(name);
  return found != counts_.end() ? found->second : 0;
}

}  // namespace limn::view
