"""Ctrl-C, threads, forks, and children that must end with Python."""
import os
import pickle
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import limn
from package import children_of, layout, output_of_script, refusal, script, status_of, wait_for
from workspace import BUILD, ROOT, wait_until

COPYING = "int given, result;\nint main(void) { result = given; return 0; }"
ENDLESS = "volatile int n;\nint main(void) { for (;;) ++n; }"


def test_threads_that_share_one_output_each_get_their_own_results(work):
    path = layout(work, COPYING)
    with ThreadPoolExecutor(4) as threads:
        start = threads.map(lambda n: limn.run(path, work / "out", inputs={"given": n}), range(8))
        runs = list(start)
        results = threads.map(lambda n: runs[n % 8].memory("result").item(), range(200))
        assert list(results) == [n % 8 for n in range(200)]
    assert len([words for words in children_of(os.getpid()).values() if "limn" in words]) == 1


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_runs_and_errors_pass_between_processes_and_leave_no_folder(work, method):
    layout(work, COPYING)
    text = f"""
        import multiprocessing, warnings, limn
        warnings.filterwarnings("ignore", ".*multi-threaded")

        kept = []

        def run(n):
            kept.append(limn.run("k.toml", inputs={{"given": n}}))
            return kept[-1]

        def read(run, name="result"):
            return run.memory(name).item()

        if __name__ == "__main__":
            own = run(9)
            with multiprocessing.get_context("{method}").Pool(2) as pool:
                runs = pool.map(run, [1, 2])
                print(*map(read, runs), *pool.map(read, [own, own, *runs]), read(own))
                try:
                    pool.apply(read, (own, "absent"))
                except limn.Error as error:
                    print(error.code)
                pool.close()
                pool.join()
    """
    temporary = work / "temporary" if method != "forkserver" else None
    if temporary:
        temporary.mkdir()
    output = output_of_script(work, text, TMPDIR=str(temporary or "/tmp"))
    assert output == "1 2 9 9 1 2 9\nno_such_symbol\n"
    assert not temporary or list(temporary.iterdir()) == []


def test_a_copy_refuses_a_directory_that_has_changed_and_a_closed_run_says_so(work):
    path = layout(work, COPYING)
    with limn.run(path, work / "out", inputs={"given": 1}) as first:
        saved = pickle.dumps(first)
        assert pickle.loads(saved).memory("result") == 1
        limn.run(path, work / "out", inputs={"given": 2})
        for use in (
            lambda: pickle.loads(saved).memory("result"),
            first.view,
            lambda: limn.summary(first),
        ):
            with refusal("files_changed"):
                use()
    with refusal("closed"):
        first.memory("result")


def test_a_run_follows_neither_the_working_folder_nor_a_killed_server(work, monkeypatch):
    layout(work, COPYING)
    monkeypatch.chdir(work.folder)
    run = limn.run("k.toml", os.fsdecode(b"-odd \xff\nname"), inputs={"given": 3})
    monkeypatch.chdir("/")
    [server] = [pid for pid, words in children_of(os.getpid()).items() if "limn serve" in words]
    os.kill(server, signal.SIGKILL)
    os.waitid(os.P_PID, server, os.WEXITED | os.WNOWAIT)
    assert run.memory("result") == 3


def test_ctrl_c_ends_a_run_and_a_question_and_the_object_goes_on(work):
    layout(work, ENDLESS)
    text = """
        import warnings, limn
        warnings.simplefilter("ignore")
        try:
            limn.run("k.toml", "out", trace=True, time_limit=0)
        except KeyboardInterrupt:
            run = limn.open("out")
        try:
            print(run.report.ending)
            while True:
                run.diff(run)
        except KeyboardInterrupt:
            print(run.state(step=5).step)
        input()
    """
    with script(work, text) as process:
        trace = work / "out/trace.limntrace"
        wait_until(lambda: trace.exists() and trace.stat().st_size > 20_000, process)
        os.killpg(process.pid, signal.SIGINT)
        assert process.stdout.readline() == "interrupted\n"
        [server] = children_of(process.pid)
        used = int(status_of(server)[11])
        wait_until(lambda: int(status_of(server)[11]) > used + 2, process)
        os.killpg(process.pid, signal.SIGINT)
        assert process.stdout.readline() == "5\n"
        # The cancelled question's thread ends. The main one and that of the last question are left.
        wait_until(lambda: len(os.listdir(f"/proc/{server}/task")) == 2, process)
        process.communicate("\n")


def test_no_child_outlives_a_killed_python_even_if_a_fork_of_it_does(work):
    layout(work, ENDLESS)
    text = """
        import os, sys, threading, warnings, limn
        warnings.simplefilter("ignore")
        limn.build("k.toml", "built").view(port=0, open_browser=False)
        endless = lambda: limn.run("k.toml", "out", time_limit=0)
        threading.Thread(target=endless).start()
        input()
        if os.fork() == 0:
            print("forked")
        sys.stdin.read()
        os._exit(0)
    """
    with script(work, text) as process:
        wait_until((work / "out/.limn-unfinished").exists, process)
        children = children_of(process.pid)
        assert len(children) == 3
        print(file=process.stdin, flush=True)
        assert process.stdout.readline() == "forked\n"
        process.kill()
        wait_for(lambda: not any(map(status_of, children)))
    assert limn.open(work / "out").report.ending == "interrupted"


def test_a_daemon_that_ignores_its_children_and_has_no_input_still_gets_errors(work):
    layout(work, COPYING)
    text = """
        import os, signal, limn
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        os.close(0)
        print(limn.run("k.toml", inputs={"given": 4}).memory("result").item())
        try:
            limn.listing("absent")
        except limn.Error as error:
            print(error.code)
    """
    assert output_of_script(work, text) == "4\nno_such_file\n"


GREETING = "import socket; socket.socket(fileno=0).send(b'%s')"


@pytest.mark.parametrize(
    "program, code, part",
    [
        (None, "no_program", "is not on PATH"),
        ("raise SystemExit(2)", "wrong_program", "does not serve Python"),
        (GREETING % "9.9.9 0", "wrong_program", "is Limn 9.9.9"),
        (GREETING % f"{limn.__version__} 0", "wrong_program", "another revision"),
    ],
)
def test_a_missing_or_mismatched_program_is_named_with_the_cure(work, program, code, part):
    if program:
        work.write({"bin/limn": f"#!{sys.executable}\n{program}"})
        (work / "bin/limn").chmod(0o755)
    text = f"""
        import os, limn
        try:
            limn.run("k.toml")
        except limn.Error as error:
            print(error.code, error.message, "LIMN_PROGRAM" in error.hint)
        os.environ["LIMN_PROGRAM"] = "{BUILD}/bin/limn"
        print(len(limn.symbolize("/bin/sh", [0])))
    """
    output = output_of_script(work, text, PATH=str(work / "bin"))
    assert output.startswith(code) and part in output and output.endswith("True\n1\n")


def test_the_answers_types_are_those_of_the_schema(work):
    work.shell(f"{sys.executable} -B {ROOT}/python/generate_answers.py answers.py")
    assert (work / "answers.py").read_text() == (ROOT / "python/limn/answers.py").read_text()
