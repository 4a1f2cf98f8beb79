#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <shared_mutex>

#include "protocol/protocol.h"
#include "view/http.h"

namespace limn::view {

// How the server opens what it shows, at first and after each change.
struct Opener {
  // No earlier session is alive when it is called. It throws `Error`.
  std::function<std::unique_ptr<query::Session>()> open;

  // Returns whether the files that `open` read, and that the session does not know, are unchanged.
  std::function<bool()> is_current;
};

// Answers requests about files that may change. Each opening of them is an edition. The page learns
// its edition from its first answer, and names it in every later request. Such a request is refused
// once the files have changed, so that a page never mixes two runs.
//
// Requests run side by side, and one ends early if its client has gone. Two names are the server's
// own: `edition` only checks the edition, and `progress` tells how far the running requests are.
class Editions {
 public:
  // Throws `Error`.
  Editions(const Opener& opener, protocol::HintFor hint_for);

  HttpResponse ask(const std::string& name, HttpRequest::Parameters parameters);

 private:
  class Running;

  bool is_current();
  uint64_t reopen_if_changed();  // Returns the edition.
  std::string answer(uint64_t edition, const protocol::Request& request,
                     const IsConnected& is_connected);
  std::string describe_progress();

  const Opener& opener_;
  protocol::Options options_;
  std::shared_mutex session_mutex_;          // Requests share it, and reopening has it alone.
  std::unique_ptr<query::Session> session_;  // Null if the changed files could not be opened.
  std::atomic<uint64_t> edition_ = 1;
  std::mutex reopening_mutex_;
  std::mutex running_mutex_;
  std::list<const Running*> running_;
};

}  // namespace limn::view
