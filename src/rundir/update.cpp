#include "rundir/update.h"

#include <fmt/format.h>

#include "base/host/error.h"
#include "base/host/output.h"
#include "rundir/commit.h"
#include "rundir/hash.h"

namespace limn::rundir {
namespace {

namespace fs = std::filesystem;

bool has_users_files(const fs::path& folder) {
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (!entry.path().filename().native().starts_with(private_prefix)) {
      return true;
    }
  }
  return false;
}

// Returns nothing for a folder that is new or empty. Throws for any other that is not Limn's.
std::optional<Manifest> load_earlier(const std::string& path) {
  if (has_users_files(path) && !has_manifest(path)) {
    throw Error(path, "has files that Limn did not write; name a new or an empty folder");
  }
  try {
    return has_manifest(path) ? std::optional(load_manifest(path)) : std::nullopt;
  } catch (const Error& error) {
    throw Error(
        error.place,
        fmt::format(
            "{}; Limn cannot tell which files are its own, so remove the folder or name another",
            error.cause()));
  }
}

// This comes before the lock, which must not be put into a folder that is not Limn's.
std::string check_target(const std::string& path, Update::Target target) {
  std::error_code error;
  if (target == Update::Target::existing) {
    load_manifest(path);
  } else if (fs::exists(path, error) && !fs::is_directory(path, error)) {
    throw Error(path, "is a file, so it cannot be the run directory");
  } else {
    load_earlier(path);
  }
  return path;
}

fs::path staging_in(const fs::path& directory) {
  std::error_code error;
  return fs::absolute(directory / staging_name, error);
}

}  // namespace

Update::Update(const std::string& path, Target target, const std::function<void()>& on_wait)
    : path_(check_target(path, target)), staging_(staging_in(path_)), lock_(path_, on_wait) {
  finish_commit(path_);
  earlier_ = target == Target::existing ? load_manifest(path) : load_earlier(path);
  std::error_code error;
  fs::remove_all(staging_, error);
  check_written(staging_, error);
  fs::create_directory(staging_, error);
  check_written(path_, error);
}

Update::~Update() {
  std::error_code error;
  fs::remove_all(staging_, error);
}

void Update::check_free(std::string_view name) const {
  check_not_users(path_, earlier_, name);
}

void Update::make_folder(std::string_view name) const {
  std::error_code error;
  fs::create_directory(staging_ / name, error);
  check_written(path_of(name), error);
}

void Update::add(std::string_view name, Writer writer, Manifest& manifest) const {
  const std::string hash = hash_file(staging_ / name);
  if (hash.empty()) {
    refuse_writing(path_of(name));
  }
  manifest.files[std::string(name)] = {.writer = writer, .hash = hash};
}

void Update::write(std::string_view name, Writer writer, Manifest& manifest,
                   const std::function<void(Sink&)>& fill) const {
  Output output(staging_ / name);
  const std::string hash = hash_written(output, fill);
  output.commit();
  manifest.files[std::string(name)] = {.writer = writer, .hash = hash};
}

void Update::stage(const Manifest& manifest) const {
  Output output(staging_ / manifest_name);
  output.write(manifest_json(manifest));
  output.commit();
}

Directory Update::staged() const {
  return {path_, Snapshot::take(path_, staging_name)};
}

void Update::commit(const Manifest& manifest) {
  stage(manifest);
  commit_staging(path_, earlier_, manifest);
  earlier_ = manifest;
  make_folder("");
}

}  // namespace limn::rundir
