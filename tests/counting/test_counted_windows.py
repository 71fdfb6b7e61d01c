"""Windows of a program that runs under record --calls."""

import time

import pytest
from support.counting import UNKNOWN, among, cold_and_hot, counts
from support.lab import UNPROFILED
from support.paths import COMMAND
from support.server import serving

TOO_SHORT = """
    __asm__(".text\\n.globl one_byte, neighbour\\n"
            ".type one_byte, @function\\none_byte: ret\\n.size one_byte, 1\\n"
            ".type neighbour, @function\\nneighbour: .fill 200, 1, 0xf8\\nret\\n.size neighbour, 201");
"""


@pytest.fixture
def built(lab):
    (lab.dir / "short.c").write_text(TOO_SHORT)
    lab.build("command/server.c", str(lab.dir / "short.c"), "-O0", **UNPROFILED)
    return lab


def counted(lab, *options, **settings):
    wrapper = [COMMAND, "record", "-q", *options, "--"]
    return serving(lab, workers=1, wrapper=wrapper, XDG_CACHE_HOME=lab.dir, TMPDIR=lab.dir, **settings)


@cold_and_hot
def test_a_window_has_its_own_calls_also_into_libraries(built, patch):
    built.build("endings/plugin.c", "-shared", "-fPIC", "-O0", "-DLEAF=first_leaf", out="first.so", **UNPROFILED)
    with counted(built, "--calls=first.so", patch=patch) as server:
        server.tell(1, "request", 7)
        server.tell(1, "first", 1)
        with server.window() as window:
            server.tell(1, "request", 100_000)
            for _ in range(3):
                server.tell(1, "first", 300)
        server.tell(1, "request", 20)
    expected = {"handle_request": 100_000, "first_leaf": 900, "dlopen": 3, "one_byte": UNKNOWN}
    assert among(counts(built, "window.pb"), expected) == expected
    assert int(window.profile.summary["calls"]) == sum(
        calls for calls in counts(built, "window.pb").values() if calls not in (None, UNKNOWN)
    )
    expected = {"handle_request": 100_027, "first_leaf": 901, "dlopen": 4, "one_byte": UNKNOWN}
    assert among(counts(built), expected) == expected


def test_calls_go_with_a_delay(built):
    with counted(built, "--calls", "--delay", "1.5") as server:
        server.tell(1, "request", 7)
        time.sleep(2)
        server.tell(1, "compute", 50)
        server.tell(1, "request", 300)
    expected = {"handle_request": 300, "one_byte": UNKNOWN}
    assert among(counts(built), expected) == expected
