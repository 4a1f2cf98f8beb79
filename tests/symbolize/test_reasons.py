"""A missing answer comes with its cause and its cure."""
import pytest

from programs import build, gcc


@pytest.mark.parametrize(
    "command, query, phrases",
    [
        (gcc("-g0"), "step", ["no debug info", "build it with -g"]),
        (
            gcc("-s"),
            ".text",
            ["stripped", "install its debug package", "tried /usr/lib/debug/.build-id/"],
        ),
        (
            gcc()
            + " && objcopy --only-keep-debug app gone"
            + " && objcopy -g --add-gnu-debuglink=gone app && rm gone",
            "step",
            ["debug file is missing", "/gone, ", "/.debug/gone"],
        ),
        ("gcc -O2 -c step.c && gcc -g step.o main.c -o app", "step", ["others do", "with -g"]),
        (gcc(), "0x55d0c0a01139", ["outside the file's code", "subtract the load address"]),
        (gcc(), "total", ["in .bss, which is not code"]),
        (gcc(), ".plt", ["in no function"]),
    ],
)
def test_the_reason_is_on_standard_error_and_in_the_json(work, command, query, phrases):
    build(work)
    work.shell(command)
    [answer] = work.answers("app", [query])
    assert all(phrase in answer["reason"] for phrase in phrases)
    for tool in ("limn symbolize app", "limn-addr2line -e app"):
        done = work.run(*tool.split(), query, query)
        assert done.returncode == 0 and done.stderr.count(answer["reason"]) == 1
        assert "note" not in done.stdout


def test_a_stand_in_says_nothing_more_to_a_program_at_the_end_of_a_pipe(work):
    address = build(work, gcc("-g0"))
    for tool in ("limn-addr2line -e app", "limn-symbolizer --obj=app"):
        assert work.run(*tool.split(), stdin=f"{address:#x}\n").stderr == ""
        assert "build it with -g" in work.run(*tool.split(), hex(address)).stderr


def test_a_name_in_a_stripped_file_says_that_it_is_stripped(work):
    build(work, gcc("-s") + " && mv app bare && " + gcc())
    assert "the file is stripped" in work.refusal("limn", "symbolize", "bare", "main")
