"""Reading, checking and rewriting debuginfo.json."""
import json
import socket
import subprocess

import pytest

from programs import build
from schema import SCHEMA, VALIDATOR
from tungsten import kernel, layout


def rewrite(work, document, *flags):
    work.write(
        {"in.json": document if isinstance(document, (str, bytes)) else json.dumps(document)}
    )
    return work.debuginfo("in.json", *flags)


def refusal(work, document):
    work.write(
        {"in.json": document if isinstance(document, str) else json.dumps(document, indent=1)}
    )
    return work.refusal("limn", "debuginfo", "in.json")


def test_the_schema_is_one_and_rejects_what_is_wrong():
    VALIDATOR.check_schema(SCHEMA)
    assert not VALIDATOR.is_valid({**kernel(), "version": 2})
    assert not VALIDATOR.is_valid({**layout(), "7": {**kernel(), "tasks": [{}]}})


@pytest.mark.parametrize("document", [kernel(), layout()])
@pytest.mark.parametrize("sort_keys", [False, True])
def test_a_file_from_another_compiler_comes_back_the_same(work, document, sort_keys):
    rewritten = rewrite(work, json.dumps(document, sort_keys=sort_keys))
    assert rewritten == document
    VALIDATOR.validate(rewritten)


def test_our_own_output_comes_back_byte_for_byte(work):
    build(work)
    work.limn("debuginfo", "app", "-o", "app.json")
    assert work.limn("debuginfo", "app.json") == (work / "app.json").read_text()
    assert work.limn("debuginfo", "-", stdin=(work / "app.json").read_bytes()).startswith("{")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_comments_byte_order_marks_and_crlf_are_accepted(work, encoding, ending):
    lines = json.dumps(kernel(), indent=2, ensure_ascii=False).splitlines()
    text = ending.join(["// name→value", lines[0], '/* "version": 9 */', *lines[1:], "// end"])
    assert rewrite(work, text.encode(encoding)) == kernel()


def test_unknown_keys_are_kept_at_every_level(work):
    document = layout()
    one = document["7"]
    records = [
        document,
        one,
        one["tasks"][0],
        one["handlers"][0],
        one["declarations"][0],
        one["declarations"][0]["dims"][0],
        one["instructions"][1],
        one["ir_passes"][0],
        one["instructions"][1]["source"],
        one["instructions"][1]["inline_stack"][0],
    ]
    for number, record in enumerate(records):
        record["note"] = {"n": [number, 1.5, None, '"é"'], "instructions": [1, 2]}
    assert rewrite(work, document) == document


def test_another_programs_use_of_our_optional_keys_is_kept(work):
    document = {**kernel(), "functions": ["dot"]}
    document["instructions"][0].update(size="short", bytes=[1, 2])
    assert rewrite(work, document) == document


def test_addresses_are_written_in_one_way(work):
    document = kernel()
    document["instructions"][0]["addr"] = "0XA"
    assert rewrite(work, document)["instructions"][0]["addr"] == "0x000a"


def test_a_stack_that_ends_with_its_source_loses_the_repeat(work):
    document = kernel()
    for instruction in document["instructions"][:2]:
        instruction["inline_stack"].append(instruction["source"])
    assert rewrite(work, document) == kernel()


def test_a_function_inlined_into_itself_keeps_every_frame(work):
    document = kernel()
    first = document["instructions"][0]
    first.update(inline_stack=[first["source"]], recursive=True)
    assert rewrite(work, document) == document


@pytest.mark.parametrize(
    "tiles, expected",
    [
        ([["0", None], [7, "7"]], [["0", None], [7, "7"]]),
        ({"1": {"1": ["7"]}, "0": [["0"]]}, [[["0"]], [None, ["7"]]]),
    ],
)
def test_a_tile_may_have_one_id_and_the_map_may_be_keyed(work, tiles, expected):
    assert rewrite(work, {**layout(), ".map": tiles})[".map"] == expected


def test_a_map_that_repeats_itself_is_read_tile_for_tile(work):
    tiles = [["0"], ["0"], ["0"], [], [], ["0", "0"], ["0"], "0", None, ["0"], ["0"]]
    columns = [tiles, tiles, tiles[:3], tiles[:3], [], [], tiles[::-1], tiles]
    for indent in (None, 1):
        work.write({"map.json": json.dumps({"0": kernel(), ".map": columns}, indent=indent)})
        assert work.debuginfo("map.json")[".map"] == columns
    work.write({"map.json": json.dumps({"0": kernel(), ".map": [[[]] * 65537]})})
    assert "at most 65536 tiles on a side" in work.refusal("limn", "debuginfo", "map.json")


def test_a_map_of_a_whole_wafer_is_read(work):
    tiles = [[["7" if x == y else "0"] for y in range(1168)] for x in range(768)]
    assert rewrite(work, {**layout(), ".map": tiles})[".map"] == tiles


@pytest.mark.parametrize("sort_keys", [False, True])
def test_a_newer_version_is_refused_by_name_whatever_else_changed(work, sort_keys):
    newer = {"version": 2, "arch": "sdr", "instructions": [[16, "nop"]]}
    for document in (newer, {**layout(), "7": newer}):
        message = refusal(work, json.dumps(document, sort_keys=sort_keys))
        assert "version 2 is newer than this Limn, which reads version 1" in message


@pytest.mark.parametrize(
    "path, value, message",
    [
        (["version"], "1", 'version: expected a whole number, found "1"'),
        (["version"], 0, "version 0 does not exist"),
        (["tasks", 0, "status"], "asleep", "tasks[0].status: expected one of idle, active, block,"),
        (["tasks"], {}, "tasks: expected an array, found an object"),
        (["instructions"], 5, "instructions: expected an array, found 5"),
        (["instructions", 1, "addr"], 18, "instructions[1].addr: expected a hex address"),
        (
            ["instructions", 1, "inline_stack", 1, "line"],
            -1,
            "instructions[1].inline_stack[1].line: ",
        ),
        (["instructions", 1, "addr"], "256", "instructions[1].addr: expected a hex address"),
        (["instructions", 2], "nop", "instructions[2]: expected an object"),
        (["declarations", 0, "section"], "bss", "expected one of data, cache, load, void"),
        (["declarations", 0, "dims", 0, "extent"], 1.5, "extent: expected a whole number"),
        (["source_lines", "dot.w", 0], [4], "expected a pair of a line number and its text"),
    ],
)
def test_a_wrong_value_is_named_with_its_path(work, path, value, message):
    document = record = kernel()
    for step in path[:-1]:
        record = record[step]
    record[path[-1]] = value
    assert message in refusal(work, document)


def test_an_error_gives_the_line_of_the_value(work):
    text = json.dumps(kernel(), indent=1).replace('"0x0012"', '"twelve"')
    line = text[: text.index("twelve")].count("\n") + 1
    assert refusal(work, text).startswith(f"limn: in.json:{line}: instructions[1].addr: ")


@pytest.mark.parametrize(
    "key",
    ["version", "arch", "source_file", "ucid", "tasks", "handlers", "declarations", "instructions"],
)
def test_a_missing_key_is_named(work, key):
    document = kernel()
    del document[key]
    assert f"the key '{key}' is missing" in refusal(work, document)


@pytest.mark.parametrize(
    "document, message",
    [
        ({**layout(), ".map": [[["9"]]]}, "no kernel in the file has the compile id '9'"),
        ({**layout(), ".map": ["0"]}, ".map[0]: expected an array"),
        ({**layout(), ".map": {"99999999": []}}, "at most 65536 tiles on a side"),
        ({"0": kernel()}, "no '.map'"),
        ({**kernel(), "tasks": kernel()["tasks"] * 2}, "an earlier task has the id 3"),
        ('{"version": 1, "version": 1}', "the key 'version' appears twice"),
        ('{"version": 1,\n"arch": ', "in.json:2: not valid JSON"),
        ("{}\0{", "NUL byte"),
        ("[]", "expected an object"),
        pytest.param('{"a":' * 100000, "nest more than 64 deep", id="deep"),
    ],
)
def test_a_file_that_makes_no_sense_is_refused(work, document, message):
    assert message in refusal(work, document)


def test_a_refused_file_leaves_the_old_output_alone(work):
    work.write({"in.json": json.dumps(kernel())[:-30], "out.json": "precious"})
    work.refusal("limn", "debuginfo", "in.json", "-o", "out.json")
    assert (work / "out.json").read_text() == "precious"


def test_a_failed_write_leaves_the_old_output_and_nothing_else(work):
    work.write({"in.json": json.dumps(layout()), "out.json": "precious"})
    message = work.refusal(
        "bash", "-c", "trap '' XFSZ; ulimit -f 1; limn debuginfo in.json -o out.json"
    )
    assert message == "limn: out.json: cannot be written: File too large"
    assert (work / "out.json").read_text() == "precious"
    assert sorted(path.name for path in work.folder.iterdir()) == ["in.json", "out.json"]


def test_a_file_can_be_rewritten_in_place_through_a_link(work):
    work.write({"in.json": "// comment\n" + json.dumps(kernel())})
    work.shell(
        "chmod 640 in.json && ln -s in.json link.json && limn debuginfo link.json -o link.json"
    )
    assert json.loads((work / "in.json").read_text()) == kernel()
    assert (work / "link.json").is_symlink() and (work / "in.json").stat().st_mode & 0o777 == 0o640


def test_a_json_file_can_be_narrowed_and_remapped(work):
    narrowed = rewrite(work, kernel(), "--function", "dot", "--remap", "=/src")
    assert [each["addr"] for each in narrowed["instructions"]] == ["0x0010", "0x0012"]
    assert narrowed["instructions"][1]["inline_stack"][0]["file"] == "/src/ops.w"
    assert (narrowed["source_file"], list(narrowed["source_lines"])) == (
        "/src/dot.w",
        ["/src/dot.w", "/src/ops.w"],
    )


def test_a_layouts_kernels_are_told_from_its_unknown_keys(work):
    document = {**layout(), "generator": {"name": "paint", "version": 7, "arch": "sdr"}}
    assert rewrite(work, document) == document
    newer = {"version": 2, "code": []}
    assert "version 2 is newer" in refusal(work, {**layout(), "9": newer})
    assert "version 2 is newer" in refusal(work, {"left": newer, ".map": [["left"]]})


def test_standard_input_may_be_a_socket(work):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(json.dumps(kernel()).encode())
        ours.shutdown(socket.SHUT_WR)
        assert (
            json.loads(subprocess.check_output(["limn", "debuginfo", "-"], stdin=theirs))
            == kernel()
        )
