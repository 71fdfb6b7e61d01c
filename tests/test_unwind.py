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


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="needs the trap flag")
@pytest.mark.parametrize("ibt", [False, True])
@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
def test_walk_leaves_each_plt_instruction(ws, linker, ibt):
    option = {"lld": "-Wl,-z,force-ibt", "gold": "-fcf-protection"}.get(linker, "-Wl,-z,ibtplt")
    flags = [f"-fuse-ld={linker}", "-Wl,-z,lazy", *([option] if ibt else [])]
    ws.build("unwind/single_step.c", *WALK, *flags, pg=False, libs=[])
    in_plt, lost = map(int, ws.run("./prog").stdout.split())
    assert in_plt >= 5
    assert lost == 0
