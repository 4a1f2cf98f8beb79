"""Kernels and arguments as users have them, and wrong ones."""
import numpy
import pytest

from launches import EXAMPLES, kernel, launch, load, printed, show

pytestmark = pytest.mark.release_only

ECHO = kernel("%m: memref<2x3xi32>", load("t", "m", "2x3xi32") + show("t", "tensor<2x3xi32>"))


def test_arrays_in_either_order_and_byte_order_are_read(work):
    array = numpy.asfortranarray(numpy.arange(6).reshape(2, 3).astype(">i4"))
    assert printed(launch(work, ECHO, array), "t").tolist() == [array.tolist()]


@pytest.mark.parametrize(
    "outputs, problem",
    [
        ("--dump m.npy", "would replace the input"),
        ("--save 0=./m.npy", "would replace the input"),
        ("--dump same --save 0=./same", "named for two outputs"),
    ],
)
def test_no_output_replaces_an_array_or_another_output(work, outputs, problem):
    work.write({"k.mlir": ECHO})
    numpy.save(work / "m.npy", numpy.ones((2, 3), "int32"))
    assert problem in work.refusal("limn", "launch", "k.mlir", "m.npy", *outputs.split())
    assert numpy.load(work / "m.npy").sum() == 6


def test_a_file_from_a_newer_mlir_or_from_windows_is_read(work):
    source = ECHO.replace(
        "writable : memref<2x3xi32>", "writable : memref<2x3xi32> to tensor<2x3xi32>"
    )
    done = launch(work, "\ufeff" + source.replace("\n", "\r\n"), "zeros:2x3")
    assert printed(done, "t").shape == (1, 2, 3)


def test_numbers_are_rounded_as_numpy_rounds_them(work):
    texts = ["0.1", "-65504", "6e-8", "2049", "2051", "6.1e-5", "0"]
    parameters = ", ".join(f"%x{n}: f16" for n in range(len(texts)))
    body = "".join(show(f"x{n}", "f16") for n in range(len(texts)))
    values = [each["value"] for each in launch(work, kernel(parameters, body), *texts).records]
    assert numpy.array(values, "float16").tolist() == [numpy.float16(each) for each in texts]


@pytest.mark.parametrize(
    "words, cause",
    [
        ("x.npy", "add takes 4 arguments, not 1: (x: memref<?xf32>, y: "),
        ("x.npy 3 x.npy 4", "argument 1 (y: memref<?xf32>): takes a .npy file"),
        ("x.npy wide.npy x.npy 4", "wide.npy has float64, not float32"),
        ("x.npy gone.npy x.npy 4", "argument 1 (y: memref<?xf32>): gone.npy: no such file"),
        ("x.npy x.npy zeros:-1 4", "'-1' is not a shape"),
        ("x.npy x.npy x.npy 4.5", "argument 3 (count: i32): '4.5' is not a number of that type"),
        ("x.npy x.npy x.npy 4294967296", "is not a number of that type"),
        ("x.npy x.npy x.npy 4 --save=3=o.npy", "argument 3 (count: i32) is not an array"),
        ("x.npy x.npy x.npy 4 --kernel=sub", "has no kernel 'sub'; --kernel takes one of: add"),
    ],
)
def test_a_wrong_argument_is_named(work, words, cause):
    numpy.save(work / "x.npy", numpy.zeros(4, "float32"))
    numpy.save(work / "wide.npy", numpy.zeros(4))
    assert cause in work.refusal("limn", "launch", EXAMPLES / "add.mlir", *words.split())


@pytest.mark.parametrize(
    "source, cause",
    [
        ("", "k.mlir: has no kernel"),
        (kernel("", "%r = tt.get_program_id x : i32"), "k.mlir:2:"),
        (
            kernel("", 'call @f() : () -> () loc("k.py":4:2)') + "func.func private @f()",
            "k.py:4:2: @f has no body",
        ),
        (
            kernel("", "%r = gpu.lane_id\n" + show("r", "index")),
            "k.mlir:2:6: 'gpu.lane_id' op cannot",
        ),
        ("[" * 100_000, "nested more than 256 deep"),
        ("ML\xefR\0", "is not the text of MLIR"),
    ],
    ids=["empty", "unknown dialect", "no body", "unsupported op", "deep", "binary"],
)
def test_what_cannot_run_is_refused_at_its_place(work, source, cause):
    work.write({"k.mlir": source})
    assert cause in work.refusal("limn", "launch", "k.mlir", "--print")


@pytest.mark.parametrize("option", ["--grid=0", "--grid=1,1,1,1", "--grid=65536x65536", "--save=2"])
def test_wrong_usage_has_exit_code_2(work, option):
    assert work.run("limn", "launch", "k.mlir", option).returncode == 2


def test_limn_opt_reads_newer_spellings_and_refuses_deep_nesting(work):
    newer = ECHO.replace(
        "writable : memref<2x3xi32>", "writable : memref<2x3xi32> to tensor<2x3xi32>"
    )
    work.write({"old.mlir": ECHO, "new.mlir": newer, "deep.mlir": "[" * 100_000, "out": "kept"})
    assert work.shell("limn-opt new.mlir") == work.shell("limn-opt old.mlir")
    assert "nested more than 256 deep" in work.refusal("limn-opt", "deep.mlir", "-o", "out")
    assert (work / "out").read_text() == "kept"
    work.shell("ln -s out link && limn-opt new.mlir -o link")
    assert "to_tensor" in (work / "out").read_text()


def test_lowering_too_early_names_the_passes_that_are_missing(work):
    work.write({"k.mlir": ECHO})
    passes = ["--convert-hfusion-to-hivm", "--convert-hivm-to-std", "--convert-hivm-to-llvm"]
    assert "limn-lower-to-loops" in work.run("limn-opt", "k.mlir", *passes).stderr
