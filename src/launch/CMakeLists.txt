limn_library(limn_launch
  arguments.cpp
  array_file.cpp
  compiled/buffers.cpp
  compiled/core_pair.cpp
  compiled/coroutine.cpp
  compiled/debug_functions.cpp
  compiled/hooks.cpp
  compiled/runtime.cpp
  element_parser.cpp
  loader.cpp
  shared_memory.cpp
  supervisor.cpp)
target_link_libraries(limn_launch PUBLIC limn_engine limn_base_commands)

# The engine runs Triton's own IR, and has the checks of all kernels.
limn_library(limn_engine
  checks/access_log.cpp
  checks/finding.cpp
  checks/order.cpp
  checks/races.cpp
  checks/tensors.cpp
  engine/checked_access.cpp
  engine/floats.cpp
  engine/frame.cpp
  engine/libdevice.cpp
  engine/memory.cpp
  engine/schedule.cpp
  ttir/locations.cpp
  ttir/syntax.cpp
  ttir/type.cpp
  lowering/accesses.cpp
  lowering/arithmetic.cpp
  lowering/builder.cpp
  lowering/casts.cpp
  lowering/control.cpp
  lowering/debug.cpp
  lowering/dots.cpp
  lowering/lanes.cpp
  lowering/libdevice.cpp
  lowering/lowering.cpp
  lowering/reductions.cpp
  lowering/shapes.cpp)
set_target_properties(limn_engine PROPERTIES UNITY_BUILD_BATCH_SIZE 14)
target_link_libraries(limn_engine PUBLIC limn_debuginfo limn_print)
# Loops over lanes become vector code only without the first two. Each op has a loop of its own, so
# the third fuses nothing of a kernel's but its matrix products.
target_compile_options(limn_engine PRIVATE -fno-math-errno -fno-trapping-math -ffp-contract=fast)

# A sanitizer's runtime cannot be loaded into Python.
if(NOT LIMN_SANITIZERS)
  add_library(limn_triton MODULE triton_module.cpp)
  limn_configure(limn_triton)
  set_target_properties(limn_triton PROPERTIES PREFIX "" OUTPUT_NAME triton)
  target_link_libraries(limn_triton PRIVATE limn_engine)
endif()
