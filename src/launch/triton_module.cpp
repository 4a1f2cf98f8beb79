// The module that the Python package loads, to run Triton's kernels on tensors where they lie. Its
// functions are C's, and no exception passes them. python/limn_triton/_engine.py is the other side.

#include <future>
#include <mutex>

#include "base/host/array_text.h"
#include "base/host/error.h"
#include "base/host/output.h"
#include "base/host/string_sink.h"
#include "base/host/text.h"
#include "base/json/writer.h"
#include "launch/engine/floats.h"
#include "launch/engine/schedule.h"
#include "print/dump.h"
#include "print/pool.h"
#include "print/record_text.h"

namespace limn::engine {
namespace {

// A launch's programs share this room for prints. Its pages cost nothing until they are used.
constexpr size_t print_pool_bytes = size_t{256} << 20;

// The buffers of all launches, if they are to be saved.
struct KeptPrints {
  std::mutex mutex;
  std::vector<print::BufferImage> buffers;
};

KeptPrints& kept_prints() {
  static KeptPrints kept;
  return kept;
}

// Runs `work`, which writes the members of an object, and returns that or an error's.
std::string report_of(const std::function<void(JsonWriter&)>& work) {
  std::string text;
  Error error;
  try {
    JsonWriter json(text);
    work(json.begin_object());
    json.end_object();
    return text;
  } catch (const Error& thrown) {
    error = thrown;
  } catch (const std::bad_alloc&) {
    error = {error_code::out_of_memory, "the launch does not fit in memory"};
  } catch (const std::exception& thrown) {
    error = Error(thrown.what());
  }
  text.clear();
  JsonWriter json(text);
  json.begin_object().key("error").begin_object().key("code").string(error.code.name);
  json.key("file").string_or_null(error.place.file).key("line").number(error.place.line);
  json.key("message").string(error.message).key("hint").null().end_object().end_object();
  return text;
}

struct KernelWithReport {
  Kernel kernel;
  std::string report;
};

Kernel compile_or_fail(std::string_view text) {
  try {
    return compile_kernel(text, "the kernel's IR", "");
  } catch (const Error& error) {
    const Place place{error.place.file, static_cast<uint32_t>(error.place.line)};
    Error failure(error_code::kernel_failed, at_place(place, error.cause()));
    failure.place = error.place;
    throw Error(std::move(failure));
  }
}

// Python passes a launch as a row of numbers.
class Words {
 public:
  explicit Words(std::span<const uint64_t> words) : rest_(words) {}

  bool empty() const { return rest_.empty(); }

  uint64_t take() {
    if (rest_.empty()) {
      throw Error(error_code::wrong_usage, "the kernel has more parameters than it was given");
    }
    return std::exchange(rest_, rest_.subspan(1))[0];
  }

  // Its words are the start, the allocation, the element's size, two flags, the rank, and each
  // axis's length and stride.
  Tensor take_tensor(std::string name) {
    Tensor tensor{.name = std::move(name),
                  .start = take(),
                  .allocation = {take(), take()},
                  .element_size = take(),
                  .is_read_only = take() != 0,
                  .may_have_poison = take() != 0};
    for (uint64_t rank = take(); rank > 0; --rank) {
      tensor.shape.push_back(take());
      tensor.strides.push_back(static_cast<int64_t>(take()));
    }
    return tensor;
  }

 private:
  std::span<const uint64_t> rest_;
};

// The words are the grid, each argument, and the allocations. A float comes as a double.
void read_job(Words words, Job& job) {
  uint64_t count = 1;
  for (uint32_t& length : job.grid) {
    const uint64_t given = words.take();
    count = saturated_product(count, given);
    length = given;
  }
  if (count > max_program_count) {
    throw Error(error_code::wrong_usage, "a grid may have 0 to 2,147,483,647 programs");
  }
  for (const Kernel::Parameter& parameter : job.kernel->parameters) {
    const Scalar scalar = parameter.type.scalar;
    if (scalar == Scalar::pointer) {
      job.arguments.push_back(job.tensors.add(words.take_tensor(parameter.name)));
    } else {
      const uint64_t bits = words.take();
      job.arguments.push_back(is_float(scalar) ? encode_float(scalar, std::bit_cast<double>(bits))
                                               : bits);
    }
  }
  std::vector<Tensor> allocations;
  while (!words.empty()) {
    allocations.push_back(words.take_tensor(""));
  }
  job.tensors.add_allocations(std::move(allocations));
}

void write_finding(JsonWriter& json, const Job& job, const Finding& finding) {
  const Place& place = job.kernel->places[finding.site];
  json.begin_object().key("check").string(finding.check);
  json.key("file").string(place.file).key("line").number(place.line);
  write_numbers(json.key("program"), program_id_of(finding.program, job.grid));
  json.key("message").string(
      describe_finding(finding, job.kernel->name, job.kernel->places, job.grid));
  json.end_object();
}

void write_prints(JsonWriter& json, const print::Pool& pool, bool keeps_prints) {
  if (keeps_prints) {
    const std::scoped_lock lock(kept_prints().mutex);
    std::ranges::move(pool.snapshot().buffers, std::back_inserter(kept_prints().buffers));
  }
  const auto decoded = print::decode(pool.snapshot());
  StringSink text;
  print::write_text(decoded->records, {.fold = true}, text,
                    {.programs = print::CoreNames::Programs::alone});
  write_strings(json.key("prints").string(text.text).key("print_warnings"), decoded->warnings);
}

// The text lasts until the thread's next call.
const char* brief_report_of(const std::function<void(JsonWriter&)>& work) {
  thread_local std::string report;
  report = report_of(work);
  return report.c_str();
}

// It runs on a thread of its own, so that Python can handle its signals meanwhile.
class RunningLaunch {
 public:
  RunningLaunch(const Kernel& kernel, std::vector<uint64_t> words, std::string checks,
                bool keeps_prints)
      : kernel_(kernel),
        words_(std::move(words)),
        checks_(std::move(checks)),
        keeps_prints_(keeps_prints),
        report_(std::async([this] { return report_of([this](JsonWriter& json) { run(json); }); })) {
  }

  void cancel() { is_cancelled_ = true; }

  const char* wait(std::chrono::milliseconds time) {
    return report_.wait_for(time) != std::future_status::timeout ? report_.get().c_str() : nullptr;
  }

 private:
  void run(JsonWriter& json) {
    Job job{.kernel = &kernel_, .checks = Checks::parse(checks_)};
    read_job(Words(words_), job);
    const size_t count = program_count(job.grid);
    std::optional<print::Pool> pool;
    if (kernel_.has_prints && count != 0) {
      const size_t buffers = std::min(count, PrintBuffers::default_pool_size);
      job.prints = pool.emplace(count, print_pool_bytes / buffers, buffers, nullptr).head();
    }
    const Outcome outcome = run_job(job, is_cancelled_);
    if (outcome.failure) {
      write_finding(json.key("failure"), job, *outcome.failure);
    }
    json.key("warnings").begin_array();
    for (const Finding& warning : outcome.warnings) {
      write_finding(json, job, warning);
    }
    json.end_array();
    if (pool) {
      write_prints(json, *pool, keeps_prints_);
    }
  }

  const Kernel& kernel_;
  std::vector<uint64_t> words_;
  std::string checks_;
  bool keeps_prints_;
  std::atomic<bool> is_cancelled_ = false;
  std::shared_future<std::string> report_;  // It is last, so the thread ends before the rest goes.
};

}  // namespace
}  // namespace limn::engine

#pragma GCC visibility push(default)
extern "C" {

using limn::engine::KernelWithReport;
using limn::engine::RunningLaunch;

const char* limn_checks_report(const char* text) noexcept {
  return limn::engine::brief_report_of([&](limn::JsonWriter& json) {
    json.key("uninitialised").boolean(limn::engine::Checks::parse(text).uninitialised);
  });
}

const char* limn_prints_save(const char* path) noexcept {
  return limn::engine::brief_report_of([&](limn::JsonWriter& /*json*/) {
    const std::scoped_lock lock(limn::engine::kept_prints().mutex);
    limn::Output dump(path);
    limn::print::write_dump(limn::engine::kept_prints().buffers, "", dump);
    dump.commit();
  });
}

// `names` has a line for each parameter.
void* limn_kernel_load(const char* text, const char* names) noexcept {
  auto* loaded = std::make_unique<KernelWithReport>().release();
  loaded->report = limn::engine::report_of([&](limn::JsonWriter& json) {
    loaded->kernel = limn::engine::compile_or_fail(text);
    std::string_view rest = names;
    if (std::cmp_not_equal(std::ranges::count(rest, '\n'), loaded->kernel.parameters.size())) {
      throw limn::Error("this version of Triton passes the kernel's arguments in an unknown way");
    }
    for (limn::engine::Kernel::Parameter& parameter : loaded->kernel.parameters) {
      parameter.name = limn::take_line(rest);
    }
    write_strings(json.key("warnings"), loaded->kernel.warnings);
    json.key("follows_addresses").boolean(loaded->kernel.follows_addresses);
  });
  return loaded;
}

const char* limn_kernel_report(const void* kernel) noexcept {
  return static_cast<const KernelWithReport*>(kernel)->report.c_str();
}

void limn_kernel_free(void* kernel) noexcept {
  delete static_cast<KernelWithReport*>(kernel);
}

void* limn_launch_start(const void* kernel, const uint64_t* words, size_t count, const char* checks,
                        int keeps_prints) noexcept {
  return std::make_unique<RunningLaunch>(static_cast<const KernelWithReport*>(kernel)->kernel,
                                         std::vector(words, words + count), checks,
                                         keeps_prints != 0)
      .release();
}

// Returns the report as JSON, or null if the launch has not ended within the time.
const char* limn_launch_wait(void* launch, int milliseconds) noexcept {
  return static_cast<RunningLaunch*>(launch)->wait(std::chrono::milliseconds(milliseconds));
}

void limn_launch_cancel(void* launch) noexcept {
  static_cast<RunningLaunch*>(launch)->cancel();
}

void limn_launch_free(void* launch) noexcept {
  limn_launch_cancel(launch);
  delete static_cast<RunningLaunch*>(launch);
}
}
#pragma GCC visibility pop
