"""Programs that shut themselves in, give memory back, or bring their own C++ runtime."""
import pytest

from toolchains import GCC, NATIVE, frames_in, marked, prefix

pytestmark = pytest.mark.release_only

JAILED = """#define _GNU_SOURCE
#include <limn/debug.h>
#include <sched.h>
#include <unistd.h>
void serve(int* place);
int main(int count, char** words) {
  if (count > 1) limn_install_crash_handler(NULL);
  if ((geteuid() != 0 && unshare(CLONE_NEWUSER) != 0) || chroot("jail") || chdir("/")) return 77;
  limn_print_all_threads(1, 0); // print
  if (count > 1) serve(NULL); // main
}
"""
LIBRARY = "void serve(int* place) { *place = 1; } // serve"


def test_names_survive_chroot(work):
    work.write({"main.c": JAILED, "serve.c": LIBRARY, "jail/empty": ""})
    work.shell(
        "gcc -g -shared -fPIC -Wl,--build-id serve.c -o libserve.so"
        f" && gcc -g main.c -o app $PWD/libserve.so {GCC.limn_flags}"
    )
    alone = work.run("./app").stdout
    assert frames_in(alone) == marked(JAILED, ("main", "print"))
    assert alone.endswith("other threads are unknown: they could not be listed\n")
    assert frames_in(work.run("./app", "crash").stderr) == [
        *marked(LIBRARY, ("serve", "serve")),
        *marked(JAILED, ("main", "main")),
    ]


RELEASING = r"""#include <limn/debug.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
long mapped_kilobytes(void) {
  long size = 0;
  FILE* status = fopen("/proc/self/status", "r");
  for (char line[200]; fgets(line, sizeof line, status);) sscanf(line, "VmSize: %ld", &size);
  fclose(status);
  return size;
}
int main(void) {
  limn_backtrace trace;
  limn_capture(&trace);
  char* first = limn_backtrace_to_string(&trace, LIMN_TRACE_FULL);
  for (int round = 0; round < 3; ++round) {
    printf("%ld ", mapped_kilobytes());
    limn_release_caches();
    printf("%ld\n", mapped_kilobytes());
    if (strcmp(first, limn_backtrace_to_string(&trace, LIMN_TRACE_FULL)) != 0) return 1;
  }
}
"""


def test_released_caches_give_their_memory_back_and_are_read_again(work):
    text = work.shell(str(GCC.build(RELEASING, name="main.c")))
    rounds = [[int(size) for size in line.split()] for line in text.splitlines()]
    assert all(held - released > 1024 for held, released in rounds)
    assert rounds[2][1] == rounds[1][1]


NAMED = """#include <limn/debug.hpp>
#include <map>
template <class T> void visit(T&) {
  const limn::debug::Backtrace trace = limn::debug::capture();
  trace.print(1);
  trace.print(2, {true});
  std::puts(trace.frames()[0].function.c_str());
}
int main() {
  limn::debug::install_crash_handler();
  std::map<std::string, std::vector<std::string>> table;
  visit(table);
}
"""


@pytest.mark.parametrize("toolchain", NATIVE, ids=str)
def test_a_static_cxx_runtime_is_honoured_and_text_has_short_names(work, toolchain):
    program = toolchain.build(NAMED, "-g -static-libstdc++ -static-libgcc")
    assert "libstdc++" not in work.shell(f"readelf -d {program}")
    done = work.run(program)
    field = done.stdout.splitlines()[-1]
    assert frames_in(done.stdout)[0][0] == "visit<std::map<std::string, std::vector<std::string>>>"
    assert "std::allocator" in field and field in done.stderr


def test_a_project_in_c_links_through_cmakes_pkg_config(work):
    project = """cmake_minimum_required(VERSION 3.25)
        project(client C)
        find_package(PkgConfig)
        pkg_check_modules(limn REQUIRED IMPORTED_TARGET limn)
        add_executable(app main.c)
        target_link_libraries(app PkgConfig::limn)"""
    work.write({"CMakeLists.txt": project, "main.c": RELEASING})
    work.shell(f"cmake -B out -G Ninja -DCMAKE_PREFIX_PATH={prefix()} && ninja -C out")
    assert work.run("out/app").returncode == 0


def test_the_first_throw_leaves_the_loaders_error_alone(work):
    source = """#include <dlfcn.h>
        #include <cstdio>
        int main() try { throw dlopen("./absent.so", RTLD_NOW); } catch (void*) {
          std::puts(dlerror());
        }"""
    assert "absent.so" in work.run(GCC.build(source)).stdout
