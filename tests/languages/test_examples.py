"""Builds each example with the very command that docs/languages.md gives."""

import os
import re
import shutil

import pytest
from support.paths import LIBDIR, PROGRAMS, ROOT

EXAMPLES = ROOT / "examples" / "languages"
COMMANDS = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "languages.md").read_text(), re.DOTALL)

# The example, and the symbols of its `check` and `work`.
SYMBOLS = {
    "threads.cpp": ("_Z5checki", "_Z4workRi"),
    "openmp.f90": ("check_", "work_"),
    "tasks.adb": ("tasks__check", "tasks__work"),
    "threads.pas": ("P$THREADS_$$_CHECK$LONGINT", "P$THREADS_$$_WORK$POINTER$$INT64"),
    "threads.rs": ("check", "work"),
}


def command_for(example):
    (command,) = (command for command in COMMANDS if example in command)
    return command


def build_and_run(ws, source, command):
    shutil.copy(source, ws.dir)
    # The distribution's compiler first: a toolchain manager may have no default.
    path = {"PATH": f"{os.defpath}:{os.environ['PATH']}"}
    ws.run("sh", "-c", command, env={"LIBDIR": str(LIBDIR), **path})
    assert ws.run("./prog").stderr == ""
    return ws.gprof()


def assert_exact(profile, example):
    check, work = SYMBOLS[example]
    named = {re.sub(r"\.\d+$", "", name): name for name in profile.calls}
    assert profile.callers[named[check]] == {named[work]: 1_000_000}
    assert profile.calls[named[work]] == 4


def test_every_example_is_covered():
    assert {path.name for path in EXAMPLES.iterdir()} == set(SYMBOLS)


@pytest.mark.parametrize("example", SYMBOLS)
def test_threads_are_counted_exactly(ws, example):
    assert_exact(build_and_run(ws, EXAMPLES / example, command_for(example)), example)


@pytest.mark.parametrize(
    "example, old, new",
    [("threads.cpp", "g++", "clang++"), ("threads.rs", "-l gmon2", "-l gmon2 -C link-arg=-pg")],
)
def test_the_variants_in_the_manual(ws, example, old, new):
    command = command_for(example).replace(old, new)
    assert_exact(build_and_run(ws, EXAMPLES / example, command), example)


def test_a_pascal_thread_is_sampled_though_it_passes_the_interposer_by(ws):
    command = command_for("threads.pas").replace("threads.pas", "spinner.pas").replace("-k-lgmon2", "")
    profile = build_and_run(ws, PROGRAMS / "ports" / "spinner.pas", command)
    assert profile.seconds["P$SPINNER_$$_SPIN$POINTER$$INT64"] == pytest.approx(0.3, abs=0.06)
