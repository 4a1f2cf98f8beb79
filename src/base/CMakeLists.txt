limn_core_library(limn_base
  core/arena.cpp
  core/escape.cpp
  core/maps_line.cpp
  core/riscv.cpp
  core/system_${LIMN_SYSTEM}.cpp)
set_target_properties(limn_base PROPERTIES EXPORT_NAME internal_base)
if(NOT LIMN_SYSTEM STREQUAL windows)
  target_sources(limn_base PRIVATE core/system_posix.cpp)
endif()
if(NOT LIMN_SYSTEM STREQUAL linux)
  return()
endif()

# The part that uses the heap, exceptions and threads.
limn_library(limn_base_hosted
  host/array_text.cpp
  host/byte_stream.cpp
  host/decoded_text.cpp
  host/element.cpp
  host/npy.cpp
  host/number_set.cpp
  host/output.cpp
  host/stream_input.cpp
  host/text.cpp
  host/tiles.cpp)
set_target_properties(limn_base_hosted PROPERTIES EXPORT_NAME internal_base_hosted)
target_link_libraries(limn_base_hosted PUBLIC limn_base Threads::Threads ${limn_iconv})
# Users' programs take only a few of its files.
limn_compile_file_by_file(limn_base_hosted)

if(LIMN_BUILD_COMMANDS)
  # What only the commands use. It may depend on fmt, which the libraries that users link do not.
  limn_library(limn_base_commands
    host/installation.cpp
    host/interruption.cpp
    host/npy_reader.cpp
    host/parallel.cpp
    host/subprocess.cpp
    host/write_behind.cpp
    json/fields.cpp
    json/tree.cpp)
  target_link_libraries(limn_base_commands
    PUBLIC limn_base_hosted fmt::fmt ${CMAKE_DL_LIBS}
    PRIVATE nlohmann_json::nlohmann_json)
  limn_optimise_for_tests(limn_base_commands)
  set_property(SOURCE host/installation.cpp PROPERTY COMPILE_DEFINITIONS LIMN_LLVM="${llvm}")
  foreach(kind LIB DATA)
    file(RELATIVE_PATH folder /${CMAKE_INSTALL_BINDIR} /${CMAKE_INSTALL_${kind}DIR})
    set_property(SOURCE host/installation.cpp APPEND PROPERTY
                 COMPILE_DEFINITIONS LIMN_${kind}_FOLDER="${folder}")
  endforeach()
endif()
