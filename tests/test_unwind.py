"""The stack walk: against libgcc's unwinder, and as a user sees it in the full profile."""

import os

import pytest
from support.paths import BUILD, PROGRAMS, ROOT

WALK = [f"-I{ROOT}/lib", f"-I{ROOT}/arch/{os.uname().machine}", BUILD / "tests/unit/unwind/libwalk.a"]
COMPARE = [PROGRAMS / "unwind/compare.c", *WALK, "-Wl,--wrap=pthread_create"]
STATIC_SCENES = ["libraries", "threads", "signal_stack", "realigned", "fibers"]
x86_only = pytest.mark.skipif(os.uname().machine != "x86_64", reason="needs x86-64")


def build_plugins(ws, *large_flags):
    for name, flags in ("small.so", []), ("large.so", ["-DFRAME_SIZE=1024", *large_flags]):
        ws.build("unwind/plugin.c", "-shared", "-fPIC", *flags, out=name, pg=False, libs=[])


def assert_agreement(ws, *arguments, least_complete=1.0):
    tally = ws.run("./prog", *arguments).stderr
    samples, identical, contradicted, complete = map(int, tally.split())
    assert samples >= 50, arguments
    assert contradicted == 0, arguments
    assert identical >= 0.8 * samples, arguments
    assert complete >= least_complete * samples, arguments


@pytest.mark.parametrize("linker", ["gold", "lld", "mold"])
def test_walk_agrees_with_libgcc_for_each_linker(ws, linker):
    ws.build("unwind/scenes.c", *COMPARE, f"-fuse-ld={linker}", pg=False, libs=["-lm"])
    assert_agreement(ws, "libraries")


@pytest.mark.parametrize("link", ["-pie", "-static", "-static-pie"])
def test_walk_agrees_with_libgcc_on_each_kind_of_stack(ws, link):
    ws.build("unwind/scenes.c", *COMPARE, link, pg=False, libs=["-lm"])
    for scene in "libraries", "threads", "signal_stack", "realigned":
        assert_agreement(ws, scene)
    # The data of swapcontext is wrong for the few instructions that switch stacks.
    assert_agreement(ws, "fibers", least_complete=0.97)


def test_walk_agrees_with_libgcc_while_libraries_come_and_go(ws):
    """Nothing tells the walk of the unloading here, as when glibc unloads a module of its own."""
    build_plugins(ws, "-DDATA_SIZE=64")
    ws.build("unwind/scenes.c", *COMPARE, pg=False, libs=["-lm"])
    # The start files' part of a library has no unwind data.
    assert_agreement(ws, "churn", least_complete=0.9)


def test_walk_agrees_with_libgcc_during_exceptions(ws):
    ws.build("unwind/throws.cpp", "-c", out="throws.o", pg=False, libs=[])
    ws.build(ws.dir / "throws.o", *COMPARE, pg=False, libs=["-lstdc++"])
    # libgcc's data is wrong for the few instructions that enter a handler.
    assert_agreement(ws, least_complete=0.97)


@x86_only
@pytest.mark.parametrize("ibt", [False, True])
@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
def test_walk_leaves_each_plt_instruction(ws, linker, ibt):
    option = {"lld": "-Wl,-z,force-ibt", "gold": "-fcf-protection"}.get(linker, "-Wl,-z,ibtplt")
    flags = [f"-fuse-ld={linker}", "-Wl,-z,lazy", *([option] if ibt else [])]
    ws.build("unwind/single_step.c", *WALK, *flags, pg=False, libs=[])
    in_plt, lost = map(int, ws.run("./prog").stdout.split())
    assert in_plt >= 5
    assert lost == 0
