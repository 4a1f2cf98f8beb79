"""DWARF that is legal but rare, and DWARF that would make a careless reader spin or overflow."""
import pytest

from dwarf_writer import Entry, build, code, named


def function(children=(), **more):
    return Entry("subprogram", {**named("start"), **code(0, 64), **more}, list(children))


def call(name, offset, size, line, children=()):
    place = {"call_file": ("udata", 1), "call_line": ("udata", line)}
    return Entry(
        "inlined_subroutine", {**named(name), **code(offset, size), **place}, list(children)
    )


def nested_calls(depth):
    calls = []
    for level in range(depth):
        calls = [call(f"level{level}", 0, 64, 100, calls)]
    return calls


def warnings(work, *words):
    done = work.run("limn", *(words or ("symbolize", "odd", "start+5")))
    assert done.returncode == 0, done.stderr
    return [line for line in done.stderr.splitlines() if "limn: warning: odd: " in line]


def test_the_innermost_call_wins_and_its_caller_resumes_after_it(work):
    block = Entry("lexical_block", {}, [call("inner", 10, 5, 200)])
    build(work, [function([call("outer", 8, 20, 100, [block])])])
    names = [
        [frame["function"] for frame in answer["frames"]]
        for answer in work.answers("odd", [f"start+{at}" for at in (7, 8, 10, 14, 15, 27, 28)])
    ]
    inner, outer = ["inner", "outer", "start"], ["outer", "start"]
    assert names == [["start"], outer, inner, inner, outer, outer, ["start"]]
    assert work.chain("odd", "start+12") == [
        ("inner", "odd.c", 13),
        ("outer", "odd.c", 200),
        ("start", "odd.c", 100),
    ]


def test_a_nested_function_is_not_taken_for_an_inlined_call(work):
    nested = Entry("subprogram", {**named("local"), **code(32, 32)}, [call("leaf", 40, 4, 300)])
    build(work, [Entry("subprogram", {**named("start"), **code(0, 32)}, [nested])])
    assert [name for name, _, _ in work.chain("odd", "start+41")] == ["leaf", "start::local"]


def test_an_indirect_form_is_read(work):
    build(work, [function(name=("indirect_string", "hidden"))])
    assert work.chain("odd", "start") == [("hidden", "odd.c", 1)]


def test_a_range_list_can_change_its_base(work):
    ranges = ".section .debug_ranges\n.Lranges: .quad 0, 2, -1, start + 30, 0, 2, 0, 0"
    inlined = Entry("inlined_subroutine", {**named("split"), "ranges": ("sec_offset", ".Lranges")})
    build(work, [function([inlined])], ranges)
    depths = [len(work.chain("odd", f"start+{at}")) for at in (1, 2, 29, 30, 32)]
    assert depths == [2, 1, 1, 2, 1]


def test_thousands_of_inlined_calls_are_all_shown(work):
    build(work, [function(nested_calls(4000))])
    assert len(work.chain("odd", "start+5")) == 4001


def test_nesting_past_the_limit_is_refused(work):
    build(work, [function(nested_calls(20000))])
    [warning] = warnings(work)
    assert "nest more than 4096 deep" in warning


@pytest.mark.parametrize("link", ["abstract_origin", "specification"])
def test_a_cycle_of_references_is_reported_and_the_line_survives(work, link):
    build(
        work,
        [
            Entry("subprogram", {**code(0, 64), link: ("ref4", ".Lother")}, label=".Lone"),
            Entry("subprogram", {link: ("ref4", ".Lone")}, label=".Lother"),
        ],
    )
    [warning] = warnings(work)
    assert "cycle" in warning
    assert work.chain("odd", "start+5") == [("start", "odd.c", 6)]


@pytest.mark.parametrize("tag", ["typedef", "pointer_type", "array_type"])
def test_a_type_that_contains_itself_ends(work, tag):
    variable = {
        **named("datum"),
        "location": ("fixed_location", "datum"),
        "type": ("ref4", ".Ltype"),
    }
    build(
        work,
        [Entry("variable", variable), Entry(tag, {"type": ("ref4", ".Ltype")}, label=".Ltype")],
    )
    [declaration] = work.debuginfo("odd")["declarations"]
    assert declaration["name"] == "datum" and len(declaration["type"]) < 100


@pytest.mark.parametrize(
    "attributes, cause",
    [
        ({"name": ("strp", 0x7FFFFF)}, "a string at 0x7fffff lies outside .debug_str"),
        ({"abstract_origin": ("ref4", ".Lunit + 0xffffff")}, "leaves the unit"),
        ({"ranges": ("sec_offset", 0xFFFFFF)}, ".debug_ranges+0xffffff: the range list"),
        ({"name": ("unknown", 0)}, "unknown attribute form 0x7f"),
    ],
)
def test_a_value_that_leads_nowhere_is_reported(work, attributes, cause):
    build(work, [function(**attributes)])
    [warning] = warnings(work)
    assert cause in warning
    assert work.chain("odd", "start+5")[0][0] == "start"


def test_one_range_list_cannot_be_multiplied_without_end(work):
    ranges = ".section .debug_ranges\n.Lranges: .rept 5000\n.quad 1, 2\n.endr\n.quad 0, 0"
    inlined = Entry("inlined_subroutine", {"ranges": ("sec_offset", ".Lranges")})
    build(work, [function([inlined] * 5000)], ranges)
    [warning] = warnings(work)
    assert "more than 4000000 address ranges" in warning
