"""`limn view --export`. The page's own tests open such files in a browser."""
import json
import re
import urllib.parse

import pytest
import tungsten
from tiles import EXAMPLES, run
from traces import QEMU, record
from viewer import exported_answers, viewing

SHORT = "float x = 2;\nint main(void) { x *= 3; return 0; }"


def test_an_export_has_each_step_that_qemu_takes_and_the_values_of_the_source(work):
    record(work, SHORT)
    done = work.run("limn", "view", "out", "--export=page.html")
    assert done.returncode == 0 and " steps" not in done.stderr
    answers = exported_answers(work / "page.html")
    work.shell(f"qemu-riscv32 {QEMU} -D log out/k_artefacts/k0.elf")
    addresses = [int(line.split("/")[1], 16) for line in (work / "log").read_text().splitlines()]
    assert answers["tile?tile=0,0"]["trace"]["rows"] == len(addresses)
    states = [answers[f"state?step={step}&tile=0,0"] for step in range(len(addresses))]
    assert [int(state["addr"], 16) for state in states] == addresses
    [product] = [state for state in states if state["asm"].startswith("fmul.s")]
    assert sorted(float(each["text"]) for each in product["operands"]) == [2, 3, 6]
    assert (product["stack"][0]["function"], product["stack"][0]["line"]) == ("main", 2)
    assert answers["source?file=0&kernel=0&page=0"]["lines"] == SHORT.splitlines()
    assert answers["table?across=0&down=0&scope=tile&symbol=x&tile=0,0"]["cells"] == [["6"]]


def test_an_export_files_each_answer_under_the_question_that_the_server_takes(work):
    record(work, SHORT)
    work.limn("view", "out", "--export=page.html")
    with viewing(work, "out") as viewer:
        for key, answer in exported_answers(work / "page.html").items():
            route, _, query = key.partition("?")
            assert viewer.attempt(route, **dict(urllib.parse.parse_qsl(query))) == answer


def test_a_small_limit_holds_keeps_the_fault_and_says_what_is_left_out(work):
    run(work, "--trace", "-o", "out", directory=EXAMPLES / "camera.toml")
    done = work.run("limn", "view", "out", "--export=page.html", "--size-limit=0.4")
    assert done.returncode == 0 and (work / "page.html").stat().st_size <= 400_000
    answers = exported_answers(work / "page.html")
    last = answers["tile?tile=7,2"]["trace"]["last"]
    assert answers[f"state?step={last}&tile=7,2"]["stack"] and answers["prints?page=0"]["rows"]
    assert "left out: " in done.stderr and " steps" in done.stderr


def test_each_fault_has_its_step(work):
    source = """volatile int n;
int main(void) {
  while (n < 300) ++n;
  if (limn_tile_x() == 0) *(volatile int*)0 = 1;
  return 1;
}"""
    record(work, source, 2, 1)
    work.limn("view", "out", "--export=page.html", "--size-limit=0.3")
    answers = exported_answers(work / "page.html")
    for tile in ("0,0", "1,0"):
        assert f"state?step={answers[f'tile?tile={tile}']['trace']['last']}&tile={tile}" in answers


def test_a_limit_without_room_is_refused_and_the_old_page_stays(work):
    work.write({"debuginfo.json": json.dumps(tungsten.kernel()), "page.html": "old"})
    assert "raise --size-limit" in work.refusal(
        "limn", "view", "--export=page.html", "--size-limit=0.01"
    )
    assert (work / "page.html").read_text() == "old"


def test_an_export_does_not_replace_an_input(work):
    work.write({"a.c": '#include "main.part"\n', "main.part": "int main(void) { return 0; }\n"})
    work.shell("gcc -g a.c -o app")
    for name, what in {"app": "a binary", "a.c": "a source file", "main.part": "an input"}.items():
        before = (work / name).read_bytes()
        assert f"replace {what}" in work.refusal("limn", "view", "app", f"--export={name}")
        assert (work / name).read_bytes() == before


def long_program(functions: int) -> str:
    """`main` comes after all the others, in the file and in the code."""
    others = "".join(
        f"int f{n}(int x) {{\n  return x * {n * 7919} + (x >> {n % 31});\n}}\n"
        for n in range(functions)
    )
    return others + "int main(void) {\n  return f1(2);\n}\n"


def limit_beside_page(work, room: int) -> str:
    """The option that leaves about so many bytes for the answers, however large the page is."""
    work.write({"empty/debuginfo.json": json.dumps(tungsten.kernel())})
    work.limn("view", "empty", "--export=empty.html")
    return f"--size-limit={((work / 'empty.html').stat().st_size + room) / 1e6}"


def notes_of(status: str) -> dict[str, int]:
    """How many of each kind the command says that it left out."""
    return {what: int(count) for count, what in re.findall(r"(\d+) of \d+ ([^;\n]+)", status)}


def listed_instructions(answers, layout: str = "plain") -> dict[int, dict]:
    pages = [answer for key, answer in answers.items() if f"&layout={layout}&" in key]
    rows = (row for page in pages for row in page["rows"] if row["kind"] == "instruction")
    return {row["instruction"]: row for row in rows}


@pytest.mark.parametrize("room", [20_000, 40_000, 80_000])
def test_the_notes_do_not_count_what_came_with_the_steps_as_left_out(work, room: int) -> None:
    record(work, "volatile int n;\nint main(void) {\n  while (n < 1000) ++n;\n  return 0;\n}")
    done = work.run("limn", "view", "out", "--export=page.html", limit_beside_page(work, room))
    answers = exported_answers(work / "page.html")
    notes = notes_of(done.stderr)
    kernel = answers["kernel?kernel=0"]
    files = {key.split("&")[0] for key in answers if key.startswith("source?")}
    assert f"source?file={kernel['main_file']}" in files and notes["steps"] > 0
    assert notes.get("source files", 0) == len(kernel["files"]) - len(files)
    missing = kernel["instruction_count"] - len(listed_instructions(answers))
    assert notes.get("instructions", 0) == missing
    assert "tiles" not in notes


def test_a_large_binary_has_the_code_and_the_source_that_the_page_opens_on(work) -> None:
    source = long_program(3000)
    work.write({"a.c": source})
    work.shell("gcc -g a.c -o app")
    done = work.run("limn", "view", "app", "--export=page.html", limit_beside_page(work, 60_000))
    answers = exported_answers(work / "page.html")
    kernel = answers["kernel?kernel=0"]
    start = kernel["entries"][0]["instruction"]
    line = source.splitlines().index("int main(void) {") + 1
    for layout in ("plain", "interleaved"):
        listed = listed_instructions(answers, layout)
        assert listed[start]["frames"][0]["line"] == line and start - 30 in listed
    page = (line - 1) // answers["overview"]["page_sizes"]["text"]
    assert "int main(void) {" in answers[f"source?file=0&kernel=0&page={page}"]["lines"]
    notes = notes_of(done.stderr)
    assert "source files" not in notes and notes["source files, in part"] == 1
    assert notes["instructions"] == kernel["instruction_count"] - len(listed_instructions(answers))
