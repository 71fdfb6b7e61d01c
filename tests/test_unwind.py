"""The stack walk, against libgcc's unwinder."""

import os

import pytest
from support.paths import PROGRAMS, ROOT

WALK = [*(ROOT / "lib/unwind").glob("*.c"), f"-I{ROOT}/arch/{os.uname().machine}"]


@pytest.mark.parametrize(
    "flags", ["-fuse-ld=bfd", "-fuse-ld=gold", "-fuse-ld=lld", "-fuse-ld=mold", "-Wl,-z,ibtplt"]
)
def test_walk_agrees_with_libgcc(ws, flags):
    sources = [PROGRAMS / "unwind/compare.c", *WALK]
    ws.build("unwind/busy.c", *sources, "-fno-builtin", flags, pg=False, libs=["-lm"])
    samples, agreed, complete, _ = map(int, ws.run("./prog").stdout.split())
    assert samples >= 20
    assert agreed == complete == samples
