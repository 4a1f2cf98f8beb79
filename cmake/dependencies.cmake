# Finds what Limn is built with. A required part that is missing is named with its Debian package.

include(CheckCXXSourceCompiles)
include(CheckCXXSymbolExists)
include(CMakePushCheckState)

# An outer project may have left the flags of its own checks.
cmake_reset_check_state()

function(limn_require found what package option)
  if(NOT ${found})
    message(FATAL_ERROR "${what} is missing. On Debian it comes with ${package}. "
                        "Or configure with -D${option}=OFF.")
  endif()
endfunction()

# Sets LIMN_HAVE_<NAME>. The library is linked by its plain name, so that users' programs can link
# it statically or dynamically, and so that an installation holds no path of the build machine.
function(limn_find_optional name header library package)
  set(found FALSE)
  if(LIMN_WITH_${name})
    find_path(LIMN_${name}_INCLUDE_DIR ${header})
    find_library(LIMN_${name}_LIBRARY ${library})
    if(LIMN_${name}_INCLUDE_DIR AND LIMN_${name}_LIBRARY)
      set(found TRUE)
    elseif(CMAKE_CROSSCOMPILING)
      message(STATUS "Limn is built without lib${library}, which the toolchain lacks.")
    else()
      message(STATUS "Limn is built without lib${library}. On Debian it comes with ${package}.")
    endif()
  endif()
  set(LIMN_HAVE_${name} ${found} PARENT_SCOPE)
endfunction()

function(limn_link_optional target name library)
  get_filename_component(folder ${LIMN_${name}_LIBRARY} DIRECTORY)
  target_include_directories(${target} SYSTEM PRIVATE ${LIMN_${name}_INCLUDE_DIR})
  target_link_libraries(${target} PUBLIC ${library})
  if(NOT folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
    target_link_directories(${target} PUBLIC ${folder})
    set_property(GLOBAL APPEND PROPERTY limn_needs_${target} -L${folder})
  endif()
  set_property(GLOBAL APPEND PROPERTY limn_needs_${target} -l${library})
  target_compile_definitions(${target} PUBLIC $<BUILD_INTERFACE:LIMN_HAVE_${name}>)
endfunction()

set(limn_cxx_runtimes ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER limn_cxx_runtimes INCLUDE REGEX "c\\+\\+")
# Zig gives the paths of the copies in its cache.
list(TRANSFORM limn_cxx_runtimes REPLACE "^/.*/lib([^/]*)\\.a$" "\\1")

if(NOT LIMN_SYSTEM OR LIMN_SYSTEM STREQUAL wasi)
  return()
endif()

find_package(Threads REQUIRED)
limn_find_optional(ZLIB zlib.h z zlib1g-dev)
limn_find_optional(ZSTD zstd.h zstd libzstd-dev)
limn_find_optional(XZ lzma.h lzma liblzma-dev)
limn_find_optional(LZ4 lz4.h lz4 liblz4-dev)

check_cxx_source_compiles([[
  #include <features.h>
  static_assert(__GLIBC_PREREQ(2, 34));
  int main() {}
]] LIMN_HAVE_EMPTY_LIBPTHREAD)

# The shared libstdc++ hides its demangler that needs no heap, but libsupc++.a has it. Its one object
# file is copied into Limn's library, since linking that archive would bring a second C++ runtime.
set(CMAKE_REQUIRED_LIBRARIES stdc++ supc++)
check_cxx_source_compiles([[
  #include <cstddef>
  #if !defined(__GLIBCXX__) || defined(_WIN32)
  #error
  #endif
  extern "C" int __gcclibcxx_demangle_callback(const char*, void (*)(const char*, size_t, void*), void*);
  int main() { return __gcclibcxx_demangle_callback("", nullptr, nullptr); }
]] LIMN_HAVE_DEMANGLE_CALLBACK)
unset(CMAKE_REQUIRED_LIBRARIES)
if(LIMN_HAVE_DEMANGLE_CALLBACK)
  find_library(LIMN_SUPCXX_ARCHIVE libsupc++.a PATHS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES}
               NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
endif()

if(LIMN_BUILD_COMMANDS)
  limn_find_optional(ISAL isa-l/igzip_lib.h isal libisal-dev)
  limn_find_optional(DEBUGINFOD elfutils/debuginfod.h debuginfod libdebuginfod-dev)
  find_package(CLI11 CONFIG QUIET)
  limn_require(CLI11_FOUND CLI11 libcli11-dev LIMN_BUILD_COMMANDS)
  find_package(fmt CONFIG QUIET)
  limn_require(fmt_FOUND fmt libfmt-dev LIMN_BUILD_COMMANDS)
  find_package(nlohmann_json CONFIG QUIET)
  limn_require(nlohmann_json_FOUND nlohmann/json nlohmann-json3-dev LIMN_BUILD_COMMANDS)
  find_package(LLVM 19.1 CONFIG QUIET HINTS /usr/lib/llvm-19)
  limn_require(LLVM_FOUND "LLVM 19" llvm-19-dev LIMN_BUILD_COMMANDS)
  limn_require(LIMN_HAVE_ZSTD zstd libzstd-dev LIMN_BUILD_COMMANDS)
  limn_require(LIMN_HAVE_ZLIB zlib zlib1g-dev LIMN_BUILD_COMMANDS)
  find_path(LIMN_ARCHIVE_INCLUDE_DIR archive.h)
  limn_require(LIMN_ARCHIVE_INCLUDE_DIR libarchive libarchive-dev LIMN_BUILD_COMMANDS)
  find_path(LIMN_TOML_INCLUDE_DIR toml++/toml.h)
  limn_require(LIMN_TOML_INCLUDE_DIR toml++ libtomlplusplus-dev LIMN_BUILD_COMMANDS)
  find_path(LIMN_XXHASH_INCLUDE_DIR xxhash.h)
  limn_require(LIMN_XXHASH_INCLUDE_DIR xxHash libxxhash-dev LIMN_BUILD_COMMANDS)
endif()
if(LIMN_BUILD_COMMANDS AND LIMN_BUILD_GCC_PLUGIN)
  find_program(LIMN_GCC gcc)
  execute_process(COMMAND ${LIMN_GCC} -print-file-name=plugin
                  OUTPUT_VARIABLE gcc_plugins OUTPUT_STRIP_TRAILING_WHITESPACE)
  find_path(LIMN_GCC_PLUGIN_INCLUDE_DIR gcc-plugin.h PATHS ${gcc_plugins}/include NO_DEFAULT_PATH)
  limn_require(LIMN_GCC_PLUGIN_INCLUDE_DIR "GCC's plugin API" gcc-12-plugin-dev LIMN_BUILD_GCC_PLUGIN)
endif()
if(LIMN_BUILD_COMMANDS AND LIMN_BUILD_CLANG_PLUGIN)
  find_path(LIMN_CLANG_INCLUDE_DIR clang/AST/ASTConsumer.h PATHS ${LLVM_INCLUDE_DIRS} NO_DEFAULT_PATH)
  limn_require(LIMN_CLANG_INCLUDE_DIR "Clang's plugin API" libclang-19-dev LIMN_BUILD_CLANG_PLUGIN)
endif()
if(LIMN_BUILD_COMMANDS AND LIMN_BUILD_VIEWER)
  # Its classes depend on the definitions that it was built with, which only pkg-config knows.
  find_package(PkgConfig QUIET)
  limn_require(PKG_CONFIG_FOUND pkg-config pkg-config LIMN_BUILD_VIEWER)
  pkg_check_modules(limn_httplib QUIET IMPORTED_TARGET GLOBAL cpp-httplib)
  limn_require(limn_httplib_FOUND cpp-httplib libcpp-httplib-dev LIMN_BUILD_VIEWER)
endif()
if(LIMN_BUILD_COMMANDS AND LIMN_BUILD_MLIR)
  find_path(LIMN_MLIR_INCLUDE_DIR mlir/IR/Dialect.h PATHS ${LLVM_INCLUDE_DIRS} NO_DEFAULT_PATH)
  find_library(LIMN_MLIR_LIBRARY MLIR PATHS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH)
  find_program(LIMN_MLIR_TBLGEN mlir-tblgen PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH)
  limn_require(LIMN_MLIR_LIBRARY "MLIR 19" libmlir-19-dev LIMN_BUILD_MLIR)
  limn_require(LIMN_MLIR_TBLGEN mlir-tblgen mlir-19-tools LIMN_BUILD_MLIR)
endif()
