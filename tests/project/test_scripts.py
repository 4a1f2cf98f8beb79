"""scripts/run, against stand-ins for the package manager and the build."""
import re

import pytest

from programs import CHAIN, build
from workspace import BUILD, ROOT, line_of

pytestmark = pytest.mark.release_only

DPKG_QUERY = (
    "#!/bin/sh\ncase $3 in libisal-dev|python3-dbg|*mlir*|*plugin*) exit 1;; esac\necho installed\n"
)
# This system's GCC is 13, and its apt lacks the package that LACKING names.
APT_CACHE = """#!/bin/sh
[ $1 = depends ] && exec echo "  Depends: gcc-13"
shift
for name; do
  [ $name = "$LACKING" ] || printf '%s:\\n  Candidate: 1\\n' $name
done
"""
LOGGER = '#!/bin/sh\necho "$(basename "$0") $*" >> log\n'


@pytest.fixture
def run(work):
    work.write(
        {
            "fake/dpkg-query": DPKG_QUERY,
            "fake/apt-cache": APT_CACHE,
            "fake/id": "#!/bin/sh\necho $FAKE_USER\n",
            **{f"fake/{tool}": LOGGER for tool in ("apt-get", "sudo", "cmake", "ninja")},
            "build/release/bin/limn": '#!/bin/sh\nprintf "[%s]" "$@"\n',
            "log": "",
        }
    )
    work.shell(
        f"chmod +x fake/* build/release/bin/limn"
        f" && cp -r {ROOT}/{{scripts,packages.txt,CMakeLists.txt}} ."
    )

    def run_script(arguments, user=0, **settings):
        done = work.run(
            "bash",
            "-c",
            f"PATH=$PWD/fake:$PATH scripts/run {arguments}",
            env={"FAKE_USER": str(user), "CONDA_PREFIX": "", **settings},
        )
        assert done.returncode == 0, done.stderr
        return done, (work / "log").read_text()

    return run_script


def test_only_what_is_missing_is_installed_and_only_what_is_needed_is_built(run):
    done, log = run("symbolize 'a b' 0x1")
    assert done.stdout == "[symbolize][a b][0x1]"
    assert "Installing: libisal-dev\n" in done.stderr
    assert "--no-install-recommends libisal-dev\n" in log and "sudo" not in log
    assert log.endswith(" limn\n")


def test_a_user_installs_through_sudo_and_the_example_brings_its_debug_file(run):
    _, log = run("debuginfo /usr/bin/python3.11", user=1000)
    assert "sudo env DEBIAN_FRONTEND=noninteractive apt-get install" in log
    assert " libisal-dev python3-dbg\n" in log and log.endswith(" limn limn_disassembler\n")


def test_the_plugins_headers_are_those_of_the_systems_own_gcc(run):
    assert " libisal-dev gcc-13-plugin-dev\n" in run("summary flags gcc")[1]


def test_a_package_that_apt_lacks_is_named_and_the_others_are_installed(run):
    done, log = run("launch k.mlir", LACKING="libisal-dev")
    assert "apt does not have libisal-dev" in done.stderr
    assert "--no-install-recommends libmlir-19-dev mlir-19-tools\n" in log


def test_in_limns_conda_environment_nothing_is_installed(work, run):
    work.shell("install -D /bin/true env/bin/g++ && install /bin/true env/bin/llvm-config")
    _, log = run("launch k.mlir", CONDA_PREFIX=str(work / "env"))
    assert "apt-get" not in log and log.endswith(" limn_mlir_compiler\n")


def test_a_triton_script_brings_its_engine(run):
    assert run("triton bug.py")[1].endswith(" limn limn_triton\n")


def test_the_viewer_brings_its_page(run):
    _, log = run("view out")
    assert log.endswith(" limn_http limn_page\n") and "limn_checks" not in log


def test_the_version_and_the_help_need_no_package_and_no_build(work, run):
    work.shell("rm -r build")
    assert run("--version")[0].stdout == work.limn("--version")
    done, log = run("--help")
    assert "scripts/run symbolize" in done.stdout and log == ""


def test_symbolizing_needs_no_other_command_to_be_built(work, run):
    small = "build/release/src/cli/limn_symbolize_only"
    work.shell(f"rm -r build && install -D {BUILD}/src/cli/limn_symbolize_only {small}")
    done, log = run(f"symbolize --basenames app {build(work):#x}")
    assert all(f"{function} at {file}:{line}" in done.stdout for function, file, line in CHAIN)
    assert log.endswith(" limn_symbolize_only\n")


@pytest.mark.parametrize(
    "arguments, parts",
    [
        ("mem list out", []),
        ("launch --help", []),
        ("launch k.mlir", ["MLIR"]),
        ("summary flags gcc", ["GCC_PLUGIN"]),
        ("build k.toml", ["CLANG_PLUGIN"]),
        ("run k.toml", ["CLANG_PLUGIN"]),
        ("view out", ["VIEWER"]),
    ],
)
def test_a_command_brings_only_its_own_parts(run, arguments, parts):
    _, log = run(arguments)
    every = ["CLANG_PLUGIN", "GCC_PLUGIN", "MLIR", "VIEWER"]
    assert [part for part in every if f"-DLIMN_BUILD_{part}=OFF" not in log] == parts
    assert ("libmlir-19-dev" in log) == ("MLIR" in parts)


def test_a_part_that_has_been_built_stays_when_another_is_added(work, run):
    cache = "LIMN_BUILD_VIEWER:STRING=ON\nLIMN_BUILD_MLIR:STRING=OFF\n"
    work.write({"build/release/build.ninja": "", "build/release/CMakeCache.txt": cache})
    assert "cmake" not in run("view out")[1]
    _, log = run("launch k.mlir")
    assert "CLANG_PLUGIN=OFF" in log and "VIEWER=OFF" not in log and "MLIR=OFF" not in log


def test_a_part_that_lacks_something_is_tried_again_and_the_rest_is_built(work, run):
    cache = "LIMN_BUILD_MLIR:STRING=AUTO\nLIMN_BUILD_MLIR_LACKS:INTERNAL=mlir-tblgen is missing\n"
    work.write({"build/release/build.ninja": "", "build/release/CMakeCache.txt": cache})
    assert "cmake" not in run("mem list out")[1]
    _, log = run("launch k.mlir")
    assert "-DLIMN_BUILD_MLIR=AUTO" in log and log.endswith(" limn\n")


def test_a_failed_stage_stops_only_what_needs_it_and_is_named_at_the_end(work):
    script = f"""source {ROOT}/scripts/setup.sh && source {ROOT}/scripts/stages.sh
    fail_early() {{ false; echo too far; }}
    stage build fail_early
    stage tests --after build echo tested
    stage lint echo linted
    finish_stages"""
    done = work.run("bash", "-euc", script)
    assert (done.returncode, done.stdout) == (1, "linted\n")
    rows = re.findall(r"(?m)^(\w+) +(FAILED|not run|passed)", done.stderr)
    assert rows == [("build", "FAILED"), ("tests", "not run"), ("lint", "passed")]
    assert done.stderr.endswith(" seconds: build.\n")


def test_without_a_terminal_the_demonstration_shows_the_failure_exports_it_and_ends(work):
    output = work.shell(f"{ROOT}/scripts/demo out 2>&1")
    source = (ROOT / "examples/tiles/camera.c").read_text()
    assert "edge: nan" in output and "not a brightness" in output
    assert f"camera.c:{line_of(source, 'publish(picture')}" in output
    assert (work / "out.html").read_text().startswith("<!doctype html>")


def test_on_a_terminal_the_demonstration_opens_the_browser(work):
    work.write({"browser": '#!/bin/sh\necho "$1" > address && kill $PPID\n'})
    (work / "browser").chmod(0o755)
    demo = f"{ROOT}/scripts/demo out"
    work.run("script", "-qc", demo, "/dev/null", env={"BROWSER": str(work / "browser")})
    assert (work / "address").read_text().startswith("http://127.0.0.1:")
