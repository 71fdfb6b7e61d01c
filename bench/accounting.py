"""CPU time accounted for.

The seconds in gmon.out plus the profiler's own, from `GMON2_VERBOSE`, as a percentage of the CPU
time that the kernel reports for the process.
"""

import functools

from .harness import build, runtimes, workloads
from .harness.process import Command
from .harness.report import Figure, within
from .harness.session import Session
from .harness.stats import Series


def _percent_accounted(bench: Session, command: Command, sampler: str) -> float:
    run = bench.run(command, runtimes.libgmon2(sampler=sampler, verbose=1))
    return 100 * (run.gmon().seconds + run.figure("cpu profiler")) / run.cpu


def run(bench: Session) -> None:
    cases = [(each.name, each.profiled(bench.size(1, 0.3)), 5) for each in workloads.ALL]
    threads = bench.size(3000, 500)
    cases.append(
        (f"{threads:,} threads of 1 ms", [build.program("threads"), threads // 2, 2, 1000], 10)
    )
    figures = []
    for name, command, margin in cases:
        variants = {
            sampler: functools.partial(_percent_accounted, bench, command, sampler)
            for sampler in bench.samplers
        }
        for sampler, percents in bench.interleave(variants, rounds=3).items():
            figures.append(
                Figure(f"{name}, {sampler}: %", Series.of(percents), within(margin, of=100), 1)
            )
    bench.report.figures(figures)
