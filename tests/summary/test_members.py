"""Members of structures. A comment in a source names what its line writes; `?` marks a guess."""
import json
import re

import pytest

import limn
from summaries import C_COMPILERS, CXX_COMPILERS, ask, names_in, summarize
from workspace import line_of


def check_writes(work, source, unwritten=""):
    """Each member's data is written on just the lines that say so."""
    expected = {name: set() for name in unwritten.split()}
    for number, line in enumerate(source.splitlines(), 1):
        for name in "".join(re.findall(r"writes (.*)", line)).split():
            expected.setdefault(name.rstrip("?"), set()).add((number, name.endswith("?")))
    found = {
        name: {(use["line"], use["guess"]) for use in ask(work, "uses", name)["writes"]}
        for name in expected
    }
    assert found == expected


def members_in(plan):
    """Each member that is read or written, as `r`, `w` or `rw`."""
    return {
        member["name"]: "r" * member["read"] + "w" * member["written"]
        for variable in plan["variables"] + plan["locals"]
        for member in variable["members"]
        if member["read"] or member["written"]
    }


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_a_member_is_followed_through_arguments_pointers_and_results(work, compiler):
    source = """
    #include <stdlib.h>
    struct point { double x, y; };
    struct body { struct point at, speed; double mass, *src, *dst; int id; } b;
    double in[4], out[4], left[4], right[4];
    void set(double* to) { *to = 0; }
    void set_y(struct point* p) { p->y = 0; }  // writes point::y
    double* mass_of(struct body* p) { return &p->mass; }
    void copy(struct body* p) { p->dst[1] = p->src[1]; }
    struct body* make(double* src, double* dst) {
      struct body* made = malloc(sizeof *made);
      made->src = src;
      made->dst = dst;
      return made;
    }
    void test(void) {
      set(&b.at.x);  // writes b.at.x b.at point::x
      set_y(&b.speed);  // writes b.speed.y point::y
      *mass_of(&b) = 1;  // writes b.mass body::mass
      b.src = in;  // writes b.src
      b.dst = out;  // writes b.dst
      copy(&b);  // writes b.dst out
      copy(make(left, right));  // writes right
    }
    """
    summarize(work, compiler, {"a.c": source})
    check_writes(work, source, unwritten="in left b.id b.at.y b.speed.x body::id set_y::p->x")
    assert members_in(ask(work, "offload", "copy")) == {"p->dst": "w", "p->src": "r"}
    assert "has no member 'z'; it has x, y" in work.refusal(
        "limn", "summary", "uses", "a.o", "b.at.z"
    )
    assert "it has body::mass" in work.refusal("limn", "summary", "uses", "a.o", "mass")


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_no_write_of_a_member_hides_behind_a_copy_a_union_or_a_cast(work, compiler):
    source = """
    #include <stddef.h>
    #include <string.h>
    struct cell { int a, b; };
    struct other { long both; };
    struct outer { int n; struct cell c; };
    union either { struct cell c; long all; };
    struct cell copied, cleared, cast, bytes, overrun, stepped, exact, passed;
    struct { struct cell first, second; } two;
    void step_cells(struct cell* p) { p[1].a = 0; }
    struct outer around, inner, contained;
    union either u;
    struct { int tag; union { int i; float f; }; } plain;
    void unknown(struct cell*);
    void step(int* p, int i) { p[i] = 0; }
    struct cell* next(void);
    void test(int i) {
      copied = exact;  // writes copied.b cell::b
      memset(&cleared, 0, sizeof cleared);  // writes cleared.b cell::b
      ((struct other*)&cast)->both = 0;  // writes cast.b? cell::b?
      ((char*)&bytes)[i] = 0;  // writes bytes.b cell::b
      memset(&overrun.a, 0, 8);  // writes overrun.b cell::b
      memset(&exact.a, 0, sizeof exact.a);
      step(&stepped.a, 1);  // writes stepped.b cell::b
      step_cells(&two.first);  // writes two.second.a?
      around = inner;  // writes around.c.b cell::b outer::n
      u.all = 0;  // writes u.c.b? cell::b?
      plain.f = 0;  // writes plain.i?
      unknown(&passed);  // writes passed.b? cell::b?
      next()->b = 0;  // writes cell::b
      ((struct cell*)0x4000)->b = 0;  // writes cell::b
      struct cell* part = &contained.c;
      ((struct outer*)((char*)part - offsetof(struct outer, c)))->n = 0;  // writes contained.n outer::n
    }
    """
    summarize(work, compiler, {"a.c": source})
    check_writes(work, source, unwritten="exact.b plain.tag inner.c.b")


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_classes_keep_their_members_through_accessors_and_bases(work, compiler):
    source = """
    #include <array>
    #include <vector>
    struct Base { int count = 0; };
    struct Domain : Base {
      std::vector<double> m_x, m_xd;
      double m_time;
      std::array<int, 4> m_sizes;
      double& x(int i) { return m_x[i]; }
      double& xd(int i) { return m_xd[i]; }
      double& time() { return m_time; }
    };
    struct Item { int key, value; };
    struct Pair { int first, second; Pair(int n) : first(n) {} };  // writes Pair::first
    void advance(Domain& domain) {
      for (int i = 0; i < 9; i++) {  // loop
        domain.x(i) = domain.xd(i) * domain.time();  // writes Domain::m_x
        domain.count++;  // writes Domain::count advance::domain.count
      }
    }
    void resize(Domain& domain, int i) { domain.m_sizes.data()[i] = 0; }  // writes Domain::m_sizes
    void edit(std::vector<Item>& items, Item& item, int Item::*which) {
      items[0].key = 1;  // writes Item::key
      items.push_back(item);  // writes Item::key? Item::value?
      item.*which = 1;  // writes Item::key Item::value
      Pair pair(1);  // writes Pair::first
    }
    """
    summarize(work, compiler, {"a.cpp": source})
    check_writes(work, source, unwritten="Domain::m_xd Domain::m_time Pair::second")
    assert members_in(ask(work, "offload", f"a.cpp:{line_of(source, '// loop')}")) == {
        "domain.m_x": "w",
        "domain.m_xd": "r",
        "domain.m_time": "r",
        "domain.count": "rw",
    }


def test_fortrans_components_are_followed_across_files(work):
    types = """
    module types
      type field_type
        real, allocatable :: density(:, :), energy(:, :), unused(:, :)
      end type
      type tile_type
        type(field_type) :: field
        real :: corner(0:1, 3)
      end type
      type chunk_type
        type(tile_type), allocatable :: tiles(:)
        real, pointer :: src(:), dst(:)
      end type
      type shape
        real :: area, edge
      end type
      type, extends(shape) :: circle
        real :: radius
      end type
      type(chunk_type) :: chunk
      type(circle) :: round
      type(shape) :: one, other
      real, target :: a(9), b(9)
    contains
      subroutine kernel(n, from, to)
        integer :: n
        real :: from(n, n), to(-1:n + 1, 2 * n)
        to(1, 1) = from(1, 1)
      end subroutine
      subroutine measure(x)
        class(shape) :: x
        x%area = 1
      end subroutine
    end module
    """
    source = """
    subroutine step(n)
      use types
      integer :: n, t
      chunk%src => b  ! writes chunk%src
      chunk%dst => a  ! writes chunk%dst
      do t = 1, n  ! loop
        call kernel(n, chunk%tiles(t)%field%energy, chunk%tiles(t)%field%density)  ! writes CHUNK%tiles(1)%field%density field_type%density
        chunk%dst(t) = chunk%src(t) * chunk%tiles(t)%corner(0, 1)  ! writes chunk%dst a
      end do
      call measure(round)  ! writes round%area
      one = other  ! writes one%edge shape%edge
    end subroutine
    """
    summary = summarize(work, "gfortran", {"types.f90": types, "step.f90": source})
    check_writes(
        work, source, "b chunk%tiles%field%energy field_type%unused round%radius round%edge"
    )
    plan = ask(work, "offload", f"step.f90:{line_of(source, '! loop')}")
    assert members_in(plan) == {
        "chunk%dst": "w",
        "chunk%src": "r",
        "chunk%tiles%corner": "r",
        "chunk%tiles%field%density": "w",
        "chunk%tiles%field%energy": "r",
    }
    assert ask(work, "uses", "tile_type%corner")["member"]["bounds"] == ["0:1", "1:3"]
    assert ask(work, "uses", "field_type%density")["member"]["bounds"] == [":", ":"]
    assert summary["kernel"]["parameters"]["to"]["bounds"] == ["-1:n+1", "1:n*2"]
    assert (summary.variable("a")["type"], summary.variable("a")["bounds"]) == (
        "[9]real(4)",
        ["1:9"],
    )
    assert re.search(
        r"\n    chunk%tiles%corner +\[0:1,1:3\]real\(4\) +read\n",
        work.limn("summary", "offload", "summary.json", "step"),
    )


def test_another_languages_view_of_an_object_may_write_any_member(work):
    source = """
    module m
      type, bind(c) :: pair
        real :: x, y
      end type
      type(pair) :: own
    contains
      subroutine test
        call fill(own)  ! writes own%y? pair%y?
      end subroutine
    end module
    """
    other = "struct view { float a, b; }; void fill_(struct view* v) { v->b = 1; }"
    summarize(work, "gfortran", {"a.f90": source, "b.c": other})
    check_writes(work, source)


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_a_types_member_is_in_doubt_once_an_address_is_lost(work, compiler):
    source = """
    struct lost { int a, b; } one;
    struct kept { int a, b; } other;
    long hide(void) { other.a = 1; return (long)&one; }
    """
    summarize(work, compiler, {"a.c": source})
    assert "not followed" in ask(work, "uses", "lost::b")["incomplete"][0]
    assert ask(work, "uses", "kept::b")["complete"]


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_linked_structures_keep_few_paths_and_lose_no_write(work, compiler):
    links = [f"link{number}" for number in range(12)]
    source = f"""
    struct node {{ struct node *{", *".join(links)}; int value, never; }} root;
    void visit(struct node* n) {{
      n->value = 1;  // own
      {"".join(f"visit(n->{link});" for link in links)}
    }}
    void start(void) {{ visit(&root); }}  // start
    """
    summary = summarize(work, compiler, {"a.c": source})
    assert len(summary.json["member paths"]) < 10 * len(links)
    assert line_of(source, "// own") in names_in(ask(work, "uses", "node::value")["writes"], "line")
    assert ask(work, "uses", "node::never")["writes"] == []
    for name in ("root.value", "root.link3->link5->value"):
        assert line_of(source, "// start") in names_in(ask(work, "uses", name)["writes"], "line")


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_an_array_that_is_only_written_is_not_read(work, compiler):
    source = """
    void scale(double* in, double* out, double** rows, double* both, double* moved, double* kept) {
      out[1] = in[1];
      rows[1][2] = 0;
      both[1] *= kept != 0;
      moved++;
      out[2] = *moved;
    }
    """
    summarize(work, compiler, {"a.c": source})
    keys = ("read", "data_written", "pointer_written")
    found = {
        each["name"]: [key for key in keys if each[key]]
        for each in ask(work, "offload", "scale")["locals"]
    }
    assert found == {
        "in": ["read"],
        "out": ["data_written"],
        "rows": ["data_written"],
        "both": ["read", "data_written"],
        "moved": ["read", "pointer_written"],
        "kept": ["read"],
    }


def test_what_a_summary_of_version_2_lacks_is_unknown(work):
    source = "struct cell { int a, b; } c; void set(void) { c.a = 1; }"
    old = summarize(work, "gcc", {"a.c": source}).json
    old["files"]["file1"]["record version"] = "2"
    for access in old["files"]["file1"]["functions"]["set"]["accesses"]:
        del access["member path"]
    work.write({"summary.json": json.dumps(old)})
    assert names_in(ask(work, "uses", "c.b")["writes"], "guess") == [True]
    assert "compile again" in ask(work, "uses", "cell::b")["incomplete"][-1]
    plan = ask(work, "offload", "set")
    assert "version 2" in plan["incomplete"][0] and plan["variables"][0]["other_members"]
    del old["members"], old["member paths"]
    work.write({"summary.json": json.dumps(old)})
    assert "compile again" in work.refusal("limn", "summary", "uses", "summary.json", "c.b")


def test_extract_lists_the_overriders_of_many_calls_once(work):
    def extract(count):
        source = "int g; struct B { virtual void f(int* p); }; void B::f(int*) {}\n" + "".join(
            f"struct D{n} : B {{ void f(int* p) override; }}; void D{n}::f(int* p) {{ *p = 1; }}"
            f"void call{n}(B* b) {{ b->f(&g); }}\n"
            for n in range(count)
        )
        return summarize(work, "g++", {"a.cpp": source})

    few, many = extract(20), extract(60)
    assert len(json.dumps(many.json)) < 3.2 * len(json.dumps(few.json))
    [shared] = many.json["candidate lists"]
    assert (len(shared["functions"]), len(shared["callers"])) == (61, 60)
    assert (many["D7::f"]["indirect calls"], many["D7::f"]["candidate lists"]) == ("60", ["0"])
    assert len(ask(work, "callers", "D7::f")["callers"]) == 60
    assert len(ask(work, "callees", "call7")["callees"]) == 61


def test_python_gets_members_from_the_protocol(work):
    source = "struct cell { int a, b; } c; void set(void) { c.a = 1; }"
    summarize(work, "gcc", {"a.c": source})
    with limn.summary(work / "a.o") as summary:
        of_type, of_variable = summary.uses("cell::a"), summary.uses("c.b")
        [used] = summary.offload("set").variables[0].members
    assert (of_type.variable, of_type.writes[0].members) == (None, ["c.a"])
    assert (of_variable.member.name, of_variable.member.of) == ("c.b", "struct cell")
    assert (used.name, used.read, used.written) == ("c.a", False, True)
