"""The parts of the stack walk that read code, on every port."""

import os
import random
import re

import pytest
from ports.targets import CROSS_TARGETS, case
from support.paths import BUILD, PROGRAMS, ROOT

NATIVE = pytest.param((None,), id="native")
# Their libc has unwind data for all its code.
DESCRIBED = [NATIVE, *(case(name) for name in ("aarch64", "i386", "ppc64le", "s390x"))]
CALL = re.compile(r"(call|bl|blr|bctrl|brasl)\s+\S|bctrl")
PADDING = re.compile(r"nop|data16|cs |xchg +%ax,%ax|lea +0x0\(%e[sd]i|\.long|\.inst|udf|ori +r2,r2,0")


def build_with_walk(ws, target, source, *flags):
    """Links the runtime's objects for the walk, without its interposers. Returns the command."""
    objects = (target.libdir.parents[1] if target else BUILD) / "lib" / "libparts.a.p"
    patterns = ["unwind_*.o", ".._arch_*.o", "os_*.o"]
    parts = [path for pattern in patterns for path in objects.glob(pattern)]
    ws.run(f"{target.tools if target else ''}ar", "rcs", "walk.a", *parts)
    family = target.family if target else os.uname().machine
    includes = [f"-I{ROOT}/lib", f"-I{ROOT}/arch/{family}"]
    ws.build(PROGRAMS / source, *includes, *flags, cc=target and target.gcc, pg=False, libs=["walk.a"])
    return [*(target.emulator if target else []), "./prog"]


def places_in_libc(ws, target):
    """Instructions and return addresses, from pieces all over the libc that the program runs with."""
    finder = target.gcc if target and target.emulator else "gcc"
    libc = ws.run(finder, "-print-file-name=libc.so.6").stdout.strip()
    if target and not target.emulator:
        libc = re.search(r"libc.so.6 => (\S+)", ws.run("ldd", "prog").stdout)[1]
    objdump = f"{target.tools if target else ''}objdump"
    symbols = ws.run(objdump, "-T", libc).stdout
    functions = sorted(set(re.findall(r"^(\w+) .*DF \.text\s+(\w+)", symbols, re.MULTILINE)))
    for start, _ in random.Random(1).sample(functions, 20):
        span = [f"--start-address=0x{start}", f"--stop-address={int(start, 16) + 3000}"]
        listing = ws.run(objdump, "-d", "--no-show-raw-insn", *span, libc).stdout
        before = ""
        for address, text in re.findall(r"^ +(\w+):\t(.*)", listing, re.MULTILINE):
            if CALL.match(before):
                yield f"{address} 0\n"
            if not PADDING.match(text):
                yield f"{address} 1\n"
            before = text


@pytest.mark.parametrize("build", DESCRIBED)
def test_rules_from_code_agree_with_unwind_data(ws, build):
    command = build_with_walk(ws, build[0], "unwind/inferred.c")
    (ws.dir / "places").write_text("".join(places_in_libc(ws, build[0])))
    result = ws.run("sh", "-c", 'exec "$@" <places', "sh", *command)
    compared, found = map(int, result.stderr.split())
    assert compared > 5000
    assert found > 0.9 * compared
    # Calls that never return mislead it. A walk then rejects the rules by what they lead to.
    assert len(result.stdout.splitlines()) < 0.03 * compared


@pytest.mark.parametrize("build", [NATIVE, *(case(name) for name in CROSS_TARGETS)])
def test_walks_through_damaged_code_end_cleanly(ws, build):
    rounds = int(os.environ.get("FUZZ_ROUNDS", 3000))
    frames = int(ws.run(*build_with_walk(ws, build[0], "unwind/wild.c"), rounds).stdout)
    assert frames > rounds  # some got past their first frame


@pytest.mark.parametrize("build", [NATIVE, *(case(name) for name in CROSS_TARGETS)])
def test_a_far_end_that_is_used_again_shows_no_frame_that_has_gone(ws, build):
    # Emulation is too slow to run up the debt at which only a part is used.
    rounds = int(os.environ.get("FUZZ_ROUNDS", 150 if build[0] else 4000))
    result = ws.run(*build_with_walk(ws, build[0], "unwind/far_ends.c"), rounds)
    reused, lost = map(int, result.stdout.split())
    assert reused > rounds / 10
    assert lost == 0
