"""The speed of gmon2 report.

CPU time to report on one run of json-O0: `gprof -b` on its gmon.out, and `gmon2 report` on that
file and on the full profile. Then `gmon2 report` on the runs of `many-arcs`, beyond its time for a
profile with no arcs.
"""

import shutil
from pathlib import Path

from .harness import runtimes, workloads
from .harness.paths import COMMAND, GPROF
from .harness.process import Command
from .harness.report import Figure, at_least
from .harness.session import Session
from .harness.stats import Series, each
from .many_arcs import SIZES, arcs_program, cost_figures


def _record(bench: Session, name: str, command: Command) -> Path:
    folder = bench.run(command, runtimes.libgmon2(profile="full.pb")).folder
    return Path(shutil.move(folder, bench.scratch / name))


def _reports(executable: str | Path | int, folder: Path) -> dict[str, Command]:
    return {
        "gmon.out": [COMMAND, "report", "--exe", executable, folder / "gmon.out"],
        "full profile": [COMMAND, "report", folder / "full.pb"],
    }


def _cpu(bench: Session, commands: dict[str, Command], rounds: int) -> dict[str, Series]:
    runs = bench.compare({name: (command, {}) for name, command in commands.items()}, rounds)
    return each(runs, lambda one: one.cpu)


def _against_gprof(bench: Session) -> list[Figure]:
    command = workloads.JSON_O0.profiled(1)
    folder = _record(bench, "json", command)
    reports = _reports(command[0], folder)
    cpu = _cpu(bench, {"gprof": [GPROF, "-b", command[0], folder / "gmon.out"], **reports}, 5)
    figures = [Figure("gprof, ms", cpu["gprof"] * 1e3, digits=0)]
    for kind in reports:
        figures += [
            Figure(f"{kind}: ms", cpu[kind] * 1e3, digits=0),
            Figure(f"{kind}: times faster than gprof", cpu["gprof"] / cpu[kind], at_least(5), 1),
        ]
    return figures


def _linearity(bench: Session) -> list[Figure]:
    program = arcs_program()
    reports = {
        size: _reports(program, _record(bench, size, [program, callers]))
        for size, callers in {"0": 0, **SIZES}.items()
    }
    figures = []
    for kind in reports["0"]:
        cpu = _cpu(bench, {size: commands[kind] for size, commands in reports.items()}, 3)
        figures += cost_figures({size: time * 1e9 for size, time in cpu.items()}, f"{kind}: ns")
    return figures


def run(bench: Session) -> None:
    bench.report.figures([*_against_gprof(bench), *_linearity(bench)])
