"""Every field and attribute, for C."""
import pytest

from summaries import C_COMPILERS, Summary, ask, names_in, summarize, with_plugin, version_of
from workspace import line_of

pytestmark = pytest.mark.parametrize("compiler", C_COMPILERS)

MAIN = """
#include <math.h>
#include <stdio.h>
#include "shared.h"
struct point { int x, y; struct point* next; unsigned flag : 3; };
unsigned counter = 5;
static const int limit = 10;
static double field[10][4];
float* data;
struct point origin = {1, 2};
static void (*action)(int*) = zero;
static int helper(void) { return 1; }
int fact(int n) { return n ? n * fact(n - 1) : 1; }
__attribute__((constructor)) static void early(void) { helper(); }
void kernel(int n, char scale) {  // kernel
  static int calls = 7;
  calls++;
#pragma omp parallel for collapse(2)
  for (int i = 0; i < limit; i++)  // outer
    for (int j = 0; j < 4; j++)  // inner
      field[i][j] = sqrt(data[i]) * scale;  // body
  do { data[0] = fact(n); } while (0);  // macro
  while (n--) counter += helper();  // while
}
int main(int argc, char** argv) {
  int local = 3, other = local + argc;
  relay(&origin.x, other);  // relay
  action(&local);  // pointer
  kernel(limit * 2, 'a');
  printf("%u", counter);
  return twice(origin.y);  // read
}
"""
SOURCES = {
    "shared.h": """
    void zero(int* p);
    void relay(int* q, int amount);
    static inline int twice(int v) { return v + v; }
    """,
    "main.c": MAIN,
    "other.c": """
    #include "shared.h"
    extern unsigned counter;
    extern int nowhere;
    static int helper(void) { return nowhere; }
    void zero(int* p) { *p = 0; }
    void clear(int*) __attribute__((alias("zero")));
    void keep(int total) { counter = total; }
    void relay(int* q, int amount) { int* next = q + 1; clear(next); keep(amount); }
    __attribute__((noinline)) void idle(void) { helper(); }
    """,
}


def line(mark):
    return str(line_of(MAIN, mark))


@pytest.fixture
def summary(work, compiler):
    return summarize(work, compiler, SOURCES, "-fopenmp")


def test_files_types_and_functions_have_their_fields(summary, compiler):
    assert summary.json["datatypes"] == [
        {
            "type": "struct point",
            "size": "24",
            "structure": "{int;int;*struct point;unsigned int:3;}",
        }
    ]
    file = summary.json["files"]["file1"]
    assert [file[key] for key in ("name", "source", "newobjectname", "library", "language")] == [
        "main.o",
        "main.c",
        "",
        "",
        "c",
    ]
    family = "GCC" if compiler == "gcc" else "Clang"
    assert file["compiler"].startswith(f"{family} {version_of(compiler)}.")
    kernel = file["functions"]["kernel"]
    expected = {
        "name": "kernel",
        "uname": "kernel",
        "module": "",
        "host program": {},
        "lineno": line("// kernel"),
        "size": "7",
        "type": "(void)(int,char)",
        "loops": "3",
        "max loop nest": "2",
        "direct calls": "1",
        "indirect calls": "0",
        "common": [],
        "callers": [{"file": "file1", "function": "main"}],
        "modules used": [],
    }
    assert {key: kernel[key] for key in expected} == expected
    assert list(kernel["parameters"]) == ["n", "scale"]
    assert sorted(kernel["variables"]) == ["calls", "i", "j"]
    assert summary.names(kernel["globals"]) == ["counter", "data", "field"]
    assert summary.names(kernel["nonlocal used"]) == ["counter", "data"]
    assert summary.names(kernel["nonlocal modified"]) == ["counter", "field"]
    assert [(each["lineno"], each.get("loop")) for each in kernel["loop list"]] == [
        (line("// outer"), None),
        (line("// inner"), "0"),
        (line("// while"), None),
    ]
    assert kernel["regions"] == [
        {
            "type": "omp",
            "directive": "parallel for",
            "lineno": line("#pragma"),
            "last lineno": line("// body"),
        }
    ]
    assert summary.lines("kernel", "write", "field") == [int(line("// body"))]
    assert summary.lines("main", "read", "origin") == [int(line("// read"))]
    assert "fprintf" not in names_in(summary.functions, "uname")


def test_calls_are_in_order_with_their_arguments(summary):
    assert summary.calls("main") == ["relay", "action", "kernel", "printf", "twice"]
    assert summary.calls("kernel") == ["sqrt", "fact", "helper"]
    relay, pointer, kernel, *_ = summary["main"]["calls"]
    assert relay == {
        "function": {"file": "file2", "function": "relay"},
        "lineno": line("// relay"),
        "arguments": [
            {"type": "argument", "variable": {"file": "file1", "variable": "origin"}},
            {
                "type": "argument",
                "variable": {"file": "file1", "function": "main", "variable": "other"},
            },
        ],
        "attributes": [],
    }
    assert summary.values(kernel["arguments"]) == ["20", "97"]
    assert (pointer["attributes"], summary.names(pointer["candidates"])) == (["indirect"], ["zero"])
    assert (summary["zero"]["direct calls"], summary["zero"]["indirect calls"]) == ("1", "1")
    assert summary["kernel"]["calls"][0]["attributes"] == ["intrin", "omp"]
    # Each file's static function is its own.
    assert summary["kernel"]["calls"][2]["function"] == {"file": "file1", "function": "helper"}
    assert summary["idle"]["calls"][0]["function"] == {"file": "file2", "function": "helper"}


def test_variables_have_types_defaults_and_bindings_across_files(summary):
    assert {
        name: (summary.variable(name)["type"], summary.variable(name).get("default"))
        for name in ("counter", "limit", "field", "origin", "action")
    } == {
        "counter": ("unsigned int", "5"),
        "limit": ("const int", "10"),
        "field": ("[10][4]double", None),
        "origin": ("struct point", "{1, 2}"),
        "action": ("*(void)(*int)", "zero"),
    }
    assert summary["kernel"]["variables"]["calls"]["default"] == "7"
    assert summary.values(summary.variable("counter")["bindings"]) == ["5", ["counter"], "total"]
    bindings = summary["keep"]["parameters"]["total"]["bindings"]
    values = summary.values(bindings)
    assert values[:3] == ["amount", "other", ["argc", "local"]]
    assert sorted(values[3:]) == ["3", "argc", "local"]
    assert [each["type"] for each in bindings[:3]] == ["argument", "argument", "assignment"]
    assert [each.get("attributes") for each in bindings[:2]] == [None, ["derived"]]


def test_attributes(summary):
    def having(attribute):
        return sorted(
            each["uname"] for each in summary.functions if attribute in each["attributes"]
        )

    everything = sorted(names_in(summary.functions, "uname"))
    assert having("haveinfo") == everything
    assert having("canrecompile") == [name for name in everything if name != "clear"]
    assert having("main") == ["main"] and having("omp") == ["kernel"]
    assert having("alias") == ["clear"] and having("addrtkn") == ["zero"]
    assert having("globalinit") == ["early", "helper"]
    assert having("not-called") == ["idle", "twice"]
    assert having("called") == [
        "fact",
        "helper",
        "keep",
        "kernel",
        "main",
        "relay",
        "twice",
        "zero",
    ]
    assert having("inline") == ["twice", "twice"]
    assert having("fileglobal") == ["early", "helper", "helper", "twice", "twice"]
    assert not set(having("extern")) & set(having("fileglobal")) and "kernel" in having("extern")
    assert not {"fact", "idle", "main"} & set(having("inlineable")) and "zero" in having(
        "inlineable"
    )
    assert "intrin" in summary["sqrt"]["attributes"]
    assert {
        name: sorted(set(summary.variable(name)["attributes"]) - {"saved", "haveinfo"})
        for name in ("counter", "limit", "data", "origin", "nowhere")
    } == {
        "counter": ["assigned", "extern"],
        "limit": ["const", "constvar", "fileglobal"],
        "data": ["extern"],  # The code that defines `nowhere` may change it.
        "origin": ["addrtkn", "assigned", "extern"],
        "nowhere": ["extern"],
    }
    parameters = summary["kernel"]["parameters"]
    assert parameters["n"]["attributes"] == ["assigned", "dummy", "haveinfo"]
    assert parameters["scale"]["attributes"] == ["constvar", "dummy", "haveinfo"]


def test_an_openacc_region_marks_its_function_and_its_calls(work, compiler):
    source = """
    int get(int);
    void fill(int* out) {
    #pragma acc parallel
      for (int i = 0; i < 9; ++i) out[i] = get(i);
    }
    """
    fill = summarize(work, compiler, {"a.c": source}, "-fopenacc")["fill"]
    assert fill["regions"] == [
        {"type": "acc", "directive": "parallel", "lineno": "4", "last lineno": "5"}
    ]
    assert "acc" in fill["attributes"] and fill["calls"][0]["attributes"] == ["acc"]


def test_what_a_shared_library_has_is_marked(work, compiler):
    work.write(
        {
            "lib.c": "int size = 1; int get(void) { return size; }",
            "app.c": "int get(void); int main(void) { return get(); }",
        }
    )
    work.shell(f"{with_plugin(compiler)} -shared -fPIC lib.c -o libget.so")
    work.shell(f"{with_plugin(compiler)} app.c -L. -lget -o app")
    assert {"fromlib", "haveinfo"} & set(Summary(work, "app")["get"]["attributes"]) == {"fromlib"}
    both = Summary(work, "app", "libget.so")
    assert {"fromlib", "haveinfo", "called"} <= set(both["get"]["attributes"])
    assert names_in(both.files, "library") == ["", "libget.so"]


def test_reads_and_writes_are_followed_through_pointers(work, compiler):
    source = """
    #include <stdio.h>
    #include <string.h>
    struct job { float* out; };
    float a[4], b[4], c[4], d[4], e[4], f[4], *heap;
    void unknown(float*), unknown_reader(const float*);
    static void copy(float* to, const float* from) { while (*from) *to++ = *from++; }
    static void run(struct job* job) { job->out[1] = 1; }
    void test(void) {
      copy(a, b);
      copy(heap, a);
      struct job job = {c};
      run(&job);
      memcpy(d, e, sizeof d);
      scanf("%f", e + 1);
      unknown(f);
      unknown_reader(b);
    }
    """
    summarize(work, compiler, {"a.c": source})

    def uses(name):
        answer = ask(work, "uses", name)
        return [
            [(each["line"] - 9, each["callee"]) + ("?",) * each["guess"] for each in answer[kind]]
            for kind in ("writes", "reads")
        ]

    assert uses("a") == [[(1, "copy")], [(2, "copy")]]
    assert uses("b") == [[], [(1, "copy"), (8, "unknown_reader")]]
    assert uses("c") == [[(4, "run")], []]
    assert uses("d") == [[(5, "memcpy")], []]
    assert uses("e") == [[(6, "scanf")], [(5, "memcpy")]]
    assert uses("f") == [[(7, "unknown", "?")]] * 2
    assert names_in(ask(work, "uses", "heap")["writes"], "indirect") == [True]


def test_a_shared_node_is_one_call_and_sizeof_is_none(work, compiler):
    source = "int f(void), g(void), s[9]; void t(void) { s[g()] += f(); s[0] = sizeof f(); }"
    assert sorted(summarize(work, compiler, {"a.c": source}).calls("t")) == ["f", "g"]


def test_code_nested_beyond_the_limit_compiles_and_is_marked(work, compiler):
    source = "int f(int), x; int t(void) { return " + " + ".join(["f(x)"] * 3000) + "; }"
    assert "partial" in summarize(work, compiler, {"a.c": source})["t"]["attributes"]
    assert "nested too deeply" in ask(work, "callees", "t")["incomplete"][-1]
