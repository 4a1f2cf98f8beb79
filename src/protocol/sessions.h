#pragma once

#include <memory>
#include <mutex>

#include "protocol/protocol.h"

namespace limn::protocol {

// The sessions of a client that may open any file, as the Python package does. The client gives
// each a number. Any number of threads may use this at once.
class Sessions {
 public:
  // Answers the request `open`, or passes any other on to the session that it names. `other` is the
  // number of the session that a comparison is with.
  Answer answer(uint64_t number, std::optional<uint64_t> other, const Request& request,
                Options options);

  // Requests that are running keep the session until they end.
  void close(uint64_t number);

 private:
  Answer open(uint64_t number, const Request& request);
  std::shared_ptr<query::Session> find(uint64_t number);

  std::mutex mutex_;
  std::map<uint64_t, std::shared_ptr<query::Session>> sessions_;
};

}  // namespace limn::protocol
