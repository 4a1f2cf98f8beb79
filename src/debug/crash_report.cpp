#include "debug/crash_format.h"
#include "debug/deep_trace.h"
#include "debug/descriptor_sink.h"
#include "debug/guarded_resolver.h"
#include "debug/resources.h"
#include "debug/side_stack.h"

namespace limn::debug {
namespace {

// For each step but resolving. Only a descriptor that takes nothing more can use it up.
constexpr std::chrono::seconds step_limit(5);

// It is large, and lives on a side stack.
class Report {
 public:
  Report(const Crash& crash, const CrashOptions& options)
      : crash_(crash),
        options_(options),
        style_(options_for(options.descriptor)),
        out_(options.descriptor, buffer_),
        resolver_(guard_, options.time_limit) {}

  void write(ReportParts parts) {
    const bool lacks_column = crash_.kind == Crash::Kind::panic && crash_.position.column == 0;
    const bool has_stacks = parts.has_addresses || parts.has_frames;
    const auto write_headline = [&] { format_.headline(crash_, thread_); };
    if (!lacks_column) {
      write_part(write_headline);
    }
    if (has_stacks || lacks_column) {
      guard_.run(step_limit, [&] { deep_trace_.walk(*crash_.start); });
      live_ = deep_trace_.finish(crash_.own_count);
    }
    if (lacks_column) {
      find_column();
      write_part(write_headline);
    }
    if (has_stacks) {
      write_stacks(parts);
    }
    write_part([&] { format_.end(); });
  }

 private:
  void write_part(FunctionRef<void()> part) {
    if (!is_stuck_) {
      is_stuck_ = guard_.run(step_limit, part) == Outcome::timed_out ||
                  guard_.run(step_limit, [&] { out_.flush(); }) == Outcome::timed_out;
    }
  }

  void write_stacks(ReportParts parts) {
    const bool was_unwound = crash_.throw_site && !is_live(*crash_.throw_site);
    const Trace trace = was_unwound ? crash_.throw_site.value_or(live_) : live_;
    const bool resolves = parts.has_frames && resolver_.can_resolve();
    // A person at a terminal wants the frames alone, and gets the addresses if those fail.
    const bool defers_addresses = !options_.json && style_.snippets && resolves;
    if (parts.has_addresses && !defers_addresses) {
      write_part([&] { format_.addresses(trace); });
    }
    // The others run on meanwhile, so they are asked before anything slow is done.
    if (options_.all_threads) {
      guard_.run(step_limit,
                 [&] { are_listed_ = ask_other_threads({.is_for_crash = true}, other_threads_); });
    }
    if (resolves) {
      Sites sites(trace, storage_, style_.full);
      const Failure problem = resolver_.resolve(sites);
      if (parts.has_addresses && defers_addresses && !problem.empty()) {
        write_part([&] { format_.addresses(trace); });
      }
      write_part([&] { format_.frames(sites, problem.view()); });
      if (was_unwound && problem.empty()) {
        write_terminate_site();
      }
    }
    write_causes();
    if (options_.all_threads) {
      write_other_threads();
    }
  }

  // A throw is the last thing that its function does, so its address is on the stack only while
  // nothing has been unwound. The live stack is better then, since it has no limit of depth.
  bool is_live(const Trace& throw_site) const {
    return std::ranges::find(live_.addresses, throw_site.addresses.front()) !=
           live_.addresses.end();
  }

  // The exception that was being handled may not even be the cause.
  void write_terminate_site() {
    Sites sites(live_, storage_, /*is_full=*/false);
    resolver_.resolve(sites);
    const std::span<const Site> shown = sites.shown();
    if (!shown.empty()) {
      write_part([&] { format_.terminate_site(shown.front()); });
    }
  }

  // In text, a frame that could not be resolved shows its address.
  void write_sections_stack(const Trace& trace) {
    if (options_.json || !resolver_.can_resolve()) {
      write_part([&] { format_.addresses(trace); });
    }
    if (resolver_.can_resolve()) {
      Sites sites(trace, storage_, style_.full);
      const Failure problem = resolver_.resolve(sites);
      write_part([&] { format_.frames(sites, problem.view()); });
    }
  }

  void write_causes() {
    for (const NestedCause& cause : crash_.causes) {
      write_part([&] { format_.cause(cause); });
      if (cause.throw_site) {
        write_sections_stack(*cause.throw_site);
      }
    }
    if (crash_.has_more_causes) {
      write_part([&] { format_.more_causes(); });
    }
  }

  void write_other_threads() {
    for (const ThreadGroup group : group_threads(other_threads_.items(), threads_arena_)) {
      write_part([&] { format_.thread_group(group); });
      if (group.front()->state == ThreadState::answered) {
        write_sections_stack(Trace::of(group.front()->trace));
      }
    }
    if (!are_listed_ || threads_arena_.exhausted()) {
      write_part([&] { format_.unlisted_threads(); });
    }
  }

  // GCC gives C no column, but its debug info has one.
  void find_column() {
    Trace caller = live_;
    caller.addresses = live_.addresses.first(std::min(live_.addresses.size(), live_.own_count + 1));
    Sites sites(caller, storage_, /*is_full=*/false);
    GuardedResolver resolver(guard_, options_.time_limit);
    if (resolver.can_resolve()) {
      resolver.resolve(sites);
    }
    for (const Site& site : sites.shown()) {
      const SourceLocation& found = site.frames.front().text;
      crash_.position.column = found.line == crash_.position.line ? found.column : 0;
    }
  }

  Crash crash_;
  ThreadInfo thread_ = ThreadInfo::of_this_thread();
  CrashOptions options_;
  TraceOptions style_;
  Guard guard_;
  std::array<char, size_t{32} << 10> buffer_;
  DescriptorSink out_;
  bool is_stuck_ = false;
  TextCrashFormat text_{out_, style_};
  JsonCrashFormat json_{out_};
  CrashFormat& format_ = options_.json ? static_cast<CrashFormat&>(json_) : text_;
  DeepTrace deep_trace_;
  Trace live_;
  std::array<Site, DeepTrace::capacity> storage_;
  GuardedResolver resolver_;
  Arena threads_arena_;
  ArenaList<ThreadStack> other_threads_{threads_arena_};
  bool are_listed_ = false;
};

// Its frame must not be made before the stack has been switched.
[[gnu::noinline]] void write_report(const Crash& crash, const CrashOptions& options,
                                    ReportParts parts) {
  free_resources_for_report(options.descriptor);
  Report(crash, options).write(parts);
}

}  // namespace

void for_each_origin(const Trace& trace, FunctionRef<void(size_t, const Origin&)> visit) {
  std::optional<Image> image;
  system::Path path;
  BuildIdText build_id;
  Address bias = 0;
  for (size_t index = trace.own_count; index < trace.addresses.size(); ++index) {
    const Address address = trace.addresses[index];
    if (!image || !image->range.contains(address)) {
      image = find_image_of(trace.images, address);
      path = image ? path_of(*image) : system::Path();
      bias = image ? bias_of(*image) : 0;
      build_id = BuildIdText::of(HexBytes{image ? image->build_id : Bytes()});
    }
    visit(index, {.address = address,
                  .module = path.view(),
                  .offset = image ? address - bias : 0,
                  .build_id = build_id.view()});
  }
}

void report(const Crash& crash, const CrashOptions& options, ReportParts parts) {
  const NoSignals no_signals;
  on_side_stack([&] { write_report(crash, options, parts); });
}

void write_headline(const Crash& crash, int descriptor) {
  std::array<char, 4096> buffer;
  DescriptorSink out(descriptor, buffer);
  TextCrashFormat(out, options_for(descriptor)).headline(crash, ThreadInfo::of_this_thread());
  out.flush();
}

}  // namespace limn::debug
