"""Origins of each type of float, wherever a processor keeps it."""
import pytest

from traces import QEMU, ask_one, record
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
