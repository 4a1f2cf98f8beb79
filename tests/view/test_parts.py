"""Variables that open into their parts, and places that mean what they do in one frame."""
import pytest

from traces import record
from viewer import viewing
from workspace import Workspace, line_of

SOURCE = """struct Flags { unsigned low : 3; int high : 5; };
struct Cell { int grid[2][3]; struct Flags flags; char tag[8]; struct Cell* next; };
int count = 77;
int inner(struct Cell* cell) {
  int count = 2;
  count += cell->grid[1][2];
  return count;  // inner
}
int reuse(int a) {
  int b = a, c = b, d = c;
  return d;
}
int main(void) {
  int count = 1;
  unsigned char pixels[3] = {1, 2, 0};
  const char* text = "say \\"hi\\"\\n";
  struct Cell cell = {{{1, 2, 3}, {4, 5, 6}}, {5, -3}, "tag", 0};
  count = inner(&cell);
  return reuse(count) + pixels[2] + text[9] - 8;
}
"""


@pytest.fixture(scope="module")
def stopped(tmp_path_factory):
    """The viewer, and the step at which `inner` returns."""
    work = Workspace(tmp_path_factory.mktemp("parts"))
    record(work, SOURCE, rest='flags = ["-O0"]')
    with viewing(work, "out") as viewer:
        line = f"k.c:{line_of(SOURCE, '// inner')}"
        yield viewer, viewer.ask("resume", step=0, direction="forward", line=line)["step"]


def parts_of(stopped, place, frame=0, **question):
    viewer, step = stopped
    return viewer.attempt(
        "parts", tile="0,0", step=step, frame=frame, place=place, page=0, **question
    )


def test_a_pointer_opens_level_by_level_and_each_expression_means_its_part(stopped):
    rows = parts_of(stopped, "cell", path="0.0.1")["rows"]
    assert [(row["name"], row["text"]) for row in rows] == [
        ("[0]", "4"),
        ("[1]", "5"),
        ("[2]", "6"),
    ]
    assert [parts_of(stopped, row["expression"])["whole"]["text"] for row in rows] == [
        "4",
        "5",
        "6",
    ]
    members = {row["name"]: row for row in parts_of(stopped, "cell", path="0")["rows"]}
    assert members["tag"]["string"] == '"tag"' and not members["next"]["opens"]
    fields = parts_of(stopped, "cell", path="0.1")["rows"]
    assert [(row["text"], row["expression"]) for row in fields] == [("5", None), ("-3", None)]


@pytest.mark.parametrize("path", ["1", "0.4", "0.3.0", "0..1", "x"])
def test_a_path_to_no_part_is_refused(stopped, path):
    assert "error" in parts_of(stopped, "cell", path=path)


def test_only_text_is_a_string(stopped):
    viewer, step = stopped
    of_main = viewer.ask("state", step=step)["stack"][1]["locals"]
    strings = {each["name"]: each["string"] for each in of_main if "string" in each}
    assert strings == {"text": r'"say \"hi\"\n"'}


def test_a_name_means_the_variable_of_the_chosen_frame(stopped):
    assert [parts_of(stopped, "count", frame)["whole"]["text"] for frame in range(3)] == [
        "8",
        "1",
        "77",
    ]
    viewer, step = stopped
    writes = viewer.ask("writes", place="count", step=step, frame=0)["rows"]
    assert [each["new"] for each in writes] == [2, 8]
    assert viewer.ask("writes", place="count", step=step, frame=0, skip=1)["rows"] == writes[1:]


def test_a_watched_local_stops_no_run_once_its_call_has_ended(stopped):
    viewer, step = stopped
    watch = {"watch": "count", "watch_step": step, "watch_frame": 0}
    assert viewer.ask("resume", step=step, direction="forward", **watch)["reason"] == "end"
    first = viewer.ask("writes", place="count", step=step, frame=0)["rows"][0]
    assert viewer.ask("resume", step=0, direction="forward", **watch)["step"] == first["step"]


def test_a_line_lists_all_its_places(work):
    calls = "".join(f"  v = {number};\n  bump();\n" for number in range(40))
    head = (
        "volatile int v;\nstatic inline __attribute__((always_inline)) void bump(void) { ++v; }\n"
    )
    work.write({"a.c": f"{head}int main(void) {{\n{calls}}}\n"})
    work.shell("gcc -O1 -g a.c -o app")
    with viewing(work, "app") as viewer:
        source = viewer.ask("source", kernel=0, file=viewer.file_number("a.c"), page=0)
    assert len(source["code"]["2"]) == 40


def test_a_bit_field_has_no_writes_of_its_own(stopped):
    viewer, step = stopped
    assert "bit-field" in viewer.refusal("writes", place="cell->flags.high", step=step, frame=0)
