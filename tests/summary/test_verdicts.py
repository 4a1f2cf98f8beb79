"""Each loop's comment has the verdict that its source calls for."""
import json

import pytest

from ports import assert_marked_verdicts, brief, build, survey
from summaries import C_COMPILERS, CXX_COMPILERS, with_plugin

SUBSCRIPTS = """\
#include <string.h>
double a[100], b[100], m[20][20];
int at[100];
void f(int n, int k) {
  for (int i = 0; i < n; i++) a[i] = b[i + 1];                       //: yes
  for (int i = 1; i < n; i++) a[i] = a[i - 1];                       //: no flow(a)
  for (int i = 0; i < n; i++) a[i] = a[i + 1];                       //: no anti(a)
  for (int i = n; i > 0; i--) a[i] = a[i + 1];                       //: no flow(a)
  for (int i = 0; i < n; i++) a[3] = b[i];                           //: no output(a)
  for (int i = 0; i < n; i++) a[2 * i] = a[2 * i + 1];               //: yes
  for (int i = 0; i < n; i += 2) a[i] = a[i + 1];                    //: yes
  for (int i = 0; i < 50; i++) a[i] = a[i + 50];                     //: yes
  for (int i = 0; i <= 50; i++) a[i] = a[i + 50];                    //: no anti(a)
  for (int i = 0; i < n; i++) a[i] = a[i + n];                       //: yes
  for (int i = 0; i < n; i++) a[i] = a[i + k];                       //: unknown
  for (int i = 1; i < n; i++) a[i] = a[0];                           //: yes
  for (int i = 0; i < n; i++) a[i] = a[0];                           //: no flow(a)
  for (int i = 0; i < n; i++) a[at[i]] = b[i];                       //: unknown
  for (int i = 0; i < n; i++) a[i] = b[at[i]];                       //: yes
  for (int i = 0; i < n; i++) a[i / 2] = b[i];                       //: unknown
  for (int i = 0; i < n; i++) a[i % 7] = b[i];                       //: unknown
  for (int i = 0; i < n; i++) a[i * k] = b[i];                       //: unknown
  for (int i = 0; i < n; i += k) a[i] = b[i];                        //: yes
  for (int i = 0; i < n; i++) a[(unsigned char)i] = 1;               //: unknown
  for (unsigned i = 1; i != n; i++) a[i - 1] = b[i];                 //: yes
  for (int i = 0; i < 9; i++) if (i - 3u > 4) a[0] += b[i];           //: no flow(a)
  for (int i = 0; i < 9; i++) if (i < 3 || i > 7) a[0] += b[i];       //: no flow(a)
  for (double* p = a; p != a + 100; p++) *p += 1;                    //: yes
  for (int i = 0; i < n; i++) if (i == 0) a[0] = 1; else a[i] = 2;   //: yes
  for (int i = 0; i < n; i++)                                        //: yes
    for (int j = 1; j < 20; j++) m[i][j] = m[i][j - 1];              //: no flow(m)
  for (int i = 1; i < n; i++)                                        //: no flow(m)
    for (int j = 0; j < 20; j++) m[i][j] = m[i][j - 1];
  for (int i = 0; i < n; i++)                                        //: yes
    for (int j = 0; j < i; j++) m[i][j] = m[j][i];
  for (int i = 0; i < n; i++)                                        //: yes
    for (int j = 0; j < k; j++) a[i * k + j] += 1;                   //: yes
  for (int j = 0; j < k; j++)                                        //: yes
    for (int i = 0; i < n; i++) a[i * k + j] += 1;                   //: yes
  for (int i = 0; i < n; i++)                                        //: unknown
    for (int j = 0; j <= k; j++) a[i * k + j] += 1;
  for (int i = 0; i < n; i++) a[i * (k + 2)] = a[i * (k + 2) + 1];   //: yes assuming
  for (int i = 0; i < n; i++) memset(m[i], 0, sizeof m[i]);          //: yes
  for (int i = 0; i < n; i++) memset(&a[i], 0, 2 * sizeof a[i]);     //: no output(a)
}
"""

SCALARS = """\
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
double a[100], b[100], global;
struct point { double x, y; } points[100];
union either { double number; long bits; } unions[100];
unsigned sizes[100];
_Thread_local int own;
int row;
static void fill_row(void) { b[row] = 1; }
double f(int n) {
  double t, s = 0, kept = 0, w[3];
  int i, j, k = 0, all = 1;
  struct point p;
  for (i = 0; i < n; i++) { t = a[i]; b[i] = t * t; }                   //: yes private(t)
  for (i = 0; i < n; i++) { if (a[i] > 0) t = 1; else t = 2; b[i] = t; } //: yes private(t)
  for (i = 0; i < n; i++) { if (i > 3) t = 1; if (i > 5) b[i] = t; }    //: yes private(t)
  for (i = 0; i < n; i++) { if (a[i] < 0) continue; t = 1; b[i] = t; }  //: yes private(t)
  for (i = 0; i < n; i++) { switch (i) { case 1: t = 1; break; default: t = 2; } b[i] = t; } //: yes private(t)
  for (i = 0; i < n; i++) { kept = a[i]; b[i] = kept; }                 //: yes lastprivate(kept) assuming
  for (i = 0; i < 9; i++) global = a[i];                                //: yes lastprivate(global)
  for (i = 0; i < n; i++) if (a[i] > 0) global = a[i];                  //: no output(global)
  for (i = 0; i < n; i++) { if (a[i] > 0) s = 1; b[i] = s; }            //: no flow(s)
  for (i = 0; i < n; i++) { p.x = a[i]; p.y = 2; b[i] = p.x * p.y; }    //: yes private(p)
  for (i = 0; i < n; i++) { for (j = 0; j < 3; j++) w[j] = a[i]; b[i] = w[2]; } //: yes private(j,w)
  for (i = 0; i < n; i++) { w[0] = w[1] = a[i]; for (j = 0; j < 2; j++) b[i] += w[j]; } //: yes private(j,w)
  for (i = 0; i < n; i++) s += a[i] * b[i];                             //: yes +(s)
  for (i = 0; i < n; i++) { s = s - a[i]; if (b[i] > 0) k++; }          //: yes +(k,s)
  for (i = 0; i < n; i++) s *= a[i];                                    //: yes *(s)
  for (i = 0; i < n; i++) s = fmax(s, a[i]);                            //: yes max(s)
  for (i = 0; i < n; i++) if (a[i] < s) s = a[i];                       //: yes min(s)
  for (i = 0; i < n; i++) s = a[i] > s ? a[i] : s;                      //: yes max(s)
  for (i = 0; i < n; i++) all = all && a[i] > 0;                        //: yes &&(all)
  for (i = 0; i < n; i++) k ^= i;                                       //: yes ^(k)
  for (i = 0; i < n; i++) s = a[i] - s;                                 //: no flow(s)
  for (i = 0; i < n; i++) s = 2 * s + a[i];                             //: no flow(s)
  for (i = 0; i < n; i++) s = s + s * a[i];                             //: no flow(s)
  for (i = 0; i < n; i++) { s += a[i]; s *= 2; }                        //: no flow(s)
  for (i = 0; i < n; i++) { s += a[i]; b[i] = s; }                      //: no flow(s)
  for (i = 0; i < n; i++) b[i] = (s += a[i]);                           //: no flow(s)
  for (i = 0; i < n; i++) b[i] = k++;                                   //: no flow(k)
  for (i = 0; i < n; i++) k += a[i];                                    //: no flow(k)
  for (i = 0; i < n; i++) points[i].x = points[i + 1].y;                //: yes
  for (i = 0; i < n; i++) points[i] = points[i + 1];                    //: no anti(points)
  for (i = 0; i < n; i++) unions[i].bits = unions[i + 1].number;        //: no anti(unions.bits)
  for (i = 0; i < n; i++) { *(char*)&k = i; b[i] = k; }                 //: no output(k)
  for (i = 0; i < n; i++) ((char*)a)[i] = a[i];                         //: unknown
  for (i = 0; i < n; i++) ((char*)a)[i] = 0;                            //: yes
  for (i = 0; i < n; i++) { struct { unsigned k : 4; } f; f.k = i; a[f.k] = i; } //: unknown
  for (i = 0; i < n; i++) if (sizes[i] > k) k = sizes[i];               //: no flow(k)
  for (i = 0; i < n; i++) { switch (k++) { case 0: a[i] = 1; } }        //: no flow(k)
  for (i = 0; i < n; i++) { int q[2] = {k, 1}; a[i] = q[i & 1]; k += 2; } //: no flow(k)
  for (i = 0; i < n; i++) b[i] = own;                                   //: unknown
  for (row = 0; row < n; row++) fill_row();                             //: no flow(row)
  for (i = 0; i < n; i++) if (a[i] < 0) break;                          //: no exit()
  for (i = 0; i < n; i++) if (a[i] < 0) exit(1);                        //: no exit()
  for (i = 0; i < n; i++) printf("%d", i);                              //: no order(printf)
  for (i = 0; i < n; i++) a[i] = rand();                                //: no order(rand)
  for (i = 0; i < n; i++) { a[i] = 0; i += b[i]; }                      //: no flow(i)
  for (i = 0; i < n; i++) { a[i] = 0; n--; }                            //: no flow(n)
  for (i = 0; a[i] > 0; i++) b[i] = 0;                                  //: unknown
  for (i = 0, j = 0; i < n; i++, j++) a[j] = 0;                         //: no flow(j)
  for (i = 0; i < n; i++) a[i] = sqrt(b[i]);                            //: yes lastprivate(i) assuming
  return s + kept + i + k + all;
}
"""

POINTERS = """\
#include <stdlib.h>
double a[100], b[100], *left, *right;
struct grid { double *in, *out; int n; };
void set(double* x, int i), opaque(int), bump(void), scratch(double* x);
void apart(int n, double* x, double* y) {
  for (int i = 0; i < n; i++) x[i] = y[i + 1];                          //: yes assuming
}
void restricted(int n, double* restrict x, double* restrict y) {
  for (int i = 0; i < n; i++) x[i] = y[i + 1];                          //: yes
}
void same(int n, double* x, double* y) {
  for (int i = 0; i < n; i++) x[i] = 2 * y[i];                          //: yes assuming
  for (int i = 0; i < n; i++) x[i] = y[i + 1];                          //: no anti(x)
}
void shifted(int n, double* x, double* y) {
  for (int i = 0; i < n; i++) x[i] = y[i];                              //: unknown
}
void relay(int n, double* x, double* y) { shifted(n, x, y); }
void globals(int n) {
  for (int i = 0; i < n; i++) left[i] = right[i];                       //: unknown
}
void members(struct grid* g) {
  for (int i = 0; i < g->n; i++) g->out[i] = g->in[i + 1];              //: no anti(g->out)
}
void share(struct grid* g) { g->in = g->out; }
void rows(int n, double** r) {
  for (int i = 0; i < n; i++) r[i][0] = r[i][1];                        //: yes assuming
  for (int i = 0; i < n; i++) r[i][0] += 1;                             //: yes assuming
}
int main(int n, char** words) {
  apart(n, a, b), apart(n, b, a), same(n, a, a), relay(n, a + 1, a);
  left = a, right = a + 2;
  double *p = malloc(800), *q = malloc(800), *alias = p + 1, *two[] = {a, a + 1};
  for (int i = 0; i < n; i++) p[i] = q[i + 1];                          //: yes
  for (int i = 0; i < n; i++) alias[i] = p[i];                          //: no flow(alias)
  for (int step = 0; step < n; step++) {
    for (int i = 1; i < n; i++) p[i] = q[i - 1];                        //: yes assuming
    double* old = p;
    p = q, q = old;
  }
  for (int i = 0; i < n; i++) { double* t = malloc(8); *t = a[i]; b[i] = *t; free(t); } //: yes
  for (int i = 0; i < n; i++) two[n][i] = two[1 - n][i + 1];            //: unknown
  for (int i = 0; i < n; i++) set(a, i);                                //: yes
  for (int i = 0; i < n; i++) set(a + 1, i), b[i] = a[i];               //: no flow(a)
  for (int i = 0; i < n; i++) bump();                                   //: no flow(count)
  for (int i = 0; i < n; i++) scratch(a + i);                           //: no anti(room)
  for (int i = 0; i < n; i++) opaque(i);                                //: unknown
  for (int i = 0; i < n; i++) main(i, words);                           //: unknown
}
"""
CALLEES = """\
int count;
static double room;
void set(double* x, int i) { x[i] = i; }
void bump(void) { count++; }
void scratch(double* x) { room = *x; *x = room * room; }
"""

CLASSES = """\
#include <algorithm>
#include <array>
#include <cmath>
#include <vector>
struct Domain {
  std::vector<double> m_x, m_y;
  double& x(int i) { return m_x[i]; }
  double& y(int i) { return m_y[i]; }
  virtual void step(int i);
  void scale(int n) {
    for (int i = 0; i < n; i++) m_x[i] = 2 * y(i + 1);                      //: yes
  }
};
struct Pair { double first, second; Pair(double a) : first(a), second(a) {} };
int made;
struct Counted { ~Counted() { ++made; } };
double f(Domain& d, std::vector<double>& v, std::vector<std::array<double, 3>>& w, int n) {
  double s = 0;
  auto at = [&](int i) -> double& { return v[i]; };
  for (int i = 0; i < n; i++) d.x(i) = std::sqrt(d.y(i + 1));               //: yes
  for (int i = 0; i < n; i++) d.x(i) = d.x(i + 1);                          //: no anti(d.m_x)
  for (size_t i = 0; i < v.size(); ++i) s = std::max(s, v[i]);              //: yes max(s)
  for (double& each : v) each *= 2;                                         //: yes
  for (double each : v) s += each;                                          //: yes +(s)
  for (int i = 0; i < n; i++) w[i][0] = w[i + 1][1];                        //: yes
  for (int i = 0; i < n; i++) at(i) = 1;                                    //: yes
  for (int i = 0; i < n; i++) at(i) = at(i + 1);                            //: no anti(v)
  for (int i = 0; i < n; i++) { Pair p(v[i]); v[i] = p.first + p.second; }  //: yes
  for (int i = 0; i < n; i++) { std::vector<double> t(3); t[0] = v[i]; v[i] = t[0]; } //: yes
  for (int i = 0; i < n; i++) { std::vector<double> t = v; v[i + 1] = t[i]; } //: unknown
  double scratch, top = 0;
  for (int i = 0; i < n; i++) { double x = v[i]; top = x > top ? x : top; } //: yes max(top)
  auto get = [&] { return scratch; };
  for (int i = 0; i < n; i++) { scratch = v[i]; v[i] = get(); }             //: no anti(scratch)
  for (int i = 0; i < n; i++) v.push_back(i);                               //: no flow(v)
  for (int i = 0; i < n; i++) { Counted c; if (v[i] > 0) continue; }        //: no flow(made)
  for (int i = 0; i < n; i++) d.step(i);                                    //: unknown
  for (int i = 0; i < n; i++) if (v[i] < 0) throw 1;                        //: no exit()
  return s;
}
"""

FORTRAN = """\
module work
  type grid
    real, allocatable :: heat(:, :)
    real, pointer :: from(:), to(:)
  end type
  real, allocatable :: u(:, :), v(:, :)
contains
  subroutine fill(n, x)
    integer :: n
    real :: x(n)
    x = 1
  end subroutine
  subroutine twice(x)
    real :: x(:)
    x = 2 * x                                       !: yes
  end subroutine
  subroutine add(total, x)
    real :: total, x
    total = total + x
  end subroutine
  subroutine loops(n, k, a, b, c, g, tiles, at, s)
    integer :: n, k, i, j, at(n)
    real :: a(0:n, n), b(:, :), c(9, 9), s, t, w(n), column(4)
    logical :: ok
    type(grid) :: g, tiles(n)
    do j = 1, n                                     !: yes private(i)
      do i = 1, n                                   !: no flow(a)
        a(i, j) = a(i - 1, j) + b(i, j)
      end do
    end do
    do j = 2, n                                     !: no flow(b)
      do i = 1, n                                   !: yes
        b(i, j) = b(i + 1, j - 1)
      end do
    end do
    do j = 1, n                                     !: yes
      c(at(j), j) = c(k, j)
    end do
    do j = 1, n                                     !: yes
      c(j, 2) = c(j + 1, 3)
    end do
    do j = n, 1, -2                                 !: yes
      u(j, 1) = u(j - 1, 1) + v(j, j)
    end do
    do j = 1, n, k                                  !: yes
      u(j, 1) = 0
    end do
    do j = 1, n                                     !: yes
      call fill(n, a(1, j))
      call twice(b(:, j))
      call fill(9, c(:, j))
    end do
    do j = 1, n                                     !: unknown
      call fill(n + 2, a(0, j))
    end do
    do j = 1, n                                     !: yes
      call twice(u(j, :))
    end do
    do j = 2, n                                     !: no flow(u)
      call twice(u(1, j - 1:j))
    end do
    do j = 1, n                                     !: yes private(column,w)
      w = a(1:n, j)
      column = 0
      a(1:n, j) = w(n:1:-1) + column(k)
    end do
    do j = 1, n                                     !: yes private(t) +(s)
      t = sum(a(:, j))
      call add(s, t)
    end do
    do j = 1, n                                     !: yes .and.(ok) max(s)
      s = max(s, a(0, j), b(1, j))
      ok = ok .and. a(1, j) > 0
    end do
    do j = 1, n                                     !: yes
      tiles(j)%heat(1, 1) = tiles(j)%heat(2, 1) + g%heat(j, 1)
    end do
    do j = 1, n                                     !: yes assuming
      g%to(j) = g%from(j + 1)
    end do
    do concurrent (j = 1:n)                         !: yes
      a(0, j) = 1
    end do
    do concurrent (j = 2:n)                         !: no flow(a)
      a(0, j) = a(0, j - 1)
    end do
    u = v + 1                                       !: yes
    a(1:n, 1) = a(0:n - 1, 1) + 1                   !: no anti(a)
    do j = 1, n                                     !: no exit()
      if (a(0, j) < 0) exit
    end do
    do j = 1, n                                     !: no order(write)
      print *, j, ok
    end do
    do j = 1, n                                     !: no order(random_number)
      call random_number(a(0, j))
    end do
    do while (n > 0)                                !: no flow(n)
      n = n - 1
    end do
    do j = 1, n                                     !: yes
      call inner(j)
    end do
  contains
    subroutine inner(row)
      integer :: row, i
      do i = 1, n                                   !: yes
        b(i, row) = a(i, row)
      end do
    end subroutine
  end subroutine
  subroutine statements(n, z)
    real :: z(9), t
    real, target :: m(9, 9)
    real, pointer :: column(:)
    namelist /state/ t
    do i = 1, 9                                     !: yes private(column)
      column => m(:, i)
      column(1) = 2
    end do
    z = z * sum(m) + maxval(z)                      !: yes
    if (any(z > 0)) n = 1                           !: yes
    do i = 1, 9                                     !: yes lastprivate(t)
      t = z(i)
      z(i) = t * t
    end do
    write (*, nml=state)
    k = 0
    read (*, *, iostat=k) n
    do i = 1, n                                     !: unknown
      z(i) = z(i + k)
    end do
  end subroutine
  subroutine shared_bytes(n)
    real :: x(9), y(9)
    equivalence (x(2), y(1))
    do i = 1, n                                     !: unknown
      y(i) = x(i)
    end do
  end subroutine
  subroutine shift(n, x, y)
    real :: x(n), y(n)
    do i = 1, n                                     !: unknown
      x(i) = y(i)
    end do
  end subroutine
  subroutine misuse(z)
    real :: z(9)
    call shift(8, z(2), z(1))
  end subroutine
end module
"""


@pytest.mark.per_compiler
@pytest.mark.parametrize("compiler", C_COMPILERS)
@pytest.mark.parametrize("text", [SUBSCRIPTS, SCALARS], ids=["subscripts", "scalars"])
def test_c_loops_get_their_verdicts(work, compiler, text):
    build(work, compiler, {"a.c": text}, "-O2")
    assert_marked_verdicts(work, "a.c", text)


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_pointers_are_followed_through_calls_and_files(work, compiler):
    build(work, compiler, {"a.c": POINTERS, "callees.c": CALLEES})
    assert_marked_verdicts(work, "a.c", POINTERS)


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_accessors_lambdas_and_vectors_are_seen_through(work, compiler):
    build(work, compiler, {"a.cpp": CLASSES})
    assert_marked_verdicts(work, "a.cpp", CLASSES)


def test_fortran_loops_and_array_statements_get_their_verdicts(work):
    build(work, "gfortran", {"a.f90": FORTRAN}, "-O2")
    assert_marked_verdicts(work, "a.f90", FORTRAN)
    work.limn("summary", "extract", "all.o", "-o", "summary.json")
    assert survey(work, "summary.json") == survey(work)


def test_a_dependence_has_both_its_lines_across_languages(work):
    work.write(
        {
            "a.f90": "subroutine sweep(n, a)\n  real :: a(n)\n  do i = 2, n\n"
            "    call put(a(i), a(i - 1))\n  end do\n"
            "  do i = 2, n\n    call put(a(i), a(1))\n  end do\nend\n",
            "b.c": "void put_(float* to, float* from) {\n  float old = *from;\n  *to = old;\n}\n",
        }
    )
    work.shell(f"{with_plugin('gcc')} -c a.f90 b.c && ld -r a.o b.o -o all.o")
    carried, free = survey(work)
    assert (brief(carried), brief(free), free["routines"]) == ("no flow(a)", "yes", ["put_"])
    [dependence] = carried["dependences"]
    assert dependence["earlier"] == {"file": "b.c", "line": 3, "function": "put_"}
    assert dependence["lines"] == [3, 2]
    text = work.limn("summary", "loops", "all.o", "a.f90")
    assert "a is written at b.c:3, and read at b.c:2 in a later iteration" in text
    assert text.endswith("2 loops: 1 parallel, 1 not, 0 unknown\n")
    assert "no source 'c.c'" in work.refusal("limn", "summary", "loops", "all.o", "c.c")


def test_a_loop_without_a_sound_outline_is_unknown(work):
    build(work, "gcc", {"a.c": "int a[9]; void f(void) { for (int i = 0; i < 9; i++) a[i] = 0; }"})
    summary = json.loads(work.limn("summary", "extract", "all.o"))
    outline = summary["files"]["file1"]["functions"]["f"]["outline"]
    for text in ("", outline["text"][:-9], outline["text"].replace("v1", "v99"), "F(" * 9999):
        outline["text"] = text
        work.write({"old.json": json.dumps(summary)})
        [verdict] = survey(work, "old.json")
        assert verdict["parallel"] == "unknown"
        assert "compile it again" in verdict["reasons"][0]["message"]
