# `cpack` makes an archive that works wherever it is unpacked, and a Debian package if it can.

set(CPACK_GENERATOR TGZ)
if(EXISTS /etc/debian_version AND LLVM_INSTALL_PREFIX MATCHES "^/usr")
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_CONTACT "The Limn project")
set(CPACK_PACKAGE_VENDOR ${CPACK_PACKAGE_CONTACT})
set(CPACK_PACKAGE_FILE_NAME limn-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_DESCRIPTION "\
Limn symbolizes addresses, gives C and C++ programs backtraces, prints from
within device kernels, runs and traces kernels on a grid of tiles, and
summarizes whole programs.")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# libarchive is loaded by name, so `dpkg-shlibdeps` does not see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libarchive13t64 | libarchive13")
# LLVM's library has a second name in its development package, and `dpkg-shlibdeps` at times finds only that.
if(LIMN_BUILD_DISASSEMBLER)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libllvm${llvm}")
endif()

# `dpkg-shlibdeps` finds what is linked. These are what `limn build` runs, what is loaded by name,
# what a program needs that links the libraries, and what the Python package imports.
file(STRINGS packages.txt recommended REGEX "^tiles ")
list(TRANSFORM recommended REPLACE "^tiles +" "")
list(TRANSFORM recommended REPLACE -19$ -${llvm})
list(APPEND recommended "libdebuginfod1t64 | libdebuginfod1" xdg-utils zlib1g-dev libzstd-dev
     liblzma-dev liblz4-dev python3-numpy)
list(JOIN recommended ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++, gfortran, mlir-${llvm}-tools, openmpi-bin, pkg-config")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/cmake/debian/prerm)

include(CPack)
