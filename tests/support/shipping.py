"""The main job, run against a build other than the one in build/test."""

import json
import re

import pytest

from .paths import PROGRAMS

JOB = PROGRAMS / "shipping" / "job.c"
CALLS = {"main": 1, "worker": 2, "product": 2, "in_libc": 2, "counted": 200000}


def assert_job_is_profiled(ws, program="./prog", env=None):
    (ws.dir / "gmon.out").unlink(missing_ok=True)
    assert ws.run(program, env=env).stderr == ""
    report = ws.gprof(program)
    assert {name: report.calls[name] for name in CALLS} == CALLS
    assert report.calls["left_out"] == 0
    # Wide enough for a timer that fires once in 10 ms.
    assert report.seconds["worker"] == pytest.approx(0.1, abs=0.06)
    # A static program has memset as a function of its own.
    in_memset = sum(seconds for name, seconds in report.seconds.items() if "memset" in name)
    assert report.seconds["in_libc"] + in_memset == pytest.approx(0.1, abs=0.06)


def assert_runtime_works(ws, libdir, includedir, cc="gcc"):
    """With the shared library and with the archive."""
    for linking in [f"-Wl,-rpath,{libdir}", "-static"]:
        found = [f"-I{includedir}", f"-L{libdir}", "-lgmon2", linking]
        compile_job(ws, "-pg", *found, cc=cc)
        assert_job_is_profiled(ws)


def compile_job(ws, *flags, cc="gcc"):
    """Unlike ws.build, it names nothing in build/test."""
    ws.run(cc, "-O1", f"-I{PROGRAMS}", JOB, "-o", "prog", *flags)


def assert_command_works(ws, command, libdir, includedir):
    """It must preload its own runtime, into a program that names none."""
    maps = ws.run(command, "record", "-q", "cat", "/proc/self/maps").stdout
    assert set(re.findall(r" (/.*)/libgmon2\.so", maps)) == {str(libdir)}

    compile_job(ws, "-pg", f"-I{includedir}")
    ws.run(command, "record", "./prog")
    rows = json.loads(ws.run(command, "report", "--json").stdout)["rows"]
    assert {row["name"]: row["calls"] for row in rows if row["calls"]} == CALLS
