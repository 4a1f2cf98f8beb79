"""scripts/run, against stand-ins for the package manager and the build."""
import pytest

from workspace import ROOT, line_of

pytestmark = pytest.mark.release_only

DPKG_QUERY = "#!/bin/sh\ncase $3 in libisal-dev|python3.11-dbg) exit 1;; esac\necho installed\n"
LOGGER = '#!/bin/sh\necho "$(basename "$0") $*" >> log\n'


@pytest.fixture
def run(work):
    work.write(
        {
            "fake/dpkg-query": DPKG_QUERY,
            "fake/id": "#!/bin/sh\necho $FAKE_USER\n",
            **{f"fake/{tool}": LOGGER for tool in ("apt-get", "sudo", "cmake", "ninja")},
            "build/release/bin/limn": '#!/bin/sh\nprintf "[%s]" "$@"\n',
            "debian": 'ID=debian\nVERSION_ID="12"\n',
            "fedora": "ID=fedora\n",
        }
    )
    work.shell(
        f"chmod +x fake/* build/release/bin/limn && cp -r {ROOT}/scripts {ROOT}/packages.txt ."
    )

    def run_script(arguments, system="debian", user=0):
        done = work.run(
            "bash",
            "-c",
            f"PATH=$PWD/fake:$PATH scripts/run {arguments}",
            env={"LIMN_OS_RELEASE": system, "FAKE_USER": str(user)},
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
    assert " libisal-dev python3.11-dbg\n" in log and log.endswith(" limn limn_disassembler\n")


def test_another_system_gets_the_list(run):
    done, log = run("--version", system="fedora")
    assert "not Debian 12" in done.stderr and "llvm-19-dev" in done.stderr and "apt-get" not in log


def test_the_viewer_brings_its_page(run):
    _, log = run("view out")
    assert log.endswith(" limn_http limn_page\n") and "limn-sim" not in log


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
