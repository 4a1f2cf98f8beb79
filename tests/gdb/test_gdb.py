"""Real gdb on recordings and imports. The programs' sources say what it must show."""
import json
import re
import shutil
import subprocess

import pytest

from gdb import debug, functions_in, line_in, value_in
from tiles import build, run
from traces import QEMU, ask, record
from workspace import ROOT, Workspace, line_of

# The words changed in gdb 16.
END_OF_TRACE = "No more reverse-execution history|Reached end of recorded history"

PROGRAM = """
int total;
volatile int seen;
__attribute__((noinline)) int leaf(int value, float scale) {
  int scaled = value * scale;  // scale
  total += scaled;  // add
  return scaled;  // leaf returns
}
__attribute__((noinline)) int mid(int count) {
  int sum = 0;
  for (int i = 0; i < count; ++i) {
    int part = leaf(i + 1, 1.5f);  // call
    sum += part;  // sum
  }
  return sum;
}
int main(void) {
  total = 0;
  seen = mid(4);
  seen = total;  // read
  return 0;
}
"""
START = "void _start(void) { main(); __builtin_trap(); }"
TARGETS = {
    "riscv64": "riscv64-linux-gnu",
    "arm": "armv7a-linux-gnueabihf",
    "thumb": "thumbv7a-linux-gnueabihf",
    "aarch64": "aarch64-linux-gnu",
    "x86_64": "x86_64-linux-gnu -fpie -static-pie",
}

# A matrix product by panels, in which packing a panel copies one element too many. What follows the
# panel in memory is the result.
PANELS = """
#define N 4
struct { float a[N * N + 1], panel[N * N], c[N][N]; } m;
__attribute__((noinline)) void pack(float* to, const float* from, int n) {
  for (int i = 0; i <= n; ++i) to[i] = from[i];  // overrun
}
__attribute__((noinline)) void gemm(void) {
  for (int i = 0; i < N; ++i)
    for (int j = 0; j < N; ++j) m.c[i][j] += m.panel[i * N + j];
}
int main(void) {
  const int x = limn_tile_x();
  for (int i = 0; i <= N * N; ++i) m.a[i] = 100 * x + i;
  if (x > 0) m.a[0] = limn_receive_f32(LIMN_WEST);  // receive
  if (x < 2) limn_send_f32(LIMN_EAST, m.a[1] * 2);  // send
  for (int round = 0; round < 2; ++round) {
    pack(m.panel, m.a, N * N);  // pack
    gemm();  // gemm
  }
}
"""


def lines(*marks, source=PROGRAM):
    return [line_of(source, mark) for mark in marks]


def import_program(work, processor, items=",cpu,fpu"):
    work.write({"app.c": PROGRAM + START})
    compiler = f"clang-19 --target={TARGETS[processor]} -g -nostdlib -static -fuse-ld=lld"
    work.shell(f"{compiler} app.c -o app")
    work.run("bash", "-c", f"qemu-{processor.replace('thumb', 'arm')} {QEMU}{items} -D log ./app")
    work.limn("trace", "import", "log", "--program=app", "-o", "out")


@pytest.fixture(scope="module")
def panels(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("it's a $(trace)"))
    record(work, PANELS, 3, 2, options=["--no-checks"])
    return work


@pytest.mark.per_compiler
@pytest.mark.parametrize("processor", [*TARGETS, "tile"])
def test_gdbs_commands_work_in_both_directions(work, processor):
    if processor == "tile":
        record(work, PROGRAM, rest="flags = ['-O0']")
    else:
        import_program(work, processor)
    script = [
        ("break leaf if value == 3", None),
        ("continue", "// scale"),
        ("backtrace", None),
        ("next", "// add"),
        ("info locals", None),
        ("print scale", None),
        ("x/d &total", None),
        ("disassemble", None),
        ("finish", "// call"),
        ("next", "// sum"),
        ("delete", None),
        ("reverse-next", "// call"),
        ("step", None),
        ("reverse-finish", "// call"),
        ("watch total", None),
        ("continue", "// leaf returns"),
        ("continue", "// leaf returns"),
        ("reverse-continue", "// add"),
        ("delete", None),
        ("reverse-step", None),
        (f"tbreak {line_of(PROGRAM, '// read')}", None),
        ("continue", "// read"),
        ("rwatch total", None),
        ("continue", "// read"),
    ]
    outputs = debug(work, *(command for command, _ in script))
    assert [line_in(text) for text, (_, mark) in zip(outputs, script) if mark] == lines(
        *(mark for _, mark in script if mark)
    ), outputs
    assert functions_in(outputs[2]) == ["leaf", "mid", "main"]
    assert (outputs[4], value_in(outputs[5])) == ("scaled = 4\n", "1.5")
    assert outputs[6].split()[-1] == "4" and "=> 0x" in outputs[7]
    assert outputs[12].startswith("leaf (")
    assert "Value returned is $2 = 4" in outputs[8]
    changes = re.findall(r"Old value = (\d+)\nNew value = (\d+)", "".join(outputs))
    assert changes == [("4", "8"), ("8", "14"), ("14", "8")] and "Value = 14" in outputs[-1]


def test_a_watchpoint_and_one_reverse_continue_find_an_overrun(panels):
    *_, value, _, stop, backtrace = debug(
        panels,
        "break gemm thread 3",
        "continue",
        "print m.c[0][0]",
        "watch m.c[0][0]",
        "reverse-continue",
        "backtrace",
    )
    assert value_in(value) == "216" and 'Thread 3 "tile (2,0)" hit' in stop
    assert "Old value = 216\nNew value = 0" in stop
    assert [line_in(stop)] == lines("// overrun", source=PANELS)
    assert functions_in(backtrace) == ["pack", "main"]


def test_each_tiles_breakpoints_are_hit_in_the_order_of_time_in_both_directions(panels):
    start = panels.symbols("out/k_artefacts/k0.elf")["gemm"][0]
    steps = [
        step for step in ask(panels, "show", "--function=gemm") if int(step["addr"], 16) == start
    ]
    wanted = [
        f"{{{time}, {y}}}"
        for time, y, x in sorted((s["time"], *s["tile"][::-1]) for s in steps)
        if x == 1
    ]
    assert len(wanted) == 4
    where = "print {$time, $tile_y}"
    outputs = debug(
        panels,
        "break *gemm if $tile_x == 1",
        *["continue", where] * 4,
        "continue",
        *["reverse-continue", where] * 4,
        "reverse-continue",
    )
    assert [value_in(text) for text in outputs if text.startswith("$")] == wanted + wanted[::-1]
    assert "6 tiles finished" in outputs[9] and re.search(END_OF_TRACE, outputs[-1])


def test_a_watchpoint_stays_on_its_tile(panels):
    commands = ["thread 2", "watch m.c[0][1]", "continue", "thread 1", "stepi", "continue"]
    outputs = debug(panels, *commands)
    assert all('Thread 2 "tile (1,0)" hit' in text for text in (outputs[2], outputs[5]))
    assert "Old value = 101\nNew value = 202" in outputs[5]


def test_the_tiles_are_threads_at_one_time_and_a_step_stays_on_its_tile(panels):
    pack = line_of(PANELS, "// pack")
    outputs = debug(
        panels,
        "monitor time 150",
        "info threads",
        "thread apply all -ascending -q print m.a[3]",
        "thread apply all -ascending -q print $step",
        "monitor time 0",
        f"break {pack}",
        "continue",
        "next",
        "print $_thread",
    )
    assert re.findall(r'"tile \((\d),(\d)\)"', outputs[1]) == [(x, y) for y in "01" for x in "012"]
    assert re.findall(r"= (\d+)", outputs[2]) == ["3", "103", "203"] * 2
    steps = ask(panels, "show")
    assert list(map(int, re.findall(r"= (\d+)", outputs[3]))) == [
        min(s["step"] for s in steps if s["tile"] == [x, y] and s["time"] >= 150)
        for y in range(2)
        for x in range(3)
    ]
    thread = re.search(r"Thread (\d) \"", outputs[6])[1]
    assert value_in(outputs[8]) == thread and "Switching" not in outputs[7]


def test_the_monitor_goes_to_a_step_shows_an_origin_and_follows_a_word(panels):
    outputs = debug(
        panels,
        "tbreak pack thread 2",
        "continue",
        "monitor origin m.a[0]",
        "monitor formula m.a[0]",
        "monitor sender",
        "print {$tile_x, $tile_y}",
        "backtrace",
        "monitor step 7",
        "print $step",
        "monitor step 1e9",
        "monitor sender",
    )
    assert "tile (0,0)" in outputs[2] and "m.a[0] = 2.0" in outputs[3]
    assert value_in(outputs[5]) == "{0, 0}"
    assert f"k.c:{line_of(PANELS, '// send')}" in outputs[6] and value_in(outputs[8]) == "7"
    assert "has only the steps 0 to" in outputs[9] and "has received no word" in outputs[10]


def test_a_step_back_by_instruction_is_one_step_also_into_an_epilogue(panels):
    outputs = debug(
        panels, "tbreak gemm", "continue", "print $step", *["reverse-stepi"] * 9, "print $step"
    )
    assert int(value_in(outputs[2])) - int(value_in(outputs[-1])) == 9


def test_writing_is_refused_with_the_reason(panels):
    outputs = debug(panels, "set var m.a[0] = 5", "set var $a0 = 5", "print {m.a[0], $a0}")
    assert "".join(outputs).count("cannot be changed") >= 2 and value_in(outputs[2]) == "{0, 0}"


@pytest.mark.parametrize(
    "fault, signal, message",
    [
        ("data[at] = 1;", "SIGSEGV", "past the end of `data`"),
        ('LIMN_DEVICE_ASSERT(limn_tile_output(), at < 2, "small");', "SIGABRT", "assert"),
        ('__asm__ volatile("unimp");', "SIGILL", "illegal"),
    ],
)
def test_a_fault_stops_with_its_signal_and_its_message(work, fault, signal, message):
    source = f"""int data[4];
volatile int at = 4;
int main(void) {{
  if (limn_tile_x() == 0) return limn_receive_i32(LIMN_EAST);  // waits
  {fault}  // faults
}}"""
    record(work, source, 2)
    stop, backtrace, end, _, waiting = debug(
        work, "continue", "backtrace", "continue", "thread 1", "backtrace"
    )
    assert f'Thread 2 "tile (1,0)" received signal {signal}' in stop and message in stop.lower()
    assert f"k.c:{line_of(source, '// faults')}" in backtrace and re.search(END_OF_TRACE, end)
    assert f"k.c:{line_of(source, '// waits')}" in waiting


def test_what_a_log_does_not_tell_is_unavailable(work):
    import_program(work, "aarch64", items="")
    _, stop, register, memory, stack = debug(
        work, "break *leaf", "continue", "print $x0", "print total", "monitor stack"
    )
    assert "Breakpoint 1" in stop and value_in(register) == "<unavailable>"
    assert "Cannot access memory" in memory
    assert re.findall(r"\d: (\w+)", stack) == ["leaf", "mid", "main", "_start"]


def test_a_missing_gdb_is_named_with_its_package(panels):
    path = {"PATH": str(panels.folder)}
    assert "gdb-multiarch" in panels.refusal(shutil.which("limn"), "gdb", "out", env=path)


class Editor:
    """Sends gdb what the extension Native Debug does for a launch.json."""

    def __init__(self, process):
        self.process = process

    def ask(self, command, until="^"):
        self.process.stdin.write(f"-{command}\n")
        self.process.stdin.flush()
        for line in self.process.stdout:
            assert not line.startswith("^error"), line
            if line.startswith(until):
                return line
        raise AssertionError("gdb has ended")

    def go(self, command):
        return self.ask(command, until="*stopped")


def test_the_launch_json_drives_gdbs_machine_interface_both_ways(work):
    build(work, PROGRAM, 2, rest="flags = ['-O0']")
    run(work, "--trace")
    [setup] = json.loads(work.limn("gdb", "out", "--launch-json"))["configurations"]
    manual = re.search(r"```json\n(.*?)```", (ROOT / "docs/gdb.md").read_text(), re.DOTALL)[1]
    assert json.loads(manual)["configurations"][0].keys() == setup.keys()
    gdb = [
        setup["gdbpath"],
        "-q",
        "--interpreter=mi2",
        *setup["debugger_args"],
        setup["executable"],
    ]
    with work.start(*gdb, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        editor = Editor(process)
        editor.ask("gdb-set target-async on")
        editor.ask(f"target-select remote {setup['target']}")
        editor.ask(f'break-insert -c "value == 2" k.c:{line_of(PROGRAM, "// add")}')
        assert 'reason="breakpoint-hit"' in editor.go("exec-continue")
        assert 'name="tile (1,0)"' in editor.ask("thread-info")
        assert '{name="scaled",type="int",value="3"}' in editor.ask(
            "stack-list-variables --simple-values"
        )
        editor.ask("break-delete 1")
        stops = [
            editor.go(command)
            for command in ("exec-next", "exec-step --reverse", "exec-finish --reverse")
        ]
        assert [int(re.search(r'line="(\d+)"', stop)[1]) for stop in stops] == lines(
            "// leaf returns", "// add", "// call"
        )
        assert 'func="_start"' in editor.go("exec-continue --reverse")
        editor.ask("gdb-exit")
