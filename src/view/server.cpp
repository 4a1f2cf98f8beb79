#include "view/server.h"

#include <mutex>
#include <system_error>

#include "base/installation.h"
#include "base/text.h"
#include "view/http.h"
#include "view/page.h"
#include "view/routes.h"

namespace limn::view {
namespace {

namespace fs = std::filesystem;

// LIMN on a telephone. A steady port keeps links alive from one start to the next.
constexpr uint16_t usual_port = 5466;

constexpr int ok = 200;
constexpr int forbidden = 403;
constexpr int not_found = 404;

// Another name that leads here is a site that wants to read the run. The port may be a tunnel's.
bool is_loopback(std::string_view host) {
  const size_t colon = host.find_last_not_of("0123456789");
  const bool has_port = colon != std::string_view::npos && host[colon] == ':';
  const std::string name = lower_case(has_port ? host.substr(0, colon) : host);
  return name == "127.0.0.1" || name == "localhost" || name == "[::1]";
}

class Site {
 public:
  explicit Site(std::unique_ptr<Subject> subject) : subject_(std::move(subject)) {}

  HttpResponse respond(const HttpRequest& request) {
    constexpr std::string_view api = "/api/";
    if (!is_loopback(request.host)) {
      return {forbidden, "text/plain", "The viewer answers only as localhost or 127.0.0.1.\n"};
    }
    if (request.path.starts_with(api)) {
      return ask(Request(request.path.substr(api.size()), request.parameters));
    }
    const auto file = files_.find(request.path);
    return file != files_.end() ? file->second
                                : HttpResponse{not_found, "text/plain", "There is no such page.\n"};
  }

 private:
  fs::file_time_type manifest_time() const {
    std::error_code error;
    return fs::last_write_time(fs::path(subject_->path()) / rundir::manifest_name, error);
  }

  // If the directory cannot be opened now, what was open stays.
  void reopen_if_changed() {
    const fs::file_time_type time = manifest_time();
    try {
      if (time != opened_time_) {
        subject_ = std::make_unique<Subject>(subject_->path());
        opened_time_ = time;
      }
    } catch (const InputError&) {
      return;
    }
  }

  HttpResponse ask(const Request& request) {
    const std::scoped_lock lock(mutex_);
    if (request.route() == "overview") {
      reopen_if_changed();
    }
    Answer given = answer(*subject_, request);
    // A refusal is an answer too: most tell a pane why it has nothing to show.
    return {given.status == Answer::Status::no_route ? not_found : ok, "application/json",
            std::move(given.json)};
  }

  const std::map<std::string, HttpResponse> files_ = {
      {"/",
       {ok, "text/html; charset=utf-8",
        page_html("<link rel=\"stylesheet\" href=\"page.css\">\n",
                  "<script src=\"page.js\"></script>\n")}},
      {"/page.js", {ok, "text/javascript; charset=utf-8", page_script()}},
      {"/page.css", {ok, "text/css; charset=utf-8", page_style()}},
  };
  std::mutex mutex_;
  std::unique_ptr<Subject> subject_;
  fs::file_time_type opened_time_ = manifest_time();
};

}  // namespace

void serve(std::unique_ptr<Subject> subject, std::optional<uint16_t> port,
           const std::function<void(const std::string& address)>& on_listening) {
  Site site(std::move(subject));
  auto* listen =
      reinterpret_cast<Serve*>(find_in_module("http.so", serve_symbol, "libcpp-httplib-dev"));
  const int error = listen({
      .ports = port ? std::vector<uint16_t>{*port} : std::vector<uint16_t>{usual_port, 0},
      .headers = {{"Content-Security-Policy",
                   "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
                   "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
                  {"Cross-Origin-Resource-Policy", "same-origin"},
                  {"X-Content-Type-Options", "nosniff"},
                  {"Cache-Control", "no-store"}},
      .on_listening =
          [&](uint16_t own) { on_listening("http://127.0.0.1:" + std::to_string(own) + "/"); },
      .respond = [&](const HttpRequest& request) { return site.respond(request); },
  });
  throw InputError("cannot listen on " + (port ? "port " + std::to_string(*port) : "127.0.0.1") +
                   ": " + std::generic_category().message(error) + "; --port chooses another");
}

}  // namespace limn::view
