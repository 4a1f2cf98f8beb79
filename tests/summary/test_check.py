"""Each comment names the warnings that its line should get; other lines should get none."""
import json

import pytest

from ports import build, marks_in
from summaries import C_COMPILERS

OPENMP = """\
#include <stdio.h>
#include <stdlib.h>
double weight(double x), declared(double x);
#pragma omp declare target(declared)
static double near(double x) { return x + 1; }
void loops(int n, double* a, double* b) {
  double t, s = 0, w[2];
  int i, j;
#pragma omp parallel for                               //: missing-private j, missing-private t
  for (i = 0; i < n; i++)
    for (j = 0; j < 9; j++) { t = a[i]; b[i] += t; }
#pragma omp parallel for private(j, t)
  for (i = 0; i < n; i++)
    for (j = 0; j < 9; j++) { t = a[i]; b[i] += t; }
#pragma omp parallel for                               //: missing-reduction s
  for (i = 0; i < n; i++) s += a[i];
#pragma omp parallel private(w)
  {
    double own;
#pragma omp for reduction(+ : s)
    for (i = 0; i < n; i++) { own = w[0] = a[i]; s += own * w[0]; }
#pragma omp for
    for (i = 0; i < n; i++) {
#pragma omp atomic
      s += a[i];
    }
  }
#pragma omp parallel for collapse(2)                   //: race a
  for (i = 0; i < n; i++)
    for (j = 1; j < 9; j++) a[i * 9 + j] = a[i * 9 + j - 1];
}
void step(int n, double* u, double* v, double* unmapped) {
#pragma omp target teams distribute parallel for       //: not-mapped unmapped
  for (int i = 0; i < n; i++)
    u[i] = declared(v[i]) + near(unmapped[i]) +
           weight(v[i]);                               //: missing-routine weight
}
int main(int n, char** words) {
  double *u = malloc(80), *v = malloc(80), *other = malloc(80), idle[10], out[10];
#pragma omp target data map(u[0:n], v[0:n]) map(to: idle) //: needless-copy idle, needless-copy v
  for (int time = 0; time < 9; time++) {
    step(n, u, v, other);
    printf("%g", u[0]);                                //: missing-update u
#pragma omp target update from(u[0:n])
    printf("%g", u[1]);
  }
  for (int time = 0; time < 9; time++) {
#pragma omp target teams distribute parallel for map(u[0:n]) //: needless-copy u
    for (int i = 0; i < n; i++) u[i] += 1;
  }
#pragma omp target teams distribute parallel for map(out) //: needless-copy out
  for (int i = 0; i < 10; i++) out[i] = i;
  return out[1] + u[2];
}
"""
WEIGHTS = """\
double weight(double x) { return 2 * x; }
#pragma omp declare target
double declared(double x) { return 3 * x; }
#pragma omp end declare target
"""

OPENACC = """\
module field
  real, allocatable :: heat(:), work(:), mask(:), lost(:)
  real, parameter :: gain = 2
contains
  real function scaled(x)
    !$acc routine seq
    real, intent(in) :: x
    scaled = gain * x
  end function
  subroutine sweep(n, u, w, m)
    real :: u(n), w(n), m(n), t, pair(2), s
    !$acc data present(u, w)
    !$acc parallel loop                                 !: not-mapped m
    do i = 1, n
      t = u(i) * m(i)                                   !: missing-update m
      w(i) = scaled(t)
    end do
    !$acc parallel loop copyout(pair)                   !: missing-private pair, missing-reduction s
    do i = 1, n
      pair = w(i)
      s = s + pair(1)
    end do
    !$acc kernels
    do i = 2, n
      u(i) = u(i - 1)
    end do
    !$acc loop independent                              !: race u
    do i = 2, n
      u(i) = u(i - 1)
    end do
    !$acc end kernels
    !$acc end data
  end subroutine
end module
program main
  use field
  allocate(heat(9), work(9), mask(9), lost(9))
  !$acc enter data copyin(heat, mask) create(work)
  do step = 1, 5
    call sweep(9, heat, work, mask)
    mask(1) = step
  end do
  !$acc parallel loop present(lost)                     !: not-mapped lost
  do i = 1, 9
    lost(i) = 0
  end do
  !$acc update host(work)
  print *, work
  !$acc exit data delete(heat, mask, work)
  print *, heat                                         !: missing-update heat
end
"""

SOUND = """\
program main
  real :: a(99), b(99), s
  a = 1
  !$acc data copy(a) create(b)
  do step = 1, 5
    s = 0
    !$acc parallel loop reduction(+:s)
    do i = 2, 98
      t = a(i - 1) + a(i + 1)
      b(i) = t / 2
      s = s + t
    end do
    !$acc kernels
    a(2:98) = b(2:98)
    !$acc end kernels
    if (mod(step, 2.0) == 0) then
      !$acc update host(a)
      print *, a(5), s
    end if
  end do
  !$acc end data
  print *, a
end
"""


def assert_marked_warnings(work, name, text):
    done = work.run("limn", "summary", "check", "all.o", "--json")
    found = {}
    for each in json.loads(done.stdout)["warnings"]:
        assert each["file"] == name
        found.setdefault(each["line"], []).extend(f"{each['kind']} {own}" for own in each["names"])
    assert {line: ", ".join(sorted(all)) for line, all in found.items()} == marks_in(text)
    assert done.returncode == 1


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_faults_of_an_openmp_port_are_found_across_files(work, compiler):
    build(work, compiler, {"a.c": OPENMP, "weights.c": WEIGHTS}, "-fopenmp")
    assert_marked_warnings(work, "a.c", OPENMP)


def test_faults_of_an_openacc_port_are_found_across_procedures(work):
    build(work, "gfortran", {"a.f90": OPENACC}, "-fopenacc")
    assert_marked_warnings(work, "a.f90", OPENACC)
    lines = work.run("limn", "summary", "check", "all.o").stdout.splitlines()
    assert (
        "a.f90:50: warning: the host reads heat, but what the device wrote at a.f90:29 has not been"
        " copied back [missing-update]"
    ) in lines


def test_a_sound_port_has_no_warnings(work):
    build(work, "gfortran", {"a.f90": SOUND}, "-fopenacc")
    assert work.limn("summary", "check", "all.o") == "no faults found in 4 directives\n"
    build(work, "gfortran", {"a.f90": SOUND})
    assert "-fopenacc" in work.limn("summary", "check", "all.o")


DEEP_C = """\
#include <stdlib.h>
struct vector { double* data; int n; };
void twice(struct vector* v, double* b) {
#pragma acc parallel loop present(v, b)
  for (int i = 0; i < v->n; i++) v->data[i] = 2 * b[i];
}
int main(int n, char** words) {
  struct vector* v = malloc(sizeof *v);
  double *b = calloc(n, 8), total = 0;
  v->data = calloc(n, 8);
  v->n = n;
#pragma acc enter data copyin(v[0:1], b[0:n])
#pragma acc enter data create(v->data[0:n])
  for (int time = 0; time < 9; time++) {
#pragma acc update device(b[0:n])                       //: needless-copy b
    twice(v, b);
#pragma acc update host(v->data[0:n])
    total += v->data[0];
  }
#pragma acc serial
  total = b[0];
  return total;                                         //: missing-update total
}
"""

DEEP_FORTRAN = """\
program main
  type vector
    real, allocatable :: data(:), forgotten(:)
  end type
  type(vector) :: v
  allocate(v%data(9), v%forgotten(9), source=1.0)
  !$acc enter data copyin(v)
  !$acc enter data copyin(v%data)
  do step = 1, 5
    !$acc parallel loop present(v) reduction(+:total) copy(total)
    do i = 1, 9
      total = total + v%data(i)
    end do
  end do
  !$acc parallel loop present(v)                        !: not-mapped v%forgotten
  do i = 1, 9
    v%forgotten(i) = 0
  end do
  print *, total
end
"""


@pytest.mark.parametrize(
    "compiler, name, text",
    [("gcc", "a.c", DEEP_C), ("gfortran", "a.f90", DEEP_FORTRAN)],
    ids=["c", "fortran"],
)
def test_a_deep_copy_by_hand_is_followed(work, compiler, name, text):
    build(work, compiler, {name: text}, "-fopenacc")
    assert_marked_warnings(work, name, text)
