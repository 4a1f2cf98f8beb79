name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      image: debian:12
      # Some tests run gdb and strace, and Chromium needs more shared memory than Docker gives.
      options: --init --cap-add=SYS_PTRACE --security-opt seccomp=unconfined --shm-size=1g
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test --all
