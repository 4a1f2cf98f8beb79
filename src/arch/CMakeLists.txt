file(GLOB_RECURSE processors CONFIGURE_DEPENDS processors/*.cpp)
limn_library(limn_arch
  arm_operands.cpp
  assembly.cpp
  format.cpp
  gdb_target.cpp
  meaning.cpp
  processor.cpp
  registers.cpp
  soft_floats.cpp
  system_calls.cpp
  ${processors})
target_link_libraries(limn_arch PUBLIC limn_base_commands)
