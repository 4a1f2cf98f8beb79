#include "symbolize/session.h"

#include "object/packed_file.h"
#include "symbolize/index/opening.h"

namespace limn::symbolize {
namespace {

std::vector<std::string_view> list_debug_folders(const Session::Options& options) {
  std::vector<std::string_view> folders(options.debug_folders.begin(), options.debug_folders.end());
  if (options.searches_system_folder) {
    folders.push_back(object::system_debug_folder);
  }
  return folders;
}

}  // namespace

void Session::Reports::report(Severity severity, std::string_view file, std::string_view message) {
  const std::scoped_lock lock(mutex_);
  if (options_.on_report) {
    options_.on_report(severity, std::string(file).append(": ").append(message));
  }
  has_any_ = true;
  if (severity == Severity::error) {
    has_error_ = true;
  }
}

Session::Session(std::string path, Options options)
    : path_(std::move(path)),
      options_(std::move(options)),
      debug_folders_(list_debug_folders(options_)),
      reports_(options_),
      environment_{.arena = arena_,
                   .reporter = reports_,
                   .decompressors = options_.decompressors,
                   .debug_folders = debug_folders_,
                   .fetcher = options_.fetcher} {}

Expected<const Module*> Session::open_module() {
  const Module::Options options{.cxx_demangler = options_.cxx_demangler,
                                .package_path = options_.package_path};
  const object::SliceChoice slice{.arch = options_.arch};
  const Expected<object::ObjectFile*> program =
      options_.contents ? object::read_object(arena_, *options_.contents, path_, slice)
                        : object::open_packed_object(environment_, path_, slice);
  if (program) {
    return options_.takes_index ? index::open_with_any(environment_, **program, options)
                                : Module::open(environment_, **program, options);
  }
  if (options_.takes_index && program.error().code == error_code::is_index) {
    const Expected<Bytes> bytes = arena_.map_file(path_.c_str());
    return index::open_alone(environment_, bytes.value_or(Bytes()), path_, options);
  }
  return std::unexpected(program.error());
}

std::expected<std::unique_ptr<Session>, Error> Session::open(const std::string& path,
                                                             Options options) {
  std::unique_ptr<Session> session(new Session(path, std::move(options)));
  const Expected<const Module*> module = session->open_module();
  if (!module) {
    return std::unexpected(error_in(path, module.error()));
  }
  session->module_ = *module;
  session->gpu_code_.emplace(**module, session->options_.cxx_demangler);
  session->variables_.emplace(**module);
  session->folded_.emplace(**module);
  if (const auto possible = session->gpu_code_->check(session->choice()); !possible) {
    return std::unexpected(Error(path, possible.error()));
  }
  return session;
}

void Session::read_ahead(ReadAhead::Extent extent) {
  if (module_->source() == nullptr && (!extent_ || *extent_ < extent)) {
    extent_ = extent;
    read_ahead_.emplace(*module_, extent);
  }
}

void Session::check_sound() const {
  if (reports_.has_error()) {
    throw Error(error_code::already_reported, path_, "the file is corrupt");
  }
  if (arena_.exhausted()) {
    throw error_in(path_, out_of_memory().error());
  }
}

void Session::check_not_overwritten() const {
  if (const std::string_view file = arena_.find_overwritten_file(); !file.empty()) {
    throw Error(std::string(file), "was overwritten while it was being read");
  }
}

}  // namespace limn::symbolize
