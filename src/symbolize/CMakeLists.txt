limn_library(limn_symbolize
  address_zero.cpp
  claims.cpp
  demangle/demangle.cpp
  demangle/punycode.cpp
  demangle/runtime.cpp
  demangle/rust_legacy.cpp
  demangle/rust_v0.cpp
  demangle/signature.cpp
  explain.cpp
  folded.cpp
  function_names.cpp
  gpu_code.cpp
  index/checked_file.cpp
  index/description.cpp
  index/format.cpp
  index/freshness.cpp
  index/opening.cpp
  index/places.cpp
  index/reader.cpp
  locator.cpp
  module.cpp
  name_match.cpp
  prefetch.cpp
  query.cpp
  read_ahead.cpp
  session.cpp
  symbolizer.cpp
  symbols.cpp
  variable_index.cpp)
limn_export(limn_symbolize symbolize)
target_link_libraries(limn_symbolize PUBLIC limn_dwarf Threads::Threads)
if(LIMN_HAVE_DEMANGLE_CALLBACK)
  target_compile_definitions(limn_symbolize PRIVATE LIMN_HAVE_DEMANGLE_CALLBACK)
  add_custom_command(OUTPUT cp-demangle.o DEPENDS ${LIMN_SUPCXX_ARCHIVE} VERBATIM
                     COMMAND ${CMAKE_AR} x ${LIMN_SUPCXX_ARCHIVE} cp-demangle.o)
  target_sources(limn_symbolize PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/cp-demangle.o)
endif()

if(LIMN_BUILD_COMMANDS)
  limn_library(limn_symbolize_llvm demangle/llvm.cpp)
  target_include_directories(limn_symbolize_llvm SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_link_libraries(limn_symbolize_llvm PUBLIC limn_symbolize PRIVATE LLVMDemangle)
  add_subdirectory(process)

  # Users' programs only read indexes.
  limn_library(limn_index_writer index/survey.cpp index/tables.cpp index/writer.cpp)
  target_link_libraries(limn_index_writer PUBLIC limn_symbolize_process)
endif()
