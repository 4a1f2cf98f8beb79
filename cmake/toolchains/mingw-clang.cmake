# For 64-bit Windows, with Debian's clang-19 and the libraries of g++-mingw-w64-x86-64-posix. Debian has
# two sets of those, and Clang does not choose between them.
include(${CMAKE_CURRENT_LIST_DIR}/mingw.cmake)
file(GLOB runtimes /usr/lib/gcc/x86_64-w64-mingw32/*-posix)
set(CMAKE_C_COMPILER clang-19)
set(CMAKE_CXX_COMPILER clang++-19)
set(CMAKE_C_COMPILER_TARGET x86_64-w64-mingw32)
set(CMAKE_CXX_COMPILER_TARGET x86_64-w64-mingw32)
set(CMAKE_CXX_FLAGS_INIT
    "-nostdinc++ -isystem ${runtimes}/include/c++ -isystem ${runtimes}/include/c++/x86_64-w64-mingw32")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-fuse-ld=lld -L${runtimes}")
