"""The USDT probes, as real tracers see them in the optimised library."""

import re

import pytest
from support.paths import ROOT, SHARED_LIBRARY

# How each probe's arguments are printed.
PROBES = {
    "thread_start": ["%d"],
    "thread_end": ["%d"],
    "control": ["%d"],
    "thread_control": ["%d"],
    "region_begin": ["%s"],
    "region_end": [],
    "call": ["%lx", "%lx"],
    "dump_begin": ["%s"],
    "dump_end": ["%s", "%d"],
}


def print_arguments(name, spell):
    formats = PROBES[name]
    text = " ".join(["fired", name, *formats])
    return ", ".join([f'"{text}\\n"', *(spell(i, each == "%s") for i, each in enumerate(formats))])


def check_firings(output, calls=2, arrange=list):
    process, thread = re.search(r"process (\d+), thread (\d+)", output).groups()
    fired = [line.replace("(null)", "") for line in re.findall(r"fired (.*)", output)]
    expected = [
        f"thread_start {process}",
        f"thread_start {thread}",
        f"thread_end {thread}",
        "control 0",
        "control 7",
        "thread_control 0",
        "thread_control 3",
        "region_begin parse",
        *["call 1234 5678"] * calls,
        "region_end",
        "dump_begin missing/file",
        "dump_end missing/file -2",
        "dump_begin ",
        "dump_end  0",
    ]
    assert arrange(fired) == arrange(expected)


@pytest.mark.parametrize("link, calls", [([], 2), ([], 0), (["-static"], 2)])
def test_gdb_sees_every_probe_with_its_arguments(ws, link, calls):
    program = ws.build("tracing/probed.c", "-O2", *link, pg=False)
    script = ["set breakpoint pending on", f"set environment GMON2_PROBE_CALLS={calls // 2}"]
    for name in PROBES:
        arguments = print_arguments(name, lambda i, is_text: f"$_probe_arg{i}")
        script += [f"break -probe gmon2:{name}", "commands", f"printf {arguments}", "continue", "end"]
    script += ["break -probe program:own", "run", "print $_probe_arg0", "x/i $pc", "continue"]
    (ws.dir / "script").write_text("\n".join(script) + "\n")
    result = ws.run("gdb", "-batch", "-nx", "-x", "script", program, status=None)
    if "ptrace: Operation not permitted" in result.stderr:
        pytest.skip("ptrace is not allowed here")
    check_firings(result.stdout, calls)
    assert "$1 = 42" in result.stdout and re.search(r"=> .*\snop", result.stdout)


def test_bpftrace_sees_every_probe_with_its_arguments(ws):
    # Static: with -c, bpftrace looks for probes before any library is loaded.
    program = ws.build("tracing/probed.c", "-O2", "-static", pg=False)
    trial = ws.run("bpftrace", "-e", f"uprobe:{program}:main {{ exit() }}", "-c", program, status=None)
    if trial.returncode:
        pytest.skip(f"bpftrace is not allowed here: {trial.stderr.strip().splitlines()[-1]}")
    spell = lambda i, is_text: f"str(arg{i})" if is_text else f"arg{i}"
    script = [f"usdt:{program}:gmon2:{name} {{ printf({print_arguments(name, spell)}) }}" for name in PROBES]
    result = ws.run("bpftrace", "-e", "\n".join(script), "-c", program, env={"GMON2_PROBE_CALLS": "1"})
    check_firings(result.stdout, arrange=sorted)  # each CPU has a buffer of its own


def test_without_the_option_there_are_no_probes(ws):
    options = ["-Dprobes=disabled", "-Dcommand=disabled", "-Dtests=disabled", "-Dbuildtype=plain"]
    ws.run("meson", "setup", "without", ROOT, "--werror", *options)
    ws.run("meson", "compile", "-C", "without", timeout=600)
    library = ws.dir / "without" / "lib" / "libgmon2.so"
    assert "stapsdt" in ws.run("readelf", "-SW", SHARED_LIBRARY).stdout
    assert "stapsdt" not in ws.run("readelf", "-SW", library).stdout
    program = ws.build("tracing/traced.c", libs=[])
    result = ws.run(program, env={"LD_PRELOAD": str(library), "GMON2_PROBE_CALLS": "1"})
    assert "built without probes" in result.stderr and ws.gprof().calls["leaf"] == 2
