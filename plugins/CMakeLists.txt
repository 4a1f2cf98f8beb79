# Each plugin is a loader, which users name, and the summarizer that it loads. They run within a
# compiler, which has neither a sanitizer's runtime nor RTTI.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "" COMPILE_DEFINITIONS "")

function(limn_plugin_part target standard)
  limn_configure(${target})
  limn_compile_in_batches(${target})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  # Optimising them further takes longer than all the time that it would ever save.
  target_compile_options(${target} PRIVATE -fno-rtti -O1 -g0)
  # A compiler's headers take longer than all of a plugin's own files, so each is one batch.
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD ${standard} VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

function(limn_plugin compiler standard headers)
  set(folder ${CMAKE_INSTALL_LIBDIR}/limn/${compiler})
  set(parts loader summarizer)
  set(names limn_summary summarizer)
  add_library(limn_${compiler}_loader MODULE ${compiler}/loader.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${compiler}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/loader.cpp$")
  add_library(limn_${compiler}_summarizer MODULE ${sources})
  target_link_libraries(limn_${compiler}_loader PRIVATE ${CMAKE_DL_LIBS})
  target_link_libraries(limn_${compiler}_summarizer PRIVATE limn_plugin_shared)
  foreach(part name IN ZIP_LISTS parts names)
    set(target limn_${compiler}_${part})
    limn_plugin_part(${target} ${standard})
    target_include_directories(${target} SYSTEM PRIVATE ${headers})
    set_target_properties(${target} PROPERTIES
      PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
    install(TARGETS ${target} DESTINATION ${folder})
    add_dependencies(limn_plugins ${target})
  endforeach()
endfunction()

add_custom_target(limn_plugins)
file(GLOB shared_sources CONFIGURE_DEPENDS shared/*.cpp)
add_library(limn_plugin_shared STATIC EXCLUDE_FROM_ALL ${shared_sources})
limn_plugin_part(limn_plugin_shared 17)

if(LIMN_BUILD_GCC_PLUGIN)
  # GCC 12's headers are not C++20.
  limn_plugin(gcc 17 "${LIMN_GCC_PLUGIN_INCLUDE_DIR};${LIMN_GMP_INCLUDE_DIR}")
  # GCC does not load the C++ runtime itself, and to load it takes 2% of a small file's time.
  include(CheckLinkerFlag)
  check_linker_flag(CXX "-static-libstdc++;-static-libgcc" LIMN_HAVE_STATIC_RUNTIME)
  if(LIMN_HAVE_STATIC_RUNTIME)
    foreach(target limn_gcc_loader limn_gcc_summarizer)
      target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc
                          LINKER:--exclude-libs,ALL LINKER:--gc-sections LINKER:-Bsymbolic)
    endforeach()
  endif()
endif()

if(LIMN_BUILD_CLANG_PLUGIN)
  limn_plugin(clang 20 ${LIMN_CLANG_INCLUDE_DIR})
  # GCC sees a null pointer that is not there in Clang's headers.
  target_compile_options(limn_clang_summarizer PRIVATE -Wno-nonnull)
endif()

# The pass that `limn build` loads into Clang, for the checks of `limn run`. LLVM does the work.
add_library(limn_checks MODULE
  checks/guarded_floats.cpp checks/marks.cpp checks/plugin.cpp checks/pointers.cpp
  checks/unset_values.cpp)
limn_plugin_part(limn_checks 20)
target_include_directories(limn_checks SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_options(limn_checks PRIVATE -O0)
target_compile_definitions(limn_checks PRIVATE NDEBUG LIMN_VERSION="${PROJECT_VERSION}")
set_target_properties(limn_checks PROPERTIES PREFIX "" OUTPUT_NAME checks)
install(TARGETS limn_checks DESTINATION ${CMAKE_INSTALL_LIBDIR}/limn)
add_dependencies(limn_plugins limn_checks)

if(LIMN_BUILD_MLIR)
  # No sanitizer would see this code, so such a build has it only for the linter.
  if(LIMN_SANITIZERS)
    add_subdirectory(mlir EXCLUDE_FROM_ALL)
  else()
    add_subdirectory(mlir)
  endif()
endif()

# `limn summary flags` builds a plugin from these for any other GCC or Clang.
set(sources ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_DATADIR}/limn/plugin-sources)
file(GLOB_RECURSE stale ${sources}/*)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     clang/* gcc/* shared/*)
foreach(file IN LISTS files)
  configure_file(${file} ${sources}/${file} COPYONLY)
  list(REMOVE_ITEM stale ${sources}/${file})
endforeach()
foreach(name outline_format.h record.h record_fields.h)
  set(file summary/records/${name})
  configure_file(${PROJECT_SOURCE_DIR}/src/${file} ${sources}/${file} COPYONLY)
  list(REMOVE_ITEM stale ${sources}/${file})
endforeach()
if(stale)
  file(REMOVE ${stale})
endif()
install(DIRECTORY ${sources} DESTINATION ${CMAKE_INSTALL_DATADIR}/limn)
