"""Pointers that are returned, stored and lost. A comment in a source names what its line writes."""
import re

import pytest

from summaries import C_COMPILERS, CXX_COMPILERS, ask, names_in, summarize
from workspace import line_of


def check_writes(work, source, unwritten=""):
    """Each variable is written on just the lines that say so, and the answer is complete."""
    expected = {name: [] for name in unwritten.split()}
    for number, line in enumerate(source.splitlines(), 1):
        for name in "".join(re.findall(r"writes (.*)", line)).split():
            expected.setdefault(name, []).append(number)
    answers = {name: ask(work, "uses", name) for name in expected}
    assert {
        name: sorted(set(names_in(answer["writes"], "line"))) for name, answer in answers.items()
    } == expected
    assert {name: each["incomplete"] for name, each in answers.items() if each["incomplete"]} == {}


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_returned_and_stored_pointers_are_followed_for_each_caller_apart(work, compiler):
    source = """
    #include <stdarg.h>
    #include <stdlib.h>
    #include <string.h>
    struct job { float* out; };
    float a[8], b[8], c[8], d[8], e[8], f[8], g[8], h[8], i[8], only_read[8], *current;
    char text[8];
    int count;
    float* row(float* all, int n) { return n ? row(all + 4, n - 1) : all; }
    float* own(void) { return b; }
    void point(float** to, float* at) { *to = at; }
    struct job* make(float* out) { struct job* job = malloc(8); job->out = out; return job; }
    void choose(float* at) { current = at; }
    void pass_on(float* at) { choose(at); }
    void clear_chosen(void) { *current = 0; }  // writes e
    void clear_next(va_list list) { *va_arg(list, float*) = 0; }
    void clear_all(int n, ...) {
      va_list list, copy;
      va_start(list, n);
      va_copy(copy, list);
      clear_next(copy);
    }
    float test(void) {
      row(a, 1)[0] = 1;  // writes a
      *own() = 1;  // writes b
      float* p;
      point(&p, c);
      *p = 1;  // writes c
      struct job* job = make(d);
      job->out[0] = 1;  // writes d
      pass_on(e);
      clear_all(2, f, g);  // writes f g
      *strchr(text, ' ') = 0;  // writes text
      *({ float* at = h; at; }) = 1;  // writes h
      struct job first = {i}, second;
      memcpy(&second, &first, sizeof first);
      *second.out = 1;  // writes i
      __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);  // writes count
      return *row(only_read, 1);
    }
    """
    summary = summarize(work, compiler, {"a.c": source})
    check_writes(work, source, unwritten="only_read")
    assert summary.lines("test", "read", "only_read") == [line_of(source, "return *row")]
    assert sorted(summary["test"]["variables"]) == ["at", "first", "job", "p", "second"]
    plan = ask(work, "offload", "clear_chosen")
    assert (names_in(plan["variables"]), plan["complete"]) == (["current", "e"], True)


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_answers_say_where_a_pointer_is_not_followed(work, compiler):
    many = [f"m{number}" for number in range(70)]
    source = f"""
    static float hidden, passed, {", ".join(many)};
    static float *all[] = {{&{", &".join(many)}}}, *kept;
    static unsigned long number;
    void unknown(float*);
    static void hide(float* p) {{ number = (unsigned long)p; }}
    void start(void) {{ float local; kept = &local; hide(&hidden); }}
    void by_number(void) {{ *(float*)number = 1; }}  // by_number
    void by_table(int i) {{ *all[i] = 1; }}  // by_table
    void by_static(void) {{ *kept = 1; }}  // by_static
    void by_guess(void) {{ unknown(&passed); }}  // by_guess
    """
    summarize(work, compiler, {"a.c": source})
    for name in ("hidden", "m69", "start::local"):
        assert "not followed" in ask(work, "uses", name)["incomplete"][0]
    for name in ("by_number", "by_table", "by_static"):
        assert ask(work, "offload", name)["incomplete"] == [
            f"a pointer may lead to other data, at a.c:{line_of(source, '// ' + name)}"
        ]
    plan = ask(work, "offload", "by_guess")
    assert [(each["name"], each["guess"]) for each in plan["variables"]] == [("passed", True)]
    assert plan["incomplete"][-1].endswith(f"a guess at a.c:{line_of(source, '// by_guess')}")
    assert "perhaps read, perhaps written" in work.limn("summary", "offload", "a.o", "by_guess")


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_iterators_views_and_accessors_lead_to_their_containers(work, compiler):
    source = """
    #include <algorithm>
    #include <array>
    #include <memory>
    #include <span>
    #include <vector>
    std::vector<float> a(4), b(4), c(4), d(4), only_read(4);
    std::array<float, 4> e;
    float f[4], g[4], h[4], k[4], m[4], n[4];
    struct Grid { std::array<float, 4> cells; float& at(int i) { return cells[i]; } } grid;
    struct View { float* at; View(float* p) : at(p) {} void clear() { *at = 0; } };
    struct Base { virtual void clear() = 0; };
    struct Part : Base { float* at; void clear() override { *at = 0; } };
    void clear(Base& base) { base.clear(); }
    float test() {
      Part part;
      part.at = m;
      clear(part);  // writes m
      std::shared_ptr<float> shared(n, [](float*) {});
      *shared = 1;  // writes n
      std::fill(a.begin() + 1, a.end(), 0);  // writes a
      auto i = b.begin();
      *i++ = 1;  // writes b
      auto j = c.begin();
      *++j = 1;  // writes c
      for (float& each : d)
        each = 0;  // writes d
      e[1] = 1;  // writes e
      std::span<float> view(f);
      view[1] = 1;  // writes f
      View{g}.clear();  // writes g
      grid.at(1) = 1;  // writes grid
      std::vector<float*> list;
      list.push_back(h);
      *list[0] = 1;  // writes h
      float *old = k, *next = nullptr;
      std::swap(old, next);
      *next = 1;  // writes k
      float sum = 0;
      for (const float& each : only_read) sum += each;  // sum
      std::vector<float> copy = only_read;
      copy[0] = 1;
      return sum;
    }
    """
    summary = summarize(work, compiler, {"a.cpp": source}, "-std=c++20")
    check_writes(work, source, unwritten="only_read")
    assert line_of(source, "// sum") in summary.lines("test", "read", "only_read")


def test_fortrans_pointers_and_associate_names_lead_to_their_targets(work):
    source = """
    module data
      type box
        real, pointer :: p(:)
      end type
      real, target :: a(4), b(4), c(4), d, e(4), only_read(4)
      real :: f(4), g(4, 4), h(4), k(4)
      real, allocatable :: m(:)
    contains
      subroutine point(p, at)
        real, pointer :: p(:)
        real, target :: at(:)
        p => at
      end subroutine
      function tail(all) result(p)
        real, pointer :: p(:)
        real, target :: all(:)
        p => all(2:)
      end function
      function scalar()
        real, pointer :: scalar
        scalar => d
      end function
      type(box) function boxed(at)
        real, target :: at(:)
        boxed%p => at
      end function
      subroutine clear_box(x)
        type(box) :: x
        x%p = 0
      end subroutine
      subroutine clear(x)
        real :: x(..)
        select rank (x)
        rank (1)
          x = 0
        end select
      end subroutine
      subroutine test(total)
        real, pointer :: p(:), q(:), r(:), s
        type(box) :: one
        call point(p, a)
        p = 0  ! writes a
        q => tail(b)
        q(1) = 0  ! writes b
        one%p => c
        call clear_box(one)  ! writes c
        s => scalar()
        s = 0  ! writes d
        call clear_box(boxed(e))  ! writes e
        call point(r, only_read)
        associate (x => f, y => g(:, 2), z => k(1), w => m)
          x = 0  ! writes f
          y(1) = 0  ! writes g
          z = 0  ! writes k
          w(2) = 0  ! writes m
          total = r(1) + x(1)  ! total
        end associate
        call clear(h)  ! writes h
      end subroutine
    end module
    """
    summary = summarize(work, "gfortran", {"a.f90": source})
    check_writes(work, source, unwritten="only_read")
    for name in ("f", "only_read"):
        assert summary.lines("test", "read", name) == [line_of(source, "! total")]
