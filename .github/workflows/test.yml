name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: Debian ${{ matrix.debian }}
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        # The formatters' opinions change with their versions, so only one release runs all checks.
        include:
          - {debian: 12, options: --all}
          - {debian: 13, options: ""}
    container:
      image: debian:${{ matrix.debian }}
      # Some tests run gdb and strace, and Chromium needs more shared memory than Docker gives.
      options: --init --cap-add=SYS_PTRACE --security-opt seccomp=unconfined --shm-size=1g
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test ${{ matrix.options }}
