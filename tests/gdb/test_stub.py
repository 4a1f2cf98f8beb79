"""`limn gdbserver`, spoken to in packets as gdb's manual has them."""
import random
import re
import subprocess

import pytest

from traces import import_records, record
from workspace import PATIENCE, Workspace


def packet(text):
    return f"${text}#{sum(text.encode('latin-1')) % 256:02x}"


def converse(work, stream):
    """Returns all that the stub says to these bytes, after which gdb goes."""
    done = subprocess.run(
        ["limn", "gdbserver", "out"],
        input=stream.encode("latin-1"),
        cwd=work.folder,
        capture_output=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.decode("latin-1")


def replies(work, *texts):
    stream = converse(work, "".join(map(packet, ["QStartNoAckMode", *texts])))
    return re.findall(r"\$([^#]*)#..", stream)[1:]


@pytest.fixture(scope="module")
def spun(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("stub"))
    record(work, "volatile int n; int main(void) { while (n < 50000) ++n; }", 2)
    return work


def test_malformed_packets_get_errors_and_unknown_ones_nothing(spun):
    wrong = [
        "m",
        "mzz,4",
        "m10000",
        "Z0,10000",
        "Hg9",
        "Hx1",
        "T",
        "vCont;x",
        "vCont;r1",
        "qRcmd,7",
    ]
    wrong += ["qXfer:features:read:other.xml:0,9", "m" + "f" * 20 + ",1", "q" * 70_000]
    *errors, unknown, sound = replies(spun, *wrong, "vNoSuchThing", "?")
    assert [reply[0] for reply in errors] == ["E"] * len(wrong)
    assert (unknown, sound) == ("", "T05thread:1;")


def test_a_wrong_checksum_is_refused_and_a_refused_reply_is_sent_again(spun):
    reply = packet("T05thread:1;")
    assert converse(spun, "noise$?#00" + packet("?") + "-") == "-+" + reply * 2


def test_no_mixture_of_packets_ends_the_stub(spun):
    dice = random.Random(0)
    starts = "m g Hg Hc T Z0, Z2, Z3, z2, vCont;s: vCont;c vCont;r bs bc s c qRcmd, M P".split()
    ends = ["", "0", "1", "2", "-1", "10000", "ffffffffffffffff", "10000010", ",", ",4", ":", ";"]
    texts = [
        dice.choice(starts) + "".join(dice.choices(ends, k=dice.randrange(4))) for _ in range(300)
    ]
    assert replies(spun, *texts, "qC")[-1].startswith("QC")


def test_an_interrupt_ends_a_run_where_it_began(spun):
    stream = converse(spun, packet("Z0,4,4") + packet("c") + "\x03" + packet("g") + packet("?"))
    assert packet("T02thread:1;") in stream
    assert replies(spun, "g")[0] in stream


def test_the_stub_ends_when_gdb_goes_and_opens_no_port(spun):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with spun.start("limn", "gdbserver", "out", **pipes) as stub:
        stub.stdin.write(packet("?").encode())
        stub.stdin.flush()
        assert stub.stdout.read(1) == b"+"
        assert "socket" not in spun.shell(f"ls -l /proc/{stub.pid}/fd/ | grep -v ' 2 ->'")
        stub.stdout.close()
        stub.stdin.write(packet("g").encode())
        stub.stdin.flush()
        assert stub.wait(PATIENCE) == 0


def test_a_processor_that_gdb_does_not_know_is_refused(work):
    import_records(work, [{"addr": 4}])
    assert "RISC-V, Arm, AArch64 or x86-64" in work.refusal("limn", "gdb", "out")
