"""`limn symbolize --trace` on the logs of glibc, Linux, Android and symbolizer markup."""
import json
import re

import pytest

from workspace import line_of

# No call's result is used, so each return address is at the line after its call.
GLIBC = """\
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
static void report(int signal) {
  void* frames[16];
  int count = backtrace(frames, 16);  // in report
  char** lines = backtrace_symbols(frames, count);
  for (int i = 0; i < count; ++i) dprintf(1, "log: %s\\n", lines[i]);
  backtrace_symbols_fd(frames, count, 1);
  _exit(0);
}
void fault(void) {
  signal(SIGILL, report);
  __builtin_trap();  // in fault
}
int main(void) {
  fault();  // in main
}
"""
DRIVER = """\
void other(void);
static void helper(void) {
  other();  // in helper
}
void probe(void) {
  helper();  // the call
  other();  // after the call
}
void last(void) {}
"""
LONGER = "void other(void);\nstatic void helper(void) { other(); other(); other(); }\n"


def trace(work, log, *words):
    done = work.run("limn", "symbolize", "--trace", "-s", *words, stdin=log)
    assert done.returncode == 0, done.stderr
    return re.sub(r"(\.c:\d+):\d+", r"\1", done.stdout), done.stderr


def glibc_log(work, flags):
    work.write({"main.c": GLIBC})
    return work.shell(f"gcc -g {flags} main.c -o app && ./app")


@pytest.mark.parametrize("flags", ["", "-rdynamic", "-no-pie", "-no-pie -rdynamic", "-static"])
def test_glibcs_frames_are_at_their_calls_and_at_the_fault(work, flags):
    log = glibc_log(work, flags)
    work.shell("mv app app.debug")
    output, _ = trace(work, log, "app.debug")
    lines = [
        f"{name} at main.c:{line_of(GLIBC, '// in ' + name)}"
        for name in ("report", "fault", "main")
    ]
    own = [line for line in output.splitlines() if " main.c:" in line]
    # After other text, a static program's bare address could be anything.
    assert own == [f"log: {line}" for line in lines if flags != "-static"] + lines


def test_glibcs_frame_is_not_looked_up_in_a_build_where_its_symbol_has_moved(work):
    log = re.search(r"^\./app\(main.*\n", glibc_log(work, "-rdynamic"), re.M)[0]
    work.shell("gcc -g -rdynamic -falign-functions=256 main.c -o app")
    output, notes = trace(work, log)
    assert output == log and "another build" in notes


CALLS = {
    "x86_64": "call f; call *%rax; call *%r11; call *(%rax); call *8(%rax); call *(%rsp);"
    " call *8(%rsp); call *999(%rax); call *999(%rax,%rbx,8); call *f(%rip); call *8(,%rax,8)",
    "aarch64": "bl f; blr x8; blraa x8, x9; blrabz x8",
}


@pytest.mark.parametrize("processor", CALLS)
def test_glibcs_frame_that_follows_no_call_is_believed_only_in_a_named_file(work, processor):
    code = [*CALLS[processor].split(";"), "nop", "nop", "nop"]
    head = ".arch armv8.3-a;" if processor == "aarch64" else ""
    work.write({"calls.s": head + "f:" + "\n".join(code) + "\n"})
    work.shell(f"clang-19 -g --target={processor}-linux -c calls.s && ld.lld-19 -shared calls.o")
    addresses = [address for address, _ in work.instructions("a.out")]
    log = [f"./a.out(+{each:#x}) [{0x7F0000 + each:#x}]\n" for each in addresses[1:-1]]
    calls = "".join(f"f at calls.s:{number}\n" for number in range(1, len(log)))
    output, notes = trace(work, "".join(log))
    assert output == calls + log[-1] and "follows no call" in notes
    assert trace(work, "".join(log), "a.out")[0] == f"{calls}f at calls.s:{len(log) + 1}\n"


def kernel_frame(work, file, name, nth=0):
    """The return address of the function's first call. Its size reaches to the next symbol."""
    rows = [line.split() for line in work.shell(f"nm -n --defined-only {file}").splitlines()]
    index = [index for index, row in enumerate(rows) if row[2] == name][nth]
    start, end = (int(row[0], 16) for row in rows[index:][:2])
    after = next(
        following
        for (address, text), (following, _) in pairs(work.instructions(file))
        if address >= start and text.startswith("call")
    )
    return f"{name}+{after - start:#x}/{end - start:#x}"


def pairs(items):
    return zip(items, items[1:])


def build_driver(work, *sources, output="my-driver.ko"):
    work.write({"driver.c": DRIVER, "longer.c": LONGER, "twin.c": LONGER})
    work.shell(f"gcc -g -falign-functions=16 -r {' '.join(sources)} driver.c -o {output}")


def probe_at(mark):
    return f"probe at driver.c:{line_of(DRIVER, mark)}"


def test_a_kernels_return_address_is_at_its_call_but_its_program_counter_is_exact(work):
    work.shell("mkdir -p tree/drivers")
    build_driver(work, output="tree/drivers/my-driver.ko")
    frame = kernel_frame(work, "tree/drivers/my-driver.ko", "probe") + " [my_driver]"
    log = f"[ 1.5]  ? {frame}\n[ 1.6] RIP: 0010:{frame}\npc : {frame}\n {frame}\n"
    call, exact = probe_at("// the call"), probe_at("// after")
    expected = f"[ 1.5]  ? {call}\n[ 1.6] RIP: 0010:{exact}\npc : {exact}\n {exact}\n"
    assert trace(work, log, "tree/drivers/my-driver.ko") == (expected, "")
    assert trace(work, log, "--debug-dir", "tree") == (expected, "")


def test_a_kernels_frame_with_no_module_is_in_the_kernel(work):
    build_driver(work)
    work.shell("ld -e probe --defsym other=0 -Ttext=0xffffffff81000000 my-driver.ko -o vmlinux")
    frame = kernel_frame(work, "vmlinux", "probe")
    rest = f" {frame} [absent]\n"
    output, notes = trace(work, f" [<c01>] {frame}\n{rest}", "my-driver.ko", "vmlinux")
    assert output == f" [<c01>] {probe_at('// the call')}\n{rest}" and "absent" in notes


def test_a_kernels_size_tells_statics_and_builds_apart(work):
    build_driver(work, "longer.c", "twin.c")
    twin, own = (kernel_frame(work, "my-driver.ko", "helper", nth) for nth in (0, 2))
    unknown = f"{twin} [my_driver]\nprobe+0x9/0x990 [my_driver]\nnowhere+0x1/0x2 [my_driver]\n"
    output, notes = trace(work, f"{own} [my_driver]\n{unknown}", "my-driver.ko")
    assert output == f"helper at driver.c:{line_of(DRIVER, 'in helper')}\n{unknown}"
    for note in ("2 functions", "probe has another size", "no symbol nowhere"):
        assert note in notes


def test_only_a_build_id_chooses_between_two_builds_of_a_kernel_module(work):
    work.shell("mkdir -p tree/old tree/new")
    build_driver(work, "-Wl,--build-id=0x0123", output="tree/old/driver.ko")
    build_driver(work, "-Wl,--build-id=0xabcd", output="tree/new/driver.ko")
    frame = kernel_frame(work, "tree/new/driver.ko", "probe")
    unknown = f"{frame} [driver]\n{frame} [driver 4567]\n"
    output, notes = trace(work, f"{frame} [driver abcd]\n{unknown}", "--debug-dir", "tree")
    assert output == f"{probe_at('// the call')}\n{unknown}"
    assert "different builds" in notes and "build id 4567" in notes


def build_library(work):
    """Returns the address of the instruction after the first call in `probe`."""
    work.write({"driver.c": DRIVER})
    work.shell("gcc -g -shared -fPIC -Wl,--build-id=0xabcdef12 driver.c -o libgame.so")
    return work.first_call("libgame.so", "probe") + 5


@pytest.mark.parametrize(
    "rest",
    [
        "/data/app/~~a==/lib/arm64/libgame.so",
        "/data/app/base.apk!libgame.so (offset 0x4000) (ns::probe(int (*)())+9)",
        "/data/app/base.apk (offset 0x4000) (BuildId: abcdef12)",
        "/system/lib64/libother.so (probe+9) (BuildId: abcdef12)",
    ],
)
def test_androids_addresses_are_taken_as_they_are(work, rest):
    address = build_library(work)
    prefix = "01-02 03:04:05.678  99  99 F DEBUG   :       #01 "
    unknown = f"{prefix}pc {address:08x}  /data/libgame.so (BuildId: 0123)\n"
    output, notes = trace(work, f"{prefix}pc {address:016x}  {rest}\n{unknown}", "libgame.so")
    assert output == f"{prefix}{probe_at('// after')}\n{unknown}" and "another build" in notes


def test_a_frame_with_no_build_id_is_not_looked_up_where_another_function_is(work):
    address = build_library(work) - 1
    frames = [
        "  #01 pc {1:08x}  /data/libgame.so ({0}+9)\n",
        "  #1 0x7f00 in {0} (./libgame.so+{1:#x})\n",
        "  #1 {0} <null> (libgame.so+{1:#x})\n",
    ]
    for frame in frames:
        assert (
            probe_at("// the call") in trace(work, frame.format("probe", address), "libgame.so")[0]
        )
        log = frame.format("last", address)
        output, notes = trace(work, log, "libgame.so")
        assert output == log and "is not within last" in notes


def test_a_sanitizers_caller_is_not_looked_up_by_path_where_no_call_is(work):
    address = build_library(work)
    inner, outer = (f"#{number} 0x7f00  (./libgame.so+{address:#x})\n" for number in (0, 1))
    output, notes = trace(work, inner + outer)
    assert output == f"#0 0x7f00 {probe_at('// after')}\n{outer}" and "at no call" in notes


def test_glibcs_fault_keeps_its_line_with_neither_code_nor_the_c_library_at_hand(work):
    log = glibc_log(work, "").replace("/libc.so.6", "/elsewhere/libc.so.6")
    work.limn("index", "app", "-o", "app.limnidx")
    work.shell("mkdir flat && mv app.limnidx flat && rm app")
    fault = f"fault at main.c:{line_of(GLIBC, '// in fault')}\n"
    assert trace(work, log, "--debug-dir", "flat")[0].count(fault) == 2


def test_glibcs_frame_at_a_functions_first_byte_or_with_a_demangled_name_is_read(work):
    work.write({"a.cpp": "namespace grid {\nvoid at(int*) {}\n}\n"})
    work.shell("g++ -g -shared a.cpp -o a.so")
    [start] = [start for name, (start, _) in work.symbols("a.so").items() if "grid" in name]
    for name in ("_ZN4grid2atEPi", "grid::at(int*)"):
        log = f"vdso(__kernel_rt_sigreturn+0) [0x7f0000]\na.so({name}+0) [{0x7F0000 + start:#x}]\n"
        assert "\ngrid::at at a.cpp:2" in trace(work, log, "a.so")[0]


@pytest.mark.parametrize(
    "line, frame",
    [
        ("12: disk full while writing, caller {} I think", "(./libgame.so+{:#x})"),
        ('msg={}, {{"next": "./app(+0x1)"}}', "./libgame.so(+{0:#x}) [0x7f0000]"),
        ('["{}"]', "./libgame.so(+{0:#x}) [0x7f0000]"),
        ("#01 {} <- here (I think) #02 pc 12 /lib/a.so", "pc {:x} /libgame.so (probe+9)"),
    ],
)
def test_the_text_around_a_frame_stays(work, line, frame):
    address = build_library(work) - (0 if "[" in frame else 1)
    output, _ = trace(work, line.format(frame.format(address)), "libgame.so")
    assert output == line.format(probe_at("// the call")) + "\n"


def test_colours_are_dropped_and_a_huge_line_is_copied(work):
    frame = f"(./libgame.so+{build_library(work):#x})"
    huge = "x" * 3_000_000
    output, _ = trace(
        work, f"{huge}\n\x1b[1;31merror\x1b[0m: \x1b[2m{frame}\x1b[0m\n", "libgame.so"
    )
    assert output == f"{huge}\nerror: {probe_at('// after')}\n"


def test_a_frame_that_gets_only_a_name_can_be_resolved_again(work):
    log = f"#0 0x7f00  (./libgame.so+{build_library(work):#x})\n"
    work.shell("mkdir whole && cp libgame.so whole && strip -g libgame.so")
    named, _ = trace(work, log)
    assert named == log.replace("  (", " probe (")
    assert trace(work, named, "whole/libgame.so")[0] == f"#0 0x7f00 {probe_at('// after')}\n"


def test_a_kernel_module_is_found_as_an_index_and_beside_its_stripped_copy(work):
    work.shell("mkdir tree flat")
    build_driver(work, "-Wl,--build-id", output="tree/driver.ko")
    log = kernel_frame(work, "tree/driver.ko", "probe") + " [driver]\n"
    work.limn("index", "tree/driver.ko", "-o", "flat/driver.ko.limnidx")
    work.shell("strip -g tree/driver.ko -o driver.ko")
    for words in ("flat/driver.ko.limnidx", "--debug-dir=flat", "driver.ko --debug-dir=tree"):
        assert trace(work, log, *words.split()) == (probe_at("// the call") + "\n", "")


def test_markup_is_resolved_in_the_context_that_came_before_it(work):
    address = build_library(work)
    rounds = []
    for base in range(0x100000, 0x100000 * 300, 0x100000):
        context = "{{{reset}}}\n{{{module:0:game:elf:abcdef12}}}\n"
        context += "{{{mmap:%#x:0x1000:load:0:rx:0x1000}}}\n" % (base + 0x1000)
        uses = "> {{{bt:2:%#x}}}\n({{{pc:%#x}}}) {{{symbol:_Z1fi}}}\n" % ((base + address,) * 2)
        rounds.append((context, uses))
    log = "".join(context + uses for context, uses in rounds)
    answer = f"> #2 {probe_at('// the call')}\n({probe_at('// after')}) f(int)\n"
    assert trace(work, log, "libgame.so") == ("".join(each + answer for each, _ in rounds), "")
    output = work.limn("symbolize", "--json", "libgame.so", stdin="".join(rounds[0]))
    offsets = [json.loads(line)["module_offset"] for line in output.splitlines()]
    assert offsets == [hex(address - 1), hex(address)]


@pytest.mark.parametrize(
    "line, note",
    [
        ("table[0x10] = f(a+0x1) / 0x2, id [0x7f0000001000], the pc 1234 is odd", ""),
        ("{{{other:1}}} {{{}}} }}}{{{ {{{", ""),
        ("{{{bt:0:0x1000}}}", "no mmap"),
        ("{{{bt:0:zz}}}", "expected bt:"),
        ("{{{module:0:a:elf:abc}}}", "expected module:"),
        ("{{{mmap:0xffffffffffffffff:2:load:0:r:0}}}", "expected mmap:"),
        ("{{{mmap:0x1000:2:load:7:r:0}}}", "no earlier module"),
        ("./gone(main+0x9) [0x55d01139]", "no file of gone"),
        ("/dev/zero(+0x9) [0x55d01139]", "no file of zero"),
        ("[0x401139]", "static program"),
        (" schedule+0x4/0x10", "no file of vmlinux"),
        ("  #00 pc 00001139  <anonymous:7f00>", "no file of <anonymous"),
    ],
)
def test_what_is_not_resolved_is_copied_and_explained(work, line, note):
    output, notes = trace(work, line + "\n")
    assert output == line + "\n" and (note in notes if note else not notes)
