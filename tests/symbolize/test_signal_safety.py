"""The core of the symbolizer runs in a signal handler, on a small stack, with no heap."""
import pytest

from programs import CHAIN, build, gcc
from workspace import BUILD, ROOT

HANDLER = r"""
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "symbolize/module.h"

using namespace limn;

extern "C" void* __libc_malloc(size_t);
extern "C" void* __libc_calloc(size_t, size_t);
extern "C" void* __libc_realloc(void*, size_t);

static volatile bool heap_is_corrupt;
static void check_heap() { if (heap_is_corrupt) _exit(7); }
extern "C" void* malloc(size_t size) { check_heap(); return __libc_malloc(size); }
extern "C" void* calloc(size_t n, size_t size) { check_heap(); return __libc_calloc(n, size); }
extern "C" void* realloc(void* old, size_t size) { check_heap(); return __libc_realloc(old, size); }

struct Fatal final : Reporter {
  void report(Severity, std::string_view, std::string_view) override { _exit(8); }
};

static const char* path;
static Address address;

static void on_signal(int) {
  Arena arena;
  Fatal reporter;
  const object::Environment environment{arena, reporter, object::built_in_decompressors()};
  const auto module = symbolize::Module::open(environment, **object::open_object(arena, path), {});
  ScratchList<symbolize::FrameView> frames(arena);
  (*module)->resolve(address, frames);
  for (const symbolize::FrameView& frame : frames) {
    const std::string_view name = (*module)->names().qualified(*frame.function);
    const auto line = Failure::of(name, " ", frame.line, "\n");
    if (write(1, line.c_str(), line.view().size()) < 0) _exit(9);
  }
}

int main(int, char** words) {
  path = words[1];
  address = strtoull(words[2], nullptr, 0);
  static char stack[128 << 10];
  const stack_t alternate{.ss_sp = stack, .ss_flags = 0, .ss_size = sizeof stack};
  sigaltstack(&alternate, nullptr);
  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGUSR1, &action, nullptr);
  heap_is_corrupt = true;
  raise(SIGUSR1);
  _exit(0);
}
"""


@pytest.mark.release_only
def test_a_handler_resolves_an_address_without_malloc(work):
    work.write({"handler.cpp": HANDLER})
    libraries = " ".join(
        f"{BUILD}/src/{name}/liblimn_{name}.a" for name in ("symbolize", "dwarf", "object", "base")
    )
    work.shell(
        f"g++ -std=c++23 -fno-exceptions -I{ROOT}/src handler.cpp {libraries} "
        "-lz -lzstd -llzma -llz4 -lstdc++ -lsupc++ -o handler"
    )
    expected = "".join(f"{name} {line}\n" for name, _, line in CHAIN)
    for compression in ("zlib", "zstd"):
        address = build(work, gcc())
        work.shell(
            f"objcopy --only-keep-debug --compress-debug-sections={compression} app app.debug"
            " && objcopy --strip-all --add-gnu-debuglink=app.debug app"
        )
        assert work.shell(f"./handler app {address}") == expected
    work.shell("g++ -O2 -g -x c++ step.c main.c -o app")
    assert work.shell(f"./handler app {work.first_call('app', '_Z4stepi')}") == expected
