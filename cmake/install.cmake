# The installation is relocatable: every file finds the others relative to itself.

include(CMakePackageConfigHelpers)

install(DIRECTORY include/limn DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
# Kernels get a copy of their headers, because the prefix's `include` may be the host's own.
install(DIRECTORY include/limn/device DESTINATION ${limn_device_includes}/limn)
install(TARGETS limn_device EXPORT limn-device)
set(pc_own_libraries "")
foreach(library limn_debug limn_symbolize limn_dwarf limn_object limn_print limn_base_hosted limn_base)
  if(TARGET ${library})
    install(TARGETS ${library} EXPORT limn-targets)
    list(APPEND pc_own_libraries -l${library})
  endif()
endforeach()
if(TARGET limn-preload)
  install(TARGETS limn-preload DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/limn)
install(EXPORT limn-device NAMESPACE limn:: DESTINATION ${package_folder})
if(pc_own_libraries)
  install(EXPORT limn-targets NAMESPACE limn:: DESTINATION ${package_folder})
endif()
write_basic_package_version_file(limn-config-version.cmake COMPATIBILITY AnyNewerVersion
                                 ARCH_INDEPENDENT)
configure_file(cmake/limn-config.cmake.in limn-config.cmake @ONLY)
install(FILES cmake/limn-summary.cmake cmake/limn-target.cmake
              ${PROJECT_BINARY_DIR}/limn-config.cmake ${PROJECT_BINARY_DIR}/limn-config-version.cmake
        DESTINATION ${package_folder})

# The libraries are static, so what they need is in Libs and not in Libs.private.
get_property(decompressors GLOBAL PROPERTY limn_needs_limn_object)
set(pc_libraries ${pc_own_libraries} ${decompressors} ${limn_iconv})
if(TARGET limn_debug AND LIMN_SYSTEM STREQUAL linux)
  list(APPEND pc_libraries -Wl,--eh-frame-hdr -Wl,-wrap,__cxa_throw
                           -Wl,-u,__wrap___cxa_throw -ldl)
  set(pc_compile_flags -fasynchronous-unwind-tables)
endif()
# A C program needs the C++ runtime too. Were it named here, it would come before the C++ compiler's
# own choice, and undo `-static-libstdc++`. The compiler puts `-lpthread` after its choice, and since
# glibc 2.34 that library is empty, so a linker script of that name adds the runtime where it lacks.
if(LIMN_HAVE_EMPTY_LIBPTHREAD AND "stdc++" IN_LIST limn_cxx_runtimes)
  install(FILES cmake/cxx-runtime.ld DESTINATION ${CMAKE_INSTALL_LIBDIR}/limn/cxx-runtime
          RENAME libpthread.a)
  # This is `-L`, which CMake would drop from an imported target.
  list(APPEND pc_libraries "--library-directory=\${libdir}/limn/cxx-runtime")
else()
  list(TRANSFORM limn_cxx_runtimes PREPEND -l OUTPUT_VARIABLE runtimes)
  list(APPEND pc_libraries ${runtimes})
endif()
if(NOT LIMN_SYSTEM STREQUAL wasi)
  list(APPEND pc_libraries -pthread)
endif()
list(JOIN pc_libraries " " pc_libraries)
file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
set(pc_modules limn limn-device)
# nvcc refuses -f..., -Wl,... and -pthread, which the module `limn` needs for backtraces. So printing
# has a module of its own, with nothing but -I, -L and -l.
if(TARGET limn_print)
  list(APPEND pc_modules limn-print)
endif()
foreach(name IN LISTS pc_modules)
  configure_file(cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
if(NOT LIMN_BUILD_COMMANDS)
  return()
endif()

install(TARGETS limn limn-addr2line limn-symbolizer)
install(PROGRAMS scripts/demo DESTINATION ${CMAKE_INSTALL_BINDIR} RENAME limn-demo)
install(DIRECTORY examples schemas DESTINATION ${CMAKE_INSTALL_DATADIR}/limn
        PATTERN __pycache__ EXCLUDE)
install(FILES CHANGELOG.md README.md environment.yml packages.txt DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

# The Python package finds `bin/limn` from this folder, which Debian's Python reads under /usr.
set(python_packages lib/python3/dist-packages)
install(DIRECTORY python/limn python/limn_triton DESTINATION ${python_packages}
        PATTERN __pycache__ EXCLUDE)
set(own_packages ${CMAKE_INSTALL_LIBDIR}/limn/python)
set(python_info ${PROJECT_BINARY_DIR}/${own_packages}/limn-${PROJECT_VERSION}.dist-info)
configure_file(python/METADATA.in ${python_info}/METADATA @ONLY)
configure_file(python/entry_points.txt ${python_info}/entry_points.txt COPYONLY)
file(CONFIGURE OUTPUT ${python_info}/INSTALLER CONTENT "cmake\n")
install(DIRECTORY ${python_info} DESTINATION ${python_packages})

# Both paths are below the prefix.
function(limn_install_link path target)
  cmake_path(GET path PARENT_PATH folder)
  cmake_path(GET path FILENAME name)
  cmake_path(RELATIVE_PATH target BASE_DIRECTORY ${folder})
  string(MAKE_C_IDENTIFIER ${folder} group)
  set(links ${PROJECT_BINARY_DIR}/links/${group})
  file(MAKE_DIRECTORY ${links})
  file(CREATE_LINK ${target} ${links}/${name} SYMBOLIC)
  install(FILES ${links}/${name} DESTINATION ${folder})
endfunction()

# `limn triton` gives Python a folder that has nothing but these.
foreach(name limn limn_triton)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python/${name} ${PROJECT_BINARY_DIR}/${own_packages}/${name}
       SYMBOLIC)
endforeach()
foreach(name limn limn_triton limn-${PROJECT_VERSION}.dist-info)
  limn_install_link(${own_packages}/${name} ${python_packages}/${name})
endforeach()

# The manual refers to these as they lie in the source.
limn_install_link(${CMAKE_INSTALL_DOCDIR}/LICENSE ${CMAKE_INSTALL_DOCDIR}/copyright)
limn_install_link(${CMAKE_INSTALL_DOCDIR}/include/limn ${CMAKE_INSTALL_INCLUDEDIR}/limn)
foreach(name examples schemas)
  limn_install_link(${CMAKE_INSTALL_DOCDIR}/${name} ${CMAKE_INSTALL_DATADIR}/limn/${name})
endforeach()

foreach(part limn_disassembler limn_http limn_triton)
  if(TARGET ${part})
    install(TARGETS ${part} DESTINATION ${CMAKE_INSTALL_LIBDIR}/limn)
  endif()
endforeach()

set(shells bash fish zsh)
set(folders bash-completion/completions fish/vendor_completions.d zsh/vendor-completions)
set(names limn limn.fish _limn)
foreach(shell folder name IN ZIP_LISTS shells folders names)
  install(FILES completions/limn.${shell} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder}
          RENAME ${name})
endforeach()

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT limn.1 COMMAND limn --manual-page > limn.1 DEPENDS limn VERBATIM)
  add_custom_target(limn_manual_page ALL DEPENDS limn.1)
  install(FILES ${PROJECT_BINARY_DIR}/limn.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  foreach(name addr2line demo opt symbolizer)
    limn_install_link(${CMAKE_INSTALL_MANDIR}/man1/limn-${name}.1 ${CMAKE_INSTALL_MANDIR}/man1/limn.1)
  endforeach()
endif()

# What is compiled into the commands asks that its notices go along. The page brings its own.
set(notices ${CMAKE_INSTALL_DOCDIR}/licences)
if(EXISTS ${LLVM_INSTALL_PREFIX}/conda-meta)
  foreach(package cli11 cpp-httplib llvmdev nlohmann_json tomlplusplus xxhash)
    file(GLOB records ${LLVM_INSTALL_PREFIX}/conda-meta/${package}-[0-9]*.json)
    foreach(record IN LISTS records)
      file(READ ${record} text)
      string(JSON folder ERROR_VARIABLE unknown GET "${text}" extracted_package_dir)
      install(DIRECTORY ${folder}/info/licenses/ DESTINATION ${notices}/${package} OPTIONAL)
    endforeach()
  endforeach()
else()
  foreach(package libcli11-dev libtomlplusplus-dev libxxhash-dev llvm-${llvm}-dev nlohmann-json3-dev)
    if(EXISTS /usr/share/doc/${package}/copyright)
      file(REAL_PATH /usr/share/doc/${package}/copyright notice)
      install(FILES ${notice} DESTINATION ${notices} RENAME ${package})
    endif()
  endforeach()
endif()

include(cmake/package.cmake)
