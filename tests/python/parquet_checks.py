"""The Parquet export, read back by DuckDB. test_installed.py runs these where there is pyarrow."""
import math

import duckdb
import pytest

import limn
from package import layout, refusal
from tiles import EXAMPLES, contents
from traces import import_records


def rows(folder, table, columns="*", rest=""):
    return duckdb.sql(f"select {columns} from '{folder}/{table}/*.parquet' {rest}").fetchall()


def test_the_tables_have_what_the_steps_do(work):
    run = limn.run(EXAMPLES / "camera.toml", trace=True)
    tiles = (range(2, 8), 2)
    run.to_parquet(work / "tables", tile=tiles)
    steps = list(run.steps(tiles))
    joined = f"join '{work.folder}/tables/sites/*.parquet' using (site) order by y, x, step"
    assert rows(work / "tables", "steps", "x, y, step, time, addr, asm, line", joined) == [
        (*s.tile, s.step, s.time, s.addr, s.asm, s.frames[0].line) for s in steps
    ]
    assert rows(work / "tables", "accesses", "x, y, step, is_store, addr, size, value") == [
        (*s.tile, s.step, each.op == "store", each.addr, each.size, each.value)
        for s in steps
        for each in s.memory
    ]
    messages = "x, y, step, is_send, peer_x, peer_y, value"
    assert rows(work / "tables", "messages", messages) == [
        (*s.tile, s.step, bool(s.sends), *each.peer, each.value)
        for s in steps
        for each in s.sends + s.receives
    ]
    floats = [value for value, in rows(work / "tables", "accesses", "as_float")]
    assert [value is None for value in floats] == [
        each.as_float is None for s in steps for each in s.memory
    ]
    assert any(value is not None and math.isnan(value) for value in floats)


def test_a_trace_of_many_parts_has_each_step_once_and_each_message_twice(work, monkeypatch):
    monkeypatch.setattr(limn._parquet, "_ROW_GROUPS_IN_A_PART", 2)
    run = limn.run(EXAMPLES / "heat.toml", parameters={"STEPS": 15}, trace=True)
    run.to_parquet(work.folder)
    assert len(list((work / "steps").iterdir())) >= 3
    counts = rows(
        work.folder, "steps", "count(*), count(distinct step)", "group by y, x order by y, x"
    )
    assert counts == [(count, count) for row in run.report.instructions_by_tile for count in row]
    pairs = f"""as sent join '{work.folder}/messages/*.parquet' as got on sent.is_send
        and not got.is_send and sent.sequence = got.sequence and sent.value = got.value
        and (sent.x, sent.y, sent.peer_x, sent.peer_y) = (got.peer_x, got.peer_y, got.x, got.y)"""
    # Each of the 24 borders has 16 words a step, both ways.
    assert rows(work.folder, "messages", "count(*)", pairs) == [(24 * 16 * 15 * 2,)]


def test_what_a_log_does_not_tell_is_null(work):
    load = {"op": "load", "addr": "0xffffffffffff0000", "size": 8}
    records = [
        {"addr": 8, "memory": [load]},
        {"addr": 12, "memory": [{**load, "value": 7}], "task": 3},
    ]
    import_records(work, records + [{"addr": 16, "memory": [{**load, "addr": 4}], "task": 3}])
    limn.open(work / "out").to_parquet(work / "tables")
    assert rows(work / "tables", "steps", "task, handler") == [(None, None), (3, None), (3, None)]
    assert rows(work / "tables", "accesses", "addr, value") == [
        (0xFFFFFFFFFFFF0000, None),
        (0xFFFFFFFFFFFF0000, 7),
        (4, None),
    ]
    assert rows(work / "tables", "messages") == []
    assert rows(work / "tables", "sites", "file, frames") == [(None, [])] * 3


def test_an_export_replaces_only_an_earlier_one_and_only_once_it_is_whole(work, monkeypatch):
    run = limn.run(layout(work, "int main(void) {}", 2), trace=True)
    work.write({"tables/notes.txt": "mine", "other/steps/part-00000.parquet": "mine"})
    run.to_parquet(work / "tables")
    run.to_parquet(work / "tables", tile=(1, 0))
    assert rows(work / "tables", "steps", "distinct x") == [(1,)]
    with refusal("bad_input", "move it away"):
        run.to_parquet(work / "other")
    with refusal("bad_input", "cannot be written"):
        run.to_parquet(work / "tables/notes.txt")

    def interrupt(*arguments):
        raise KeyboardInterrupt

    before = contents(work.folder)
    monkeypatch.setattr(limn._parquet, "_write_sites", interrupt)
    with pytest.raises(KeyboardInterrupt):
        run.to_parquet(work / "tables")
    assert contents(work.folder) == before and before["tables/notes.txt"] == b"mine"
