#include "protocol/sessions.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/json/writer.h"
#include "rundir/hash.h"

namespace limn::protocol {
namespace {

enum class SessionKind : uint8_t { run, summary, prints, binary, process };

query::AddressLookup::Source address_source_of(const Request& request, SessionKind kind) {
  query::AddressLookup::Source source{.path = request.text("path"),
                                      .is_process_map = kind == SessionKind::process,
                                      .root = request.text_or_empty("sysroot")};
  if (request.has("load_address")) {
    source.load_address = request.number("load_address");
  }
  symbolize::Session::Options& options = source.options.session;
  options.debug_folders = request.texts("debug_dir");
  options.package_path = request.text_or_empty("dwp");
  options.arch = request.text_or_empty("arch");
  options.choice.gpu_arch = request.text_or_empty("gpu");
  options.choice.is_host_only = request.flag("host");
  if (options.choice.is_host_only && !options.choice.gpu_arch.empty()) {
    throw Error(error_code::wrong_usage, "host and gpu exclude each other");
  }
  return source;
}

// What the session is for is read at once, so that later changes to its files do not reach it.
std::shared_ptr<query::Session> open_session(const Request& request, SessionKind kind) {
  if (kind == SessionKind::binary || kind == SessionKind::process) {
    return std::make_shared<query::Session>(address_source_of(request, kind));
  }
  if (kind == SessionKind::prints) {
    auto session = std::make_shared<query::Session>(request.texts("path"));
    session->prints();
    return session;
  }
  auto session = std::make_shared<query::Session>(request.text("path"));
  if (kind == SessionKind::run) {
    session->directory();
  } else {
    session->summary();
  }
  return session;
}

// Returns a text that changes with the contents of what the session has opened.
std::string identify(query::Session& session, std::span<const std::string> paths) {
  if (std::error_code error; std::filesystem::is_directory(session.path(), error)) {
    return rundir::hash_text(rundir::manifest_json(session.directory().manifest()));
  }
  std::string stamps;
  for (const std::string& path : paths) {
    const system::FileStamp stamp = system::stamp_of(path.c_str());
    stamps += fmt::format("{} {};", stamp.size, stamp.modified);
  }
  return rundir::hash_text(stamps);
}

}  // namespace

Answer Sessions::open(uint64_t number, const Request& request) {
  using enum SessionKind;
  const auto kind = request.choice<SessionKind>("kind", {{"run", run},
                                                         {"summary", summary},
                                                         {"prints", prints},
                                                         {"binary", binary},
                                                         {"process", process}});
  const std::shared_ptr<query::Session> session = open_session(request, kind);
  Answer given;
  JsonWriter json(given.json, JsonStyle::compact);
  json.begin_object().key("identity").string(identify(*session, request.texts("path")));
  if (kind == run) {
    const rundir::Directory& directory = session->directory();
    json.key("run").begin_object().key("width").number(directory.grid().width());
    json.key("height").number(directory.grid().settings().height);
    json.key("is_imported").boolean(directory.manifest().is_imported);
    json.key("has_report").boolean(directory.has_run());
    json.key("has_trace").boolean(directory.manifest().has(rundir::trace_name)).end_object();
  } else if (kind == summary) {
    given.warnings = session->summary().warnings();
  }
  json.end_object();
  const std::scoped_lock lock(mutex_);
  sessions_[number] = session;
  return given;
}

std::shared_ptr<query::Session> Sessions::find(uint64_t number) {
  const std::scoped_lock lock(mutex_);
  const auto found = sessions_.find(number);
  if (found == sessions_.end()) {
    throw Error(error_code::wrong_usage, fmt::format("session {} is not open", number));
  }
  return found->second;
}

Answer Sessions::answer(uint64_t number, std::optional<uint64_t> other, const Request& request,
                        Options options) {
  const auto ask = [&] {
    if (request.name() == "open") {
      return open(number, request);
    }
    const std::shared_ptr<query::Session> second = other ? find(*other) : nullptr;
    options.other = second.get();
    return protocol::answer(*find(number), request, options);
  };
  return answer_or_refusal(ask, options);
}

// A large session takes a while to free, so that happens after the lock is given back.
void Sessions::close(uint64_t number) {
  decltype(sessions_)::node_type closed;
  const std::scoped_lock lock(mutex_);
  closed = sessions_.extract(number);
}

}  // namespace limn::protocol
