#include "launch/supervisor.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

#include "base/host/error.h"
#include "base/host/interruption.h"
#include "base/host/text.h"
#include "launch/compiled/runtime.h"
#include "print/pool.h"

namespace limn::launch {
namespace {

using Clock = std::chrono::steady_clock;

// The engine stops by itself when it is asked to, and so tells the very line. Compiled code does
// not.
constexpr std::chrono::seconds time_to_stop(2);

print::CoreNames names_for(const LoadedKernel& loaded) {
  using enum print::CoreNames::Programs;
  const CompiledKernel& kernel = loaded.compiled;
  if (loaded.ttir) {
    return {.programs = alone};
  }
  if (kernel.whole != nullptr || kernel.cores_of_a_program() == 2) {
    return {.programs = kernel.whole != nullptr ? unsplit : on_both};
  }
  return {.programs = kernel.cube != nullptr ? on_cube : on_vector};
}

print::Pool make_pool(uint64_t cores, size_t print_bytes) {
  const auto allocate = [](size_t size) {
    const auto memory = std::make_shared<SharedMemory>(size);
    return std::shared_ptr<void>(memory, memory->bytes().data());
  };
  try {
    return {cores, print_bytes, PrintBuffers::default_pool_size, allocate};
  } catch (const std::invalid_argument& error) {
    throw Error(error.what());
  }
}

// The child sends its report through a pipe: the failure, which may be empty, and each warning,
// with a NUL after each. Where it is stands in shared memory, which outlasts a crash.
class Supervisor final : Witness {
 public:
  Supervisor(const LoadedKernel& loaded, const LaunchSettings& settings)
      : settings_(settings),
        can_stop_(loaded.ttir.has_value()),
        kernel_(loaded.ttir ? *loaded.ttir : as_engine_kernel(loaded.compiled, *this)),
        progress_(*new(shared_.bytes().data()) Progress()) {}

  // Returns the failure and then the warnings.
  std::vector<std::string> run(const Arguments& arguments, limn_print_buffer* prints) {
    engine::Job job{
        .kernel = &kernel_, .grid = settings_.grid, .checks = settings_.checks, .prints = prints};
    arguments.add_to(job);
    const pid_t child = pipe(pipe_.data()) == 0 ? fork() : -1;
    if (child < 0) {
      throw Error("cannot start the kernel: " + std::generic_category().message(errno));
    }
    if (child == 0) {
      run_as_child(job);
    }
    close(pipe_[1]);
    const std::string report = read_report(child);
    close(pipe_[0]);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (!progress_.has_reported) {
      return {describe({.site = progress_.site,
                        .program = progress_.program,
                        .text = describe_cause(status) + ", at or after this line"})};
    }
    std::vector<std::string> texts;
    for (size_t at = 0; at < report.size(); at += texts.back().size() + 1) {
      texts.emplace_back(&report[at]);
    }
    return texts;
  }

 private:
  struct Progress {
    std::atomic<bool> is_cancelled = false;
    bool has_reported = false;
    uint32_t program = 0;
    engine::Site site = 0;
  };

  std::string describe(const engine::Finding& finding) const {
    return engine::describe_finding(finding, kernel_.name, kernel_.places, settings_.grid);
  }

  [[noreturn]] void run_as_child(const engine::Job& job) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGFPE, SIG_DFL);
    try {
      end(engine::run_job(job, progress_.is_cancelled));
    } catch (const std::exception& error) {
      end({.failure = {
               {.site = progress_.site,
                .program = progress_.program,
                .text = fmt::format("needs more than the system gives ({})", error.what())}}});
    }
  }

  void note_place(uint32_t program, engine::Site site) override {
    progress_.program = program;
    progress_.site = site;
  }

  [[noreturn]] void end(const engine::Outcome& outcome) override {
    if (outcome.was_cancelled) {
      note_place(outcome.failure->program, outcome.failure->site);
      _exit(0);
    }
    std::string report = (outcome.failure ? describe(*outcome.failure) : "") + '\0';
    for (const engine::Finding& warning : outcome.warnings) {
      report += describe(warning) + '\0';
    }
    FILE* parent = fdopen(pipe_[1], "w");
    progress_.has_reported = parent != nullptr &&
                             std::fwrite(report.data(), report.size(), 1, parent) == 1 &&
                             std::fflush(parent) == 0;
    _exit(0);
  }

  std::string find_reason_to_stop(Clock::time_point start) const {
    const auto limit = settings_.time_limit;
    if (limit.count() != 0 && Clock::now() - start > limit) {
      const Element seconds{ElementType::f64, std::bit_cast<uint64_t>(limit.count())};
      return "passed the time limit of " + seconds.to_string() + " s";
    }
    return Interruption::is_requested() ? "was interrupted" : "";
  }

  // The pipe closes when the child ends.
  std::string read_report(pid_t child) {
    constexpr int milliseconds_between_looks = 20;
    const Clock::time_point start = Clock::now();
    Clock::time_point deadline = Clock::time_point::max();
    std::string report;
    std::array<char, 4096> piece{};
    for (pollfd watched{.fd = pipe_[0], .events = POLLIN};;) {
      if (poll(&watched, 1, milliseconds_between_looks) > 0) {
        const ssize_t size = read(pipe_[0], piece.data(), piece.size());
        if (size == 0) {
          return report;
        }
        report.append(piece.data(), std::max<ssize_t>(size, 0));
      } else if (std::string why = find_reason_to_stop(start);
                 why_stopped_.empty() && !why.empty()) {
        why_stopped_ = std::move(why);
        progress_.is_cancelled = can_stop_;
        deadline = Clock::now() + (can_stop_ ? time_to_stop : Clock::duration());
      }
      if (Clock::now() >= deadline) {
        kill(child, SIGKILL);
      }
    }
  }

  std::string describe_cause(int status) const {
    if (!why_stopped_.empty()) {
      return why_stopped_;
    }
    if (!WIFSIGNALED(status)) {
      return fmt::format("ended with the exit code {}", WEXITSTATUS(status));
    }
    return WTERMSIG(status) == SIGFPE ? "crashed: an integer division that overflows"
                                      : std::string("crashed: ") + strsignal(WTERMSIG(status));
  }

  const LaunchSettings& settings_;
  bool can_stop_;
  engine::Kernel kernel_;
  SharedMemory shared_{sizeof(Progress)};
  Progress& progress_;
  std::array<int, 2> pipe_{};
  std::string why_stopped_;
};

}  // namespace

LaunchResult supervise(const LoadedKernel& kernel, const Arguments& arguments,
                       const LaunchSettings& settings) {
  const print::Pool pool = make_pool(
      uint64_t{engine::program_count(settings.grid)} * kernel.compiled.cores_of_a_program(),
      settings.print_bytes);
  const bool needs_pool = !kernel.ttir || (settings.prints && kernel.ttir->has_prints);
  const std::vector<std::string> texts =
      Supervisor(kernel, settings).run(arguments, needs_pool ? pool.head() : nullptr);
  LaunchResult result{.snapshot = pool.snapshot(), .warnings = {texts.begin() + 1, texts.end()}};
  result.snapshot.names = names_for(kernel);
  result.snapshot.ending = texts[0];
  return result;
}

}  // namespace limn::launch
