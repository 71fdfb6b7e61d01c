"""Switching off and on.

A loop of `moncontrol(0); moncontrol(1);`, timed by the program's own CPU clock.
"""

from .harness import build, runtimes
from .harness.report import Figure, at_least
from .harness.session import Session
from .harness.stats import each


def run(bench: Session) -> None:
    program, pairs = build.program("moncontrol_pairs"), bench.size(50_000, 5_000)
    runs = bench.compare(
        {
            "libgmon2": ([program, 100 * pairs], runtimes.libgmon2()),
            "glibc": ([program, pairs], runtimes.glibc()),
        },
        rounds=7,
    )
    time = each(runs, lambda one: one.figure("ns per pair"))
    bench.report.figures(
        [
            *(Figure(f"{name}, ns per pair", series, digits=1) for name, series in time.items()),
            Figure("glibc / libgmon2", time["glibc"] / time["libgmon2"], at_least(20), digits=0),
        ]
    )
