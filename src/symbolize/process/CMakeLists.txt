# This library finds the binary that a query is about. Users' programs do not link it, so it may
# depend on fmt, LLVM's demangler and ISA-L.
limn_library(limn_symbolize_process
  backtrace_files.cpp
  backtrace_line.cpp
  backtrace_targets.cpp
  binary.cpp
  binary_cache.cpp
  build_id_search.cpp
  kernel_files.cpp
  loaded_binary.cpp
  markup.cpp
  process.cpp
  process_maps.cpp
  return_sites.cpp
  target.cpp)
target_link_libraries(limn_symbolize_process PUBLIC limn_symbolize_llvm limn_base_commands)
if(LIMN_HAVE_ISAL)
  target_link_libraries(limn_symbolize_process PUBLIC limn_object_isal)
endif()
# libdebuginfod is not linked. It is loaded when the first file is fetched.
if(LIMN_HAVE_DEBUGINFOD)
  target_sources(limn_symbolize_process PRIVATE debuginfod.cpp)
  target_include_directories(limn_symbolize_process SYSTEM PRIVATE ${LIMN_DEBUGINFOD_INCLUDE_DIR})
  target_compile_definitions(limn_symbolize_process PRIVATE LIMN_HAVE_DEBUGINFOD)
endif()
