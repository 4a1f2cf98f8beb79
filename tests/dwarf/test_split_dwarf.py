"""DWARF that lives outside the program: .dwo and .dwp files, dwz's shared file, and type units."""
import pytest

from programs import CHAIN, SOURCES, build, clang, gcc
from workspace import line_of

GNU_DWP = " && dwp -e app && rm *.dwo"
LLVM_DWP = " && llvm-dwp-19 -e app -o app.dwp && rm *.dwo"
BUILDS = {
    "gcc-dwo-4": gcc("-gsplit-dwarf -gdwarf-4"),
    "gcc-dwo-5": gcc("-gsplit-dwarf"),
    "gcc-dwo-5-sections": gcc("-gsplit-dwarf -ffunction-sections -gz"),
    "gcc-dwo-64-bit": gcc("-gsplit-dwarf -gdwarf64"),
    "gcc-dwp-4": gcc("-gsplit-dwarf -gdwarf-4 -ffunction-sections") + GNU_DWP,
    "clang-dwo-4": clang("-gsplit-dwarf -gdwarf-4"),
    "clang-dwo-5": clang("-gsplit-dwarf -fsplit-dwarf-inlining"),
    "clang-dwp-4": clang("-gsplit-dwarf -gdwarf-4 -ffunction-sections") + LLVM_DWP,
    "clang-dwp-5": clang("-gsplit-dwarf -ffunction-sections") + LLVM_DWP,
    "clang-in-the-objects": "clang-19 -O2 -g -gsplit-dwarf=single -c step.c main.c"
    " && clang-19 *.o -o app",
    "clang-thin-lto": clang("-gsplit-dwarf -flto=thin -fuse-ld=lld"),
    "dwz": gcc() + " && dwz app",
    "dwz-shared": gcc() + " && cp app twin && dwz -m $PWD/shared app twin",
    "dwz-relative": gcc("-gdwarf-4") + " && cp app twin && mkdir d && dwz -m d/shared -r app twin",
    "dwz-dwarf-5-forms": gcc() + " && cp app twin && dwz -5 -m shared app twin",
    "zdebug": gcc() + " && objcopy --compress-debug-sections=zlib-gnu app",
}


@pytest.mark.parametrize("name", BUILDS)
def test_frames_and_variables_are_found(work, name):
    address = build(work, BUILDS[name])
    done = work.run("limn", "symbolize", "app", hex(address))
    assert (work.chain("app", address), done.stderr) == (CHAIN, "")
    declared = {(each["name"], each["type"]) for each in work.debuginfo("app")["declarations"]}
    assert {("total", "i32"), ("value", "i32")} <= declared


TYPES = """\
#include <map>
#include <string>
namespace store {
struct Shelf {
  std::map<int, std::string> items;
  void add(int key) { items[key] += "x"; }
};
Shelf shelves[3];
}
int main(int count, char**) {
  for (int i = 0; i < count; ++i) store::shelves[i].add(i);  // the loop
}
"""


@pytest.mark.parametrize(
    "compiler, then",
    [
        ("g++ -gdwarf-4", ""),
        ("g++", ""),
        ("clang++-19 -gdwarf-4", ""),
        ("clang++-19", ""),
        ("g++ -gsplit-dwarf", ""),
        ("g++ -gsplit-dwarf -gdwarf-4", GNU_DWP),
        ("clang++-19 -gsplit-dwarf", LLVM_DWP),
    ],
)
@pytest.mark.per_compiler
def test_type_units_change_no_answer(work, compiler, then):
    work.write(
        {"types.cpp": TYPES, "first.cpp": "int first(int x) { return x ? first(x - 1) * x : 1; }\n"}
    )
    plain = compiler.replace("-gsplit-dwarf", "")
    work.shell(
        f"{plain} -O2 -g first.cpp types.cpp -o plain && "
        f"{compiler} -O2 -g -fdebug-types-section first.cpp types.cpp -o app{then}"
    )
    addresses = [address for address, _ in work.instructions("app", "main")]
    answers = work.answers("app", addresses)
    assert answers == work.answers("plain", addresses)
    assert any(
        [(frame["function"], frame["line"]) for frame in answer["frames"][-2:]]
        == [
            ("store::Shelf::add(int)", line_of(TYPES, "void add")),
            ("main", line_of(TYPES, "the loop")),
        ]
        for answer in answers
    )
    [shelves] = [
        each for each in work.debuginfo("app")["declarations"] if "shelves" in each["name"]
    ]
    assert (shelves["name"], shelves["type"]) == ("store::shelves", "store::Shelf")


def test_dwo_files_are_found_beside_a_program_that_has_moved(work):
    address = build(work, gcc("-gsplit-dwarf"))
    work.shell("mkdir elsewhere && mv app *.dwo elsewhere")
    assert work.chain("elsewhere/app", address) == CHAIN


def test_a_package_can_be_named(work):
    address = build(work, clang("-gsplit-dwarf") + LLVM_DWP + " && mv app.dwp other")
    assert work.chain("app", address, "--dwp", "other") == CHAIN


@pytest.mark.parametrize("flags", ["-gdwarf-4", "-gdwarf-5"])
def test_a_missing_or_stale_dwo_file_is_named_and_the_line_survives(work, flags):
    address = build(work, gcc(f"-gsplit-dwarf {flags}") + " && mv app old && cp old app")
    work.write({"step.c": SOURCES["step.c"].replace("blend", "renamed")})
    for change, cause in [
        (gcc(f"-gsplit-dwarf {flags}"), "it is from another build"),
        ("rm *.dwo", "no such file"),
    ]:
        work.shell(change)
        done = work.run("limn", "symbolize", "-s", "old", hex(address))
        assert f"app-step.dwo: {cause}" in done.stderr and " step at scale.h:5" in done.stdout
        assert "split debug info is missing" in work.answers("old", [address])[0]["reason"]


def test_a_missing_or_wrong_dwz_file_is_named_and_the_lines_survive(work):
    address = build(work, BUILDS["dwz-shared"])
    for change, cause in [("cp twin shared", "another build"), ("rm shared", "is missing")]:
        work.shell(change)
        assert cause in work.run("limn", "symbolize", "app", hex(address)).stderr
        assert [frame[1:] for frame in work.chain("app", address)] == [frame[1:] for frame in CHAIN]
