"""MiniDebugInfo: the symbols that a stripped file keeps, compressed, in .gnu_debugdata."""
import pytest

from programs import build, gcc


def pack(work, xz_flags=""):
    """As Fedora does it: the dynamic symbols stay outside, and are not repeated within."""
    address = build(work, gcc("-g0 -Wl,--export-dynamic-symbol=record"))
    record = work.symbols("app")["record"][0]
    work.shell(
        "objcopy --only-keep-debug --strip-symbol=record app mini"
        f" && xz {xz_flags} mini && strip app"
    )
    return address, record


@pytest.mark.parametrize("xz_flags", ["", "--block-size=1000 --check=sha256"])
def test_names_come_from_both_tables(work, xz_flags):
    address, record = pack(work, xz_flags)
    work.shell("objcopy --add-section .gnu_debugdata=mini.xz app")
    assert work.chain("app", address) == [("step", "", 0)]
    assert work.chain("app", record) == [("record", "", 0)]


@pytest.mark.parametrize(
    "damage",
    [
        "truncate -s 100 mini.xz",
        "truncate -s 3 mini.xz",
        "printf garbage | dd of=mini.xz bs=1 seek=60 conv=notrunc",
    ],
)
def test_damage_is_a_warning_and_the_dynamic_symbols_still_answer(work, damage):
    _, record = pack(work)
    work.shell(f"{damage} && objcopy --add-section .gnu_debugdata=mini.xz app")
    done = work.run("limn", "symbolize", "app", hex(record))
    assert "warning: app: .gnu_debugdata: corrupt" in done.stderr and "record" in done.stdout
