limn_library(limn_debug
  backtrace.cpp
  c_api.cpp
  capture.cpp
  cpu_${LIMN_CPU}.cpp
  crash_handler_linux.cpp
  crash_json.cpp
  crash_options_linux.cpp
  crash_report.cpp
  crash_text.cpp
  debugger_linux.cpp
  deep_trace.cpp
  descriptor_sink_linux.cpp
  guard_linux.cpp
  image_file_linux.cpp
  image_linux.cpp
  image_symbols.cpp
  own_memory_linux.cpp
  panic.cpp
  print.cpp
  proc_file_linux.cpp
  resolved_trace.cpp
  resources_linux.cpp
  runtime_frames.cpp
  shortcuts.cpp
  side_stack_linux.cpp
  signal_cause_linux.cpp
  signal_stack_linux.cpp
  sites.cpp
  snippet.cpp
  throw_hook.cpp
  trace_text.cpp
  turn_linux.cpp
  uncaught.cpp
  walker.cpp)
limn_export(limn_debug debug)
# A program that only captures must not get the crash handler's hooks.
set_target_properties(limn_debug PROPERTIES UNITY_BUILD OFF)
target_link_libraries(limn_debug PUBLIC limn_symbolize ${CMAKE_DL_LIBS})
if(LIMN_CPU STREQUAL riscv64)
  target_sources(limn_debug PRIVATE riscv_instruction.cpp riscv_prologue.cpp)
endif()
if(LIMN_HAVE_DL_FIND_OBJECT)
  target_compile_definitions(limn_debug PRIVATE LIMN_HAVE_DL_FIND_OBJECT)
endif()
# Lazy binding would run the loader in a signal handler, on what may be a small stack.
target_compile_options(limn_debug PRIVATE -fno-plt)

# GCC gives C on RISC-V no unwind tables, and static programs no index of them, unless it is asked.
target_compile_options(limn_debug PUBLIC $<$<COMPILE_LANGUAGE:C,CXX>:-fasynchronous-unwind-tables>)
target_link_options(limn_debug INTERFACE $<HOST_LINK:LINKER:--eh-frame-hdr>)

if(LIMN_BUILD_PRELOAD)
  add_library(limn-preload MODULE preload_linux.cpp)
  limn_configure(limn-preload)
  set_target_properties(limn-preload PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/preload.map)
  target_link_libraries(limn-preload PRIVATE limn_debug)
  target_link_options(limn-preload PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/preload.map LINKER:-z,now)
endif()
