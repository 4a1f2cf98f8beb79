"""Origins of each type of float, wherever a processor keeps it."""
import pytest

from traces import QEMU, ask, ask_one, record
from workspace import line_of

TILE = """
#include <math.h>
volatile double zero = 0, one = 1, negative = -4;
volatile _Float16 half = 2;
volatile __bf16 brain = 0;
double product, root;
_Float16 quotient, healthy;
__bf16 rounded;
float highest = -INFINITY;
int main(void) {
  highest = fmaxf(highest, one > 2 ? 0 : -INFINITY);
  healthy = half * half;
  const double huge = one / zero;  // infinity
  product = huge * zero;
  root = sqrt(negative);  // root
  quotient = (half - half) / (half - half);  // half
  rounded = (float)brain / (float)brain;  // bfloat16
}
"""

# The compiler makes both loops work on vectors.
HOST = """
TYPE top[16], bottom[16], ratio[16], scaled[16];
volatile int shift = 6;
volatile TYPE seen;
void _start(void) {
  const int middle = shift;
  for (int i = 0; i < 16; ++i) top[i] = i - middle, bottom[i] = 2 * (i - middle);
  __asm__ volatile("" ::: "memory");
  for (int i = 0; i < 16; ++i) ratio[i] = top[i] / bottom[i];  // divide
  __asm__ volatile("" ::: "memory");
  for (int i = 0; i < 16; ++i) scaled[i] = ratio[i] * 3 + top[15 - i];
  __asm__ volatile("" ::: "memory");
  seen = scaled[middle] + scaled[1];
  __builtin_trap();
}
"""


def users_line(hop):
    return hop.get("caller", hop)["frames"][0]["line"]


def test_each_finding_is_reached_in_turn_and_constants_are_passed_over(work):
    record(work, TILE)
    *findings, rest = [ask_one(work, "origin", "--first-nan", "--nth", nth) for nth in range(5)]
    assert [users_line(each["hops"][-1]) for each in findings] == [
        line_of(TILE, mark) for mark in ("// infinity", "// root", "// half", "// bfloat16")
    ]
    assert findings[0]["hops"][-1]["call"] == "__divdf3(1.0, 0.0)"
    assert rest["hops"] == [] and "constants such as -INFINITY do not count" in rest["reason"]
    for name, mark in (("product", "// infinity"), ("rounded", "// bfloat16")):
        last = ask_one(work, "origin", "--address", name)["hops"][-1]
        assert users_line(last) == line_of(TILE, mark)


@pytest.mark.per_compiler
@pytest.mark.parametrize(
    "processor, flags",
    [
        ("aarch64", "-DTYPE=float"),
        ("aarch64", "-DTYPE=_Float16 -march=armv8.2-a+fp16"),
        ("x86_64", "-DTYPE=double"),
        ("x86_64", "-DTYPE=float -mavx2 -mfma"),
    ],
)
def test_a_nan_in_one_lane_leads_to_its_division(work, processor, flags):
    work.write({"app.c": HOST})
    compiler = f"clang-19 --target={processor}-linux-gnu -O2 -g -nostdlib -static -fuse-ld=lld"
    work.shell(f"{compiler} -mstackrealign {flags} app.c -o app")
    work.run("bash", "-c", f"qemu-{processor} -cpu max {QEMU},cpu,fpu -D log ./app")
    work.limn("trace", "import", "log", "--program=app", "-o", "out")
    for choice in ("--address=seen", "--first-nan"):
        origin = ask_one(work, "origin", choice)
        assert users_line(origin["hops"][-1]) == line_of(HOST, "// divide")
        assert origin["hops"][-1]["lane_writes"] and "from finite numbers" in origin["reason"]
    tree = ask_one(work, "origin", "--address=scaled[1]", "--depth=2")["tree"]
    assert tree["value"] == 9.5
    assert tree["formula"] in ("ratio[1] * 3.0 + top[14]", "top[14] + 3.0 * ratio[1]")
    assert "top[1] / bottom[1]" in [node["formula"] for node in tree["inputs"]]


LIBRARY = """
#include <math.h>
#include <stdlib.h>
double d[3] = {1.5, 2.25, 7}, q[5];
int n[2] = {5, 9}, total;
__attribute__((noinline)) void add(int more) { total += more; }
int main(void) {
  q[0] = sin(d[1]) + pow(d[0], d[2]);
  q[1] = ldexp(d[0], n[0]);
  q[2] = -(int)d[1] * d[0];
  q[3] = fabs(d[0] - d[2]);
  q[4] = strtod("2.5", 0) * d[2];
  for (int i = 0; i < 2; ++i) add(n[i]);
}
"""


@pytest.mark.release_only
@pytest.mark.parametrize("processor", ["x86_64", "aarch64"])
def test_formulas_have_a_librarys_arguments_and_no_others(work, processor):
    work.write({"app.c": LIBRARY})
    work.shell(f"{processor}-linux-gnu-gcc -O2 -g -static app.c -lm -o app")
    work.shell(f"qemu-{processor} {QEMU},cpu,fpu -D log ./app")
    work.limn("trace", "import", "log", "--program=app", "-o", "out")

    def terms_of(place, sign):
        tree = ask_one(work, "origin", "--address", place, "--depth=1")["tree"]
        return set(tree["formula"].split(sign))

    assert terms_of("q[0]", " + ") == {"sin(d[1])", "pow(d[0], d[2])"}
    assert terms_of("q[1]", " + ") == {"ldexp(d[0], n[0])"}
    assert terms_of("q[2]", " * ") == {"-int(d[1])", "d[0]"}
    assert terms_of("q[3]", " + ") <= {"abs(d[0] - d[2])", "fabd(d[0], d[2])"}
    assert terms_of("q[4]", " * ") == {"strtod(…)", "d[2]"}
    assert terms_of("total", " + ") - {"0"} == {"n[0]", "n[1]"}
    assert [(each["old"], each["new"]) for each in ask(work, "writes", "total")] == [
        (0, 5),
        (5, 14),
    ]


@pytest.mark.release_only
def test_fortrans_elements_have_the_sources_subscripts(work):
    source = """module m
  real :: a(3, 4), b(-1:5), c(2, 2)
end module
program t
  use m
  integer i, j
  forall (i = 1:3, j = 1:4) a(i, j) = 10 * i + j
  b = 0.5
  c(2, 1) = a(3, 2) / b(0)
end program
"""
    work.write({"app.f90": source})
    work.shell(f"gfortran -g -static app.f90 -o app && qemu-x86_64 {QEMU},cpu,fpu -D log ./app")
    work.limn("trace", "import", "log", "--program=app", "-o", "out")
    tree = ask_one(work, "origin", "--address=c(2,1)", "--depth=1")["tree"]
    assert (tree["value"], tree["formula"]) == (64, "m::a(3,2) / m::b(0)")
