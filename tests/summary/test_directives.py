"""Each marked loop gets the directive that Limn writes, and must then give the serial result."""
import re

import pytest

import limn
from ports import build, marks_in, numbered
from summaries import C_COMPILERS, ask, with_plugin

C = """\
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
struct grid { double *in, *out, scale; int n; };
double table[40][30];
double square(double x) { return x * x; }
void stencil(int n, const double* in, double* out, double* sums) {
  for (int i = 1; i < n - 1; i++)                      //: copyin(in[0:n]) copyout(out[1:n-2])
    out[i] = in[i - 1] + square(in[i + 1]);
  for (int i = 0; i < n; i += 2)                       //: copyin(in[0:n]) copy(out[0:n])
    out[i] = i > 0 ? in[i - 1] + in[i] : in[i];
  for (int i = 0; i < n; i++)                          //: copyin(in[0:n]) copy(sums[0:n])
    if (in[i] > 0.5) sums[i] = 1;
}
double matrix(int rows, int columns, double* m) {
  int i, j, k;
  double t, w[3], top = 0, total = 0;
  for (i = 0; i < rows; i++)                           //: copyout(m[0:rows*columns])
    for (j = 0; j < columns; j++) {
      for (k = 0; k < 3; k++) w[k] = i * k + j;
      t = w[0] + w[1] * w[2];
      m[i * columns + j] = t;
      total += t;
      top = fmax(top, t);
    }
  for (i = 0; i < 40; i++)                             //: copyout(table)
    for (j = 0; j < 30; j++) table[i][j] = i - j;
  for (i = 0; i < 40; i++)                             //: copy(table)
    for (j = 0; j < i / 2; j++) table[i][j] = 1;
  return top + total;
}
void members(struct grid* g) {
  for (int i = 0; i < g->n; i++)                       //: copyin(g->in[0:g->n],g->n,g->scale) copyout(g->out[0:g->n])
    g->out[i] = g->scale * g->in[i];
}
int main(void) {
  int n = 4000;
  double *a = calloc(n, 8), *b = calloc(n, 8), *c = calloc(n, 8), *m = calloc(n, 8), sum = 0;
  for (int i = 0; i < n; i++) a[i] = i % 7 / 4.0;     //: copyout(a[0:n])
  stencil(n, a, b, c);
  printf("%.17g\\n", matrix(80, 50, m));
  members(&(struct grid){b, a, 3, n});
  for (int i = 0; i < n; i++) sum = sum * 0.999 + a[i] + b[i] + c[i] + m[i] + table[i % 40][i % 30];
  printf("%.17g\\n", sum);
}
"""

FORTRAN = """\
module work
  type grid
    real(8), pointer :: heat(:)
    real(8) :: scale
  end type
contains
  real(8) function twice(x)
    real(8), intent(in) :: x
    twice = 2 * x
  end function
  subroutine loops(n, a, b, tail, g, total)
    integer :: n, i, j, k, hits
    real(8) :: a(0:n + 1, n), b(:, :), tail(*), total, t, column(4)
    type(grid) :: g
    do j = 1, n                                     !: copyout(a)
      do i = 0, n + 1
        a(i, j) = i + 3 * j
      end do
    end do
    hits = 0
    do j = 1, n                                     !: copyin(a) copy(b)
      do i = 1, n
        do k = 1, 4
          column(k) = a(i - 1, j) * k
        end do
        t = twice(column(2)) + sum(column)
        b(i, j) = t
        total = total + t
        if (t > 99) hits = hits + 1
      end do
    end do
    do i = 2, n                                     !: copyin(a) copyout(tail(2:n))
      tail(i) = a(i, 1)
    end do
    do i = 1, n                                     !: copyin(g%scale) copy(g%heat)
      g%heat(i) = g%heat(i) * g%scale + i
    end do
    total = total + hits
  end subroutine
end module
program main
  use work
  real(8) :: a(0:61, 60), b(60, 60), tail(60), total
  type(grid) :: g
  allocate(g%heat(60))
  g%heat = [(1.0 * i, i = 1, 60)]
  g%scale = 3
  tail = 0
  total = 0
  call loops(60, a, b, tail, g, total)
  print *, sum(a), sum(b), sum(tail), sum(g%heat), total
end
"""

ROUTINES = {
    ("c", "openacc"): ("double square", "#pragma acc routine seq\ndouble square"),
    ("c", "openmp"): ("void stencil", "#pragma omp declare target(square)\nvoid stencil"),
    ("f90", "openacc"): ("    twice = ", "    !$acc routine seq\n    twice = "),
    ("f90", "openmp"): ("    twice = ", "    !$omp declare target\n    twice = "),
}


def data_clauses(answer):
    lists = ((each, answer["clauses"][each]) for each in ("copyin", "copyout", "copy"))
    return " ".join(f"{name}({','.join(texts)})" for name, texts in lists if texts)


def output_of(work, compiler, name, flags=""):
    offload = "" if "clang" in compiler else "-foffload=disable"
    work.shell(f"{with_plugin(compiler)} -O1 -w {flags} {offload} {name} -lm -o program")
    return work.shell("OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive ./program")


@pytest.mark.parametrize("standard", ["openacc", "openmp"])
@pytest.mark.parametrize(
    "compiler, suffix, text", [("gcc", "c", C), ("gfortran", "f90", FORTRAN)], ids=["c", "fortran"]
)
def test_pasted_directives_compile_and_give_the_serial_result(
    work, compiler, suffix, text, standard
):
    work.write({f"a.{suffix}": text})
    serial = output_of(work, compiler, f"a.{suffix}")
    marks = marks_in(text)
    ported, routines, ends = [], set(), {}
    for number, line in numbered(text):
        if number in marks:
            answer = ask(
                work, "offload", f"a.{suffix}:{number}", "--directive", standard, file="program"
            )
            assert (data_clauses(answer), answer["needs"]) == (marks[number], []), line
            ported.append(answer["directive"])
            routines.update(answer["routines"])
            ends[answer["loop"]["last_line"]] = answer["end_directive"]
        ported += filter(None, [line, ends.get(number)])
    assert routines == {"square" if suffix == "c" else "work::twice"}
    work.write({f"b.{suffix}": "\n".join([*ported, ""]).replace(*ROUTINES[suffix, standard])})
    assert output_of(work, compiler, f"b.{suffix}", f"-f{standard}") == serial != ""
    assert ask(work, "check", file="program")["warnings"] == []


def test_clang_gives_the_same_clauses(work):
    build(work, "clang-19", {"a.c": C})
    for number, mark in marks_in(C).items():
        assert data_clauses(ask(work, "offload", f"a.c:{number}", file="all.o")) == mark


def test_what_no_directive_can_say_is_named(work):
    text = """\
double last, shared[9];
double get(int i) { return shared[i]; }
void f(int n, double* a, double* b, int* at, double** rows) {
  for (int i = 0; i < n; i++) last = a[i];
  for (int i = 0; i < n; i++) a[i] = b[at[i]];
  for (int i = 0; i < n; i++) rows[i][0] = 1;
  for (int i = 1; i < n; i++) a[i] = a[i - 1];
  for (int i = 0; i < n; i++) a[i] = get(i);
}
"""
    build(work, "gcc", {"a.c": text})
    summary = limn.summary(work / "all.o")
    kept, indirect, rows, carried, calling = (
        summary.offload(f"a.c:{line}", directive="openacc") for line in range(4, 9)
    )
    assert kept.directive is None and "no lastprivate" in kept.needs[0]
    assert "lastprivate(last)" in summary.offload("a.c:4", directive="openmp").directive
    assert "b[0:LENGTH]" in indirect.directive and "how long b is" in indirect.needs[0]
    assert "all of rows" in rows.needs[0]
    assert (carried.parallel, carried.directive) == ("no", None)
    assert (calling.routines, calling.routine_data) == (["get"], ["shared"])
    assert [each.parallel for each in summary.loops("a.c")] == ["yes", "yes", "yes", "no", "yes"]
    assert summary.check().directives == 0 and summary.offload("f").parallel is None
    words = "limn", "summary", "offload", "all.o", "f", "--directive", "openmp"
    assert "name the loop as FILE:LINE" in work.refusal(*words)


STATEMENTS = """\
module data
  real :: a(9), b(9)
end module
subroutine statements(n, x, y, old, z, pairs)
  use data, only: a, &
    other => b
  real :: x(9), y(9), old(1), pairs(2, *)
  complex :: z(9)
  logical :: mask(9)
  x = y(1)                                          !: copyin(y) copyout(x)
  x = x(1)                                          !: copy(x)
  if (n > 3) x = n                                  !: copy(x)
  x(1) = sum(x * y)                                 !: copyin(y) copy(x)
  t = dot_product(x, y)                             !: copyin(x,y) copy(t)
  forall (i = 2:9) x(i) = x(i - 1)                  !: copy(x)
  do concurrent (i = 1:9, y(i) > 0)                 !: copyin(y) copy(x)
    x(i) = 0
  end do
  do i = 1, n                                       !: copyin(other) copy(a)
    a(i) = other(i)
  end do
  do i = 1, n                                       !: copyout(old(1:n))
    old(i) = 0
  end do
  do i = 1, 9                                       !: copy(z)
    z(i)%re = 0
  end do
  do i = 1, 9                                       !: copyin(pairs(:,:LENGTH)) copyout(x)
    x(i) = fourth(pairs(1, i))
  end do
  print *, sum(x)                                   !: none
  if (any(x > 0)) then                              !: none
    y(1) = 0
  end if
end
function fourth(four)
  real :: four(4)
  fourth = four(4)
end
"""


def test_a_region_has_the_data_of_all_of_its_statement(work):
    build(work, "gfortran", {"a.f90": STATEMENTS})
    for number, mark in marks_in(STATEMENTS).items():
        answer = ask(work, "offload", f"a.f90:{number}", "--directive", "openacc", file="all.o")
        assert (data_clauses(answer) if answer["directive"] else "none") == mark, number


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_no_directive_is_written_that_would_be_refused_or_overrun(work, compiler):
    text = """\
double* f(int n, int m, double* a, char* bytes) {
  double* last = a;
  int i = 0;
  for (; i < n; i++) a[i] = 0;
  for (int i = 0; i + 1 < n; i++) a[i] = 0;
  for (int i = 0; i < n; i++) last = a + i;
  for (int i = 0; i < n; i++) if (i < m) a[i] = 0;
  for (int i = 0; i < n; i++) ((double*)bytes)[i] = 0;
  for (int i = 0; i < n; i++) {
    int j;
    for (j = 0; j < 9; j++) a[i * 9 + j] = 0;
  }
  return last;
}
"""
    build(work, compiler, {"a.c": text})
    summary = limn.summary(work / "all.o")
    written = [
        summary.offload(f"a.c:{line}", directive="openmp").directive for line in range(4, 10)
    ]
    assert written[:3] == [None] * 3
    assert "a[0:LENGTH]" in written[3] and "tofrom: bytes[0:LENGTH]" in written[4]
    assert "collapse" not in written[5]


def test_fixed_form_and_array_statements_get_directives_that_compile(work):
    names = [f"array{each}" for each in range(8)]
    lines = ["subroutine f(n)", *(f"real {each}(9)" for each in names), "do i = 1, n"]
    lines += [
        *(f"{each}(i) = {each}(i) + 1" for each in names),
        "end do",
        "array1 = array2 + 1",
        "end",
    ]
    lines = [f"      {each}" for each in lines]
    build(work, "gfortran", {"a.f": "\n".join([*lines, ""])})
    for number in (20, 10):
        answer = ask(work, "offload", f"a.f:{number}", "--directive", "openacc", file="all.o")
        lines[number - 1 : number] = filter(
            None, [answer["directive"], lines[number - 1], answer["end_directive"]]
        )
    text = "\n".join([*lines, ""])
    assert re.search(
        r"!\$acc kernels copyin\(array2\) copyout\(array1\)\n.*\n!\$acc end kernels", text
    )
    assert "\n!$acc&" in text
    build(work, "gfortran", {"b.f": text}, "-fopenacc")
    assert ask(work, "check", file="all.o")["directives"] == 2
