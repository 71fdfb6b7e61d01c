"""Counting at the call site.

The real programs against their plain builds, in short turns, with default settings unless a column
says otherwise. *Profile* is the seconds in gmon.out against the plain build's CPU time. Private
memory is the largest `RssAnon` seen in `/proc`, read every millisecond. The short program makes calls
for 8 ms or so.
"""

import functools
import re
import subprocess
import time
from pathlib import Path

from .harness import build, runtimes, workloads
from .harness.process import Command, Failure
from .harness.report import Figure, Target, at_most, exactly
from .harness.session import Session
from .harness.stats import Series, each

CPU_TARGETS = {"lua": 1.2, "lua-so": 1.25, "sqlite": 1.25, "xz": 1.1, "json": 1.2, "json-O0": 1.3}
PROFILE_TARGET = Target("0.92 to 1.10", 0.92, 1.10)
SETTINGS: dict[str, dict[str, str]] = {
    "default": {},
    "sampler off": {"sampler": "off"},
    "patch off": {"patch": "off"},
}


def _measure(bench: Session, workload: workloads.Workload) -> tuple[list[str], list[Figure]]:
    work = bench.size(3, 0.2)
    variants = {"plain": (workload.plain(work), runtimes.glibc())}
    for name, settings in SETTINGS.items():
        variants[name] = (workload.profiled(work), runtimes.libgmon2(verbose=1, **settings))
    runners = {
        name: functools.partial(Session.run, command=command, env=env)
        for name, (command, env) in variants.items()
    }
    rounds, seconds = [], []
    for _ in range(bench.rounds(5)):
        rounds.append(bench.take_turns(runners, workload.threads))
        seconds.append(rounds[-1]["default"].gmon().seconds)
    workload.require_plain_result([(name, runs[name].stdout) for runs in rounds for name in runs])

    cpu = {name: Series.of(runs[name].cpu for runs in rounds) for name in variants}
    ratios = {name: cpu[name] / cpu["plain"] for name in SETTINGS}
    sites = Series.of(runs["default"].figure("sites patched") for runs in rounds)
    profile = Series.of(seconds) / cpu["plain"]
    return [workload.name, *(ratio.text() for ratio in ratios.values()), sites.text(0)], [
        Figure(f"{workload.name}: CPU / plain", ratios["default"], at_most(CPU_TARGETS[workload.name])),
        Figure(f"{workload.name}: profile / plain", profile, PROFILE_TARGET),
    ]


def _private_kib(bench: Session, command: Command, env: runtimes.Environment) -> float:
    most = 0
    words = list(map(str, command))
    with subprocess.Popen(words, env=env, cwd=bench.scratch, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            found = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            most = max(most, int(found[1]) if found else 0)
            time.sleep(0.001)
    if process.returncode:
        raise Failure(f"{command[0]} failed")
    return most


def _memory_figure(bench: Session) -> Figure:
    command = workloads.SQLITE.profiled(bench.size(3, 0.2))
    growth = Series.of(
        _private_kib(bench, command, runtimes.libgmon2())
        - _private_kib(bench, command, runtimes.libgmon2(patch="off"))
        for _ in range(bench.rounds(3))
    )
    return Figure("sqlite: private KiB beyond patch off", growth, at_most(2048), digits=0)


def _short_run_figures(bench: Session) -> list[Figure]:
    command: Command = [build.program("tiny_loop"), 1, 1_000_000]
    envs = {patch: runtimes.libgmon2(patch=patch, verbose=1) for patch in ("auto", "off")}
    runs = bench.compare({patch: (command, env) for patch, env in envs.items()}, rounds=51)
    cpu = each(runs, lambda one: one.cpu * 1e3)
    sites = Series.of(one.figure("sites patched") for one in runs["auto"])
    return [
        Figure("short program: ms", cpu["auto"], digits=1),
        Figure("short program: ms beyond patch off", cpu["auto"] - cpu["off"]),
        Figure("short program: sites patched", sites, exactly(0), digits=0),
    ]


def run(bench: Session) -> None:
    results = [_measure(bench, workload) for workload in workloads.ALL]
    bench.report.table(["CPU / plain", *SETTINGS, "sites"], [row for row, _ in results])
    figures = [figure for _, some in results for figure in some]
    bench.report.figures([*figures, _memory_figure(bench), *_short_run_figures(bench)])
