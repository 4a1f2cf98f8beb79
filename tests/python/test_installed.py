"""The package as it is installed outside the checkout, with the manual's page and the examples."""
import shutil

import pytest

from toolchains import prefix
from workspace import BUILD, ROOT

pytestmark = pytest.mark.release_only

NEWER_PYTHON = ROOT / "build/python/bin/python"
PIP = "-m pip install --quiet --no-index --disable-pip-version-check --no-compile"
WHERE = "-c 'import limn, importlib.metadata as m; print(limn.__file__, m.version(\"limn\"))'"
SETTINGS = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONPATH": ""}


def make_environment(work, python):
    """It has the system's NumPy and pip, and installs into its own folder."""
    work.shell(f"{python} -m venv --system-site-packages --without-pip own")
    return work / "own/bin/python"


def run_manual_and_examples(work, python, has_pyarrow, **env):
    shutil.copytree(ROOT / "examples/tiles", work / "tiles")
    page = (ROOT / "docs/python.md").read_text()
    if not has_pyarrow:
        start = page.index("## Traces as tables")
        page = page[:start] + page[page.index("\n## ", start) :]
    assert page.count(">>>") > 25
    work.write({"tiles/manual.txt": page.replace("```", "")})
    doctest = "-m doctest -o ELLIPSIS -o NORMALIZE_WHITESPACE manual.txt"
    pytest = "-m pytest -q -p no:cacheprovider"
    work.shell(f"cd tiles && {python} {doctest} && {python} {pytest}", env={**SETTINGS, **env})


def test_cmake_installs_a_package_that_finds_its_program_in_debians_python(work):
    packages = prefix() / "lib/python3/dist-packages"
    settings = {"PYTHONPATH": str(packages), "PATH": "/usr/bin"}
    version = work.limn("--version").split()[1]
    found = work.shell(f"python3 -B {WHERE}", env=settings)
    assert found == f"{packages}/limn/__init__.py {version}\n"
    assert (packages / "limn/py.typed").exists()
    run_manual_and_examples(work, "python3", has_pyarrow=False, **settings)


@pytest.mark.parametrize("way", ["git", "archive", "editable"])
def test_pip_installs_it_without_an_index(work, way):
    work.shell(
        f"mkdir source && cp -r {ROOT}/{{python,pyproject.toml,CMakeLists.txt,LICENSE}} source"
    )
    source = "--editable source"
    if way == "git":
        identity = "-c user.name=test -c user.email=test@localhost"
        work.shell(f"cd source && git init -q && git add . && git {identity} commit -qm test")
        source = f"git+file://{work.folder}/source"
    elif way == "archive":
        hook = "import wheel_backend; print(wheel_backend.build_sdist('.'))"
        source = work.shell(f'/usr/bin/python3 -Bc "{hook}"', env={"PYTHONPATH": "source/python"})
    python = make_environment(work, "/usr/bin/python3")
    work.shell(f"{python} {PIP} {source}", env=SETTINGS)
    folder = "source/python" if way == "editable" else "own/lib"
    assert work.shell(f"{python} {WHERE}", env=SETTINGS).startswith(f"{work.folder}/{folder}/")
    use = "import limn; limn.run('%s', trace=True).to_parquet('tables')"
    done = work.run(python, "-c", use % (ROOT / "examples/tiles/camera.toml"), env=SETTINGS)
    assert "limn.Error: writing Parquet needs pyarrow" in done.stderr


@pytest.mark.skipif(
    not NEWER_PYTHON.exists() and not shutil.which("micromamba"),
    reason="conda-forge's Python, pyarrow and DuckDB need micromamba",
)
def test_it_works_in_a_newer_python_with_pyarrow(work):
    python = make_environment(work, NEWER_PYTHON)
    work.shell(f"{python} {PIP} {ROOT}", env=SETTINGS)
    assert work.shell(f"{python} {WHERE}", env=SETTINGS).startswith(f"{work.folder}/own/")
    run_manual_and_examples(work, python, has_pyarrow=True)
    names = "parquet_checks,test_memory,test_processes"
    work.shell(
        f"{python} -m pytest -q -o pythonpath={ROOT}/tests/support --basetemp=inner"
        f" {ROOT}/tests/python/{{{names}}}.py",
        env={**SETTINGS, "LIMN_BUILD_DIR": str(BUILD)},
        timeout=1200,
    )
