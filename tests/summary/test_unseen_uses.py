"""What a library or a compiler does unseen is never answered with a certain "no"."""
import pytest

from summaries import C_COMPILERS, CXX_COMPILERS, ask, names_in, with_plugin
from workspace import line_of


def build(work, compiler, sources, flags=""):
    work.write(sources)
    units = " ".join(name for name in sources if not name.endswith(".h"))
    work.shell(f"{with_plugin(compiler)} -w {units} {flags} -o app")
    work.limn("summary", "extract", "app", "-o", "summary.json")


def doubts_of_unused(work):
    return {each["name"]: each["doubt"] for each in ask(work, "unused", "-t")["functions"]}


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_what_the_c_library_writes_through_other_pointers_is_not_unwritten(work, compiler):
    written = "flag filled joined counted listed specific piped compared stored swapped".split()
    source = f"""
    #include <getopt.h>
    #include <pthread.h>
    #include <stdarg.h>
    #include <stdatomic.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <sys/uio.h>
    #include <unistd.h>
    static int {", ".join(written)};
    static char printed[] = "text";
    static void* work(void* unused) {{ return &joined; }}
    static int compare(const void* one, const void* other) {{ return **(int**)one = 1; }}
    static void format(const char* text, ...) {{
      va_list list;
      va_start(list, text);
      vsnprintf(0, 0, text, list);
    }}
    int main(int count, char** words) {{
      static const struct option options[] = {{{{"flag", 0, &flag, 1}}, {{0}}}};
      getopt_long(count, words, "", options, 0);
      int ends[2], *sent = &piped, *received;
      pipe(ends);
      write(ends[1], &sent, sizeof sent);
      read(ends[0], &received, sizeof received);
      *received = 1;
      write(ends[1], "x", 1);
      struct iovec part = {{&filled, 1}};
      readv(ends[0], &part, 1);
      pthread_t thread;
      void* result;
      pthread_create(&thread, 0, work, 0);
      pthread_join(thread, &result);
      *(int*)result = 1;
      printf("x%1$n", &counted);
      printf("%s 100%%new", printed);
      format("x%n", &listed);
      pthread_key_t key;
      pthread_key_create(&key, 0);
      pthread_setspecific(key, &specific);
      *(int*)pthread_getspecific(key) = 1;
      int* all[] = {{&compared, &compared}};
      qsort(all, 2, sizeof *all, compare);
      static int* _Atomic shared;
      atomic_store(&shared, &stored);
      *atomic_load(&shared) = 1;
      int *slot = &swapped, *next = 0, *old;
      __atomic_exchange(&slot, &next, &old, __ATOMIC_SEQ_CST);
      *old = 1;
      return !({" && ".join(written)});
    }}
    """
    build(work, compiler, {"a.c": source})
    work.shell("./app --flag")
    for name in written:
        answer = ask(work, "uses", name, "--writes")
        assert answer["writes"] or not answer["complete"], name
    answer = ask(work, "uses", "printed")
    assert (answer["writes"], answer["incomplete"]) == ([], [])


@pytest.mark.parametrize("compiler", C_COMPILERS)
@pytest.mark.debian_compilers
def test_a_compiler_may_call_the_programs_own_library_function(work, compiler):
    own = """
    int calls;
    void sincos(double x, double* sine, double* cosine) { calls += 1; }
    unsigned long fwrite(const void* text, unsigned long size, unsigned long count, void* file) {
      calls += 2;
    }
    static int put(int letter, void* file) { calls += 4; }
    int fputc(int, void*) __attribute__((alias("put")));
    void apply(void) {}
    """
    user = """
    #include <math.h>
    #include <stdio.h>
    extern int calls;
    int main(int count, char** words) {
      volatile double sum = sin(count) + cos(count);
      fprintf(stderr, "hello");
      fprintf(stderr, "x");
      return calls != 7;
    }
    """
    work.write({"own.c": own})
    work.shell(f"{with_plugin(compiler)} -w -fno-builtin -c own.c")
    build(work, compiler, {"a.c": user}, "own.o -O2 -fno-math-errno -static -lm")
    work.shell("./app")
    runtime = "the runtime may call it"
    # GCC says that this alias is used, but not where, and that doubt comes first.
    unplaced = "assembly, a system header or a constant expression may use it"
    assert doubts_of_unused(work) == {
        **dict.fromkeys(("sincos", "fwrite"), runtime),
        "put": unplaced if compiler == "gcc" else runtime,
        "apply": None,
    }


def test_a_procedures_statements_may_run_through_another_entry(work):
    source = """
    subroutine first
      entry other
      print *, 'ran'
    end
    subroutine spare
    end
    call other
    end
    """
    build(work, "gfortran", {"a.f90": source})
    assert "ran" in work.shell("./app")
    assert doubts_of_unused(work) == {
        "first": "its statements may run through another entry",
        "spare": None,
    }
    answer = ask(work, "callers", "first")
    assert (names_in(answer["callers"]), answer["complete"]) == ([], True)


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_offload_names_a_pointer_that_a_union_makes_of_a_number(work, compiler):
    source = """
    int target;
    void set(long bits) {
      union { int* pointer; long bits; } both;
      both.bits = bits;
      *both.pointer = 1;
    }
    int main(void) { set((long)&target); return !target; }
    """
    build(work, compiler, {"a.c": source})
    work.shell("./app")
    assert ask(work, "offload", "set")["incomplete"] == [
        f"a pointer may lead to other data, at a.c:{line_of(source, '*both.pointer')}"
    ]


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_a_system_headers_template_may_call_what_another_unit_summarizes(work, compiler):
    header = """
    inline int helper() { return 0; }
    template <typename T> T run() { return helper(); }
    """
    work.write({"include/library.h": header, "b.cpp": "#include <library.h>\nvoid spare() {}"})
    work.shell(f"{with_plugin(compiler)} -Iinclude -c b.cpp")
    source = "#include <library.h>\nint main() { return run<int>(); }"
    build(work, compiler, {"a.cpp": source}, "-isystem include b.o")
    work.shell("./app")
    doubts = doubts_of_unused(work)
    assert "a system header" in doubts["helper"] and doubts["spare"] is None
