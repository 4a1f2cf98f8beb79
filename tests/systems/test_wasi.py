"""limn::debug under Node's WASI."""
import pytest

from systems import WASI, c_project, source_of
from workspace import line_of

pytestmark = pytest.mark.release_only

PANIC = source_of("panic.cpp")
TRAPPED = 134
IN_C = """#include <limn/debug.h>
#include <errno.h>
#include <stdio.h>
int main(void) {
  limn_backtrace trace;
  size_t count = 1;
  limn_capture(&trace);
  limn_backtrace_addresses(&trace, &count);
  limn_backtrace_print(&trace, 1, 0);
  printf("%zu [%s] %d\\n", count, limn_backtrace_to_string(&trace, 0),
         !limn_install_crash_handler(NULL) && errno == ENOSYS);
  fflush(stdout);
  LIMN_ASSERT(limn_is_debugger_attached());
}
"""


@pytest.mark.parametrize("flags", ["-g", "-O2"])
def test_the_backtrace_is_empty_and_the_output_goes_to_standard_error(work, flags):
    done = WASI.run(work, WASI.build(source_of("parser.cpp"), f"{flags} -Wall -Wextra -Werror"))
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "done\n")


def test_a_panic_is_its_message_and_a_trap(work):
    done = WASI.run(work, WASI.build(PANIC), LIMN_BACKTRACE="1")
    assert done.stderr == f"main.cpp:{line_of(PANIC, '// inner')}:3: panic: index out of range\n"
    assert done.returncode == TRAPPED


def test_the_breakpoint_is_a_trap(work):
    done = WASI.run(work, WASI.build(PANIC), "break")
    assert (done.returncode, done.stderr) == (TRAPPED, "")


def test_c_has_the_same(work):
    done = WASI.run(work, WASI.build(IN_C, "-std=c99 -Wall -Werror", "main.c"))
    assert done.stdout == "0 [] 1\n" and done.returncode == TRAPPED
    assert done.stderr.endswith(": panic: assertion failed: limn_is_debugger_attached()\n")


def test_find_package_serves_a_project_that_has_only_c(work):
    work.shell(c_project(work, "wasi"))
    assert WASI.run(work, "out/client").stderr == "done\n"
