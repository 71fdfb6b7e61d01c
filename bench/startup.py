"""Start-up and exit.

The CPU time of a program that prints one line, beyond that of its plain build. It includes loading
the library and writing gmon.out.
"""

from .harness import build, runtimes
from .harness.report import Figure, at_most
from .harness.session import Session
from .harness.stats import each


def run(bench: Session) -> None:
    profiled = [build.program("small")]
    runs = bench.compare(
        {
            "plain": ([build.program("small", build.PLAIN)], {}),
            **bench.with_each_sampler(profiled),
            "glibc": (profiled, runtimes.glibc()),
        },
        rounds=51,
    )
    cpu = each(runs, lambda one: one.cpu * 1e3)
    plain = cpu.pop("plain")
    figures = [Figure("plain, ms", plain)]
    for name, series in cpu.items():
        figures.append(
            Figure(f"{name}, ms more", series - plain, None if name == "glibc" else at_most(2))
        )
    bench.report.figures(figures)
