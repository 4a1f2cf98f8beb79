# This folder has what all systems share, and each system has a folder of its own.

limn_library(limn_debug c_crash_handler.cpp descriptor_sink.cpp frame_line.cpp short_name.cpp
                        stack_frame.cpp)
limn_export(limn_debug debug)
# A program that only captures must not get the crash handler's hooks.
limn_compile_file_by_file(limn_debug)

if(NOT LIMN_SYSTEM STREQUAL wasi)
  target_sources(limn_debug PRIVATE
    all_threads.cpp
    backtrace.cpp
    c_api.cpp
    capture.cpp
    crash_json.cpp
    crash_options.cpp
    crash_report.cpp
    crash_text.cpp
    deep_trace.cpp
    exception_trace.cpp
    guarded_resolver.cpp
    image.cpp
    image_symbols.cpp
    panic.cpp
    print.cpp
    resolved_trace.cpp
    runtime_frames.cpp
    sites.cpp
    snippet.cpp
    thread_stacks.cpp
    trace_text.cpp
    turn.cpp)
  target_link_libraries(limn_debug PUBLIC limn_symbolize)
endif()
include(${LIMN_SYSTEM}/sources.cmake)
