# Finds what the libraries are built with. parts.cmake does so for the commands.

include(CheckCXXSourceCompiles)
include(CheckCXXSymbolExists)
include(CMakePushCheckState)

# An outer project may have left the flags of its own checks.
cmake_reset_check_state()

# Sets LIMN_HAVE_<NAME>. The library is linked by its plain name, so that users' programs can link
# it statically or dynamically, and so that an installation holds no path of the build machine.
function(limn_find_optional name header library package loss)
  set(found FALSE)
  if(LIMN_WITH_${name})
    find_path(LIMN_${name}_INCLUDE_DIR ${header})
    find_library(LIMN_${name}_LIBRARY ${library})
    if(LIMN_${name}_INCLUDE_DIR AND LIMN_${name}_LIBRARY)
      set(found TRUE)
    elseif(CMAKE_CROSSCOMPILING)
      message(STATUS "Limn is built without lib${library}, which the toolchain lacks.")
    else()
      message(STATUS "Limn leaves out ${loss}: lib${library} is missing (Debian: ${package}).")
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

# A compiler from conda has its own C library, which the system's headers do not fit.
cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH compilers_folder)
cmake_path(GET compilers_folder PARENT_PATH compilers_prefix)
if(EXISTS ${compilers_prefix}/conda-meta)
  list(APPEND CMAKE_PREFIX_PATH ${compilers_prefix})
endif()

find_package(Threads REQUIRED)
limn_find_optional(ZLIB zlib.h z zlib1g-dev "sections compressed with zlib")
limn_find_optional(ZSTD zstd.h zstd libzstd-dev "sections compressed with zstd")
limn_find_optional(XZ lzma.h lzma liblzma-dev MiniDebugInfo)
limn_find_optional(LZ4 lz4.h lz4 liblz4-dev "cubins compressed with LZ4")

# Linux's C libraries have iconv, but in a conda environment GNU libiconv's header hides theirs.
check_cxx_symbol_exists(_LIBICONV_VERSION iconv.h LIMN_HAVE_GNU_LIBICONV)
set(limn_iconv "")
if(LIMN_HAVE_GNU_LIBICONV AND LIMN_SYSTEM STREQUAL linux)
  set(limn_iconv -liconv)
endif()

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
