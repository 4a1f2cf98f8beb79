"""What is installed works after it has been moved, and brings little with it."""
import re

import pytest

from programs import build
from toolchains import prefix
from workspace import BUILD, ROOT, line_of

pytestmark = pytest.mark.release_only

CLIENT = """
#include <limn/symbolizer.hpp>
#include <cstdio>
int main(int, char** words) {
  const auto symbolizer = limn::Symbolizer::open(words[1]);
  for (const limn::Frame& frame : symbolizer->resolve(std::stoull(words[2])))
    std::printf("%s ", frame.function.c_str());
}
"""
PROJECT = """
cmake_minimum_required(VERSION 3.16)
project(client C CXX)
set(CMAKE_CXX_STANDARD 17)
find_package(limn 0.1 REQUIRED)
add_executable(client client.cpp)
target_link_libraries(client PRIVATE limn::symbolize)
"""
USES = """
add_executable(traced traced.cpp)
target_link_libraries(traced PRIVATE limn::debug)
add_library(kernel OBJECT kernel.c)
target_link_libraries(kernel PRIVATE limn::device)
"""
PRINTS = f"""
add_executable(matmul {ROOT}/examples/matmul_threads.cpp)
target_link_libraries(matmul PRIVATE limn::print)
"""
USERS = {
    "traced.cpp": """#include <limn/debug.hpp>
    int main() { limn::debug::capture().print(1); }""",
    "kernel.c": """#include <limn/device/print.h>
    void kernel(limn_print_buffer* out, int n) { LIMN_PRINT(out, "n", n); }""",
}
NESTED = """#include <limn/debug.hpp>
#include <cstdio>
struct Parser {
  limn::debug::Backtrace where() { return limn::debug::capture(); }
};
int main() {
  auto trace = Parser().where();
  for (const auto& frame : trace.frames()) std::puts(frame.to_string().c_str());
}
"""
RUNTIMES = {"libc", "libm", "libstdc++", "libgcc_s"}


@pytest.fixture
def address(work):
    work.shell(f"cmake --install {BUILD} --prefix first && mv first prefix")
    work.write({"client.cpp": CLIENT, "CMakeLists.txt": PROJECT + USES, **USERS})
    return build(work, "gcc -O2 -g -gz step.c main.c -o app")


def needed(work, program):
    names = set(re.findall(r"NEEDED.*\[(.*?)\.so", work.shell(f"readelf -d {program}")))
    return {name for name in names if not name.startswith("ld-linux")}


def test_find_package_gives_a_library_that_needs_only_runtimes_and_decompressors(work, address):
    work.shell("cmake -B out -G Ninja -DCMAKE_PREFIX_PATH=$PWD/prefix && ninja -C out")
    assert work.shell(f"out/client app {address}") == "scale blend step "
    assert needed(work, "out/client") <= RUNTIMES | {"libz", "libzstd", "liblzma", "liblz4"}
    assert work.shell("out/traced") == "  0: main\n"
    assert not re.search(r"llvm::|isal_|nlohmann|CLI::", work.shell("nm -C out/client"))


@pytest.mark.parametrize("compiler", ["g++ -static", "clang++-19"])
def test_pkg_config_gives_flags_for_cxx17(work, address, compiler):
    work.shell(
        f"{compiler} -std=c++17 -Wall -Wextra -Wpedantic -Werror client.cpp -o client "
        "$(PKG_CONFIG_PATH=prefix/lib/pkgconfig pkg-config --cflags --libs limn)"
    )
    assert work.shell(f"./client app {address}") == "scale blend step "


def test_pkg_config_serves_backtraces_and_a_bare_metal_kernel(work, address):
    flags = "PKG_CONFIG_PATH=prefix/lib/pkgconfig pkg-config --cflags --libs"
    work.shell(f"g++ -std=c++17 traced.cpp -o traced $({flags} limn)")
    assert work.shell("./traced") == "  0: main\n"
    work.shell(f"clang-19 --target=riscv32 -ffreestanding -c kernel.c $({flags} limn-device)")
    assert "kernel" in work.symbols("kernel.o")


def test_the_module_for_printing_has_only_flags_that_nvcc_takes(work, address):
    flags = work.shell("PKG_CONFIG_PATH=prefix/lib/pkgconfig pkg-config --cflags --libs limn-print")
    assert {flag[:2] for flag in flags.split()} == {"-I", "-L", "-l"}
    work.shell(f"g++ -std=c++17 {ROOT}/examples/matmul_threads.cpp -o matmul {flags}")
    assert "c: f32[4, 4]" in work.shell("./matmul")


def test_the_commands_find_their_module_and_load_llvm_only_to_disassemble(work, address):
    work.shell("ln -s prefix/bin/limn linked")
    assert "<record>" in work.shell("./linked listing app")
    assert (work / "prefix/share/limn/schemas/debuginfo.schema.json").exists()
    work.shell("rm -r prefix/lib/limn")
    assert "scale at" in work.shell(f"./linked symbolize app {address:#x}")
    assert "llvm-19-dev" in work.refusal("./linked", "listing", "app")
    assert not any("LLVM" in name for name in needed(work, "prefix/bin/limn"))


def test_configuring_says_which_part_is_left_out_and_why(work):
    configure = f"cmake -S {ROOT} -B out -G Ninja -DLIMN_MLIR_TBLGEN=OFF -DLIMN_BUILD_VIEWER=OFF"
    said = work.shell(configure)
    reason = "mlir-tblgen is missing (Debian: mlir-19-tools, conda-forge: mlir)"
    assert f"leaves out `limn-opt`, and `limn launch` for Ascend's IR: {reason}" in said
    assert "leaves out `limn view`, as LIMN_BUILD_VIEWER is off" in said
    assert said.count("leaves out") == 2 and "limn-opt" not in work.shell("ninja -C out -t targets")
    failed = work.run("cmake", "out", "-DLIMN_BUILD_MLIR=ON")
    assert failed.returncode == 1 and reason in " ".join(failed.stderr.split())


def test_a_gcc_that_is_too_old_is_refused_at_once(work):
    work.write({"old": '#!/bin/sh\nexec g++ -w -U__GNUC__ -D__GNUC__=11 "$@"\n'})
    done = work.run("bash", "-c", f"chmod +x old && CXX=$PWD/old cmake -S {ROOT} -B out -G Ninja")
    assert done.returncode == 1 and "Limn needs 12 or later" in " ".join(done.stderr.split())


def fetching(work):
    work.shell(
        f"mkdir origin && cp -r {ROOT}/{{CMakeLists.txt,cmake,include,src}} origin && cd origin"
        " && git init -q -b main && git add . && git -c user.name=t -c user.email=t commit -qm t"
    )
    return f"""include(FetchContent)
    FetchContent_Declare(limn GIT_REPOSITORY file://{work / "origin"} GIT_TAG main)
    FetchContent_MakeAvailable(limn)"""


@pytest.mark.parametrize("target", ["riscv32", "riscv64"])
@pytest.mark.parametrize("way", [fetching, lambda work: "find_package(limn REQUIRED)"])
def test_a_bare_metal_project_in_c_gets_the_device_headers(work, target, way):
    work.write(
        {
            "CMakeLists.txt": f"""cmake_minimum_required(VERSION 3.25)
            project(kernel C)
            {way(work)}
            add_library(kernel kernel.c)
            target_link_libraries(kernel limn::device)""",
            **USERS,
        }
    )
    work.shell(
        f"CC='clang-19 --target={target} -ffreestanding' CXX=false cmake -B out -G Ninja"
        " -DCMAKE_SYSTEM_NAME=Generic -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY"
        f" -DCMAKE_PREFIX_PATH={prefix()} && ninja -C out"
    )
    assert " T kernel" in work.shell("llvm-nm-19 out/libkernel.a")


@pytest.mark.parametrize("way", [fetching, lambda work: "find_package(limn REQUIRED)"])
def test_the_target_is_found_whatever_the_projects_own_checks_have_left(work, way):
    work.write(
        {
            "CMakeLists.txt": f"""cmake_minimum_required(VERSION 3.25)
            project(client C CXX)
            find_package(Threads)
            set(CMAKE_REQUIRED_FLAGS -std=c11)
            {way(work)}
            if(NOT TARGET limn::debug)
              message(FATAL_ERROR "no libraries")
            endif()"""
        }
    )
    configure = f"CC=clang-19 CXX=clang++-19 cmake -B out -G Ninja -DCMAKE_PREFIX_PATH={prefix()}"
    work.shell(configure)
    failed = work.run("cmake", "out", "-DCMAKE_CXX_FLAGS=--wrong")
    assert "cannot ask the compiler" in failed.stderr and "--wrong" in failed.stderr
    work.shell("cmake out -DCMAKE_CXX_FLAGS=")


@pytest.mark.parametrize("compiler", ["aarch64-linux-gnu-gcc", "x86_64-w64-mingw32-gcc"])
def test_a_project_for_another_target_is_told_that_it_gets_no_libraries(work, compiler):
    work.write(
        {
            "CMakeLists.txt": """cmake_minimum_required(VERSION 3.25)
            project(client C)
            find_package(limn REQUIRED)
            if(TARGET limn::debug OR NOT TARGET limn::device)
              message(FATAL_ERROR "wrong targets")
            endif()"""
        }
    )
    assert "only limn::device" in work.shell(
        f"CC={compiler} cmake -B out -G Ninja -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY"
        f" -DCMAKE_PREFIX_PATH={prefix()}"
    )


def test_fetch_content_needs_only_a_compiler_and_serves_an_older_glibc(work):
    """This is one test because it builds the libraries again, which takes a minute."""
    fetch = fetching(work)
    address = build(
        work, "gcc -O2 -g step.c main.c -o app && objcopy --compress-debug-sections app packed"
    )
    work.write(
        {
            "client.cpp": CLIENT.replace(
                "  for (",
                "  if (!symbolizer) return !std::puts("
                "symbolizer.error().message.c_str());\n  for (",
            ),
            "CMakeLists.txt": PROJECT.replace("find_package(limn 0.1 REQUIRED)", fetch)
            + USES
            + PRINTS,
            **USERS,
            "traced.cpp": NESTED,
        }
    )
    work.shell(
        "cmake -B out -G Ninja -DCMAKE_CXX_FLAGS=-g1 -DLIMN_WITH_{ZLIB,ZSTD,XZ,LZ4}=OFF"
        " -DLIMN_HAVE_DL_FIND_OBJECT=OFF && ninja -C out",
        timeout=1200,
    )
    cache = (work / "out/CMakeCache.txt").read_text()
    assert not re.findall(r"(?im)^\w*(?:llvm|npm|gtest|cli11|python|fmt)\w*:", cache)
    assert needed(work, "out/client") | needed(work, "out/traced") <= RUNTIMES
    assert work.shell(f"out/client app {address}") == "scale blend step "
    assert "c: f32[4, 4]" in work.shell("out/matmul")
    assert "zlib, which this build of Limn lacks" in work.shell(f"out/client packed {address}")
    assert re.findall(r"(?m)^\S+ at traced.cpp:\d+", work.shell("out/traced")) == [
        f"Parser::where at traced.cpp:{line_of(NESTED, 'capture()')}",
        f"main at traced.cpp:{line_of(NESTED, 'Parser().where()')}",
    ]
    # Debug info that this build cannot unpack leaves the names.
    work.shell("objcopy --compress-debug-sections out/traced packed")
    assert work.shell("./packed") == "Parser::where\nmain\n"
