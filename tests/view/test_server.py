"""Whom the viewer answers, what it serves, and how it refuses."""
import json
import os
import socket
import subprocess
import time

import pytest

import tungsten
from tiles import contents, run
from traces import record
from viewer import Viewer, viewing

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


def test_nothing_is_answered_without_the_secret(work, viewer):
    with viewing(work, "debuginfo.json") as other:
        assert len(viewer.root) > 32 and other.root != viewer.root
    for root in ("", other.root, viewer.root[:-1], viewer.root + "0", "/.." + viewer.root):
        for target in ("/", "/page.js", "/api/overview"):
            response = viewer.get_outside(root + target)
            assert response.status == 403 and "`limn view` printed" in response.body
    assert viewer.get("/").getheader("Referrer-Policy") == "no-referrer"


def test_the_browser_gets_an_address_without_the_secret_that_works_once(work):
    work.write({"debuginfo.json": json.dumps(tungsten.kernel())})
    command = ["limn", "view", "--port=0"]
    work.write({"browser": '#!/bin/sh\necho "$1" > address.new && mv address.new address\n'})
    (work / "browser").chmod(0o755)
    options = {"env": {**os.environ, "BROWSER": "./browser"}, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=work.folder, text=True, **options) as process:
        try:
            viewer = Viewer(process.stdout.readline().strip())
            while not (work / "address").exists():
                assert process.poll() is None
                time.sleep(0.01)
            ticket = Viewer((work / "address").read_text().strip()).root
            assert viewer.root[1:] not in ticket
            assert viewer.get_outside(ticket).getheader("Location") == viewer.root + "/"
            assert viewer.get_outside(ticket).status == 403
        finally:
            process.kill()


def test_a_request_cannot_name_a_file(work, viewer):
    secret = work / "secret.txt"
    for target in ("/secret.txt", f"/{secret}", "/../secret.txt", "/%2e%2e/secret.txt", "/api/../"):
        assert viewer.get(target).status == 404
    refusal = viewer.refusal("source", kernel=0, page=0, file=secret)
    assert refusal.startswith(f"there is no file '{secret}'")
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
        ("names", {"kernel": 0, "part": "m"}),
        ("find_steps", {"tile": "0,0", "first": 0, "end": 9, "function": "main", "line": "k.c:3"}),
        ("line_starts", {"tile": "0,0", "page": 0}),
        ("profile", {"tiles": "0-1,0", "top": 2}),
        ("origin", {**here, "address": "total"}),
        ("origin", {"nan": "first", "tiles": "0,0"}),
        ("memory", {"symbol": "total", "tiles": "0-1,0", "order": "x,y", "time": 3}),
        ("find_symbols", {"tiles": "0,0", "part": "t"}),
        ("function_ids", {"kernel": 0, "page": 0}),
        ("relations", {"kernel": 0, "id": "main"}),
        ("callees", {"name": "main", "transitive": "true"}),
        ("uses", {"id": "total"}),
        ("offload", {"name": "main"}),
        ("steps", {"tile": "0,0", "page": 0}),
        ("state", here),
        ("move", {**here, "by": "over", "direction": "backward", "frame": 0}),
        ("execution", {**here, "file": "k.c", "line": 3, "direction": "forward"}),
        ("origin", {**here, "operand": 0}),
        ("origin", {**here, "register": "sp"}),
        ("origin", {**here, "symbol": "total", "of": "1,0", "element": 0}),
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
        assert "--trace" in viewer.ask("overview")["why_no_trace"]["hint"]


@pytest.mark.parametrize(
    "path, change",
    [
        ("out", "limn run out"),
        ("out", "truncate -s 100 out/trace.limntrace"),
        ("app", "gcc -g b.c -o app"),
        ("app", "gcc -g b.c -o other && cp other app"),
        ("foreign", "limn debuginfo app -o foreign/debuginfo.json"),
    ],
)
def test_a_page_of_files_that_have_changed_gets_no_more_answers(work, path, change):
    record(work, KERNEL, 2, 1)
    work.write({"a.c": "int main() {}", "b.c": "int more;\nint main() {}"})
    work.write({"foreign/debuginfo.json": json.dumps(tungsten.kernel())})
    work.shell("gcc -g a.c -o app")
    with viewing(work, path) as viewer:
        old = viewer.get("/api/overview").getheader("Limn-Edition")
        before = [viewer.ask("overview", edition=old), viewer.ask("kernel", kernel=0)]
        work.shell(change)
        assert "have changed" in viewer.refusal("kernel", kernel=0, edition=old)
        assert [viewer.ask("overview"), viewer.ask("kernel", kernel=0)] != before
        assert viewer.get(f"/api/edition?edition={old}").status == 409


def test_a_binary_that_is_being_rebuilt_is_an_error_until_it_is_whole(work):
    work.write({"a.c": "int main() {}"})
    work.shell("gcc -g a.c -o app && cp app whole")
    with viewing(work, "app") as viewer:
        work.shell("truncate -s 100 app")
        assert viewer.refusal("overview").startswith("app: ")
        work.shell("cp whole app")
        assert viewer.ask("overview")["kernels"] == ["app"]
