limn_core_library(limn_base arena.cpp escape.cpp maps_line.cpp riscv.cpp system_${LIMN_SYSTEM}.cpp)
set_target_properties(limn_base PROPERTIES EXPORT_NAME internal_base)
if(NOT LIMN_SYSTEM STREQUAL windows)
  target_sources(limn_base PRIVATE system_posix.cpp)
endif()
if(NOT LIMN_SYSTEM STREQUAL linux)
  return()
endif()

# The part that uses the heap, exceptions and threads.
limn_library(limn_base_hosted
  array_text.cpp
  element.cpp
  npy.cpp
  number_set.cpp
  output.cpp
  stream_input.cpp
  text.cpp
  tiles.cpp)
set_target_properties(limn_base_hosted PROPERTIES EXPORT_NAME internal_base_hosted)
target_link_libraries(limn_base_hosted PUBLIC limn_base Threads::Threads)
# Users' programs take only a few of its files.
limn_compile_file_by_file(limn_base_hosted)

if(LIMN_BUILD_COMMANDS)
  target_sources(limn_base_hosted PRIVATE
    installation.cpp interruption.cpp npy_reader.cpp parallel.cpp subprocess.cpp)
  target_link_libraries(limn_base_hosted PUBLIC ${CMAKE_DL_LIBS})
  foreach(kind LIB DATA)
    file(RELATIVE_PATH folder /${CMAKE_INSTALL_BINDIR} /${CMAKE_INSTALL_${kind}DIR})
    set_property(SOURCE installation.cpp APPEND PROPERTY
                 COMPILE_DEFINITIONS LIMN_${kind}_FOLDER="${folder}")
  endforeach()
endif()
