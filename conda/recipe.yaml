# Builds the conda packages `limn` and `limn-python`:
#   rattler-build build --recipe conda --channel conda-forge --output-dir build/conda
context:
  version: 0.2.0
  llvm: 21

recipe:
  name: limn
  version: ${{ version }}

source:
  path: ..

outputs:
  # This is a package of its own so that one build of `limn` serves every version of Python.
  - package:
      name: limn-python
    build:
      noarch: python
      script: python -m pip install . --no-deps --no-index
    requirements:
      host:
        - python >=3.10
        - pip
      run:
        - python >=3.10
        - numpy

  - package:
      name: limn
    build:
      script:
        # npm and curl download, and a site may have certificates of its own for that.
        env:
          NODE_EXTRA_CA_CERTS: ${{ env.get("NODE_EXTRA_CA_CERTS", default="") }}
          CURL_CA_BUNDLE: ${{ env.get("CURL_CA_BUNDLE", default="") }}
        content:
          - '[ -n "$CURL_CA_BUNDLE" ] || unset CURL_CA_BUNDLE'
          # A plugin for GCC fits only one build of it, so `limn summary flags` builds it on first use.
          - cmake -B out -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_BUILD_TYPE=Release
            -DLLVM_DIR="$PREFIX/lib/cmake/llvm" -DLIMN_BUILD_GCC_PLUGIN=OFF
            -DLIMN_BUILD_{DISASSEMBLER,CLANG_PLUGIN,MLIR,VIEWER}=ON
          # The downloads come first, so that a closed network fails the build early.
          - cmake --build out --target limn_page
          - scripts/tile-libraries "$PREFIX"
          - cmake --build out --parallel "$CPU_COUNT"
          - cmake --install out --strip
    requirements:
      build:
        - ${{ compiler('c') }}
        - ${{ compiler('cxx') }}
        - ${{ stdlib('c') }}
        - cmake >=3.25
        - ninja
        - nodejs >=20
        - curl
        - libarchive
      host:
        - zlib
        - zstd
        - liblzma-devel
        - lz4-c
        - libarchive
        - libiconv
        - isa-l
        - elfutils
        - cli11
        - fmt
        - nlohmann_json
        - tomlplusplus
        - xxhash
        - cpp-httplib
        - llvmdev ${{ llvm }}.*
        - clangdev ${{ llvm }}.*
        - mlir ${{ llvm }}.*
      run:
        - ${{ pin_subpackage('limn-python', exact=True) }}
        - libllvm${{ llvm }}
        - libmlir${{ llvm }}
        # `limn build` runs these.
        - clang ${{ llvm }}.*
        - lld ${{ llvm }}.*
        # The plugin for GCC is compiled with this.
        - gmp
        # A program that links Limn's libraries links these too.
        - zlib
        - liblzma-devel
    tests:
      - script:
          - limn --version
          - limn run "$PREFIX/share/limn/examples/tiles/heat.toml" -o heat
          - limn launch "$PREFIX/share/limn/examples/triton/add.mlir" zeros:4 zeros:4 zeros:4 4
          - python -c 'import limn; assert limn.open("heat").ok'

about:
  summary: Shows compiled code as the source it came from
  license: MIT
  license_file: LICENSE
