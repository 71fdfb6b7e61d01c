"""The tracing layer on the other processors, and on musl."""

import pytest
from ports.targets import TARGETS, Program, case
from support.command import gmon2

pytestmark = pytest.mark.parametrize("target", [case(name) for name in TARGETS])


def test_hooks(ws, target):
    program = target[0].compile(ws, "tracing/hooks.c", "-O2", "-falign-functions=64", "-lm")
    for scenario, name, calls in [
        ("running_threads", "leaf", 8000),
        ("registers", "weigh", 100),
        ("left_callbacks", "leaf", 5),
    ]:
        program.run(scenario)
        assert program.gprof().calls[name] == calls


def test_inlined_functions(ws, target):
    (target,) = target
    libs = [f"-L{target.libdir}", f"-Wl,-rpath,{target.libdir}", "-lgmon2"]
    flags = ["-O2", "-finstrument-functions"]
    ws.build("tracing/inlined.c", *flags, cc=target.gcc, pg=False, libs=libs)
    program = Program(target, ws)
    program.run()
    callers = program.gprof().callers
    assert callers["leaf"] == {"inner": 400, "outer": 2}
    assert callers["roomy"] == {"survive": 100} and callers["after_jump"] == {"survive": 1}


def test_a_file_with_both_flags_gets_one_warning(ws, target):
    program = target[0].compile(ws, "tracing/traced.c", "-finstrument-functions")
    (line,) = program.run().stderr.splitlines()
    assert "both -pg and -finstrument-functions" in line


def test_blocks(ws, target):
    flags = ["-O0", "-g", "-fsanitize-coverage=trace-pc"]
    target[0].compile(ws, "tracing/covered.c", *flags).run()
    lines = gmon2(ws, "export", "--format", "lcov", "--exe", "prog").stdout.splitlines()
    assert {"FNDA:0,never_called", "FNDA:120000,classify", "DA:17,40000", "DA:20,0"} <= set(lines)
