"""What a launch prints, and how it ends."""
import numpy
import pytest

from launches import EXAMPLES, kernel, launch, load, printed, show, store

pytestmark = pytest.mark.release_only

INTEGERS = [f"{sign}int{width}" for width in (8, 16, 32, 64) for sign in ("", "u")]
COUNTING = kernel("", show("id_x", "i32"))


def test_every_type_prints_as_a_tensor_and_as_a_scalar(work):
    cases = [("i1", "bool", "", [True, False]), ("bf16", "float32", "", [1.5, -256])]
    cases += [(f"f{width}", f"float{width}", "", [0.25, -1024]) for width in (16, 32, 64)]
    for name in INTEGERS:
        limits = numpy.iinfo(name)
        more = ", is_unsigned" if name.startswith("u") else ""
        cases.append((f"i{limits.bits}", name, more, [limits.max, limits.min]))
    parameters, body, arguments = [], "", []
    for n, (kind, dtype, more, values) in enumerate(cases):
        parameters.append(f"%m{n}: memref<2x{kind}>, %s{n}: {kind}")
        body += load(f"t{n}", f"m{n}", f"2x{kind}") + show(f"t{n}", f"tensor<2x{kind}>", more)
        body += show(f"s{n}", kind, more)
        arguments += [numpy.array(values, dtype), values[1]]
    done = launch(work, kernel(", ".join(parameters), body), *arguments)
    assert [each["values"] for each in done.records[::2]] == [values for *_, values in cases]
    assert [each["value"] for each in done.records[1::2]] == [values[1] for *_, values in cases]


@pytest.mark.parametrize("kind, dtype", [("f16", "float16"), ("bf16", "float32")])
def test_narrow_floats_compute_and_are_saved(work, kind, dtype):
    body = load("x", "m", f"2x{kind}") + f"%y = arith.mulf %x, %x : tensor<2x{kind}>\n"
    body += f"%z = math.erf %y : tensor<2x{kind}>\n" + store("z", "m", f"2x{kind}")
    launch(
        work, kernel(f"%m: memref<2x{kind}>", body), numpy.array([0, 3], dtype), "--save=0=z.npy"
    )
    assert numpy.load(work / "z.npy").tolist() == [0, 1]


def test_a_value_prints_as_it_was_however_late_and_though_nothing_else_uses_it(work):
    kind = "2xi32"
    tensor = f"tensor<{kind}>"
    body = load("old", "m", kind) + f"%new = arith.muli %old, %old : {tensor}\n"
    body += store("new", "m", kind) + load("again", "m", kind) + show("again", tensor)
    body += show("old", tensor)
    done = launch(work, kernel(f"%m: memref<{kind}>", body), numpy.array([2, 3], "int32"))
    assert [each["values"] for each in done.records] == [[4, 9], [2, 3]]


def test_a_lane_that_divides_by_zero_does_not_stop_the_others(work):
    body = load("x", "m", "2xi32") + "%six = arith.constant dense<6> : tensor<2xi32>\n"
    body += "%q = arith.divsi %six, %x : tensor<2xi32>\n" + show("q", "tensor<2xi32>")
    done = launch(work, kernel("%m: memref<2xi32>", body), numpy.array([-2, 0], "int32"))
    assert printed(done, "q")[0, 0] == -3


def test_a_plain_assert_keeps_its_message_and_its_line(work):
    source = kernel("%ok: i1", 'cf.assert %ok, "not so"')
    [record] = launch(work, source, "false", succeeds=False).records
    assert (record["kind"], record["prefix"], record["line"]) == ("assert", "not so", 2)


def test_programs_get_their_ids_and_the_size(work):
    body = "".join(show(f"{kind}_{axis}", "i32") for kind in ("id", "size") for axis in "xyz")
    values = [each["value"] for each in launch(work, kernel("", body), "--grid=2,1,3").records]
    assert values == [each for z in range(3) for x in range(2) for each in (x, 0, z, 2, 1, 3)]


def test_prints_are_off_until_they_are_asked_for(work):
    work.write({"k.mlir": COUNTING})
    off = work.run("limn", "launch", "k.mlir", env={"TRITON_DEVICE_PRINT": "0"})
    assert (off.returncode, off.stdout, off.stderr.count("\n")) == (0, "", 1)
    assert "TRITON_DEVICE_PRINT=1" in off.stderr
    on = work.limn("launch", "k.mlir", env={"TRITON_DEVICE_PRINT": "1"})
    assert on == "core 0 (program 0, vector)\n  k.mlir:2: id_x 0\n"


def test_prints_have_the_place_in_the_python_source(work):
    body = show("id_x", "i32") + 'loc(callsite("inner.py":7:3 at "outer.py":20:1))'
    [record] = launch(work, kernel("", body)).records
    assert (record["file"], record["line"]) == ("inner.py", 7)


def test_the_filters_and_exports_of_limn_print_apply(work):
    done = launch(work, COUNTING, "--grid=5", "--core=1-2", "--dump=run.limnprint")
    assert printed(done, "id_x").tolist() == [1, 2]
    assert work.limn("print", "run.limnprint", "--json").count("\n") == 5
    launch(work, COUNTING, "--grid=3", "--npy=ids.npy")
    assert numpy.load(work / "ids.npy").tolist() == [0, 1, 2]


def test_each_core_has_16_kib(work):
    kind = "tensor<3000xi32>"
    source = kernel("", f"%t = arith.constant dense<1> : {kind}\n" + 2 * show("t", kind))
    done = launch(work, source, "--grid=2")
    assert len(printed(done, "t")) == 2 and "buffer of 16384 bytes" in done.stderr
    assert len(printed(launch(work, source, "--grid=2", "--print-buffer=32768"), "t")) == 4


def test_a_failed_assert_has_its_index_even_with_prints_off(work):
    body = load("ok", "m", "2x2xi1") + 'hfusion.assert "not all" %ok : tensor<2x2xi1>'
    work.write({"k.mlir": kernel("%m: memref<2x2xi1>", body)})
    numpy.save(work / "m.npy", numpy.array([[True, True], [False, True]]))
    done = work.run("limn", "launch", "k.mlir", "m.npy")
    assert done.returncode == 1 and "k.mlir:5: assertion failed: not all at index 2" in done.stdout


def test_an_access_past_an_array_is_named_and_the_prints_before_it_are_shown(work):
    x = numpy.ones(20, "float32")
    words = ["--grid=3", x, x[:17], "zeros:20", 20, "--save=2=sum.npy"]
    done = launch(work, EXAMPLES / "add.mlir", *words, succeeds=False)
    assert len(printed(done, "sum")) == 2 and not (work / "sum.npy").exists()
    assert "program 2, lane [1]: reads element 17 of argument 1 (y), which has 17\n" in done.stderr


def test_a_kernel_that_never_ends_is_stopped_with_its_prints(work):
    body = show("id_x", "i32") + "%yes = arith.constant true\n"
    body += "scf.while : () -> () { memref.store %id_x, %m[] : memref<i32>\n"
    body += "scf.condition(%yes) } do { scf.yield }"
    source = kernel("%m: memref<i32>", body)
    done = launch(work, source, numpy.array(0, "int32"), "--time-limit=1", succeeds=False)
    assert printed(done, "id_x").tolist() == [0] and "passed the time limit of 1 s" in done.stderr


ENDLESS = """%zero = arith.constant 0 : i32
    %last = scf.while (%i = %id_x) : (i32) -> i32 {{
      %goes_on = arith.cmpi sge, %i, %zero : i32
      {}scf.condition(%goes_on) %i : i32
    }} do {{ ^bb0(%j: i32): scf.yield %j : i32 }} loc("k.py":9:4)"""

BRANCHES = """%is_first = arith.cmpi slt, %id_x, %size_x : i32
    cf.cond_br %is_first, ^again, ^end loc("k.py":9:4)
    ^again: cf.br ^again loc("k.py":9:4)
    ^end:"""


@pytest.mark.parametrize(
    "body, mode",
    [
        (ENDLESS.format(""), "aiv"),
        (ENDLESS.format(""), "mix"),
        (ENDLESS.format(show("i", "i32")), "aiv"),
        (BRANCHES, "aiv"),
    ],
    ids=["while", "mixed", "with its prints off", "branches"],
)
def test_an_endless_loop_that_does_nothing_does_not_end(work, body, mode):
    work.write({"k.mlir": kernel("", body, mode)})
    done = work.run("limn", "launch", "k.mlir", "--time-limit=0.2")
    assert done.returncode == 1
    assert "k.py:9: k, program 0: passed the time limit of 0.2 s" in done.stderr


@pytest.mark.parametrize("options", [[], ["--first-nan"]])
def test_a_failure_is_an_error_after_the_prints(work, options):
    body = f"""%nan = arith.constant 0x7FC00000 : f32
    {show("nan", "f32")} hfusion.assert "needs an id" %id_x : i32
    %q = arith.divsi %size_x, %id_x : i32
    {show("q", "i32")}"""
    done = launch(work, kernel("", body), *options, succeeds=False)
    kinds = [each["kind"] for each in done.records]
    assert kinds == (["non_finite", "error"] if options else ["value", "assert", "error"])
    assert "an integer division by zero" in done.records[-1]["message"]
    assert done.records[-1]["message"] in done.stderr and "warning" not in done.stderr
