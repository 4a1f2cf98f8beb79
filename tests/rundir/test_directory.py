"""The run directory: whose its files are, and which build they belong to."""
import json
import shutil
import subprocess

import numpy
import pytest

from tiles import build, contents, get, layout_text, put, run

COUNTER = "int n = START; float other[SIZE]; int main(void) { ++n; }"
PROJECT = {
    "k.c": '#include "k.h"\n' + COUNTER,
    "k.h": "#define START 1",
    "k.toml": layout_text(2, rest="set = { SIZE = 2 }"),
}


def build_counter(work, *options, directory="out"):
    work.write(PROJECT)
    work.limn("build", "k.toml", "-o", directory, *options)


def test_a_folder_that_limn_did_not_make_is_never_written_to(work):
    work.write({**PROJECT, "mine/bench-debuginfo.json": "{}", "web/manifest.json": "{}"})
    before = contents(work.folder)
    for target in (".", "mine", "web", "k.c"):
        work.refusal("limn", "build", "k.toml", "-o", target)
    for words in (["run", "mine"], ["mem", "list", "mine"], ["mem", "set", "mine", "n", "k.c"]):
        assert "Limn did not build it" in work.refusal("limn", *words)
    assert contents(work.folder) == before


def test_a_new_build_removes_only_what_limn_wrote(work):
    build_counter(work)
    run(work)
    mine = {"notes.txt": b"a", "k_artefacts/k0.txt": b"b", "plots/n.npy": b"c", "report.json": b"d"}
    work.write({f"out/{name}": data for name, data in mine.items()})
    (work / "link").symlink_to("out")
    work.write({"j.c": "int main(void) {}", "j.toml": layout_text(source="j.c")})
    work.limn("build", "j.toml", "-o", "link")
    listed = json.loads((work / "link/manifest.json").read_text())["files"]
    left = contents(work / "out")
    assert set(left) == {*mine, *listed, "manifest.json"} and "final.image" not in left
    assert all(left[name] == data for name, data in mine.items())


@pytest.mark.parametrize(
    "name, words",
    [("j_artefacts/j0.elf", ["build", "j.toml", "-o", "out"]), ("report.json", ["run", "out"])],
)
def test_a_users_file_that_is_in_the_way_is_not_replaced(work, name, words):
    build_counter(work)
    work.write(
        {"j.c": "int main(void) {}", "j.toml": layout_text(source="j.c"), f"out/{name}": "x"}
    )
    before = contents(work / "out")
    assert f"{name}: Limn did not write this" in work.refusal("limn", *words)
    assert contents(work / "out") == before


def test_a_manifest_cannot_make_a_build_delete_files_elsewhere(work):
    build_counter(work)
    work.write({"away/precious": "x"})
    (work / "out/link").symlink_to("../away")
    for name in ("link/precious", "../away/precious", str(work / "away/precious")):
        manifest = json.loads((work / "out/manifest.json").read_text())
        manifest["files"][name] = {"written_by": "run", "hash": ""}
        work.write({"out/manifest.json": json.dumps(manifest)})
        work.run("limn", "build", "k.toml", "-o", "out")
        assert (work / "away/precious").exists()


def test_files_from_different_builds_are_refused_and_a_build_mends_it(work):
    for directory, size in (("out", 2), ("other", 3)):
        build_counter(work, "--set", f"SIZE={size}", directory=directory)
        put(work, "n", numpy.full((1, 2), size, numpy.int32), directory=directory)
        run(work, directory=directory)
    readers = {"initial.image": ["run", "mixed"], "final.image": ["mem", "show", "mixed", "n"]}
    for name in ["bench.map", "bench-debuginfo.json", "k_artefacts/k0.elf", *readers]:
        shutil.copytree(work / "out", work / "mixed", dirs_exist_ok=True)
        shutil.copy(work / "other" / name, work / "mixed" / name)
        for words in [readers[name]] if name in readers else readers.values():
            assert f"mixed/{name}: is from another build" in work.refusal("limn", *words)
    (work / "mixed/final.image").unlink()
    (work / "mixed/listing.json").unlink()
    assert "listing.json: is missing" in work.refusal("limn", "run", "mixed")
    work.limn("run", "k.toml", "-o", "mixed", "--set", "SIZE=2")
    assert get(work, "n", directory="mixed").tolist() == [[3, 3]]


def test_a_newer_format_is_refused_and_left_alone(work):
    build_counter(work)
    path = work / "out/manifest.json"
    path.write_text(path.read_text().replace('"version": 2', '"version": 3'))
    for words in (["run", "out"], ["build", "k.toml", "-o", "out"], ["mem", "list", "out"]):
        assert "format version 3; this Limn reads versions 1 to 2" in work.refusal("limn", *words)


def test_a_directory_can_be_moved_and_needs_no_sources(work):
    build_counter(work)
    (work / "out").rename(work / "moved")
    (work / "k.c").unlink()
    assert "warning" not in run(work, directory="moved").stderr
    work.write({"k.c": "another"})
    assert "k.c has changed since" in run(work, directory="moved").stderr
    assert get(work, "n", directory="moved").tolist() == [[2, 2]]


def test_run_builds_a_layout_only_when_something_has_changed(work):
    work.write(PROJECT)

    def builds(*options):
        done = work.run("limn", "run", "k.toml", *options)
        assert done.returncode == 0, done.stderr
        return "built 1 kernel" in done.stderr

    assert [builds(), builds(), builds("--set", "SIZE=3"), builds()] == [True, False, True, True]
    work.write({"k.toml": "# A comment.\n" + PROJECT["k.toml"]})
    assert not builds()
    work.write({"k.h": "#define START 5"})
    assert builds() and get(work, "n", directory="k.run").tolist() == [[6, 6]]


def test_set_values_outlast_a_rebuild_by_run_where_they_still_fit(work):
    build_counter(work)
    put(work, "n", numpy.int32(10), "--tile", "1,0")
    put(work, "other", numpy.ones((1, 2, 2), numpy.float32))
    work.write({"k.h": "int before = 1;\n#define START 5"})
    done = work.run("limn", "run", "k.toml", "-o", "out", "--set", "SIZE=3")
    assert "keeps the values that were set for n\n" in done.stderr
    assert "does not have the values that were set for other\n" in done.stderr
    assert get(work, "n").tolist() == [[6, 11]] and not get(work, "other").any()
    assert "were set for n\n" in work.run("limn", "build", "k.toml", "-o", "out").stderr
    assert get(work, "n").tolist() == [[5, 5]]


def test_commands_that_change_one_directory_take_turns(work):
    build(work, "int n; int main(void) {}", 8)
    commands = []
    for x in range(8):
        numpy.save(work / f"{x}.npy", numpy.int32(x + 1))
        commands.append(["limn", "mem", "set", "out", "n", f"{x}.npy", "--tile", f"{x},0"])
    for process in [subprocess.Popen(words, cwd=work.folder) for words in commands]:
        assert process.wait() == 0
    assert get(work, "n").tolist() == [list(range(1, 9))]


def test_a_run_that_cannot_be_saved_is_still_shown_and_leaves_the_earlier_one(work):
    source = 'int main(void) { LIMN_PRINT(limn_tile_output(), " x: ", 1); }'
    build(work, source, 20, 20)
    run(work)
    before = contents(work / "out")
    done = work.run("bash", "-c", "ulimit -f 100; exec limn run out")
    assert done.returncode == 1 and "cannot be written" in done.stderr
    assert done.stdout.count(" x: 1") == 400 and contents(work / "out") == before
