"""Whom the viewer answers, what it serves, and how it refuses."""
import json
import socket

import pytest

import tungsten
from tiles import contents, run
from traces import record
from viewer import viewing

KERNEL = """int total;
int main(void) {
  LIMN_PRINT(limn_tile_output(), " x: ", total += limn_tile_x());
  return 0;
}
"""


@pytest.fixture
def viewer(work):
    work.write({"debuginfo.json": json.dumps(tungsten.kernel()), "secret.txt": "the secret"})
    with viewing(work, "debuginfo.json") as started:
        yield started


def test_it_listens_on_loopback_only(work, viewer):
    listening = "0A"
    sockets = [line.split() for line in work.shell("cat /proc/net/tcp*").splitlines()]
    own = [
        each[1]
        for each in sockets
        if each[1].endswith(f":{viewer.port:04X}") and each[3] == listening
    ]
    assert own == [f"0100007F:{viewer.port:04X}"]


def test_only_loopback_names_are_answered(viewer):
    for host in ("localhost", "LocalHost:8000", f"127.0.0.1:{viewer.port}", "[::1]:80"):
        assert viewer.get("/", headers={"Host": host}).status == 200
    for host in ("", "site.test", "localhost.site.test", "127.0.0.1.site.test:80", "localhost:x"):
        for target in ("/", "/api/overview"):
            response = viewer.get(target, headers={"Host": host})
            assert (response.status, "dot" in response.body) == (403, False)


def test_a_request_cannot_name_a_file(work, viewer):
    secret = work / "secret.txt"
    for target in ("/secret.txt", f"/{secret}", "/../secret.txt", "/%2e%2e/secret.txt", "/api/../"):
        assert viewer.get(target).status == 404
    assert viewer.refusal("source", kernel=0, page=0, file=secret) == f"there is no file '{secret}'"
    assert viewer.get("/", method="POST").status == 405


def test_the_page_may_load_only_its_own_files(viewer):
    page = viewer.get("/")
    assert page.getheader("Content-Security-Policy").startswith("default-src 'none'; ")
    assert "//" not in page.body
    assert viewer.get("/page.js").getheader("Content-Type").startswith("text/javascript")


def test_no_wrong_question_ends_the_server(work):
    record(work, KERNEL, 2, 1)
    here = {"tile": "0,0", "step": 3}
    memory = {**here, "symbol": "total", "scope": "grid"}
    questions = [
        ("tile", {"tile": "0,0"}),
        ("grid", {"by": "state"}),
        ("code", {"kernel": 0, "layout": "plain", "page": 0}),
        ("source", {"kernel": 0, "file": 0, "page": 0}),
        ("functions", {"kernel": 0, "page": 0}),
        ("counts", {"kernel": 0, "tile": "0,0", "page": 0}),
        ("line_counts", {"kernel": 0, "tile": "0,0", "file": 0, "page": 0}),
        ("search", {"kernel": 0, "text": "m"}),
        ("steps", {"tile": "0,0", "page": 0}),
        ("state", here),
        ("move", {**here, "by": "over", "direction": "backward", "frame": 0}),
        ("execution", {**here, "file": "k.c", "line": 3, "direction": "forward"}),
        ("origin", {**here, "operand": 0}),
        ("origin", {**here, "register": "sp"}),
        ("origin", {**memory, "of": "1,0", "element": 0}),
        ("origin", {"print": 0, "value": 0}),
        ("prints", {"tile": "0,0", "page": 0}),
        ("print_step", {"print": 0}),
        ("table", {**memory, "down": 0, "across": 0}),
        ("heat", memory),
    ]
    wrong = [
        "",
        "-1",
        "1",
        "99",
        "9,9",
        "0-1,0",
        2**32,
        2**64 - 1,
        2**64,
        b"\xff\0",
        "x" * 5000,
    ]
    with viewing(work, "out") as viewer:
        for route, question in questions:
            viewer.ask(route, **question)
            for name in question:
                for value in wrong:
                    assert viewer.attempt(route, **{**question, name: value})
                assert viewer.attempt(route, **{k: v for k, v in question.items() if k != name})


def test_a_port_in_use_is_named(work):
    work.write({"debuginfo.json": json.dumps(tungsten.kernel())})
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        message = work.refusal("limn", "view", "--no-open", f"--port={port}")
    assert f"cannot listen on port {port}: Address already in use" in message


@pytest.mark.parametrize(
    "path, cause",
    [
        (".", "has neither manifest.json nor"),
        ("gone", "no such file"),
        ("notes.txt", "notes.txt"),
        ("k.toml", "`limn run k.toml --trace"),
    ],
)
def test_what_cannot_be_shown_is_refused_before_listening(work, path, cause):
    work.write({"notes.txt": "hello", "k.toml": "version = 1"})
    assert cause in work.refusal("limn", "view", path, timeout=20)


@pytest.mark.parametrize(
    "options", ["--port=70000", "--size-limit=1", "--export=p.html --port=1", ". --function=f"]
)
def test_wrong_usage_has_exit_code_2(work, options):
    assert work.run("limn", "view", *options.split(), timeout=20).returncode == 2


def test_a_reload_shows_a_new_run_and_viewing_writes_nothing(work):
    record(work, KERNEL, 2, 1)
    before = contents(work / "out")
    with viewing(work, "out") as viewer:
        assert viewer.ask("overview")["why_no_trace"] is None
        assert contents(work / "out") == before
        run(work)
        assert "--trace" in viewer.ask("overview")["why_no_trace"]
