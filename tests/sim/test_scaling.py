"""One run on any number of threads and ranks."""
import os
import signal
import subprocess

import pytest

from tiles import EXAMPLES, build, contents, get, run
from toolchains import program_source
from workspace import wait_until

RESULTS = ["final.image", "prints.limnprint", "report.json", "trace.limntrace"]
# Open MPI's own start-up leaks, and it does not work with a sanitizer's allocator.
with_mpi = pytest.mark.release_only


def mpirun(ranks):
    """Its ranks talk through shared memory. Open MPI 5 refuses to listen on loopback alone."""
    words = ["mpirun", "-n", str(ranks), "--oversubscribe", "--mca", "btl", "self,vader"]
    words += ["--mca", "pml", "ob1"]
    if "(Open MPI) 4." in subprocess.getoutput("mpirun --version"):
        words += ["--mca", "oob_tcp_if_include", "lo"]
    return words + (["--allow-run-as-root"] if os.geteuid() == 0 else [])


def results_of(work, *command):
    done = work.run(*command)
    files = contents(work / "out")
    return done.stdout, {name: files.get(name) for name in RESULTS}


# Some tiles print, some fault, and that leaves others waiting.
TROUBLE = """
int row[2], sum;
int main(void) {
  const int x = limn_tile_x(), y = limn_tile_y();
  for (int i = 0; i < 3000 + 500 * x; ++i) __asm__ volatile("");
  for (int round = 0; round < 40; ++round) {
    if (limn_has_neighbour(LIMN_NORTH)) sum += limn_receive_i32(LIMN_NORTH);
    if (limn_has_neighbour(LIMN_SOUTH)) limn_send_i32(LIMN_SOUTH, sum + round);
    if (round == 20 && (x + y) % 7 == 0) row[x] = 100 / (y + 1);
  }
  LIMN_PRINT(limn_tile_output(), " sum: ", sum);
}
"""


def build_case(work, case):
    if case == "handlers":
        build(work, program_source("sim/programs/gossip.c"), 7, 5, grid="queue_depth = 64")
    elif case == "faults":
        build(work, TROUBLE, 6, 5, rest="rect = [1, 0, 5, 5]")
    else:
        work.limn("build", EXAMPLES / f"{case}.toml", "-o", "out")


CASES = ["heat", "systolic", "handlers", "faults"]


@pytest.mark.parametrize("case", CASES)
def test_any_number_of_threads_gives_the_same_files(work, case):
    build_case(work, case)
    command = ["limn", "run", "out", "--trace", "--jitter=1"]
    alone = results_of(work, *command, "--threads=1")
    assert all(alone[1].values())
    for threads in (2, 3, 50):
        assert results_of(work, *command, f"--threads={threads}") == alone, threads


@with_mpi
@pytest.mark.parametrize("case, ranks", zip(CASES, [2, 3, 4, 3]))
def test_so_does_any_number_of_ranks(work, case, ranks):
    build_case(work, case)
    command = ["limn", "run", "out", "--trace", "--races=2"]
    alone = results_of(work, *command, "--threads=1")
    assert results_of(work, *mpirun(ranks), *command, "--threads=2") == alone


@with_mpi
def test_the_first_rank_builds_and_sets_values_for_all_though_some_have_no_tile(work):
    work.write(
        {
            "k.c": "int n; int main(void) { n *= 2; }",
            "k.toml": '[grid]\nwidth = 2\nheight = 1\n[[kernel]]\nsource = "k.c"\n',
            "n.bin": b"\1\0\0\0\2\0\0\0",
        }
    )
    done = work.run(*mpirun(3), "limn", "run", "k.toml", "-o", "out", "--input", "n=n.bin")
    assert done.returncode == 0 and done.stderr.count("2 tiles finished") == 1, done.stderr
    assert get(work, "n").tolist() == [[2, 4]]


@with_mpi
def test_ranks_with_commands_of_their_own_each_run_alone(work):
    build(work, "int n; int main(void) { n = 1; }", 2)
    script = "limn run out -o copy$OMPI_COMM_WORLD_RANK"
    assert work.run(*mpirun(2), "sh", "-c", script).returncode == 0
    assert [get(work, "n", directory=f"copy{rank}").tolist() for rank in (0, 1)] == [[[1, 1]]] * 2


@with_mpi
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_rank_that_dies_ends_the_run_and_the_earlier_results_stay(work, how):
    build(work, "volatile int n; int main(void) { for (;;) ++n; }", 2)
    run(work, "--instruction-limit=1000")
    before = contents(work / "out")
    script = "echo $$ > pid$OMPI_COMM_WORLD_RANK; exec limn run out --time-limit 600"
    with subprocess.Popen(
        [*mpirun(2), "sh", "-c", script], cwd=work.folder, stderr=subprocess.PIPE, text=True
    ) as process:
        wait_until(lambda: (work / "out/.limn-unfinished").exists(), process)
        os.kill(int((work / "pid1").read_text()), how)
        errors = process.communicate(timeout=300)[1]
    assert process.returncode != 0 and "since a rank has died" in errors
    assert contents(work / "out") == before
    assert work.run("limn", "mem", "show", "out", "n").returncode == 0


def test_mpi_is_loaded_only_under_mpirun(work):
    build(work, "int main(void) {}")
    loaded = work.shell("LD_DEBUG=libs limn run out 2>&1")
    assert "libc.so" in loaded and "libmpi" not in loaded
