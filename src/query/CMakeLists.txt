limn_library(limn_query
  diff.cpp
  frames.cpp
  memory.cpp
  origin.cpp
  profile.cpp
  run.cpp
  step_json.cpp
  step_text.cpp
  timeline.cpp)
target_link_libraries(limn_query PUBLIC limn_trace)
