#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/host/output.h"
#include "symbolize/process/binary_cache.h"

namespace limn::cli {

// A reply holds the answers to several queries in a row. Messages wait here so that they are
// printed in order.
struct Reply {
  struct Note {
    std::string subject;
    std::string message;
  };

  std::string text;
  std::vector<std::string> errors;
  std::vector<Note> notes;
};

// A responder reads a query and writes its answer, which each symbolizing program does its own way.
class Responder {
 public:
  struct Query {
    std::string_view text;
    size_t line_number = 0;      // This is 0 for an argument.
    symbolize::Located located;  // What `prefetch` has found in the only binary.
  };

  // Gets the lines of standard input that arrive first, before any is answered.
  virtual void preview(std::span<const std::string_view> /*lines*/) {}

  // Returns whether an answer may depend on the lines before it, so that one thread must give all.
  virtual bool is_sequential() const { return false; }

  // Appends the answer to `reply`. Any thread may call it.
  virtual void answer(const Query& query, Reply& reply) = 0;

  // Gets a piece of a line that is longer than any query. Unless it is overridden, it throws
  // `Error`.
  virtual void take_overlong(std::string_view piece, Reply& reply);

  // Returns the binary that all queries are about, or null if each names its own.
  virtual symbolize::Session* only_binary() = 0;

  // Returns the cache that holds every binary that has been opened.
  virtual const symbolize::BinaryCache& binaries() const = 0;

 protected:
  ~Responder() = default;
};

// Answers the arguments or, if there are none, each line of standard input. Answers are written in
// order, and before any more input is waited for. Large batches are spread over the cores.
void respond(Responder& responder, std::span<const std::string> arguments, Sink& output);

}  // namespace limn::cli
