#pragma once

#include "base/json/writer.h"
#include "debug/crash.h"
#include "debug/thread.h"
#include "debug/thread_stacks.h"
#include "debug/trace_text.h"

namespace limn::debug {

// The parts of a crash report, in the order in which they are written.
class CrashFormat {
 public:
  virtual void headline(const Crash& crash, const ThreadInfo& thread) = 0;
  virtual void addresses(const Trace& trace) = 0;
  // `problem` says why resolving was broken off.
  virtual void frames(Sites& sites, std::string_view problem) = 0;
  virtual void terminate_site(const Site& site) = 0;
  // Each of these two starts a section, which has addresses and frames of its own.
  virtual void cause(const NestedCause& cause) = 0;
  virtual void thread_group(ThreadGroup group) = 0;
  // Each of these two follows such sections, and says that some are missing.
  virtual void more_causes() = 0;
  virtual void unlisted_threads() = 0;
  virtual void end() = 0;

 protected:
  ~CrashFormat() = default;
};

class TextCrashFormat final : public CrashFormat {
 public:
  TextCrashFormat(Sink& out, const TraceOptions& options)
      : out_(out), options_(options), palette_(options.color) {}

  void headline(const Crash& crash, const ThreadInfo& thread) override;
  void addresses(const Trace& trace) override;
  void frames(Sites& sites, std::string_view problem) override;
  void terminate_site(const Site& site) override;
  void cause(const NestedCause& cause) override;
  void thread_group(ThreadGroup group) override;
  void more_causes() override;
  void unlisted_threads() override;
  void end() override {}

 private:
  void write_type(std::string_view type);

  Sink& out_;
  TraceOptions options_;
  Palette palette_;
  bool is_in_section_ = false;
};

// One line, as schemas/crash.schema.json describes it.
class JsonCrashFormat final : public CrashFormat {
 public:
  explicit JsonCrashFormat(Sink& out) : out_(out), json_(out) {}

  void headline(const Crash& crash, const ThreadInfo& thread) override;
  void addresses(const Trace& trace) override;
  void frames(Sites& sites, std::string_view problem) override;
  void terminate_site(const Site& site) override;
  void cause(const NestedCause& cause) override;
  void thread_group(ThreadGroup group) override;
  void more_causes() override;
  void unlisted_threads() override;
  void end() override;

 private:
  void write_frame(const Site& site, const ResolvedFrame& frame, uint64_t omitted_before);
  void write_origin(const Origin& origin, uint64_t omitted_before);
  void begin_section(std::string_view list);
  void end_sections();

  Sink& out_;
  BasicJsonWriter<Sink> json_;
  std::string_view open_list_;
};

// Calls `visit` with each address's index and origin, from the first after Limn's own. It needs no
// memory but the stack, and reads no debug info.
void for_each_origin(const Trace& trace, FunctionRef<void(size_t, const Origin&)> visit);

}  // namespace limn::debug
