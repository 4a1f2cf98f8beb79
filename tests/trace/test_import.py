"""`limn trace import`: programs, cores, and what the instructions mean."""
import gzip
import json

import pytest

from tiles import contents
from traces import QEMU, ask, ask_one, functions_of, import_records, locals_of
from tungsten import kernel, layout
from workspace import line_of

SOURCE = """
volatile int result;
__attribute__((noinline)) int inner(int value, float scale) {
  result = value * scale;  // inner
  return result;
}
__attribute__((noinline)) int outer(int depth) {
  return depth == 0 ? inner(SEVEN, 2.5f) : outer(depth - 1) + result;  // outer
}
void _start(void) {
  outer(2 + result);
  __builtin_trap();
}
"""
TARGETS = {
    "riscv32": "riscv32-linux-gnu",
    "riscv64": "riscv64-linux-gnu",
    "aarch64": "aarch64-linux-gnu",
    "arm": "armv7a-linux-gnueabihf",
    "thumb": "thumbv7a-linux-gnueabihf",
    "x86_64": "x86_64-linux-gnu",
}


def make_log(work, processor="riscv64", items=",cpu,fpu", flags="-O1 -DSEVEN=7"):
    work.write({"app.c": SOURCE})
    compiler = f"clang-19 --target={TARGETS[processor]} -g -nostdlib -static -fuse-ld=lld"
    work.shell(f"{compiler} -fno-optimize-sibling-calls {flags} app.c -o app")
    work.run("bash", "-c", f"qemu-{processor.replace('thumb', 'arm')} {QEMU}{items} -D log ./app")


@pytest.mark.parametrize("processor", TARGETS)
def test_a_qemu_log_has_source_lines_call_stacks_and_arguments(work, processor):
    make_log(work, processor)
    work.limn("trace", "import", "log", "--program", "app", "-o", "out")
    first = ask(work, "show", "--function", "inner")[0]
    state = ask_one(work, "state", "--step", first["step"])
    assert functions_of(state) == ["inner", "outer", "outer", "outer", "_start"]
    assert state["stack"][1]["line"] == line_of(SOURCE, "// outer")
    assert locals_of(state["stack"][0])["value"] == 7
    assert locals_of(state["stack"][0])["scale"] in (
        (2.5, None) if "64" not in processor else (2.5,)
    )
    assert functions_of(ask_one(work, "state")) == ["_start"]


@pytest.mark.parametrize("processor", ["riscv64", "aarch64", "arm"])
def test_without_a_program_the_logs_own_text_gives_reads_and_calls(work, processor):
    make_log(work, processor, ",cpu,in_asm")
    work.limn("trace", "import", "log", "--program", "app", "-o", "known")
    text = "".join(
        json.dumps({key: step[key] for key in ("addr", "asm", "writes")} | {"size": 4}) + "\n"
        for step in ask(work, "show", directory="known")
    )
    if processor == "riscv64":
        work.limn("trace", "import", "log", "-o", "out")
    else:
        work.limn(
            "trace",
            "import",
            "-",
            "-o",
            "out",
            stdin=f'{{"limn_trace": 1, "isa": "{processor}"}}\n{text}',
        )
    number = ask(work, "show", "--function", "inner", directory="known")[0]["step"]
    done = work.run("limn", "trace", "state", "out", "--step", number, "--json")
    assert len(json.loads(done.stdout)["stack"]) == 5 and "need the program's ELF" in done.stderr
    assert any(
        "0x7" in step["reads"].values() for step in ask(work, "show", "--steps", f"{number}-")
    )


def test_values_that_a_log_lacks_are_unknown(work):
    make_log(work, items="")
    work.limn("trace", "import", "log", "--program", "app", "-o", "out")
    steps = ask(work, "show", "--function", "inner")
    values = [
        value for step in steps for key in ("reads", "writes") for value in step[key].values()
    ]
    assert values and set(values) == {None}
    assert {(each["addr"], each["value"]) for step in steps for each in step["memory"]} == {
        (None, None)
    }
    assert "a0=?" in work.limn("trace", "show", "out")
    assert work.limn("mem", "show", "out", "result").endswith("[[?]]\n")
    assert "does not tell all of result" in work.refusal(
        "limn", "mem", "get", "out", "result", "-o", "x"
    )


def test_memory_and_origins_follow_from_the_registers_of_a_risc_v_log(work):
    make_log(work)
    work.limn("trace", "import", "log", "--program", "app", "-o", "out")
    assert json.loads(work.limn("mem", "show", "out", "result", "--json"))["values"] == [[17]]
    address = hex(work.symbols("app")["result"][0])
    origin = ask_one(work, "origin", "--address", address)
    assert [hop["asm"].split()[0] for hop in origin["hops"]] == ["sw", "fcvt.w.s"]


@pytest.mark.parametrize("items, other", [(",in_asm", "-O1 -DSEVEN=8"), ("", "-O0 -DSEVEN=7")])
def test_a_log_of_another_build_is_refused_and_the_earlier_import_stays(work, items, other):
    make_log(work, items=items)
    work.limn("trace", "import", "log", "--program", "app", "-o", "out")
    before = contents(work / "out")
    (work / "app").rename(work / "first")
    make_log(work, items=items, flags=other)
    words = ["trace", "import", "log", "--program", "first", "-o", "out"]
    assert "the log is of another build" in work.refusal("limn", *words)
    assert contents(work / "out") == before
    assert "did not fit" in work.run("limn", *words, "--ignore-mismatch").stderr


def test_a_position_independent_program_is_placed_by_the_log_or_by_an_option(work):
    make_log(work, "aarch64", flags="-O1 -DSEVEN=7 -fpie -static-pie")
    text = (work / "log").read_text()
    entry = int(text[text.index("[") :].split("/")[1], 16)
    base = hex(entry - work.symbols("app")["_start"][0])
    assert "--load-address" in work.refusal(
        "limn", "trace", "import", "log", "--program=app@0x1000", "-o", "out"
    )
    placed = (["--program=app", "--load-address", base], [f"--program=app@{base}"])
    for options in (["--program=app"], *placed):
        work.limn("trace", "import", "log", *options, "-o", "out")
        assert ask(work, "show", "--steps", 0)[0]["frames"][0]["function"] == "_start"


def test_packed_and_damaged_logs_give_the_same_steps(work):
    make_log(work, items="")
    text = (work / "log").read_text()
    work.limn("trace", "import", "log", "-o", "out")
    whole = ask(work, "show")
    mixed = ("hello\n" + text + "world\n" + text[:50]).replace("\n", "\r\n").encode()
    work.write({"log.gz": gzip.compress(mixed)})
    for source, stdin in (("log.gz", b""), ("-", mixed)):
        counts = json.loads(
            work.limn("trace", "import", source, "-o", "out", "--json", stdin=stdin)
        )
        assert ask(work, "show") == whole and counts["skipped_lines"] == 3
    work.limn("trace", "import", "-", "-o", "out", stdin=text.replace("\n", "\r").encode())
    assert ask(work, "show") == whole


def cerebras_log(*steps):
    return "".join(
        f"@{cycle} P{x}.{y}: Id: 1, Instr: {cycle}, Seq: 0, Pipe: {pipe}, "
        f"Msg: [{stage} OP] {text}\n"
        for cycle, x, y, address, opcode, named, values in steps
        for pipe, stage, text in (
            (3, "IS", f"{address}: T03 {opcode} {named}"),
            (6, "EX", f"{address}: T03 {opcode} {values}"),
        )
    )


def test_a_tungsten_layout_and_a_cerebras_log_give_lines_and_a_profile(work):
    clear = ("0x0010", "MOV16", "Dest:R4 Src0:imm(0000)", "Dest:0000 Src0:0000")
    add = ("0x0012", "FMACH", "Dest:R4 Src0:R1 Src1:R2", "Dest:4600 Src0:4000 Src1:4200")
    steps = [
        (10, 4, 1, *clear),
        (11, 4, 1, *add),
        (12, 5, 2, *add),
        (13, 4, 1, *add),
        (14, 0, 0, *add),
    ]
    work.write({"sim.log": cerebras_log(*steps), "bench-debuginfo.json": json.dumps(layout())})
    words = ["trace", "import", "sim.log", "--program", "bench-debuginfo.json", "-o", "out"]
    assert "no program is given for 2 tiles" in work.run("limn", *words).stderr
    assert "puts all its cores off" in work.refusal("limn", *words, "--offset=-9,0")
    assert "1 core left out" in work.run("limn", *words, "--offset=-4,-1").stderr
    assert work.limn("trace", "show", "out", "--tile", "1,1") == (
        "tile (1,1)\n  task 3\n"
        "  fma at ops.w:8 in accumulate at ops.w:20 in dot at dot.w:5:  a += b * c;\n"
        "         0  0x0012  fmach R4 = R1, R2;              r1=2.0 r2=3.0 -> r4=6.0\n"
    )
    rows = ask(work, "profile")
    assert [(row["tile"], row["count"]) for row in rows if row["by"] == "tile"] == [
        ([0, 0], 3),
        ([1, 1], 1),
    ]
    assert [
        (row["file"], row["line"], row["own_count"]) for row in rows if row["by"] == "line"
    ] == [
        ("ops.w", 8, 3),
        ("dot.w", 4, 1),
    ]
    assert {
        (row["callee"], row["line"], row["count"]) for row in rows if row["by"] == "inlined"
    } == {
        ("fma", 20, 3),
        ("accumulate", 5, 3),
    }
    work.limn(*words, "--offset=-4,-1", "--cycles", "11-12", "--tile", "0,0")
    assert [(step["tile"], step["step"], step["time"]) for step in ask(work, "show")] == [
        ([0, 0], 1, 11)
    ]


def test_cores_fill_a_grid_and_each_range_has_its_program(work):
    second = json.dumps(kernel()).replace("dot.w", "other.w")
    work.write({"a.json": json.dumps(kernel()), "b.json": second})
    programs = ["--program", "0-1=a.json", "--program", "2-9=b.json"]
    import_records(
        work, [{"core": n, "addr": 16} for n in range(4)], *programs, "--width=3", "--offset=1,1"
    )
    assert [
        (step["tile"], step["frames"][0]["file"], step["time"]) for step in ask(work, "show")
    ] == [
        ([1, 1], "dot.w", 0),
        ([2, 1], "dot.w", 1),
        ([3, 1], "other.w", 2),
        ([1, 2], "other.w", 3),
    ]


def test_separate_logs_without_cycles_have_no_time_and_answers_say_so(work):
    access = {"addr": "0x100", "size": 4, "value": 5}
    work.write(
        {
            "a": json.dumps({"addr": 0, "memory": [{"op": "store", **access}]}) + "\n",
            "b": json.dumps({"addr": 4, "memory": [{"op": "load", **access}]}) + "\n",
        }
    )
    work.limn("trace", "import", "a", "b", "7=b", "-o", "out")
    assert [(step["tile"], step["time"]) for step in ask(work, "show")] == [
        ([x, 0], None) for x in (0, 1, 7)
    ]
    assert "no cycles" in ask_one(work, "origin", "--tile=1,0", "--address=0x100")["reason"]
    assert "no cycles" in work.refusal("limn", "trace", "state", "out", "--tile=1,0", "--time=0")
    assert "is there twice" in work.refusal("limn", "trace", "import", "a", "0=b", "-o", "out")


def test_call_stacks_survive_traps_and_custom_opcodes_keep_the_logs_text(work):
    assembly = """
        .option norvc
        .globl _start
        _start: jal work; ebreak
        work:   .insn r 0x0b, 0, 0, a0, a1, a2; ecall; nop; ret
        trap:   jal t0, save; mret
        save:   jr t0
    """
    work.write({"app.s": assembly})
    work.shell("clang-19 --target=riscv32 -nostdlib -fuse-ld=lld -Wl,-Ttext=0x1000 app.s -o app")
    path = [0x00, 0x08, 0x0C, 0x18, 0x20, 0x1C, 0x10, 0x14, 0x18, 0x20, 0x1C, 0x04]
    records = [{"addr": 0x1000 + offset} for offset in path]
    records[1]["asm"] = "p.mac a0, a1, a2"
    records[8]["trap"] = True
    import_records(work, records, "--program", "app")
    assert ask(work, "show", "--steps", 1)[0]["asm"] == "p.mac a0, a1, a2"
    stacks = [ask_one(work, "state", "--step", number)["stack"] for number in range(len(path))]
    assert [len(stack) for stack in stacks] == [1, 2, 2, 3, 4, 3, 2, 2, 2, 3, 2, 1]
    assert [frame.get("interrupted") for frame in stacks[4]] == [None, None, True, None]


UNWINDING = """
#include <csetjmp>
#include <cstdlib>
#include <pthread.h>
std::jmp_buf place;
volatile int sink;
extern "C" {
[[gnu::noinline]] void mark_jump() { sink = 1; }
[[gnu::noinline]] void mark_catch() { sink = 2; }
[[gnu::noinline]] void mark_thread() { sink = 3; }
[[gnu::noinline]] void jump() { if (sink != 9) std::longjmp(place, 1); }
[[gnu::noinline]] void fail() { if (sink != 9) throw 1; }
int compare(const void*, const void*) { return sink; }
void* start(void*) { mark_thread(); return nullptr; }
}
int main() {
  if (setjmp(place) == 0) jump();
  mark_jump();
  try { fail(); } catch (int) { mark_catch(); }
  int pair[2] = {};
  std::qsort(pair, 2, sizeof(int), compare);
  for (int i = 0; i < 3; ++i) {
    pthread_t thread;
    pthread_create(&thread, nullptr, start, nullptr);
    pthread_join(thread, nullptr);
    for (sink = 0; sink < 20000;) sink = sink + 1;
  }
}
"""


def stacks_at_starts_of(work, function):
    steps = ask(work, "show", "--function", function)
    return [
        functions_of(
            ask_one(work, "state", "--tile=%d,%d" % tuple(step["tile"]), "--step", step["step"])
        )
        for step in steps
        if step["addr"] == steps[0]["addr"]
    ]


@pytest.mark.parametrize(
    "processor", ["aarch64", pytest.param("x86_64", marks=pytest.mark.release_only)]
)
def test_call_stacks_survive_long_jumps_exceptions_and_ended_threads(work, processor):
    work.write({"app.cpp": UNWINDING})
    work.shell(f"{processor}-linux-gnu-g++ -O1 -g -static -pthread app.cpp -o app")
    work.shell(f"qemu-{processor} {QEMU} -D log ./app")
    work.limn("trace", "import", "log", "--program", "app", "-o", "out")
    for mark in ("mark_jump", "mark_catch"):
        [stack] = stacks_at_starts_of(work, mark)
        assert stack[:2] == [mark, "main"]
    first, *others = stacks_at_starts_of(work, "mark_thread")
    assert first[:3] == ["mark_thread", "start", "start_thread"] and others == [first] * 2


def test_a_library_that_calls_back_is_a_frame_without_a_name(work):
    work.write({"app.cpp": UNWINDING})
    work.shell(f"g++ -O1 -g -no-pie app.cpp -o app && qemu-x86_64 {QEMU} -D log ./app")
    work.limn("trace", "import", "log", "--program", "app", "-o", "out")
    assert stacks_at_starts_of(work, "compare") == [["compare", None, "main", None, "_start"]]
    assert stacks_at_starts_of(work, "mark_catch") == [["mark_catch", "main", None, "_start"]]


def test_arm_float_registers_that_overlap_a_written_one_become_unknown(work):
    records = [
        {"addr": 0, "asm": "vmov s1, r0", "writes": {"s1": 1}},
        {"addr": 4, "asm": "vmov s2, r0", "writes": {"s2": 1}},
        {"addr": 8, "asm": "vldr d0, [r1]", "writes": {"d0": {"value": 0, "size": 8}}},
        {"addr": 12, "asm": "vadd.f32 s4, s1, s2", "writes": {}},
    ]
    import_records(work, records, header={"isa": "arm"})
    assert ask(work, "show", "--steps=3")[0]["reads"] == {"s1": None, "s2": "0x1"}


def test_an_import_never_replaces_a_build_and_cannot_be_run(work):
    work.write(
        {
            "k.c": "int main(void) {}",
            "k.toml": '[grid]\nwidth=1\nheight=1\n[[kernel]]\nsource="k.c"',
        }
    )
    work.limn("run", "k.toml", "--trace")
    work.write({"log": work.limn("trace", "show", "k.run", "--json"), "empty": ""})
    assert "holds a build" in work.refusal("limn", "trace", "import", "log", "-o", "k.run")
    work.limn("trace", "import", "log", "--program", "k.run", "-o", "out")
    assert ask_one(work, "diff", "k.run")["difference"] == "none"
    assert "holds an imported trace" in work.refusal("limn", "run", "out")
    work.refusal("limn", "trace", "import", "empty", "-o", "new")
    assert not (work / "new").exists()


def test_a_logs_text_stays_text(work):
    import_records(
        work, [{"addr": 0, "asm": "\x1b[2J", "function": "\x1b[2J", "writes": {"\x1b": 1}}] * 2
    )
    for command in (["show"], ["state"], ["profile"], ["origin", "--register", "\x1b"]):
        text = work.limn("trace", command[0], "out", *command[1:])
        assert "\x1b" not in text and "\\x1b" in text
