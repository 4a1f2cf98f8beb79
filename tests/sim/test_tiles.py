"""What limn/device/tile.h and the runtime give a kernel."""
import json
import math

import numpy
import pytest

from tiles import INCLUDE, build, get, layout_text, run
from traces import QEMU

STRICT = [f"--flag={flag}" for flag in ("-Wall", "-Wextra", "-Wpedantic", "-Werror")]


def test_tiles_know_where_they_are_and_words_arrive_whole_from_each_side(work):
    source = """
    int place[4]; unsigned words[4]; char low;
    int main(void) {
      const int x = limn_tile_x(), y = limn_tile_y();
      place[0] = x, place[1] = y, place[2] = limn_grid_width(), place[3] = limn_grid_height();
      low = (char)(limn_grid_width() >> 8);
      for (int d = 0; d < 4; ++d) if (limn_has_neighbour(d)) limn_send_u32(d, ~(1000u * y + x));
      for (int d = 0; d < 4; ++d) if (limn_has_neighbour(d)) words[d] = ~limn_receive_u32(d);
    }
    """
    build(work, source, 300, 3)
    run(work)
    assert get(work, "place", "--tile", "299,2").tolist() == [299, 2, 300, 3]
    assert get(work, "low", "--tile", "0,0") == 1
    assert get(work, "words", "--tile", "5,1").tolist() == [5, 1006, 2005, 1004]
    assert get(work, "words", "--tile", "299,0").tolist() == [0, 0, 1299, 298]


@pytest.mark.parametrize("grid, depth", [("", 4), ("queue_depth = 1", 1), ("queue_depth = 7", 7)])
def test_a_queue_holds_as_many_words_as_its_depth_and_keeps_their_order(work, grid, depth):
    source = """
    int sent, got[20];
    int main(void) {
      if (limn_tile_x() == 0) for (;; ++sent) limn_send_i32(LIMN_EAST, -sent);
      for (int i = 0; i < 20; ++i) got[i] = limn_receive_i32(LIMN_WEST);
    }
    """
    build(work, source, 2, grid=grid)
    assert run(work).report["ending"] == "deadlock"
    assert get(work, "sent", "--tile", "0,0") == 20 + depth
    assert get(work, "got", "--tile", "1,0").tolist() == [-i for i in range(20)]


def test_a_tile_without_a_kernel_is_no_neighbour(work):
    build(work, "int main(void) { limn_send_f32(LIMN_EAST, 1); }", 2, rest="rect = [0, 0, 1, 1]")
    assert "where there is no neighbour" in run(work).report["groups"][0]["reason"]


TASKS = """
char order[16];
static int count;
static void note(char mark) { order[count++] = mark; }
static void alone(void) __attribute__((noinline));
static void alone(void) { note('!'); }
LIMN_TASK(first, idle);
LIMN_TASK(second, active_block) { note('2'); alone(); }
LIMN_TASK(third, active) { note('3'); limn_unblock(second); limn_activate(first); }
LIMN_TASK(fourth, block) { note('4'); }
LIMN_TASK(fifth, idle) { note('5'); if (count < 8) limn_activate(fifth); }
void first(void) { note('1'); limn_activate(fifth); limn_activate(fourth); }
LIMN_HANDLER(unused, LIMN_WEST) { note('h'); }
int main(void) { note('0'); }
"""


@pytest.mark.parametrize("name", ["k.c", "k.cpp"])
def test_tasks_run_to_completion_with_the_lowest_ready_id_first(work, name):
    build(work, TASKS, name=name, options=STRICT)
    assert run(work).report["warnings"] == ["tile (0,0) ended with fourth ready but blocked"]
    assert bytes(get(work, "order", "--tile", "0,0")).rstrip(b"\0") == b"0312!555"


@pytest.mark.parametrize("name", ["k.c", "k.cpp"])
def test_tasks_and_handlers_reach_the_debug_info_with_their_status(work, name):
    build(work, TASKS, name=name)
    kernel = json.loads((work / "out/k_artefacts/k0_debuginfo.json").read_text())
    assert [(task["id"], task["name"], task["status"]) for task in kernel["tasks"]] == [
        (0, "main", "active"),
        (1, "first", "idle"),
        (2, "second", "active_block"),
        (3, "third", "active"),
        (4, "fourth", "block"),
        (5, "fifth", "idle"),
    ]
    assert [handler["name"] for handler in kernel["handlers"]] == ["unused"]
    owners = {
        (each["source"]["func"], each["task_id"])
        for each in kernel["instructions"]
        if each["source"]
    }
    assert owners >= {("main", 0), ("alone", 2), ("third", 3), ("unused", None)}
    assert work.debuginfo("out/k_artefacts/k0.elf")["tasks"] == kernel["tasks"]


def test_handlers_pass_words_on_until_nothing_can_become_ready(work):
    source = """
    int sum, runs;
    LIMN_HANDLER(on_word, LIMN_WEST) {
      const int word = limn_receive_i32(LIMN_WEST);
      sum += word, ++runs;
      limn_send_i32(limn_has_neighbour(LIMN_EAST) ? LIMN_EAST : LIMN_WEST, word + 1);
    }
    LIMN_HANDLER(on_answer, LIMN_EAST) { sum += 1000 * limn_receive_i32(LIMN_EAST); }
    int main(void) {
      for (int i = 1; i <= 3 && limn_tile_x() == 0; ++i) limn_send_i32(LIMN_EAST, i);
    }
    """
    build(work, source, 3)
    assert run(work).report["warnings"] == []
    assert get(work, "runs").tolist() == [[0, 3, 3]]
    assert get(work, "sum").tolist() == [[0, 12006, 9]]


def test_a_handler_may_leave_its_word_to_a_task_and_can_be_blocked(work):
    source = """
    int got;
    void on_word(void);
    LIMN_TASK(take, idle) { if ((got = limn_receive_i32(LIMN_WEST)) == 2) limn_block(on_word); }
    LIMN_HANDLER(on_word, LIMN_WEST) { limn_activate(take); }
    int main(void) {
      for (int i = 1; i <= 4 && limn_tile_x() == 0; ++i) limn_send_i32(LIMN_EAST, i);
    }
    """
    build(work, source, 2)
    assert run(work).report["warnings"][0] == "tile (1,0) ended with 2 words not received"
    assert get(work, "got").tolist() == [[0, 2]]


ARITHMETIC = """
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
double x = 0.7, reals[4]; float single; long long big = -123456789012345, wholes[3];
char text[8] = "limn", copy[8]; int length = 5, error;
struct __attribute__((packed)) { char pad; int value; double real; } odd = {0, 41, 1.5};
int main(void) {
  reals[0] = sin(x), reals[1] = pow(x, 1 / x), reals[2] = big / x, reals[3] = sqrt(x);
  single = expf(x);
  wholes[0] = big / (length + 2), wholes[1] = big * length, wholes[2] = (long long)(x * 1e15);
  memcpy(copy, text, length);
  strtol("99999999999", 0, 10);
  error = errno == ERANGE;
  __asm__ volatile("lw t0, 0(%0); addi t0, t0, 1; sw t0, 0(%0)"
                   : : "r"((char*)&odd + 1) : "t0", "memory");
}
"""


@pytest.mark.parametrize(
    "flags", [["-lm"], ["-march=rv32imc", "-O0"], ["-march=rv32imafdc", "-Os"]]
)
@pytest.mark.per_compiler
def test_the_c_library_and_wide_arithmetic_just_work(work, flags):
    build(work, ARITHMETIC, rest=f"flags = {json.dumps(flags)}")
    run(work)

    def value(symbol):
        return get(work, symbol, "--tile", "0,0").tolist()

    big = -123456789012345
    expected = [math.sin(0.7), 0.7 ** (1 / 0.7), big / 0.7, math.sqrt(0.7)]
    assert value("reals") == pytest.approx(expected, rel=1e-15)
    assert value("single") == pytest.approx(math.exp(0.7), rel=1e-6)
    assert value("wholes") == [-(-big // 7), big * 5, int(0.7 * 1e15)]
    assert (bytes(value("copy")), value("error")) == (b"limn\0\0\0\0", 1)
    assert value("odd") == (0, 42, 1.5)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.per_compiler
def test_cxx_has_constructors_virtual_calls_and_the_librarys_headers(work, level):
    source = """
    #include <algorithm>
    #include <array>
    #include <cmath>
    #include <cstdint>
    #include <numeric>
    struct Shape { virtual ~Shape() = default; virtual float area() const = 0; };
    struct Square : Shape {
      float side = limn_tile_x() + 2;
      float area() const override { return side * side; }
    };
    Square square;
    const Shape* shape = &square;
    namespace data { std::array<std::array<float, 2>, 2> rows = {{{3, 1}, {4, -1}}}; }
    int main() {
      static std::int64_t total = std::lround(shape->area());
      for (auto& row : data::rows) std::sort(row.begin(), row.end());
      LIMN_PRINT(limn_tile_output(), " total: ",
                 std::accumulate(data::rows[0].begin(), data::rows[0].end(), total));
    }
    """
    build(work, source, 2, name="k.cpp", options=[f"--flag={level}"])
    assert [each["value"] for each in run(work).prints] == [8, 13]
    assert get(work, "rows", "--tile", "1,0").tolist() == [[1, 3], [-1, 4]]


def test_variables_in_sections_of_their_own_have_their_values(work):
    source = """
    __attribute__((section(".fast"))) int fast[100] = {1, 2};
    __attribute__((section(".table"))) const int table[2] = {30, 40};
    int plain = 500, place = 1;
    __attribute__((section(".hot"), noinline))
    int sum(void) { return fast[place] + table[place] + plain; }
    int main(void) { plain = sum(); }
    """
    build(work, source)
    run(work)
    assert get(work, "plain") == 542


def test_counters_count_the_tiles_instructions(work):
    source = """
    unsigned counts[4];
    int main(void) {
      __asm__ volatile("rdcycle %0; nop; nop; csrr %1, minstret; rdtimeh %2; csrr %3, mhartid"
                       : "=r"(counts[0]), "=r"(counts[1]), "=r"(counts[2]), "=r"(counts[3]));
    }
    """
    build(work, source, 2)
    run(work)
    first, second = get(work, "counts")[0].tolist()
    assert first[0] < 30 and second == [first[0], first[0] + 3, 0, 1]


def test_instructions_are_counted_as_qemu_counts_them(work):
    source = "volatile int n = 50000; int main(void) { while (n) n = n - 1; }"
    work.write({"k.c": source, "k.toml": layout_text()})
    work.limn("build", "k.toml", "-o", "out")
    work.shell(f"qemu-riscv32 {QEMU} -D log out/k_artefacts/k0.elf")
    assert run(work).report["instructions"] == (work / "log").read_text().count("Trace ")


PRINTER = """
int main(void) { const int count = limn_tile_x() == 2 ? 100 : 1;
  for (int i = 0; i < count; ++i) LIMN_PRINT(limn_tile_output(), " y: ", limn_tile_y());
}
"""


def test_prints_are_shown_by_tile_and_limn_print_reads_the_directory(work):
    work.write({"k.c": INCLUDE + PRINTER, "k.toml": layout_text(3, 2, grid="print_buffer = 1024")})
    assert "nothing has run" in work.refusal(
        "limn", "print", work.limn("build", "k.toml") + "k.run"
    )
    done = work.run("limn", "run", "k.toml", "--fold")
    assert done.stdout.startswith("tiles (0-1,0)\n  k.c:4: y: 0\ntile (2,0)\n")
    assert "tiles (2,0-1): " in done.stderr and "set print_buffer under [grid]" in done.stderr
    assert work.limn("print", "k.run", "--fold") == done.stdout
    assert work.limn("print", "k.run", "--tile", "1,1") == "tile (1,1)\n  k.c:4: y: 1\n"
    work.limn("print", "k.run", "--tile", "0-1,0-1", "--npy", "y.npy")
    assert numpy.load(work / "y.npy").tolist() == [0, 0, 1, 1]
    assert work.run("limn", "print", "k.run/prints.limnprint", "--tile", "0,0").returncode == 2


def test_prints_survive_a_kernel_that_writes_over_their_header(work):
    source = """
    int main(void) {
      LIMN_PRINT(limn_tile_output(), " kept: ", 1);
      for (int i = 0; i < 16; ++i) ((volatile int*)limn_tile_output())[i] = -1;
    }
    """
    build(work, source)
    done = run(work)
    assert done.prints[0]["value"] == 1 and "tile (0,0): something wrote over" in done.stderr


def test_a_kernel_may_have_several_sources_in_both_languages(work):
    work.write(
        {
            "k.toml": layout_text(source=["k.c", "more/tasks.cpp", "more/k.c"]),
            "k.c": INCLUDE
            + """extern char order[4]; static int count;
            void note(char mark) { order[count++] = mark; }
            enum { unused = __COUNTER__ + __COUNTER__ };
            LIMN_TASK(first, active) { note('1'); }
            int main(void) { note('0'); }""",
            "more/tasks.cpp": INCLUDE
            + """extern "C" void note(char);
            LIMN_TASK(second, active) { note('2'); }""",
            "more/k.c": '#include "size.h"\nchar order[SIZE];',
            "more/size.h": "#define SIZE 4",
        }
    )
    work.limn("run", "k.toml", "-o", "out")
    assert bytes(get(work, "order", "--tile", "0,0")) == b"012\0"
    work.write({"more/size.h": "#define SIZE 5"})
    work.limn("run", "k.toml", "-o", "out")
    assert get(work, "order").shape == (1, 1, 5)
