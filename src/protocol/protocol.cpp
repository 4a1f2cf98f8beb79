#include "protocol/protocol.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/host/array_text.h"
#include "protocol/handler.h"

namespace limn::protocol {
namespace {

const std::map<std::string_view, Handler>& handlers();

void answer_requests(query::Session& /*session*/, const Request& /*request*/, Reply& reply) {
  JsonWriter& json = reply.json().key("requests").begin_object();
  for (const auto& [name, handler] : handlers()) {
    write_strings(json.key(name), handler.parameters);
  }
  json.end_object();
}

const std::map<std::string_view, Handler>& handlers() {
  static const auto all = [] {
    std::map<std::string_view, Handler> by_name = {{"requests", {"requests", {}, answer_requests}}};
    for (const auto list :
         {run_handlers, code_handlers, step_handlers, timeline_handlers, origin_handlers,
          value_handlers, activity_handlers, table_handlers, print_handlers, record_handlers,
          memory_handlers, address_handlers, summary_handlers}) {
      for (const Handler& handler : list()) {
        by_name.emplace(handler.name, handler);
      }
    }
    return by_name;
  }();
  return all;
}

const Handler& handler_of(const Request& request) {
  const auto found = handlers().find(request.name());
  if (found == handlers().end()) {
    throw Error(error_code::no_such_request,
                fmt::format("there is no request '{}'", request.name()));
  }
  for (const auto& [name, text] : request.parameters()) {
    if (std::ranges::count(found->second.parameters, name) == 0) {
      throw Error(error_code::wrong_usage,
                  fmt::format("the request '{}' has no parameter '{}'", request.name(), name));
    }
  }
  return found->second;
}

}  // namespace

void Reply::write_error(std::string_view key, const std::optional<Error>& error) {
  json_.key(key);
  if (!error) {
    json_.null();
    return;
  }
  json_.begin_object().key("code").string(error->code.name);
  json_.key("file").string_or_null(error->place.file).key("line").number(error->place.line);
  json_.key("message").string(error->message).key("hint");
  json_.string_or_null(options_.hint_for != nullptr ? options_.hint_for(error->code) : "");
  json_.end_object();
}

void Reply::link(Request request, Link::Kind kind) {
  if (wants_links()) {
    answer_.links.push_back({.kind = kind, .request = std::move(request)});
  }
}

void Reply::warn(std::span<const std::string> warnings) {
  answer_.warnings.insert(answer_.warnings.end(), warnings.begin(), warnings.end());
}

uint64_t Reply::attach(uint64_t size, FunctionRef<void(AttachmentSink&)> fill) {
  if (options_.attachments == nullptr) {
    throw Error(error_code::wrong_usage,
                "the answer has arrays, which this connection cannot carry");
  }
  options_.attachments->add(size, fill);
  return attachment_count_++;
}

void Reply::check_may_read_files() const {
  if (!options_.may_read_files) {
    throw Error(error_code::wrong_usage, "this request reads a file, which is not allowed here");
  }
}

query::Session& Reply::other() const {
  if (options_.other == nullptr) {
    throw Error(error_code::wrong_usage, "there is nothing to compare with");
  }
  return *options_.other;
}

bool is_request(std::string_view name) {
  return handlers().contains(name);
}

Answer answer(query::Session& session, const Request& request, const Options& options) {
  const auto ask = [&] {
    Answer given;
    Reply reply(given, options);
    reply.json().begin_object();
    handler_of(request).answer(session, request, reply);
    reply.json().end_object();
    return given;
  };
  return answer_or_refusal(ask, options);
}

Answer answer_or_refusal(FunctionRef<Answer()> ask, const Options& options) {
  try {
    return ask();
  } catch (const Error& error) {
    return refusal(error, options);
  } catch (const std::bad_alloc&) {
    return refusal(Error(error_code::out_of_memory, "the answer does not fit in memory"), options);
  } catch (const std::exception& error) {
    return refusal(Error(fmt::format("internal error: {}", error.what())), options);
  }
}

Answer refusal(const Error& error, const Options& options) {
  Answer refused{.error = error};
  Reply reply(refused, options);
  reply.json().begin_object();
  reply.write_error("error", error);
  reply.json().end_object();
  return refused;
}

}  // namespace limn::protocol
