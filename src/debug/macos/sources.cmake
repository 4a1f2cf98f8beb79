target_sources(limn_debug PRIVATE
  output.cpp
  resources.cpp
  unlisted_threads.cpp
  unrecorded_throws.cpp
  macos/image.cpp
  macos/process.cpp
  macos/walker.cpp
  posix/descriptor.cpp)
