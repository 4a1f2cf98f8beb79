target_sources(limn_debug PRIVATE
  resources.cpp
  side_stack.cpp
  uncaught.cpp
  unlisted_threads.cpp
  unrecorded_throws.cpp
  windows/crash_handler.cpp
  windows/dbghelp.cpp
  windows/debugger.cpp
  windows/descriptor.cpp
  windows/exception_cause.cpp
  windows/guard.cpp
  windows/image.cpp
  windows/side_stack.cpp
  windows/thread.cpp
  windows/walker.cpp)
