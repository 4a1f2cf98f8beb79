#include "debug/crash_format.h"
#include "symbolize/frame_json.h"

namespace limn::debug {
namespace {

constexpr uint64_t format_version = 1;

}  // namespace

void JsonCrashFormat::headline(const Crash& crash, const ThreadInfo& thread) {
  constexpr std::array<std::string_view, 3> kinds = {"signal", "exception", "panic"};
  json_.begin_object().key("version").number(format_version);
  json_.key("kind").string(kinds[static_cast<size_t>(crash.kind)]);
  if (crash.kind == Crash::Kind::panic) {
    json_.key("file").string(crash.position.file);
    json_.key("line").number(crash.position.line);
    json_.key("column").number(crash.position.column);
  } else {
    json_.key(crash.kind == Crash::Kind::signal ? "signal" : "type").string_or_null(crash.name);
  }
  json_.key("message");
  if (crash.message_prefix.empty()) {
    json_.string(crash.message);
  } else {
    json_.string(system::Path::of(crash.message_prefix, crash.message).view());
  }
  if (crash.fault_address) {
    json_.key("fault_address").hex(*crash.fault_address);
  }
  if (crash.kind == Crash::Kind::exception && !crash.name.empty()) {
    json_.key("throw_site_known").boolean(crash.throw_site.has_value());
  }
  json_.key("process").number(thread.process);
  json_.key("thread").number(thread.thread);
  json_.key("thread_name").string(thread.name.view());
}

void JsonCrashFormat::write_origin(const Origin& origin, uint64_t omitted_before) {
  json_.key("address").hex(origin.address);
  json_.key("module").string_or_null(origin.module);
  if (origin.module.empty()) {
    json_.key("module_offset").null();
  } else {
    json_.key("module_offset").hex(origin.offset);
  }
  json_.key("build_id").string_or_null(origin.build_id);
  if (omitted_before != 0) {
    json_.key("omitted_before").number(omitted_before);
  }
}

void JsonCrashFormat::addresses(const Trace& trace) {
  json_.key("truncated").boolean(trace.ending != Ending::complete);
  json_.key("addresses").begin_array();
  for_each_origin(trace, [&](size_t index, const Origin& origin) {
    json_.begin_object();
    write_origin(origin, index == trace.gap ? trace.omitted : 0);
    json_.end_object();
  });
  json_.end_array();
}

void JsonCrashFormat::write_frame(const Site& site, const ResolvedFrame& frame,
                                  uint64_t omitted_before) {
  json_.begin_object();
  symbolize::write_frame_members(json_, frame.text);
  json_.key("linkage_name").string_or_null(frame.linkage_name);
  write_origin(origin_of(site), omitted_before);
  json_.end_object();
}

void JsonCrashFormat::frames(Sites& sites, std::string_view problem) {
  json_.key("frames").begin_array();
  for (const Site& site : sites.shown()) {
    for (const ResolvedFrame& frame : site.frames) {
      const bool follows_gap = sites.follows_gap(site) && &frame == site.frames.data();
      write_frame(site, frame, follows_gap ? sites.trace().omitted : 0);
    }
  }
  json_.end_array();
  if (!problem.empty()) {
    json_.key("error").string(problem);
  }
}

void JsonCrashFormat::terminate_site(const Site& site) {
  json_.key("terminate_site");
  write_frame(site, site.frames.front(), 0);
}

void JsonCrashFormat::begin_section(std::string_view list) {
  if (list == open_list_) {
    json_.end_object();
  } else {
    end_sections();
    json_.key(list).begin_array();
    open_list_ = list;
  }
  json_.begin_object();
}

void JsonCrashFormat::end_sections() {
  if (!open_list_.empty()) {
    json_.end_object();
    json_.end_array();
    open_list_ = {};
  }
}

void JsonCrashFormat::cause(const NestedCause& cause) {
  begin_section("causes");
  json_.key("type").string(cause.type);
  json_.key("message").string(cause.message);
  json_.key("throw_site_known").boolean(cause.throw_site.has_value());
}

void JsonCrashFormat::thread_group(ThreadGroup group) {
  constexpr std::array<std::string_view, 3> states = {"answered", "blocks_signals", "silent"};
  begin_section("other_threads");
  json_.key("threads").begin_array();
  for (const ThreadStack* thread : group) {
    json_.begin_object();
    json_.key("thread").number(thread->id);
    json_.key("thread_name").string(thread->name.view());
    json_.end_object();
  }
  json_.end_array();
  json_.key("state").string(states[static_cast<size_t>(group.front()->state)]);
}

void JsonCrashFormat::more_causes() {
  end_sections();
  json_.key("more_causes").boolean(true);
}

void JsonCrashFormat::unlisted_threads() {
  end_sections();
  json_.key("unlisted_threads").boolean(true);
}

void JsonCrashFormat::end() {
  end_sections();
  json_.end_object();
  out_ += '\n';
}

}  // namespace limn::debug
