limn_library(limn_sim
  engine.cpp
  fabric.cpp
  fault_text.cpp
  machine.cpp
  program.cpp
  recorder.cpp
  results.cpp
  stack.cpp
  summary.cpp
  tasks.cpp)
target_include_directories(limn_sim SYSTEM PRIVATE ${LIMN_UNICORN_INCLUDE_DIR})
target_link_libraries(limn_sim PUBLIC limn_trace PRIVATE ${LIMN_UNICORN_LIBRARY})
