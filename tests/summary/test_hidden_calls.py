"""Calls that the source does not spell out, and what the compilers add that it does not have."""
import pytest

from summaries import C_COMPILERS, CXX_COMPILERS, ask, names_in, summarize, with_plugin, version_of
from workspace import line_of


def callers(work, name):
    return names_in(ask(work, "callers", name)["callers"])


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_attributes_and_directives_make_calls(work, compiler):
    source = """
    #include <stdlib.h>
    void release(int* p) {}
    int join(int a, int b) { return a + b; }
    #pragma omp declare reduction(both : int : omp_out = join(omp_out, omp_in))
    void fast(void) {}
    #pragma omp declare variant(fast) match(construct = {parallel})
    void plain(void) {}
    int compare(const void* a, const void* b) { return 0; }
    void sort(int* all, int (*by)(const void*, const void*)) { qsort(all, 2, 4, by); }
    void returned(void) {}
    void (*choose(void))(void) { return returned; }
    void test(int sum) {
      __attribute__((cleanup(release))) int held = 0;
    #pragma omp parallel reduction(both : sum)
      plain();
      sort(&sum, compare);
      choose()();
    }
    """
    summarize(work, compiler, {"a.c": source}, "-fopenmp")
    for name in ("release", "join", "fast", "returned"):
        assert callers(work, name) == ["test"], name
    assert callers(work, "compare") == ["sort"]
    assert not ask(work, "callees", "sort")["complete"]


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_cxx_has_its_hidden_calls_and_none_of_the_compilers_own(work, compiler):
    source = """
    #include <functional>
    #include <vector>
    struct Shape { virtual int area() = 0; };
    struct Single { ~Single() {} } single;
    struct Many { ~Many() {} } many[2];
    struct Local { ~Local() {} };
    int measure(Shape& shape) { static Local local; return shape.area(); }
    void apply(const std::function<void()>& action) { action(); }  // apply
    void wrap() { apply([] {}); }
    int* risky(int n) { if (n < 0) throw n; return new int[n]; }
    void grow(std::vector<int>& all) { all.push_back(all[0]); }
    """
    summary = summarize(work, compiler, {"a.cpp": source})
    assert callers(work, "Shape::area") == summary.names(summary["Shape::area"]["callers"])
    assert callers(work, "Shape::area") == ["measure"]
    assert summary.calls("measure") == ["Shape::area"]
    for name in ("Single::~Single", "Many::~Many", "Local::~Local"):
        assert "called" in summary[name]["attributes"]
        assert "at exit" in ask(work, "callers", name, "-t")["incomplete"][0]
    assert ask(work, "callees", "apply")["incomplete"][0].endswith(
        f"function pointer may reach others, at a.cpp:{line_of(source, '// apply')}"
    )
    assert "function pointer" in ask(work, "callers", "wrap::lambda")["incomplete"][0]
    risky = ask(work, "offload", "risky")
    assert [(each["kind"], each["callee"]) for each in risky["obstacles"]] == [
        ("exit", "__cxa_throw"),
        ("allocation", "operator new[]"),
    ]
    assert risky["complete"]
    grow = ask(work, "offload", "grow")
    assert names_in(grow["obstacles"], "kind") == ["allocation"]
    assert grow["library"] == ["std::vector::operator[]"]
    assert ["--system-headers" in each for each in grow["incomplete"]] == [True]


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_a_coroutine_is_one_function(work, compiler):
    source = """
    #include <coroutine>
    struct Task { struct promise_type {
      Task get_return_object() { return {}; }
      std::suspend_never initial_suspend() { return {}; }
      std::suspend_never final_suspend() noexcept { return {}; }
      void return_void() {}
      void unhandled_exception() {}
    }; };
    int total, out;
    int work(int);
    Task run(int* p, int n) {
      for (int i = 0; i < n; ++i) { co_await std::suspend_never(); total += work(i); }  // loop
      *p = 1;
    }
    void test() { run(&out, 2); }  // test
    """
    summary = summarize(work, compiler, {"a.cpp": source}, "-std=c++20")
    assert callers(work, "work") == ["run"]
    assert summary.lines("run", "write", "total") == [line_of(source, "// loop")]
    assert summary.lines("test", "write", "out") == [line_of(source, "// test")]
    assert (list(summary["run"]["variables"]), summary["run"]["loops"]) == (["i"], "1")


def test_fortran_has_its_hidden_calls_under_the_sources_names(work):
    source = """
    module things
      type, abstract :: shape
      contains
        procedure(draw_any), deferred :: draw
      end type
      abstract interface
        subroutine draw_any(self)
          import
          class(shape) :: self
        end subroutine
      end interface
      type thing
        integer :: n
      contains
        procedure :: show
        generic :: write(formatted) => show
        final :: finish
      end type
      integer :: total
    contains
      subroutine show(self, unit, kind, list, status, message)
        class(thing), intent(in) :: self
        integer, intent(in) :: unit, list(:)
        character(*), intent(in) :: kind
        integer, intent(out) :: status
        character(*), intent(inout) :: message
      end subroutine
      subroutine finish(self)
        type(thing) :: self
      end subroutine
      subroutine use_all(any)
        class(shape) :: any
        type(thing) :: one
        call any%draw()
        print *, one
      end subroutine
    end module
    subroutine first(x)
      x = 1
      entry later(x)
      call last(x)
    end subroutine
    program main
      use things
      real :: y
      call later(y)  ! later
    end program
    """
    summary = summarize(work, "gfortran", {"a.f90": source})
    assert callers(work, "shape%draw") == callers(work, "show") == ["use_all"]
    assert "use_all" in names_in(ask(work, "callers", "finish", "-t")["callers"])
    assert callers(work, "later") == ["main"]
    assert sorted(callers(work, "last")) == ["first", "later"]
    assert summary.lines("main", "write", "y") == [line_of(source, "! later")]
    assert not [
        name for name in names_in(summary.functions, "uname") if "__" in name or "." in name
    ]


def test_a_fortran_loop_has_its_bounds_its_end_and_its_allocations(work):
    source = """
    module sizes
      integer :: low, high, stride, other
    contains
      subroutine test(a)
        real :: a(:)
        real, allocatable :: scratch(:)
        other = 1
        do i = low, high, stride  ! plain
          allocate(scratch(i))  ! allocate
          a = a(size(a):1:-1)  ! temporary
          deallocate(scratch)  ! deallocate
        end do  ! end of plain
        other = 2
        do i = 1, high  ! simple
          a(i) = 0

        enddo  ! end of simple
        other = 3
        !$omp parallel do
        do i = low, high  ! shared
          a(i) = 0
        end do  ! end of shared
        other = 4
        do concurrent (i = low:high)  ! at once
          a(i) = 0
        end do  ! end of at once
      end subroutine
    end module
    """
    summarize(work, "gfortran", {"a.f90": source}, "-fopenmp")
    for mark, data in (
        ("plain", "high low stride"),
        ("simple", "high"),
        ("shared", "high low"),
        ("at once", "high low"),
    ):
        last = line_of(source, f"! end of {mark}")
        plan = ask(work, "offload", f"a.f90:{last}")
        assert plan["loop"] == {
            "file": "a.f90",
            "line": line_of(source, f"! {mark}"),
            "last_line": last,
        }
        assert sorted(names_in(plan["variables"])) == data.split(), mark
    assert [
        (each["kind"], each["callee"] or each["cause"], each["line"])
        for each in ask(work, "offload", "test")["obstacles"]
    ] == [
        ("allocation", name, line_of(source, f"! {name}"))
        for name in ("temporary", "allocate", "deallocate")
    ]


@pytest.mark.parametrize("compiler", ["gcc", "g++"])
def test_atomic_comparisons_of_real_numbers_compile(work, compiler):
    if version_of(compiler) < 12:
        pytest.skip("GCC has `atomic compare` from version 12 on")
    source = """
    float x = 6;
    float test(void) {
      float v;
    #pragma omp atomic compare capture
      { v = x; x = x == 6.0f ? 7.0f : x; }
    #pragma omp atomic compare
      x = x > 8.0f ? 8.0f : x;
    #pragma omp atomic compare capture
      if (x == 4.0f) { x = 6.0f; } else { v = x; }
      return v;
    }
    """
    summary = summarize(work, compiler, {"a.c": source}, "-fopenmp")
    assert summary.names(summary["test"]["nonlocal modified"]) == ["x"]


def test_a_linked_source_without_a_summary_is_named(work):
    work.write({"a.c": "int n; int main(void) { return n; }", "b.c": "extern int n; int* p = &n;"})
    work.shell(f"gcc -c b.c && {with_plugin('gcc')} a.c b.o -o app")
    work.limn("summary", "extract", "app", "-o", "summary.json")
    for file in ("app", "summary.json"):
        assert ask(work, "uses", "n", file=file)["incomplete"] == [
            "code without a summary may use it: b.c"
        ]
    assert "name the binaries" in work.refusal("limn", "summary", "extract", "summary.json")
    work.shell(f"{with_plugin('gcc')} a.c b.c -o app")
    assert ask(work, "uses", "n", file="app")["complete"]


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_bindings_handlers_and_sizes_make_calls(work, compiler):
    source = """
    namespace std {
    template <typename> struct tuple_size;
    template <unsigned long, typename> struct tuple_element;
    }
    struct Parts { template <int> int get() { return 1; } };
    template <> struct std::tuple_size<Parts> { static constexpr int value = 1; };
    template <> struct std::tuple_element<0, Parts> { using type = int; };
    struct Error { Error(const Error&); };
    struct Tools { static void apply(); static int count; };
    Tools first(), second();
    int length(), fallback();
    struct Cell { Cell(int = fallback()); };
    struct Row { Cell cells[2]; Row() : cells() {} };
    int test() {
      auto [part] = Parts();
      try { first().apply(); } catch (Error error) {}
      Row row;
      int (*pointer)(int) = [](auto n) { return n; };
      return second().count + sizeof(int[length()]) + pointer(1);
    }
    """
    summarize(work, compiler, {"a.cpp": source}, "-std=c++17 -w")
    reached = set(names_in(ask(work, "callees", "test", "-t")["callees"]))
    assert reached >= set(
        "Parts::get Error::Error first second length fallback test::lambda".split()
    )
