"""Every field and attribute, for Fortran."""
import pytest

from summaries import ask, ask_all, names_in, summarize
from workspace import line_of

MODULES = """
module kinds
  integer, parameter :: dp = kind(1d0)
end module
module Shapes
  use kinds, only: dp
  implicit none
  type, abstract :: shape
  contains
    procedure(area_of), deferred :: area
  end type
  abstract interface
    real function area_of(self)
      import
      class(shape), intent(in) :: self
    end function
  end interface
  type, extends(shape) :: circle
    real :: radius
    integer :: tags(3)
  contains
    procedure :: area => circle_area
  end type
  real(dp), allocatable :: Field(:,:)
  real, target :: g(10)
  real, pointer :: view(:)
  integer :: count = 3
  integer, private :: secret = 1
  character(5) :: title = 'hello'
  interface norm
    module procedure norm_real, norm_integer
  end interface
contains
  real function circle_area(self)
    class(circle), intent(in) :: self
    circle_area = self%radius * count * secret
  end function
  pure real function norm_real(x)
    real, intent(in) :: x(:)
    norm_real = sqrt(sum(x**2))
  end function
  real function norm_integer(x)
    integer :: x
    norm_integer = x
  end function
  subroutine Zero(a, label)
    real :: a(:)
    character(*) :: label
    a = 0
  end subroutine
end module
"""
MAIN = """
module relay
  use shapes
end module
program Model
  use kinds, only: dp
  use relay
  class(shape), allocatable :: figure
  real :: x, y(3), total
  common /blk/ x, y
  allocate(Field(2,2))  ! allocate
  allocate(circle :: figure)
  Field = matmul(Field, Field)  ! matmul
  call zero(g, 'abc')  ! zero
  total = figure%area() + norm(g) + norm(g)  ! norms
  view => g
  view(2) = 4  ! view
  read *, count  ! input
  print *, y, size(Field)  ! output
  call old(4)
  do concurrent (k = 1:3)  ! parallel
    y(k) = 0
  end do
  call inner
contains
  subroutine inner
    total = total + x
  end subroutine
end program
"""
OLD = """\
      SUBROUTINE OLD(N)
      REAL A, B(3), E1, E2
      COMMON /BLK/ A, B
      EQUIVALENCE (E1, E2)
C$OMP PARALLEL DO
C$OMP& SHARED(B)
      DO 10 I = 1, N
        DO 10 J = 1, 3, 2
          B(J) = A + I
   10 CONTINUE
C$ACC KERNELS
      DO WHILE (E1 .GT. 0)
        E2 = E2 - HALF(A)
      END DO
C$ACC END KERNELS
      END
      BLOCK DATA
      COMMON /BLK/ A, B(3)
      DATA A /2.5/
      END
"""
SOURCES = {"shapes.f90": MODULES, "model.f90": MAIN, "old.f": OLD}


@pytest.fixture
def summary(work):
    return summarize(work, "gfortran", SOURCES, "-fopenmp -fopenacc -std=legacy -O2")


def test_modules_hosts_and_names_are_the_sources(summary):
    shapes = summary.json["files"]["file1"]
    assert (shapes["language"], sorted(shapes["modules"])) == ("fortran", ["kinds", "shapes"])
    zero = shapes["modules"]["shapes"]["__shapes_MOD_zero"]
    assert [zero[key] for key in ("uname", "module", "lineno", "type")] == [
        "zero",
        "shapes",
        str(line_of(MODULES, "subroutine Zero")),
        "(void)([:]real(4),character(*))",
    ]
    assert list(zero["parameters"]) == ["a", "label"] and zero["variables"] == {}
    assert {
        "type": "derived circle",
        "size": "16",
        "structure": "{derived shape;real(4);[3]integer(4);}",
    } in summary.json["datatypes"]
    model, inner = summary["model"], summary["inner"]
    assert sorted(model["modules used"]) == ["kinds", "relay", "shapes"]
    assert inner["host program"] == {"file": "file2", "function": "MAIN__"}
    assert model["calls"][-1]["function"] == {
        "file": "file2",
        "program": "model",
        "function": "MAIN__.inner",
    }
    assert summary.names(inner["nonlocal used"]) == ["total", "x"]
    assert summary.names(inner["nonlocal modified"]) == ["total"]
    assert (summary.names(inner["common"]), inner["globals"]) == (["x"], [])
    assert {"file": "file1", "module": "shapes", "variable": "count"} in model["globals"]
    assert {
        name: (summary.variable(name)["type"], summary.variable(name).get("default"))
        for name in ("dp", "field", "count", "title", "a")
    } == {
        "dp": ("integer(4)", "8"),
        "field": ("[:,:]real(8)", None),
        "count": ("integer(4)", "3"),
        "title": ("character(5)", '"hello"'),
        "a": ("real(4)", "2.5"),
    }
    assert summary.values(summary["old"]["parameters"]["n"]["bindings"]) == ["4"]
    assert summary.values(zero["parameters"]["label"]["bindings"]) == ['"abc"']


def test_calls_are_the_sources_and_generic_and_type_bound_ones_resolve(summary):
    assert summary.calls("model") == [
        "allocate",
        "allocate",
        "matmul",
        "zero",
        "shape%area",
        "norm_real",
        "norm_real",
        "read",
        "write",
        "old",
        "inner",
    ]
    zero, area = summary["model"]["calls"][3:5]
    assert (zero["lineno"], summary.values(zero["arguments"])) == (
        str(line_of(MAIN, "! zero")),
        ["g", '"abc"'],
    )
    assert summary.names(area["candidates"]) == ["circle_area"]
    assert (summary["norm_real"]["direct calls"], summary["circle_area"]["indirect calls"]) == (
        "2",
        "1",
    )


def test_array_syntax_is_no_loop_and_regions_have_their_lines(summary):
    assert [summary[name]["loops"] for name in ("zero", "norm_real", "model", "old")] == [
        "0",
        "0",
        "1",
        "3",
    ]
    [loop] = [each for each in summary["model"]["loop list"] if "attributes" not in each]
    assert loop["lineno"] == str(line_of(MAIN, "! parallel"))
    old = summary["old"]
    assert old["max loop nest"] == "2" and names_in(old["loop list"], "lineno") == ["7", "8", "12"]
    assert [tuple(each.values()) for each in old["regions"]] == [
        ("omp", "parallel do", "5", "9"),
        ("acc", "kernels", "11", "13"),
    ]
    assert old["calls"][0]["attributes"] == ["acc"]


def test_attributes(summary):
    for entity, wanted, unwanted in (
        (summary["model"], "main fileglobal called haveinfo canrecompile", "inmodule"),
        (summary["zero"], "inmodule extern called inlineable", "not-called"),
        (summary["norm_integer"], "not-called", "called"),
        (summary["old"], "omp acc extern", "inmodule"),
        (summary["matmul"], "intrin", "haveinfo"),
        (summary.variable("dp"), "const constvar inmodule", "assigned"),
        (summary.variable("secret"), "inmodule", "assigned"),
        (summary.variable("view"), "f90pointer assigned", "addrtkn"),
        (summary.variable("field"), "assigned", "f90pointer"),
        (summary.variable("g"), "addrtkn assigned", "constvar"),
        (summary.variable("y"), "common assigned", "inmodule"),
        (summary["old"]["variables"]["e1"], "alias assigned", "common"),
        (summary["zero"]["parameters"]["a"], "dummy assigned", "constvar"),
        (summary["norm_real"]["parameters"]["x"], "dummy constvar", "assigned"),
    ):
        assert (
            set(wanted.split()) <= set(entity["attributes"])
            and unwanted not in entity["attributes"]
        )


def test_uses_follow_arguments_pointers_input_and_common_blocks_in_any_letter_case(work, summary):
    def lines(name, kind):
        return [(each["file"], each["line"]) for each in ask(work, "uses", name)[kind]]

    def at(*marks):
        return [("model.f90", line_of(MAIN, mark)) for mark in marks]

    assert lines("G", "writes") == at("! zero", "! view")
    assert lines("Shapes::g", "reads") == at("! norms")
    assert lines("count", "writes") == at("! input")
    assert lines("FIELD", "writes") == at("! allocate", "! matmul")
    assert lines("field", "mentions") == at("! output")
    # Another procedure calls those bytes B.
    assert lines("y", "writes") == at("y(k) = 0") + [("old.f", 9)]
    assert sorted(each["variable"]["name"] for each in ask_all(work, "uses", "/Blk/")) == [
        "a",
        "b",
        "x",
        "y",
    ]
    assert names_in(ask(work, "callers", "ZERO")["callers"]) == ["model"]


def test_offload_lists_module_data_common_blocks_and_obstacles(work, summary):
    plan = ask(work, "offload", "model")
    assert sorted(names_in(plan["functions"])) == [
        "circle_area",
        "inner",
        "norm_real",
        "old",
        "zero",
    ]
    assert {"field", "g", "count", "secret", "a", "b"} <= set(names_in(plan["variables"]))
    assert sorted(
        (each["kind"], each["callee"] or each["cause"]) for each in plan["obstacles"]
    ) == [
        ("allocation", "allocate"),
        ("allocation", "allocate"),
        ("allocation", "reallocation"),
        ("allocation", "temporary"),
        ("io", "read"),
        ("io", "write"),
        ("no summary", "half"),
        ("virtual call", "shape%area"),
    ]
    for line in (5, 7):
        loop = ask(work, "offload", f"old.f:{line}")
        assert [(each["name"], each["common"], each["written"]) for each in loop["variables"]] == [
            ("a", "blk", False),
            ("b", "blk", True),
        ]
        assert (loop["loop"]["line"], loop["obstacles"], loop["complete"]) == (7, [], True)
    assert "total" in names_in(ask(work, "offload", "model::inner")["variables"])


def test_the_summary_is_the_same_at_every_level(work, summary):
    for level in ("-O0", "-Ofast -g"):
        assert (
            summarize(work, "gfortran", SOURCES, f"-fopenmp -fopenacc -std=legacy {level}").json
            == summary.json
        )


def test_an_override_in_another_file_is_a_candidate(work):
    square = """
    module squares
      use shapes
      type, extends(circle) :: square
      contains
        procedure :: area => square_area
      end type
    contains
      real function square_area(self)
        class(square), intent(in) :: self
        square_area = 1
      end function
      real function both(any, only)
        class(shape) :: any
        class(square) :: only
        both = any%area()
        both = only%area()
      end function
    end module
    """
    summary = summarize(work, "gfortran", {"shapes.f90": MODULES, "squares.f90": square})
    assert [summary.names(call["candidates"]) for call in summary["both"]["calls"]] == [
        ["circle_area", "square_area"],
        ["square_area"],
    ]
