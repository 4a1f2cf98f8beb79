"""Scripts that use Triton itself, which only conda-forge has. The `*_checks.py` files run there."""
import os
import signal
import subprocess
from pathlib import Path

import pytest

from toolchains import prefix
from workspace import ROOT

pytestmark = pytest.mark.release_only

FOLDER = Path(os.environ.get("LIMN_TRITON_PREFIX", ROOT / "build/triton"))
HERE = Path(__file__).parent

HEAD = "import sys, numpy, triton, triton.language as tl\n"
SHOW = (
    HEAD
    + """@triton.jit
def show(x, N: tl.constexpr):
    tl.device_print("x", tl.load(x + tl.arange(0, N)))
    tl.device_print("count", tl.num_programs(0))
show[(3,)](numpy.float32([1, 2, 3, sys.argv[1]]), 4)
show[(1,)](numpy.float32([5, 6]), 2)
"""
)


@pytest.fixture
def env(tmp_path):
    if not (FOLDER / "bin/python3").exists():
        pytest.skip("Triton comes from conda-forge, and there is no micromamba")
    return {
        "PATH": f"{FOLDER}/bin:{os.environ['PATH']}",
        "PYTHONPATH": "",
        "PYTHONPYCACHEPREFIX": str(FOLDER / "bytecode"),
        "TRITON_CACHE_DIR": str(tmp_path / "cache"),
    }


@pytest.mark.parametrize("name", ["language", "bug", "torch"])
def test_kernels_run_under_pytest(work, env, name):
    options = "-q -p no:cacheprovider -c /dev/null --noconftest -W error::limn.LimnWarning".split()
    done = work.run("limn", "triton", "-m", "pytest", *options, HERE / f"{name}_checks.py", env=env)
    assert done.returncode == 0 and " passed" in done.stdout, done.stdout + done.stderr


def test_the_variable_alone_turns_an_installed_package_on(work, env):
    work.write({"k.py": SHOW, "off.py": HEAD + "print('limn' in sys.modules)"})
    env = {**env, "PYTHONPATH": str(prefix() / "lib/python3/dist-packages")}
    assert "[1, 2, 3, 4]" in work.shell("LIMN_TRITON=1 python3 k.py 4", env=env)
    assert work.shell("python3 off.py", env=env) == "False\n"
    installed = work.shell(f"PYTHONPATH= {prefix()}/bin/limn triton k.py 4", env=env)
    assert "[1, 2, 3, 4]" in installed


def test_prints_are_folded_and_their_dumps_compared(work, env):
    work.write({"k.py": SHOW})
    shown = work.limn("triton", "--dump", "good", "k.py", 4, env=env)
    assert shown.count("[1, 2, 3, 4]") == 1 and "programs 0-2" in shown and "k.py:4: x:" in shown
    work.limn("triton", "--dump=bad", "k.py", 9, env=env)
    assert work.limn("print", "good", "--prefix", "x", "--core", "0").count("f32[") == 2
    done = work.run("limn", "print", "--diff", "good", "bad")
    assert done.returncode == 1 and "k.py:4" in done.stdout and "[3]" in done.stdout


def test_a_later_process_uses_the_cache_and_a_copy_names_its_own_file(work, env):
    work.write({"k.py": SHOW, "copy.of.py": SHOW})
    work.limn("triton", "k.py", 4, env=env)
    cached = {each: each.stat().st_mtime_ns for each in (work / "cache").glob("*/*.limn")}
    work.limn("triton", "k.py", 4, env=env)
    assert cached == {each: each.stat().st_mtime_ns for each in (work / "cache").glob("*/*.limn")}
    assert len(cached) == 2 and "copy.of.py:4" in work.limn("triton", "copy.of.py", 4, env=env)
    work.write({"k.py": SHOW.replace("@triton.jit", "@triton.jit(\n)")})
    assert "k.py:5: x:" in work.limn("triton", "k.py", 4, env=env)
    [ttir] = [each for each in (work / "cache").glob("*/*.ttir") if "4xf32" in each.read_text()][:1]
    assert "[0, 0, 0, 0]" in work.limn("launch", ttir, "--print", "zeros:4")


def test_an_endless_kernel_is_interrupted_and_python_goes_on(work, env):
    script = """@triton.jit
def spin(flag):
    tl.store(flag + 1, 1)
    while tl.load(flag, volatile=True) == 0:
        pass
import threading, time
flag = numpy.zeros(2, "i4")
def tell():
    while flag[1] == 0:
        time.sleep(0.01)
    print("spinning", flush=True)
threading.Thread(target=tell, daemon=True).start()
try:
    spin[(2,)](flag)
except KeyboardInterrupt:
    flag[0] = 1
    spin[(2,)](flag)
    print("went on")
"""
    work.write({"k.py": HEAD + script})
    with work.start(
        *"limn triton k.py".split(),
        env={**os.environ, **env},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline() == "spinning\n"
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate()
    assert output == "went on\n" and "k.py:5: spin, program" in errors


def test_all_after_the_script_is_the_scripts_own(work):
    work.write({"k.py": "import os, sys; print(sys.argv[1:], os.environ['LIMN_CHECKS'])"})
    words = ["--dump", "--", "[a,b]", "--help", ""]
    assert work.limn("triton", "--checks", "-nan", "k.py", *words) == f"{words} -nan\n"


@pytest.mark.parametrize(
    "words, problem", [("", "name a script"), ("--checks bonds k.py", "there is no check 'bonds'")]
)
def test_wrong_usage_is_refused_before_python_starts(work, words, problem):
    done = work.run("limn", "triton", *words.split())
    assert done.returncode == 2 and problem in done.stderr
