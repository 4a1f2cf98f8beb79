#pragma once

#include "base/core/sink.h"
#include "protocol/request.h"

// The protocol is named requests with typed answers, and has no transport in it.
// schemas/protocol.schema.json describes each request; the page's types are made from that.
namespace limn::protocol {

// Names a request that a reader of an answer will go on to. Links are for those who must ask ahead
// of the reader, as an export does.
struct Link {
  enum class Kind : uint8_t {
    needed,  // The page cannot show the answer without it.
    extra,   // It is worth having only where the answer itself matters.
    lead,    // It continues the explanation that the answer gives.
  };

  Kind kind = Kind::needed;
  Request request;
};

struct Answer {
  std::optional<Error> error;
  std::string json;  // One object. With an error, `error` is its only member.
  std::vector<Link> links;
  std::vector<std::string> warnings;  // A command would print these beside the answer.
};

class AttachmentSink : public Sink {
 public:
  // Takes bytes of a mapped file that nobody changes, which need not be copied.
  virtual void write_mapped(std::string_view bytes) = 0;

 protected:
  ~AttachmentSink() = default;
};

// Carries the elements of arrays, which would be slow as JSON. An answer refers to them by their
// positions among its attachments.
class Attachments {
 public:
  // `fill` writes exactly `size` bytes, or throws.
  virtual void add(uint64_t size, FunctionRef<void(AttachmentSink&)> fill) = 0;

 protected:
  ~Attachments() = default;
};

// Returns the command or the option that helps with an error; empty if there is none.
using HintFor = std::string_view (*)(ErrorCode code);

struct Options {
  HintFor hint_for = nullptr;
  bool wants_links = false;
  Attachments* attachments = nullptr;  // Without these, an answer that has an array is refused.
  query::Session* other = nullptr;     // What a comparison is with.
  bool may_read_files = false;         // A page may not, since another user may be at it.
};

bool is_request(std::string_view name);

// Any number of threads may call it at once. A `query::Inquiry` can cancel it.
Answer answer(query::Session& session, const Request& request, const Options& options);

// Returns what `ask` does, or the refusal for whatever it throws.
Answer answer_or_refusal(FunctionRef<Answer()> ask, const Options& options);

Answer refusal(const Error& error, const Options& options);

}  // namespace limn::protocol
