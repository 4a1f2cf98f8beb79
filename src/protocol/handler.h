#pragma once

#include "base/json/writer.h"
#include "protocol/protocol.h"

// What the files in requests/ have in common.
namespace limn::protocol {

// Long lists come in pages of these sizes, which a client learns from the overview.
constexpr size_t code_page_size = 128;
constexpr size_t text_page_size = 256;
constexpr size_t step_page_size = 32;
constexpr size_t print_page_size = 100;
constexpr size_t function_page_size = 256;
constexpr size_t part_page_size = 50;
constexpr size_t write_page_size = 200;
constexpr size_t activity_page_size = 16;
constexpr size_t hottest_row_count = 20;  // The page asks for so many rows of a profile.
constexpr size_t table_page_rows = 32;
constexpr size_t table_page_columns = 16;

// An answer that is being written.
class Reply {
 public:
  Reply(Answer& answer, const Options& options)
      : answer_(answer), options_(options), json_(answer.json, JsonStyle::compact) {}

  JsonWriter& json() { return json_; }

  // Writes an error as an object, or null.
  void write_error(std::string_view key, const std::optional<Error>& error);

  // A handler skips the work of finding links where nobody wants them.
  bool wants_links() const { return options_.wants_links; }
  void link(Request request, Link::Kind kind = Link::Kind::needed);

  void warn(std::span<const std::string> warnings);

  // Sends an attachment, and returns its position.
  uint64_t attach(uint64_t size, FunctionRef<void(AttachmentSink&)> fill);

  // Returns the session that a comparison is with.
  query::Session& other() const;

  // Throws `Error` unless the request may name a file.
  void check_may_read_files() const;

 private:
  Answer& answer_;
  const Options& options_;
  JsonWriter json_;
  uint64_t attachment_count_ = 0;
};

struct Handler {
  std::string_view name;
  std::vector<std::string> parameters;
  // Writes the members of the answer's object, or throws `Error`.
  void (*answer)(query::Session& session, const Request& request, Reply& reply);
};

// Each file in requests/ has one of these lists.
std::vector<Handler> run_handlers();
std::vector<Handler> code_handlers();
std::vector<Handler> step_handlers();
std::vector<Handler> origin_handlers();
std::vector<Handler> timeline_handlers();
std::vector<Handler> value_handlers();
std::vector<Handler> activity_handlers();
std::vector<Handler> table_handlers();
std::vector<Handler> print_handlers();
std::vector<Handler> record_handlers();
std::vector<Handler> memory_handlers();
std::vector<Handler> address_handlers();
std::vector<Handler> summary_handlers();

// Returns the requests for the pages of both layouts that show some instructions of a kernel.
std::vector<Request> request_code(query::Session& session, size_t kernel, Range instructions);

// Returns the level at which one window of the `activity` request holds the whole run.
uint64_t top_activity_level(const query::Run& run);

}  // namespace limn::protocol
