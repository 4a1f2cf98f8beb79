# All that Limn is built with, from conda-forge. It needs no root:
#   conda env create --file environment.yml && conda activate limn
name: limn
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The libraries and the commands.
  - c-compiler
  - cxx-compiler
  - cmake>=3.25
  - ninja
  - zlib
  - zstd
  - liblzma-devel
  - lz4-c
  - libarchive
  - isa-l
  - elfutils
  - cli11
  - fmt
  - nlohmann_json
  - tomlplusplus
  - xxhash
  - llvmdev=21
  # The compilers' plugins, `limn launch` and the viewer.
  - gmp
  - clangdev=21
  - mlir=21
  - pkg-config
  - cpp-httplib
  - nodejs>=20
  # What the commands run and import.
  - lld=21
  - curl
  - fortran-compiler
  - python
  - numpy
