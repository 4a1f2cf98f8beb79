limn_library(limn_trace
  builder.cpp
  import/fit_check.cpp
  import/import.cpp
  import/program_set.cpp
  program.cpp
  site_accesses.cpp
  site_maker.cpp
  site_meaning.cpp
  store/block_index.cpp
  store/blocks.cpp
  store/brief_steps.cpp
  store/call_stack.cpp
  store/catalog.cpp
  store/chunk.cpp
  store/chunk_encoder.cpp
  store/chunk_reader.cpp
  store/core_state.cpp
  store/file_sink.cpp
  store/old_calls.cpp
  store/register_catalog.cpp
  store/step.cpp
  store/store.cpp
  store/whole_value.cpp
  store/writer.cpp)
target_include_directories(limn_trace SYSTEM PRIVATE ${LIMN_ZSTD_INCLUDE_DIR})
target_link_libraries(limn_trace PUBLIC limn_rundir)
# In a batch, GCC makes recording a tenth slower.
limn_compile_file_by_file(limn_trace)
include(importers.cmake)
target_link_libraries(limn_trace PUBLIC limn_importers)
limn_optimise_for_tests(limn_trace)
limn_optimise_for_tests(limn_importers)
