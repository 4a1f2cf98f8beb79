target_sources(limn_debug PRIVATE
  output.cpp
  side_stack.cpp
  uncaught.cpp
  linux/cpu_${LIMN_CPU}.cpp
  linux/crash_handler.cpp
  linux/debugger.cpp
  linux/guard.cpp
  linux/image.cpp
  linux/image_file.cpp
  linux/kept_files.cpp
  linux/other_threads.cpp
  linux/own_code.cpp
  linux/own_memory.cpp
  linux/proc_file.cpp
  linux/quick_walk.cpp
  linux/registered_frames.cpp
  linux/resources.cpp
  linux/shortcuts.cpp
  linux/side_stack.cpp
  linux/signal_cause.cpp
  linux/signal_stack.cpp
  linux/thread.cpp
  linux/thread_status.cpp
  linux/throw_hook.cpp
  linux/throw_sites.cpp
  linux/trail.cpp
  linux/walker.cpp
  linux/wrapped_throw.cpp
  posix/descriptor.cpp)
# The first declares `__cxa_throw` otherwise than <cxxabi.h> does, and the second links only with a flag.
set_source_files_properties(linux/throw_hook.cpp linux/wrapped_throw.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(limn_debug PUBLIC ${CMAKE_DL_LIBS})
if(LIMN_CPU STREQUAL riscv64)
  target_sources(limn_debug PRIVATE linux/riscv_instruction.cpp linux/riscv_prologue.cpp)
elseif(LIMN_CPU STREQUAL x86_64)
  target_sources(limn_debug PRIVATE linux/x86_frame_search.cpp linux/x86_instruction.cpp)
endif()
check_cxx_symbol_exists(DLFO_STRUCT_HAS_EH_DBASE dlfcn.h LIMN_HAVE_DL_FIND_OBJECT)
if(LIMN_HAVE_DL_FIND_OBJECT)
  target_compile_definitions(limn_debug PRIVATE LIMN_HAVE_DL_FIND_OBJECT)
endif()
# Lazy binding would run the loader in a signal handler, on what may be a small stack.
target_compile_options(limn_debug PRIVATE -fno-plt)

# GCC gives C on RISC-V no unwind tables, and static programs no index of them, unless it is asked.
target_compile_options(limn_debug PUBLIC $<$<COMPILE_LANGUAGE:C,CXX>:-fasynchronous-unwind-tables>)
target_link_options(limn_debug INTERFACE $<HOST_LINK:LINKER:--eh-frame-hdr>)
# A static C++ runtime comes after Limn in a link, so the wrapper is drawn in before its throws are seen.
# Every linker takes these spellings, Zig's too.
target_link_options(limn_debug INTERFACE "$<HOST_LINK:LINKER:-wrap$<COMMA>__cxa_throw>"
                                         "$<HOST_LINK:LINKER:-u$<COMMA>__wrap___cxa_throw>")

if(LIMN_BUILD_PRELOAD)
  set(exports ${CMAKE_CURRENT_LIST_DIR}/preload.map)
  add_library(limn-preload MODULE linux/preload.cpp)
  limn_configure(limn-preload)
  set_target_properties(limn-preload PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}
    LINK_DEPENDS ${exports})
  target_link_libraries(limn-preload PRIVATE limn_debug)
  target_link_options(limn-preload PRIVATE LINKER:--version-script,${exports} LINKER:-z,now)
endif()
