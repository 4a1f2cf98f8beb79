"""Traces through libraries that come and go, and the handler that is preloaded."""
import json
import signal

import pytest

from toolchains import GCC, PROCESSORS, frames_in, marked, program_source, preload_library

pytestmark = pytest.mark.release_only

# Each argument is a step: load a library, call through it, unload it, or run a command.
HOST = program_source("debug/programs/plugin_host.cpp")
PLUGIN = """
__attribute__((noinline)) static void NAME(void (*call)(void)) {
  volatile char room[ROOM];
  call();
  room[0] = 0;
}
void enter(void (*call)(void)) { NAME(call); __asm__ volatile(""); }
"""
LINKS = ["-g", "-g -Wl,--build-id=none", ""]


def plugin(name, flags="-g", room=24, compiler="gcc", path="plugin.so"):
    macros = f"-DNAME={name} -DROOM={room}"
    no_clones = "-fno-ipa-sra" if compiler.endswith("gcc") else ""
    return f"{compiler} -O2 {no_clones} {flags} -shared -fPIC {macros} plugin.c -o {path}"


def steps(work, *words, toolchain=GCC):
    work.write({"plugin.c": PLUGIN})
    done = toolchain.run(work, toolchain.build(HOST), *words)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize("flags", LINKS)
@pytest.mark.parametrize("toolchain", PROCESSORS, ids=str)
def test_a_library_loaded_later_by_a_relative_path_is_found_after_chdir(work, toolchain, flags):
    work.write({"plugin.c": PLUGIN})
    work.shell(plugin("older", flags, compiler=toolchain.c))
    done = steps(work, "./plugin.so", "chdir", "call", "show", "print", toolchain=toolchain)
    assert done.stdout == "take older enter main \n"
    assert [name for name, _ in frames_in(done.stderr)] == ["take", "older", "enter", "main"]


# With the same room and no debug info, the two builds have the same build id too.
@pytest.mark.parametrize("room", [24, 88])
@pytest.mark.parametrize("flags", LINKS)
@pytest.mark.parametrize("install", ["mv new.so plugin.so", "cp new.so plugin.so"])
def test_a_library_rebuilt_at_the_same_path_has_its_new_names_and_frames(
    work, flags, room, install
):
    use = ["./plugin.so", "call", "show", "close"]
    done = steps(
        work,
        plugin("older", flags),
        *use,
        plugin("newer", flags, room, path="new.so"),
        install,
        *use,
    )
    assert done.stdout == "take older enter main \ntake newer enter main \n"


def test_a_trace_through_an_unloaded_library_does_not_get_its_successors_names(work):
    done = steps(
        work,
        plugin("older"),
        "./plugin.so",
        "call",
        "close",
        "show",
        plugin("newer"),
        "./plugin.so",
        "show",
        "print",
    )
    assert done.stdout == "take ?? ?? main \n" * 2
    assert "newer" not in done.stderr


@pytest.mark.parametrize("flags", LINKS[:2])
def test_a_library_replaced_while_loaded_never_gets_the_new_files_names(work, flags):
    replace = plugin("newer", flags, path="new.so") + " && mv new.so plugin.so"
    done = steps(work, plugin("older", flags), str(work / "plugin.so"), replace, "call", "show")
    # Only a privileged process can open the file that it has mapped.
    assert done.stdout in ("take older enter main \n", "take ?? ?? main \n")


def test_a_library_that_holds_limn_stays_loaded_once_its_handler_is_installed(work):
    library = """#include <limn/debug.hpp>
        extern "C" void enter(void (*)()) {
          limn::debug::install_crash_handler();
          try { throw 1; } catch (int) {}
        }"""
    host = """#include <dlfcn.h>
        int main(void) {
          void* library = dlopen("./plugin.so", RTLD_NOW);
          ((void (*)(void))dlsym(library, "enter"))();
          dlclose(library);
          return *(volatile int*)8; // fault
        }"""
    work.write({"plugin.cpp": library, "main.c": host})
    work.shell(
        f"g++ -shared -fPIC plugin.cpp -o plugin.so {GCC.limn_flags} && gcc -g main.c -o app"
    )
    assert frames_in(work.run("./app").stderr) == marked(host, ("main", "fault"))


UNCHANGED = program_source("debug/programs/unchanged.c")


def preloaded(work, *words, **environment):
    work.write({"main.c": UNCHANGED})
    work.shell("gcc -g main.c -o app")
    return work.run("./app", *words, env={"LD_PRELOAD": preload_library(), **environment})


@pytest.mark.parametrize("start", ["posix_thread", "c_thread"])
def test_the_preloaded_handler_prepares_every_thread(work, start):
    done = preloaded(work, start)
    assert done.returncode == -signal.SIGSEGV and "stack overflow" in done.stderr
    assert frames_in(done.stderr)[-1:] == marked(UNCHANGED, (start, start))


def test_the_preloaded_handler_takes_its_options_from_the_environment(work):
    done = preloaded(
        work, "p", LIMN_CRASH_FD="1", LIMN_CRASH_FORMAT="json", LIMN_CRASH_TIME_LIMIT_MS="0"
    )
    record = json.loads(done.stdout)
    assert record["addresses"] and "frames" not in record


@pytest.mark.parametrize(
    "name, value",
    [
        ("LIMN_CRASH_FD", "77"),
        ("LIMN_CRASH_FD", "two"),
        ("LIMN_CRASH_FORMAT", "xml"),
        ("LIMN_CRASH_THREADS", "some"),
        ("LIMN_CRASH_TIME_LIMIT_MS", "-1"),
    ],
)
def test_a_bad_setting_is_named_and_the_program_runs_as_before(work, name, value):
    done = preloaded(work, **{name: value})
    assert (done.returncode, done.stdout) == (0, "left\n")
    assert done.stderr.startswith(f"limn: {name}={value}: ") and done.stderr.count("\n") == 1


def test_the_preloaded_handler_knows_where_an_exception_was_thrown(work):
    source = """#include <string>
        int parse() { std::string text = "x"; return std::stoi(text); } // parse
        int main() try { return parse(); } catch (...) { throw; } // main"""
    work.write({"main.cpp": source})
    work.shell("g++ -g main.cpp -o app")
    text = work.run("./app", env={"LD_PRELOAD": preload_library()}).stderr
    assert "std::invalid_argument: stoi" in text
    assert frames_in(text) == marked(source, ("parse", "parse"), ("main", "main"))
