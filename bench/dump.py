"""Writing 100,000 arcs.

The elapsed time of `gmon2_dump`, and of glibc's `_mcleanup` with its table enlarged by
`GLIBC_TUNABLES`, in the same program.
"""

import functools

from .harness import build, runtimes
from .harness.process import Failure
from .harness.report import Figure, at_most
from .harness.session import Session
from .harness.stats import each

ARCS = 100_000


def _milliseconds(bench: Session, env: runtimes.Environment) -> float:
    run = bench.run([build.program("many_arcs"), ARCS // 1000, "write"], env)
    if (written := len(run.gmon().calls_by_arc)) < ARCS:
        raise Failure(f"only {written} arcs were written with {env}")
    return run.figure("ms to write")


def run(bench: Session) -> None:
    envs = {"libgmon2": runtimes.libgmon2(), "glibc": runtimes.glibc(arcs=2 * ARCS)}
    variants = {name: functools.partial(_milliseconds, bench, env) for name, env in envs.items()}
    time = each(bench.interleave(variants, rounds=7), float)
    bench.report.figures(
        [
            *(Figure(f"{name}, ms", series) for name, series in time.items()),
            Figure("libgmon2 / glibc", time["libgmon2"] / time["glibc"], at_most(2)),
        ]
    )
