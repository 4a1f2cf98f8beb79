"""Debug files from elfutils' debuginfod, which each test starts on the loopback interface."""
import contextlib
import functools
import http.server
import re
import socket
import subprocess
import threading
import time
import urllib.request

import pytest

from programs import CHAIN, SOURCES, build, gcc

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def client(work, port, **more):
    return {
        "DEBUGINFOD_URLS": f"http://127.0.0.1:{port}",
        "no_proxy": "127.0.0.1",
        "DEBUGINFOD_CACHE_PATH": str(work / "cache"),
        **more,
    }


def build_id(work, file):
    return re.search(r"Build ID: (\w+)", work.shell(f"readelf -n {file}"))[1]


@contextlib.contextmanager
def debuginfod(work, *awaited):
    """Serves the folder `store`, and yields a client's environment once it has the files named."""
    port = free_port()
    urls = [f"http://127.0.0.1:{port}/buildid/{build_id(work, file)}/debuginfo" for file in awaited]
    with subprocess.Popen(
        ["debuginfod", "-p", str(port), "-d", "index", "-F", "store"],
        cwd=work.folder,
        stderr=subprocess.DEVNULL,
    ) as server:
        try:
            deadline = time.monotonic() + 120
            while urls:
                assert time.monotonic() < deadline and server.poll() is None
                try:
                    DIRECT.open(urls[-1]).close()
                    urls.pop()
                except OSError:
                    time.sleep(0.1)
            yield client(work, port)
        finally:
            server.kill()


@pytest.fixture
def address(work):
    address = build(work, gcc() + " && mkdir store && cp app store/app.debug")
    work.shell("strip app")
    return address


def reason(work, address, environment):
    [answer] = work.answers("app", [address], env=environment)
    assert answer["frames"] == []
    return answer["reason"]


def test_every_command_fetches_the_debug_file_and_the_cache_outlasts_the_server(work, address):
    with debuginfod(work, "app") as environment:
        assert "??" in work.shell(
            f"limn-symbolizer --no-debuginfod --obj=app {address}", env=environment
        )
        for command in (
            f"limn symbolize app {address:#x}",
            f"limn-addr2line -e app {address:#x}",
            f"limn-symbolizer --obj=app {address}",
            "limn listing app",
        ):
            assert "scale.h:5" in work.shell(f"rm -rf cache; {command}", env=environment)
    assert work.chain("app", address, env=environment) == CHAIN


def test_dwzs_shared_file_is_fetched_too(work):
    address = build(work, gcc() + " && cp app twin && mkdir store")
    work.shell(
        "dwz -m store/shared -M /nowhere/shared app twin && cp app store/app.debug && strip app"
    )
    with debuginfod(work, "app", "store/shared") as environment:
        assert work.chain("app", address, env=environment) == CHAIN


def test_a_file_that_the_server_lacks_is_named(work, address):
    work.shell("gcc -O1 -g step.c main.c -o store/app.debug")
    with debuginfod(work, "store/app.debug") as environment:
        assert f"debuginfod (no server has build id {build_id(work, 'app')})" in reason(
            work, address, environment
        )


def test_a_wrong_file_is_refused_and_not_kept(work, address):
    """debuginfod trusts its index, so it serves a file that was swapped with its time kept."""
    work.write({"step.c": "\n" + SOURCES["step.c"]})
    with debuginfod(work, "app") as environment:
        work.shell(
            "gcc -O2 -g step.c main.c -o other && cp -p store/app.debug right && "
            "touch -r right other && cp -p other store/app.debug"
        )
        assert "it is from another build" in reason(work, address, environment)
        work.shell("cp -p right store/app.debug")
        assert work.chain("app", address, env=environment) == CHAIN


def test_a_page_that_is_no_debug_file_is_refused(work, address):
    work.write({f"site/buildid/{build_id(work, 'app')}/debuginfo": "<html>Please log in</html>"})
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=work / "site")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        assert "not an ELF, Mach-O or PE file" in reason(
            work, address, client(work, server.server_port)
        )
        server.shutdown()


def test_a_dead_server_is_named(work, address):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        assert "the server failed: Connection refused" in reason(
            work, address, client(work, reserved.getsockname()[1])
        )


def test_a_silent_server_is_given_up_on(work, address):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        environment = client(work, silent.getsockname()[1], DEBUGINFOD_TIMEOUT="1")
        assert "the server failed" in reason(work, address, environment)
