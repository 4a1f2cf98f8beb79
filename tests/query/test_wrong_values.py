"""From a wrong finite value to its line. NumPy says what the values should be."""
import json
import shlex

import numpy
import pytest

from protocol import check
from tiles import build, put, run
from traces import ask, ask_one
from workspace import Workspace, line_of

# Tile 0 sends its `b` to tile 1, and both multiply their own `a` by it.
PRODUCT = """
float a[4][8], b[8][8], c[4][8];
struct cell { struct cell* next; int counts[3]; } cells[2], *head;
int main(void) {
  for (int i = 0; i < 64; ++i) {
    if (limn_tile_x() == 0) limn_send_f32(LIMN_EAST, b[i / 8][i % 8]);
    else b[i / 8][i % 8] = limn_receive_f32(LIMN_WEST);
  }
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 8; ++j) {
      float sum = 0;
      for (int k = 0; k < 8; ++k) sum += a[i][k] * (IS_WRONG && limn_tile_x() ? b[j][k] : b[k][j]);
      c[i][j] = sum;  // product
    }
  }
  head = cells;
  head->next = &cells[1];
  for (volatile int round = 1; round <= 3; ++round) {
    ((volatile struct cell*)head->next)->counts[1] += round;  // count
  }
}
"""
RANDOM = numpy.random.default_rng(0)
A = RANDOM.integers(1, 9, (1, 2, 4, 8)).astype(numpy.float32)
B = RANDOM.integers(1, 9, (8, 8)).astype(numpy.float32)

# Tile 0 works, and then tile 1 does. Tile 2 only waits for tile 1.
RELAY = """
volatile int sink;
void spin(int rounds) { for (int i = 0; i < rounds; ++i) sink = i; }
void spin(float rounds) { for (int i = 0; i < rounds; ++i) sink = i; }
int main() {
  const int x = limn_tile_x();
  if (x > 0) sink = limn_receive_i32(LIMN_WEST);  // wait
  void (*volatile whole)(int) = spin;
  void (*volatile real)(float) = spin;
  if (x == 0) whole(3000);
  if (x == 1) real(100);
  if (x < 2) limn_send_i32(LIMN_EAST, 1);
}
"""


@pytest.fixture(scope="module")
def products(tmp_path_factory):
    """`out` has the transposed index. `right` and `plain`, which is not optimised, do not."""
    work = Workspace(tmp_path_factory.mktemp("products"))
    for name, level, is_wrong in (("right", 2, 0), ("plain", 0, 0), ("out", 2, 1)):
        build(work, PRODUCT, 2, rest=f"flags = ['-O{level}', '-DIS_WRONG={is_wrong}']")
        put(work, "a", A)
        put(work, "b", B, "--tile=0,0")
        run(work, "--trace")
        (work / "out").rename(work / name)
    numpy.save(work / "reference.npy", A @ B)
    return work


def test_a_check_names_the_wrong_elements_and_its_command_shows_the_transposed_index(products):
    wrong = numpy.argwhere(A[0, 1] @ B.T != A[0, 1] @ B)
    done = products.run("limn", "mem", "check", "out", "c", "reference.npy", "--json")
    answer = check("MemoryCheck", json.loads(done.stdout))
    assert (done.returncode, answer["compared"], answer["wrong"]) == (1, 64, len(wrong))
    assert answer["first_wrong"][0] == {
        "tile": [1, 0],
        "name": "c[0][0]",
        "value": (A[0, 1] @ B.T)[0, 0],
        "expected": (A[0, 1] @ B)[0, 0],
    }
    advice = products.run("limn", "mem", "check", "out", "c", "reference.npy").stdout
    tree = products.limn(*shlex.split(advice.splitlines()[-1])[1:])
    assert "← a[0][0] * b[0][0] + a[0][1] * b[0][1] + a[0][2] * b[0][2] + … 5 more terms" in tree
    assert f"b[0][1] = {B[0, 1]} ← b[0][1]@(0,0)" in tree


def test_a_check_takes_one_matrix_of_blocks_and_a_tolerance(products):
    numpy.save(products / "blocks.npy", numpy.hstack((A @ B)[0]).astype(float) + 0.25)
    words = ["mem", "check", "right", "c", "blocks.npy"]
    assert products.run("limn", *words).returncode == 1
    assert products.run("limn", *words, "--tolerance=0.25").returncode == 0
    numpy.save(products / "small.npy", B[:3])
    assert "(3, 8)" in products.refusal("limn", "mem", "check", "right", "c", "small.npy")


@pytest.mark.parametrize("directory", ["right", "plain"])
def test_a_tree_has_every_term_with_the_value_that_numpy_has(products, directory):
    options = ["--tile=1,0", "--address=c[2][5]", "--depth=1", "--terms=8"]
    tree = check("ValueNode", ask_one(products, "origin", *options, directory=directory)["tree"])
    assert tree["formula"] == " + ".join(f"a[2][{k}] * b[{k}][5]" for k in range(8))
    assert tree["value"] == (A @ B)[0, 1, 2, 5]
    assert tree["step"]["frames"][0]["line"] == line_of(PRODUCT, "// product")
    assert {node["name"]: node["value"] for node in tree["inputs"]} == {
        **{f"a[2][{k}]": A[0, 1, 2, k] for k in range(8)},
        **{f"b[{k}][5]": B[k, 5] for k in range(8)},
    }


def test_the_writes_to_a_place_have_their_old_and_new_values(products):
    writes = ask(products, "writes", "head->next->counts[2 - 1]", "--tile=1,0")
    assert [(check("Write", each)["old"], each["new"]) for each in writes] == [
        (0, 1),
        (1, 3),
        (3, 6),
    ]
    assert {each["frames"][0]["line"] for each in writes} == {line_of(PRODUCT, "// count")}
    local = ask(products, "writes", "round", "--tile=1,0", "--step", writes[0]["step"])
    assert [each["new"] for each in local] == [1, 2, 3, 4]
    assert [each["tile"] for each in ask(products, "writes", "c[3][7]")] == [[0, 0], [1, 0]]


@pytest.mark.parametrize(
    "place, problem",
    [
        ("c[4][0]", "has no index 4"),
        ("head->last", "no member 'last'"),
        ("head->next->next->counts", "is null"),
        ("c[1", "expected `]`"),
        ("round", "--step"),
    ],
)
def test_a_wrong_place_is_refused_with_the_reason(products, place, problem):
    done = products.run("limn", "trace", "writes", "out", place)
    assert done.returncode != 0 and problem in done.stderr and not done.stdout


def test_builds_are_compared_by_their_values_whatever_their_instructions(products):
    same = products.run("limn", "trace", "diff", "plain", "right", "--values", "--json")
    assert same.returncode == 0
    assert all(json.loads(line)["compared_values"] > 64 for line in same.stdout.splitlines())
    done = products.run("limn", "trace", "diff", "plain", "out", "--values", "--json")
    first, second = (check("TileValueDiff", json.loads(line)) for line in done.stdout.splitlines())
    assert (done.returncode, first["difference"], second["what"]) == (1, "none", "c[0][0]")
    assert second["values"] == [(A[0, 1] @ B)[0, 0], (A[0, 1] @ B.T)[0, 0]]
    assert second["steps"][1]["frames"][0]["line"] == line_of(PRODUCT, "// product")


def test_an_overrun_is_the_first_difference_and_what_is_left_out_is_named(work):
    source = """struct { int from[2], to[2], sum; } all = {{3, 4}, {0, 0}, 0};
union { float real; int whole; } either;
__attribute__((noinline)) void copy(volatile int* to, int count) {
  for (int i = 0; i < count; ++i) to[i] = all.from[i % 2] + i;  // copy
}
int main(void) {
  copy(all.to, COUNT);
  for (int i = 0; i < 2; ++i) *(volatile int*)&all.sum += all.to[i];
  either.real = COUNT;
}"""
    for count in (2, 3):
        build(work, source, rest=f"flags = ['-DCOUNT={count}']")
        run(work, "--trace", "--no-checks")
        (work / "out").rename(work / f"out{count}")
    found = json.loads(
        work.run("limn", "trace", "diff", "out2", "out3", "--values", "--json").stdout
    )
    assert (found["what"], found["not_compared"]) == ("all.sum", ["either"])
    assert found["steps"][1]["frames"][0]["line"] == line_of(source, "// copy")


def test_waits_and_the_critical_path_name_the_tile_that_holds_the_others_up(work):
    build(work, RELAY, 3, name="k.cpp")
    report = run(work, "--trace").report
    waits = [check("WaitRow", row) for row in ask(work, "profile", "--by=wait")]
    assert [(row["tile"], row["peer"], row["line"]) for row in waits] == [
        ([2, 0], [1, 0], line_of(RELAY, "// wait")),
        ([1, 0], [0, 0], line_of(RELAY, "// wait")),
    ]
    assert sum(row["time"] for row in waits) == sum(report["waiting_by_tile"][0])
    path = check("CriticalPath", ask_one(work, "critical-path"))
    assert [segment["tile"] for segment in path["segments"]] == [[0, 0], [1, 0], [2, 0]]
    assert path["length"] == report["instructions_by_tile"][0][2] + report["waiting_by_tile"][0][2]
    assert (path["tiles"][0]["tile"], path["lines"][0]["line"]) == (
        [0, 0],
        line_of(RELAY, "(int r"),
    )

    names = [row["function"] for row in ask(work, "profile", "--by=function")]
    assert names[:2] == ["spin(int)", "spin(float)"]
    assert {tuple(step["tile"]) for step in ask(work, "show", "--function=spin(float)")} == {(1, 0)}
