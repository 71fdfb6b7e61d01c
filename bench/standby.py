"""Standby.

Real programs that never call `moncontrol(1)`, with `GMON2_START=standby` and with `off`, against
their plain builds, in short turns. The start-up is that of `sqlite --help`, whose every call of the
hook is made a no-op, and the memory is what that adds to its peak. The first `moncontrol(1)` is
timed in a program of 10,000 functions.
"""

from .harness import build, runtimes, workloads
from .harness.process import Command
from .harness.report import Figure, at_most
from .harness.session import Session
from .harness.stats import each

STARTS = ["standby", "off"]


def _cpu_figures(bench: Session, workload: workloads.Workload) -> list[Figure]:
    work = bench.size(1, 0.2)
    variants = {start: (workload.profiled(work), runtimes.libgmon2(start=start)) for start in STARTS}
    runs = bench.compare_in_turns(
        {"plain": (workload.plain(work), {}), **variants}, rounds=7, cores=workload.threads
    )
    workload.require_plain_result([(name, one.stdout) for name in runs for one in runs[name]])
    cpu = each(runs, lambda one: one.cpu)
    target = at_most(1.05) if workload.name in ("lua", "sqlite", "json") else None
    return [
        Figure(f"{workload.name}: standby / plain", cpu["standby"] / cpu["plain"], target),
        Figure(f"{workload.name}: off / plain", cpu["off"] / cpu["plain"]),
    ]


def _startup_figures(bench: Session) -> list[Figure]:
    plain, profiled = workloads.SQLITE.build(build.PLAIN), workloads.SQLITE.build(build.PROFILED)
    command: Command = [profiled, "--help"]
    variants = {start: (command, runtimes.libgmon2(start=start)) for start in STARTS}
    runs = bench.compare({"plain": ([plain, "--help"], {}), **variants}, rounds=51)
    cpu, peak = each(runs, lambda one: one.cpu * 1e3), each(runs, lambda one: one.peak_kib)
    return [
        Figure("sqlite's start-up on standby, ms more", cpu["standby"] - cpu["plain"], at_most(2)),
        Figure("sqlite's start-up when off, ms more", cpu["off"] - cpu["plain"]),
        Figure("standby beyond off, KiB", peak["standby"] - peak["off"], at_most(2048), digits=0),
    ]


def _ending_figure(bench: Session) -> Figure:
    command = [build.program("end_standby")]
    runs = bench.compare({"standby": (command, runtimes.libgmon2(start="standby"))}, rounds=11)
    return Figure("the first moncontrol(1), ms", each(runs, lambda one: one.figure("ms"))["standby"])


def run(bench: Session) -> None:
    figures = [figure for workload in workloads.ALL for figure in _cpu_figures(bench, workload)]
    bench.report.figures([*figures, *_startup_figures(bench), _ending_figure(bench)])
