"""A small program whose one call has a known chain of inlined frames, and ways to build it."""
from workspace import line_of

SOURCES = {
    "include/scale.h": """\
extern volatile int total;
void record(int value);

static inline __attribute__((always_inline)) void scale(int value) {
  record(value * 5);
  total += value;
}
""",
    "step.c": """\
#include "include/scale.h"

static inline __attribute__((always_inline)) void blend(int value) {
  total = 1;
  scale(value + 2);
}

__attribute__((noinline)) void step(int value) {
  blend(value ^ 9);
  total -= 3;
}
""",
    "main.c": """\
volatile int total;
void step(int value);

__attribute__((noinline)) void record(int value) { total = value; }

int main(int count, char **words) {
  step(count);
  return 0;
}
""",
}

CHAIN = [
    ("scale", "scale.h", line_of(SOURCES["include/scale.h"], "record(value * 5)")),
    ("blend", "step.c", line_of(SOURCES["step.c"], "scale(value + 2)")),
    ("step", "step.c", line_of(SOURCES["step.c"], "blend(value ^ 9)")),
]


def gcc(flags=""):
    return f"gcc -O2 -g {flags} step.c main.c -o app"


def clang(flags=""):
    return f"clang-19 -O2 -g {flags} step.c main.c -o app"


def bare_metal(target, link="-e main", sources="step.c main.c"):
    objects = " ".join(source.rsplit(".", 1)[0] + ".o" for source in sources.split())
    return (
        f"clang-19 -O2 -g --target={target} -c {sources} && " f"ld.lld-19 {link} {objects} -o app"
    )


def build(work, command=None):
    """Builds `app`, and returns the address whose frames are CHAIN."""
    work.write(SOURCES)
    work.shell(command or gcc())
    return work.first_call("app", "step")
