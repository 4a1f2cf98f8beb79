"""What keeps code from a device, and at which lines. A comment names a line's obstacle."""
import re

import pytest

from summaries import C_COMPILERS, CXX_COMPILERS, ask, names_in, summarize
from workspace import line_of


def check_obstacles(work, source, code):
    expected = {
        (number, cause.strip())
        for number, line in enumerate(source.splitlines(), 1)
        for causes in re.findall(r"obstacle: (.*)", line)
        for cause in causes.split(",")
    }
    found = set()
    for each in ask(work, "offload", code)["obstacles"]:
        cause = each["cause"] or each["kind"]
        if each["callee"] in ("allocate", "deallocate"):
            cause = each["callee"]
        found.add((each["line"], f"{cause} {each['variable'] or ''}".strip()))
    assert found == expected


def test_fortrans_allocations_are_found_in_the_trees(work):
    source = """
    subroutine k(n, x, y, p, q, status)
      type box
        sequence
        real, allocatable :: a(:)
      end type
      integer :: n, status
      real :: x(n), fixed(9), allocate
      real :: work(n)  ! obstacle: automatic array work
      real, allocatable :: y(:), z(:)
      real, pointer :: s
      type(box) :: p, q
      work = x
      x = x(n:1:-1)  ! obstacle: temporary
      y = x  ! obstacle: reallocation y
      y(:) = x
      y = cshift(x, 1)  ! obstacle: reallocation y
      p = q  ! obstacle: reallocation p
      allocate = fixed(1)
      GET(z(n))  ! obstacle: allocate
      DROP(z)  ! obstacle: deallocate
      allocate(z(n), stat=status)  ! obstacle: allocate
      deallocate(z, stat=status)  ! obstacle: deallocate
      allocate(s)  ! obstacle: allocate
      deallocate(s)  ! obstacle: deallocate
      call take(x(1:n:2))  ! obstacle: temporary
      call take(x)
    end subroutine
    subroutine take(x)
      real :: x(*)
    end subroutine
    """
    flags = "-cpp -DGET=allocate -DDROP=deallocate"
    summarize(work, "gfortran", {"a.f90": source}, flags)
    check_obstacles(work, source, "k")


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_containers_variable_lengths_and_thread_locals_are_obstacles(work, compiler):
    source = """
    #include <map>
    #include <vector>
    std::map<int, double> table;
    std::vector<double> all;
    thread_local int own;
    int scratch;
    #pragma omp threadprivate(scratch)
    void k(int n) {
      std::vector<double> empty;
      std::vector<double> sized(5);  // obstacle: allocation
      empty = all;  // obstacle: allocation
      empty = std::move(sized);
      all[0] = table[n];  // obstacle: allocation
      double work[n];  // obstacle: automatic array work
      own = 1;  // obstacle: threadprivate own
      scratch = 1;  // obstacle: threadprivate scratch
    }
    """
    summarize(work, compiler, {"a.cpp": source}, "-fopenmp -w")
    check_obstacles(work, source, "k")
    assert names_in(ask(work, "uses", "table")["writes"], "function").count("k") == 1


def test_threadprivate_blocks_are_obstacles_and_repeats_share_a_row(work):
    source = """
    subroutine k
      real :: scratch, shared
      common /own/ scratch
      common /all/ shared
      !$omp threadprivate(/own/)
      print *, scratch  ! first
      print *, shared
      print *, 3
      print *, 4
    end subroutine
    """
    summarize(work, "gfortran", {"a.f90": source}, "-fopenmp")
    first = line_of(source, "! first")
    rows = work.limn("summary", "offload", "a.o", "k").split("obstacles\n")[1].splitlines()
    assert [" ".join(row.split()) for row in rows] == [
        f"I/O a.f90:{first}, {first + 1}, {first + 2} and 1 more k calls write",
        f"threadprivate a.f90:{first} k uses scratch",
    ]


def test_a_loop_has_its_own_bounds_and_not_the_associations_before_it(work):
    source = """
    subroutine k(a, b, ni, nj)
      integer :: ni, nj, i, j
      real :: a(9, 9), b(9), c(9)
      common c
      associate (y => b(:), spare => c(:))
        do i = 1, 9  ! plain
          a(i, 1) = y(i)
        end do
      end associate
      !$omp parallel do collapse(2)
      do j = 1, nj
        do i = 1, ni + 1  ! inner
          a(i, j) = 0
        end do
      end do
    end subroutine
    """
    summarize(work, "gfortran", {"a.f90": source}, "-fopenmp")

    def used_by(mark):
        plan = ask(work, "offload", f"a.f90:{line_of(source, mark)}")
        return {each["name"]: each["written"] for each in plan["variables"] + plan["locals"]}

    assert used_by("! plain") == {"a": True, "b": False, "y": False, "i": True}
    assert used_by("! inner") == {"a": True, "i": True, "j": False, "ni": False}


@pytest.mark.parametrize("compiler", ["gcc", *CXX_COMPILERS])
def test_a_combined_directive_is_one_region(work, compiler):
    source = """
    double sum(int n, double* a) {
      double s = 0;
      #pragma omp target teams distribute parallel for reduction(+:s)
      for (int i = 0; i < n; i++) {
        s += a[i];
      }
      return s;
    }
    """
    name = "a.c" if compiler == "gcc" else "a.cpp"
    flags = "-fopenmp" if "clang" in compiler else "-fopenmp -foffload=disable"
    [region] = summarize(work, compiler, {name: source}, flags)["sum"]["regions"]
    assert region["directive"] == "target teams distribute parallel for"
    assert int(region["lineno"]) == line_of(source, "#pragma")


INCLUDES = {
    "c": (
        'float c[9];\nvoid k(void) {\n#include "body.h"\n  c[0] = 2;\n}\n',
        "\n\n\n\n\n\n\nfor (int i = 0; i < 9; i++)\n  c[i] = 1;\n",
    ),
    "f90": (
        "subroutine k\n  real, save :: c(9)\n  include 'body.h'\n  c(1) = 2\nend\n",
        "\n\n\n\n\n\n\ndo i = 1, 9\n  c(i) = 1\nend do\n",
    ),
}


@pytest.mark.parametrize("compiler", [*C_COMPILERS, "gfortran"])
def test_included_statements_have_their_own_file_and_line(work, compiler):
    extension = "f90" if compiler == "gfortran" else "c"
    source, body = INCLUDES[extension]
    summarize(work, compiler, {f"a.{extension}": source, "body.h": body})
    for file in ("a.o", "summary.json"):
        writes = ask(work, "uses", "c", file=file)["writes"]
        places = [(each["file"].removeprefix("./"), each["line"]) for each in writes]
        assert places == [(f"a.{extension}", 4), ("body.h", 9)]
        loop = ask(work, "offload", "body.h:9", file=file)["loop"]
        assert (loop["line"], loop["last_line"]) == (8, 10 if extension == "f90" else 9)


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_common_library_functions_leave_answers_complete(work, compiler):
    source = """
    #include <stdlib.h>
    #include <sys/time.h>
    #include <time.h>
    char text[9], *end;
    struct timeval now;
    time_t seconds;
    int main(void) {
      gettimeofday(&now, 0);
      time(&seconds);
      return strtod(text, &end) + atoi(getenv(text));
    }
    """
    summarize(work, compiler, {"a.c": source})
    for name, is_written in {"text": False, "end": True, "now": True, "seconds": True}.items():
        answer = ask(work, "uses", name)
        assert (bool(answer["writes"]), answer["incomplete"]) == (is_written, [])
    assert ask(work, "offload", "main")["incomplete"] == []
