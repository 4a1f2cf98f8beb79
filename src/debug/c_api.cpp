#include <cstring>
#include <new>

#include "limn/debug.hpp"

// The C functions that resolve a trace. The others are defined beside their C++ forms.
namespace {

using limn::debug::Backtrace;

limn::debug::TraceOptions options_of(unsigned flags) {
  return {.full = (flags & LIMN_TRACE_FULL) != 0,
          .addresses = (flags & LIMN_TRACE_ADDRESSES) != 0,
          .color = (flags & LIMN_TRACE_COLOR) != 0,
          .snippets = (flags & LIMN_TRACE_SNIPPETS) != 0};
}

}  // namespace

bool limn_backtrace_frames(const limn_backtrace* trace, unsigned flags,
                           bool (*visit)(const limn_stack_frame* frame, void* context),
                           void* context) {
  std::vector<limn::StackFrame> frames;
  try {
    frames = Backtrace(*trace).frames(options_of(flags));
  } catch (const std::bad_alloc&) {
    return false;
  }
  for (const limn::StackFrame& frame : frames) {
    const limn_stack_frame view{.function = frame.function.c_str(),
                                .linkage_name = frame.linkage_name.c_str(),
                                .file = frame.file.c_str(),
                                .line = frame.line,
                                .column = frame.column,
                                .inlined = frame.inlined,
                                .address = frame.address,
                                .module = frame.module.c_str(),
                                .module_offset = frame.module_offset,
                                .build_id = frame.build_id.c_str()};
    if (!visit(&view, context)) {
      break;
    }
  }
  return true;
}

char* limn_backtrace_to_string(const limn_backtrace* trace, unsigned flags) {
  try {
    return strdup(Backtrace(*trace).to_string(options_of(flags)).c_str());
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void limn_detail_print_all_threads(const limn_backtrace* own, int descriptor, unsigned flags) {
  limn::debug::detail::print_all_threads(*own, descriptor, options_of(flags));
}

void limn_release_caches() {
  limn::debug::release_caches();
}

void limn_backtrace_print(const limn_backtrace* trace, int descriptor, unsigned flags) {
  Backtrace(*trace).print(descriptor, options_of(flags));
}
