#include "base/host/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <system_error>

#include "base/host/output.h"
#include "base/host/text.h"

namespace limn {
namespace {

// A file that is only in memory, so nothing is left behind and no pipe can fill.
class MemoryFile {
 public:
  MemoryFile() : descriptor_(memfd_create("limn", MFD_CLOEXEC)) {}
  ~MemoryFile() { close(descriptor_); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  int descriptor() const { return descriptor_; }

  std::string read() const {
    std::string text;
    std::array<char, 65536> piece{};
    ssize_t count = 0;
    while ((count = pread(descriptor_, piece.data(), piece.size(),
                          static_cast<off_t>(text.size()))) > 0) {
      text.append(piece.data(), count);
    }
    return text;
  }

 private:
  int descriptor_;
};

std::vector<char*> point_to(std::vector<std::string>& words) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) {
    arguments.push_back(word.data());
  }
  arguments.push_back(nullptr);
  return arguments;
}

}  // namespace

std::expected<Finished, std::string> run_process(std::vector<std::string> words,
                                                 const std::string& folder, Bytes contents) {
  const MemoryFile input;
  const MemoryFile output;
  const MemoryFile errors;
  if (!write_all(input.descriptor(), as_text(contents))) {
    return std::unexpected(words[0] + ": " + std::generic_category().message(errno));
  }

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.descriptor(), STDERR_FILENO);
  if (!folder.empty()) {
#if __GLIBC_PREREQ(2, 29)
    posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
#else
    words.insert(words.begin(), {"/bin/sh", "-c", R"(CDPATH= cd -P -- "$0" && exec "$@")", folder});
#endif
  }
  const std::vector<char*> arguments = point_to(words);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    return std::unexpected(words[0] + (error == ENOENT
                                           ? " is not on PATH"
                                           : ": " + std::generic_category().message(error)));
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return Finished{.has_succeeded = status == 0, .output = output.read(), .errors = errors.read()};
}

std::expected<std::string, std::string> run_on_bytes(std::vector<std::string> words,
                                                     Bytes contents) {
  words.emplace_back("/dev/stdin");
  const auto finished = run_process(words, "", contents);
  if (!finished) {
    return std::unexpected(finished.error());
  }
  if (!finished->has_succeeded) {
    std::string_view rest = trimmed(finished->errors);
    return std::unexpected(words[0] + " failed: " + std::string(take_line(rest)));
  }
  return finished->output;
}

bool start_process(std::vector<std::string> words) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&actions, descriptor, "/dev/null", O_RDWR, 0);
  }
  // The action that closes them all at once is only in glibc 2.34 and later.
  std::error_code unlisted;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", unlisted)) {
    if (const int descriptor = std::stoi(entry.path().filename()); descriptor > STDERR_FILENO) {
      posix_spawn_file_actions_addclose(&actions, descriptor);
    }
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  const std::vector<char*> arguments = point_to(words);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error == 0;
}

std::string become_process(std::vector<std::string> words) {
  execvp(words[0].c_str(), point_to(words).data());
  return words[0] + ": " + std::generic_category().message(errno);
}

}  // namespace limn
