import pytest

from programs import bare_metal

C = """\
#include <stdint.h>
typedef struct { int x, y; } Point;
typedef float Row[3];
enum Colour { RED };
struct Node { struct Node *next; };

float single; double twice; _Float16 half; _Bool flag; long double wide;
int8_t a; uint8_t b; int16_t c; uint16_t d; int32_t e; uint32_t f; int64_t g; uint64_t h;
const volatile int16_t cube[2][3][4] = {{{1}}};
Row rows[5];
Point points[7];
struct Node node;
enum Colour colour;
const char *names[2];
int (*callback)(int, char *const);
int empty[0];
_Thread_local int each_thread;

__attribute__((noinline)) int count(int step) {
  static int calls;
  volatile int on_stack = step;
  return calls += on_stack;
}
int main(void) { return count(e); }
"""
EXPECTED = {
    "single": ("sp", []),
    "twice": ("dp", []),
    "half": ("hp", []),
    "flag": ("bool", []),
    "wide": ("long double", []),
    "a": ("i8", []),
    "b": ("u8", []),
    "c": ("xp", []),
    "d": ("u16", []),
    "e": ("i32", []),
    "f": ("u32", []),
    "g": ("i64", []),
    "h": ("u64", []),
    "cube": ("xp", [2, 3, 4]),
    "rows": ("sp", [5, 3]),
    "points": ("Point", [7]),
    "node": ("Node", []),
    "colour": ("Colour", []),
    "names": ("const char *", [2]),
    "callback": ("int (*)(int, char *const)", []),
    "empty": ("i32", [0]),
    "calls": ("i32", []),
}


def declarations(work, file="app", *flags):
    return {each["name"]: each for each in work.debuginfo(file, *flags)["declarations"]}


def shapes(found):
    return {
        name: (each["type"], [dimension["extent"] for dimension in each["dims"]])
        for name, each in found.items()
        if not each["is_register"]
    }


@pytest.mark.parametrize(
    "compiler",
    [
        "gcc",
        "gcc -gdwarf-2",
        "gcc -gdwarf-4",
        "clang-19",
        "clang-19 -gdwarf-4",
        "gcc -flto -rdynamic",
    ],
)
def test_variables_have_their_types_extents_and_addresses(work, compiler):
    work.write({"data.c": C})
    work.shell(f"{compiler} -O1 -g data.c -o app")
    found = declarations(work)
    assert shapes(found) == EXPECTED
    assert found["rows"] == {
        "name": "rows",
        "type": "sp",
        "address": f"{work.symbols('app')['rows'][0]:#06x}",
        "dims": [{"name": "n0", "extent": 5}, {"name": "n1", "extent": 3}],
        "section": "data",
        "is_register": False,
    }
    assert found["calls"]["function"] == "count"
    assert found["step"] == {
        "name": "step",
        "type": "i32",
        "address": None,
        "dims": [],
        "section": None,
        "is_register": True,
        "function": "count",
    }
    assert "on_stack" not in found


def test_narrowing_keeps_globals_and_that_functions_locals(work):
    work.write({"data.c": C})
    work.shell("gcc -O1 -g data.c -o app")
    found = declarations(work, "app", "--function", "main")
    assert "cube" in found and "calls" not in found and "step" not in found


def test_a_global_register_variable_is_a_register(work):
    work.write(
        {"pinned.c": 'register long pinned asm("r12");\nint main(void) { return pinned; }\n'}
    )
    work.shell("gcc -g pinned.c -o app")
    pinned = declarations(work)["pinned"]
    assert (pinned["type"], pinned["is_register"], pinned["address"]) == ("i64", True, None)


@pytest.mark.parametrize(
    "target", ["aarch64-none-elf", "thumbv8.6a-none-eabi -mfloat-abi=hard", "riscv32-unknown-elf"]
)
def test_other_machines_have_half_floats_merged_globals_and_no_discarded_variables(work, target):
    work.write(
        {
            "data.c": """
        __bf16 brain[2]; __fp16 half[2]; static int one[2], two[2]; int unused[9];
        int main(int n, char **v) {
          one[n] = two[n]++; brain[n] = brain[0]; half[n] = half[0];
          return one[0];
        }"""
        }
    )
    work.shell(bare_metal(f"{target} -O3 -fdata-sections", "-e main --gc-sections", "data.c"))
    found = declarations(work)
    assert shapes(found) == {
        "brain": ("bf16", [2]),
        "half": ("hp", [2]),
        "one": ("i32", [2]),
        "two": ("i32", [2]),
    }
    assert int(found["two"]["address"], 16) == work.symbols("app")["two"][0]


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_cxx_variables_and_types_have_their_scopes(work, compiler):
    work.write(
        {
            "a.cpp": "namespace n { struct S { static short size[2]; int v; };\n"
            "short S::size[2]; S one; }\nint main() {}\n"
        }
    )
    work.shell(f"{compiler} -g a.cpp -o app")
    assert shapes(declarations(work)) == {"n::S::size": ("xp", [2]), "n::one": ("n::S", [])}


def test_fortran_arrays_list_their_slowest_dimension_first(work):
    work.write(
        {
            "a.f90": "module m\n real :: grid(3, -1:5)\nend\n"
            "program p\n integer*2 :: k(4)\n real*8 :: x\n common /c/ x, k\n k = 1\nend\n"
        }
    )
    work.shell("gfortran -g a.f90 -o app")
    found = declarations(work)
    assert {name: shapes(found)[name] for name in ("m::grid", "k")} == {
        "m::grid": ("sp", [7, 3]),
        "k": ("xp", [4]),
    }
    assert int(found["k"]["address"], 16) == work.symbols("app")["c_"][0] + 8


def test_without_debug_info_a_variable_is_its_bytes(work):
    work.write({"data.c": C})
    work.shell("gcc data.c -o app")
    assert shapes(declarations(work))["rows"] == ("u8", [60])
