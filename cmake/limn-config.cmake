include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/limn-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/limn-summary.cmake)
