limn_library(limn_sim
  checks/checker.cpp
  checks/marks.cpp
  checks/maths_functions.cpp
  checks/non_finite.cpp
  checks/propagation.cpp
  checks/trial.cpp
  checks/value_bits.cpp
  core/code.cpp
  core/core.cpp
  core/decode.cpp
  core/float_ops.cpp
  core/ports.cpp
  core/quick_code.cpp
  core/soft_float.cpp
  grid/fabric.cpp
  grid/tasks.cpp
  grid/cluster.cpp
  grid/crew.cpp
  grid/machine.cpp
  grid/region.cpp
  program.cpp
  record/recorder.cpp
  record/trace_file.cpp
  record/trace_sites.cpp
  report/fault_text.cpp
  report/races.cpp
  report/summary.cpp
  report/tile_end.cpp
  results.cpp
  simulation.cpp
  stack.cpp
  core/quick_loop.cpp)
# In a batch, the compiler would run out of its allowance for inlining.
set_source_files_properties(core/quick_loop.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                           COMPILE_OPTIONS -fno-math-errno)
target_link_libraries(limn_sim PUBLIC limn_trace PRIVATE ${CMAKE_DL_LIBS})
